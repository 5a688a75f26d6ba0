//! Matrix instructions, which compute `D = A * B + C` over the registers of all lanes: MFMA and SMFMAC on gfx9, WMMA
//! and SWMMAC from gfx11 on.

pub(super) mod opcodes;
mod row;
mod table;

pub use row::{MatrixFamily, MatrixRow, Number};
pub use table::MatrixOp;
