//! Where the calling conventions put arguments and results: in dwords, each in a register or on the stack.

use std::collections::VecDeque;

use super::code::{Code, Reg};
use super::translator::Setting;
use crate::dialect::Dialect;
use crate::ir::layout::Kind;
use crate::ir::{CallingConvention, IrFunction, Saves};
use crate::literal::FloatFormat;
use crate::opcode::Sign;
use crate::register::PhysReg;
use crate::target::{Features, Target};

const QUEUE_POINTER: &str = "queue-ptr";

/// The SGPRs in which a callable function gets the values that it does not say it can do without.
const FIXED_INPUTS: [(&str, std::ops::Range<u16>); 8] = [
    ("dispatch-ptr", 4..6),
    (QUEUE_POINTER, 6..8),
    ("implicitarg-ptr", 8..10),
    ("dispatch-id", 10..12),
    ("workgroup-id-x", 12..13),
    ("workgroup-id-y", 13..14),
    ("workgroup-id-z", 14..15),
    ("lds-kernel-id", 15..16),
];

/// The registers that are still free.
pub(super) struct Free {
    scalar: VecDeque<u16>,
    vector: VecDeque<u16>,
    /// A dword that wants a scalar register gets a vector one when those run out.
    overflows: bool,
}

impl Free {
    pub fn for_arguments(function: &IrFunction, setting: Setting<'_>) -> Self {
        // From version 5 of the code object the queue's address is in memory. Later LLVMs keep its registers anyway.
        let frees_queue_pointer = setting.dialect == Some(Dialect::LLVM_19)
            && setting.module.code_object_version.is_none_or(|version| version >= 5);
        let is_passed = |name| !(function.does_without(name) || name == QUEUE_POINTER && frees_queue_pointer);
        let is_taken = |index: &u16| {
            let is_fixed = FIXED_INPUTS.iter().any(|(name, indices)| indices.contains(index) && is_passed(name));
            *index < 4 && !setting.switches.flat_scratch || is_fixed
        };
        let (scalar, vector) = match (function.convention, function.saves) {
            // Mesa passes a pointer to its own buffers first.
            (CallingConvention::Shader(_), _) if setting.triple.is_some_and(|triple| triple.contains("mesa3d")) => {
                ((2..44).collect(), 0..136)
            }
            (CallingConvention::Shader(_), _) => ((0..44).collect(), 0..136),
            (_, Saves::Graphics) => ((4..30).collect(), 0..32),
            (_, Saves::Nothing) => ((0..105).collect(), 8..255),
            _ if setting.dialect.is_some_and(|dialect| dialect < Dialect::LLVM_19) => (VecDeque::new(), 0..31),
            _ => ((0..30).filter(|index| !is_taken(index)).collect(), 0..31),
        };
        Self { scalar, vector: vector.collect(), overflows: function.saves != Saves::Graphics }
    }

    pub fn for_results(function: &IrFunction) -> Self {
        let is_shader = function.convention.is_shader();
        let vectors = if is_shader || function.saves == Saves::Graphics { 136 } else { 32 };
        Self { scalar: (0..if is_shader { 44 } else { 0 }).collect(), vector: (0..vectors).collect(), overflows: true }
    }

    pub fn take(&mut self, wants_scalar: bool) -> Option<PhysReg> {
        if wants_scalar && !(self.overflows && self.scalar.is_empty()) {
            return self.scalar.pop_front().map(PhysReg::sgpr);
        }
        self.take_vector()
    }

    pub fn take_vector(&mut self) -> Option<PhysReg> {
        self.vector.pop_front().map(PhysReg::vgpr)
    }
}

/// A callable function returns in memory what does not fit the registers that its occupancy leaves it.
pub(super) fn result_doubt(function: &IrFunction, dwords: usize) -> Option<&'static str> {
    (!function.convention.is_shader() && dwords > 32).then_some("whether a large result is returned in memory")
}

/// What a caller promises of a register that it passes an argument in.
#[derive(Clone, Copy, Debug)]
pub struct ArgumentRegister {
    pub register: PhysReg,
    /// It is `inreg`, and so the same in all lanes even if it is a VGPR.
    pub is_uniform: bool,
    /// It is `zeroext` or `signext`, from so many bits.
    pub extension: Option<(Sign, u32)>,
}

/// Those of a callable function.
pub fn argument_registers(function: &IrFunction, setting: Setting<'_>) -> Vec<ArgumentRegister> {
    let (mut free, mut registers) = (Free::for_arguments(function, setting), Vec::new());
    for parameter in &function.parameters {
        for ty in &parameter.passed {
            let spread =
                Spread::new(Kind::int(ty.element().bits()).times(ty.length()), parameter.extension, setting.target);
            for dword in 1..=spread.dwords() {
                let Some(register) = free.take(parameter.inreg) else { break };
                let sign = spread.extension.filter(|_| dword == spread.dwords());
                let extension = sign.map(|sign| (sign, ty.bits() % 32));
                registers.push(ArgumentRegister { register, is_uniform: parameter.inreg, extension });
            }
        }
    }
    registers
}

/// How many low bits count in each dword that a caller puts on the stack, up to the first `byval` argument.
pub fn stack_argument_widths(function: &IrFunction, setting: Setting<'_>) -> Vec<u32> {
    let (mut free, mut widths) = (Free::for_arguments(function, setting), Vec::new());
    for parameter in function.parameters.iter().take_while(|parameter| !parameter.passed.is_empty()) {
        for ty in &parameter.passed {
            let spread = Spread::new(Kind::int(ty.element().bits()).times(ty.length()), None, setting.target);
            let on_stack = (0..spread.dwords()).filter(|_| free.take(parameter.inreg).is_none());
            widths.extend(on_stack.map(|dword| spread.bits_in(dword)));
        }
    }
    widths
}

/// How one scalar or vector is spread over dwords.
#[derive(Clone, Copy)]
pub(super) struct Spread {
    kind: Kind,
    /// Two elements share a dword.
    is_packed: bool,
    /// How a value of 31 bits or fewer fills its dword, if that is promised.
    extension: Option<Sign>,
}

impl Spread {
    pub fn new(kind: Kind, extension: Option<Sign>, target: Target) -> Self {
        let is_packed = kind.length > 1 && kind.element.bits() == 16 && target.has(Features::GFX8_OPCODES);
        let extends = kind.length == 1 && kind.float.is_none() && !kind.bits().is_multiple_of(32);
        Self { kind, is_packed, extension: extension.filter(|_| extends) }
    }

    /// Before gfx8 a 16-bit float passes as a float or as its bits, by the selector and the version of LLVM.
    pub fn doubt(self, target: Target) -> Option<&'static str> {
        let is_short_float = self.kind.float.is_some() && self.kind.element.bits() == 16;
        (is_short_float && !target.has(Features::GFX8_OPCODES)).then_some("how 16-bit floats are passed before gfx8")
    }

    /// A shader returns integers in scalar registers, and wide floats count as those.
    pub fn is_integer(self) -> bool {
        match self.kind.float {
            None | Some(FloatFormat::Double) => true,
            Some(FloatFormat::BFloat) => self.is_packed,
            _ => false,
        }
    }

    pub fn dwords(self) -> u32 {
        if self.is_packed { self.kind.length.div_ceil(2) } else { self.kind.length * self.dwords_each() }
    }

    fn dwords_each(self) -> u32 {
        self.kind.element.bits().div_ceil(32)
    }

    fn bits_in(self, dword: u32) -> u32 {
        let left = match self.is_packed {
            true => self.kind.bits() - 32 * dword,
            false => self.kind.element.bits() - 32 * (dword % self.dwords_each()),
        };
        left.min(32)
    }

    pub fn split(self, code: &mut Code, value: Reg) -> Vec<Reg> {
        let mut elements = code.elements(value);
        if self.is_packed {
            if elements.len() % 2 == 1 {
                elements.push(code.undefined(self.kind.times(1)));
            }
            return elements.chunks(2).map(|pair| code.vector(pair)).collect();
        }
        let extension = match self.extension {
            None => "G_ANYEXT",
            Some(Sign::Unsigned) => "G_ZEXT",
            Some(Sign::Signed) => "G_SEXT",
        };
        let split = |element| {
            let bits = code.reinterpret(element, Kind::int(self.kind.element.bits()));
            let whole = code.resize(bits, 32 * self.dwords_each(), extension);
            code.split(whole, Kind::int(32))
        };
        elements.into_iter().flat_map(split).collect()
    }

    /// One of its dwords as it is stored, with zeros above a narrow integer.
    pub fn padded(self, code: &mut Code, dword: Reg) -> Reg {
        let bits = self.kind.element.bits();
        let is_narrow = bits < 32 && !self.is_packed && self.extension.is_none();
        if is_narrow { code.with_constant("G_AND", dword, (1_u32 << bits) - 1) } else { dword }
    }

    pub fn join(self, code: &mut Code, dwords: &[Reg]) -> Reg {
        let (element, bits) = (self.kind.times(1), self.kind.element.bits());
        if self.is_packed {
            let halves: Vec<_> = dwords.iter().flat_map(|&dword| code.split(dword, element)).collect();
            return code.vector(&halves[..self.kind.length as usize]);
        }
        let join = |dwords| {
            let whole = code.merge(dwords);
            let whole = match self.extension {
                None => whole,
                Some(Sign::Unsigned) => code.define(whole.kind, format_args!("G_ASSERT_ZEXT {whole}, {bits}")),
                Some(Sign::Signed) => code.define(whole.kind, format_args!("G_ASSERT_SEXT {whole}, {bits}")),
            };
            let own = code.resize(whole, bits, "G_ANYEXT");
            code.reinterpret(own, element)
        };
        let elements: Vec<_> = dwords.chunks(self.dwords_each() as usize).map(join).collect();
        code.vector(&elements)
    }
}
