//! Bytes with the type of their elements, from and to NumPy's files and raw ones.

use std::path::Path;

use npyz::{DType, NpyHeader};
use wavecheck::ElementType::{self, *};

use crate::cli::files;
use crate::cli::source::has_extension;
use crate::cli::status::Error;

const MAX_SHOWN: usize = 64;

/// NumPy's names, without the byte order. It has no bfloat16.
const NUMPY_TYPES: [(ElementType, &str); 11] = [
    (I8, "i1"),
    (I16, "i2"),
    (I32, "i4"),
    (I64, "i8"),
    (U8, "u1"),
    (U16, "u2"),
    (U32, "u4"),
    (U64, "u8"),
    (F16, "f2"),
    (F32, "f4"),
    (F64, "f8"),
];

pub struct Array {
    pub bytes: Vec<u8>,
    pub element: Option<ElementType>,
    /// What stands before the bytes in a `.npy` file. Without it the array is saved raw.
    header: Option<Vec<u8>>,
}

impl Array {
    /// Of one dimension.
    pub fn new(element: ElementType, bytes: Vec<u8>) -> Self {
        let numpy_type = NUMPY_TYPES.iter().find(|row| row.0 == element);
        Self {
            header: numpy_type.map(|row| header(row.1, bytes.len() / element.bytes())),
            element: Some(element),
            bytes,
        }
    }

    /// `element` is the type that the user says it has.
    pub fn read(path: &Path, element: Option<ElementType>) -> Result<Self, Error> {
        let mut bytes = files::read_bytes(path)?;
        if !has_extension(path, "npy") {
            return Ok(Self { bytes, element, header: None });
        }
        let refuse = |cause: &dyn std::fmt::Display| Error::in_file(path, cause);
        let mut data = bytes.as_slice();
        let header = NpyHeader::from_reader(&mut data)
            .map_err(|cause| refuse(&format_args!("this is no .npy file: {cause}")))?;
        let (dtype, length) = (header.dtype(), data.len());
        if dtype.uses_pickled_array() || dtype.descr().contains("'>") {
            return Err(refuse(&"a GPU needs plain little-endian numbers; convert the array with astype"));
        }
        let expected = dtype.num_bytes().and_then(|each| each.checked_mul(header.len().try_into().ok()?));
        if expected != Some(length) {
            return Err(refuse(&format_args!("{length} bytes of data do not fit the shape {:?}", header.shape())));
        }
        let own = NUMPY_TYPES.iter().find(|row| matches!(&dtype, DType::Plain(ty) if ty.to_string()[1..] == *row.1));
        let data = bytes.split_off(bytes.len() - length);
        Ok(Self { bytes: data, element: element.or(own.map(|row| row.0)), header: Some(bytes) })
    }

    /// The extension and contents of a file like the one that it came from, with other bytes.
    pub fn file_with(&self, bytes: &[u8]) -> (&'static str, Vec<u8>) {
        self.header.as_ref().map_or_else(|| ("bin", bytes.to_vec()), |header| ("npy", [header, bytes].concat()))
    }

    /// The first of other bytes, as elements like its own.
    pub fn show(&self, bytes: &[u8]) -> Option<String> {
        let element = self.element?;
        let bits = |bytes: &[u8]| bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        let all = bytes.chunks_exact(element.bytes());
        let (count, shown) = (all.len(), Vec::from_iter(all.take(MAX_SHOWN).map(|one| element.show(bits(one)))));
        Some(format!("{element}[{count}] {}{}", shown.join(" "), if count > MAX_SHOWN { " ..." } else { "" }))
    }
}

/// That of version 1.0, which is padded to a multiple of 64 bytes.
fn header(numpy_type: &str, length: usize) -> Vec<u8> {
    const OPENING: &[u8] = b"\x93NUMPY\x01\x00\x76\x00";
    let description = format!("{{'descr': '<{numpy_type}', 'fortran_order': False, 'shape': ({length},)}}");
    [OPENING, format!("{description:117}\n").as_bytes()].concat()
}
