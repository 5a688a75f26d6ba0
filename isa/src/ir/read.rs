//! The top level of an IR module.

use std::collections::HashMap;

use super::constant::initializer;
use super::debug::locations;
use super::layout::{Types, address_space};
use super::stores::Store;
use super::tokens::Token::{self, Name, Quoted, Symbol, Word};
use super::tokens::{Tokens, tokenize};
use super::{CallingConvention, Global, IrFunction, IrModule, Parameter, Saves, ShaderStage};
use crate::literal::unescape_name;
use crate::ordering::Scope;

/// The definitions that functions and globals refer to, wherever in the module they stand.
#[derive(Default)]
struct Tables<'a> {
    types: Types<'a>,
    attribute_groups: HashMap<&'a str, Tokens<'a>>,
    /// The metadata nodes that hold only integers.
    integer_nodes: HashMap<&'a str, Vec<i128>>,
}

impl IrModule {
    /// Types and constants that nest deeper than this are not understood.
    pub const MAX_DEPTH: usize = 64;
    /// A parameter lists at most this many of its leaves.
    pub const MAX_LEAVES: usize = 4096;
    /// An initialiser with data beyond this offset is [`Unreadable`](super::Initializer::Unreadable).
    pub const MAX_INITIALIZER_BYTES: usize = 1 << 24;

    /// Reads what it understands of a module's text, and skips the rest. Finding errors is left to llc.
    pub fn parse(text: &str) -> Self {
        let tokens = tokenize(text);
        let entities = Tokens(&tokens).entities();
        let (mut module, mut tables) = (Self::default(), Tables::default());
        for entity in &entities {
            match entity.0 {
                [Word("target"), Word("triple"), _, Quoted(triple), ..] => module.triple = Some(unescape_name(triple)),
                [Name('%', name), _, Word("type"), rest @ ..] => {
                    _ = tables.types.definitions.insert(name, Tokens(rest))
                }
                [Word("attributes"), Name('#', id), rest @ ..] => _ = tables.attribute_groups.insert(id, Tokens(rest)),
                [Name('!', id), _, Name('!', ""), Symbol('{'), rest @ ..] => {
                    let items = Tokens(rest).items();
                    module.code_object_version = module.code_object_version.or_else(|| code_object_version(&items));
                    let Some(integers) = items.iter().map(integer).collect::<Option<Vec<_>>>() else { continue };
                    if let (Ok(id), &[lower, upper]) = (id.parse(), &integers[..]) {
                        module.ranges.insert(id, (lower, upper));
                    }
                    tables.integer_nodes.insert(id, integers);
                }
                _ => {}
            }
        }
        module.locations = locations(&entities);
        for entity in entities {
            match entity.0 {
                [Word("define" | "declare"), ..] => module.functions.extend(tables.function(entity)),
                [Name('@', name), _, rest @ ..] => module.globals.extend(tables.global(name, Tokens(rest))),
                _ => {}
            }
        }
        module
    }
}

fn integer(item: &Tokens) -> Option<i128> {
    match item.0 {
        [Word(ty), Word(value)] if ty.starts_with('i') => value.parse().ok(),
        _ => None,
    }
}

fn fence_scope(tokens: &[Token]) -> Option<Scope> {
    let [Word("fence"), Word("syncscope"), _, Quoted(name)] = tokens else { return None };
    (*name != "singlethread").then(|| Scope::named(name))
}

fn code_object_version(flag: &[Tokens]) -> Option<u32> {
    let [_, Tokens([Name('!', "amdgpu_code_object_version" | "amdhsa_code_object_version")]), value] = flag else {
        return None;
    };
    (integer(value)? / 100).try_into().ok()
}

/// From `align 8` or `align(8)`.
pub(super) fn alignment(tokens: Tokens) -> Option<u64> {
    let mut tokens = tokens.after(Word("align"))?;
    tokens.symbol('(');
    tokens.number().filter(|align: &u64| align.is_power_of_two())
}

pub(super) fn convention(prefix: Tokens) -> CallingConvention {
    let named = prefix.into_iter().find_map(|token| match token {
        Word("amdgpu_kernel" | "spir_kernel") => Some(CallingConvention::Kernel),
        Word("amdgpu_ls") => Some(CallingConvention::Shader(ShaderStage::Local)),
        Word("amdgpu_hs") => Some(CallingConvention::Shader(ShaderStage::Hull)),
        Word("amdgpu_es") => Some(CallingConvention::Shader(ShaderStage::Export)),
        Word("amdgpu_gs") => Some(CallingConvention::Shader(ShaderStage::Geometry)),
        Word("amdgpu_vs") => Some(CallingConvention::Shader(ShaderStage::Vertex)),
        Word("amdgpu_ps") => Some(CallingConvention::Shader(ShaderStage::Pixel)),
        Word("amdgpu_cs") => Some(CallingConvention::Shader(ShaderStage::Compute)),
        _ => None,
    });
    named.unwrap_or_default()
}

impl<'a> Tables<'a> {
    fn attached(&self, tokens: Tokens, kind: &str) -> Option<&[i128]> {
        let Name('!', id) = tokens.after(Name('!', kind))?.next()? else { return None };
        self.integer_nodes.get(id).map(Vec::as_slice)
    }

    fn function(&mut self, mut tokens: Tokens<'a>) -> Option<IrFunction> {
        let prefix = tokens.until(|rest| matches!(rest[0], Name('@', _)));
        let Name(_, name) = tokens.next()? else { return None };
        tokens.symbol('(')?;
        let mut end = 0;
        let items = tokens.items().into_iter().filter(|item| item.0 != [Word("...")]);
        let parameters = items.map(|item| self.parameter(item, &mut end)).collect::<Option<_>>()?;

        let suffix = tokens.until(|rest| rest[0] == Symbol('{'));
        let groups = suffix.filter_map(|token| match token {
            Name('#', id) => self.attribute_groups.get(id).copied(),
            _ => None,
        });
        let groups: Vec<_> = groups.chain([suffix]).collect();
        let is_local = prefix.has_word("internal") || prefix.has_word("private");
        let saves = match () {
            _ if prefix.has_word("amdgpu_cs_chain") || prefix.has_word("amdgpu_cs_chain_preserve") => Saves::Nothing,
            _ if is_local && groups.iter().any(|group| group.has_word("norecurse")) => Saves::LeftToCallers,
            _ if prefix.has_word("amdgpu_gfx") || prefix.has_word("amdgpu_gfx_whole_wave") => Saves::Graphics,
            _ => Saves::C,
        };
        let size = |sizes: &[i128]| sizes.iter().map(|&size| size.try_into().ok()).collect::<Option<Vec<u32>>>();
        Some(IrFunction {
            name: unescape_name(name),
            convention: convention(prefix),
            parameters,
            saves,
            fence_scopes: tokens.0.windows(4).filter_map(fence_scope).collect(),
            stores: Store::all_in(tokens),
            ends_in_a_call: tokens.0.contains(&Word("call")) && !tokens.0.contains(&Word("ret")),
            is_discardable: is_local
                || ["linkonce", "linkonce_odr", "available_externally"].iter().any(|word| prefix.has_word(word)),
            attributes: groups.into_iter().flat_map(Tokens::string_attributes).collect(),
            required_workgroup_size: self
                .attached(suffix, "reqd_work_group_size")
                .and_then(|s| size(s)?.try_into().ok()),
        })
    }

    /// Places a parameter after the byte `end`, and moves that on.
    fn parameter(&mut self, mut tokens: Tokens<'a>, end: &mut u64) -> Option<Parameter> {
        let mut layout = self.types.parse(&mut tokens)?;
        let mut pointee_align = alignment(tokens);
        let mut align = layout.align;
        if let Some(mut pointee) = tokens.after(Word("byref")) {
            pointee.symbol('(')?;
            layout = self.types.parse(&mut pointee)?;
            align = pointee_align.take().unwrap_or(layout.align);
        }
        let offset = end.checked_next_multiple_of(align)?;
        *end = offset.checked_add(layout.size)?;
        let mut leaves = Vec::new();
        layout.flatten(0, &mut leaves);
        let parts = layout.parts().filter(|_| !tokens.has_word("byval")).unwrap_or_default();
        Some(Parameter {
            passed: parts.into_iter().map(|(_, kind)| kind.ty()).collect(),
            offset,
            size: layout.size,
            leaves,
            noalias: tokens.has_word("noalias"),
            extension: tokens.extension(),
            inreg: tokens.has_word("inreg"),
            is_hidden: tokens.after(Quoted("amdgpu-hidden-argument")).is_some(),
            pointee_align,
            name: match tokens.0 {
                [.., Name('%', name)] if name.parse::<u32>().is_err() => Some(unescape_name(name)),
                _ => None,
            },
            is_immediate: tokens.has_word("immarg"),
        })
    }

    fn global(&mut self, name: &str, mut tokens: Tokens<'a>) -> Option<Global> {
        let mut prefix = tokens.until(|rest| matches!(rest[0], Word("global" | "constant")));
        tokens.next()?;
        prefix.until(|rest| rest[0] == Word("addrspace"));
        let layout = self.types.parse(&mut tokens)?;
        let value = tokens.until(|rest| matches!(rest[0], Symbol(',') | Name('#', _)));
        Some(Global {
            name: unescape_name(name),
            address_space: address_space(&mut prefix).unwrap_or_default(),
            size: layout.size,
            align: alignment(tokens).unwrap_or(layout.align),
            address: self.attached(tokens, "absolute_symbol").and_then(|range| (*range.first()?).try_into().ok()),
            initializer: initializer(&mut self.types, &layout, value),
        })
    }
}
