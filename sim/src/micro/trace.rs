//! A record of how one run computed each value.

use super::op::Code;
use crate::machine::lanes::{LaneMask, Lanes};

/// It keeps its allocations between runs.
#[derive(Debug, Default)]
pub struct Trace {
    /// The operations, in the order in which they ran.
    pub(crate) nodes: Vec<Node>,
    pub(crate) values: Vec<Traced>,
    pub(crate) vectors: Vec<Lanes>,
    /// The nodes that faulted. A traced run goes on past them, so that one repair can mend many.
    pub(crate) faulted: Vec<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ValueId(pub u32);

#[derive(Clone, Copy, Debug)]
pub(crate) struct Node {
    pub code: Code,
    /// The position of the operation in the code.
    pub site: u32,
    /// That of its instruction in the function.
    pub origin: u32,
    pub active: LaneMask,
    pub sources: [ValueId; 7],
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Traced {
    pub producer: Producer,
    pub data: Data,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Producer {
    /// A constant, or junk.
    Nothing,
    /// This one of the executable's entries.
    Entry(u32),
    /// `under` is the value whose inactive lanes remain.
    Node { node: u32, result: u8, under: Option<ValueId> },
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Data {
    Scalar(u32),
    /// A position in [`Trace::vectors`].
    Vector(u32),
}

impl Trace {
    /// 16 MiB of vectors at most.
    const MOST_NODES: usize = 1 << 16;

    pub(crate) fn clear(&mut self) {
        self.nodes.clear();
        self.values.clear();
        self.vectors.clear();
        self.faulted.clear();
    }

    pub(crate) fn is_full(&self) -> bool {
        self.nodes.len() >= Self::MOST_NODES
    }

    /// In the units of a run's cost.
    pub fn cost(&self) -> u64 {
        3 * self.nodes.len() as u64 + self.values.len() as u64
    }

    pub(crate) fn lane(&self, value: ValueId, lane: usize) -> u32 {
        match self.values[value.0 as usize].data {
            Data::Scalar(value) => value,
            Data::Vector(position) => self.vectors[position as usize].0[lane],
        }
    }

    pub(crate) fn lanes(&self, value: ValueId) -> Lanes {
        match self.values[value.0 as usize].data {
            Data::Scalar(value) => Lanes::splat(value),
            Data::Vector(position) => self.vectors[position as usize],
        }
    }

    pub(crate) fn add(&mut self, producer: Producer, data: Data) -> ValueId {
        self.values.push(Traced { producer, data });
        ValueId(self.values.len() as u32 - 1)
    }

    pub(crate) fn add_vector(&mut self, producer: Producer, lanes: Lanes) -> ValueId {
        self.vectors.push(lanes);
        self.add(producer, Data::Vector(self.vectors.len() as u32 - 1))
    }
}
