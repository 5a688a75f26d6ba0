//! The operands of `INLINEASM`. They come in groups, each after an immediate that gives its kind and its size.

use crate::mir::inline_asm::{CLOBBER, EARLY_OUTPUT, Group, HAS_SIDE_EFFECTS, MAY_LOAD_OR_STORE, OUTPUT};
use crate::mir::{Instruction, Operand, RegOperand};

#[derive(Clone, Debug)]
pub struct Assembly<'i> {
    pub text: &'i str,
    /// Otherwise its outputs follow from its inputs, and a pass may move or drop it.
    pub has_effects: bool,
    /// The registers or the constant of each.
    pub inputs: Vec<Vec<Operand>>,
    pub outputs: Vec<AssemblyOutput>,
    pub clobbers: Vec<RegOperand>,
}

#[derive(Clone, Debug)]
pub struct AssemblyOutput {
    pub registers: Vec<RegOperand>,
    /// The input that starts in the same registers.
    pub tied_input: Option<usize>,
}

impl<'i> Assembly<'i> {
    /// `None` if the operands are not in groups.
    pub fn new(instruction: &'i Instruction) -> Option<Self> {
        let [Operand::Symbol { name, .. }, Operand::Immediate(extras), grouped @ ..] = &instruction.operands[..] else {
            return None;
        };
        let has_effects = extras & (HAS_SIDE_EFFECTS | MAY_LOAD_OR_STORE) != 0;
        let mut found = Self { text: name, has_effects, inputs: Vec::new(), outputs: Vec::new(), clobbers: Vec::new() };
        let mut rest = grouped.iter().cloned().chain(instruction.implicit.iter().copied().map(Operand::from));
        while let Some(Operand::Immediate(opening)) = rest.next() {
            let Group { kind, operands, tied_output } = Group::decode(opening);
            let group: Vec<_> = rest.by_ref().take(operands).collect();
            let registers = || group.iter().map(|one| one.as_register().copied()).collect::<Option<Vec<_>>>();
            match kind {
                OUTPUT | EARLY_OUTPUT => {
                    found.outputs.push(AssemblyOutput { registers: registers()?, tied_input: None })
                }
                CLOBBER => found.clobbers.extend(registers()?),
                _ => {
                    if let Some(output) = tied_output {
                        found.outputs.get_mut(usize::from(output))?.tied_input = Some(found.inputs.len());
                    }
                    found.inputs.push(group);
                }
            }
        }
        Some(found)
    }

    /// Whether the text has nothing but comments.
    pub fn is_blank(&self) -> bool {
        self.text.lines().map(str::trim).all(|line| line.is_empty() || line.starts_with(';') || line.starts_with("//"))
    }
}
