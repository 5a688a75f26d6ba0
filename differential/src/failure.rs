//! Why a pass gave no result.

/// Why a pass gave no new version of a function. Each holds the pass's own words.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PassFailure {
    /// It declined the function, with a diagnostic.
    #[error("{0}")]
    Refused(String),
    /// It died, or wrote something that is not MIR.
    #[error("{0}")]
    Crashed(String),
    /// It was stopped for taking too long or writing too much.
    #[error("{0}")]
    RanAway(String),
}

impl PassFailure {
    /// The pass's words up to any instruction that it quotes, which like failures share.
    pub fn gist(&self) -> &str {
        let (Self::Refused(words) | Self::Crashed(words) | Self::RanAway(words)) = self;
        words.split(['%', '$']).next().unwrap_or_default().trim_end_matches([' ', ':'])
    }

    /// That of a GlobalISel pass that does not say why it gave up.
    pub(crate) fn failed_selection() -> Self {
        Self::Refused("the pass set failedISel".to_owned())
    }

    pub(crate) fn failed_allocation() -> Self {
        Self::Refused("the pass ran out of registers".to_owned())
    }
}
