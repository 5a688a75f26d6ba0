//! Reading the user's files, and finding out early whether one can be written.

use std::fs::File;
use std::io::{self, Read};
use std::path::{self, Path, PathBuf};

use anstream::adapter::strip_str;

use super::status::Error;

pub const MAX_FILE_MIB: u64 = 256;
const STANDARD_INPUT: &str = "-";

pub fn read_bytes(path: &Path) -> Result<Vec<u8>, Error> {
    let (mut bytes, limit) = (Vec::new(), MAX_FILE_MIB << 20);
    let read = match path == Path::new(STANDARD_INPUT) {
        true => io::stdin().take(limit + 1).read_to_end(&mut bytes),
        false => File::open(path).and_then(|file| file.take(limit + 1).read_to_end(&mut bytes)),
    };
    if read.map_err(|cause| Error::in_file(path, cause))? as u64 > limit {
        return Err(Error::in_file(path, format_args!("the file is larger than the limit of {MAX_FILE_MIB} MiB")));
    }
    Ok(bytes)
}

pub fn read_text(path: &Path) -> Result<String, Error> {
    not_empty(path, text_of(path, &read_bytes(path)?)?)
}

pub fn not_empty(path: &Path, text: String) -> Result<String, Error> {
    if text.trim().is_empty() { Err(Error::in_file(path, "the file is empty")) } else { Ok(text) }
}

pub fn text_of(path: &Path, bytes: &[u8]) -> Result<String, Error> {
    match bytes {
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => {
            return Err(Error::in_file(path, "the file is in UTF-16; save it as UTF-8"));
        }
        _ if bytes.contains(&0) => return Err(Error::in_file(path, "this is a binary file, not text")),
        _ => {}
    }
    // Comments may be in any encoding.
    let text = String::from_utf8_lossy(bytes);
    // Text that was copied from a web page has no-break spaces, and from a terminal colours.
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n").replace('\u{a0}', " ");
    Ok(if text.contains("\x1b[0m") || text.contains("\x1b[m") { strip_str(&text).to_string() } else { text })
}

/// The folder need not exist, and is not made.
pub fn require_writable_folder(folder: &Path) -> Result<(), Error> {
    let probe = || {
        let whole = path::absolute(folder)?;
        tempfile::tempfile_in(whole.ancestors().find(|path| path.symlink_metadata().is_ok()).unwrap_or(&whole))
    };
    probe().map(drop).map_err(|cause| unwritable(folder, cause))
}

pub fn require_writable_file(file: &Path) -> Result<(), Error> {
    let probe = match file.exists() {
        true => File::options().append(true).open(file),
        false => path::absolute(file).and_then(|whole| tempfile::tempfile_in(whole.with_file_name(""))),
    };
    probe.map(drop).map_err(|cause| unwritable(file, cause))
}

fn unwritable(path: &Path, cause: io::Error) -> Error {
    Error::in_file(path, format_args!("cannot write there: {}", cause.kind()))
}

/// Where a file is written before it takes its name.
pub fn partial_name(path: &Path) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(".partial");
    name.into()
}
