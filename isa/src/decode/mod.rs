//! What an instruction's operands mean.

mod assembly;
mod fields;
mod image;
mod kept;

pub use assembly::{Assembly, AssemblyOutput};
pub use fields::{DecodeError, Decoded};
pub use image::{AddressPacking, Dimension, Image, ImageForm};
pub use kept::KeptRegisters;
