//! Control flow, in which each lane goes its own way.
//!
//! Each block has a mask of the lanes that wait for it. The wave visits the blocks in `order`, runs each with the lanes
//! that wait there, and goes round a loop while any wait at its head. So lanes meet again as early as they can.

use std::collections::HashMap;

use super::code::Reg;
use super::order::{Stop, in_irreducible_loops, order};
use super::translator::{Translator, comma, kinds_of, take_flags};
use crate::ir::body::{Block, Statement};
use crate::ir::debug::code_of;
use crate::ir::layout::Kind;
use crate::ir::tokens::Token::{Name, Word};
use crate::ir::tokens::Tokens;
use crate::ir::untranslatable::{Cause, Read, ensure, expect, unsupported};
use crate::register::PhysReg;

pub(super) struct Flow<'a, 't> {
    pub translator: &'t mut Translator<'a>,
    blocks: &'t [Block<'a>],
    positions: HashMap<&'t str, usize>,
    /// For each block, and then for the function's end. A function of one block has none.
    waiting: Vec<Reg>,
    /// For each PHI of each block, what it will be when a lane gets there.
    incoming: Vec<Vec<Vec<Reg>>>,
    /// What the function returns.
    pub results: Vec<Reg>,
    /// The instruction that is being translated.
    pub current: Option<&'t Statement<'a>>,
}

fn is_phi(statement: &&Statement<'_>) -> bool {
    statement.tokens.0.first() == Some(&Word("phi"))
}

impl<'a, 't> Flow<'a, 't> {
    pub fn new(translator: &'t mut Translator<'a>, blocks: &'t [Block<'a>], results: &[Kind]) -> Self {
        let positions = blocks.iter().map(|block| &*block.label).zip(0..).collect();
        let results = results.iter().map(|&kind| translator.code.register(kind)).collect();
        Self { translator, blocks, positions, waiting: Vec::new(), incoming: Vec::new(), results, current: None }
    }

    /// Ends in a block that runs with the lanes that have returned.
    pub fn translate(&mut self) -> Read<()> {
        let mut successors = Vec::new();
        for block in self.blocks {
            self.current = block.statements.last();
            successors.push(block.targets().map(|label| self.position(label)).collect::<Read<Vec<_>>>()?);
            let inputs = block.statements.iter().take_while(is_phi).map(|phi| self.phi_input(phi));
            let inputs = inputs.collect::<Read<_>>()?;
            self.incoming.push(inputs);
        }
        let first = expect(self.blocks.first(), "a block")?;
        if first.statements.last().is_some_and(|last| last.tokens.0.first() == Some(&Word("ret"))) {
            return self.block(0);
        }
        let Some(stops) = order(&successors) else { return unsupported("loops that nest too deeply") };
        let is_irreducible = in_irreducible_loops(&stops, &successors);
        let mask = Kind::int(self.mask_bits());
        self.waiting = (0..=self.blocks.len()).map(|_| self.translator.code.register(mask)).collect();
        (1..=self.blocks.len()).for_each(|position| self.clear(position));

        // Each stop has two blocks: one that tests for lanes, and one that runs.
        let mut tests = vec![0; self.blocks.len()];
        for (&stop, id) in stops.iter().zip((0..).step_by(2)) {
            match stop {
                Stop::Block(0) => self.block(0)?,
                Stop::Block(position) => {
                    tests[position] = id;
                    self.gather(id, position);
                    self.translator.code.emit(format_args!("S_CBRANCH_EXECZ %bb.{}, implicit $exec", id + 2));
                    self.translator.code.start_block(id + 1);
                    self.clear(position);
                    self.translator.is_in_irreducible_loop = is_irreducible[position];
                    self.block(position)?;
                }
                Stop::Repeat(head) => {
                    self.gather(id, head);
                    let target = tests[head];
                    self.translator.code.emit(format_args!("S_CBRANCH_EXECNZ %bb.{target}, implicit $exec"));
                }
            }
        }
        self.gather(2 * stops.len() as u32, self.blocks.len());
        Ok(())
    }

    fn position(&self, label: &str) -> Read<usize> {
        let position = self.positions.get(label).ok_or_else(|| Cause::Undefined(label.to_owned()))?;
        expect(Some(*position).filter(|&position| position > 0), "a target other than the entry block")
    }

    fn mask_bits(&self) -> u32 {
        self.translator.setting.target.wave().lanes()
    }

    fn exec(&self) -> PhysReg {
        PhysReg::EXEC.mask_part(self.translator.setting.target.wave())
    }

    fn clear(&mut self, position: usize) {
        let (mask, bits) = (self.waiting[position], self.mask_bits());
        self.translator.code.emit(format_args!("{mask}:sreg_{bits} = S_MOV_B{bits} 0"));
    }

    fn gather(&mut self, id: u32, position: usize) {
        let text = format!("{} = COPY {}", self.exec(), self.waiting[position]);
        self.translator.code.start_block(id);
        self.translator.code.emit(text);
    }

    /// Sends the active lanes to wait at a block, or those of them in which a condition holds.
    fn send(&mut self, position: usize, condition: Option<Reg>) {
        let (exec, bits, code) = (self.exec(), self.mask_bits(), &mut self.translator.code);
        let Some(&waiting) = self.waiting.get(position) else { return };
        let lanes = condition.map_or(exec.to_string(), |condition| {
            let lanes = code.register(waiting.kind);
            code.emit(format_args!("{lanes}:sgpr(s{bits}) = G_INTRINSIC intrinsic(@llvm.amdgcn.ballot), {condition}"));
            lanes.to_string()
        });
        code.emit(format_args!("{waiting} = S_OR_B{bits} {waiting}, {lanes}, implicit-def dead $scc"));
    }

    fn at(&mut self, statement: &'t Statement<'a>) {
        let text = &self.translator.definition.text;
        let line = text[statement.first.offset_in(text).unwrap_or(0)..].lines().next().unwrap_or_default();
        let code = line.split_once(" ;").filter(|_| !line.contains('"')).map_or(line, |(code, _)| code);
        self.translator.code.location = self.translator.definition.source_lines.get(code_of(line)).cloned().flatten();
        (self.current, self.translator.code.source) = (Some(statement), code.trim_end().into());
    }

    fn phi_input(&mut self, phi: &'t Statement<'a>) -> Read<Vec<Reg>> {
        self.current = Some(phi);
        let mut tokens = Tokens(&phi.tokens.0[1..]);
        take_flags(&mut tokens);
        let kinds = kinds_of(&*self.translator.ty(&mut tokens)?)?;
        Ok(kinds.into_iter().map(|kind| self.translator.code.register(kind)).collect())
    }

    fn block(&mut self, position: usize) -> Read<()> {
        let statements = &self.blocks[position].statements;
        let (last, others) = expect(statements.split_last(), "an instruction after the label")?;
        self.translator.is_in_entry_block = position == 0;
        for (index, statement) in others.iter().enumerate() {
            self.at(statement);
            let parts = match self.incoming[position].get(index) {
                Some(inputs) => {
                    let copy =
                        |input: &Reg| self.translator.code.define(input.kind, format_args!("COPY {}", input.typed()));
                    inputs.iter().map(copy).collect()
                }
                None => self.translator.instruction(statement.tokens)?,
            };
            if let Some(failure) = self.translator.code.failure.take() {
                return unsupported(failure);
            }
            self.translator.values.extend(statement.result.clone().map(|name| (name, parts)));
        }
        let mut targets: Vec<_> =
            self.blocks[position].targets().filter_map(|label| self.position(label).ok()).collect();
        targets.sort_unstable();
        targets.dedup();
        targets.into_iter().try_for_each(|target| self.pass_phis(position, target))?;
        self.at(last);
        self.terminator(last.tokens)
    }

    /// A lane that goes elsewhere does no harm by this, as it passes other values if it comes later.
    fn pass_phis(&mut self, from: usize, to: usize) -> Read<()> {
        let blocks = self.blocks;
        for (index, phi) in blocks[to].statements.iter().take_while(is_phi).enumerate() {
            self.at(phi);
            let mut tokens = Tokens(&phi.tokens.0[1..]);
            take_flags(&mut tokens);
            let layout = self.translator.ty(&mut tokens)?;
            let is_edge = |item: &Tokens| matches!(item.0, [.., Name('%', label), _] if *label == blocks[from].label);
            let mut edge = expect(tokens.items().into_iter().find(is_edge), "a value for each predecessor")?;
            edge.next();
            let parts = self.translator.value(&layout, &mut edge)?.parts;
            self.assign(&self.incoming[to][index].clone(), &parts);
        }
        Ok(())
    }

    fn assign(&mut self, targets: &[Reg], values: &[Reg]) {
        for (target, value) in targets.iter().zip(values) {
            self.translator.code.emit(format_args!("{} = COPY {value}", target.typed()));
        }
    }

    fn label(&self, tokens: &mut Tokens<'a>) -> Read<usize> {
        tokens.symbol(',');
        let [Word("label"), Name('%', label), rest @ ..] = tokens.0 else { return Err(Cause::Malformed("a label")) };
        tokens.0 = rest;
        self.position(label)
    }

    fn terminator(&mut self, mut tokens: Tokens<'a>) -> Read<()> {
        match tokens.word() {
            Some("ret") => {
                let parts =
                    if tokens.eat(Word("void")) { Vec::new() } else { self.translator.operand(&mut tokens)?.parts };
                let has_the_type = parts.iter().map(|part| part.kind).eq(self.results.iter().map(|part| part.kind));
                ensure(has_the_type, "a value of the function's type")?;
                self.assign(&self.results.clone(), &parts);
                self.send(self.blocks.len(), None);
            }
            Some("br") if tokens.0.first() == Some(&Word("label")) => self.send(self.label(&mut tokens)?, None),
            Some("br") => {
                let condition = self.translator.single_operand(&mut tokens)?;
                let opposite = self.translator.code.not(condition);
                self.send(self.label(&mut tokens)?, Some(condition));
                self.send(self.label(&mut tokens)?, Some(opposite));
            }
            Some("switch") => self.switch(tokens)?,
            // A block without a successor is undefined behaviour for the lanes that reach its end.
            Some("unreachable") => {
                self.translator.code.emit("G_INTRINSIC intrinsic(@llvm.amdgcn.unreachable)");
                if let Some(last) = self.translator.code.function.blocks.last_mut() {
                    last.successors = Some(Vec::new());
                }
            }
            Some(other @ ("invoke" | "callbr" | "indirectbr" | "resume")) => return unsupported(other),
            _ => return Err(Cause::Malformed("the block to end with a terminator")),
        }
        Ok(())
    }

    fn switch(&mut self, mut tokens: Tokens<'a>) -> Read<()> {
        let value = self.translator.single_operand(&mut tokens)?;
        let (default, mut is_other) = (self.label(&mut tokens)?, None);
        expect(tokens.symbol('['), "a list of cases")?;
        while tokens.symbol(']').is_none() {
            let case = self.translator.single_operand(&mut tokens)?;
            comma(&mut tokens)?;
            let code = &mut self.translator.code;
            let is_it = code.equals(value, case);
            let is_not = code.not(is_it);
            is_other = Some(is_other.map_or(is_not, |earlier| code.binary("G_AND", earlier, is_not)));
            self.send(self.label(&mut tokens)?, Some(is_it));
        }
        self.send(default, is_other);
        Ok(())
    }
}
