//! Compiles with LLVM's programs, and runs the result.

use std::io::{Seek, Write};
use std::process::Command;

use serde_json::json;
use wavecheck::isa::Dialect;
use wavecheck::isa::ir::IrModule;
use wavecheck::isa::mir::Module;
use wavecheck::{Checker, State};

/// What a command prints for this standard input. Its words are separated by spaces.
pub fn filter(command: &str, input: &str) -> String {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(input.as_bytes()).unwrap();
    file.rewind().unwrap();
    let mut words = command.split_whitespace();
    let output = Command::new(words.next().unwrap()).args(words).stdin(file).output().expect(command);
    assert!(output.status.success(), "{command}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

pub fn checker(cpu: &str) -> Checker {
    let mut checker = Checker::new(cpu.parse().unwrap());
    checker.dialect = Some(Dialect::LLVM_22);
    checker
}

/// A module of kernels that each take an output buffer and an input buffer.
pub struct Compiled {
    checker: Checker,
    module: Module,
    ir: IrModule,
}

impl Compiled {
    /// `flags` say where llc stops.
    pub fn new(ir: &str, cpu: &str, flags: &str) -> Self {
        let command = format!("llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu={cpu} {flags} -o -");
        let module: Module = filter(&command, ir).parse().unwrap();
        Self { checker: checker(cpu), ir: IrModule::parse(module.ir.as_deref().unwrap()), module }
    }

    /// Runs one wave, and gives the output buffer, which starts as zeros.
    pub fn run(&self, kernel: &str, input: &[u8], output_bytes: usize) -> Result<Vec<u8>, String> {
        let state = json!({
            "args": [{ "offset": 0, "buffer": "out" }, { "offset": 8, "buffer": "in" }],
            "buffers": { "out": hex::encode(vec![0; output_bytes]), "in": hex::encode(input) },
        });
        let mut checker = self.checker.clone();
        checker.input = Some(State::from_json(&state.to_string()).unwrap());
        let functions = &self.module.functions;
        let function = functions.iter().find(|function| function.name == kernel).ok_or("no such kernel")?;
        let run = checker.run(function, &self.ir, functions, 1_000_000, false).map_err(|error| format!("{error:?}"))?;
        match run.fault {
            Some((fault, instruction)) => Err(format!("{fault}: {instruction}")),
            None => Ok(run.buffers.into_iter().find(|(name, _)| name == "out").unwrap().1),
        }
    }
}
