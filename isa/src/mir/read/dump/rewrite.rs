//! One line of a dumped body, as MIR.

use std::borrow::Cow;
use std::fmt::Write;

use crate::literal::is_name_byte;
use crate::mir::SourceLine;
use crate::mir::inline_asm::Group;
use crate::mir::read::cursor::Cursor;
use crate::register::{PhysReg, RegFile};

/// The line from its first token, after any slot index such as `48B`.
pub(super) fn without_slot(line: &str) -> &str {
    let line = line.trim_start();
    let after_digits = line.trim_start_matches(|digit: char| digit.is_ascii_digit());
    after_digits.strip_prefix('B').filter(|_| after_digits.len() < line.len()).map_or(line, str::trim_start)
}

/// From an attribute that [`line`] wrote, which quotes the dump's comment: a file, a line and perhaps a column.
pub(super) fn source_line(attribute: &str) -> Option<SourceLine> {
    let position = attribute.strip_prefix("debug-location \"")?.split('"').next()?.trim_end_matches([' ', '{']);
    let numbered = |text| str::rsplit_once(text, ':').and_then(|(rest, number)| Some((rest, number.parse().ok()?)));
    let (rest, last) = numbered(position)?;
    let (file, line) = numbered(rest).unwrap_or((rest, last));
    (line > 0).then(|| SourceLine { file: file.to_owned(), line })
}

pub(super) fn line(line: &str, out: &mut String) {
    if let Some(label) = line.strip_prefix("bb.") {
        return block_label(label, out);
    }
    if line.starts_with("DBG_") {
        return;
    }
    let code = without_comment(line);
    let position = line[code.len()..].trim_start_matches([';', ' ']).split(" @[").next().unwrap_or_default();
    let mut code = without_stack_names(named_register_mask(code));
    if !position.is_empty() && !position.contains(['"', '\\']) && !code.starts_with("INLINEASM") {
        code = code.replacen("debug-location ", &format!("debug-location \"{position}\""), 1).into();
    }
    match code.starts_with("INLINEASM").then(|| inline_assembly(&code)).flatten() {
        Some(assembly) => out.push_str(&assembly),
        None => out.push_str(&code),
    }
    // A bundle's brace comes after the comment that gives its source position.
    if line.ends_with(" {") && !code.ends_with('{') {
        out.push_str(" {");
    }
}

/// A dump does not quote the name of the IR block, so an unusual one is dropped.
fn block_label(label: &str, out: &mut String) {
    let name = label.trim_end_matches(':').split(" (").next().unwrap_or(label);
    if name.bytes().all(is_name_byte) && !label.contains('<') {
        out.extend(["bb.", label]);
    } else {
        out.extend(["bb.", name.split(|symbol: char| !symbol.is_ascii_digit()).next().unwrap_or(name), ":"]);
    }
}

fn without_comment(line: &str) -> &str {
    if !line.contains(';') {
        return line;
    }
    let mut quoted = false;
    let end = line.bytes().position(|byte| {
        quoted ^= byte == b'"';
        byte == b';' && !quoted
    });
    &line[..end.unwrap_or(line.len())]
}

/// A dump lists the registers of a call's mask, which MIR names.
fn named_register_mask(code: &str) -> Cow<'_, str> {
    match code.split_once("<regmask").and_then(|(before, rest)| Some((before, rest.split_once('>')?))) {
        Some((before, (list, after))) => format!("{before}{}{after}", register_mask(list)).into(),
        None => code.into(),
    }
}

fn register_mask(list: &str) -> String {
    /// How many of each the C convention keeps.
    const KEPT_VGPRS: usize = 112;
    const KEPT_AGPRS: usize = 224;
    // Whole dwords come first, then halves and tuples. Most dumps stop after 32 names, and then the mask is not known.
    let has_all_dwords = !list.ends_with("...") || list.contains("gpr32_hi16") || list.contains("gpr40_hi16");
    let registers = list.split(' ').filter_map(|name| PhysReg::from_name(name.strip_prefix('$')?));
    let can_be_kept = |one: &PhysReg| one.file() != RegFile::Special || one.overlaps(PhysReg::VCC);
    let dwords: Vec<_> = registers.filter(|one| one.extent().bits() == 32).filter(can_be_kept).collect();
    let count = |file| dwords.iter().filter(|one| one.file() == file).count();
    let is_usual = count(RegFile::Vgpr) == KEPT_VGPRS && !(4..30).any(|index| dwords.contains(&PhysReg::sgpr(index)));
    match count(RegFile::Agpr) {
        _ if list.is_empty() => "csr_amdgpu_noregs".to_owned(),
        _ if !has_all_dwords => "amdgpu_allvgprs".to_owned(),
        0 if is_usual => "csr_amdgpu".to_owned(),
        KEPT_AGPRS if is_usual => "csr_amdgpu_gfx90ainsts".to_owned(),
        _ => format!("CustomRegMask({})", dwords.iter().map(PhysReg::to_string).collect::<Vec<_>>().join(",")),
    }
}

/// llc checks the name in `%stack.0.name` against the header, and a dump's list of frame objects has none.
fn without_stack_names(code: Cow<'_, str>) -> Cow<'_, str> {
    if !code.contains("%stack.") {
        return code;
    }
    let mut pieces = code.split("%stack.");
    let mut result = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let digits = piece.bytes().take_while(u8::is_ascii_digit).count();
        let name = piece.bytes().take_while(|&byte| is_name_byte(byte)).count();
        result.extend(["%stack.", &piece[..digits], &piece[name..]]);
    }
    result.into()
}

/// Turns `[sideeffect]` and descriptors such as `$0:[regdef:VGPR_32]` back into numbers, without the classes.
fn inline_assembly(code: &str) -> Option<String> {
    const EXTRAS: [&str; 6] = ["sideeffect", "alignstack", "inteldialect", "mayload", "maystore", "isconvergent"];
    const KINDS: [&str; 7] = ["reguse", "regdef", "regdef-ec", "clobber", "imm", "mem", "func"];

    let mut cursor = Cursor::new(code, 0);
    let mut result = cursor.balanced(|cursor| cursor.peek() == b'[').ok()?.to_owned();
    let words = cursor.opaque_operand().ok()?;
    let extras: u32 = EXTRAS.iter().zip(0..).map(|(word, bit)| u32::from(words.contains(word)) << bit).sum();
    write!(result, ", {extras}").ok()?;

    let mut operands = Vec::new();
    while cursor.eat(",") {
        operands.push(cursor.opaque_operand().ok()?);
    }
    let descriptor = |operand: &str| Some(operand.split_once(":[")?.1.strip_suffix(']')?.to_owned());
    for group in operands.chunk_by(|_, next| descriptor(next).is_none()) {
        let Some(text) = descriptor(group[0]) else {
            write!(result, ", {}", group.join(", ")).ok()?;
            continue;
        };
        let kind = KINDS.iter().position(|&kind| text.split([':', ' ']).next() == Some(kind))? as u64 + 1;
        let is_trailer = |operand: &str| {
            ["!", "debug-"].iter().any(|prefix| operand.starts_with(prefix))
                || operand.starts_with("implicit") && operand != group[1]
        };
        let count = group[1..].iter().take_while(|operand| !is_trailer(operand)).count();
        let tied_output = text.split_once("tiedto:$").and_then(|(_, group)| group.parse::<u16>().ok());
        let flags = Group { kind, operands: count, tied_output }.encode();
        write!(result, ", {flags}").ok()?;
        group[1..].iter().try_for_each(|operand| write!(result, ", {operand}")).ok()?;
    }
    Some(result + " " + cursor.rest())
}
