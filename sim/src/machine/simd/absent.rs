//! What stands for x86's vector instructions on another host.

use crate::machine::lanes::{Lanes, Side, SideWords};
use crate::machine::permutation::Permutation;

/// No value has this type.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Absent {}

impl Absent {
    pub fn detect() -> Option<Self> {
        None
    }

    pub fn disguised(self, _: &SideWords) -> &SideWords {
        match self {}
    }

    pub fn permute(self, _: &Lanes, _: &Permutation, _: Side) -> SideWords {
        match self {}
    }

    pub fn map_halves(self, _: [&SideWords; 3], _: impl Fn(f32, f32, f32) -> f32) -> SideWords {
        match self {}
    }

    pub fn map_packed_halves(self, _: [&SideWords; 3], _: impl Fn(f32, f32, f32) -> f32) -> SideWords {
        match self {}
    }

    pub fn map_doubles(self, _: [&SideWords; 6], _: impl Fn(u64, u64, u64) -> u64) -> [SideWords; 2] {
        match self {}
    }

    pub fn avx2(self) -> Self {
        match self {}
    }

    pub fn call<A, B, R>(self, _: impl FnOnce(A, B) -> R, _: A, _: B) -> R {
        match self {}
    }

    pub fn select(self, _: u32, _: &SideWords, _: &SideWords) -> SideWords {
        match self {}
    }

    pub fn sign_bits(self, _: &SideWords) -> u32 {
        match self {}
    }
}
