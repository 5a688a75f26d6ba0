//! The text of a function as it is written, and the values in scope.

use wavecheck_isa::mir::{Function, Module};
use wavecheck_isa::{PhysReg, RegFile};

use super::dice::Dice;

pub(super) const SCRATCH_DESCRIPTOR: &str = "$sgpr0_sgpr1_sgpr2_sgpr3";

#[derive(Default)]
pub(super) struct Listing {
    /// The copies of the arguments, which open the entry block.
    pub arguments: Vec<String>,
    pub lines: Vec<String>,
    /// The number of the block being written.
    pub block: u32,
    registers: u32,
    stack_objects: u32,
}

impl Listing {
    pub fn new_register(&mut self) -> u32 {
        self.registers += 1;
        self.registers - 1
    }

    /// It has four dwords.
    pub fn new_stack_object(&mut self) -> u32 {
        self.stack_objects += 1;
        self.stack_objects - 1
    }

    /// Starts the next block, and gives its number.
    pub fn open_block(&mut self) -> u32 {
        self.block += 1;
        self.lines.push(format!("bb.{}:", self.block));
        self.block
    }

    /// Leaves room for a line that depends on later ones.
    pub fn reserve(&mut self) -> usize {
        self.lines.push(String::new());
        self.lines.len() - 1
    }

    /// `modes` is what [`float_modes`] gave.
    pub fn finish(self, modes: &str) -> Function {
        let (mut text, mut info) = ("name: generated\ntracksRegLiveness: true\n".to_owned(), modes.to_owned());
        if self.stack_objects > 0 {
            text += "stack:\n";
            text.extend((0..self.stack_objects).map(|id| format!("  - {{ id: {id}, size: 16, alignment: 4 }}\n")));
            info += &format!("  scratchRSrcReg: '{SCRATCH_DESCRIPTOR}'\n  stackPtrOffsetReg: '$sgpr32'\n");
        }
        if !info.is_empty() {
            text += &format!("machineFunctionInfo:\n{info}");
        }
        text += "body: |\n  bb.0:\n";
        for line in self.arguments.iter().chain(&self.lines) {
            text.extend([if line.starts_with("bb.") { "  " } else { "    " }, line, "\n"]);
        }
        let module = text.parse::<Module>().unwrap_or_else(|error| panic!("the generator wrote {error}:\n{text}"));
        module.functions.into_iter().next().unwrap_or_default()
    }
}

/// Hands out consecutive physical registers, as a calling convention does.
pub(super) struct Convention {
    vgpr: u16,
    sgpr: u16,
}

impl Convention {
    pub fn starting_at(vgpr: u16, sgpr: u16) -> Self {
        Self { vgpr, sgpr }
    }

    pub fn next(&mut self, file: RegFile, dwords: u32) -> PhysReg {
        let (next, alignment, end) = match file {
            RegFile::Sgpr => (&mut self.sgpr, dwords.next_power_of_two().min(4), 96),
            _ => (&mut self.vgpr, dwords.min(2), 224),
        };
        // A function that runs out shares its last registers between arguments.
        let first = next.next_multiple_of(alignment as u16).min(end - 16);
        *next = first + dwords as u16;
        PhysReg::tuple(file, first, dwords as u8)
    }
}

/// The values that an instruction may use.
pub(super) struct Scope<V> {
    /// Each with whether it has been used.
    values: Vec<(V, bool)>,
    arguments: Vec<V>,
}

impl<V: Copy + PartialEq> Scope<V> {
    pub fn new() -> Self {
        Self { values: Vec::new(), arguments: Vec::new() }
    }

    pub fn add(&mut self, value: V) -> V {
        self.values.push((value, false));
        value
    }

    pub fn add_argument(&mut self, value: V) -> V {
        self.arguments.push(value);
        value
    }

    pub fn mark_used(&mut self, value: V) -> V {
        self.values.iter_mut().filter(|known| known.0 == value).for_each(|known| known.1 = true);
        value
    }

    /// A suitable value, more often a late one.
    pub fn choose(&mut self, dice: &Dice, suits: impl Fn(&V) -> bool) -> Option<V> {
        let all = self.arguments.iter().chain(self.values.iter().map(|(value, _)| value));
        let suitable: Vec<_> = all.copied().filter(suits).collect();
        dice.recent(&suitable).map(|value| self.mark_used(value))
    }

    pub fn depth(&self) -> usize {
        self.values.len()
    }

    /// Forgets the values added since the scope had this depth. Gives the unused ones, and now and then another.
    pub fn close(&mut self, depth: usize, dice: &Dice) -> Vec<V> {
        self.values.drain(depth..).filter(|(_, used)| !used || dice.percent(6)).map(|(value, _)| value).collect()
    }
}

/// The entry of `machineFunctionInfo` that sets the float modes, which are often left at their defaults.
pub(super) fn float_modes(dice: &Dice, modes: &[&[&str]]) -> String {
    let cleared = modes.iter().filter(|_| dice.percent(60)).flat_map(|keys| *keys);
    let lines: String = cleared.map(|key| format!("    {key}: false\n")).collect();
    if lines.is_empty() || dice.percent(65) { String::new() } else { format!("  mode:\n{lines}") }
}
