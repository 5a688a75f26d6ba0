//! Makes an edited function valid again, and clears away what the edit has left without a use.

use rustc_hash::{FxHashMap, FxHashSet};
use wavecheck_isa::ir::{Draft, DraftBlock, Line, Words};

/// Less is simpler.
pub(super) fn size(function: &Draft) -> (usize, usize) {
    let words = function
        .lines()
        .map(|line| &line.words)
        .chain(&function.parameters)
        .chain([&function.prefix, &function.attributes]);
    (function.lines().count(), words.map(|words| words.0.len()).sum())
}

pub(super) fn is_terminator(line: &Line) -> bool {
    matches!(line.words.first(), "br" | "ret" | "switch" | "unreachable")
}

pub(super) fn targets(block: &DraftBlock) -> impl Iterator<Item = &String> {
    let words = block.lines.last().map_or(&[][..], |last| &last.words.0);
    words.windows(2).filter(|pair| pair[0] == "label").map(|pair| &pair[1])
}

pub(super) fn tidied(mut function: Draft) -> Draft {
    drop_unreachable_blocks(&mut function);
    trim_phis(&mut function);
    while join_two_blocks(&mut function) {}
    drop_unused_values(&mut function);
    function
}

fn drop_unreachable_blocks(function: &mut Draft) {
    let by_label: FxHashMap<_, _> = function.blocks.iter().map(|block| (&block.label, block)).collect();
    let (mut reached, mut pending) = (FxHashSet::default(), Vec::from_iter(function.blocks.first()));
    while let Some(block) = pending.pop() {
        if reached.insert(block.label.clone()) {
            pending.extend(targets(block).filter_map(|label| by_label.get(label)));
        }
    }
    function.blocks.retain(|block| reached.contains(&block.label));
}

/// Leaves each PHI an entry for each edge that is left, and replaces one that has a single entry.
fn trim_phis(function: &mut Draft) {
    let edges: Vec<_> =
        function.blocks.iter().flat_map(|from| targets(from).map(|to| (from.label.clone(), to.clone()))).collect();
    let mut copies = Vec::new();
    for block in &mut function.blocks {
        block.lines.retain_mut(|line| {
            let Some(start) = line.words.0.iter().position(|word| word == "[").filter(|_| line.words.first() == "phi")
            else {
                return true;
            };
            let list = Words(line.words.0.split_off(start));
            let sources = edges.iter().filter(|edge| edge.1 == block.label).map(|edge| &edge.0);
            let entries: Vec<_> = sources
                .filter_map(|source| list.items().into_iter().find(|item| item.iter().nth_back(1) == Some(source)))
                .collect();
            line.words.0.extend(entries.join(&",".to_owned()));
            let [only] = entries[..] else { return true };
            copies.extend(
                line.result
                    .clone()
                    .zip(only.get(1..only.len().saturating_sub(3)))
                    .map(|(name, value)| (name, Words(value.to_vec()))),
            );
            false
        });
    }
    while let Some((name, value)) = copies.pop() {
        function.replace(&name, &value);
        copies.iter_mut().filter(|copy| copy.1.0 == [name.clone()]).for_each(|copy| copy.1 = value.clone());
    }
}

/// Tells whether some block was the only way into its only successor.
fn join_two_blocks(function: &mut Draft) -> bool {
    let entries = |label: &String| function.blocks.iter().flat_map(targets).filter(|target| *target == label).count();
    let pair = function.blocks.iter().enumerate().find_map(|(from, block)| {
        let [only] = Vec::from_iter(targets(block))[..] else { return None };
        let to = function.blocks.iter().position(|next| next.label == *only)?;
        (to != from && entries(only) == 1).then_some((from, to))
    });
    let Some((from, to)) = pair else { return false };
    let (label, next) = (function.blocks[from].label.clone(), function.blocks[to].clone());
    function.blocks[from].lines.pop();
    function.blocks[from].lines.extend(next.lines);
    function.blocks.remove(to);
    function.replace(&next.label, &Words(vec![label]));
    true
}

fn drop_unused_values(function: &mut Draft) {
    let has_effect = |line: &Line| {
        line.result.is_none() || matches!(line.words.first(), "atomicrmw" | "cmpxchg") || line.words.has("volatile")
    };
    let by_result: FxHashMap<_, _> = function.lines().filter_map(|line| Some((line.result.as_ref()?, line))).collect();
    let (mut used, mut pending) =
        (FxHashSet::default(), Vec::from_iter(function.lines().filter(|line| has_effect(line))));
    while let Some(line) = pending.pop() {
        let new = line.words.0.iter().filter(|word| word.starts_with('%') && used.insert((*word).clone()));
        pending.extend(Vec::from_iter(new).into_iter().filter_map(|word| by_result.get(word)));
    }
    let is_used = |name: Option<&String>| name.is_some_and(|name| used.contains(name));
    function
        .blocks
        .iter_mut()
        .for_each(|block| block.lines.retain(|line| has_effect(line) || is_used(line.result.as_ref())));
    if !function.lines().any(|line| line.words.has(&function.name)) {
        function.parameters.retain(|parameter| is_used(parameter.0.last()));
    }
}

/// With short names in order, which also carry nothing of the user's own.
pub(super) fn renumbered(function: &Draft) -> Draft {
    let parameters = function
        .parameters
        .iter()
        .filter_map(|parameter| parameter.0.last())
        .zip(0..)
        .map(|(name, number)| (name, format!("%a{number}")));
    let values = function
        .lines()
        .filter_map(|line| line.result.as_ref())
        .zip(0..)
        .map(|(name, number)| (name, format!("%v{number}")));
    let labels = function.blocks.iter().zip(0..).map(|(block, number)| (&block.label, format!("%bb{number}")));
    let names: FxHashMap<_, _> = parameters.chain(values).chain(labels).collect();
    let rename = |name: &mut String| {
        if let Some(new) = names.get(name) {
            name.clone_from(new);
        }
    };
    let mut renamed = function.clone();
    renamed.parameters.iter_mut().filter_map(|parameter| parameter.0.last_mut()).for_each(rename);
    renamed.blocks.iter_mut().for_each(|block| rename(&mut block.label));
    renamed.lines_mut().flat_map(|line| line.words.0.iter_mut().chain(&mut line.result)).for_each(rename);
    renamed
}

#[cfg(test)]
mod tests {
    use super::super::flow;
    use super::super::reducer::take_apart;
    use super::*;

    #[test]
    fn a_branch_that_goes_one_way_takes_its_phi_and_its_condition_with_it() {
        let text = "define i8 @f(i1 %c, i8 %x) {\ntop:\n  br i1 %c, label %side, label %end\n\
                    side:\n  %y = shl i8 %x, 1\n  br label %end\nend:\n  %z = phi i8 [ %y, %side ], [ 7, %top ]\n  ret i8 %z\n}\n";
        let function = take_apart(text, "f").unwrap().1;
        let edited = Vec::from_iter(flow::all(&function).map(|edited| renumbered(&tidied(edited)).to_string()));
        assert_eq!(
            edited,
            ["define i8 @f(i8 %a0) {\n  %v0 = shl i8 %a0, 1\n  ret i8 %v0\n}\n", "define i8 @f() {\n  ret i8 7\n}\n"]
        );
    }
}
