//! Processors. Each is a row of a table, and code asks it for a feature, never for its name or generation.

mod features;
mod processors;
mod selected;
mod spelling;
mod switches;

pub use features::Features;
pub use processors::{BufferRules, Generation, SumRules, WaveSize};
pub use selected::Target;
pub use spelling::{UnsupportedTarget, processor_of_triple, split_target_id, stated_in};
pub use switches::Switches;
