//! What instructions do, against values worked out from AMD's manuals and LLVM's language reference.

mod buffer;
mod control;
mod cross_lane;
mod division;
mod ending;
mod layouts;
mod machine;
mod matrix;
mod memory;
mod programs;
mod rdna;
mod rounding;
mod table;
mod writer;
