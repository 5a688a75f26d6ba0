//! A function's YAML header, and the parts of it that execution depends on.

use super::{FrameIndex, Function};
use crate::{Dialect, PhysReg};

/// A YAML value. Mappings keep their order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Yaml {
    Scalar(String),
    List(Vec<Yaml>),
    Map(Vec<(String, Yaml)>),
}

impl Default for Yaml {
    fn default() -> Self {
        Self::Map(Vec::new())
    }
}

impl Yaml {
    /// How deep the reader lets lists and mappings nest. llc's own output needs five levels.
    pub const MAX_DEPTH: usize = 32;

    pub fn get(&self, key: &str) -> Option<&Self> {
        match self {
            Self::Map(entries) => entries.iter().find(|(name, _)| name == key).map(|(_, value)| value),
            _ => None,
        }
    }

    /// Replaces or adds an entry. Anything but a mapping becomes one first.
    pub fn set(&mut self, key: &str, value: Self) {
        let Self::Map(entries) = self else {
            *self = Self::Map(vec![(key.to_owned(), value)]);
            return;
        };
        match entries.iter_mut().find(|(name, _)| name == key) {
            Some((_, old)) => *old = value,
            None => entries.push((key.to_owned(), value)),
        }
    }

    pub fn remove(&mut self, key: &str) -> Option<Self> {
        let Self::Map(entries) = self else { return None };
        let position = entries.iter().position(|(name, _)| name == key)?;
        Some(entries.remove(position).1)
    }

    pub fn is_empty(&self) -> bool {
        match self {
            Self::Scalar(text) => text.is_empty(),
            Self::List(items) => items.is_empty(),
            Self::Map(entries) => entries.is_empty(),
        }
    }

    /// The scalars at any depth that name a virtual register, without their `%`.
    pub(super) fn virtual_mentions(&self) -> Vec<&str> {
        match self {
            Self::Scalar(text) => text.strip_prefix('%').filter(|name| !name.contains('.')).into_iter().collect(),
            Self::List(items) => items.iter().flat_map(Self::virtual_mentions).collect(),
            Self::Map(entries) => entries.iter().flat_map(|(_, value)| value.virtual_mentions()).collect(),
        }
    }

    pub fn items(&self) -> &[Self] {
        match self {
            Self::List(items) => items,
            _ => &[],
        }
    }

    pub fn text(&self, key: &str) -> Option<&str> {
        match self.get(key)? {
            Self::Scalar(text) => Some(text),
            _ => None,
        }
    }

    pub fn flag(&self, key: &str) -> Option<bool> {
        self.text(key)?.parse().ok()
    }

    pub fn integer(&self, key: &str) -> Option<i64> {
        let text = self.text(key)?;
        text.strip_prefix("0x").map_or_else(|| text.parse(), |digits| i64::from_str_radix(digits, 16)).ok()
    }

    pub fn register(&self, key: &str) -> Option<PhysReg> {
        PhysReg::from_name(self.text(key)?.strip_prefix('$')?)
    }
}

/// An entry under `stack` or `fixedStack`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FrameObject {
    pub index: FrameIndex,
    /// Meaningful for fixed objects, and for the others once the frame is laid out.
    pub offset: i64,
    pub size: u64,
    pub align: u64,
}

impl Function {
    /// The `machineFunctionInfo` mapping, which may be empty.
    pub fn machine_info(&self) -> &Yaml {
        static EMPTY: Yaml = Yaml::Map(Vec::new());
        self.header.get("machineFunctionInfo").unwrap_or(&EMPTY)
    }

    /// Fills in what a dump leaves out, from the same function as `llc -stop-after` printed it at another stage.
    pub fn inherit_header(&mut self, from: &Self) {
        const LASTING: [&str; 7] = [
            "alignment",
            "exposesReturnsTwice",
            "hasWinCFI",
            "isOutlined",
            "hasEHContTarget",
            "machineFunctionInfo",
            "machineMetadataNodes",
        ];
        for key in LASTING {
            if let Some(value) = from.header.get(key) {
                self.header.set(key, value.clone());
            }
        }
        // The rest of `frameInfo` changes when the frame is laid out.
        let mut frame = Yaml::default();
        for key in ["adjustsStack", "hasCalls", "hasTailCall"] {
            if let Some(value) = from.header.get("frameInfo").and_then(|info| info.get(key)) {
                frame.set(key, value.clone());
            }
        }
        if !frame.is_empty() {
            self.header.set("frameInfo", frame);
        }
    }

    pub fn frame_objects(&self) -> impl Iterator<Item = FrameObject> {
        let list = |key, index: fn(u32) -> FrameIndex| {
            self.header.get(key).map_or(&[][..], Yaml::items).iter().filter_map(move |entry| {
                Some(FrameObject {
                    index: index(entry.integer("id")?.try_into().ok()?),
                    offset: entry.integer("offset").unwrap_or(0),
                    size: entry.integer("size").unwrap_or(0).try_into().ok()?,
                    align: entry.integer("alignment").unwrap_or(1).max(1).unsigned_abs(),
                })
            })
        };
        list("fixedStack", FrameIndex::Fixed).chain(list("stack", FrameIndex::Stack))
    }

    /// The version of llc that printed this function, going by the keys that each one prints.
    pub fn printed_by(&self) -> Option<Dialect> {
        [("hasEHContTarget", Dialect::LLVM_22), ("isOutlined", Dialect::LLVM_19), ("hasWinCFI", Dialect::LLVM_15)]
            .into_iter()
            .find_map(|(key, dialect)| self.header.get(key).map(|_| dialect))
    }
}
