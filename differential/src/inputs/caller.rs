//! What a function's caller promises of its arguments, which every input must keep.

use std::collections::BTreeMap;

use wavecheck_isa::Unit;
use wavecheck_isa::ir::ArgumentRegister;
use wavecheck_isa::opcode::Sign;
use wavecheck_sim::{Environment, Launch, RegisterValue};

pub(crate) struct Caller(BTreeMap<Unit, ArgumentRegister>);

impl Caller {
    pub fn of(environment: &Environment<'_>) -> Self {
        Self(environment.argument_registers().into_iter().map(|one| (one.register.first(), one)).collect())
    }

    /// Whether it is the same in all lanes, though it may be a vector register.
    pub fn is_uniform(&self, unit: Unit) -> bool {
        self.0.get(&unit).is_some_and(|argument| argument.is_uniform)
    }

    /// Sets the high bits of the arguments that are `zeroext` or `signext`.
    pub fn extend_arguments(&self, launch: &mut Launch) {
        for (unit, argument) in &self.0 {
            let Some(((sign, bits), register)) = argument.extension.zip(launch.registers.get_mut(unit)) else {
                continue;
            };
            let spare = 32 - bits;
            let extended = |value: u32| match sign {
                Sign::Unsigned => value << spare >> spare,
                Sign::Signed => ((value << spare) as i32 >> spare) as u32,
            };
            match register {
                RegisterValue::Uniform(value) => *value = extended(*value),
                RegisterValue::Lanes(lanes) => **lanes = lanes.map(extended),
            }
        }
    }
}
