//! Edits of the control flow.

use wavecheck_isa::ir::{Draft, Words};

use super::tidy::targets;

/// Each branch or switch made to go one way.
pub(super) fn all(function: &Draft) -> impl Iterator<Item = Draft> {
    let branching = function.blocks.iter().enumerate().filter(|(_, block)| targets(block).count() > 1);
    branching.flat_map(move |(position, block)| {
        targets(block).map(move |target| {
            let mut edited = function.clone();
            if let Some(last) = edited.blocks[position].lines.last_mut() {
                last.words = Words::new(&format!("br label {target}"));
            }
            edited
        })
    })
}
