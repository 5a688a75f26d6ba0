//! Edits of the values in a function.

use wavecheck_isa::ir::{Draft, Line, Words};

use super::tidy::is_terminator;

/// Gives the type of a value of the function.
type Types<'a> = &'a dyn Fn(&str) -> Option<String>;

/// Those that an instruction is valid without.
const FLAGS: [&str; 19] = [
    "nuw", "nsw", "exact", "disjoint", "nneg", "samesign", "inbounds", "nusw", "fast", "nnan", "ninf", "nsz", "arcp",
    "contract", "afn", "reassoc", "volatile", "tail", "noundef",
];

/// Edits that may remove much: of runs of lines, and of what is returned.
pub(super) fn coarse<'a>(function: &'a Draft, types: Types<'a>) -> impl Iterator<Item = Draft> {
    let count = function.lines().count();
    let lengths = std::iter::successors(Some(count / 2), |length| Some(length / 2)).take_while(|&length| length > 1);
    let runs = lengths
        .take_while(move |&length| length * 16 > count)
        .flat_map(move |length| (0..count).step_by(length).map(move |start| start..start + length));
    let emptied = runs.map(move |run| {
        let mut edited = function.clone();
        for line in function.lines().take(run.end).skip(run.start) {
            match &line.result {
                Some(value) => {
                    if let Some(ty) = types(value) {
                        into_parameter(&mut edited, value, &ty);
                    }
                }
                None => remove(&mut edited, line),
            }
        }
        edited
    });
    function.lines().filter_map(move |line| returning(function, line.result.as_ref()?, types)).chain(emptied)
}

/// Edits of one line or one parameter.
pub(super) fn fine<'a>(function: &'a Draft, types: Types<'a>) -> impl Iterator<Item = Draft> {
    let changed = move |change: &dyn Fn(&mut Draft)| {
        let mut edited = function.clone();
        change(&mut edited);
        edited
    };
    let of_line = move |line: &Line| {
        let mut edits = Vec::new();
        match line.result.as_ref().map(|value| (value, types(value))) {
            Some((value, Some(ty))) => {
                edits.push(changed(&|edited| into_parameter(edited, value, &ty)));
                // What reaches a PHI need not be defined where that is used.
                let operands = line.words.0.iter().filter(|word| word.starts_with('%') && line.words.first() != "phi");
                let alike = operands.filter(|operand| types(operand).as_ref() == Some(&ty));
                edits.extend(
                    alike.map(|operand| changed(&|edited| edited.replace(value, &Words(vec![operand.clone()])))),
                );
                edits.push(changed(&|edited| edited.replace(value, &zero(&ty))));
            }
            _ if is_unused(function, line) => edits.push(changed(&|edited| remove(edited, line))),
            _ => {}
        }
        let plainer = plainer(&line.words).into_iter();
        edits.extend(plainer.map(|words| {
            changed(&|edited| edited.lines_mut().filter(|own| *own == line).for_each(|own| own.words = words.clone()))
        }));
        edits
    };
    let of_parameter = move |(position, parameter): (usize, &Words)| {
        let name = parameter.0.last().cloned().unwrap_or_default();
        let Some(ty) = types(&name) else { return Vec::new() };
        let mut edits = vec![changed(&|edited| edited.parameters[position] = Words::new(&format!("{ty} {name}")))];
        if !ty.contains("ptr") {
            edits.push(changed(&|edited| edited.replace(&name, &zero(&ty))));
        }
        let earlier = function.parameters[..position].iter().filter_map(|other| other.0.last());
        let alike = earlier.filter(|other| types(other).as_ref() == Some(&ty)).take(2);
        edits.extend(alike.map(|other| changed(&|edited| edited.replace(&name, &Words(vec![other.clone()])))));
        edits
    };
    let is_convention = |word: &String| word.starts_with("amdgpu_");
    let bare =
        [changed(&|edited| edited.attributes.0.clear()), changed(&|edited| edited.prefix.0.retain(is_convention))];
    function.lines().flat_map(of_line).chain(function.parameters.iter().enumerate().flat_map(of_parameter)).chain(bare)
}

fn is_unused(function: &Draft, line: &Line) -> bool {
    line.result.as_ref().is_none_or(|value| !function.lines().any(|user| user.words.has(value)))
}

fn remove(function: &mut Draft, line: &Line) {
    if is_terminator(line) {
        return;
    }
    for block in &mut function.blocks {
        if let Some(position) = block.lines.iter().position(|own| own == line) {
            block.lines.remove(position);
        }
    }
}

fn zero(ty: &str) -> Words {
    Words::new(match ty {
        "i1" => "false",
        _ if ty.starts_with('i') => "0",
        _ if ty.starts_with('<') => "zeroinitializer",
        _ if ty.starts_with("ptr") => "null",
        _ => "0.0",
    })
}

fn into_parameter(function: &mut Draft, value: &str, ty: &str) {
    // A kernel cannot be given scratch.
    if !(function.prefix.has("amdgpu_kernel") && ty.contains("addrspace(5)")) {
        function.blocks.iter_mut().for_each(|block| block.lines.retain(|line| line.result.as_deref() != Some(value)));
        function.parameters.push(Words::new(&format!("{ty} {value}")));
    }
}

/// A callable function that returns a value as soon as it has it. Elsewhere it returns zero.
fn returning(function: &Draft, value: &str, types: Types<'_>) -> Option<Draft> {
    let (ty, mut edited) = (types(value)?, function.clone());
    let is_shader = |word: &String| word.starts_with("amdgpu_") && word != "amdgpu_kernel";
    if function.prefix.0.iter().any(is_shader) || function.lines().any(|line| line.words.has(&function.name)) {
        return None;
    }
    (edited.prefix, edited.result_type) = (Words::default(), Words::new(&ty));
    edited
        .lines_mut()
        .filter(|line| line.words.first() == "ret")
        .for_each(|line| line.words = Words::new(&format!("ret {ty} {}", zero(&ty))));
    let block =
        edited.blocks.iter_mut().find(|block| block.lines.iter().any(|line| line.result.as_deref() == Some(value)))?;
    let own = block.lines.iter().position(|line| line.result.as_deref() == Some(value))?;
    block.lines.truncate(own + 1);
    block.lines.push(Line { result: None, words: Words::new(&format!("ret {ty} {value}")) });
    Some(edited)
}

/// The line without one of its flags, or without its metadata and its group of attributes.
fn plainer(words: &Words) -> Vec<Words> {
    let without = |flag: &String| Words(words.0.iter().filter(|word| *word != flag).cloned().collect());
    let mut all: Vec<_> =
        words.0.iter().filter(|word| FLAGS.contains(&word.as_str()) || word.starts_with('#')).map(without).collect();
    let metadata = words.0.windows(2).position(|pair| pair[0] == "," && pair[1].starts_with('!'));
    all.extend(metadata.map(|start| Words(words.0[..start].to_vec())));
    all
}
