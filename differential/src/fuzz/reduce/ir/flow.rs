//! Edits of the control flow.

use wavecheck_isa::ir::{Draft, Words};

use super::tidy::targets;

/// Each branch or switch made to go one way.
pub(super) fn all(function: &Draft) -> impl Iterator<Item = Draft> {
    let branching = function.blocks.iter().enumerate().filter(|(_, block)| targets(block).count() > 1);
    branching.flat_map(move |(position, block)| {
        targets(block).map(move |target| {
            let mut edited = function.clone();
            edited.blocks[position]
                .lines
                .iter_mut()
                .rev()
                .take(1)
                .for_each(|last| last.words = Words::new(&format!("br label {target}")));
            edited
        })
    })
}
