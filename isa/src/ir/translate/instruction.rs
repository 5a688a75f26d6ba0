//! From an opcode to its translation, and the instructions that only move values about.

use std::ops::Range;
use std::rc::Rc;

use super::code::{Reg, list};
use super::translator::{Translator, comma, kinds_of, take_flags};
use crate::ir::layout::{Kind, Layout};
use crate::ir::tokens::Token::{Name, Symbol, Word};
use crate::ir::tokens::Tokens;
use crate::ir::untranslatable::{Cause, Read, ensure, expect, unsupported};

const BINARY: [&str; 18] = [
    "add", "sub", "mul", "udiv", "sdiv", "urem", "srem", "shl", "lshr", "ashr", "and", "or", "xor", "fadd", "fsub",
    "fmul", "fdiv", "frem",
];
const CASTS: [&str; 14] = [
    "trunc",
    "zext",
    "sext",
    "fptrunc",
    "fpext",
    "fptoui",
    "fptosi",
    "uitofp",
    "sitofp",
    "ptrtoint",
    "ptrtoaddr",
    "inttoptr",
    "bitcast",
    "addrspacecast",
];
const UNMODELLED: [&str; 12] = [
    "invoke",
    "callbr",
    "indirectbr",
    "resume",
    "landingpad",
    "va_arg",
    "blockaddress",
    "dso_local_equivalent",
    "no_cfi",
    "catchswitch",
    "catchpad",
    "cleanuppad",
];

impl<'a> Translator<'a> {
    /// Anything but a PHI or a terminator. Gives the result's parts.
    pub fn instruction(&mut self, mut tokens: Tokens<'a>) -> Read<Vec<Reg>> {
        let whole = tokens;
        let opcode = expect(tokens.word(), "an instruction")?;
        match opcode {
            "call" | "tail" | "musttail" | "notail" => self.call(whole),
            "load" => self.load(whole),
            "store" => self.store(tokens).map(|()| Vec::new()),
            "atomicrmw" => self.atomic(tokens).map(|old| vec![old]),
            "cmpxchg" => self.compare_and_swap(tokens),
            "alloca" => self.alloca(tokens).map(|address| vec![address]),
            "fence" => self.fence(tokens).map(|()| Vec::new()),
            _ => {
                let mut flags = take_flags(&mut tokens);
                // The metadata allows an error of a few ulp.
                if tokens.after(Name('!', "fpmath")).is_some() && opcode == "fdiv" {
                    flags.push_str("afn ");
                }
                self.operation(opcode, &flags, tokens)
            }
        }
    }

    /// A constant expression is an instruction with its operands in brackets, and a type before each.
    pub fn expression(&mut self, tokens: &mut Tokens<'a>) -> Read<Vec<Reg>> {
        let opcode = expect(tokens.word(), "a value")?;
        let flags = take_flags(tokens);
        if UNMODELLED.contains(&opcode) || !matches!(tokens.0, [Symbol('('), ..]) && opcode.ends_with("cmp") {
            return unsupported(format!("the constant {opcode}"));
        }
        expect(tokens.symbol('('), "a value")?;
        let mut inside = tokens.until(|_| false);
        tokens.next();
        if !BINARY.contains(&opcode) {
            return self.operation(opcode, &flags, inside);
        }
        let a = self.single_operand(&mut inside)?;
        comma(&mut inside)?;
        let b = self.single_operand(&mut inside)?;
        Ok(vec![self.arithmetic(&format!("{flags}G_{}", opcode.to_uppercase()), a.kind, &[a, b])])
    }

    fn operation(&mut self, opcode: &str, flags: &str, mut tokens: Tokens<'a>) -> Read<Vec<Reg>> {
        let tokens = &mut tokens;
        let result = match opcode {
            _ if BINARY.contains(&opcode) => {
                let [a, b] = self.pair(tokens)?;
                let suits = a.kind.float.is_some() == opcode.starts_with('f');
                if !suits && a.kind.element.bits() == 128 {
                    return unsupported("fp128");
                }
                ensure(suits, "a type that suits it")?;
                self.arithmetic(&format!("{flags}G_{}", opcode.to_uppercase()), a.kind, &[a, b])
            }
            _ if CASTS.contains(&opcode) => {
                let value = self.single_operand(tokens)?;
                ensure(tokens.eat(Word("to")), "`to`")?;
                let kind = self.kind(tokens)?;
                self.cast(opcode, flags, value, kind)?
            }
            "fneg" => {
                let value = self.single_operand(tokens)?;
                self.on_bits(flags, "G_FNEG", &[value])
            }
            "icmp" | "fcmp" => {
                let predicate = expect(tokens.word(), "a predicate")?;
                let [a, b] = self.pair(tokens)?;
                let opcode = if opcode == "icmp" { "G_ICMP intpred" } else { "G_FCMP floatpred" };
                self.arithmetic(&format!("{flags}{opcode}({predicate}),"), a.kind.as_ints(1), &[a, b])
            }
            "getelementptr" => self.element_pointer(flags, tokens)?,
            "extractelement" | "insertelement" => self.element(opcode, tokens)?,
            "shufflevector" => self.shuffle(tokens)?,
            "select" => return self.select(flags, tokens),
            "extractvalue" | "insertvalue" => return self.member(opcode, tokens),
            "freeze" => {
                let parts = self.operand(tokens)?.parts.into_iter();
                return Ok(parts.map(|part| self.code.define(part.kind, format_args!("G_FREEZE {part}"))).collect());
            }
            _ if UNMODELLED.contains(&opcode) => return unsupported(opcode),
            _ => return Err(Cause::Malformed("an instruction")),
        };
        ensure(matches!(tokens.0, [] | [Symbol(','), Name('!', _), ..]), "no more operands")?;
        Ok(vec![result])
    }

    /// Two values after one type.
    fn pair(&mut self, tokens: &mut Tokens<'a>) -> Read<[Reg; 2]> {
        let layout = self.ty(tokens)?;
        let first = self.single(&layout, tokens)?;
        comma(tokens)?;
        Ok([first, self.single(&layout, tokens)?])
    }

    pub fn next_single(&mut self, tokens: &mut Tokens<'a>) -> Read<Reg> {
        comma(tokens)?;
        self.single_operand(tokens)
    }

    fn select(&mut self, flags: &str, tokens: &mut Tokens<'a>) -> Read<Vec<Reg>> {
        let condition = self.single_operand(tokens)?;
        let mut next = || comma(tokens).and_then(|()| self.operand(tokens));
        let (chosen, other) = (next()?.parts, next()?.parts);
        let select = |(a, b): (Reg, Reg)| {
            let selected = self.code.select(condition, a, b);
            self.under_fast_math(flags, selected)
        };
        Ok(chosen.into_iter().zip(other).map(select).collect())
    }

    fn element(&mut self, opcode: &str, tokens: &mut Tokens<'a>) -> Read<Reg> {
        let vector = self.single_operand(tokens)?;
        let new = (opcode == "insertelement").then(|| self.next_single(tokens)).transpose()?;
        let (index, code) = (self.next_single(tokens)?, &mut self.code);
        let index = code.resize(index, index.kind.bits().max(32), "G_ZEXT");
        Ok(match new {
            _ if vector.kind.length == 1 => {
                let is_outside = code.compare("ne", index, 0);
                code.poison_if(is_outside, new.unwrap_or(vector))
            }
            Some(new) => code.define(vector.kind, format_args!("G_INSERT_VECTOR_ELT {vector}, {new}, {index}")),
            None => code.define(vector.kind.times(1), format_args!("G_EXTRACT_VECTOR_ELT {vector}, {index}")),
        })
    }

    fn shuffle(&mut self, tokens: &mut Tokens<'a>) -> Read<Reg> {
        let (first, second) = (self.single_operand(tokens)?, self.next_single(tokens)?);
        comma(tokens)?;
        let length = self.kind(tokens)?.length;
        let last_word = |mut item: Tokens<'a>| item.nth(1).and_then(|token| Tokens(&[token]).number::<u32>());
        let mask = match tokens.next() {
            Some(Symbol('<')) => tokens.items().into_iter().map(last_word).collect(),
            Some(Word("splat")) if tokens.symbol('(').is_some() => {
                vec![tokens.items().into_iter().next().and_then(last_word); length as usize]
            }
            other => vec![(other == Some(Word("zeroinitializer"))).then_some(0); length as usize],
        };
        ensure(mask.len() == length as usize && first.kind == second.kind, "a mask of the stated type")?;
        let mask = list(mask.iter().map(|index| index.map_or("undef".to_owned(), |index| index.to_string())));
        let text = format!("G_SHUFFLE_VECTOR {first}, {second}, shufflemask({mask})");
        Ok(self.code.define(Kind { length, ..first.kind }, text))
    }

    fn member(&mut self, opcode: &str, tokens: &mut Tokens<'a>) -> Read<Vec<Reg>> {
        let mut whole = self.operand(tokens)?;
        let new = (opcode == "insertvalue").then(|| comma(tokens).and_then(|()| self.operand(tokens))).transpose()?;
        let place = place_of_member(whole.layout, tokens)?;
        let old = expect(whole.parts.get(place.clone()), "an index within the type")?.to_vec();
        let Some(new) = new else { return Ok(old) };
        whole.parts.splice(place, new.parts);
        Ok(whole.parts)
    }
}

/// Which parts of an aggregate the indices name.
fn place_of_member(mut layout: Rc<Layout>, tokens: &mut Tokens<'_>) -> Read<Range<usize>> {
    let mut start = 0;
    while let [Symbol(','), Word(index), rest @ ..] = tokens.0 {
        let index = expect(index.parse::<u16>().ok(), "an index")?.into();
        for (_, earlier) in (0..index).map_while(|earlier| layout.member(earlier)) {
            start += kinds_of(earlier)?.len();
        }
        (tokens.0, layout) = (rest, expect(layout.member(index), "an index within the type")?.1.clone());
    }
    Ok(start..start + kinds_of(&layout)?.len())
}
