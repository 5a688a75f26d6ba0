//! The primitives that every instruction is built from, each as a pure function of one lane.

/// Defines an enum, and a macro that repeats a body for each variant with that variant as a constant. A loop in the body
/// is then compiled without a branch. The first argument is a `$`, which a macro cannot otherwise write.
macro_rules! specialized_enum {
    ($d:tt $(#[$doc:meta])* $enum:ident, $with:ident: $($(#[$variant_doc:meta])* $variant:ident)*) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum $enum {
            $($(#[$variant_doc])* $variant,)*
        }

        impl $enum {
            #[allow(dead_code, reason = "only tests go through some of these enums")]
            pub const ALL: &[Self] = &[$(Self::$variant),*];
        }

        macro_rules! $with {
            ($d value:expr, $d op:ident => $d body:expr) => {
                match $d value {
                    $($enum::$variant => {
                        const $d op: $enum = $enum::$variant;
                        $d body
                    })*
                }
            };
        }
        pub(crate) use $with;
    };
}

mod buffer;
mod float;
pub(crate) mod float_bits;
mod fusion;
mod int;
mod opaque;
mod packed;
pub(crate) mod scaling;
mod shuffle;

pub(crate) use buffer::{BufferAccess, BufferMode};
pub(crate) use float::{
    Double, Encoding, FloatOp, FlushedSingle, Format, Half, HostFloat, Relation, Single, Test, Word,
};
pub(crate) use fusion::{Fusion, with_fusion};
pub(crate) use int::{IntFunction, IntOp, with_int_op};
pub(crate) use opaque::{Eval, Opaque};
pub(crate) use packed::{PackedFloat, PackedInt, both_halves, with_packed_float, with_packed_int};
pub(crate) use shuffle::{Chunk, Permutation, Shuffle, Sources};
