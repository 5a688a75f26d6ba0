//! Turning a value of an enum into a constant.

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
pub(super) use specialized_enum;
