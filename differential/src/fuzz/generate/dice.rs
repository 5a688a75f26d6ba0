//! Random choices.

use std::cell::RefCell;
use std::ops::RangeInclusive;

/// Rolls through a shared reference, so that a roll can be an argument of a method that writes code.
pub(in crate::fuzz) struct Dice(RefCell<fastrand::Rng>);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(seed).into())
    }

    pub fn bits(&self) -> u64 {
        self.0.borrow_mut().u64(..)
    }

    pub fn between(&self, range: RangeInclusive<u32>) -> u32 {
        self.0.borrow_mut().u32(range)
    }

    pub fn below(&self, end: u32) -> u32 {
        self.between(0..=end.saturating_sub(1))
    }

    pub fn percent(&self, chance: u32) -> bool {
        self.below(100) < chance
    }

    /// `items` must not be empty.
    pub fn pick<T: Copy>(&self, items: &[T]) -> T {
        items[self.below(items.len() as u32) as usize]
    }

    /// Prefers the last items.
    pub fn recent<T: Copy>(&self, items: &[T]) -> Option<T> {
        let roll = || self.below(items.len() as u32);
        items.get(roll().max(roll()) as usize).copied()
    }

    /// The weights must not all be zero.
    pub fn weighted<T: Copy>(&self, items: &[(T, u32)]) -> T {
        let (roll, mut sum) = (self.below(items.iter().map(|item| item.1).sum()), 0);
        let passed = items.iter().take_while(|(_, weight)| {
            sum += weight;
            sum <= roll
        });
        items[passed.count()].0
    }

    /// Makes from one to three changes, each at one of so many places. `change` gives `None` where it cannot.
    pub fn change_a_few(&self, places: usize, mut change: impl FnMut(usize) -> Option<()>) {
        const MOST_ATTEMPTS: u32 = 32;
        let mut wanted = self.between(1..=3);
        for _ in 0..MOST_ATTEMPTS {
            if change(self.below(places as u32) as usize).is_some() {
                wanted -= 1;
            }
            if wanted == 0 {
                break;
            }
        }
    }

    /// Each of the words with this chance, and a space after it.
    pub fn some_of(&self, words: &[&str], chance: u32) -> String {
        words.iter().filter(|_| self.percent(chance)).flat_map(|word| [word, " "]).collect()
    }
}
