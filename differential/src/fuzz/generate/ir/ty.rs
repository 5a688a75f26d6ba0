//! Types, values and constants.

use std::fmt;

use half::{bf16, f16};

use crate::fuzz::generate::dice::Dice;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Scalar {
    Int(u32),
    Half,
    BFloat,
    Float,
    Double,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Ty {
    pub scalar: Scalar,
    /// One for a scalar.
    pub length: u32,
}

pub(super) const I1: Ty = Ty::int(1);
pub(super) const I16: Ty = Ty::int(16);
pub(super) const I32: Ty = Ty::int(32);
pub(super) const I64: Ty = Ty::int(64);
pub(super) const F16: Ty = Ty { scalar: Scalar::Half, length: 1 };
pub(super) const F32: Ty = Ty { scalar: Scalar::Float, length: 1 };
pub(super) const F64: Ty = Ty { scalar: Scalar::Double, length: 1 };

impl Ty {
    pub const fn int(bits: u32) -> Self {
        Self { scalar: Scalar::Int(bits), length: 1 }
    }

    pub const fn times(self, length: u32) -> Self {
        Self { length, ..self }
    }

    /// As many integers of this width.
    pub fn as_ints(self, bits: u32) -> Self {
        Self::int(bits).times(self.length)
    }

    pub fn is_float(self) -> bool {
        !matches!(self.scalar, Scalar::Int(_))
    }

    /// Of one element.
    pub fn width(self) -> u32 {
        match self.scalar {
            Scalar::Int(bits) => bits,
            Scalar::Half | Scalar::BFloat => 16,
            Scalar::Float => 32,
            Scalar::Double => 64,
        }
    }

    pub fn bits(self) -> u32 {
        self.width() * self.length
    }

    /// How many registers pass it, at most.
    pub fn dwords(self) -> u32 {
        self.length * self.width().div_ceil(32)
    }

    /// A wider type for an argument or result, if llc would cut the elements of this one. That would hide all else.
    pub fn as_passed(self) -> Option<Self> {
        let whole = self.width().next_multiple_of(32);
        (self.length > 1 && whole > 32 && whole != self.width()).then(|| self.as_ints(whole))
    }

    /// As the name of an intrinsic has it.
    pub fn suffix(self) -> String {
        let letters = match self.scalar {
            Scalar::Int(_) => "i",
            Scalar::BFloat => "bf",
            _ => "f",
        };
        let vector = if self.length > 1 { format!("v{}", self.length) } else { String::new() };
        format!("{vector}{letters}{}", self.width())
    }
}

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.scalar {
            _ if self.length > 1 => write!(f, "<{} x {}>", self.length, self.times(1)),
            Scalar::Int(bits) => write!(f, "i{bits}"),
            Scalar::Half => f.write_str("half"),
            Scalar::BFloat => f.write_str("bfloat"),
            Scalar::Float => f.write_str("float"),
            Scalar::Double => f.write_str("double"),
        }
    }
}

/// A name or a constant. Its text has the type first.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Value {
    pub ty: Ty,
    pub text: String,
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.ty, self.text)
    }
}

impl Value {
    pub fn of_elements(ty: Ty, mut element: impl FnMut() -> String) -> Self {
        let elements = Vec::from_iter((0..ty.length).map(|_| element()));
        let typed = || Vec::from_iter(elements.iter().map(|text| format!("{} {text}", ty.times(1))));
        Self { ty, text: if ty.length == 1 { elements.concat() } else { format!("<{}>", typed().join(", ")) } }
    }

    /// In every element. It must fit.
    pub fn number(ty: Ty, number: i128) -> Self {
        Self::of_elements(ty, || if ty.is_float() { real(ty, number as f64) } else { integer(ty, number) })
    }
}

fn integer(ty: Ty, number: i128) -> String {
    let spare = 128 - ty.width().min(128);
    if ty.width() == 1 { (number & 1 == 1).to_string() } else { (number << spare >> spare).to_string() }
}

pub(super) fn real(ty: Ty, number: f64) -> String {
    match ty.scalar {
        Scalar::Half => format!("0xH{:04X}", f16::from_f64(number).to_bits()),
        Scalar::BFloat => format!("0xR{:04X}", bf16::from_f64(number).to_bits()),
        Scalar::Float => format!("0x{:016X}", f64::from(number as f32).to_bits()),
        _ => format!("0x{:016X}", number.to_bits()),
    }
}

impl Dice {
    pub(super) fn int_width(&self) -> u32 {
        self.weighted(&[
            (32, 36),
            (16, 20),
            (64, 18),
            (8, 10),
            (1, 2),
            (24, 2),
            (48, 2),
            (128, 1),
            (self.between(2..=65), 5),
        ])
    }

    pub(super) fn float_type(&self) -> Ty {
        self.weighted(&[(F32, 10), (F16, 9), (F64, 4), (Ty { scalar: Scalar::BFloat, length: 1 }, 2)])
    }

    pub(super) fn ty(&self) -> Ty {
        let element = if self.percent(38) { self.float_type() } else { Ty::int(self.int_width()) };
        let length =
            self.weighted(&[(1, if element.width() == 16 { 35 } else { 70 }), (2, 22), (3, 3), (4, 6), (8, 1)]);
        element.times(if element.width() > 64 { 1 } else { length })
    }

    pub(super) fn constant(&self, ty: Ty) -> Value {
        let draw = || if ty.is_float() { real(ty, self.real()) } else { integer(ty, self.integer(ty.width()).into()) };
        let (first, is_splat) = (draw(), self.percent(60));
        Value::of_elements(ty, || if is_splat { first.clone() } else { draw() })
    }

    /// A constant from 0 up to `end`, which is often a multiple of 8.
    pub(super) fn index(&self, ty: Ty, end: u32) -> Value {
        let draw =
            || integer(ty, self.pick(&[self.below(end), self.below(end) & !7, end / 2, end - 1, 1 % end]).into());
        let (first, is_splat) = (draw(), self.percent(70));
        Value::of_elements(ty, || if is_splat { first.clone() } else { draw() })
    }
}
