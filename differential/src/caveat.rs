//! What a verdict does not cover.

use wavecheck_sim::UnknownFunction;

use crate::difference::WaveRace;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
#[non_exhaustive]
pub enum Caveat {
    /// Its inputs were compared, but not what it does, nor the memory that it may read or write.
    #[error("{0} is taken for an unknown function")]
    UnknownFunction(UnknownFunction),
    /// Part of the job of the pass.
    #[error("nothing checks {0}")]
    Unchecked(&'static str),
    #[error("trials were dropped because in the first version {0}")]
    Race(WaveRace),
}
