//! What the tables share.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sign {
    Unsigned,
    Signed,
}

/// Of a dword, or of a packed operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Half {
    Low,
    High,
}

impl Half {
    pub const BOTH: [Self; 2] = [Self::Low, Self::High];

    /// Its first bit in a dword.
    pub fn offset(self) -> u32 {
        match self {
            Self::Low => 0,
            Self::High => 16,
        }
    }
}

/// Defines an enum with a variant for each row of a table, named as the opcode is.
macro_rules! operations {
    ($(#[$doc:meta])* $enum:ident: $row:ty { $($(#[$variant_doc:meta])* $name:ident => $value:expr,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[allow(non_camel_case_types, reason = "a search for an opcode should find it")]
        pub enum $enum {
            $($(#[$variant_doc])* $name,)*
        }

        impl $enum {
            /// Each operation with its name.
            pub const ALL: &[(Self, &str)] = &[$((Self::$name, stringify!($name))),*];

            pub fn name(self) -> &'static str {
                Self::ALL[self as usize].1
            }

            pub fn row(self) -> &'static $row {
                static ROWS: &[$row] = &[$($value),*];
                &ROWS[self as usize]
            }
        }
    };
}
pub(super) use operations;
