//! LLVM's spellings of integers, floats and names, which IR and MIR share.

use std::fmt::Write;

use bitvec::prelude::*;
use half::{bf16, f16};

/// Reads a signed decimal of any size, wrapped to `width` bits.
pub(crate) fn parse_integer(text: &str, width: u32) -> Option<BitVec<u32>> {
    let digits = match text {
        "true" => "1",
        "false" => "0",
        _ => text.strip_prefix('-').unwrap_or(text),
    };
    if digits.is_empty() {
        return None;
    }
    let mut words = vec![0u32; width.div_ceil(32) as usize];
    for digit in digits.chars() {
        let mut carry = u64::from(digit.to_digit(10)?);
        for word in &mut words {
            carry += u64::from(*word) * 10;
            *word = carry as u32;
            carry >>= 32;
        }
    }
    if text.starts_with('-') {
        negate(&mut words);
    }
    let mut bits = BitVec::from_vec(words);
    bits.truncate(width as usize);
    bits.set_uninitialized(false);
    Some(bits)
}

fn negate(words: &mut [u32]) {
    let mut carry = true;
    for word in words {
        (*word, carry) = (!*word).overflowing_add(carry.into());
    }
}

/// The signed decimal of a two's complement integer; `true` or `false` for one bit.
pub(crate) fn format_integer(bits: &BitSlice<u32>) -> String {
    let negative = bits.last().is_some_and(|sign| *sign);
    if bits.len() == 1 {
        return negative.to_string();
    }
    let mut extended = bits.to_bitvec();
    extended.force_align();
    extended.resize(bits.len().next_multiple_of(32), negative);
    let mut words = extended.into_vec();
    if negative {
        negate(&mut words);
    }
    let mut reversed = String::new();
    while reversed.is_empty() || words.iter().any(|&word| word != 0) {
        let mut remainder = 0;
        for word in words.iter_mut().rev() {
            let dividend = remainder << 32 | u64::from(*word);
            (*word, remainder) = ((dividend / 10) as u32, dividend % 10);
        }
        reversed.push(char::from(b'0' + remainder as u8));
    }
    negative.then_some('-').into_iter().chain(reversed.chars().rev()).collect()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FloatFormat {
    Half,
    BFloat,
    Single,
    Double,
}

impl FloatFormat {
    pub fn from_name(name: &str) -> Option<Self> {
        match name {
            "half" => Some(Self::Half),
            "bfloat" => Some(Self::BFloat),
            "float" => Some(Self::Single),
            "double" => Some(Self::Double),
            _ => None,
        }
    }

    pub fn width(self) -> u32 {
        match self {
            Self::Half | Self::BFloat => 16,
            Self::Single => 32,
            Self::Double => 64,
        }
    }

    pub(crate) fn fraction_bits(self) -> u32 {
        match self {
            Self::Half => 10,
            Self::BFloat => 7,
            Self::Single => 23,
            Self::Double => 52,
        }
    }

    /// The bit pattern of a literal. Plain hexadecimal spells a double, whatever the format.
    pub fn parse(self, text: &str) -> Option<u64> {
        if let Some(digits) = text.strip_prefix("0xH").or_else(|| text.strip_prefix("0xR")) {
            return u16::from_str_radix(digits, 16).ok().filter(|_| self.width() == 16).map(u64::from);
        }
        let double = match text.strip_prefix("0x") {
            Some(digits) => u64::from_str_radix(digits, 16).ok()?,
            None if text.trim_start_matches(['-', '+']).starts_with(|first: char| first.is_ascii_digit()) => {
                text.parse::<f64>().ok()?.to_bits()
            }
            None => return None,
        };
        let value = f64::from_bits(double);
        let rounded = match self {
            Self::Half => f16::from_f64(value).to_bits().into(),
            Self::BFloat => bf16::from_f64(value).to_bits().into(),
            Self::Single => (value as f32).to_bits().into(),
            Self::Double => return Some(double),
        };
        if !value.is_nan() {
            return Some(rounded);
        }
        // A conversion would set the quiet bit, so the payload is moved by hand.
        let (sign_bit, fraction_bits) = (self.width() - 1, self.fraction_bits());
        let exponent = (1 << sign_bit) - (1 << fraction_bits);
        let payload = (double & ((1 << 52) - 1)) >> (52 - fraction_bits);
        Some(double >> 63 << sign_bit | exponent | if payload == 0 { 1 << (fraction_bits - 1) } else { payload })
    }
}

/// The bits of the double that has the value of an f32. A NaN keeps its payload, which a conversion would quiet.
pub(crate) fn single_as_double(bits: u64) -> u64 {
    let single = f32::from_bits(bits as u32);
    if single.is_nan() {
        bits >> 31 << 63 | 0x7ff << 52 | (bits & 0x7f_ffff) << 29
    } else {
        f64::from(single).to_bits()
    }
}

/// A float with its type, in decimal where seven digits are exact.
pub(crate) fn format_float(width: u32, bits: u64) -> String {
    let (name, double) = match width {
        16 => return format!("half 0xH{bits:04X}"),
        32 => ("float", single_as_double(bits)),
        _ => ("double", bits),
    };
    let decimal = format!("{:.6e}", f64::from_bits(double));
    let exact = decimal.parse().map(f64::to_bits) == Ok(double);
    match decimal.split_once('e').and_then(|(digits, exponent)| Some((digits, exponent.parse::<i32>().ok()?))) {
        Some((digits, exponent)) if exact => format!("{name} {digits}e{exponent:+03}"),
        _ => format!("{name} 0x{double:016X}"),
    }
}

/// Whether the byte can be part of a name without quotes.
pub(crate) fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.' | b'$')
}

/// The bytes that the inside of a quoted string stands for.
pub(crate) fn unescape(text: &str) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(text.len());
    let mut position = 0;
    while let Some(&byte) = text.as_bytes().get(position) {
        let code = || u8::from_str_radix(text.get(position + 1..position + 3)?, 16).ok();
        let (byte, length) = match byte {
            b'\\' if text.as_bytes().get(position + 1) == Some(&b'\\') => (byte, 2),
            b'\\' => code().map_or((byte, 1), |code| (code, 3)),
            _ => (byte, 1),
        };
        bytes.push(byte);
        position += length;
    }
    bytes
}

pub(crate) fn unescape_name(text: &str) -> String {
    String::from_utf8_lossy(&unescape(text)).into_owned()
}

/// A symbol's name, in quotes if it needs them. Digits alone are the number of an unnamed global.
pub(crate) fn format_name(name: &str) -> String {
    let numbered = name.starts_with(|first: char| first.is_ascii_digit());
    if !name.is_empty() && name.bytes().all(|byte| if numbered { byte.is_ascii_digit() } else { is_name_byte(byte) }) {
        return name.to_owned();
    }
    let mut quoted = String::from('"');
    for byte in name.bytes() {
        match byte {
            b' '..=b'~' if byte != b'"' && byte != b'\\' => quoted.push(byte.into()),
            _ => _ = write!(quoted, "\\{byte:02X}"),
        }
    }
    quoted + "\""
}
