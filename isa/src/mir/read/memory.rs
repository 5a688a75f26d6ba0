//! Memory operands.

use super::cursor::Cursor;
use crate::mir::MemoryOperand;
use crate::mir::error::{Fault, Parsed};
use crate::ordering::{Ordering, Scope, Strength};
use crate::ty::{AddressSpace, Type};

pub(super) fn memory_operand(cursor: &mut Cursor) -> Parsed<MemoryOperand> {
    cursor.expect("(")?;
    let start = cursor.offset();
    let mut memory = MemoryOperand::default();
    access(cursor, &mut memory)?;
    memory.ty = size(cursor)?;
    let mut offset = 0;
    if cursor.eat("from") || cursor.eat("into") || cursor.eat("on") {
        cursor.balanced(|cursor| matches!(cursor.peek(), b',' | b'+') || cursor.at(" - "))?;
        cursor.skip_blanks();
        offset = cursor.displacement()?;
    }
    let mut base_align = memory.ty.map_or(1, |ty| u64::from(ty.bits().div_ceil(8)).next_power_of_two());
    while cursor.eat(",") {
        if cursor.eat("align") || cursor.eat("basealign") {
            let start = cursor.offset();
            base_align = cursor.number()?;
            if !base_align.is_power_of_two() {
                return Err(Fault::new(start, "an alignment must be a power of two"));
            }
        } else if cursor.eat("addrspace") {
            memory.address_space = Some(AddressSpace(cursor.number()?));
        } else if cursor.eat_prefix("!") {
            let kind = cursor.word();
            let node = cursor.opaque_operand()?.strip_prefix('!').and_then(|digits| digits.parse().ok());
            match kind {
                "tbaa" => memory.tbaa = node,
                "alias.scope" => memory.alias_scope = node,
                "range" => memory.range = node,
                _ => {}
            }
        } else {
            return Err(cursor.expected("`align`, `basealign`, `addrspace` or metadata"));
        }
    }
    memory.align = 1 << (base_align | offset as u64).trailing_zeros();
    memory.text = cursor.since(start).to_owned();
    cursor.expect(")")?;
    Ok(memory)
}

/// The words before the size.
fn access(cursor: &mut Cursor, memory: &mut MemoryOperand) -> Parsed<()> {
    let mut scope = Scope::SYSTEM;
    loop {
        if let Some(strength) = Strength::named(cursor.peek_word()) {
            (memory.atomic, memory.ordering) = (true, memory.ordering.or(Some(Ordering { strength, scope })));
            cursor.word();
            continue;
        }
        match cursor.peek_word() {
            "load" => memory.load = true,
            "store" => memory.store = true,
            "volatile" => memory.volatile = true,
            "invariant" => memory.invariant = true,
            "dereferenceable" => memory.dereferenceable = true,
            "non-temporal" => {}
            "syncscope" => {
                cursor.word();
                cursor.expect("(")?;
                scope = Scope::named(&cursor.name()?);
                cursor.expect(")")?;
                continue;
            }
            "" if cursor.peek() == b'"' => {}
            _ if memory.load || memory.store => return Ok(()),
            _ => return Err(cursor.expected("`load` or `store`")),
        }
        cursor.name()?;
    }
}

fn size(cursor: &mut Cursor) -> Parsed<Option<Type>> {
    let start = cursor.offset();
    if cursor.eat("unknown-size") {
        Ok(None)
    } else if cursor.eat("(") {
        let ty = cursor.ty()?;
        cursor.expect(")")?;
        Ok(Some(ty))
    } else if cursor.peek().is_ascii_digit() {
        let bits = cursor.number::<u32>()?.checked_mul(8).filter(|&bits| bits <= Type::MAX_BITS);
        let too_wide = || Fault::new(start, format!("the access is wider than the limit of {} bits", Type::MAX_BITS));
        Ok(Some(Type::scalar(bits.ok_or_else(too_wide)?)))
    } else {
        Err(cursor.expected("the size of the access"))
    }
}
