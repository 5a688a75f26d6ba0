//! Registers, as the generator of machine code knows them.

use std::fmt;

use wavecheck_isa::valu::Kind;
use wavecheck_isa::{Features, PhysReg, RegFile, SubReg, Target, WaveSize};

use crate::masks::Masks;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Class {
    V32,
    V64,
    V128,
    S32,
    S64,
    S128,
    /// A bit for each lane.
    Mask(WaveSize),
}

impl Class {
    pub fn of(file: RegFile, bits: u32) -> Self {
        let classes =
            if file.is_vector() { [Self::V32, Self::V64, Self::V128] } else { [Self::S32, Self::S64, Self::S128] };
        classes[usize::from(bits > 32) + usize::from(bits > 64)]
    }

    pub fn file(self) -> RegFile {
        if matches!(self, Self::V32 | Self::V64 | Self::V128) { RegFile::Vgpr } else { RegFile::Sgpr }
    }

    pub fn dwords(self) -> u32 {
        match self {
            Self::V32 | Self::S32 => 1,
            Self::V64 | Self::S64 => 2,
            Self::Mask(wave) => wave.lanes() / 32,
            Self::V128 | Self::S128 => 4,
        }
    }

    /// The scalar classes are narrow enough for every operand.
    pub fn name(self, target: Target) -> &'static str {
        match self {
            Self::V32 => "vgpr_32",
            Self::V64 if target.has(Features::ALIGNED_VGPRS) => "vreg_64_align2",
            Self::V64 => "vreg_64",
            Self::V128 if target.has(Features::ALIGNED_VGPRS) => "vreg_128_align2",
            Self::V128 => "vreg_128",
            Self::S32 => "sreg_32",
            Self::S64 => "sgpr_64",
            Self::Mask(_) => Masks::of(target).class,
            Self::S128 => "sgpr_128",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Name {
    Virtual(u32, Option<SubReg>),
    Physical(PhysReg),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct MachineValue {
    pub name: Name,
    pub class: Class,
}

impl MachineValue {
    pub const fn physical(register: PhysReg, class: Class) -> Self {
        Self { name: Name::Physical(register), class }
    }

    pub fn as_physical(self) -> Option<PhysReg> {
        match self.name {
            Name::Physical(register) => Some(register),
            Name::Virtual(..) => None,
        }
    }

    pub fn is_whole(self) -> bool {
        !matches!(self.name, Name::Virtual(_, Some(_)))
    }

    /// The part at this index, when a whole value is cut into parts of this class.
    pub fn part(self, class: Class, index: u32) -> Self {
        let (first, dwords) = (index * class.dwords(), class.dwords());
        let name = match self.name {
            Name::Virtual(number, _) => Name::Virtual(number, Some(SubReg::dwords(first, dwords))),
            Name::Physical(whole) => {
                Name::Physical(PhysReg::tuple(whole.file(), whole.first().index() + first as u16, dwords as u8))
            }
        };
        Self { name, class }
    }

    pub fn definition(self, class_name: &str) -> String {
        if self.as_physical().is_some() { self.to_string() } else { format!("{self}:{class_name}") }
    }
}

impl fmt::Display for MachineValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.name {
            Name::Virtual(number, None) => write!(f, "%{number}"),
            Name::Virtual(number, Some(part)) => write!(f, "%{number}.{part}"),
            Name::Physical(register) => register.fmt(f),
        }
    }
}

pub(super) const I32: Kind = Kind::Int(32);
