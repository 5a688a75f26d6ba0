//! Processors. Each is a row of a table, and code asks it for a feature, never for its name or generation.

mod features;
mod processors;
mod selected;

pub use features::Features;
pub use processors::{BufferRules, Generation, WaveSize};
pub use selected::{Target, UnsupportedTarget};
