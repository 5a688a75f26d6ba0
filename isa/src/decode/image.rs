//! The operands of an image operation, in terms that its intrinsic, its generic opcode and its instructions share.

use crate::mir::{Instruction, Operand};
use crate::opcode::ImageAction;
use crate::opcode::image::{GenericImage, ImageControl, ImageFamily, ImageStage, SelectedImage, has_layers};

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

impl<'i> Image<'i> {
    /// `None` if the operands fit no layout.
    pub fn new(instruction: &'i Instruction) -> Option<Self> {
        match instruction.intrinsic() {
            Some(intrinsic) => Self::generic(instruction, GenericImage::of(&instruction.opcode, intrinsic)?),
            None => Self::selected(instruction),
        }
    }

    fn without_operands(family: &ImageFamily) -> Self {
        Self {
            name: family.name.clone(),
            action: family.action,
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

    /// Deals out the operands that hold values.
    fn with_values(mut self, family: &ImageFamily, mut values: Vec<&'i Operand>, data_operands: usize) -> Option<Self> {
        self.descriptors = values.split_off(values.len().checked_sub(1 + usize::from(family.has_sampler()))?);
        self.address = values.get(data_operands..)?.to_vec();
        self.data = values[..data_operands].to_vec();
        Some(self)
    }

    fn generic(instruction: &'i Instruction, GenericImage { family, dimension, stage }: GenericImage) -> Option<Self> {
        let mut image = Self::without_operands(&family);
        image.dimension = Dimension { number: Some(dimension as u32), is_array: has_layers(dimension)? };

        let mut operands: Vec<_> = instruction.arguments().iter().collect();
        let mut last_immediate = || operands.pop()?.as_immediate();
        image.form = match stage {
            ImageStage::Intrinsic { extras, gradients } => ImageForm::Intrinsic(AddressPacking { extras, gradients }),
            ImageStage::Legalized { has_short_data } => {
                ImageForm::Packed { has_short_data, has_short_address: last_immediate()? & 1 != 0 }
            }
        };
        let _cache_policy = last_immediate()?;
        image.has_status = last_immediate()? != 0;
        image.is_unnormalized = family.has_sampler() && last_immediate()? != 0;

        let data_operands = match image.action {
            ImageAction::Atomic if family.compares() => 2,
            ImageAction::Atomic | ImageAction::Store => 1,
            _ => 0,
        };
        if image.action != ImageAction::Atomic {
            image.channels = operands.get(data_operands)?.as_immediate()? as u32;
            operands.remove(data_operands);
        }
        image.with_values(&family, operands, data_operands)
    }

    fn selected(instruction: &'i Instruction) -> Option<Self> {
        use ImageControl::*;
        let values: Vec<_> = instruction.operands.iter().take_while(|one| one.as_register().is_some()).collect();
        let immediates = &instruction.operands[values.len()..];
        let SelectedImage { family, controls } = SelectedImage::of(&instruction.opcode, immediates.len())?;
        let get = |wanted| {
            let named = controls.iter().zip(immediates).filter(|(control, _)| **control == wanted);
            named.filter_map(|(_, operand)| operand.as_immediate()).reduce(|a, b| a | b)
        };
        let is_set = |wanted| get(wanted).is_some_and(|value| value != 0);

        let mut image = Self::without_operands(&family);
        image.channels = if image.action == ImageAction::Atomic { 0 } else { get(Channels)? as u32 };
        image.dimension = match get(Dim) {
            Some(number) => Dimension { number: Some(number as u32), is_array: has_layers(number as usize)? },
            None => Dimension { number: None, is_array: is_set(Array) },
        };
        image.form = ImageForm::Packed { has_short_data: is_set(ShortData), has_short_address: is_set(ShortAddress) };
        image.is_unnormalized = family.has_sampler() && is_set(Unnormalized);
        image.has_status = is_set(Status);
        let data_operands = usize::from(matches!(image.action, ImageAction::Store | ImageAction::Atomic));
        image.with_values(&family, values, data_operands)
    }
}
