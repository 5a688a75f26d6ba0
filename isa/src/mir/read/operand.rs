//! The operands that are not registers.

use std::str::FromStr;

use super::cursor::Cursor;
use super::registers::subregister;
use crate::literal::{FloatFormat, is_name_byte, parse_integer};
use crate::mir::error::{Fault, Parsed};
use crate::mir::{BlockId, FrameIndex, Operand};
use crate::ty::Type;

/// The words that start an operand which is kept as text.
const OPAQUE: [&str; 10] = [
    "CustomRegMask",
    "blockaddress",
    "dbg-instr-ref",
    "distinct",
    "fp128",
    "lanemask",
    "liveout",
    "ppc_fp128",
    "target-index",
    "x86_fp80",
];

pub(super) fn operand(cursor: &mut Cursor) -> Parsed<Operand> {
    match cursor.peek() {
        b'0'..=b'9' | b'-' => immediate(cursor),
        b'@' | b'&' => symbol(cursor, None),
        b'%' if cursor.at("%bb.") => block(cursor).map(Operand::Block),
        b'%' if cursor.eat_prefix("%subreg.") => subregister(cursor).map(Operand::SubReg),
        b'%' if cursor.eat_prefix("%stack.") => Ok(Operand::Frame(FrameIndex::Stack(numbered(cursor)?))),
        b'%' if cursor.eat_prefix("%fixed-stack.") => Ok(Operand::Frame(FrameIndex::Fixed(numbered(cursor)?))),
        // A dot starts the symbolic operand of `S_DELAY_ALU` and its kin.
        b'%' | b'!' | b'<' | b'.' => opaque(cursor),
        _ => worded(cursor),
    }
}

pub(super) fn block(cursor: &mut Cursor) -> Parsed<BlockId> {
    if !cursor.eat_prefix("%bb.") {
        return Err(cursor.expected("a block such as `%bb.1`"));
    }
    numbered(cursor).map(BlockId)
}

/// A number, and the name from the IR that may follow it. llc does not need the name.
fn numbered(cursor: &mut Cursor) -> Parsed<u32> {
    let number = cursor.number()?;
    if cursor.eat_prefix(".") {
        cursor.token(|byte| is_name_byte(byte) || !byte.is_ascii());
    }
    Ok(number)
}

fn immediate(cursor: &mut Cursor) -> Parsed<Operand> {
    let value = if cursor.peek() == b'-' { cursor.number()? } else { cursor.number::<u64>()? as i64 };
    Ok(Operand::Immediate(value))
}

fn symbol(cursor: &mut Cursor, flags: Option<String>) -> Parsed<Operand> {
    let external = cursor.eat_prefix("&");
    if !external {
        cursor.eat_prefix("@");
    }
    Ok(Operand::Symbol { name: cursor.name()?, external, offset: cursor.displacement()?, flags })
}

fn opaque(cursor: &mut Cursor) -> Parsed<Operand> {
    Ok(Operand::Other(cursor.opaque_operand()?.to_owned()))
}

fn parenthesized<'a, T>(cursor: &mut Cursor<'a>, inside: impl FnOnce(&mut Cursor<'a>) -> Parsed<T>) -> Parsed<T> {
    cursor.expect("(")?;
    let value = inside(cursor)?;
    cursor.expect(")")?;
    Ok(value)
}

fn worded(cursor: &mut Cursor) -> Parsed<Operand> {
    let start = *cursor;
    let word = cursor.word();
    if let Some(format) = FloatFormat::from_name(word) {
        let literal = *cursor;
        let bits = format.parse(cursor.token(|byte| byte == b'+' || is_name_byte(byte)));
        let bits = bits.ok_or_else(|| literal.expected(&format!("a {word} literal")))?;
        return Ok(Operand::Float { width: format.width(), bits });
    }
    if let Some(width) = word.strip_prefix('i').and_then(|digits| digits.parse::<u64>().ok()) {
        if !(1..=Type::MAX_BITS.into()).contains(&width) {
            return Err(Fault::new(start.offset(), format!("an integer has from 1 to {} bits", Type::MAX_BITS)));
        }
        let literal = *cursor;
        let bits = parse_integer(cursor.word(), width as u32);
        return bits.map(Operand::Integer).ok_or_else(|| literal.expected("an integer"));
    }
    match word {
        "intrinsic" => parenthesized(cursor, |cursor| {
            cursor.expect("@")?;
            cursor.name().map(Operand::Intrinsic)
        }),
        "intpred" => parenthesized(cursor, predicate).map(Operand::IntPredicate),
        "floatpred" => parenthesized(cursor, predicate).map(Operand::FloatPredicate),
        "shufflemask" => parenthesized(cursor, shuffle_mask),
        "target-flags" => {
            let flags = parenthesized(cursor, |cursor| cursor.balanced(|_| false))?;
            if matches!(cursor.peek(), b'@' | b'&') {
                return symbol(cursor, Some(flags.to_owned()));
            }
            *cursor = start;
            opaque(cursor)
        }
        _ if word.starts_with("csr_") || word.starts_with("amdgpu_all") => Ok(Operand::Other(word.to_owned())),
        _ if OPAQUE.contains(&word) => {
            *cursor = start;
            opaque(cursor)
        }
        _ => Err(start.expected("an operand")),
    }
}

fn predicate<P: FromStr>(cursor: &mut Cursor) -> Parsed<P> {
    let predicate = cursor.peek_word().parse().map_err(|_| cursor.expected("a predicate"))?;
    cursor.name().map(|_| predicate)
}

fn shuffle_mask(cursor: &mut Cursor) -> Parsed<Operand> {
    let mut elements = Vec::new();
    while elements.is_empty() || cursor.eat(",") {
        elements.push(if cursor.eat("undef") || cursor.eat("-1") { None } else { Some(cursor.number()?) });
    }
    Ok(Operand::ShuffleMask(elements))
}
