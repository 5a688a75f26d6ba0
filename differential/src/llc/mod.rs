//! LLVM's `llc` as a child process: one of its passes as a [`Pass`](crate::Pass), or its whole pipeline.

mod child;
mod diagnosis;
mod dump;
mod ends;
mod family;
mod flags;
mod instances;
mod ir_dump;
mod ir_passes;
mod ir_text;
mod lds_places;
mod lit;
mod output;
mod pass;
mod pipeline;
mod program;
mod recording;
mod run_line;
mod snapshots;
mod stream;
mod untrusted;

pub use child::stop_all;
pub use diagnosis::LlcFailure;
pub(crate) use ends::{Breakdown, Ends};
pub use flags::LlcFlags;
#[doc(hidden)]
pub use instances::without_instance;
pub use ir_text::defined_functions;
pub use pass::LlcPass;
pub use pipeline::{Pipeline, PipelineInput, Step};
pub use program::{Llc, LlcError};
pub use run_line::{RunLine, Skipped, run_lines};
