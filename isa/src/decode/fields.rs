//! An instruction's operands by name. [`Descriptor::spell`] is the inverse.

use crate::dialect::Dialect;
use crate::field::Field;
use crate::mir::{Instruction, Operand, RegOperand};
use crate::opcode::Descriptor;

/// An instruction that has the results and operands that its opcode calls for.
#[derive(Clone, Debug)]
pub struct Decoded<'i> {
    pub instruction: &'i Instruction,
    pub descriptor: &'static Descriptor,
    fields: Vec<Field>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DecodeError {
    UnknownOpcode,
    /// No version of LLVM gives the opcode so many.
    Shape {
        results: usize,
        operands: usize,
    },
}

impl<'i> Decoded<'i> {
    /// `dialect` decides between layouts of the same length.
    pub fn new(instruction: &'i Instruction, dialect: Option<Dialect>) -> Result<Self, DecodeError> {
        let descriptor = instruction.descriptor().ok_or(DecodeError::UnknownOpcode)?;
        let (results, operands) = (instruction.defs.len(), instruction.arguments().len());
        match descriptor.layout_of_length(operands, dialect) {
            Some(fields) if descriptor.results.is_none_or(|expected| expected == results) => {
                Ok(Self { instruction, descriptor, fields })
            }
            _ => Err(DecodeError::Shape { results, operands }),
        }
    }

    /// Each named operand.
    pub fn operands(&self) -> impl Iterator<Item = (Field, &'i Operand)> {
        self.fields.iter().copied().zip(self.instruction.arguments())
    }

    pub fn get(&self, wanted: Field) -> Option<&'i Operand> {
        self.operands().find(|&(field, _)| field == wanted).map(|(_, operand)| operand)
    }

    pub fn register(&self, field: Field) -> Option<&'i RegOperand> {
        self.get(field)?.as_register()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mir::Function;

    fn parsed(text: &str) -> Instruction {
        Function::default().parse_instruction(text).unwrap()
    }

    #[test]
    fn the_same_operand_has_one_name_wherever_it_stands() {
        let load = parsed("$vgpr0 = GLOBAL_LOAD_DWORD_SADDR $sgpr0_sgpr1, $vgpr1, 8, 0, implicit $exec");
        let store = parsed("GLOBAL_STORE_DWORD_SADDR $vgpr1, $vgpr0, $sgpr0_sgpr1, 8, 0, implicit $exec");
        let [load, store] = [&load, &store].map(|instruction| Decoded::new(instruction, None).unwrap());
        for field in [Field::Base, Field::Address, Field::Offset] {
            assert!(load.get(field).is_some() && load.get(field) == store.get(field), "{field:?}");
        }
    }

    #[test]
    fn a_missing_operand_is_refused() {
        let add = parsed("$vgpr0 = V_ADD_F32_e64 0, $vgpr0, 0, $vgpr1, 0");
        assert_eq!(Decoded::new(&add, None).err(), Some(DecodeError::Shape { results: 1, operands: 5 }));
    }

    #[test]
    fn what_is_spelled_decodes_to_the_same_fields() {
        for dialect in Dialect::ALL {
            for descriptor in crate::opcode::descriptors().iter().filter(|known| !known.name.contains('.')) {
                let (Some(layout), Some(results)) = (descriptor.layout(dialect), descriptor.results) else { continue };
                let assignment = ["", "$vgpr0 = ", "$vgpr0, $vgpr1 = "][results];
                let instruction = parsed(&format!("{assignment}{}", descriptor.spell(dialect, |_| "0".to_owned())));
                assert_eq!(Decoded::new(&instruction, Some(dialect)).unwrap().fields, layout, "{}", descriptor.name);
            }
        }
    }
}
