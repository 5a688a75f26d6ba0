//! How a function gets its arguments: from the kernarg segment, from registers or from the stack.

use std::borrow::Cow;
use std::rc::Rc;

use super::buffer::is_fat;
use super::code::Reg;
use super::convention::{Free, Spread};
use super::memory::Access;
use super::translator::{Translator, kinds_of, parts_of};
use crate::ir::layout::{Kind, Layout};
use crate::ir::outline::Outline;
use crate::ir::read::alignment;
use crate::ir::tokens::Token::{Quoted, Word};
use crate::ir::tokens::{Tokens, tokenize};
use crate::ir::untranslatable::Read;
use crate::ir::{CallingConvention, ShaderStage};
use crate::opcode::Sign;
use crate::ty::AddressSpace;

/// Among a pixel shader's inputs: the barycentrics with perspective, all barycentrics, and the position's W.
const PERSPECTIVE_INPUTS: u32 = 0xf;
const BARYCENTRIC_INPUTS: u32 = 0x7f;
const W_INPUT: u32 = 1 << 11;

struct Parameter<'a> {
    name: Cow<'a, str>,
    layout: Rc<Layout>,
    attributes: Tokens<'a>,
}

/// What an argument that is passed in memory takes there, in bytes.
#[derive(Clone, Copy)]
pub(super) struct Pointee {
    pub size: u64,
    pub align: u64,
}

impl<'a> Translator<'a> {
    pub fn arguments(&mut self, outline: &Outline<'a>) -> Read<()> {
        let read = |(name, tokens): &(Cow<'a, str>, Tokens<'a>)| {
            let mut attributes = *tokens;
            Ok(Parameter { name: name.clone(), layout: self.ty(&mut attributes)?, attributes })
        };
        let parameters = outline.parameters.iter().map(read).collect::<Read<Vec<_>>>()?;
        let values = match self.signature.convention {
            CallingConvention::Kernel => self.kernel_arguments(&parameters, outline)?,
            _ => self.register_arguments(&parameters)?,
        };
        for (Parameter { name, attributes, .. }, mut parts) in parameters.into_iter().zip(values) {
            if let [only] = &mut parts[..]
                && outline.uses(&name)
            {
                *only = self.keeping_attributes(*only, attributes);
                self.touch_dereferenceable(*only, attributes)?;
            }
            self.values.insert(name, parts);
        }
        Ok(())
    }

    /// From `byref(T)` or `byval(T)`.
    pub fn pointee(&mut self, attributes: Tokens<'a>, keyword: &str) -> Read<Option<Pointee>> {
        let Some(mut tokens) = attributes.after(Word(keyword)) else { return Ok(None) };
        tokens.next();
        let layout = self.ty(&mut tokens)?;
        Ok(Some(Pointee { size: layout.size, align: alignment(attributes).unwrap_or(layout.align) }))
    }

    fn kernel_arguments(&mut self, parameters: &[Parameter<'a>], outline: &Outline<'a>) -> Read<Vec<Vec<Reg>>> {
        let start = self.setting.switches.first_argument_offset;
        let segment = self.code.intrinsic(Kind::pointer(AddressSpace::CONSTANT), "amdgcn.kernarg.segment.ptr", &[]);
        let (mut values, mut end, mut are_hidden) = (Vec::new(), 0_u64, false);
        for Parameter { name, layout, attributes } in parameters {
            let pointee = self.pointee(*attributes, "byref")?;
            let Pointee { size, mut align } = pointee.unwrap_or(Pointee { size: layout.size, align: layout.align });
            if attributes.0.contains(&Quoted("amdgpu-hidden-argument")) && !are_hidden {
                (align, are_hidden) = (8, true);
            }
            let offset = end.min(u32::MAX.into()).next_multiple_of(align);
            end = offset.saturating_add(size);
            let mut parts = Vec::new();
            for (within, kind) in parts_of(layout)?.into_iter().filter(|_| outline.uses(name)) {
                let address = self.offset(segment, start + offset + within);
                parts.push(match pointee {
                    Some(_) if address.kind == kind => address,
                    Some(_) => self.code.define(kind, format_args!("G_ADDRSPACE_CAST {address}")),
                    None if is_fat(kind) => {
                        let bits = self.load_part(address, kind.as_ints(kind.element.bits()), Access::PLAIN)?;
                        self.code.reinterpret(bits, kind)
                    }
                    None => self.kernel_argument(address, kind)?,
                });
            }
            values.push(parts);
        }
        Ok(values)
    }

    /// llc reads three elements as four. Where four end within a byte, the host must have cleared the rest of it too.
    fn kernel_argument(&mut self, address: Reg, kind: Kind) -> Read<Reg> {
        let argument = self.load_part(address, kind, Access::PLAIN)?;
        if kind.length != 3 || kind.bits() < 32 || kind.times(4).bits().is_multiple_of(8) {
            return Ok(argument);
        }
        let last_byte = self.offset(address, (kind.times(4).bits() / 8).into());
        let last_byte = self.load_part(last_byte, Kind::int(8), Access::PLAIN)?;
        let is_set = self.code.compare("uge", last_byte, 1 << (kind.times(4).bits() % 8));
        Ok(self.code.poison_if(is_set, argument))
    }

    fn register_arguments(&mut self, parameters: &[Parameter<'a>]) -> Read<Vec<Vec<Reg>>> {
        let (target, mut free) = (self.setting.target, Free::for_arguments(self.signature, self.setting));
        let mut is_given = self.pixel_inputs(parameters, &mut free)?.into_iter();
        let (mut values, mut stack_end) = (Vec::new(), 0);
        for Parameter { layout, attributes, .. } in parameters {
            if let Some(Pointee { size, align }) = self.pointee(*attributes, "byval")? {
                values.push(vec![self.stack_argument(&mut stack_end, size, align)]);
                continue;
            }
            let (is_scalar, mut parts) = (attributes.has_word("inreg"), Vec::new());
            for kind in kinds_of(layout)? {
                if !is_scalar && is_given.next() == Some(false) {
                    parts.push(self.code.poison(kind));
                    continue;
                }
                let spread = Spread::new(kind, attributes.extension(), target);
                self.doubt = self.doubt.or(spread.doubt(target));
                let dword = |_| match free.take(is_scalar) {
                    Some(register) => Ok(self.code.define(Kind::int(32), format_args!("COPY {register}"))),
                    None => {
                        // It is the same in all lanes, and the stack that a trial starts with is not.
                        self.doubt = self.doubt.or(is_scalar.then_some("an inreg argument on the stack"));
                        let address = self.stack_argument(&mut stack_end, 4, 4);
                        let dword = self.load_part(address, Kind::int(32), Access::PLAIN)?;
                        Ok(self.with_clear_padding(dword, kind, attributes.extension()))
                    }
                };
                let dwords = (0..spread.dwords()).map(dword).collect::<Read<Vec<_>>>()?;
                parts.push(spread.join(&mut self.code, &dwords));
            }
            values.push(parts);
        }
        Ok(values)
    }

    /// A caller stores zeros in the rest of a value's last byte, and GlobalISel counts on that.
    fn with_clear_padding(&mut self, dword: Reg, kind: Kind, extension: Option<Sign>) -> Reg {
        let bits = kind.element.bits();
        if bits > 32 || bits.is_multiple_of(8) || extension == Some(Sign::Signed) {
            return dword;
        }
        let padding = self.code.with_constant("G_AND", dword, (1_u64 << bits.next_multiple_of(8)) - (1 << bits));
        let is_set = self.code.compare("ne", padding, 0);
        self.code.poison_if(is_set, dword)
    }

    fn stack_argument(&mut self, end: &mut u64, size: u64, align: u64) -> Reg {
        let (id, offset, size) =
            (self.fixed_stack.len(), end.next_multiple_of(align.max(4)), size.min(u32::MAX.into()));
        *end = (offset + size).min(u32::MAX.into());
        self.fixed_stack.push(format!("{{ id: {id}, offset: {offset}, size: {size}, alignment: {align} }}"));
        self.code.define(Kind::pointer(AddressSpace::PRIVATE), format_args!("G_FRAME_INDEX %fixed-stack.{id}"))
    }

    /// Which of a pixel shader's first 16 vector inputs the hardware gives: those that are used or asked for. It always
    /// gives one pair of barycentrics, which is skipped here if no input names it.
    fn pixel_inputs(&mut self, parameters: &[Parameter<'a>], free: &mut Free) -> Read<Vec<bool>> {
        if self.signature.convention != CallingConvention::Shader(ShaderStage::Pixel) {
            return Ok(Vec::new());
        }
        let tokens = tokenize(&self.setting.selected.unwrap_or(self.definition).text);
        let selected = Outline::new(Tokens(&tokens))?;
        let mut enabled = self.numeric_attribute("InitialPSInputAddr");
        let mut count = 0;
        for (parameter, (name, _)) in parameters.iter().zip(&selected.parameters) {
            for _ in kinds_of(&parameter.layout)?.iter().filter(|_| !parameter.attributes.has_word("inreg")) {
                enabled |= u32::from(count < 16 && selected.uses(name)) << count.min(16);
                count += 1;
            }
        }
        if enabled & BARYCENTRIC_INPUTS == 0 || enabled & PERSPECTIVE_INPUTS == 0 && enabled & W_INPUT != 0 {
            free.take_vector();
            free.take_vector();
        }
        Ok((0..16).map(|input| enabled >> input & 1 == 1).collect())
    }
}
