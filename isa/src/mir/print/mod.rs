//! The printer: from the tree to text that llc reads.

mod instruction;
mod yaml;

use std::collections::HashSet;
use std::fmt::{self, Display, Formatter};

use self::instruction::Line;
use super::{Block, Constraint, Function, Instruction, Module, RegOperand, VReg, Yaml};

impl Display for Module {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if let Some(ir) = &self.ir {
            f.write_str("--- |\n")?;
            for line in ir.lines() {
                writeln!(f, "{}{line}", if line.is_empty() { "" } else { "  " })?;
            }
            f.write_str("...\n")?;
        }
        self.functions.iter().try_for_each(|function| function.fmt(f))
    }
}

/// Prints one YAML document, from `---` to `...`.
impl Display for Function {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str("---\nname: ")?;
        yaml::scalar(f, &self.name)?;
        f.write_str("\n")?;
        if let Yaml::Map(entries) = &self.header {
            entries.iter().try_for_each(|(key, value)| yaml::entry(f, 0, key, value))?;
        }
        let declarations = self.declarations();
        if !declarations.is_empty() {
            yaml::entry(f, 0, "registers", &Yaml::List(declarations))?;
        }
        f.write_str("body: |\n")?;
        let defs = self.instructions().flat_map(Instruction::registers).filter(|operand| operand.is_def());
        let defined = defs.filter_map(RegOperand::as_virtual).collect();
        for (position, block) in self.blocks.iter().enumerate() {
            f.write_str(if position == 0 { "" } else { "\n" })?;
            block_header(f, block)?;
            self.block_body(f, block, &defined)?;
        }
        f.write_str("...\n")
    }
}

impl Function {
    /// One instruction on one line, with the classes and types of the registers that it defines.
    pub fn display<'a>(&'a self, instruction: &'a Instruction) -> impl Display + 'a {
        Shown(Line { function: self, instruction, defined: None })
    }

    /// The entries under `registers` that say something which the body does not.
    fn declarations(&self) -> Vec<Yaml> {
        let extras = self.registers.values().flat_map(|info| &info.extras).map(|(_, value)| value);
        let mentions = extras.chain([&self.header]).flat_map(Yaml::virtual_mentions);
        let mut header_only: HashSet<VReg> = mentions.filter_map(|digits| digits.parse().ok().map(VReg)).collect();
        if !header_only.is_empty() {
            for register in self.instructions().flat_map(Instruction::registers).filter_map(RegOperand::as_virtual) {
                header_only.remove(&register);
            }
        }
        let needed = self.registers.range(..VReg::FIRST_NAMED).filter(|(id, info)| {
            !info.extras.is_empty() || info.constraint != Constraint::None && header_only.contains(id)
        });
        needed
            .map(|(id, info)| {
                let keys = [("id", id.0.to_string()), ("class", info.constraint.name().to_owned())];
                let keys = keys.map(|(key, text)| (key.to_owned(), Yaml::Scalar(text)));
                Yaml::Map(keys.into_iter().chain(info.extras.iter().cloned()).collect())
            })
            .collect()
    }

    fn block_body(&self, f: &mut Formatter<'_>, block: &Block, defined: &HashSet<VReg>) -> fmt::Result {
        let line = |instruction| Line { function: self, instruction, defined: Some(defined) };
        for bundle in block.instructions.chunk_by(|_, next| next.bundled) {
            match bundle {
                [] => {}
                [alone] => writeln!(f, "    {}", line(alone))?,
                [head, members @ ..] => {
                    writeln!(f, "    {} {{", line(head))?;
                    members.iter().try_for_each(|member| writeln!(f, "      {}", line(member)))?;
                    f.write_str("    }\n")?;
                }
            }
        }
        Ok(())
    }
}

fn block_header(f: &mut Formatter<'_>, block: &Block) -> fmt::Result {
    writeln!(f, "  bb.{}{}:", block.id.0, block.label)?;
    if let Some(successors) = &block.successors {
        f.write_str("    successors:")?;
        for (position, (id, weight)) in successors.iter().enumerate() {
            write!(f, "{} %bb.{}", if position == 0 { "" } else { "," }, id.0)?;
            weight.map_or(Ok(()), |weight| write!(f, "({weight:#010x})"))?;
        }
        f.write_str("\n")?;
    }
    for (position, (register, lanes)) in block.live_ins.iter().enumerate() {
        write!(f, "{} {register}", if position == 0 { "    liveins:" } else { "," })?;
        lanes.map_or(Ok(()), |lanes| write!(f, ":0x{lanes:016X}"))?;
    }
    f.write_str(if block.live_ins.is_empty() { "" } else { "\n" })
}

/// An instruction as people should see it, which for a translated one is its source.
struct Shown<'a>(Line<'a>);

impl Display for Shown<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.0.instruction.source {
            Some(source) => f.write_str(source),
            None => self.0.fmt(f),
        }
    }
}
