//! The contents of memory that nothing has written.

use super::lanes::{LANES, Lanes};

/// What memory holds until it is written, and what undefined bits hold: a function of the address.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Filler {
    pub seed: u64,
    /// The bits that a random dword may have. A narrow mask makes loaded values usable as pointers and counts.
    pub mask: u32,
    /// Values to mix in, each for eight aligned bytes.
    pub palette: Vec<u64>,
    /// How much of memory comes from the palette, in 256ths.
    pub palette_share: u8,
}

impl Default for Filler {
    fn default() -> Self {
        Self { seed: 1, mask: u32::MAX, palette: Vec::new(), palette_share: 0 }
    }
}

impl Filler {
    #[inline(always)]
    fn key(&self, page: u64) -> u64 {
        let mixed = (page ^ self.seed.wrapping_mul(0x9e37_79b9_7f4a_7c15)).wrapping_mul(0xd6e8_feb8_6659_fd93);
        let mixed = (mixed ^ mixed >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93);
        mixed ^ mixed >> 32
    }

    #[inline(always)]
    fn of_palette(&self, choice: u32) -> u64 {
        self.palette[((u64::from(choice) * self.palette.len() as u64) >> 32) as usize]
    }

    #[inline(always)]
    fn mix(&self, key: u64, index: usize, mask: u32, share: u8) -> u32 {
        let choice = scramble((key >> 32) as u32, index / 2);
        if (choice as u8) < share && !self.palette.is_empty() {
            return (self.of_palette(choice) >> (index % 2 * 32)) as u32;
        }
        scramble(key as u32, index) & mask
    }

    #[inline(always)]
    pub(crate) fn dword(&self, page: u64, index: usize) -> u32 {
        self.mix(self.key(page), index, self.mask, self.palette_share)
    }

    #[inline(always)]
    pub(crate) fn page(&self, page: u64) -> Lanes {
        let key = self.key(page);
        let mut dwords = Lanes::from_fn(|index| scramble(key as u32, index) & self.mask);
        if self.palette_share > 0 && !self.palette.is_empty() {
            let choices: [u32; LANES / 2] = std::array::from_fn(|pair| scramble((key >> 32) as u32, pair));
            for (pair, choice) in dwords.0.as_chunks_mut::<2>().0.iter_mut().zip(choices) {
                let value = self.of_palette(choice);
                *pair = std::hint::select_unpredictable(
                    (choice as u8) < self.palette_share,
                    [value as u32, (value >> 32) as u32],
                    *pair,
                );
            }
        }
        dwords
    }

    /// Half of junk comes from the palette, so that a compare with an undefined value goes both ways.
    pub(crate) fn junk(&self) -> Lanes {
        let key = self.key(u64::MAX);
        Lanes::from_fn(|index| self.mix(key, index * 2, u32::MAX, 128))
    }
}

#[inline(always)]
fn scramble(key: u32, index: usize) -> u32 {
    let mixed = key.wrapping_add((index as u32).wrapping_mul(0x9e37_79b9));
    let mixed = (mixed ^ mixed >> 16).wrapping_mul(0x21f0_aaad);
    let mixed = (mixed ^ mixed >> 15).wrapping_mul(0x735a_2d97);
    mixed ^ mixed >> 15
}
