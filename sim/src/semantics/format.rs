//! The data and number formats of typed buffer accesses.
//!
//! A format is a dword, as it may come from a descriptor: the data format in bits 3:0 and the number format in 6:4.

use wavecheck_isa::BufferRules;
use wavecheck_isa::valu::Kind;

use crate::emit::Value;
use crate::primitive::{Eval, Format};

/// The width of each component of each data format, from the lowest bits up.
const COMPONENTS: [&[u32]; 16] = [
    &[],
    &[8],
    &[16],
    &[8, 8],
    &[32],
    &[16, 16],
    &[11, 11, 10],
    &[10, 11, 11],
    &[2, 10, 10, 10],
    &[10, 10, 10, 2],
    &[8, 8, 8, 8],
    &[32, 32],
    &[16, 16, 16, 16],
    &[32, 32, 32],
    &[32, 32, 32, 32],
    &[],
];

#[derive(Clone, Copy, PartialEq)]
enum Number {
    Unorm,
    Snorm,
    Uscaled,
    Sscaled,
    Uint,
    Sint,
    SnormOgl,
    Float,
}

/// The last operand of the opaque functions: a format, then a selector or a dword's position, then whether it is D16.
struct Request {
    widths: &'static [u32],
    number: Number,
    which: usize,
    register: Format,
}

impl Request {
    fn pack<'b>(format: Value<'b>, which: Value<'b>, bits: u32) -> (Value<'b>, Kind) {
        format
            .builder()
            .join([format.zext(7), which.zext(3), format.builder().constant(1, (bits == 16).into())])
            .as_int()
    }

    fn unpack(bits: u64) -> Self {
        use Number::*;
        Self {
            widths: COMPONENTS[bits as usize & 15],
            number: [Unorm, Snorm, Uscaled, Sscaled, Uint, Sint, SnormOgl, Float][bits as usize >> 4 & 7],
            which: bits as usize >> 7 & 7,
            register: if bits >> 10 & 1 != 0 { Format::Half } else { Format::Single },
        }
    }

    /// The bytes of an element, or 0 if the format is not one that the manuals define.
    fn bytes(&self) -> u64 {
        let defined = self.number != Number::Float || self.widths.iter().all(|&width| width >= 10);
        if defined { u64::from(self.widths.iter().sum::<u32>() / 8) } else { 0 }
    }

    fn decode(&self, element: u128) -> u64 {
        let is_integer = matches!(self.number, Number::Uint | Number::Sint);
        let one = if is_integer { 1 } else { self.register.encode(1.0) };
        let Some(component) = self.which.checked_sub(4) else { return if self.which == 1 { one } else { 0 } };
        let Some(&width) = self.widths.get(component) else { return if component == 3 { one } else { 0 } };
        let unsigned = (element >> self.widths[..component].iter().sum::<u32>()) as u64 & ((1 << width) - 1);
        let signed = (unsigned << (64 - width)) as i64 >> (64 - width);
        let most = ((1u64 << width) - 1) as f64;
        self.register.encode(match self.number {
            Number::Uint => return unsigned,
            Number::Sint => return signed as u64,
            Number::Float if width == self.register.bits() => return unsigned,
            Number::Unorm => unsigned as f64 / most,
            Number::Snorm => (signed as f64 / (most / 2.0).floor()).max(-1.0),
            Number::SnormOgl => (2 * signed + 1) as f64 / most,
            Number::Uscaled => unsigned as f64,
            Number::Sscaled => signed as f64,
            Number::Float if width == 32 => Format::Single.decode(unsigned),
            // The small floats are halves with no sign and fewer fraction bits.
            Number::Float => Format::Half.decode(unsigned << 15u32.saturating_sub(width)),
        })
    }

    fn encode(&self, registers: u128) -> u64 {
        let (mut element, mut offset) = (0u128, 0);
        for (component, &width) in self.widths.iter().enumerate() {
            let spare = 64 - self.register.bits();
            let bits = ((registers >> (32 * component)) as u64) << spare >> spare;
            let (real, most) = (self.register.decode(bits), (1i64 << width) - 1);
            let stored = match self.number {
                Number::Uint => (bits as i64).min(most),
                Number::Sint => ((bits << spare) as i64 >> spare).clamp(!(most / 2), most / 2),
                Number::Unorm => (real.clamp(0.0, 1.0) * most as f64).round_ties_even() as i64,
                Number::Snorm | Number::SnormOgl => {
                    (real.clamp(-1.0, 1.0) * (most / 2) as f64).round_ties_even() as i64
                }
                Number::Uscaled => (real as i64).clamp(0, most),
                Number::Sscaled => (real as i64).clamp(!(most / 2), most / 2),
                Number::Float if width == self.register.bits() => bits as i64,
                Number::Float if width == 32 => Format::Single.encode(real) as i64,
                Number::Float if width == 16 => Format::Half.encode(real) as i64,
                Number::Float => (Format::Half.encode(real.max(0.0)) >> 15u32.saturating_sub(width)) as i64,
            };
            element |= ((stored & most) as u128) << offset;
            offset += width;
        }
        (element >> (32 * (self.which & 3))) as u64
    }
}

fn wide(low: u64, high: u64) -> u128 {
    u128::from(high) << 64 | u128::from(low)
}

fn convert<'b>(eval: fn([u64; 3]) -> u64, bits: u32, data: Value<'b>, request: (Value<'b>, Kind)) -> Value<'b> {
    data.builder().opaque(
        Eval::Bits(eval),
        Kind::Int(bits),
        &[data.slice(0, 64).as_int(), data.slice(64, 64).as_int(), request],
    )
}

/// The size of an element, or 0 for an invalid format.
pub(crate) fn format_bytes(format: Value<'_>) -> Value<'_> {
    match format.as_constant() {
        Some(known) => format.builder().constant(32, Request::unpack(known & 0x7f).bytes()),
        None => format.builder().opaque(
            Eval::Bits(|[format, ..]| Request::unpack(format).bytes()),
            Kind::Int(32),
            &[format.zext(7).as_int()],
        ),
    }
}

/// What a load puts in a register of `bits` bits, given 16 bytes of memory and a `dst_sel` code.
pub(crate) fn decode_component<'b>(element: Value<'b>, format: Value<'b>, selector: Value<'b>, bits: u32) -> Value<'b> {
    let eval = |[low, high, request]: [u64; 3]| Request::unpack(request).decode(wide(low, high));
    convert(eval, bits, element, Request::pack(format, selector, bits))
}

/// One dword of what a store writes, given four components of `bits` bits, each in a dword.
pub(crate) fn encode_dword<'b>(registers: Value<'b>, format: Value<'b>, position: u32, bits: u32) -> Value<'b> {
    let eval = |[low, high, request]: [u64; 3]| Request::unpack(request).encode(wide(low, high));
    convert(eval, 32, registers, Request::pack(format, format.builder().constant(3, position.into()), bits))
}

/// From gfx10 one number names both formats. It counts the pairs that exist, in the order of the data formats.
fn separated(unified: u64, rules: BufferRules) -> u64 {
    use Number::*;
    const INTEGERS: &[Number] = &[Unorm, Snorm, Uscaled, Sscaled, Uint, Sint];
    const ALL: &[Number] = &[Unorm, Snorm, Uscaled, Sscaled, Uint, Sint, Float];
    let numbers = |data: u64| match (COMPONENTS[data as usize], rules) {
        ([32, ..], _) => &[Uint, Sint, Float],
        ([11, 11, 10] | [10, 11, 11], BufferRules::Gfx11) => &[Float][..],
        ([2, 10, 10, 10], BufferRules::Gfx11) => &[Unorm, Snorm, Uint, Sint],
        ([16, ..] | [11, 11, 10] | [10, 11, 11], _) => ALL,
        _ => INTEGERS,
    };
    let mut pairs = (1..15).flat_map(|data| numbers(data).iter().map(move |&number| data | (number as u64) << 4));
    unified.checked_sub(1).and_then(|position| pairs.nth(position as usize)).unwrap_or(0)
}

/// The format that a descriptor or an instruction means by its seven bits, as this module has formats.
pub(crate) fn stated_format(stated: Value<'_>) -> Value<'_> {
    let b = stated.builder();
    let separate: fn([u64; 3]) -> u64 = match b.target().buffer_rules() {
        BufferRules::Gfx6 | BufferRules::Gfx8 | BufferRules::Gfx9 => return stated,
        BufferRules::Gfx10 => |[unified, ..]| separated(unified, BufferRules::Gfx10),
        BufferRules::Gfx11 => |[unified, ..]| separated(unified, BufferRules::Gfx11),
    };
    match stated.as_constant() {
        Some(known) => b.constant(7, separate([known, 0, 0])),
        None => b.opaque(Eval::Bits(separate), Kind::Int(7), &[stated.as_int()]),
    }
}
