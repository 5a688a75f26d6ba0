//! Which instructions write and read each register. Any write of a register may reach any read.

use rustc_hash::FxHashMap;

use super::place::Place;
use crate::mir::{Function, Instruction, VReg};

/// Where an instruction stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Site {
    /// The position of its block in the layout.
    pub block: usize,
    /// Its position in that block.
    pub index: usize,
    /// Its position in the whole function.
    pub position: usize,
}

pub type Located<'f> = (Site, &'f Instruction);

/// Every instruction, in layout order.
pub fn sites(function: &Function) -> impl Iterator<Item = Located<'_>> {
    let blocks = function.blocks.iter().enumerate();
    let all =
        blocks.flat_map(|(block, contents)| contents.instructions.iter().enumerate().map(move |one| (block, one)));
    all.enumerate().map(|(position, (block, (index, instruction)))| (Site { block, index, position }, instruction))
}

#[derive(Debug)]
pub struct DefUse<'f> {
    writers: FxHashMap<Place, Vec<Located<'f>>>,
    read_counts: FxHashMap<Place, usize>,
}

impl<'f> DefUse<'f> {
    pub fn new(function: &'f Function) -> Self {
        let mut found = Self { writers: FxHashMap::default(), read_counts: FxHashMap::default() };
        for (site, instruction) in sites(function) {
            for place in Place::written_by(instruction) {
                found.writers.entry(place).or_default().push((site, instruction));
            }
            for place in Place::read_by(instruction) {
                *found.read_counts.entry(place).or_default() += 1;
            }
        }
        found
    }

    pub fn writers(&self, place: Place) -> &[Located<'f>] {
        self.writers.get(&place).map_or(&[], Vec::as_slice)
    }

    /// The instruction that defines a register, if there is just one.
    pub fn definition(&self, register: VReg) -> Option<Located<'f>> {
        match self.writers(Place::Virtual(register)) {
            [only] => Some(*only),
            _ => None,
        }
    }

    /// How many operands read it.
    pub fn reads(&self, place: Place) -> usize {
        self.read_counts.get(&place).copied().unwrap_or(0)
    }
}
