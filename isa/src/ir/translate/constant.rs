//! Operands: names, constants and constant expressions.

use std::rc::Rc;

use super::code::Reg;
use super::translator::{Translator, Value, kind_of, kinds_of};
use crate::ir::CallingConvention;
use crate::ir::layout::{Kind, Layout};
use crate::ir::tokens::Token::{Name, Quoted, Symbol, Word};
use crate::ir::tokens::Tokens;
use crate::ir::untranslatable::{Cause, Read, ensure, expect, unsupported};
use crate::literal::{parse_integer, unescape};
use crate::ty::AddressSpace;

impl<'a> Translator<'a> {
    /// A type and a value of it.
    pub fn operand(&mut self, tokens: &mut Tokens<'a>) -> Read<Value> {
        let layout = self.ty(tokens)?;
        self.value(&layout, tokens)
    }

    pub fn single_operand(&mut self, tokens: &mut Tokens<'a>) -> Read<Reg> {
        let layout = self.ty(tokens)?;
        self.single(&layout, tokens)
    }

    /// A scalar or a vector.
    pub fn single(&mut self, layout: &Rc<Layout>, tokens: &mut Tokens<'a>) -> Read<Reg> {
        kind_of(layout)?;
        Ok(self.value(layout, tokens)?.parts[0])
    }

    pub fn value(&mut self, layout: &Rc<Layout>, tokens: &mut Tokens<'a>) -> Read<Value> {
        let kinds = kinds_of(layout)?;
        if !self.types.descend() {
            return unsupported("a constant that nests too deeply");
        }
        let parts = self.parts(&kinds, tokens);
        self.types.ascend();
        let parts = parts?;
        ensure(parts.iter().map(|part| part.kind).eq(kinds), "a value of the stated type")?;
        Ok(Value { layout: layout.clone(), parts })
    }

    fn address_of(&mut self, name: &str, kind: Kind) -> Reg {
        let is_lds = kind.element.address_space() == Some(AddressSpace::LOCAL);
        let is_unplaced = || self.setting.module.globals.iter().any(|one| one.name == name && one.is_unplaced_lds());
        if is_lds && self.signature.convention == CallingConvention::Callable && is_unplaced() {
            self.doubt = self.doubt.or(Some("LDS that only a kernel can allocate"));
        }
        self.code.define(kind, format_args!("G_GLOBAL_VALUE @\"{name}\""))
    }

    fn parts(&mut self, kinds: &[Kind], tokens: &mut Tokens<'a>) -> Read<Vec<Reg>> {
        let (start, code) = (*tokens, &mut self.code);
        let only = || expect(kinds.first().copied(), "a value of the stated type");
        Ok(match expect(tokens.next(), "a value")? {
            Name('%', name) => self.values.get(name).cloned().ok_or_else(|| Cause::Undefined(name.to_owned()))?,
            Name('@', name) => vec![self.address_of(name, only()?)],
            Word("zeroinitializer" | "null" | "none") => kinds.iter().map(|&kind| code.constant(kind, 0)).collect(),
            Word("undef") => kinds.iter().map(|&kind| code.undefined(kind)).collect(),
            Word("poison") => kinds.iter().map(|&kind| code.poison(kind)).collect(),
            Word("c") => {
                let Some(Quoted(text)) = tokens.next() else { return Err(Cause::Malformed("a string")) };
                unescape(text).iter().map(|byte| code.constant(Kind::int(8), byte)).collect()
            }
            Word("splat") => {
                let element = self.members(tokens.symbol('(').map_or_else(Vec::new, |()| tokens.items()))?;
                let element = expect(element.first().filter(|one| one.kind.length == 1), "one element")?;
                vec![self.code.splat(*element, only()?.length)]
            }
            Symbol('<') if tokens.symbol('{').is_some() => {
                let members = self.members(tokens.items())?;
                tokens.next();
                members
            }
            Symbol('<') => {
                let elements = self.members(tokens.items())?;
                let element = only()?.times(1);
                let is_alike = !elements.is_empty() && elements.iter().all(|one| one.kind == element);
                ensure(is_alike, "elements of the stated type")?;
                vec![self.code.vector(&elements)]
            }
            Symbol('{' | '[') => self.members(tokens.items())?,
            Word(literal) if literal.starts_with(|first: char| !first.is_ascii_alphabetic()) || is_literal(literal) => {
                vec![self.literal(only()?.times(1), literal)?]
            }
            Word(_) => {
                *tokens = start;
                self.expression(tokens)?
            }
            _ => return Err(Cause::Malformed("a value")),
        })
    }

    fn members(&mut self, items: Vec<Tokens<'a>>) -> Read<Vec<Reg>> {
        let members = items.into_iter().map(|mut item| self.operand(&mut item)).collect::<Read<Vec<_>>>()?;
        Ok(members.into_iter().flat_map(|member| member.parts).collect())
    }

    fn literal(&mut self, kind: Kind, text: &str) -> Read<Reg> {
        match kind.float {
            Some(format) => Ok(self.code.constant(kind, expect(format.parse(text), "a number of the stated type")?)),
            None if text.starts_with("0xL") => unsupported("fp128"),
            None => {
                expect(parse_integer(text, kind.bits()), "an integer")?;
                Ok(self.code.constant(kind, text))
            }
        }
    }
}

fn is_literal(word: &str) -> bool {
    matches!(word, "true" | "false") || word.starts_with("u0x") || word.starts_with("s0x")
}
