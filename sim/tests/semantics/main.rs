//! What instructions do, against values worked out from AMD's manuals and LLVM's language reference.

mod buffer;
mod control;
mod cross_lane;
mod division;
mod ending;
mod layouts;
mod machine;
mod memory;
mod programs;
mod table;
mod writer;
