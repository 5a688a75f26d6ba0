//! The ways in which people and tools name a processor.

use super::processors::{PROCESSORS, WaveSize};

/// The processors of llc that have no row.
const UNMODELLED: &str = "gfx1170 gfx1171 gfx1172 gfx1250 gfx1251 gfx12-5-generic gfx1310 r600 r630 rs880 rv670 rv710 \
    rv730 rv770 cedar cypress juniper redwood sumo barts caicos cayman turks";

/// The start of a product's name, in lower case and without spaces, with the processor in it.
const PRODUCTS: [(&str, &str); 19] = [
    ("mi100", "gfx908"),
    ("mi2", "gfx90a"),
    ("mi30", "gfx942"),
    ("mi32", "gfx942"),
    ("mi35", "gfx950"),
    ("mi50", "gfx906"),
    ("mi60", "gfx906"),
    ("cdna1", "gfx908"),
    ("cdna2", "gfx90a"),
    ("cdna3", "gfx942"),
    ("cdna4", "gfx950"),
    ("vega", "gfx900"),
    ("rdna1", "gfx1010"),
    ("rdna2", "gfx1030"),
    ("rdna3", "gfx1100"),
    ("rdna4", "gfx1201"),
    ("rx6", "gfx1030"),
    ("rx7", "gfx1100"),
    ("rx9", "gfx1201"),
];

/// The name is of a processor that is not modelled or of none, or the processor lacks a feature that is asked for.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{name} {cause}")]
pub struct UnsupportedTarget {
    name: String,
    cause: Cause,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
enum Cause {
    #[error("is not modelled")]
    Unmodelled,
    #[error("has no wave{}", .0.lanes())]
    Wave(WaveSize),
    #[error("is not modelled with +{0}")]
    Borrowed(&'static str),
    #[error("is not the name of a processor; did you mean {0}?")]
    Unknown(&'static str),
}

impl UnsupportedTarget {
    pub(super) fn named(id: &str) -> Self {
        let (name, _) = split_target_id(id).unwrap_or((id, Vec::new()));
        let is_known = UNMODELLED.split_whitespace().any(|known| known == name);
        Self { name: id.to_owned(), cause: if is_known { Cause::Unmodelled } else { Cause::Unknown(nearest(name)) } }
    }

    pub(super) fn wave(name: &str, wave: WaveSize) -> Self {
        Self { name: name.to_owned(), cause: Cause::Wave(wave) }
    }

    pub(super) fn borrowing(name: &str, feature: &'static str) -> Self {
        Self { name: name.to_owned(), cause: Cause::Borrowed(feature) }
    }

    /// Whether llc knows the name, so that giving it was no mistake.
    pub fn is_processor(&self) -> bool {
        !matches!(self.cause, Cause::Unknown(_))
    }
}

fn nearest(name: &str) -> &'static str {
    let plain: String = name.to_lowercase().chars().filter(char::is_ascii_alphanumeric).take(64).collect();
    let product = PRODUCTS.into_iter().find(|(start, _)| plain.starts_with(start)).map(|(_, processor)| processor);
    let names = PROCESSORS.iter().flat_map(|row| std::iter::once(&row.name).chain(row.aliases));
    let closest = names.filter(|known| !known.is_empty()).min_by_key(|known| strsim::levenshtein(known, &plain));
    product.or(closest.copied()).unwrap_or_default()
}

/// Splits a target id such as `gfx90a:xnack-` into the processor and its features as llc takes them, such as `-xnack`.
pub fn split_target_id(id: &str) -> Option<(&str, Vec<String>)> {
    let mut parts = id.split(':');
    let name = parts.next()?;
    let feature = |part: &str| {
        let (feature, sign) = part.split_at_checked(part.len().checked_sub(1)?)?;
        (matches!(feature, "xnack" | "sramecc") && matches!(sign, "+" | "-")).then(|| format!("{sign}{feature}"))
    };
    Some((name, parts.map(feature).collect::<Option<_>>()?))
}

/// The processor that a triple such as `amdgpu9.0a-amd-amdhsa` names. A shorter version names a generic one.
pub fn processor_of_triple(triple: &str) -> Option<String> {
    let version = triple.split('-').next()?.strip_prefix("amdgpu").filter(|version| !version.is_empty())?;
    Some(match version.split_once('.') {
        Some((major, rest)) if rest.len() > 1 => format!("gfx{major}{rest}"),
        Some((major, minor)) => format!("gfx{major}-{minor}-generic"),
        None => format!("gfx{version}-generic"),
    })
}

/// The last word of a list of features on one of them.
pub fn stated_in(features: &str, name: &str) -> Option<bool> {
    let last = features.split(',').map(str::trim).rfind(|feature| feature.trim_start_matches(['+', '-']) == name);
    last.map(|feature| !feature.starts_with('-'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_triple_may_name_a_processor() {
        let named = ["amdgpu9.0a-amd-amdhsa", "amdgpu10.3--", "amdgpu12", "amdgpu-amd-amdpal", "amdgcn-amd-amdhsa"];
        let named = named.map(|triple| processor_of_triple(triple).unwrap_or_default());
        assert_eq!(named, ["gfx90a", "gfx10-3-generic", "gfx12-generic", "", ""]);
    }

    #[test]
    fn a_target_id_becomes_features() {
        assert_eq!(split_target_id("gfx90a:sramecc+:xnack-").unwrap().1, ["+sramecc", "-xnack"]);
    }
}
