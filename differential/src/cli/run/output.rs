//! What a run leaves, as text, as a state and as files.

use std::fmt::Write;
use std::path::Path;
use std::{fs, io};

use serde_json::{Map, Value, json};
use wavecheck::isa::mir::Function;
use wavecheck::run::{Dword, Run as Outcome};

use crate::cli::folder::safe_name;
use crate::cli::input::Array;
use crate::cli::terminal::printable;

/// What the buffers were given as, by their names.
type Arrays<'a> = [(String, &'a Array)];

fn array_of<'a>(arrays: &Arrays<'a>, buffer: &str) -> Option<&'a Array> {
    arrays.iter().find(|(name, _)| name == buffer).map(|(_, array)| *array)
}

pub fn save(folder: &Path, outcome: &Outcome, arrays: &Arrays) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    let mut taken = Vec::new();
    for (name, bytes) in &outcome.buffers {
        let (extension, contents) =
            array_of(arrays, name).map_or(("bin", bytes.clone()), |array| array.file_with(bytes));
        let mut stem = safe_name(name);
        while taken.contains(&stem) {
            stem.push('_');
        }
        fs::write(folder.join(&stem).with_extension(extension), contents)?;
        taken.push(stem);
    }
    Ok(())
}

pub fn state(outcome: &Outcome, function: &Function) -> Value {
    let value = |dword: &Dword| if let [only] = dword.values[..] { json!(only) } else { json!(dword.values) };
    let registers: Map<_, _> = outcome.registers.iter().map(|dword| (dword.name.clone(), value(dword))).collect();
    let buffers: Map<_, _> =
        outcome.buffers.iter().map(|(name, bytes)| (name.clone(), hex::encode(bytes).into())).collect();
    json!({
        "function": function.name,
        "exec": format!("{:#018x}", outcome.exec.0),
        "registers": registers,
        "buffers": buffers,
        "undefined_dwords": outcome.undefined_dwords,
        "instructions": outcome.instructions,
        "fault": outcome.fault.as_ref().map(|(fault, _)| fault.to_string()),
        "trapped": outcome.trapped,
        "unknown_functions": Vec::from_iter(outcome.unknown_functions.iter().map(ToString::to_string)),
    })
}

/// One line for a value that all lanes share, or else a line for each eight lanes.
fn show(text: &mut String, dword: &Dword, indent: &str) {
    let cell = |value: &Option<u32>| value.map_or("????????".to_owned(), |value| format!("{value:08x}"));
    let name = printable(&dword.name);
    if dword.values.iter().all(|value| *value == dword.values[0]) {
        writeln!(text, "{indent}{name} = {}", cell(&dword.values[0])).ok();
        return;
    }
    writeln!(text, "{indent}{name} =").ok();
    for (row, values) in dword.values.chunks(8).enumerate() {
        writeln!(text, "{indent}  {:2}: {}", 8 * row, values.iter().map(cell).collect::<Vec<_>>().join(" ")).ok();
    }
}

pub fn trace(outcome: &Outcome) -> String {
    let mut text = String::new();
    for step in &outcome.trace {
        writeln!(text, "{:016x}  {}", step.exec.0, printable(&step.instruction)).ok();
        step.results.iter().for_each(|result| show(&mut text, result, "    "));
    }
    text
}

pub fn listing(outcome: &Outcome, arrays: &Arrays) -> String {
    let mut text = String::new();
    outcome.registers.iter().for_each(|dword| show(&mut text, dword, ""));
    for (name, bytes) in &outcome.buffers {
        let typed = array_of(arrays, name).and_then(|array| array.show(bytes));
        writeln!(text, "{} = {}", printable(name), typed.unwrap_or_else(|| hex::encode(bytes))).ok();
    }
    if outcome.undefined_dwords > 0 {
        writeln!(text, "{} dwords of the buffers have undefined bits, shown as junk", outcome.undefined_dwords).ok();
    }
    text + &format!("{} instructions{}\n", outcome.instructions, if outcome.trapped { ", and a trap" } else { "" })
}
