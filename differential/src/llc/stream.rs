//! Collecting what llc writes to one of its streams.

use std::fs::File;
use std::io::{self, Read};

/// The most that one run may write to it.
pub(super) const MAX_OUTPUT_MIB: u64 = 256;

pub(super) struct Stream {
    reader: File,
    bytes: Vec<u8>,
}

impl Stream {
    /// Also gives the end for llc.
    pub fn new() -> io::Result<(Self, File)> {
        let (reader, writer) = channel()?;
        Ok((Self { reader, bytes: Vec::new() }, writer))
    }

    /// Takes what has come so far, and tells how many bytes that was.
    pub fn drain(&mut self) -> io::Result<usize> {
        let known = self.bytes.len();
        match self.reader.by_ref().take((MAX_OUTPUT_MIB << 20) + 1 - known as u64).read_to_end(&mut self.bytes) {
            Err(error) if error.kind() != io::ErrorKind::WouldBlock => Err(error),
            _ => Ok(self.bytes.len() - known),
        }
    }

    pub fn has_overflowed(&self) -> bool {
        self.bytes.len() as u64 > MAX_OUTPUT_MIB << 20
    }

    pub fn into_text(mut self) -> io::Result<String> {
        self.drain()?;
        Ok(String::from_utf8_lossy(&self.bytes).into_owned())
    }
}

/// llc writes its dumps a few bytes at a time. That costs least in a pipe, as long as no reader waits to be woken.
#[cfg(unix)]
fn channel() -> io::Result<(File, File)> {
    use std::os::fd::OwnedFd;
    let (reader, writer) = io::pipe()?;
    rustix::io::ioctl_fionbio(&reader, true)?;
    Ok((OwnedFd::from(reader).into(), OwnedFd::from(writer).into()))
}

#[cfg(not(unix))]
fn channel() -> io::Result<(File, File)> {
    let file = tempfile::NamedTempFile::new()?;
    Ok((file.reopen()?, file.into_file()))
}
