//! The YAML values of a function's header.

use crate::register::PhysReg;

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
