//! Where the elements of each matrix instruction lie, and how its products are added.
//!
//! All layouts have one form. A row of A, or a column of B, C or D, belongs to the lanes whose number leaves that
//! remainder when divided by the matrix's size. Those lanes are its *groups*, and its elements are dealt out to them
//! in *runs*, each of which fills a lane's registers from the low bits up.

use std::cell::Cell;
use std::sync::Arc;

use wavecheck_isa::opcode::{Half, MatrixFamily, MatrixOp, MatrixRow, Number, Sign};
use wavecheck_isa::{SumRules, Target, WaveSize};

use crate::primitive::{Element, Factors, MatrixPlan, Spot, Sum, Summation};

/// An instruction with its immediate controls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Multiplication {
    pub op: MatrixOp,
    pub target: Target,
    /// Those of A's and B's integers.
    pub signs: [Sign; 2],
    /// Each two to this power of blocks take A from one of them.
    pub broadcast_size: u32,
    pub broadcast_block: u32,
    /// `blgp`.
    pub lane_pattern: u32,
    pub index_set: u32,
    /// Where a 16-bit sum lies in a register of its own.
    pub half: Half,
    pub saturates: bool,
}

#[derive(Clone, Copy)]
struct Layout {
    run: u32,
    /// In the order in which they get their runs.
    groups: &'static [u32],
    /// The bits from one element to the next.
    stride: u32,
    /// How many elements a row or column has.
    length: u32,
}

const IN_ORDER: [u32; 4] = [0, 1, 2, 3];
/// In wave64, gfx12 gives the upper half of the wave the second part of what wave32 has in each lane.
const HALVES_FIRST: [u32; 4] = [0, 2, 1, 3];

impl Layout {
    fn new(length: u32, stride: u32, groups: u32, run: u32) -> Self {
        Self { run, groups: &IN_ORDER[..groups as usize], stride, length }
    }

    /// Each group has one run.
    fn even(length: u32, stride: u32, groups: u32) -> Self {
        Self::new(length, stride, groups, length / groups)
    }

    fn of_gfx12(length: u32, stride: u32, wave: WaveSize) -> Self {
        match wave {
            WaveSize::Wave64 if length * stride >= 4 * 32 => {
                Self { groups: &HALVES_FIRST, ..Self::even(length, stride, 4) }
            }
            _ => Self::even(length, stride, 2),
        }
    }

    fn lane_bits(self) -> u32 {
        self.length / self.groups.len() as u32 * self.stride
    }

    /// The group that has an element, and the element's position among that group's.
    fn place(self, element: u32) -> (u32, u32) {
        let (run, groups) = (element / self.run, self.groups.len() as u32);
        (self.groups[(run % groups) as usize], run / groups * self.run + element % self.run)
    }
}

impl Multiplication {
    fn row(self) -> &'static MatrixRow {
        self.op.row()
    }

    /// On gfx11, each row of 16 lanes has a copy of A and of B.
    pub fn has_copies(self) -> bool {
        self.target.sum_rules() == SumRules::Gfx11
    }

    /// How many sets of factors lie side by side in the lanes.
    fn sets(self) -> u32 {
        if self.has_copies() { self.target.wave().lanes() / 16 } else { self.row().blocks }
    }

    fn groups(self) -> u32 {
        self.target.wave().lanes() / self.row().size / self.sets()
    }

    /// That of a row of A as it is stored, or of a column of B.
    fn factor_layout(self, side: usize) -> Layout {
        let row = self.row();
        let (bits, stored) = (row.factors[side].bits(), if row.is_sparse() { row.depth / 2 } else { row.depth });
        let length = [stored, row.depth][side];
        let even = Layout::even(length, bits, self.groups());
        match row.family {
            MatrixFamily::Wmma if self.has_copies() => even,
            MatrixFamily::Wmma | MatrixFamily::Swmmac if bits == 16 => Layout { run: length / 4, ..even },
            MatrixFamily::Wmma | MatrixFamily::Swmmac => Layout::of_gfx12(length, bits, self.target.wave()),
            MatrixFamily::Mfma => even,
            // A run is at most four registers.
            MatrixFamily::Smfmac => Layout { run: even.run.min(128 / bits), ..even },
        }
    }

    /// That of a column of C or D.
    fn sum_layout(self) -> Layout {
        let (row, wave) = (self.row(), self.target.wave());
        let (size, bits) = (row.size, row.sum.bits());
        match row.family {
            MatrixFamily::Wmma if self.has_copies() => Layout::new(size, 32, self.sets(), 1),
            MatrixFamily::Wmma | MatrixFamily::Swmmac => Layout::of_gfx12(size, bits, wave),
            _ if row.sum == Number::F64 => Layout::new(size, bits, 4, 1),
            _ if size == 4 => Layout::even(size, bits, 1),
            _ => Layout::new(size, bits, wave.lanes() / size, 4),
        }
    }

    /// The blocks of 4 x 4 lie side by side in the lanes, and larger ones one after another in the registers.
    fn blocks_in_lanes(self) -> u32 {
        if self.row().size == 4 { self.row().blocks } else { 1 }
    }

    /// The widths of A, B and C.
    pub fn operand_bits(self) -> [u32; 3] {
        let sums = self.sum_layout().lane_bits() * self.row().blocks / self.blocks_in_lanes();
        [self.factor_layout(0).lane_bits(), self.factor_layout(1).lane_bits(), sums]
    }

    /// A kernel repeats one instruction many times, in every version, so the last plan is kept.
    pub fn plan(self) -> Arc<MatrixPlan> {
        thread_local!(static LAST: Cell<Option<(Multiplication, Arc<MatrixPlan>)>> = const { Cell::new(None) });
        let plan = LAST.take().filter(|last| last.0 == self).map_or_else(|| self.new_plan().into(), |last| last.1);
        LAST.set(Some((self, plan.clone())));
        plan
    }

    /// The registers of A, B, C and the indices are staged in this order.
    fn new_plan(self) -> MatrixPlan {
        let (row, [a_bits, b_bits, c_bits]) = (self.row(), self.operand_bits());
        let element = |side: usize| Element::of(row.factors[side], self.signs[side], self.target);
        let (a, b) = (self.factor_layout(0), self.factor_layout(1));
        let index_bits = Layout { stride: 2, ..a }.lane_bits();
        let first_index = a_bits + b_bits + c_bits + self.index_set * index_bits % 32;
        let columns = self.spots(b, a_bits).map(|spot| Spot { lane: self.lane_of_b(spot.lane), ..spot });
        MatrixPlan {
            rows: Factors { spots: self.spots(a, 0).collect(), length: a.length as usize },
            columns: Factors { spots: columns.collect(), length: b.length as usize },
            indices: self.spots(Layout { stride: 2, ..a }, first_index).filter(|_| row.is_sparse()).collect(),
            sums: self.sums(a_bits + b_bits),
            size: row.size as usize,
            summation: Summation {
                rules: self.target.sum_rules(),
                factors: [element(0), element(1)],
                result: Element::of(row.sum, Sign::Signed, self.target),
                step: self.step(),
            },
            saturates: self.saturates,
        }
    }

    fn spots(self, layout: Layout, first_bit: u32) -> impl Iterator<Item = Spot> {
        let lines = self.row().size * self.sets();
        (0..lines).flat_map(move |line| {
            let places = (0..layout.length).map(move |element| layout.place(element));
            places.map(move |(group, item)| spot(line + lines * group, first_bit + item * layout.stride))
        })
    }

    fn lane_of_b(self, lane: u8) -> u8 {
        match self.lane_pattern {
            0 => lane,
            1 => lane % 32,
            2 => lane % 32 + 32,
            3 => (lane + 16) % 64,
            row => lane % 16 + 16 * (row as u8 - 4),
        }
    }

    fn sums(self, first_bit: u32) -> Vec<Sum> {
        let (size, layout, side_by_side) = (self.row().size, self.sum_layout(), self.blocks_in_lanes());
        let sum = |number: u32| {
            let (block, i, j) = (number / size / size, number / size % size, number % size);
            let (group, item) = layout.place(i);
            let lane = j + size * (block % side_by_side + side_by_side * group);
            let bit = first_bit + block / side_by_side * layout.lane_bits() + item * layout.stride + self.half.offset();
            let shared = (block >> self.broadcast_size << self.broadcast_size) + self.broadcast_block;
            let (of_a, of_b) = if self.has_copies() { (group, group) } else { (shared, block) };
            Sum { spot: spot(lane, bit), row: (of_a * size + i) as usize, column: (of_b * size + j) as usize }
        };
        (0..self.row().blocks * size * size).map(sum).collect()
    }

    /// How many products are added at once.
    fn step(self) -> usize {
        let factor = self.row().factors[0];
        match self.target.sum_rules() {
            _ if factor.is_integer() => self.row().depth as usize,
            SumRules::Unmeasured | SumRules::Gfx90a => self.factor_layout(0).run as usize,
            SumRules::Gfx942 | SumRules::Gfx950 => 128 / factor.bits() as usize,
            SumRules::Gfx11 => 2,
            SumRules::Gfx12 => 4,
        }
    }
}

fn spot(lane: u32, bit: u32) -> Spot {
    Spot { lane: lane as u8, bit: bit as u16 }
}
