//! One `--arg`, as far as it can be read without the kernel.

use std::path::Path;

use wavecheck::ElementType;

use super::array::Array;
use crate::cli::files::MAX_FILE_MIB;
use crate::cli::status::Error;

pub struct Argument {
    /// As it was typed.
    pub text: String,
    pub name: Option<String>,
    pub value: Value,
}

pub enum Value {
    /// It takes the type of its parameter.
    Number(String),
    /// A buffer for a pointer, or else the argument's own bytes.
    Array(Array),
    /// So many bytes for a pointer into LDS.
    Lds(u32),
    Null,
}

impl Argument {
    pub fn read(text: &str) -> Result<Self, Error> {
        let named = text.split_once('=').filter(|(name, _)| !name.contains([':', '/']));
        let value = read_value(named.map_or(text, |(_, value)| value))
            .map_err(|cause| Error(format!("--arg {text}: {}", cause.0)))?;
        Ok(Self { text: text.to_owned(), name: named.map(|(name, _)| name.to_owned()), value })
    }
}

fn read_value(text: &str) -> Result<Value, Error> {
    if text == "null" {
        return Ok(Value::Null);
    }
    if ElementType::F64.parse(text).is_some() {
        return Ok(Value::Number(text.to_owned()));
    }
    if let Some(size) = text.strip_prefix("lds:") {
        return Ok(Value::Lds(size.parse()?));
    }
    if Path::new(text).exists() {
        return Array::read(Path::new(text), None).map(Value::Array);
    }
    let array = match (text.split_once(':'), text.strip_suffix(']').and_then(|text| text.split_once('['))) {
        (Some((ty, file)), _) if Path::new(file).exists() => Array::read(Path::new(file), Some(ty.parse()?)),
        (Some((ty, numbers)), _) => listed(ty.parse()?, numbers),
        (_, Some((ty, length))) => zeros(ty.parse()?, length.parse()?),
        _ => Err(Error("this is no number, and there is no such file".to_owned())),
    };
    array.map(Value::Array)
}

fn listed(ty: ElementType, numbers: &str) -> Result<Array, Error> {
    let mut bytes = Vec::new();
    for number in numbers.split(',').map(str::trim) {
        let bits =
            ty.parse(number).ok_or_else(|| Error(format!("`{number}` is no number of type {ty}, nor a file")))?;
        bytes.extend(&bits.to_le_bytes()[..ty.bytes()]);
    }
    Ok(Array::new(ty, bytes))
}

fn zeros(ty: ElementType, length: usize) -> Result<Array, Error> {
    let bytes = length.checked_mul(ty.bytes()).filter(|&bytes| bytes as u64 <= MAX_FILE_MIB << 20);
    let bytes = bytes.ok_or_else(|| Error(format!("the buffer is larger than the limit of {MAX_FILE_MIB} MiB")))?;
    Ok(Array::new(ty, vec![0; bytes]))
}
