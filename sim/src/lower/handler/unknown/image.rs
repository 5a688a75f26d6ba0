//! Image operations. Each channel is a function of its own, so that passes may merge and trim loads.

use wavecheck_isa::Features;
use wavecheck_isa::decode::{AddressPacking, Image, ImageForm};
use wavecheck_isa::mir::{Instruction, Operand, Register};
use wavecheck_isa::opcode::ImageAction;

use super::oracle::{Oracle, digest, doubt, numbered};
use crate::emit::Value;
use crate::lower::recorder::Recorder;
use crate::lower::refusal::{Lowered, malformed};
use crate::lower::registers::Registers;
use crate::machine::unknown::UnknownFunction;
use crate::micro::Uniformity;

/// The numbers of the answers that are not channels.
const STATUS: u32 = 4;
const FIRST_GATHERED: u32 = 8;
/// Added for a channel of 16 bits.
const SHORT: u32 = 1 << 8;

/// How channels lie in registers.
#[derive(Clone, Copy)]
struct Layout {
    bits: u32,
    stride: u32,
}

/// What says which texel is meant.
#[derive(Clone, Copy)]
struct Texel<'a> {
    address: Value<'a>,
    has_short_address: bool,
    descriptors: Value<'a>,
    controls: Value<'a>,
}

impl<'a> Texel<'a> {
    fn inputs(self) -> [Value<'a>; 3] {
        [self.address, self.descriptors, self.controls]
    }
}

pub(super) fn lower(regs: &mut Registers<'_>, recorder: &mut Recorder, instruction: &Instruction) -> Lowered {
    let Some(image) = Image::new(instruction) else { return malformed("operands that fit no image operation") };
    let (b, texel, layout) = (regs.b, texel(regs, &image)?, layout(regs, instruction, &image)?);
    let (parts, oracle) = match image.action {
        ImageAction::Store | ImageAction::Atomic => write(regs, recorder, &image, texel, layout)?,
        _ => read(regs, recorder, &image, texel, layout),
    };
    let Some(result) = instruction.defs.first() else { return Ok(()) };
    let data = if parts.is_empty() { b.junk(32, Uniformity::Varying) } else { b.join(parts) };
    let status = image.has_status.then(|| oracle.answer(recorder, STATUS, 32));
    let whole = match (instruction.defs.get(1), status) {
        (Some(second), Some(status)) => regs.write(second, status).map(|()| data)?,
        (None, Some(status)) => data.anyext(data.bits().next_multiple_of(32)).concat(status),
        (_, None) => data,
    };
    regs.write(result, whole)
}

fn read<'a>(
    regs: &Registers<'a>,
    recorder: &mut Recorder,
    image: &Image<'_>,
    texel: Texel<'a>,
    layout: Layout,
) -> (Vec<Value<'a>>, Oracle<'a>) {
    let name = if image.action == ImageAction::LoadSamples { "IMAGE_LOAD" } else { &image.name };
    let mut oracle_at = |texel: Texel<'a>| {
        Oracle::of_inputs(regs, recorder, &texel.inputs(), UnknownFunction::Operation(name.to_owned()))
    };
    let (oracle, lowest) = (oracle_at(texel), image.channels.trailing_zeros().min(3));
    let questions: Vec<_> = match image.action {
        ImageAction::Gather => (0..4).map(|corner| (oracle.clone(), FIRST_GATHERED + 4 * lowest + corner)).collect(),
        ImageAction::LoadSamples => (0..4).map(|sample| (oracle_at(at_sample(texel, image, sample)), lowest)).collect(),
        _ => (0..4)
            .filter(|channel| image.channels >> channel & 1 != 0)
            .map(|channel| (oracle.clone(), channel))
            .collect(),
    };
    let offset = if layout.bits == 16 { SHORT } else { 0 };
    let answer = |(oracle, number): (Oracle<'a>, u32)| {
        oracle.answer(recorder, number + offset, layout.bits).anyext(layout.stride)
    };
    (questions.into_iter().map(answer).collect(), oracle)
}

/// Samples are loaded in aligned groups of four. The sample is the last coordinate.
fn at_sample<'a>(texel: Texel<'a>, image: &Image<'_>, sample: u64) -> Texel<'a> {
    let offset = (2 + u32::from(image.dimension.is_array)) * if texel.has_short_address { 16 } else { 32 };
    Texel { address: texel.address.insert(offset, texel.address.builder().constant(2, sample)), ..texel }
}

fn write<'a>(
    regs: &mut Registers<'a>,
    recorder: &mut Recorder,
    image: &Image<'_>,
    texel: Texel<'a>,
    layout: Layout,
) -> Lowered<(Vec<Value<'a>>, Oracle<'a>)> {
    let data = regs.b.join(values(regs, &image.data)?);
    let place = digest(regs, &texel.inputs()) + i64::from(image.channels);
    let mut inputs = vec![doubt(regs, &texel.inputs()).map_or(place, |is_doubtful| place.unspecified_if(is_doubtful))];
    match image.action {
        ImageAction::Atomic => inputs.push(data),
        _ => {
            inputs.extend((0..image.channels.count_ones()).map(|index| data.slice(index * layout.stride, layout.bits)))
        }
    }
    let function = UnknownFunction::Operation(image.name.clone());
    let oracle = Oracle::observing(regs, recorder, numbered(&function, inputs), function).for_each_lane();
    let old = (image.action == ImageAction::Atomic).then(|| oracle.answer(recorder, 0, data.bits()));
    Ok((Vec::from_iter(old), oracle))
}

/// The legalizer leaves `$noreg` where it has packed an operand with another.
fn values<'a>(regs: &mut Registers<'a>, operands: &[&Operand]) -> Lowered<Vec<Value<'a>>> {
    let present = operands.iter().filter(|one| one.as_register().is_none_or(|one| one.register != Register::None));
    present.map(|operand| regs.typed(operand)).collect()
}

fn texel<'a>(regs: &mut Registers<'a>, image: &Image<'_>) -> Lowered<Texel<'a>> {
    let (b, parts) = (regs.b, values(regs, &image.address)?);
    let (sizes, has_short_address) = match image.form {
        ImageForm::Intrinsic(AddressPacking { extras, gradients }) => (
            [vec![1; extras], vec![gradients, gradients, parts.len()]].concat(),
            parts.last().is_some_and(|last| last.bits() == 16),
        ),
        ImageForm::Packed { has_short_address, .. } => (vec![1; parts.len()], has_short_address),
    };
    let mut rest = parts.into_iter();
    let groups =
        sizes.into_iter().map(|size| rest.by_ref().take(size).collect::<Vec<_>>()).filter(|group| !group.is_empty());
    let padded: Vec<_> =
        groups.map(|group| b.join(group)).map(|group| group.anyext(group.bits().next_multiple_of(32))).collect();
    let dimension = match image.dimension.number.filter(|_| b.has(Features::GFX10_OPCODES)) {
        Some(number) => number,
        None => image.dimension.is_array.into(),
    };
    let controls = dimension << 2 | u32::from(image.is_unnormalized) << 1 | u32::from(has_short_address);
    let descriptors = b.join(values(regs, &image.descriptors)?);
    Ok(Texel { address: b.join(padded), has_short_address, descriptors, controls: b.constant(32, controls.into()) })
}

fn layout(regs: &mut Registers<'_>, instruction: &Instruction, image: &Image<'_>) -> Lowered<Layout> {
    Ok(match image.form {
        ImageForm::Packed { has_short_data: true, .. } => {
            Layout { bits: 16, stride: if regs.b.has(Features::UNPACKED_D16) { 32 } else { 16 } }
        }
        ImageForm::Packed { .. } => Layout { bits: 32, stride: 32 },
        ImageForm::Intrinsic(_) => {
            let typed = image.data.first().and_then(|data| data.as_register()).or(instruction.defs.first());
            let bits =
                typed.map(|register| regs.type_of(register)).transpose()?.map_or(32, |ty| ty.element().bits().min(32));
            Layout { bits, stride: bits }
        }
    })
}
