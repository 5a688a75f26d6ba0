//! Physical registers.

use std::fmt;

use super::subreg::SubReg;
use crate::target::WaveSize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum RegFile {
    Sgpr,
    Vgpr,
    Agpr,
    /// The trap handler's scalar registers.
    Ttmp,
    /// EXEC, VCC and the other registers that have names instead of numbers.
    Special,
}

impl RegFile {
    const NUMBERED: [(Self, &str, u16); 4] =
        [(Self::Sgpr, "sgpr", 106), (Self::Vgpr, "vgpr", 256), (Self::Agpr, "agpr", 256), (Self::Ttmp, "ttmp", 16)];

    /// Whether each lane has a value of its own.
    pub fn is_vector(self) -> bool {
        matches!(self, Self::Vgpr | Self::Agpr)
    }
}

/// One dword of a physical register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Unit {
    file: RegFile,
    index: u16,
}

impl Unit {
    pub fn file(self) -> RegFile {
        self.file
    }

    pub fn index(self) -> u16 {
        self.index
    }

    /// The dword after this one in its file.
    pub fn next(self) -> Self {
        Self { index: self.index + 1, ..self }
    }
}

impl From<Unit> for PhysReg {
    fn from(first: Unit) -> Self {
        Self { first, dwords: 1, half: None }
    }
}

impl fmt::Display for Unit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        PhysReg::from(*self).fmt(f)
    }
}

/// Consecutive dwords of one file, or half of one dword.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PhysReg {
    first: Unit,
    dwords: u8,
    half: Option<Half>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Half {
    Low,
    High,
}

/// Each special register with its size in dwords. A register owns four unit numbers.
const SPECIALS: &[(&str, u8)] = &[
    ("exec", 2),
    ("vcc", 2),
    ("scc", 1),
    ("m0", 1),
    ("mode", 1),
    ("private_rsrc_reg", 4),
    ("sp_reg", 1),
    ("fp_reg", 1),
    ("src_shared_base", 2),
    ("src_private_base", 2),
    ("flat_scr", 2),
    ("src_shared_limit", 2),
    ("src_private_limit", 2),
    ("xnack_mask", 2),
    ("tba", 2),
    ("tma", 2),
    ("pc_reg", 2),
    ("src_flat_scratch_base", 2),
    ("sgpr_null", 1),
    ("sgpr_null64", 2),
    ("lds_direct", 1),
    ("src_vccz", 1),
    ("src_execz", 1),
    ("src_scc", 1),
    ("src_pops_exiting_wave_id", 1),
    ("asynccnt", 1),
    ("tensorcnt", 1),
];

impl PhysReg {
    pub const EXEC: Self = Self::special(0);
    pub const VCC: Self = Self::special(1);
    pub const SCC: Self = Self::special(2);
    pub const M0: Self = Self::special(3);
    pub const MODE: Self = Self::special(4);
    /// The compiler's stand-in for the scratch descriptor, until it picks registers.
    pub const PRIVATE_RSRC: Self = Self::special(5);
    /// The compiler's stand-in for the stack pointer.
    pub const SP: Self = Self::special(6);
    /// The compiler's stand-in for the frame pointer.
    pub const FP: Self = Self::special(7);
    pub const SHARED_BASE: Self = Self::special(8);
    pub const PRIVATE_BASE: Self = Self::special(9);
    pub const FLAT_SCRATCH: Self = Self::special(10);

    /// These read as zero, and drop what is written.
    #[doc(hidden)]
    pub const NULLS: [Self; 2] = [Self::special(18), Self::special(19)];

    const fn special(position: usize) -> Self {
        Self::tuple(RegFile::Special, position as u16 * 4, SPECIALS[position].1)
    }

    pub const fn tuple(file: RegFile, index: u16, dwords: u8) -> Self {
        Self { first: Unit { file, index }, dwords, half: None }
    }

    pub const fn sgpr(index: u16) -> Self {
        Self::tuple(RegFile::Sgpr, index, 1)
    }

    pub const fn vgpr(index: u16) -> Self {
        Self::tuple(RegFile::Vgpr, index, 1)
    }

    /// Reads a name without its `$`, such as `vgpr0_vgpr1` or `vcc_lo`.
    pub fn from_name(name: &str) -> Option<Self> {
        for (suffix, half) in [("_lo16", Half::Low), ("_hi16", Half::High)] {
            if let Some(whole) = name.strip_suffix(suffix) {
                let whole = Self::from_dword_name(whole).filter(|whole| whole.dwords == 1)?;
                return Some(Self { half: Some(half), ..whole });
            }
        }
        Self::from_dword_name(name)
    }

    fn from_dword_name(name: &str) -> Option<Self> {
        Self::numbered(name).or_else(|| {
            SPECIALS.iter().enumerate().find_map(|(position, &(special, dwords))| {
                let whole = Self::special(position);
                match (name.strip_prefix(special)?, dwords) {
                    ("", _) => Some(whole),
                    ("_lo", 2) => Some(whole.first.into()),
                    ("_hi", 2) => Some(whole.first.next().into()),
                    _ => None,
                }
            })
        })
    }

    fn numbered(name: &str) -> Option<Self> {
        let (file, prefix, count) = RegFile::NUMBERED.into_iter().find(|(_, prefix, _)| name.starts_with(prefix))?;
        let mut indices = name.split('_').map(|part| part.strip_prefix(prefix)?.parse::<u16>().ok());
        let first = indices.next()??;
        let mut dwords = 1;
        for index in indices {
            if dwords >= 32 || index?.checked_sub(first)? != u16::from(dwords) {
                return None;
            }
            dwords += 1;
        }
        (first <= count - u16::from(dwords).min(count)).then_some(Self::tuple(file, first, dwords))
    }

    pub fn file(self) -> RegFile {
        self.first.file
    }

    pub const fn first(self) -> Unit {
        self.first
    }

    pub fn units(self) -> impl DoubleEndedIterator<Item = Unit> + ExactSizeIterator {
        (0..u16::from(self.dwords)).map(move |offset| Unit { index: self.first.index + offset, ..self.first })
    }

    /// The bits of its units that the register covers.
    pub fn extent(self) -> SubReg {
        match self.half {
            None => SubReg::dwords(0, self.dwords.into()),
            Some(Half::Low) => SubReg::LO16,
            Some(Half::High) => SubReg::HI16,
        }
    }

    /// The part of EXEC or VCC that is a lane mask.
    #[doc(hidden)]
    pub fn mask_part(self, wave: WaveSize) -> Self {
        Self { dwords: (wave.lanes() / 32) as u8, ..self }
    }

    pub fn overlaps(self, other: Self) -> bool {
        let end = |register: Self| register.first.index + u16::from(register.dwords);
        self.file() == other.file() && self.first.index < end(other) && other.first.index < end(self)
    }
}

/// Prints the name with its `$`.
impl fmt::Display for PhysReg {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some((_, prefix, _)) = RegFile::NUMBERED.iter().find(|(file, ..)| *file == self.file()) {
            for (position, unit) in self.units().enumerate() {
                write!(f, "{}{prefix}{}", if position == 0 { '$' } else { '_' }, unit.index)?;
            }
        } else {
            let (name, dwords) = SPECIALS.get(usize::from(self.first.index / 4)).ok_or(fmt::Error)?;
            match (self.dwords == *dwords, dwords, self.first.index % 4) {
                (true, ..) => write!(f, "${name}")?,
                (false, 2, 0) => write!(f, "${name}_lo")?,
                (false, 2, _) => write!(f, "${name}_hi")?,
                (false, _, part) => write!(f, "${name}.sub{part}")?,
            }
        }
        match self.half {
            Some(Half::Low) => f.write_str("_lo16"),
            Some(Half::High) => f.write_str("_hi16"),
            None => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn register_names_survive_printing() {
        for name in ["vgpr255", "sgpr4_sgpr5_sgpr6", "vcc", "vcc_hi", "exec_lo", "m0", "agpr3_lo16", "sgpr_null"] {
            assert_eq!(PhysReg::from_name(name).unwrap().to_string(), format!("${name}"));
        }
        assert_eq!(PhysReg::from_name("src_private_base"), Some(PhysReg::PRIVATE_BASE));
        assert_eq!(PhysReg::NULLS.map(|null| null.to_string()), ["$sgpr_null", "$sgpr_null64"]);
    }

    #[test]
    fn impossible_registers_are_refused() {
        for name in ["vgpr256", "vgpr0_vgpr2", "vgpr0_sgpr1", "sgpr", "m0_hi", "vcc_lo16", "vgpr65535_vgpr0"] {
            assert_eq!(PhysReg::from_name(name), None, "{name}");
        }
    }
}
