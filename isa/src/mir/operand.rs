//! Operands.

use bitvec::vec::BitVec;

use crate::predicate::{FloatPredicate, IntPredicate};
use crate::register::{PhysReg, SubReg};

/// A virtual register: its number, or for a named one its order of appearance after [`VReg::FIRST_NAMED`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct VReg(pub u32);

impl VReg {
    pub const FIRST_NAMED: Self = Self(1 << 31);
    /// The highest number that the reader accepts, which leaves room for new registers.
    pub const LAST_NUMBERED: Self = Self(1 << 30);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Register {
    Virtual(VReg),
    Physical(PhysReg),
    /// `$noreg`.
    None,
}

impl From<VReg> for Register {
    fn from(register: VReg) -> Self {
        Self::Virtual(register)
    }
}

impl From<PhysReg> for Register {
    fn from(register: PhysReg) -> Self {
        Self::Physical(register)
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct RegFlags: u16 {
        /// Set on every result, those before `=` too.
        const DEF = 1 << 0;
        const IMPLICIT = 1 << 1;
        const DEAD = 1 << 2;
        const KILLED = 1 << 3;
        const UNDEF = 1 << 4;
        const INTERNAL = 1 << 5;
        const EARLY_CLOBBER = 1 << 6;
        const DEBUG_USE = 1 << 7;
        const RENAMABLE = 1 << 8;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct RegOperand {
    pub register: Register,
    pub subreg: Option<SubReg>,
    pub flags: RegFlags,
    /// The position of the result that `(tied-def N)` names.
    pub tied_def: Option<u16>,
}

impl RegOperand {
    pub fn new(register: impl Into<Register>, flags: RegFlags) -> Self {
        Self { register: register.into(), subreg: None, flags, tied_def: None }
    }

    pub fn is_def(&self) -> bool {
        self.flags.contains(RegFlags::DEF)
    }

    pub fn as_virtual(&self) -> Option<VReg> {
        match self.register {
            Register::Virtual(register) => Some(register),
            _ => None,
        }
    }

    pub fn as_physical(&self) -> Option<PhysReg> {
        match self.register {
            Register::Physical(register) => Some(register),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BlockId(pub u32);

/// `%stack.N` or `%fixed-stack.N`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum FrameIndex {
    Stack(u32),
    Fixed(u32),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Operand {
    Register(RegOperand),
    Immediate(i64),
    /// `i24 -5`: as many bits as the type has, in two's complement.
    Integer(BitVec<u32>),
    /// `half`, `float` or `double`, as the bit pattern of a float that is `width` bits wide.
    Float {
        width: u32,
        bits: u64,
    },
    Block(BlockId),
    /// `%subreg.sub0`.
    SubReg(SubReg),
    Frame(FrameIndex),
    /// `@name`, or with `external` set `&name`. The name is unquoted; `flags` is the text in `target-flags(..)`.
    Symbol {
        name: String,
        external: bool,
        offset: i64,
        flags: Option<String>,
    },
    /// `intrinsic(@llvm.name)`, without the `@`.
    Intrinsic(String),
    IntPredicate(IntPredicate),
    FloatPredicate(FloatPredicate),
    /// `None` is an `undef` element.
    ShuffleMask(Vec<Option<u32>>),
    /// Register masks, metadata, block addresses and the like, as written.
    Other(String),
}

impl Operand {
    pub fn as_register(&self) -> Option<&RegOperand> {
        match self {
            Self::Register(register) => Some(register),
            _ => None,
        }
    }

    pub fn as_immediate(&self) -> Option<i64> {
        match self {
            Self::Immediate(value) => Some(*value),
            _ => None,
        }
    }
}

impl From<RegOperand> for Operand {
    fn from(register: RegOperand) -> Self {
        Self::Register(register)
    }
}
