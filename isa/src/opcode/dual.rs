//! VOPD, which issues two vector operations at once: `V_DUAL_MOV_B32_e32_X_ADD_U32_e32_gfx11`.

use super::descriptor::Layouts;
use super::operation::Operation;
use super::table::Table;
use super::vector::VectorFloat::*;
use super::vector::VectorInt::*;
use super::vector::VectorOp::{self, Float, Int, Packed};
use super::vector::VectorPacked::*;
use crate::target::Features as F;
use crate::valu::Kind;

const IN_EITHER_PLACE: [VectorOp; 14] = [
    Int(V_MOV_B32),
    Int(V_CNDMASK_B32),
    Float(V_ADD_F32),
    Float(V_SUB_F32),
    Float(V_SUBREV_F32),
    Float(V_MUL_F32),
    Float(V_MUL_LEGACY_F32),
    Float(V_FMAC_F32),
    Float(V_FMAAK_F32),
    Float(V_FMAMK_F32),
    Float(V_MIN_F32),
    Float(V_MAX_F32),
    Packed(V_DOT2C_F32_F16),
    Packed(V_DOT2C_F32_BF16),
];

const ONLY_SECOND: [VectorOp; 3] = [Int(V_ADD_U32), Int(V_AND_B32), Int(V_LSHLREV_B32)];

const GFX11: F = F::GFX11_OPCODES.union(F::BEFORE_GFX12);
/// LLVM 15 knows only one, and does not name it.
const GENERATIONS: [(&str, F); 3] = [("_gfx11", GFX11), ("_gfx12", F::GFX12_OPCODES), ("", GFX11)];

pub(super) fn add(table: &mut Table) {
    let spell =
        |op: VectorOp| format!("{}{}", op.name().trim_start_matches("V_"), op.row().signature().forms()[0].suffix());
    let sources = |op: VectorOp| op.row().sources.iter().filter(|&&kind| kind != Kind::BIT).count();
    for first in IN_EITHER_PLACE {
        for second in IN_EITHER_PLACE.into_iter().chain(ONLY_SECOND) {
            let name = format!("V_DUAL_{}_X_{}", spell(first), spell(second));
            for (generation, requires) in GENERATIONS {
                table
                    .add([&name, generation].concat(), Operation::Dual([first, second]))
                    .gives(2)
                    .laid_out(Layouts::Sources(sources(first) + sources(second)))
                    .needs(requires | F::WAVE32);
            }
        }
    }
}
