//! The results of one shard as a file, and reading a folder of those back in the order of one process.
//!
//! The first line of a file is a [`Header`]. Each other has the events of one piece of work, and those go round the
//! shards. A file gets its name only when its shard has finished.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, BufWriter, Lines, Write};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use wavecheck::fuzz::Shard;

use super::event::Event;
use super::printer::Listing;
use super::record::Record;
use crate::cli::files;
use crate::cli::source::has_extension;
use crate::cli::status::Error;

const VERSION: u32 = 1;
const MOST_MISSING: usize = 1 << 20;

#[derive(Clone, Deserialize, Serialize)]
pub struct Header {
    version: u32,
    shard: Shard,
    pub listing: Listing,
    /// The program's arguments, but for `--shard`.
    pub command: Vec<String>,
}

fn file_of(folder: &Path, shard: Shard) -> PathBuf {
    folder.join(format!("{}.jsonl", shard.to_string().replace('/', "-of-")))
}

pub struct ShardWriter {
    path: PathBuf,
    file: BufWriter<File>,
    /// The events of the piece of work at hand.
    piece: Vec<Event<Record>>,
}

impl ShardWriter {
    pub fn create(folder: &Path, shard: Shard, listing: Listing) -> Result<Self, Error> {
        let path = file_of(folder, shard);
        let header = Header { version: VERSION, shard, listing, command: command_without_shard() };
        let start = || -> io::Result<Self> {
            fs::create_dir_all(folder)?;
            let file = BufWriter::new(File::create(files::partial_name(&path))?);
            // Otherwise an earlier run would stand in for this one, if it dies.
            if path.exists() {
                fs::remove_file(&path)?;
            }
            let mut writer = Self { path: path.clone(), file, piece: Vec::new() };
            writer.write_line(&header)?;
            writer.file.flush().map(|()| writer)
        };
        start().map_err(|cause| Error::in_file(folder, cause))
    }

    fn write_line(&mut self, value: &impl Serialize) -> io::Result<()> {
        serde_json::to_writer(&mut self.file, value)?;
        self.file.write_all(b"\n")
    }

    pub fn add(&mut self, event: Event<Record>) {
        self.piece.push(event);
    }

    pub fn end_piece(&mut self) -> Result<(), Error> {
        let events = std::mem::take(&mut self.piece);
        self.write_line(&events).map_err(|cause| Error::in_file(&self.path, cause))
    }

    pub fn finish(mut self) -> Result<(), Error> {
        let finished = self.file.flush().and_then(|()| fs::rename(files::partial_name(&self.path), &self.path));
        finished.map_err(|cause| Error::in_file(&self.path, cause))
    }
}

fn command_without_shard() -> Vec<String> {
    let mut words = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
    let mut kept = Vec::new();
    while let Some(word) = words.next() {
        match word.split('=').next() {
            Some("--shard") if word.contains('=') => {}
            Some("--shard") => drop(words.next()),
            _ => kept.push(word),
        }
    }
    kept
}

struct ShardReader {
    path: PathBuf,
    lines: Lines<BufReader<File>>,
    line: usize,
}

impl ShardReader {
    fn open(path: &Path) -> Result<(Header, Self), Error> {
        let lines = BufReader::new(File::open(path).map_err(|cause| Error::in_file(path, cause))?).lines();
        let mut reader = Self { path: path.to_owned(), lines, line: 0 };
        let header: Header = reader.next()?.ok_or_else(|| Error::in_file(path, "the file is empty"))?;
        if header.version > VERSION {
            return Err(Error::in_file(path, "a later version of wavecheck wrote this"));
        }
        Ok((header, reader))
    }

    fn next<Value: DeserializeOwned>(&mut self) -> Result<Option<Value>, Error> {
        self.line += 1;
        let value = self.lines.next().map(|line| io::Result::Ok(serde_json::from_str(&line?)?)).transpose();
        value.map_err(|cause| {
            Error(format!("{}:{}: these are not the results of a shard: {cause}", self.path.display(), self.line))
        })
    }
}

/// A folder of results.
pub struct Shards {
    pub header: Header,
    /// Those that never started, or never finished.
    pub missing: Vec<Shard>,
    readers: Vec<ShardReader>,
}

impl Shards {
    pub fn open(folder: &Path) -> Result<Self, Error> {
        let entries = fs::read_dir(folder).map_err(|cause| Error::in_file(folder, cause))?;
        let mut paths: Vec<_> = entries.map(|entry| Ok(entry?.path())).collect::<Result<_, Error>>()?;
        paths.sort();
        let whole = paths.iter().filter(|path| has_extension(path, "jsonl")).map(|path| ShardReader::open(path));
        let mut whole: Vec<_> = whole.collect::<Result<_, _>>()?;
        whole.sort_by_key(|(header, _)| header.shard);
        let of_unfinished = || paths.iter().find_map(|path| Some(ShardReader::open(path).ok()?.0));
        let header = whole.first().map(|(header, _)| header.clone()).or_else(of_unfinished);
        let header = header.ok_or_else(|| Error::in_file(folder, "no shard has written results here"))?;
        let is_stranger = |own: &Header| own.shard.count() != header.shard.count() || own.command != header.command;
        if let Some((_, other)) = whole.iter().find(|(own, _)| is_stranger(own)) {
            let first = whole[0].1.path.display();
            return Err(Error::in_file(&other.path, format_args!("these results are of another command than {first}")));
        }
        whole.dedup_by_key(|(own, _)| own.shard);
        let missing = header
            .shard
            .siblings()
            .filter(|shard| whole.binary_search_by_key(shard, |(own, _)| own.shard).is_err())
            .take(MOST_MISSING)
            .collect();
        Ok(Self { header, missing, readers: whole.into_iter().map(|(_, reader)| reader).collect() })
    }

    pub fn for_each(mut self, mut take: impl FnMut(Event<Record>)) -> Result<(), Error> {
        loop {
            let round = self.readers.iter_mut().filter_map(|reader| reader.next::<Vec<_>>().transpose());
            let round: Vec<_> = round.collect::<Result<_, _>>()?;
            if round.is_empty() {
                return Ok(());
            }
            round.into_iter().flatten().for_each(&mut take);
        }
    }
}
