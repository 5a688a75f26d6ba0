//! Calls, which pass their arguments as the calling convention has it.

use std::rc::Rc;

use super::arguments::Pointee;
use super::code::{Reg, list};
use super::convention::{Free, Spread, result_doubt};
use super::memory::Access;
use super::translator::{Translator, Value, kinds_of, take_flags, take_words};
use crate::ir::layout::{Kind, Layout, skip_to_type};
use crate::ir::tokens::Token::{self, Name, Symbol, Word};
use crate::ir::tokens::Tokens;
use crate::ir::untranslatable::{Read, ensure, expect, unsupported};
use crate::ir::{CallingConvention, IrFunction, Saves};
use crate::literal::unescape_name;
use crate::ty::AddressSpace;

pub(super) struct Argument<'a> {
    pub value: Value,
    pub attributes: Tokens<'a>,
    /// Its value, if that is written as an integer. `true` is -1.
    pub literal: Option<i64>,
}

/// A call, but for its callee.
pub(super) struct Site<'a> {
    /// In MIR's spelling.
    pub flags: String,
    pub results: Vec<Kind>,
    pub arguments: Vec<Argument<'a>>,
    /// The convention and the result's attributes.
    pub prefix: Tokens<'a>,
    pub is_tail: bool,
    /// A token controls its convergence.
    pub has_token: bool,
}

const ARGUMENT_ATTRIBUTES: [&str; 24] = [
    "noundef",
    "inreg",
    "signext",
    "zeroext",
    "noext",
    "nonnull",
    "noalias",
    "nocapture",
    "readonly",
    "writeonly",
    "readnone",
    "immarg",
    "returned",
    "nofree",
    "nest",
    "writable",
    "dead_on_unwind",
    "dead_on_return",
    "swiftself",
    "swifterror",
    "swiftasync",
    "allocalign",
    "allocptr",
    "inalloca",
];
const ATTRIBUTES_WITH_OPERANDS: [&str; 12] = [
    "align",
    "dereferenceable",
    "dereferenceable_or_null",
    "range",
    "nofpclass",
    "byval",
    "byref",
    "sret",
    "captures",
    "elementtype",
    "initializes",
    "alignstack",
];

fn take_attributes<'a>(tokens: &mut Tokens<'a>) -> Tokens<'a> {
    let start = *tokens;
    loop {
        take_words(tokens, &ARGUMENT_ATTRIBUTES);
        match tokens.0 {
            [Word(word), Symbol('('), rest @ ..] if ATTRIBUTES_WITH_OPERANDS.contains(word) => {
                tokens.0 = rest;
                tokens.items();
            }
            [Word("align"), _, rest @ ..] => tokens.0 = rest,
            _ => return tokens.since(start),
        }
    }
}

impl<'a> Translator<'a> {
    pub fn call(&mut self, whole: Tokens<'a>) -> Read<Vec<Reg>> {
        let mut tokens = whole;
        let is_tail =
            matches!(take_words(&mut tokens, &["tail", "musttail", "notail", "call"])[..], ["tail" | "musttail", ..]);
        let (flags, prefix) = (take_flags(&mut tokens), skip_to_type(&mut tokens));
        let layout = self.result_type(&mut tokens)?;
        let mut callee = tokens;
        tokens.until(|rest| rest[0] == Symbol('('));
        // A constant expression has brackets of its own.
        if !matches!(callee.0, [Name(..) | Word("asm" | "null" | "undef" | "poison"), ..]) && tokens.next().is_some() {
            tokens.items();
        }
        expect(tokens.symbol('('), "a list of arguments")?;
        let arguments = tokens.items().into_iter().filter(|item| !matches!(item.0[0], Word("metadata" | "token")));
        let arguments = arguments.map(|item| self.argument(item)).collect::<Read<_>>()?;
        let has_token = tokens.0.contains(&Token::Quoted("convergencectrl"));
        let mut site = Site { flags, results: kinds_of(&layout)?, arguments, prefix, is_tail, has_token };
        let mut results = match callee.0 {
            [Word("asm"), ..] => self.assembly(callee, &site)?,
            [Name('@', name), ..] if name.starts_with("llvm.") => {
                if tokens.after(Name('!', "fpmath")).is_some() && name.starts_with("llvm.sqrt") {
                    site.flags.push_str("afn ");
                }
                self.intrinsic(name, &site)?
            }
            [Word("null" | "undef" | "poison"), ..] => {
                let never = self.code.constant(Kind::int(1), 0);
                self.code.require(never);
                site.results.iter().map(|&kind| self.code.poison(kind)).collect()
            }
            _ => {
                let name = if let [Name('@', name), ..] = callee.0 { Some(*name) } else { None };
                let pointer = expect(self.types.parse(&mut Tokens(&[Token::Word("ptr")])), "a pointer")?;
                let address = self.single(&pointer, &mut callee)?;
                self.call_function(name, address, &site)?
            }
        };
        ensure(results.iter().map(|one| one.kind).eq(site.results), "the callee's type of result")?;
        if let [only] = &mut results[..] {
            *only = self.keeping_attributes(*only, prefix);
            *only = self.within_metadata_range(*only, whole);
        }
        Ok(results)
    }

    /// It may be followed by the types of the parameters.
    fn result_type(&mut self, tokens: &mut Tokens<'a>) -> Read<Rc<Layout>> {
        let start = *tokens;
        self.ty(tokens)?;
        let mut written = tokens.since(start);
        let has_parameters =
            matches!(written.0, [.., Symbol(')')]) && !matches!(written.0, [.., Word("addrspace"), _, _, _]);
        if has_parameters {
            let whole = written;
            while written.until(|rest| rest[0] == Symbol('(')).0.last() == Some(&Word("addrspace")) {
                written.nth(2);
            }
            written = written.since(whole);
        }
        self.ty(&mut written)
    }

    fn argument(&mut self, mut tokens: Tokens<'a>) -> Read<Argument<'a>> {
        let layout = self.ty(&mut tokens)?;
        let attributes = take_attributes(&mut tokens);
        let literal = match tokens.0 {
            [Word("true")] => Some(-1),
            [Word("false")] => Some(0),
            [Word(digits)] => digits.parse().ok(),
            _ => None,
        };
        let mut value = self.value(&layout, &mut tokens)?;
        if let [only] = &mut value.parts[..] {
            *only = self.keeping_attributes(*only, attributes);
        }
        Ok(Argument { value, attributes, literal })
    }

    /// The next place in the callee's frame, which starts at the stack pointer.
    fn outgoing_argument(&mut self, site: &Site<'a>, end: &mut u64, size: u64, align: u64) -> Read<Reg> {
        // Its machine code would write over the caller's own arguments, which this code leaves alone.
        if site.is_tail && !self.fixed_stack.is_empty() {
            return unsupported("a tail call with arguments on the stack");
        }
        let offset = end.next_multiple_of(align.max(4));
        *end = offset.saturating_add(size).min(u32::MAX.into());
        let opcode = if self.setting.switches.flat_scratch { "COPY" } else { "G_AMDGPU_WAVE_ADDRESS" };
        let base = self.code.define(Kind::pointer(AddressSpace::PRIVATE), format_args!("{opcode} $sp_reg"));
        Ok(self.offset(base, offset))
    }

    fn call_function(&mut self, name: Option<&str>, address: Reg, site: &Site<'a>) -> Read<Vec<Reg>> {
        let saves = if site.prefix.has_word("amdgpu_gfx") { Saves::Graphics } else { Saves::C };
        let unknown = IrFunction { saves, ..IrFunction::default() };
        let callee = name.and_then(|name| self.setting.module.function(&unescape_name(name))).unwrap_or(&unknown);
        if callee.convention != CallingConvention::Callable {
            return unsupported("a call to an entry function");
        }
        let (target, mut free) = (self.setting.target, Free::for_arguments(callee, self.setting));
        let mut operands = vec![address.to_string(), name.map_or("0".to_owned(), |name| format!("@\"{name}\""))];
        operands.push(if saves == Saves::Graphics { "csr_amdgpu_si_gfx" } else { "csr_amdgpu" }.to_owned());
        let mut stack_end = 0;
        for (position, Argument { value, attributes, .. }) in site.arguments.iter().enumerate() {
            let is_copied = callee.parameters.get(position).is_some_and(|declared| declared.passed.is_empty());
            if is_copied && !value.parts.is_empty() && !attributes.has_word("byval") {
                return unsupported("a byval argument that the call does not mark");
            }
            // LLVM's callers and callees do not agree on these registers.
            if attributes.has_word("inreg") && saves == Saves::C {
                return unsupported("a call with an inreg argument");
            }
            if let (Some(Pointee { size, align }), &[from]) = (self.pointee(*attributes, "byval")?, &value.parts[..]) {
                let to = self.outgoing_argument(site, &mut stack_end, size, align)?;
                let length = self.code.constant(Kind::int(32), size.min(u32::MAX.into()));
                let [store, load] =
                    [("store", to), ("load", from)].map(|(action, at)| Access::PLAIN.operand(action, Kind::int(8), at));
                self.code.emit(format_args!("G_MEMCPY {to}, {from}, {length}, 0 :: {store}, {load}"));
                continue;
            }
            for &part in &value.parts {
                let spread = Spread::new(part.kind, attributes.extension(), target);
                self.doubt = self.doubt.or(spread.doubt(target));
                for dword in spread.split(&mut self.code, part) {
                    let Some(register) = free.take(attributes.has_word("inreg")) else {
                        let place = self.outgoing_argument(site, &mut stack_end, 4, 4)?;
                        let padded = spread.padded(&mut self.code, dword);
                        self.store_part(place, padded, Access::PLAIN)?;
                        continue;
                    };
                    if register.file().is_vector() {
                        self.code.emit(format_args!("{register} = COPY {dword}"));
                    } else {
                        let uniform = self.code.register(dword.kind);
                        self.code.emit(format_args!("{uniform}:sgpr(s32) = G_BITCAST {dword}"));
                        self.code.emit(format_args!("{register} = COPY {uniform}"));
                    }
                    operands.push(format!("implicit {register}"));
                }
            }
        }
        let mut free = Free::for_results(callee);
        let spreads: Vec<_> = site.results.iter().map(|&kind| Spread::new(kind, None, target)).collect();
        let registers = spreads.iter().map(|spread| (0..spread.dwords()).map(|_| free.take_vector()).collect());
        let Some(registers): Option<Vec<Vec<_>>> = registers.collect() else {
            return unsupported("a result that is returned in memory");
        };
        self.doubt = self.doubt.or(result_doubt(callee, registers.iter().flatten().count()));
        operands.extend(registers.iter().flatten().map(|register| format!("implicit-def {register}")));
        self.code.emit(format_args!("$sgpr30_sgpr31 = G_SI_CALL {}", list(operands)));
        let join = |(spread, registers): (Spread, Vec<_>)| {
            self.doubt = self.doubt.or(spread.doubt(target));
            let copy = |register| self.code.define(Kind::int(32), format_args!("COPY {register}"));
            let dwords: Vec<_> = registers.into_iter().map(copy).collect();
            spread.join(&mut self.code, &dwords)
        };
        Ok(spreads.into_iter().zip(registers).map(join).collect())
    }
}
