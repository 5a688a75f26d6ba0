//! What the name of an image opcode or intrinsic says. There are too many for each to have a row.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ImageAction {
    /// Gives the chosen channels of one texel.
    Load,
    /// Gives one channel of four texels.
    Gather,
    /// Gives one channel of four samples.
    LoadSamples,
    Store,
    Atomic,
}

/// The operation that an intrinsic, its generic opcode and its instructions share.
pub(crate) struct ImageFamily {
    /// Such as `IMAGE_SAMPLE_C_LZ`.
    pub name: String,
    pub action: ImageAction,
}

/// The first prefix that fits counts. Any other name is that of a load.
const ACTIONS: [(&str, ImageAction); 5] = [
    ("IMAGE_GATHER", ImageAction::Gather),
    ("IMAGE_MSAA_LOAD_X", ImageAction::Load),
    ("IMAGE_MSAA_LOAD", ImageAction::LoadSamples),
    ("IMAGE_STORE", ImageAction::Store),
    ("IMAGE_ATOMIC", ImageAction::Atomic),
];

impl ImageFamily {
    fn of(words: &[&str]) -> Self {
        let kept = words.iter().map(|word| word.to_uppercase()).filter(|word| !matches!(&**word, "NORTN" | "G16"));
        let name = kept.collect::<Vec<_>>().join("_").replace("GET_", "GET");
        let listed = ACTIONS.into_iter().find(|(prefix, _)| name.starts_with(prefix));
        Self { name, action: listed.map_or(ImageAction::Load, |(_, action)| action) }
    }

    pub fn has_sampler(&self) -> bool {
        ["IMAGE_SAMPLE", "IMAGE_GATHER", "IMAGE_GETLOD"].iter().any(|prefix| self.name.starts_with(prefix))
    }

    /// Whether it is a compare-and-swap.
    pub fn compares(&self) -> bool {
        self.name.ends_with("CMPSWAP")
    }
}

struct DimensionRow {
    name: &'static str,
    /// How many of its coordinates have gradients.
    gradients: usize,
    has_layers: bool,
}

/// In the order of their numbers.
const DIMENSIONS: [DimensionRow; 8] = [
    DimensionRow { name: "1d", gradients: 1, has_layers: false },
    DimensionRow { name: "2d", gradients: 2, has_layers: false },
    DimensionRow { name: "3d", gradients: 3, has_layers: false },
    DimensionRow { name: "cube", gradients: 2, has_layers: true },
    DimensionRow { name: "1darray", gradients: 1, has_layers: true },
    DimensionRow { name: "2darray", gradients: 2, has_layers: true },
    DimensionRow { name: "2dmsaa", gradients: 2, has_layers: false },
    DimensionRow { name: "2darraymsaa", gradients: 2, has_layers: true },
];

/// `None` if no dimension has this number.
pub(crate) fn has_layers(dimension: usize) -> Option<bool> {
    DIMENSIONS.get(dimension).map(|row| row.has_layers)
}

/// A generic opcode with an intrinsic such as `amdgcn.image.sample.c.lz.2d`.
pub(crate) struct GenericImage {
    pub family: ImageFamily,
    pub dimension: usize,
    pub stage: ImageStage,
}

pub(crate) enum ImageStage {
    /// Its address has so many operands before the gradients, and so many in each of the two groups of those.
    Intrinsic { extras: usize, gradients: usize },
    /// The legalizer has packed its operands into dwords.
    Legalized { has_short_data: bool },
}

impl GenericImage {
    pub fn of(opcode: &str, intrinsic: &str) -> Option<Self> {
        let words: Vec<_> = intrinsic.split('.').skip(1).collect();
        let dimension_of = |word: &str| DIMENSIONS.iter().position(|row| row.name == word);
        let (end, dimension) = words.iter().enumerate().find_map(|(end, word)| Some((end, dimension_of(word)?)))?;
        let count = |names: &[&str]| words[..end].iter().filter(|word| names.contains(word)).count();
        let stage = if opcode.starts_with("G_AMDGPU_") {
            ImageStage::Legalized { has_short_data: opcode.ends_with("_D16") }
        } else {
            let gradients = count(&["d", "cd"]) * DIMENSIONS[dimension].gradients;
            ImageStage::Intrinsic { extras: count(&["o", "b", "c"]), gradients }
        };
        Some(Self { family: ImageFamily::of(&words[..end]), dimension, stage })
    }
}

/// An opcode such as `IMAGE_SAMPLE_C_LZ_V1_V3_gfx10`.
pub(crate) struct SelectedImage {
    pub family: ImageFamily,
    pub controls: &'static [ImageControl],
}

/// The immediates of an image instruction.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ImageControl {
    Channels,
    Dim,
    Array,
    Unnormalized,
    ShortAddress,
    ShortData,
    /// `tfe` or `lwe`.
    Status,
    Other,
}

impl SelectedImage {
    /// The number of immediates tells gfx12's two encodings apart.
    pub fn of(opcode: &str, immediates: usize) -> Option<Self> {
        use ImageControl::*;
        let words: Vec<_> = opcode.split('_').collect();
        let is_size = |word: &&str| word.strip_prefix('V').is_some_and(|digits| digits.parse::<u8>().is_ok());
        let end = words.iter().position(|word| is_size(word) || *word == "nortn")?;
        let controls: &[ImageControl] = match *words.last()? {
            "gfx12" if immediates < 8 => &[Channels, Dim, Other, Other, ShortAddress, Status, ShortData],
            "gfx10" | "gfx11" | "gfx12" => {
                &[Channels, Dim, Unnormalized, Other, Other, ShortAddress, Status, Status, ShortData]
            }
            "gfx90a" => &[Channels, Unnormalized, Other, ShortAddress, Status, Array, ShortData],
            _ => &[Channels, Unnormalized, Other, ShortAddress, Status, Status, Array, ShortData],
        };
        Some(Self { family: ImageFamily::of(&words[..end]), controls })
    }
}
