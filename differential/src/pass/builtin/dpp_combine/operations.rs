//! The VOP1 and VOP2 operations that the combiner knows.

use wavecheck_isa::valu::{Encoding, Kind, Signature};

pub(super) struct Operation {
    pub name: &'static str,
    shape: Shape,
    /// The operation that gives the same result from swapped sources.
    pub commuted: Option<&'static str>,
    /// A first source with which the result is the second source, in all 32 bits and whatever it holds.
    ///
    /// A 24-bit multiply and the 16-bit operations lose high bits, and floats flush denormals and quiet NaNs, so they
    /// have none.
    pub identity: Option<u32>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Shape {
    Unary(Kind, Kind),
    Binary(Kind),
    /// Integers, with a clamp bit in the long form.
    Saturating(Kind),
    CarryOut,
    CarryInOut,
}

const I16: Kind = Kind::Int(16);
const I32: Kind = Kind::Int(32);
const F16: Kind = Kind::Float(16);
const F32: Kind = Kind::Float(32);

const fn plain(name: &'static str, shape: Shape) -> Operation {
    Operation { name, shape, commuted: None, identity: None }
}

const fn swaps(name: &'static str, shape: Shape, commuted: &'static str) -> Operation {
    Operation { commuted: Some(commuted), ..plain(name, shape) }
}

const fn commutes(name: &'static str, shape: Shape) -> Operation {
    swaps(name, shape, name)
}

const fn monoid(name: &'static str, shape: Shape, identity: u32) -> Operation {
    Operation { identity: Some(identity), ..commutes(name, shape) }
}

const OPERATIONS: &[Operation] = {
    use Shape::{Binary, CarryInOut, CarryOut, Saturating, Unary};
    &[
        plain("V_MOV_B32", Unary(I32, I32)),
        plain("V_NOT_B32", Unary(I32, I32)),
        plain("V_BFREV_B32", Unary(I32, I32)),
        plain("V_FFBH_U32", Unary(I32, I32)),
        plain("V_FFBH_I32", Unary(I32, I32)),
        plain("V_FFBL_B32", Unary(I32, I32)),
        plain("V_CEIL_F32", Unary(F32, F32)),
        plain("V_FLOOR_F32", Unary(F32, F32)),
        plain("V_TRUNC_F32", Unary(F32, F32)),
        plain("V_RNDNE_F32", Unary(F32, F32)),
        plain("V_FRACT_F32", Unary(F32, F32)),
        plain("V_RCP_F32", Unary(F32, F32)),
        plain("V_RSQ_F32", Unary(F32, F32)),
        plain("V_SQRT_F32", Unary(F32, F32)),
        plain("V_EXP_F32", Unary(F32, F32)),
        plain("V_LOG_F32", Unary(F32, F32)),
        plain("V_CVT_F32_I32", Unary(F32, I32)),
        plain("V_CVT_F32_U32", Unary(F32, I32)),
        plain("V_CVT_I32_F32", Unary(I32, F32)),
        plain("V_CVT_U32_F32", Unary(I32, F32)),
        monoid("V_AND_B32", Binary(I32), u32::MAX),
        monoid("V_OR_B32", Binary(I32), 0),
        monoid("V_XOR_B32", Binary(I32), 0),
        monoid("V_MIN_U32", Binary(I32), u32::MAX),
        monoid("V_MAX_U32", Binary(I32), 0),
        monoid("V_MIN_I32", Binary(I32), i32::MAX as u32),
        monoid("V_MAX_I32", Binary(I32), i32::MIN as u32),
        monoid("V_ADD_U32", Saturating(I32), 0),
        plain("V_SUB_U32", Saturating(I32)),
        swaps("V_SUBREV_U32", Saturating(I32), "V_SUB_U32"),
        monoid("V_ADD_CO_U32", CarryOut, 0),
        plain("V_SUB_CO_U32", CarryOut),
        swaps("V_SUBREV_CO_U32", CarryOut, "V_SUB_CO_U32"),
        commutes("V_ADDC_U32", CarryInOut),
        plain("V_SUBB_U32", CarryInOut),
        swaps("V_SUBBREV_U32", CarryInOut, "V_SUBB_U32"),
        commutes("V_MUL_U32_U24", Saturating(I32)),
        commutes("V_MUL_I32_I24", Saturating(I32)),
        commutes("V_MUL_HI_U32_U24", Binary(I32)),
        commutes("V_MUL_HI_I32_I24", Binary(I32)),
        commutes("V_ADD_U16", Saturating(I16)),
        plain("V_SUB_U16", Saturating(I16)),
        swaps("V_SUBREV_U16", Saturating(I16), "V_SUB_U16"),
        commutes("V_MUL_LO_U16", Binary(I16)),
        commutes("V_MIN_U16", Binary(I16)),
        commutes("V_MAX_U16", Binary(I16)),
        commutes("V_MIN_I16", Binary(I16)),
        commutes("V_MAX_I16", Binary(I16)),
        commutes("V_ADD_F32", Binary(F32)),
        swaps("V_SUB_F32", Binary(F32), "V_SUBREV_F32"),
        swaps("V_SUBREV_F32", Binary(F32), "V_SUB_F32"),
        commutes("V_MUL_F32", Binary(F32)),
        plain("V_MIN_F32", Binary(F32)),
        plain("V_MAX_F32", Binary(F32)),
        commutes("V_ADD_F16", Binary(F16)),
        swaps("V_SUB_F16", Binary(F16), "V_SUBREV_F16"),
        swaps("V_SUBREV_F16", Binary(F16), "V_SUB_F16"),
        commutes("V_MUL_F16", Binary(F16)),
    ]
};

impl Operation {
    pub fn named(name: &str) -> Option<&'static Self> {
        OPERATIONS.iter().find(|operation| operation.name == name)
    }

    /// Whether DPP permutes the first source. On the reversed integer operations the hardware permutes the second.
    pub fn permutes_first_source(&self) -> bool {
        matches!(self.shape, Shape::Unary(..) | Shape::Binary(Kind::Float(_))) || !self.name.contains("REV")
    }

    pub fn signature(&self) -> Signature {
        let mut signature = match self.shape {
            Shape::Unary(result, source) => Signature::new(Encoding::Short, result, &[source]),
            Shape::Binary(kind) | Shape::Saturating(kind) => Signature::new(Encoding::Short, kind, &[kind, kind]),
            Shape::CarryOut => Signature::new(Encoding::Short, I32, &[I32, I32]),
            Shape::CarryInOut => Signature::new(Encoding::Short, I32, &[I32, I32, Kind::BIT]),
        };
        signature.carry_out = matches!(self.shape, Shape::CarryOut | Shape::CarryInOut);
        signature.clamp |= signature.carry_out || matches!(self.shape, Shape::Saturating(_));
        signature
    }
}
