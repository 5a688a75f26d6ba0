//! Subregister indices.

use std::fmt;

/// A range of bits in a register, such as `sub2_sub3` or `hi16`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SubReg {
    offset: u32,
    bits: u32,
}

impl SubReg {
    pub(super) const LO16: Self = Self { offset: 0, bits: 16 };
    pub(super) const HI16: Self = Self { offset: 16, bits: 16 };

    pub const fn dwords(first: u32, count: u32) -> Self {
        Self { offset: first * 32, bits: count * 32 }
    }

    pub fn from_name(name: &str) -> Option<Self> {
        let dword = |part: &str| part.strip_prefix("sub")?.parse::<u32>().ok().filter(|&index| index < 32);
        let (mut parts, mut whole) = (name.split('_').peekable(), None::<Self>);
        // A range that has no name of its own is spelled as all its halves.
        while let Some(part) = parts.next() {
            let is_half = |part: &&str| matches!(*part, "lo16" | "hi16");
            let (index, half) = if is_half(&part) { (0, Some(part)) } else { (dword(part)?, parts.next_if(is_half)) };
            let next = Self {
                offset: index * 32 + if half == Some("hi16") { 16 } else { 0 },
                bits: if half.is_some() { 16 } else { 32 },
            };
            whole = Some(match whole {
                None => next,
                Some(whole) if whole.offset + whole.bits == next.offset => {
                    Self { bits: whole.bits + next.bits, ..whole }
                }
                Some(_) => return None,
            });
        }
        whole.filter(|whole| whole.bits == 16 || (whole.offset | whole.bits).is_multiple_of(32))
    }

    /// The subregister that LLVM's enumeration gives this number, if it is one dword or among the first few.
    pub fn from_number(number: i64) -> Option<Self> {
        // The gaps hold the wider indices that start at the same dword, and fewer of those fit near the end.
        const NUMBERS: [i64; 32] = [
            3, 11, 21, 31, 41, 51, 61, 71, 81, 91, 101, 111, 121, 131, 141, 151, 161, 171, 180, 189, 198, 207, 216,
            225, 234, 243, 251, 259, 266, 272, 277, 281,
        ];
        match number {
            1 => Some(Self::HI16),
            2 => Some(Self::LO16),
            4 => Some(Self::dwords(0, 2)),
            _ => NUMBERS.binary_search(&number).ok().map(|index| Self::dwords(index as u32, 1)),
        }
    }

    /// The position of the lowest bit.
    pub fn offset(self) -> u32 {
        self.offset
    }

    pub fn bits(self) -> u32 {
        self.bits
    }
}

impl fmt::Display for SubReg {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let first = self.offset / 32;
        if self.bits == 16 {
            if first > 0 {
                write!(f, "sub{first}_")?;
            }
            return f.write_str(if self.offset.is_multiple_of(32) { "lo16" } else { "hi16" });
        }
        write!(f, "sub{first}")?;
        (1..self.bits / 32).try_for_each(|offset| write!(f, "_sub{}", first + offset))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn subregisters_name_their_bits() {
        for (name, offset, bits) in [("sub0", 0, 32), ("sub2_sub3", 64, 64), ("hi16", 16, 16), ("sub1_lo16", 32, 16)] {
            let subreg = SubReg::from_name(name).unwrap();
            assert_eq!((subreg.offset(), subreg.bits(), subreg.to_string()), (offset, bits, name.to_owned()));
        }
        assert_eq!(SubReg::from_name("sub0_sub2"), None);
        assert_eq!(SubReg::from_name("sub1_lo16_sub1_hi16_sub2_lo16_sub2_hi16"), Some(SubReg::dwords(1, 2)));
    }
}
