//! The file of accepted results: a line of JSON for each, in a fixed order, so that its changes can be reviewed.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{self, Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::event::{Results, ResultsKind};
use super::news::{self, Flaw};
use super::record::Record;
use crate::cli::files;
use crate::cli::status::Error;

/// A RUN line goes by its flags, since its number changes as a test is edited.
#[derive(Clone, Default, Deserialize, PartialEq, Eq, PartialOrd, Ord, Serialize)]
struct Key {
    /// From the baseline's folder, if it lies below that.
    file: String,
    function: String,
    flags: String,
}

#[derive(Deserialize, Serialize)]
#[serde(untagged, expecting = "this is no line of a baseline")]
enum Line {
    Flaw {
        #[serde(flatten)]
        key: Key,
        #[serde(flatten)]
        flaw: Flaw,
    },
    BadFile {
        unreadable: String,
    },
}

#[derive(Clone, Default)]
struct Accepted {
    flaws: BTreeMap<Key, Vec<Flaw>>,
    bad_files: BTreeSet<String>,
}

pub struct Baseline {
    path: PathBuf,
    folder: PathBuf,
    is_updated: bool,
    earlier: Accepted,
    /// What the earlier becomes with this run's results.
    next: Accepted,
    /// The flaws of this run, which come in after all that it outdates have gone.
    found: Accepted,
}

impl Baseline {
    /// One that is to be updated need not exist yet.
    pub fn open(path: &Path, is_updated: bool) -> Result<Self, Error> {
        if is_updated {
            files::require_writable_file(path)?;
        } else if !path.exists() {
            return Err(Error::in_file(path, "there is no such baseline; --update-baseline writes one"));
        }
        let text = if path.exists() { files::text_of(path, &files::read_bytes(path)?)? } else { String::new() };
        let folder = path::absolute(path)?.with_file_name("");
        let earlier = Accepted::read(path, &text)?;
        let next = earlier.clone();
        Ok(Self { path: path.to_owned(), folder, is_updated, earlier, next, found: Accepted::default() })
    }

    pub fn is_updated(&self) -> bool {
        self.is_updated
    }

    fn name(&self, file: &str) -> String {
        let whole = path::absolute(file).unwrap_or_default();
        whole.strip_prefix(&self.folder).map_or(file.into(), Path::to_string_lossy).into_owned()
    }

    pub fn compare(&mut self, results: &mut Results<Record>) {
        let Some(first) = results.own.first() else { return };
        let key = Key { file: self.name(&first.file), function: first.function.clone(), flags: first.flags.clone() };
        let is_spared = |flaw: &Flaw| {
            results.kind == ResultsKind::Chosen
                && results.own.iter().all(|record| record.argument() != flaw.pass.as_deref())
        };
        self.next.bad_files.remove(&key.file);
        if let Some(flaws) = self.next.flaws.get_mut(&key) {
            flaws.retain(is_spared);
        }
        for flaw in results.own.iter().filter_map(Flaw::of) {
            self.found.flaws.entry(key.clone()).or_default().push(flaw);
        }
        news::compare(&mut results.own, results.kind, self.earlier.flaws.get(&key).map_or(&[], Vec::as_slice));
    }

    pub fn accepts_bad_file(&mut self, file: &str) -> bool {
        self.found.bad_files.insert(self.name(file));
        self.earlier.bad_files.contains(&self.name(file))
    }

    /// Keeps what this run did not check, unless its file is gone. Gives the number of lines.
    pub fn write(self) -> Result<usize, Error> {
        let exists = |file: &String| self.folder.join(file).exists() || Path::new(file).exists();
        let kept = self.next.flaws.into_iter().filter(|(key, _)| exists(&key.file));
        let flaws: BTreeSet<_> = kept
            .chain(self.found.flaws)
            .flat_map(|(key, flaws)| flaws.into_iter().map(move |flaw| (key.clone(), flaw)))
            .collect();
        let bad_files: BTreeSet<_> =
            self.next.bad_files.into_iter().filter(exists).chain(self.found.bad_files).collect();
        let flaws = flaws.into_iter().map(|(key, flaw)| Line::Flaw { key, flaw });
        let lines = flaws.chain(bad_files.into_iter().map(|unreadable| Line::BadFile { unreadable }));
        let lines: Vec<_> =
            lines.map(|line| serde_json::to_string(&line).map(|text| text + "\n")).collect::<Result<_, _>>()?;
        let partial = files::partial_name(&self.path);
        let written = fs::write(&partial, lines.concat()).and_then(|()| fs::rename(&partial, &self.path));
        written.map(|()| lines.len()).map_err(|cause| Error::in_file(&self.path, cause))
    }
}

impl Accepted {
    fn read(path: &Path, text: &str) -> Result<Self, Error> {
        let mut accepted = Self::default();
        for (number, line) in (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty()) {
            match serde_json::from_str(line) {
                Ok(Line::Flaw { key, flaw }) => accepted.flaws.entry(key).or_default().push(flaw),
                Ok(Line::BadFile { unreadable }) => drop(accepted.bad_files.insert(unreadable)),
                Err(_) => return Err(Error(format!("{}:{number}: this is no line of a baseline", path.display()))),
            }
        }
        Ok(accepted)
    }
}
