//! A function's header, its arguments and its return.

use std::borrow::Cow;
use std::collections::HashMap;
use std::rc::Rc;

use super::arithmetic::is_fat;
use super::code::{Code, Reg, list};
use super::convention::{Free, Spread, result_doubt};
use super::flow::Flow;
use super::memory::Access;
use super::translator::{Setting, Translator, kinds_of, parts_of};
use crate::ir::body::blocks;
use crate::ir::layout::{Kind, Layout, Types, skip_to_type};
use crate::ir::outline::Outline;
use crate::ir::read::alignment;
use crate::ir::tokens::Token::{self, Name, Quoted, Word};
use crate::ir::tokens::{Tokens, tokenize};
use crate::ir::untranslatable::{Cause, Read, Untranslatable, expect, unsupported};
use crate::ir::{CallingConvention, Definition, ShaderStage};
use crate::mir::{Function, Module};
use crate::opcode::Sign;
use crate::register::RegFile;
use crate::ty::AddressSpace;

#[derive(Clone, Debug)]
pub struct Translation {
    pub function: Function,
    /// What is not known of its calling convention. It can then be compared only with other IR.
    pub doubt: Option<&'static str>,
    kinds: HashMap<String, Kind>,
}

impl Translation {
    /// That of a scalar or a vector, as IR spells it. The name has no `%`.
    pub fn type_of(&self, value: &str) -> Option<String> {
        self.kinds.get(value).map(Kind::to_string)
    }
}

struct Parameter<'a> {
    name: Cow<'a, str>,
    layout: Rc<Layout>,
    attributes: Tokens<'a>,
}

impl Definition {
    pub fn translate(&self, setting: Setting<'_>) -> Result<Translation, Untranslatable> {
        let (tokens, type_tokens) = (tokenize(&self.text), tokenize(&self.types));
        let mut types = Types::default();
        for entity in Tokens(&type_tokens).entities() {
            if let [Name('%', name), _, _, rest @ ..] = entity.0 {
                types.definitions.insert(name, Tokens(rest));
            }
        }
        let mut place = None;
        let signature = expect(setting.module.function(&self.name), "parameters of known types");
        let translated = signature.and_then(|signature| {
            let translator = Translator {
                setting,
                definition: self,
                signature,
                types,
                code: Code::default(),
                values: HashMap::new(),
                stack: Vec::new(),
                fixed_stack: Vec::new(),
                doubt: None,
                is_in_entry_block: true,
                is_in_irreducible_loop: false,
            };
            translator.function(Outline::new(Tokens(&tokens))?, &mut place)
        });
        translated.map_err(|cause| {
            let before = &self.text[..place.and_then(|token: Token| token.offset_in(&self.text)).unwrap_or(0)];
            let column = before.rsplit('\n').next().unwrap_or_default().chars().count() + 1;
            Untranslatable { cause, line: self.line + before.matches('\n').count(), column }
        })
    }
}

impl<'a> Translator<'a> {
    /// On an error, `place` is where the instruction starts.
    fn function(mut self, mut outline: Outline<'a>, place: &mut Option<Token<'a>>) -> Read<Translation> {
        let title = self.definition.text.lines().next().unwrap_or_default();
        self.code.source = title.trim_end_matches([' ', '{']).into();
        self.code.start_block(0);
        let mut prefix = outline.prefix;
        let attributes = skip_to_type(&mut prefix);
        let results = kinds_of(&*self.ty(&mut prefix)?)?;
        self.arguments(&outline)?;

        let blocks = blocks(outline.body, &mut outline.numbering);
        let mut flow = Flow::new(&mut self, &blocks, &results);
        let translated = flow.translate();
        *place = flow.current.map(|statement| statement.first);
        let results = translated.map(|()| flow.results)?;
        self.leave(results, attributes)?;
        if let Some(failure) = self.code.failure {
            return unsupported(failure);
        }
        let header = Module::read_leniently(&self.header()).0.functions.pop().unwrap_or_default().header;
        let function = Function { name: self.definition.name.clone(), header, ..self.code.function };
        let single = |(name, parts): (Cow<'_, str>, Vec<Reg>)| {
            if let [only] = parts[..] { Some((name.into_owned(), only.kind)) } else { None }
        };
        let kinds = self.values.into_iter().filter_map(single).collect();
        Ok(Translation { function, doubt: self.doubt, kinds })
    }

    fn header(&self) -> String {
        let attribute = |name: &str| self.signature.attributes.get(name).map(String::as_str);
        let keeps_denormals = |mode: Option<&str>| {
            let mode = mode.unwrap_or("ieee");
            let (output, input) = mode.split_once(',').unwrap_or((mode, mode));
            [input, output].map(|mode| !matches!(mode, "preserve-sign" | "positive-zero"))
        };
        let wide = attribute("denormal-fp-math");
        let [wide, single] = [wide, attribute("denormal-fp-math-f32").or(wide)].map(keeps_denormals);
        let is_on = |name, default| attribute(name).map_or(default, |value| value == "true");
        let mode = format!(
            "ieee: {}, dx10-clamp: {}, fp32-input-denormals: {}, fp32-output-denormals: {}, \
             fp64-fp16-input-denormals: {}, fp64-fp16-output-denormals: {}",
            is_on("amdgpu-ieee", !self.signature.convention.is_shader()),
            is_on("amdgpu-dx10-clamp", true),
            single[0],
            single[1],
            wide[0],
            wide[1]
        );
        let high_bits = attribute("amdgpu-32bit-address-high-bits").and_then(number).unwrap_or(0);
        format!(
            "---\nname: f\nstack: [{}]\nfixedStack: [{}]\n\
             machineFunctionInfo: {{ highBitsOf32BitAddress: {high_bits}, mode: {{ {mode} }} }}\n...\n",
            list(&self.stack),
            list(&self.fixed_stack)
        )
    }

    fn arguments(&mut self, outline: &Outline<'a>) -> Read<()> {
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

    /// The type in `byref(T)` or `byval(T)`, and its alignment.
    pub(super) fn pointee(&mut self, attributes: Tokens<'a>, keyword: &str) -> Read<Option<(u64, u64)>> {
        let Some(mut tokens) = attributes.after(Word(keyword)) else { return Ok(None) };
        tokens.next();
        let layout = self.ty(&mut tokens)?;
        Ok(Some((layout.size, alignment(attributes).unwrap_or(layout.align))))
    }

    fn kernel_arguments(&mut self, parameters: &[Parameter<'a>], outline: &Outline<'a>) -> Read<Vec<Vec<Reg>>> {
        let start = self.setting.switches.first_argument_offset;
        let segment = self.code.intrinsic(Kind::pointer(AddressSpace::CONSTANT), "amdgcn.kernarg.segment.ptr", &[]);
        let (mut values, mut end, mut are_hidden) = (Vec::new(), 0_u64, false);
        for Parameter { name, layout, attributes } in parameters {
            let pointee = self.pointee(*attributes, "byref")?;
            let (size, mut align) = pointee.unwrap_or((layout.size, layout.align));
            if attributes.0.contains(&Quoted("amdgpu-hidden-argument")) && !std::mem::replace(&mut are_hidden, true) {
                align = 8;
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
                    None => self.load_part(address, kind, Access::PLAIN)?,
                });
            }
            values.push(parts);
        }
        Ok(values)
    }

    fn register_arguments(&mut self, parameters: &[Parameter<'a>]) -> Read<Vec<Vec<Reg>>> {
        let (target, mut free) = (self.setting.target, Free::for_arguments(self.signature, self.setting));
        let mut is_given = self.pixel_inputs(parameters, &mut free)?.into_iter();
        let (mut values, mut stack_end) = (Vec::new(), 0);
        for Parameter { layout, attributes, .. } in parameters {
            if let Some((size, align)) = self.pointee(*attributes, "byval")? {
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
        let mut enabled =
            self.signature.attributes.get("InitialPSInputAddr").and_then(|text| number(text)).unwrap_or(0);
        let mut count = 0;
        for (parameter, (name, _)) in parameters.iter().zip(&selected.parameters) {
            for _ in kinds_of(&parameter.layout)?.iter().filter(|_| !parameter.attributes.has_word("inreg")) {
                enabled |= u32::from(count < 16 && selected.uses(name)) << count.min(16);
                count += 1;
            }
        }
        if enabled & 0x7f == 0 || enabled & 0xf == 0 && enabled >> 11 & 1 == 1 {
            free.take(false);
            free.take(false);
        }
        Ok((0..16).map(|input| enabled >> input & 1 == 1).collect())
    }

    fn leave(&mut self, results: Vec<Reg>, attributes: Tokens<'a>) -> Read<()> {
        let signature = self.signature;
        let (target, mut free, mut registers) = (self.setting.target, Free::for_results(signature), Vec::new());
        for result in results {
            // Without a `ret`, nothing has written it.
            let result = self.code.define(result.kind, format_args!("COPY {}", result.typed()));
            let result = self.keeping_attributes(result, attributes);
            let spread = Spread::new(result.kind, attributes.extension(), target);
            self.doubt = self.doubt.or(spread.doubt(target));
            for dword in spread.split(&mut self.code, result) {
                let register = free.take(spread.is_integer());
                let register =
                    register.ok_or_else(|| Cause::Unsupported("a result that is returned in memory".to_owned()))?;
                let opcode = if register.file() == RegFile::Sgpr { "V_READFIRSTLANE_B32" } else { "COPY" };
                self.code.emit(format_args!("{register} = {opcode} {dword}"));
                registers.push(format!("implicit {register}"));
            }
        }
        self.doubt = self.doubt.or(result_doubt(signature, registers.len()));
        let opcode = match signature.convention {
            CallingConvention::Callable => "SI_RETURN",
            _ if registers.is_empty() => "S_ENDPGM 0",
            _ => "SI_RETURN_TO_EPILOG",
        };
        self.code.emit(format_args!("{opcode} {}", list(registers)));
        Ok(())
    }
}

fn number(text: &str) -> Option<u32> {
    text.strip_prefix("0x").map_or_else(|| text.parse(), |digits| u32::from_str_radix(digits, 16)).ok()
}
