//! The operands of an image operation, in terms that its intrinsic, its generic opcode and its instructions share.

use crate::mir::{Instruction, Operand};

#[derive(Clone, Debug)]
pub struct Image<'i> {
    /// Such as `IMAGE_SAMPLE_C_LZ`.
    pub name: String,
    pub action: ImageAction,
    pub form: ImageForm,
    /// `dmask`. Zero for an atomic.
    pub channels: u32,
    pub data: Vec<&'i Operand>,
    pub address: Vec<&'i Operand>,
    /// Of the image, and of any sampler.
    pub descriptors: Vec<&'i Operand>,
    pub dimension: Dimension,
    pub is_unnormalized: bool,
    /// A status dword follows the channels.
    pub has_status: bool,
}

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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ImageForm {
    /// Types tell which operands have 16 bits, and the status is a result of its own.
    Intrinsic(AddressPacking),
    /// The operands lie in dwords, as the hardware reads them.
    Packed { has_short_data: bool, has_short_address: bool },
}

/// Address operands of 16 bits share a dword only within a group.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AddressPacking {
    /// The offset, the bias and the value to compare with come first, each by itself.
    pub extras: usize,
    /// The size of each of the two groups of gradients that follow. The coordinates are the last group.
    pub gradients: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dimension {
    /// As gfx10 and later encode it. Earlier instructions do not say.
    pub number: Option<u32>,
    pub is_array: bool,
}

/// By number: the name, the coordinates that have gradients, and whether it has layers.
const DIMENSIONS: [(&str, usize, bool); 8] = [
    ("1d", 1, false),
    ("2d", 2, false),
    ("3d", 3, false),
    ("cube", 2, true),
    ("1darray", 1, true),
    ("2darray", 2, true),
    ("2dmsaa", 2, false),
    ("2darraymsaa", 2, true),
];

impl<'i> Image<'i> {
    /// `None` if the operands fit no layout.
    pub fn new(instruction: &'i Instruction) -> Option<Self> {
        match instruction.intrinsic() {
            Some(intrinsic) => Self::generic(instruction, intrinsic),
            None => Self::selected(instruction),
        }
    }

    fn named(words: &[&str]) -> Self {
        let kept = words.iter().map(|word| word.to_uppercase()).filter(|word| !matches!(&**word, "NORTN" | "G16"));
        let name = kept.collect::<Vec<_>>().join("_").replace("GET_", "GET");
        let kinds = [
            ("IMAGE_GATHER", ImageAction::Gather),
            ("IMAGE_MSAA_LOAD_X", ImageAction::Load),
            ("IMAGE_MSAA_LOAD", ImageAction::LoadSamples),
            ("IMAGE_STORE", ImageAction::Store),
            ("IMAGE_ATOMIC", ImageAction::Atomic),
        ];
        Self {
            action: kinds.into_iter().find(|kind| name.starts_with(kind.0)).map_or(ImageAction::Load, |kind| kind.1),
            name,
            form: ImageForm::Packed { has_short_data: false, has_short_address: false },
            channels: 0,
            data: Vec::new(),
            address: Vec::new(),
            descriptors: Vec::new(),
            dimension: Dimension { number: None, is_array: false },
            is_unnormalized: false,
            has_status: false,
        }
    }

    fn has_sampler(&self) -> bool {
        ["IMAGE_SAMPLE", "IMAGE_GATHER", "IMAGE_GETLOD"].iter().any(|prefix| self.name.starts_with(prefix))
    }

    /// Deals out the operands that hold values.
    fn take(&mut self, mut values: Vec<&'i Operand>, data_operands: usize) -> Option<()> {
        self.descriptors = values.split_off(values.len().checked_sub(1 + usize::from(self.has_sampler()))?);
        self.address = values.get(data_operands..)?.to_vec();
        self.data = values[..data_operands].to_vec();
        Some(())
    }

    fn generic(instruction: &'i Instruction, intrinsic: &str) -> Option<Self> {
        let words: Vec<_> = intrinsic.split('.').skip(1).collect();
        let dimension_of = |word: &str| DIMENSIONS.iter().position(|dimension| dimension.0 == word);
        let (end, number) = words.iter().enumerate().find_map(|(end, word)| Some((end, dimension_of(word)?)))?;
        let (mut image, (_, coordinates, is_array)) = (Self::named(&words[..end]), DIMENSIONS[number]);
        image.dimension = Dimension { number: Some(number as u32), is_array };

        let mut operands: Vec<_> = instruction.arguments().iter().collect();
        let mut last_immediate = || operands.pop()?.as_immediate();
        image.form = if instruction.opcode.starts_with("G_AMDGPU_") {
            let has_short_address = last_immediate()? & 1 != 0;
            ImageForm::Packed { has_short_data: instruction.opcode.ends_with("_D16"), has_short_address }
        } else {
            let count = |names: &[&str]| words[..end].iter().filter(|word| names.contains(word)).count();
            let gradients = count(&["d", "cd"]) * coordinates;
            ImageForm::Intrinsic(AddressPacking { extras: count(&["o", "b", "c"]), gradients })
        };
        let _cache_policy = last_immediate()?;
        image.has_status = last_immediate()? != 0;
        image.is_unnormalized = image.has_sampler() && last_immediate()? != 0;
        let data_operands = match image.action {
            ImageAction::Atomic if image.name.ends_with("CMPSWAP") => 2,
            ImageAction::Atomic | ImageAction::Store => 1,
            _ => 0,
        };
        if image.action != ImageAction::Atomic {
            image.channels = operands.get(data_operands)?.as_immediate()? as u32;
            operands.remove(data_operands);
        }
        image.take(operands, data_operands).map(|()| image)
    }

    fn selected(instruction: &'i Instruction) -> Option<Self> {
        let words: Vec<_> = instruction.opcode.split('_').collect();
        let is_size = |word: &&str| word.strip_prefix('V').is_some_and(|digits| digits.parse::<u8>().is_ok());
        let end = words.iter().position(|word| is_size(word) || *word == "nortn")?;
        let mut image = Self::named(&words[..end]);
        let values: Vec<_> = instruction.operands.iter().take_while(|one| one.as_register().is_some()).collect();
        let immediates = &instruction.operands[values.len()..];

        use Control::*;
        let layout: &[Control] = match *words.last()? {
            "gfx12" if immediates.len() < 8 => &[Channels, Dim, Other, Other, ShortAddress, Status, ShortData],
            "gfx10" | "gfx11" | "gfx12" => {
                &[Channels, Dim, Unnormalized, Other, Other, ShortAddress, Status, Status, ShortData]
            }
            "gfx90a" => &[Channels, Unnormalized, Other, ShortAddress, Status, Array, ShortData],
            _ => &[Channels, Unnormalized, Other, ShortAddress, Status, Status, Array, ShortData],
        };
        let get = |wanted| {
            let named = layout.iter().zip(immediates).filter(|(control, _)| **control == wanted);
            named.filter_map(|(_, operand)| operand.as_immediate()).reduce(|a, b| a | b)
        };
        let is_set = |wanted| get(wanted).is_some_and(|value| value != 0);
        image.channels = if image.action == ImageAction::Atomic { 0 } else { get(Channels)? as u32 };
        image.dimension = match get(Dim) {
            Some(number) => Dimension { number: Some(number as u32), is_array: DIMENSIONS.get(number as usize)?.2 },
            None => Dimension { number: None, is_array: is_set(Array) },
        };
        image.form = ImageForm::Packed { has_short_data: is_set(ShortData), has_short_address: is_set(ShortAddress) };
        (image.is_unnormalized, image.has_status) = (image.has_sampler() && is_set(Unnormalized), is_set(Status));
        let data_operands = usize::from(matches!(image.action, ImageAction::Store | ImageAction::Atomic));
        image.take(values, data_operands).map(|()| image)
    }
}

/// The immediates of an image instruction.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Control {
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
