//! `wavecheck ops`.

use clap::Args;
use wavecheck::isa::Target;
use wavecheck::sim::opcodes;

use super::status::{Error, Status};
use super::terminal;

/// List the opcodes and intrinsics that can be run
#[derive(Args)]
#[command(after_help = "\
Examples:
  wavecheck ops --mcpu gfx900
  wavecheck ops | grep V_MAD")]
pub struct Ops {
    /// Only those that this processor has
    #[arg(long, value_name = "CPU")]
    mcpu: Option<Target>,
    /// Print one JSON object for each
    #[arg(long)]
    json: bool,
}

impl Ops {
    pub fn run(self) -> Result<Status, Error> {
        let available = opcodes().iter().filter(|opcode| {
            self.mcpu.is_none_or(|cpu| cpu.in_each_wave_size().any(|target| opcode.is_available(target)))
        });
        let mut listed: Vec<_> = available.map(|opcode| (opcode.family(), opcode.name())).collect();
        listed.sort_unstable();
        let line = |(family, name): (wavecheck::sim::Family, &str)| match self.json {
            true => format!("{}\n", serde_json::json!({ "opcode": name, "family": family.name() })),
            false => format!("{name:48} {}\n", family.name()),
        };
        terminal::print(&listed.into_iter().map(line).collect::<String>());
        Ok(Status::Success)
    }
}
