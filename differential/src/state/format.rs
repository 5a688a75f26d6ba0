//! The keys of a stored state. Users keep these files, so a key may be added but never changed.

use std::collections::BTreeMap;

use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};
use wavecheck_sim::Filler;

use super::numbers::{Bytes, Decimal, Hex};

/// The version that is written. Every earlier one can be read.
pub(super) const VERSION: u64 = 1;

#[derive(Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct StoredState {
    pub version: Decimal<u64>,
    #[serde(skip_serializing_if = "Option::is_none", deserialize_with = "null_too")]
    pub exec: Option<Hex<u64, 16>>,
    /// Each key gives the width of its value. Of two that overlap, the later counts.
    pub registers: Map<String, Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub workgroup_size: Option<[Decimal<u32>; 3]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub workgroup_id: Option<[Decimal<u32>; 3]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wave: Option<Decimal<u32>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub schedule: Option<Decimal<u32>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub grid: Option<[Decimal<u32>; 3]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub global_size: Option<[Decimal<u32>; 3]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub global_offset: Option<[Decimal<u64>; 3]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dimensions: Option<Decimal<u32>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub args: Vec<StoredArgument>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub buffers: BTreeMap<String, Bytes>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub addresses: BTreeMap<String, Hex<u64>>,
    /// Of two runs of bytes that overlap, the later counts.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub memory: Vec<StoredBytes>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub filler: Option<StoredFiller>,
    /// `run` adds these keys, and its output can be an input.
    #[serde(skip_serializing)]
    pub function: IgnoredAny,
    #[serde(skip_serializing)]
    pub instructions: IgnoredAny,
    #[serde(skip_serializing)]
    pub fault: IgnoredAny,
    #[serde(skip_serializing)]
    pub undefined_dwords: IgnoredAny,
    #[serde(skip_serializing)]
    pub trapped: IgnoredAny,
    #[serde(skip_serializing)]
    pub unknown_functions: IgnoredAny,
}

/// Reads `null` as a number like any other, and not as an absent key.
fn null_too<'de, D: Deserializer<'de>, T: Deserialize<'de>>(deserializer: D) -> Result<Option<T>, D::Error> {
    T::deserialize(deserializer).map(Some)
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct StoredArgument {
    pub offset: Decimal<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bytes: Option<Bytes>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub buffer: Option<String>,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct StoredBytes {
    pub address: Hex<u64>,
    pub bytes: Bytes,
}

#[derive(Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct StoredFiller {
    seed: Hex<u64>,
    mask: Hex<u32>,
    palette: Vec<Hex<u64>>,
    palette_share: Decimal<u8>,
}

impl Default for StoredFiller {
    fn default() -> Self {
        Self::from(&Filler::default())
    }
}

impl From<&Filler> for StoredFiller {
    fn from(filler: &Filler) -> Self {
        Self {
            seed: Hex(filler.seed),
            mask: Hex(filler.mask),
            palette: filler.palette.iter().copied().map(Hex).collect(),
            palette_share: Decimal(filler.palette_share),
        }
    }
}

impl From<StoredFiller> for Filler {
    fn from(stored: StoredFiller) -> Self {
        let mut filler = Self::default();
        filler.seed = stored.seed.0;
        filler.mask = stored.mask.0;
        filler.palette = stored.palette.iter().map(|value| value.0).collect();
        filler.palette_share = stored.palette_share.0;
        filler
    }
}
