//! What is known while one function is translated.

use std::borrow::Cow;
use std::collections::HashMap;
use std::rc::Rc;

use super::code::{Code, Reg};
use crate::dialect::Dialect;
use crate::ir::layout::{Kind, Layout, Types};
use crate::ir::tokens::{Token, Tokens};
use crate::ir::untranslatable::{Read, expect, unsupported};
use crate::ir::{Definition, IrFunction, IrModule};
use crate::target::{Switches, Target};

/// What a translation depends on, besides the function's text.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    /// It has the attributes of the functions, and the declarations.
    pub module: &'a IrModule,
    pub target: Target,
    pub dialect: Option<Dialect>,
    pub triple: Option<&'a str>,
    pub switches: Switches,
    /// The version of the function that instruction selection sees. A pixel shader gets only the inputs that it uses.
    pub selected: Option<&'a Definition>,
}

#[derive(Clone)]
pub(super) struct Value {
    pub layout: Rc<Layout>,
    /// As [`Layout::parts`] lists them.
    pub parts: Vec<Reg>,
}

pub(super) struct Translator<'a> {
    pub setting: Setting<'a>,
    pub definition: &'a Definition,
    pub signature: &'a IrFunction,
    pub types: Types<'a>,
    pub code: Code,
    pub values: HashMap<Cow<'a, str>, Vec<Reg>>,
    /// The entries of the header's `stack` and `fixedStack`.
    pub stack: Vec<String>,
    pub fixed_stack: Vec<String>,
    /// Set where machine code may pass a value in another way than this code does.
    pub doubt: Option<&'static str>,
    pub is_in_entry_block: bool,
    pub is_in_irreducible_loop: bool,
}

impl<'a> Translator<'a> {
    pub fn ty(&mut self, tokens: &mut Tokens<'a>) -> Read<Rc<Layout>> {
        expect(self.types.parse(tokens), "a type")
    }

    pub fn kind(&mut self, tokens: &mut Tokens<'a>) -> Read<Kind> {
        kind_of(&*self.ty(tokens)?)
    }

    /// Zero if the function lacks it.
    pub fn numeric_attribute(&self, name: &str) -> u32 {
        let Some(text) = self.signature.attributes.get(name) else { return 0 };
        text.strip_prefix("0x").map_or_else(|| text.parse(), |digits| u32::from_str_radix(digits, 16)).unwrap_or(0)
    }
}

pub(super) fn kind_of(layout: &Layout) -> Read<Kind> {
    let kind = expect(layout.kind, "a scalar or a vector")?;
    if kind.length as usize > IrModule::MAX_LEAVES { too_large() } else { Ok(kind) }
}

pub(super) fn parts_of(layout: &Layout) -> Read<Vec<(u64, Kind)>> {
    let fits = |parts: &Vec<(u64, Kind)>| parts.iter().all(|part| part.1.length as usize <= IrModule::MAX_LEAVES);
    layout.parts().filter(fits).map_or_else(too_large, Ok)
}

pub(super) fn kinds_of(layout: &Layout) -> Read<Vec<Kind>> {
    Ok(parts_of(layout)?.into_iter().map(|(_, kind)| kind).collect())
}

fn too_large<T>() -> Read<T> {
    unsupported(format!("a value of more than {} parts", IrModule::MAX_LEAVES))
}

pub(super) fn comma(tokens: &mut Tokens<'_>) -> Read<()> {
    expect(tokens.symbol(','), "a comma")
}

/// Takes the words that are among these, and gives them back.
pub(super) fn take_words<'a>(tokens: &mut Tokens<'a>, words: &[&str]) -> Vec<&'a str> {
    let mut taken = Vec::new();
    while let [Token::Word(word), rest @ ..] = tokens.0
        && words.contains(word)
    {
        taken.push(*word);
        tokens.0 = rest;
    }
    taken
}

/// Takes an instruction's flags, and spells them as MIR does.
pub(super) fn take_flags(tokens: &mut Tokens<'_>) -> String {
    const FLAGS: [&str; 16] = [
        "nuw", "nsw", "exact", "disjoint", "nneg", "samesign", "inbounds", "nusw", "fast", "nnan", "ninf", "nsz",
        "arcp", "contract", "afn", "reassoc",
    ];
    let spell = |flag| match flag {
        "fast" => "nnan ninf nsz arcp contract afn reassoc",
        "inbounds" => "nusw inbounds",
        _ => flag,
    };
    take_words(tokens, &FLAGS).into_iter().flat_map(|flag| [spell(flag), " "]).collect()
}
