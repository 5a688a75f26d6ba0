//! Storage for one file's slots.

use std::ops::{Index, IndexMut};

use crate::micro::Slot;

/// A vector whose length is a power of two. Slots are masked, so an operation checks one bound for all its operands.
#[derive(Debug, Default)]
pub(super) struct Bank<T> {
    items: Vec<T>,
    mask: u32,
}

impl<T: Clone + Default> Bank<T> {
    /// The first `count` items, which are added if need be.
    pub fn first(&mut self, count: usize) -> &mut [T] {
        self.mask |= count.next_power_of_two() as u32 - 1;
        self.items.resize(self.mask as usize + 1, T::default());
        &mut self.items[..count]
    }
}

impl<T> Index<Slot> for Bank<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, slot: Slot) -> &T {
        &self.items[..=self.mask as usize][slot.masked(self.mask)]
    }
}

impl<T> IndexMut<Slot> for Bank<T> {
    #[inline(always)]
    fn index_mut(&mut self, slot: Slot) -> &mut T {
        &mut self.items[..=self.mask as usize][slot.masked(self.mask)]
    }
}
