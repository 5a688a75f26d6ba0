//! Addresses, loads, stores and atomics.

use super::arithmetic::opcode_of;
use super::buffer::{buffer_piece, is_fat};
use super::classes;
use super::code::Reg;
use super::translator::{Translator, comma, kind_of, parts_of, take_words};
use crate::ir::layout::{Kind, Layout, Shape};
use crate::ir::read::alignment;
use crate::ir::tokens::Token::{Name, Quoted, Symbol, Word};
use crate::ir::tokens::Tokens;
use crate::ir::untranslatable::{Read, ensure, expect, unsupported};
use crate::ordering::{Scope, Strength};
use crate::ty::AddressSpace;

/// What an instruction says about an access, in the words of a memory operand.
#[derive(Clone, Copy)]
pub(super) struct Access<'a> {
    is_volatile: bool,
    is_invariant: bool,
    ordering: &'a str,
    scope: Option<&'a str>,
    align: u64,
    type_tag: Option<&'a str>,
}

impl<'a> Access<'a> {
    /// Promises nothing.
    pub const PLAIN: Self =
        Self { is_volatile: false, is_invariant: false, ordering: "", scope: None, align: 1, type_tag: None };

    fn new(prefix: &[&str], suffix: Tokens<'a>, layout: &Layout) -> Self {
        Self {
            is_volatile: prefix.contains(&"volatile"),
            is_invariant: suffix.after(Name('!', "invariant.load")).is_some(),
            ordering: ordering_in(suffix).unwrap_or_default(),
            scope: scope_in(suffix),
            align: alignment(suffix).unwrap_or(layout.align),
            type_tag: match suffix.after(Name('!', "tbaa")) {
                Some(Tokens([Name('!', id), ..])) if id.parse::<u32>().is_ok() => Some(id),
                _ => None,
            },
        }
    }

    pub fn naturally_aligned(kind: Kind) -> Self {
        Self { align: u64::from(kind.bits().div_ceil(8)).next_power_of_two(), ..Self::PLAIN }
    }

    fn at(self, offset: u64) -> Self {
        Self { align: 1 << (self.align | offset).trailing_zeros(), ..self }
    }

    pub fn operand(self, action: &str, kind: Kind, pointer: Reg) -> String {
        let Self { ordering, align, .. } = self;
        let volatile = if self.is_volatile { "volatile " } else { "" };
        let invariant = if self.is_invariant { "invariant " } else { "" };
        let tag = self.type_tag.map(|id| format!(", !tbaa !{id}")).unwrap_or_default();
        let space = pointer.kind.element.address_space().unwrap_or_default().0;
        let scope = self.scope.map(|name| format!("syncscope(\"{name}\") ")).unwrap_or_default();
        format!(
            "({volatile}{invariant}{action} {scope}{ordering} ({}), align {align}{tag}, addrspace {space})",
            kind.ty()
        )
    }
}

fn ordering_in(mut tokens: Tokens<'_>) -> Option<&str> {
    tokens.find_map(|token| if let Word(word) = token { Strength::named(word).map(|_| word) } else { None })
}

fn scope_in(tokens: Tokens<'_>) -> Option<&str> {
    if let [_, Quoted(name), ..] = tokens.after(Word("syncscope"))?.0 { Some(name) } else { None }
}

impl<'a> Translator<'a> {
    pub fn fence(&mut self, tokens: Tokens<'a>) -> Read<()> {
        let strength = expect(ordering_in(tokens).and_then(Strength::named), "an ordering")?;
        // Metadata can exempt an address space, and then nothing is sure to be ordered.
        let scope = Scope::number_of(scope_in(tokens).unwrap_or_default())
            .filter(|_| tokens.after(Name('!', "mmra")).is_none());
        self.code.emit(format_args!("G_FENCE {}, {}", strength as u8, scope.unwrap_or(0)));
        Ok(())
    }

    pub fn load(&mut self, whole: Tokens<'a>) -> Read<Vec<Reg>> {
        let mut tokens = Tokens(&whole.0[1..]);
        let prefix = take_words(&mut tokens, &["atomic", "volatile"]);
        let layout = self.ty(&mut tokens)?;
        let pointer = self.next_pointer(&mut tokens)?;
        let access = Access::new(&prefix, tokens, &layout);
        let parts = parts_of(&layout)?;
        self.require_plain_buffer(pointer, &parts, access.align);
        let load = |(offset, kind)| {
            let address = self.offset(pointer, offset);
            let loaded = self.load_part(address, kind, access.at(offset))?;
            Ok(self.within_metadata_range(loaded, whole))
        };
        parts.into_iter().map(load).collect()
    }

    pub fn load_part(&mut self, pointer: Reg, kind: Kind, access: Access<'_>) -> Read<Reg> {
        if is_fat(kind) {
            return unsupported("a fat pointer in memory");
        }
        if !is_fat(pointer.kind) {
            let operand = access.operand("load", kind, pointer);
            return Ok(self.code.define(kind, format_args!("G_LOAD {pointer} :: {operand}")));
        }
        let (piece, mut pieces) = (buffer_piece(kind, access.align)?, Vec::new());
        for offset in (0..kind.bits()).step_by(piece.bits() as usize) {
            let place = self.buffer_place(pointer, offset / 8);
            let name = "intrinsic(@llvm.amdgcn.raw.ptr.buffer.load)";
            pieces.push(self.code.define(piece, format_args!("G_INTRINSIC {name}, {place}")));
        }
        let merged = self.code.merge(&pieces);
        Ok(self.code.reinterpret(merged, kind))
    }

    pub fn store(&mut self, mut tokens: Tokens<'a>) -> Read<()> {
        let prefix = take_words(&mut tokens, &["atomic", "volatile"]);
        let value = self.operand(&mut tokens)?;
        let pointer = self.next_pointer(&mut tokens)?;
        let access = Access::new(&prefix, tokens, &value.layout);
        let parts = parts_of(&value.layout)?;
        self.require_plain_buffer(pointer, &parts, access.align);
        for ((offset, _), part) in parts.into_iter().zip(value.parts) {
            let address = self.offset(pointer, offset);
            self.store_part(address, part, access.at(offset))?;
        }
        Ok(())
    }

    pub fn store_part(&mut self, pointer: Reg, value: Reg, access: Access<'_>) -> Read<()> {
        if is_fat(value.kind) {
            return unsupported("a fat pointer in memory");
        }
        // Poison spoils the bits that fill the last byte too.
        if !value.kind.bits().is_multiple_of(8) {
            let bits = self.code.reinterpret(value, Kind::int(value.kind.bits()));
            let bytes = self.code.resize(bits, value.kind.bits().next_multiple_of(8), "G_ZEXT");
            return self.store_part(pointer, bytes, access);
        }
        if !is_fat(pointer.kind) {
            let operand = access.operand("store", value.kind, pointer);
            self.code.emit(format_args!("G_STORE {value}, {pointer} :: {operand}"));
            return Ok(());
        }
        let bits = self.code.reinterpret(value, Kind::int(value.kind.bits()));
        let piece = buffer_piece(value.kind, access.align)?;
        for (piece, index) in self.code.split(bits, piece).into_iter().zip(0..) {
            let place = self.buffer_place(pointer, index * piece.kind.bits() / 8);
            self.code.emit(format_args!("G_INTRINSIC intrinsic(@llvm.amdgcn.raw.ptr.buffer.store), {piece}, {place}"));
        }
        Ok(())
    }

    fn next_pointer(&mut self, tokens: &mut Tokens<'a>) -> Read<Reg> {
        comma(tokens)?;
        self.pointer(tokens)
    }

    fn pointer(&mut self, tokens: &mut Tokens<'a>) -> Read<Reg> {
        let pointer = self.single_operand(tokens)?;
        ensure(pointer.kind.length == 1 && pointer.kind.element.address_space().is_some(), "a pointer")?;
        Ok(pointer)
    }

    fn atomic_pointer(&mut self, tokens: &mut Tokens<'a>) -> Read<Reg> {
        let pointer = self.pointer(tokens)?;
        // In practice the metadata always rules out private memory.
        if tokens.after(Name('!', "noalias.addrspace")).is_some() && pointer.kind == Kind::pointer(AddressSpace::FLAT) {
            let is_private = self.code.intrinsic(Kind::int(1), "amdgcn.is.private", &[pointer]);
            let is_elsewhere = self.code.not(is_private);
            self.code.require(is_elsewhere);
        }
        Ok(pointer)
    }

    pub fn atomic(&mut self, mut tokens: Tokens<'a>) -> Read<Reg> {
        let prefix = take_words(&mut tokens, &["volatile"]);
        let operation = expect(tokens.word(), "an atomic operation")?.to_uppercase();
        let pointer = self.atomic_pointer(&mut tokens)?;
        comma(&mut tokens)?;
        let value = self.operand(&mut tokens)?;
        let (kind, data) = (kind_of(&value.layout)?, value.parts[0]);
        let access = Access::new(&prefix, tokens, &value.layout);
        let old = if is_fat(pointer.kind) {
            self.buffer_atomic(&operation, pointer, &[data])?
        } else if operation.starts_with('F') && kind.element.bits() == 16 {
            // Generic MIR lacks most of these. A load and a store do the same if no two lanes share the address.
            let access = Access { ordering: "", scope: None, is_volatile: false, ..access };
            let old = self.load_part(pointer, kind, access)?;
            self.require_own_address(pointer, access)?;
            let new = self.arithmetic(&opcode_of(&operation), kind, &[old, data]);
            self.store_part(pointer, new, access)?;
            old
        } else {
            let operand = access.operand("load store", kind, pointer);
            self.code.define(kind, format_args!("G_ATOMICRMW_{operation} {pointer}, {data} :: {operand}"))
        };
        if operation.starts_with('F') {
            let sum = self.arithmetic(if operation == "FSUB" { "G_FSUB" } else { "G_FADD" }, kind, &[old, data]);
            [old, data, sum].into_iter().for_each(|value| self.require_ordinary(value));
        }
        Ok(old)
    }

    /// Each lane stores its number there, and must read it back.
    fn require_own_address(&mut self, pointer: Reg, access: Access<'_>) -> Read<()> {
        let (dword, code) = (Kind::int(32), &mut self.code);
        let (all, zero) = (code.constant(dword, -1), code.constant(dword, 0));
        let low = code.intrinsic(dword, "amdgcn.mbcnt.lo", &[all, zero]);
        let lane = code.intrinsic(dword, "amdgcn.mbcnt.hi", &[all, low]);
        let lane = code.resize(lane, 16, "G_ZEXT");
        self.store_part(pointer, lane, access)?;
        let found = self.load_part(pointer, lane.kind, access)?;
        let is_own = self.code.equals(found, lane);
        self.code.require(is_own);
        Ok(())
    }

    /// What a float atomic does with NaNs and denormals is left to the target, so inputs that have them do not count.
    fn require_ordinary(&mut self, value: Reg) {
        let value = self.widened(value);
        for element in self.code.elements(value) {
            let is_ordinary = self.code.is_in_classes(element, classes::ZERO | classes::NORMAL | classes::INFINITY);
            self.code.require(is_ordinary);
        }
    }

    pub fn compare_and_swap(&mut self, mut tokens: Tokens<'a>) -> Read<Vec<Reg>> {
        let prefix = take_words(&mut tokens, &["weak", "volatile"]);
        let pointer = self.atomic_pointer(&mut tokens)?;
        comma(&mut tokens)?;
        let expected = self.operand(&mut tokens)?;
        let (kind, new) = (kind_of(&expected.layout)?, self.next_single(&mut tokens)?);
        if is_fat(pointer.kind) {
            let old = self.buffer_atomic("CMPSWAP", pointer, &[new, expected.parts[0]])?;
            return Ok(vec![old, self.code.equals(old, expected.parts[0])]);
        }
        let operand = Access::new(&prefix, tokens, &expected.layout).operand("load store", kind, pointer);
        let text = format!("G_ATOMIC_CMPXCHG_WITH_SUCCESS {pointer}, {}, {new} :: {operand}", expected.parts[0]);
        Ok(self.code.define_all([kind, Kind::int(1)], text))
    }

    pub fn alloca(&mut self, mut tokens: Tokens<'a>) -> Read<Reg> {
        let layout = self.ty(&mut tokens)?;
        let count = match tokens.0 {
            [] | [Symbol(','), Word("align" | "addrspace") | Name('!', _), ..] => Some(1),
            [Symbol(','), _, Word(count), ..] => count.parse::<u64>().ok(),
            _ => None,
        };
        let Some(count) = count.filter(|_| self.is_in_entry_block) else { return unsupported("a dynamic alloca") };
        if !tokens.has_word("addrspace") {
            return unsupported("an alloca outside private memory");
        }
        let (id, align) = (self.stack.len(), alignment(tokens).unwrap_or(layout.align));
        let size = layout.size.saturating_mul(count).clamp(1, u32::MAX.into());
        self.stack.push(format!("{{ id: {id}, size: {size}, alignment: {align} }}"));
        Ok(self.code.define(Kind::pointer(AddressSpace::PRIVATE), format_args!("G_FRAME_INDEX %stack.{id}")))
    }

    pub fn offset(&mut self, pointer: Reg, bytes: u64) -> Reg {
        if bytes == 0 {
            return pointer;
        }
        let bytes = self.code.constant(index_kind(pointer.kind), bytes as i64);
        self.advance("", pointer, bytes)
    }

    fn advance(&mut self, flags: &str, pointer: Reg, bytes: Reg) -> Reg {
        if !is_fat(pointer.kind) {
            return self.code.binary(&format!("{flags}G_PTR_ADD"), pointer, bytes);
        }
        let (resource, offset) = self.fat_parts(pointer);
        let resource = self.code.reinterpret(resource, Kind::int(128));
        let mut dwords = self.code.split(resource, Kind::int(32));
        dwords.push(self.code.binary(if flags.contains("nuw") { "nuw G_ADD" } else { "G_ADD" }, offset, bytes));
        let both = self.code.merge(&dwords);
        self.code.reinterpret(both, pointer.kind)
    }

    pub fn element_pointer(&mut self, flags: &str, tokens: &mut Tokens<'a>) -> Read<Reg> {
        let mut layout = self.ty(tokens)?;
        let mut pointer = self.next_single(tokens)?;
        expect(pointer.kind.element.address_space(), "a pointer")?;
        let wrap_flags = [("nusw", "nsw "), ("nuw", "nuw ")].into_iter().filter(|flag| flags.contains(flag.0));
        let multiply = wrap_flags.map(|flag| flag.1).collect::<String>() + "G_MUL";
        let mut is_first = true;
        while matches!(tokens.0, [Symbol(','), Word(_) | Symbol('<'), ..]) {
            let (before, index) = (*tokens, self.next_single(tokens)?);
            let written = tokens.since(before).0;
            let length = pointer.kind.length.max(index.kind.length);
            ensure([1, length].contains(&pointer.kind.length.min(index.kind.length)), "equal lengths")?;
            if length > 1 && is_fat(pointer.kind) {
                return unsupported("a vector of fat pointers");
            }
            pointer = self.code.splat(pointer, length);
            let (kind, stride) = (index_kind(pointer.kind), layout.size);
            let stride = match &layout.shape {
                _ if std::mem::take(&mut is_first) => stride,
                Shape::Sequence { element, stride, .. } => {
                    let stride = *stride;
                    layout = element.clone();
                    stride
                }
                _ => {
                    let number = written.iter().rev().find_map(|&token| Tokens(&[token]).number());
                    let number = number.filter(|_| !written.contains(&Word("zeroinitializer"))).unwrap_or(0);
                    let (offset, field) = expect(layout.member(number), "an index within the type")?;
                    let bytes = self.code.constant(kind, offset);
                    (pointer, layout) = (self.advance(flags, pointer, bytes), field.clone());
                    continue;
                }
            };
            if written.last() != Some(&Word("0")) {
                let index = self.code.splat(index, length);
                let index = self.code.resize(index, kind.element.bits(), "G_SEXT");
                let bytes = if stride == 1 { index } else { self.code.with_constant(&multiply, index, stride) };
                pointer = self.advance(flags, pointer, bytes);
            }
        }
        Ok(pointer)
    }
}

fn index_kind(pointer: Kind) -> Kind {
    pointer.as_ints(if is_fat(pointer) { 32 } else { pointer.element.bits() })
}
