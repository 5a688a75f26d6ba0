//! The ways in which a comparison can come out, and asking for one of them.

use super::search::{Solver, Wish};
use crate::machine::lanes::LaneMask;
use crate::micro::Code;
use crate::micro::trace::{Node, Producer, Trace, ValueId};
use crate::primitive::{FloatOp, Format, IntOp};

/// How many nodes apart the comparisons of a wide value's dwords can be.
const NEAR: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Aim {
    /// In some lane, the first operand is the second, or one less, or one more.
    Equal,
    JustBelow,
    JustAbove,
    HoldsEverywhere,
    HoldsNowhere,
    /// Only in the upper half of the active lanes.
    HoldsLate,
    FailsLate,
}

impl Aim {
    pub const ALL: [Self; 7] = [
        Self::Equal,
        Self::JustBelow,
        Self::JustAbove,
        Self::HoldsEverywhere,
        Self::HoldsNowhere,
        Self::HoldsLate,
        Self::FailsLate,
    ];

    pub fn is_near_miss(self) -> bool {
        self.gap().is_some()
    }

    fn gap(self) -> Option<i32> {
        match self {
            Self::Equal => Some(0),
            Self::JustBelow => Some(-1),
            Self::JustAbove => Some(1),
            _ => None,
        }
    }
}

/// One execution of a comparison.
#[derive(Clone, Copy, Debug)]
pub struct Comparison {
    /// The same for each execution.
    pub site: u32,
    /// That of its instruction in the function.
    pub position: usize,
    pub(super) node: usize,
    result: ValueId,
}

pub(super) fn operands(node: &Node) -> Option<[ValueId; 2]> {
    use IntOp::*;
    match (node.code, node.sources) {
        (Code::Scalar(op) | Code::Vector(op), [a, b, ..]) if matches!(op, Eq | Ne | LtUnsigned | LtSigned | Borrow) => {
            Some([a, b])
        }
        (Code::Float(FloatOp::Compare { .. }, Format::Single, _), [a, _, b, ..]) => Some([a, b]),
        _ => None,
    }
}

/// A scalar operation runs once, whichever lanes are active.
pub(super) fn lanes_of(node: &Node) -> LaneMask {
    if let Code::Scalar(_) = node.code { LaneMask(1) } else { node.active }
}

fn lower_half(lanes: LaneMask) -> LaneMask {
    lanes & LaneMask::first((64 - lanes.0.leading_zeros()).next_power_of_two() / 2)
}

impl Trace {
    pub fn comparisons(&self) -> impl Iterator<Item = Comparison> {
        self.values.iter().zip(0..).filter_map(|(value, id)| {
            let Producer::Node { node, .. } = value.producer else { return None };
            let found = &self.nodes[node as usize];
            let (site, position) = (found.site, found.origin as usize);
            if operands(found).is_none() || lanes_of(found).is_empty() {
                return None;
            }
            Some(Comparison { site, position, node: node as usize, result: ValueId(id) })
        })
    }

    /// The aims that it met. Those that make no sense for it count as met.
    pub fn met(&self, comparison: Comparison) -> impl Iterator<Item = Aim> {
        let node = &self.nodes[comparison.node];
        let [a, b] = operands(node).unwrap_or([comparison.result; 2]).map(|value| self.lanes(value));
        let (lanes, results) = (lanes_of(node), self.lanes(comparison.result));
        let holding = LaneMask::of(|lane| results.0[lane] != 0) & lanes;
        let is_equality =
            matches!(node.code, Code::Scalar(IntOp::Eq | IntOp::Ne) | Code::Vector(IntOp::Eq | IntOp::Ne));
        let with_gap = move |gap| lanes & LaneMask::of(|lane| a.0[lane] == b.0[lane].wrapping_add_signed(gap));
        let is_late = move |some: LaneMask| !some.is_empty() && (some & lower_half(lanes)).is_empty();
        Aim::ALL.into_iter().filter(move |aim| match (aim, aim.gap()) {
            (_, Some(-1 | 1)) if is_equality => with_gap(0) != lanes,
            (_, Some(gap)) => !with_gap(gap).is_empty(),
            _ if matches!(node.code, Code::Scalar(_)) => true,
            (Aim::HoldsEverywhere, _) => holding == lanes,
            (Aim::HoldsNowhere, _) => holding.is_empty(),
            (Aim::HoldsLate, _) => is_late(holding),
            _ => is_late(lanes & !holding),
        })
    }
}

impl Solver<'_> {
    /// Whether it found a way. Aims of one kind go to the lane that `preference` picks, so that several comparisons
    /// can come out equal together.
    pub fn aim(&mut self, comparison: Comparison, aim: Aim, preference: usize) -> bool {
        let lanes = lanes_of(&self.trace.nodes[comparison.node]);
        if let Some(gap) = aim.gap() {
            let lane = lanes.iter().nth((preference + aim as usize) % lanes.iter().count()).unwrap_or(0);
            return self.request(|solver| solver.near_miss(comparison.node, lane, gap));
        }
        let holds = |lane| match aim {
            Aim::HoldsLate => !lower_half(lanes).contains(lane),
            Aim::FailsLate => lower_half(lanes).contains(lane),
            _ => aim == Aim::HoldsEverywhere,
        };
        let wish = |lane| Wish { value: comparison.result, lane, bits: holds(lane).into(), mask: 1 };
        self.request(|solver| lanes.iter().all(|lane| solver.request(|solver| solver.grant(wish(lane)))))
    }

    /// The other dwords of a wide comparison become equal, if they can.
    pub(super) fn near_miss(&mut self, position: usize, lane: usize, gap: i32) -> bool {
        let nodes = &self.trace.nodes;
        if !operands(&nodes[position]).is_some_and(|pair| self.set_gap(pair, lane, gap)) {
            return false;
        }
        for other in position.saturating_sub(NEAR)..nodes.len().min(position + NEAR + 1) {
            if other != position
                && nodes[other].origin == nodes[position].origin
                && let Some(pair) = operands(&nodes[other])
            {
                self.set_gap(pair, lane, 0);
            }
        }
        true
    }
}
