//! The elements of a kernel's buffers, in its author's terms.

use std::fmt;
use std::str::FromStr;

use half::{bf16, f16};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ElementType {
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U32,
    U64,
    F16,
    Bf16,
    F32,
    F64,
}

use ElementType::*;

const ALL: [ElementType; 12] = [I8, I16, I32, I64, U8, U16, U32, U64, F16, Bf16, F32, F64];

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a type is i8, i16, i32, i64, u8, u16, u32, u64, f16, bf16, f32 or f64")]
#[non_exhaustive]
pub struct UnknownType;

impl ElementType {
    pub fn bytes(self) -> usize {
        match self {
            I8 | U8 => 1,
            I16 | U16 | F16 | Bf16 => 2,
            I32 | U32 | F32 => 4,
            I64 | U64 | F64 => 8,
        }
    }

    /// An integer of IR has no sign, and is shown with one.
    pub(crate) fn of_ir(name: &str) -> Option<Self> {
        Some(match name {
            "i1" => U8,
            "i8" => I8,
            "i16" => I16,
            "i32" => I32,
            "i64" => I64,
            "half" => F16,
            "bfloat" => Bf16,
            "float" => F32,
            "double" => F64,
            _ => return None,
        })
    }

    /// The bits of a number, if it is one and fits. `0x` starts the bits themselves.
    pub fn parse(self, text: &str) -> Option<u64> {
        let bits = 8 * self.bytes() as u32;
        if let Some(digits) = text.strip_prefix("0x") {
            return u64::from_str_radix(digits, 16).ok().filter(|&value| u128::from(value) >> bits == 0);
        }
        let (least, end) = match self {
            F16 => return Some(f16::from_f64(text.parse().ok()?).to_bits().into()),
            Bf16 => return Some(bf16::from_f64(text.parse().ok()?).to_bits().into()),
            F32 => return Some(text.parse::<f32>().ok()?.to_bits().into()),
            F64 => return Some(text.parse::<f64>().ok()?.to_bits()),
            I8 | I16 | I32 | I64 => (-1 << (bits - 1), 1 << (bits - 1)),
            U8 | U16 | U32 | U64 => (0, 1 << bits),
        };
        text.parse::<i128>()
            .ok()
            .filter(|value| (least..end).contains(value))
            .map(|value| value as u64 & u64::MAX >> (64 - bits))
    }

    pub fn show(self, bits: u64) -> String {
        let spare = 64 - 8 * self.bytes();
        match self {
            I8 | I16 | I32 | I64 => ((bits << spare) as i64 >> spare).to_string(),
            U8 | U16 | U32 | U64 => bits.to_string(),
            F16 => format!("{:?}", f16::from_bits(bits as u16)),
            Bf16 => format!("{:?}", bf16::from_bits(bits as u16)),
            F32 => format!("{:?}", f32::from_bits(bits as u32)),
            F64 => format!("{:?}", f64::from_bits(bits)),
        }
    }
}

impl fmt::Display for ElementType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

impl FromStr for ElementType {
    type Err = UnknownType;

    fn from_str(name: &str) -> Result<Self, UnknownType> {
        ALL.into_iter().find(|ty| ty.to_string() == name).ok_or(UnknownType)
    }
}

/// An element that a kernel leaves with different values.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Element {
    /// The name of the pointer argument or of its buffer.
    pub argument: String,
    /// From where that points.
    pub index: i64,
    pub ty: ElementType,
    /// Its bits after each version.
    pub values: [u64; 2],
    /// The last to store it.
    pub work_item: Option<WorkItem>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct WorkItem {
    pub workgroup_id: [u32; 3],
    pub local_id: [u32; 3],
}

/// Such as `out[5] (f32): 1.5 before, -1.5 after, from work-item (5, 0, 0) of workgroup (0, 0, 0)`.
impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [before, after] = self.values.map(|bits| self.ty.show(bits));
        write!(f, "{}[{}] ({}): {before} before, {after} after", self.argument, self.index, self.ty)?;
        let Some(WorkItem { workgroup_id: [a, b, c], local_id: [x, y, z] }) = self.work_item else { return Ok(()) };
        write!(f, ", from work-item ({x}, {y}, {z}) of workgroup ({a}, {b}, {c})")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_read_and_shown_by_their_type() {
        for (ty, text, bits) in [(I8, "-2", 0xfe), (U16, "65535", 0xffff), (Bf16, "1.5", 0x3fc0), (F16, "1.5", 0x3e00)]
        {
            assert_eq!((ty.parse(text), ty.show(bits), ty.to_string().parse()), (Some(bits), text.to_owned(), Ok(ty)));
        }
        assert_eq!([I8.parse("128"), U32.parse("-1"), U8.parse("0x100"), I32.parse("1.5")], [None; 4]);
    }
}
