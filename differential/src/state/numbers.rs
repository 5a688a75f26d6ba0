//! Numbers and bytes as a state writes them.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::error::Problem;

/// An integer of `count` dwords, lowest first. A negative one is in two's complement, and `null` is zero.
pub(super) fn dwords(value: &Value, count: usize) -> Result<Vec<u32>, Problem> {
    let too_wide = Problem::TooWide { bits: 32 * count };
    let (mut dwords, fill) = match value {
        Value::Null => (Vec::new(), 0),
        Value::Number(number) => match number.as_i128().ok_or(Problem::NotAnInteger)? {
            value if count == 1 && value < i32::MIN.into() => return Err(too_wide),
            value => (vec![value as u32, (value >> 32) as u32], if value < 0 { u32::MAX } else { 0 }),
        },
        Value::String(text) => (hexadecimal(text).ok_or_else(|| Problem::NotHexadecimal(text.clone()))?, 0),
        _ => return Err(Problem::NotANumber),
    };
    if dwords.iter().skip(count).any(|&dword| dword != fill) {
        return Err(too_wide);
    }
    dwords.resize(count, fill);
    Ok(dwords)
}

fn hexadecimal(text: &str) -> Option<Vec<u32>> {
    let digits = text.strip_prefix("0x").or(text.strip_prefix("0X"))?.replace('_', "");
    let dword =
        |digits: &[u8]| digits.iter().try_fold(0, |value, &digit| Some(value << 4 | char::from(digit).to_digit(16)?));
    digits.as_bytes().rchunks(8).map(dword).collect::<Option<Vec<_>>>().filter(|dwords| !dwords.is_empty())
}

/// A number that fits in a `T`, however it is written. It is written in decimal.
#[derive(Clone, Copy, Default, Deserialize, Serialize)]
#[serde(try_from = "Value", bound(deserialize = "T: TryFrom<u64>"))]
pub(super) struct Decimal<T>(pub T);

impl<T: TryFrom<u64>> TryFrom<Value> for Decimal<T> {
    type Error = Problem;

    fn try_from(value: Value) -> Result<Self, Problem> {
        let wide =
            dwords(&value, size_of::<T>().div_ceil(4))?.iter().rfold(0, |high, &low| high << 32 | u64::from(low));
        wide.try_into().map(Self).map_err(|_| Problem::TooWide { bits: 8 * size_of::<T>() })
    }
}

/// Likewise, but written as a string of at least this many hexadecimal digits.
#[derive(Clone, Copy, Deserialize, Serialize)]
#[serde(
    from = "Decimal<T>",
    into = "String",
    bound(deserialize = "T: TryFrom<u64>", serialize = "T: Copy + Into<u64>")
)]
pub(super) struct Hex<T, const DIGITS: usize = 1>(pub T);

impl<T, const DIGITS: usize> From<Decimal<T>> for Hex<T, DIGITS> {
    fn from(Decimal(value): Decimal<T>) -> Self {
        Self(value)
    }
}

impl<T: Into<u64>, const DIGITS: usize> From<Hex<T, DIGITS>> for String {
    fn from(Hex(value): Hex<T, DIGITS>) -> Self {
        format!("0x{:0DIGITS$x}", value.into())
    }
}

/// Hexadecimal, in address order. Spaces do not count.
#[derive(Clone, Deserialize, Serialize)]
#[serde(try_from = "String", into = "String")]
pub(super) struct Bytes(pub Vec<u8>);

impl TryFrom<String> for Bytes {
    type Error = Problem;

    fn try_from(text: String) -> Result<Self, Problem> {
        hex::decode(text.split_whitespace().collect::<String>()).map(Self).map_err(Problem::NotBytes)
    }
}

impl From<Bytes> for String {
    fn from(Bytes(bytes): Bytes) -> Self {
        hex::encode(bytes)
    }
}
