//! Versions of LLVM.

/// The major version of LLVM whose operand layouts a file uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Dialect(pub u32);

impl Dialect {
    pub const LLVM_15: Self = Self(15);
    pub const LLVM_19: Self = Self(19);
    pub const LLVM_22: Self = Self(22);
    pub const ALL: [Self; 3] = [Self::LLVM_15, Self::LLVM_19, Self::LLVM_22];

    /// The source modifier bit that sign-extends an SDWA operand.
    pub fn sdwa_sign_extend(self) -> i64 {
        if self.0 >= 21 { 16 } else { 1 }
    }
}
