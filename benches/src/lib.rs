//! The code that the benchmarks time: `cargo bench -p wavecheck-benches`.

pub mod floor;
pub mod growth;
pub mod instructions;
pub mod launch;
pub mod loops;
pub mod straight;
