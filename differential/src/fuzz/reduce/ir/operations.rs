//! What a function does, in terms coarse enough to be the same for two inputs of one bug.

use std::collections::BTreeSet;

use wavecheck_isa::ir::{Draft, Line};

const PLUMBING: [&str; 13] = [
    "ret",
    "br",
    "phi",
    "load",
    "store",
    "getelementptr",
    "alloca",
    "extractvalue",
    "insertvalue",
    "unreachable",
    "call",
    "bitcast",
    "amdgcn.workitem.id.x",
];

/// Each opcode or intrinsic with the kind of its first type, such as `ctlz i64`. Plumbing counts only if there is
/// nothing else.
pub(in crate::fuzz) fn operations(function: &Draft) -> BTreeSet<String> {
    let is_work = |line: &&Line| !PLUMBING.contains(&opcode(line).as_str());
    let has_work = function.lines().any(|line| is_work(&line));
    let typed = |line: &Line| Vec::from_iter([opcode(line)].into_iter().chain(kind_of_type(line))).join(" ");
    function.lines().filter(|line| !has_work || is_work(line)).map(typed).collect()
}

fn opcode(line: &Line) -> String {
    let is_type = |part: &str| {
        part.contains(|letter: char| letter.is_ascii_digit()) && part.starts_with(['i', 'f', 'v', 'p', 'b'])
    };
    match line.words.0.iter().find_map(|word| word.strip_prefix("@llvm.")) {
        Some(name) => {
            Vec::from_iter(name.split('.').filter(|part| !is_type(part) || part.starts_with("permlane"))).join(".")
        }
        None => line.words.0.iter().find(|word| *word != "tail").cloned().unwrap_or_default(),
    }
}

/// Vectors of any length are alike, and so are the widths between two that the hardware has.
fn kind_of_type(line: &Line) -> Option<String> {
    let element = |word: &String| match word.strip_prefix('i').and_then(|bits| bits.parse::<u32>().ok()) {
        Some(1 | 16 | 32 | 64) => Some(word.clone()),
        Some(bits) => Some(format!("below{}", bits.next_power_of_two().max(16))),
        None => ["half", "bfloat", "float", "double"].contains(&word.as_str()).then(|| word.clone()),
    };
    let (position, element) =
        line.words.0.iter().enumerate().find_map(|(position, word)| Some((position, element(word)?)))?;
    Some(if line.words.0[..position].iter().any(|word| word == "<") { format!("v{element}") } else { element })
}
