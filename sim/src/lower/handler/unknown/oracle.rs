//! The results of an unknown function.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;
use wavecheck_isa::mir::{Instruction, Operand};
use wavecheck_isa::opcode::Sign;

use crate::emit::Value;
use crate::lower::handler::memory::access::load_once;
use crate::lower::recorder::{Recorder, Shown};
use crate::lower::refusal::Lowered;
use crate::lower::registers::Registers;
use crate::machine::lanes::LANES;
use crate::machine::layout::{ANSWER_BYTES, ANSWERS};
use crate::machine::unknown::UnknownFunction;
use crate::micro::EventKind;

/// An odd number whose bits show no pattern.
const SCRAMBLER: u32 = 0x9e37_79b1;

/// One execution of an unknown function.
#[derive(Clone)]
pub(super) struct Oracle<'a> {
    function: UnknownFunction,
    key: Value<'a>,
    /// Whether an input has undefined bits, where an audit asks.
    is_doubtful: Option<Value<'a>>,
    differs_by_lane: bool,
}

/// A constant has one dword if it fits, as it would in a register.
pub(super) fn input<'a>(regs: &mut Registers<'a>, operand: &Operand) -> Lowered<Value<'a>> {
    let value = regs.typed(operand)?;
    let is_short = operand.as_immediate().is_some_and(|constant| constant >> 32 == 0 || constant >> 31 == -1);
    Ok(if is_short { value.extend(32, Sign::Unsigned) } else { value })
}

/// A hash in which undefined bits count as zeros, and zeros at the end do not count: passes add and drop such padding.
pub(super) fn digest<'a>(regs: &Registers<'a>, values: &[Value<'a>]) -> Value<'a> {
    let mut sum = regs.b.constant(32, 0);
    for (value, position) in values.iter().zip(0u32..) {
        let known = *value & !value.undefined_bits();
        for (dword, index) in known.zext(32 * known.dwords() as u32).split(32).zip(0..) {
            let product = dword * i64::from(SCRAMBLER.wrapping_mul(2 * (97 * position + index) + 1));
            sum = sum + (product ^ product >> 15) * i64::from(SCRAMBLER);
        }
    }
    sum
}

/// Whether any bit is undefined. Only an audit asks, since the second version's padding would spoil its results.
pub(super) fn doubt<'a>(regs: &Registers<'a>, values: &[Value<'a>]) -> Option<Value<'a>> {
    Value::any(values.iter().filter(|_| regs.scope().is_audited()).map(|value| value.undefined_bits().is_nonzero()))
}

impl<'a> Oracle<'a> {
    pub fn of_inputs(
        regs: &Registers<'a>,
        recorder: &mut Recorder,
        inputs: &[Value<'a>],
        function: UnknownFunction,
    ) -> Self {
        recorder.unknowns.entry(function.clone()).or_default();
        Self { function, key: digest(regs, inputs), is_doubtful: doubt(regs, inputs), differs_by_lane: false }
    }

    pub fn observing(
        regs: &mut Registers<'a>,
        recorder: &mut Recorder,
        inputs: Vec<Shown<'a>>,
        function: UnknownFunction,
    ) -> Self {
        recorder.observe(regs, EventKind::Call, inputs).callee = Some(function.clone());
        let key = recorder.count_execution(regs, &function) * i64::from(SCRAMBLER);
        Self { function, key, is_doubtful: None, differs_by_lane: false }
    }

    /// Its answers are the same in all lanes.
    pub fn for_the_wave(&self) -> Self {
        Self { key: self.key.first_lane(), ..self.clone() }
    }

    /// Likewise, and the program is held to its inputs being so.
    pub fn uniform(&self) -> Self {
        Self { key: self.key.uniform(), ..self.clone() }
    }

    /// Its answers differ between lanes even where its inputs do not.
    pub fn for_each_lane(&self) -> Self {
        Self { differs_by_lane: true, ..self.clone() }
    }

    /// The result that has this number.
    pub fn answer(&self, recorder: &mut Recorder, number: u32, bits: u32) -> Value<'a> {
        recorder.unknowns.entry(self.function.clone()).or_default().gives_results = true;
        let b = self.key.builder();
        let salt = FxBuildHasher.hash_one((self.function.to_string(), number)) as u32;
        let mut address =
            ((self.key + i64::from(salt)).zext(64) << (ANSWER_BYTES * LANES as u32).ilog2()) + ANSWERS as i64;
        if self.differs_by_lane {
            address = address | b.per_lane(|lane| lane * ANSWER_BYTES);
        }
        let answer = load_once(&Instruction::default(), address, 4 * bits.div_ceil(32)).zext(bits);
        self.is_doubtful.map_or(answer, |is_doubtful| answer.unspecified_if(is_doubtful))
    }
}

pub(super) fn numbered<'a>(function: &UnknownFunction, inputs: Vec<Value<'a>>) -> Vec<Shown<'a>> {
    let show = |(position, value)| Shown { name: format!("input {position} of {function}"), physical: None, value };
    inputs.into_iter().enumerate().map(show).collect()
}
