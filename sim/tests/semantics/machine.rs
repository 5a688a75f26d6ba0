//! Runs a few lines of MIR on chosen lanes.

use std::fmt::Debug;

use wavecheck_isa::ir::IrModule;
use wavecheck_isa::mir::{Function, Module};
use wavecheck_isa::{Dialect, PhysReg, Target};
use wavecheck_sim::{
    Context, Dwords, Environment, Fault, LaneMask, Launch, LowerError, Program, RegisterValue, RunOptions, Wave,
};

#[derive(Clone)]
pub struct Machine {
    cpu: String,
    ir: String,
    header: String,
    pub launch: Launch,
    pub options: RunOptions,
    pub lower: fn(&Function, &Environment<'_>) -> Result<Program, LowerError>,
}

pub struct Ran {
    pub fault: Option<Fault>,
    /// The dwords of each operand of each `S_NOP`, in the order of execution.
    pub observed: Vec<Vec<Dwords>>,
}

impl Machine {
    /// The name may be followed by a feature, as in `gfx1100,+wavefrontsize64`.
    pub fn new(cpu: &str) -> Self {
        Self {
            cpu: cpu.to_owned(),
            ir: String::new(),
            header: String::new(),
            launch: Launch::default(),
            options: RunOptions::default(),
            lower: Program::lower,
        }
    }

    pub fn target(&self) -> Target {
        let (name, features) = self.cpu.split_once(',').unwrap_or((&self.cpu, ""));
        name.parse::<Target>().unwrap().with_features(features).unwrap()
    }

    /// Gives the function, `@test`, an IR module.
    pub fn ir(mut self, module: &str) -> Self {
        self.ir = module.to_owned();
        self
    }

    /// Adds a line of YAML before the function's body.
    pub fn header(mut self, line: &str) -> Self {
        self.header += &format!("{line}\n");
        self
    }

    pub fn exec(mut self, mask: u64) -> Self {
        self.launch.exec = Some(LaneMask(mask));
        self
    }

    pub fn set(self, register: &str, value: u128) -> Self {
        self.lanes(register, |_| value)
    }

    pub fn lanes(mut self, register: &str, value: impl Fn(u128) -> u128) -> Self {
        for (index, unit) in PhysReg::from_name(register).unwrap().units().enumerate() {
            let dwords = std::array::from_fn(|lane| (value(lane as u128) >> (32 * index)) as u32);
            self.launch.registers.insert(unit, RegisterValue::Lanes(Box::new(dwords)));
        }
        self
    }

    pub fn memory(mut self, address: u128, bytes: impl IntoIterator<Item = u8>) -> Self {
        self.launch.memory.push((address as u64, bytes.into_iter().collect()));
        self
    }

    /// Runs the code, which may leave out its first block's label, and observes these registers at its end.
    pub fn try_run(&self, code: &str, results: &[&str]) -> Result<Ran, String> {
        let mut text = format!("name: test\n{}body: |\n", self.header);
        let label = (!code.trim_start().starts_with("bb.")).then_some("bb.0:");
        let pins: Vec<_> = results.iter().map(|result| format!("S_NOP 0, implicit {result}")).collect();
        for line in label.into_iter().chain(code.lines()).chain(pins.iter().map(String::as_str)) {
            text += &format!("  {}\n", line.trim());
        }
        let module: Module = (text + "  S_ENDPGM 0\n").parse().map_err(|error| format!("{error}"))?;
        let (function, ir) = (&module.functions[0], IrModule::parse(&self.ir));
        let mut context = Context::new(self.target(), &ir);
        context.dialect = Some(Dialect::LLVM_22);
        let environment = Environment::new(context, &[function]);
        let program = (self.lower)(function, &environment).map_err(|error| format!("{error:?}"))?;
        let outcome = Wave::default().run(&program, &environment.start(&self.launch), &self.options);
        let observed = outcome.events().flat_map(|event| event.operands()).map(|operand| operand.dwords().to_vec());
        Ok(Ran { fault: outcome.fault().map(|(fault, _)| fault), observed: observed.collect() })
    }

    #[track_caller]
    pub fn fault(&self, code: &str) -> Option<Fault> {
        self.try_run(code, &[]).unwrap().fault
    }

    /// Asserts a register's value in every lane, active or not. `None` is a value with undefined bits.
    #[track_caller]
    pub fn expect<T: Into<Option<u128>> + Debug>(&self, code: &str, result: &str, expected: impl Fn(u128) -> T) {
        let ran = self.try_run(code, &[result]).unwrap();
        assert_eq!(ran.fault, None, "on {}:\n{code}", self.cpu);
        for lane in 0..self.target().wave_size() {
            let (value, undefined) = ran.bits(ran.observed.len() - 1, lane);
            let (got, expected) = ((undefined == 0).then_some(value), expected(lane as u128).into());
            assert!(
                got == expected,
                "{result} is {got:x?}, not {expected:x?}, in lane {lane} on {}:\n{code}",
                self.cpu
            );
        }
    }
}

impl Ran {
    /// An observed value, and the mask of its undefined bits.
    pub fn bits(&self, position: usize, lane: usize) -> (u128, u128) {
        self.observed[position].iter().rev().fold((0, 0), |(value, undefined), dword| {
            (value << 32 | u128::from(dword.values[lane]), undefined << 32 | u128::from(dword.undefined[lane]))
        })
    }
}

pub fn has(mask: u64, lane: u128) -> bool {
    mask >> lane & 1 == 1
}

/// The operand with which `S_SETREG` and `S_GETREG` name these bits of MODE.
pub fn mode_field(offset: u32, bits: u32) -> u32 {
    1 | offset << 6 | (bits - 1) << 11
}
