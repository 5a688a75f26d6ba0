//! Blocks and instructions.

use std::collections::HashSet;
use std::mem;

use super::cursor::Cursor;
use super::memory::memory_operand;
use super::operand::{block, operand};
use super::registers::{Registers, at_register, physical_register};
use crate::mir::error::{Fault, Parsed};
use crate::mir::keyword::{INSTRUCTION_FLAGS, look_up};
use crate::mir::{Block, BlockId, Instruction, Operand, RegFlags, RegOperand};

/// The words that start a trailer after the operands.
const ATTRIBUTES: [&str; 9] = [
    "debug-location",
    "debug-instr-number",
    "pre-instr-symbol",
    "post-instr-symbol",
    "heap-alloc-marker",
    "pcsections",
    "mmra",
    "cfi-type",
    "deactivation-symbol",
];

pub(super) struct BodyReader<'a, 'f> {
    pub cursor: Cursor<'a>,
    pub registers: Registers<'f>,
    /// Each mention of a block, with its offset.
    references: Vec<(BlockId, usize)>,
    /// Empty lists that have room, in which to collect the next instruction's operands.
    spare_operands: Vec<Operand>,
    spare_implicit: Vec<RegOperand>,
}

impl<'a, 'f> BodyReader<'a, 'f> {
    pub fn new(cursor: Cursor<'a>, registers: Registers<'f>) -> Self {
        Self { cursor, registers, references: Vec::new(), spare_operands: Vec::new(), spare_implicit: Vec::new() }
    }

    pub fn blocks(&mut self) -> Parsed<Vec<Block>> {
        let mut blocks = Vec::new();
        let mut defined = HashSet::new();
        while self.next_statement() {
            let start = self.cursor.offset();
            let block = self.block()?;
            if !defined.insert(block.id) {
                return Err(Fault::new(start, format!("bb.{} is defined twice", block.id.0)));
            }
            blocks.push(block);
        }
        match self.references.iter().find(|(id, _)| !defined.contains(id)) {
            Some(&(id, offset)) => Err(Fault::new(offset, format!("there is no block bb.{}", id.0))),
            None => Ok(blocks),
        }
    }

    /// Skips empty lines and comments, and says whether anything is left.
    pub fn next_statement(&mut self) -> bool {
        while !self.cursor.at_end() {
            if !self.cursor.at_line_end() && self.cursor.peek() != b'#' {
                return true;
            }
            self.cursor.next_line();
        }
        false
    }

    fn block(&mut self) -> Parsed<Block> {
        if !self.cursor.eat_prefix("bb.") {
            return Err(self.cursor.expected("a block label such as `bb.0:`"));
        }
        let digits = self.cursor.offset();
        let mut block = Block::new(BlockId(self.cursor.number()?));
        self.cursor.balanced(|cursor| cursor.peek() == b':')?;
        self.cursor.since(digits).trim_start_matches(|digit: char| digit.is_ascii_digit()).clone_into(&mut block.label);
        self.cursor.expect(":")?;

        let mut open_bundle = None;
        while self.next_statement() && !self.cursor.at("bb.") {
            if self.cursor.eat("successors:") {
                self.list(block.successors.get_or_insert_default(), Self::successor)?;
            } else if self.cursor.eat("liveins:") {
                self.list(&mut block.live_ins, |Self { cursor, .. }| {
                    Ok((physical_register(cursor)?, cursor.eat(":").then(|| cursor.unsigned()).transpose()?))
                })?;
            } else if open_bundle.is_some() && self.cursor.eat("}") {
                open_bundle = None;
            } else {
                block.instructions.push(Instruction { bundled: open_bundle.is_some(), ..self.instruction()? });
                let end = self.cursor.offset();
                if open_bundle.is_none() && self.cursor.eat("{") {
                    open_bundle = Some(end);
                } else if open_bundle.is_none() || self.cursor.peek() != b'}' {
                    self.line_end()?;
                }
            }
        }
        block.instructions.shrink_to_fit();
        open_bundle.map_or(Ok(block), |brace| Err(Fault::new(brace, "this bundle is not closed")))
    }

    fn line_end(&self) -> Parsed<()> {
        if self.cursor.at_line_end() { Ok(()) } else { Err(self.cursor.expected("`,` or the end of the line")) }
    }

    fn list<T>(&mut self, items: &mut Vec<T>, item: impl Fn(&mut Self) -> Parsed<T>) -> Parsed<()> {
        let mut more = !self.cursor.at_line_end();
        while more {
            items.push(item(self)?);
            more = self.cursor.eat(",");
        }
        self.line_end()
    }

    fn successor(&mut self) -> Parsed<(BlockId, Option<u32>)> {
        let start = self.cursor.offset();
        let id = block(&mut self.cursor)?;
        self.references.push((id, start));
        let mut weight = None;
        if self.cursor.eat("(") {
            weight = Some(self.cursor.unsigned()?);
            self.cursor.expect(")")?;
        }
        Ok((id, weight))
    }

    pub fn instruction(&mut self) -> Parsed<Instruction> {
        let (operands, implicit) = (mem::take(&mut self.spare_operands), mem::take(&mut self.spare_implicit));
        let mut instruction = Instruction { operands, implicit, ..Instruction::default() };
        if at_register(&self.cursor) {
            instruction.defs.reserve_exact(1);
            while instruction.defs.is_empty() || self.cursor.eat(",") {
                instruction.defs.push(self.registers.operand(&mut self.cursor, RegFlags::DEF)?);
            }
            self.cursor.expect("=")?;
        }
        while self.cursor.peek().is_ascii_lowercase() {
            let Some(flag) = look_up(&INSTRUCTION_FLAGS, self.cursor.peek_word()) else { break };
            instruction.flags |= flag;
            self.cursor.word();
        }
        if !self.cursor.peek().is_ascii_uppercase() {
            return Err(self.cursor.expected("an opcode"));
        }
        instruction.opcode = self.cursor.word().to_owned();
        if instruction.opcode == "CFI_INSTRUCTION" {
            // The directive has commas of its own.
            let directive = self.cursor.balanced(|cursor| cursor.at_operands_end() || cursor.at(", debug-"))?;
            instruction.operands.push(Operand::Other(directive.to_owned()));
            self.cursor.eat(",");
        }
        self.operands(&mut instruction)?;
        if self.cursor.eat("::") {
            instruction.memory.reserve_exact(1);
            while instruction.memory.is_empty() || self.cursor.eat(",") {
                instruction.memory.push(memory_operand(&mut self.cursor)?);
            }
        }
        self.spare_operands = make_exact(&mut instruction.operands);
        self.spare_implicit = make_exact(&mut instruction.implicit);
        Ok(instruction)
    }

    /// llc allows a comma after the last operand.
    fn operands(&mut self, instruction: &mut Instruction) -> Parsed<()> {
        while !self.cursor.at_operands_end() {
            let start = self.cursor.offset();
            if at_register(&self.cursor) {
                let register = self.registers.operand(&mut self.cursor, RegFlags::empty())?;
                if register.flags.contains(RegFlags::IMPLICIT) {
                    instruction.implicit.push(register);
                } else {
                    push_explicit(instruction, register.into());
                }
            } else if self.cursor.peek().is_ascii_lowercase() && ATTRIBUTES.contains(&self.cursor.peek_word()) {
                instruction.attributes.push(self.cursor.opaque_operand()?.to_owned());
            } else {
                let operand = operand(&mut self.cursor)?;
                if let Operand::Block(id) = operand {
                    self.references.push((id, start));
                }
                push_explicit(instruction, operand);
            }
            if !self.cursor.eat(",") {
                break;
            }
        }
        Ok(())
    }
}

/// Moves the items to a list of their size, since a pipeline holds every snapshot at once. Gives the emptied list back.
fn make_exact<T>(list: &mut Vec<T>) -> Vec<T> {
    let mut exact = Vec::with_capacity(list.len());
    exact.append(list);
    mem::replace(list, exact)
}

/// Implicit operands keep their place when an explicit one follows, as in inline assembly.
fn push_explicit(instruction: &mut Instruction, operand: Operand) {
    if !instruction.implicit.is_empty() {
        instruction.operands.extend(instruction.implicit.drain(..).map(Operand::Register));
    }
    instruction.operands.push(operand);
}
