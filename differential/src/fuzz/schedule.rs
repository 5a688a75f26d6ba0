//! Which cases a campaign runs, and in what order.

use std::str::FromStr;
use std::time::{Duration, Instant};

/// When a campaign ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Limit {
    /// After the cases below this number, which the shards divide between them.
    Cases(u64),
    /// No batch starts after this long. The mismatches at hand are still reduced.
    Time(Duration),
}

impl Limit {
    /// Whether the time is up, for a campaign that began at `start`.
    pub(super) fn is_over(self, start: Instant) -> bool {
        matches!(self, Self::Time(limit) if start.elapsed() >= limit)
    }
}

/// One of several parts of a campaign that have no case in common. It is written `I/N`, and counts from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Deserialize, serde::Serialize)]
#[serde(into = "String", try_from = "String")]
pub struct Shard {
    index: u32,
    count: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a shard is I/N, with I from 1 to N, such as 2/8")]
#[non_exhaustive]
pub struct ShardError;

impl Shard {
    pub const WHOLE: Self = Self { index: 0, count: 1 };

    /// How many shards the whole has.
    pub fn count(self) -> u32 {
        self.count
    }

    /// Whether the piece of work with this number, from 0, is this shard's.
    pub fn owns(self, number: u64) -> bool {
        number % u64::from(self.count) == u64::from(self.index)
    }

    /// This one and the others of the same whole, in order.
    pub fn siblings(self) -> impl Iterator<Item = Self> {
        (0..self.count).map(move |index| Self { index, ..self })
    }
}

impl std::fmt::Display for Shard {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}/{}", self.index + 1, self.count)
    }
}

impl From<Shard> for String {
    fn from(shard: Shard) -> Self {
        shard.to_string()
    }
}

impl TryFrom<String> for Shard {
    type Error = ShardError;

    fn try_from(text: String) -> Result<Self, ShardError> {
        text.parse()
    }
}

impl FromStr for Shard {
    type Err = ShardError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers = text.split_once('/').and_then(|(number, count)| number.parse().ok().zip(count.parse().ok()));
        let (number, count): (u32, u32) =
            numbers.filter(|(number, count)| (1..=*count).contains(number)).ok_or(ShardError)?;
        Ok(Self { index: number - 1, count })
    }
}

/// That of its function.
pub(super) fn case_name(number: u64) -> String {
    format!("case{number}")
}

/// Cases for one pass.
pub(super) struct Batch {
    /// No other batch of any shard has it.
    pub number: u64,
    pub subject: usize,
    pub cases: Vec<u64>,
}

/// What goes round the shards.
#[derive(Clone, Copy)]
pub(super) enum Dealing {
    Cases,
    /// For cases that take their flags from their batch.
    Batches,
}

/// Case numbers go round the subjects. A batch has `size` cases.
pub(super) fn batches(
    subjects: usize,
    size: u64,
    dealing: Dealing,
    shard: Shard,
    limit: Limit,
) -> impl Iterator<Item = Batch> {
    let end = if let Limit::Cases(end) = limit { end } else { u64::MAX };
    let batch = move |sweep: u64, subject: usize| {
        let number = sweep * u64::from(shard.count) + u64::from(shard.index);
        let rounds = (0..size).map(|own| match dealing {
            Dealing::Cases => (sweep * size + own) * u64::from(shard.count) + u64::from(shard.index),
            Dealing::Batches => number * size + own,
        });
        let cases = rounds.map(|round| round * subjects as u64 + subject as u64).take_while(|&case| case < end);
        Batch { number, subject, cases: cases.collect() }
    };
    let sweeps = (0..).take_while(move |_| subjects > 0);
    let all = sweeps.flat_map(move |sweep| (0..subjects).map(move |subject| batch(sweep, subject)));
    all.take_while(|batch| !batch.cases.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shards_divide_the_cases_and_agree_on_their_subjects() {
        let cases = |shard: &str| {
            let batches = batches(3, 200, Dealing::Cases, shard.parse().unwrap(), Limit::Cases(2500));
            batches.flat_map(|batch| batch.cases.into_iter().map(move |case| (case, batch.subject))).collect::<Vec<_>>()
        };
        let mut together = ["1/3", "2/3", "3/3"].map(cases).concat();
        together.sort_unstable();
        assert_eq!(together, (0..2500).map(|case| (case, case as usize % 3)).collect::<Vec<_>>());
    }

    #[test]
    fn a_shard_lies_within_its_count() {
        for text in ["0/2", "3/2", "1/0", "1", "a/b", "-1/2"] {
            assert_eq!(text.parse::<Shard>(), Err(ShardError), "{text}");
        }
    }
}
