//! What there is to do for one file.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use walkdir::WalkDir;
use wavecheck::isa::ir::IrModule;

use super::job::{Code, Job};
use super::sweep::Sweep;
use crate::cli::plan::{Plan, Request};
use crate::cli::report::Event;
use crate::cli::source::{Language, Source, render};
use crate::cli::status::Error;

pub enum Found {
    Named(PathBuf),
    /// A folder of dumps may have the host's code too.
    InFolder(PathBuf),
    Unreadable(Error),
}

pub fn find_files(path: &Path) -> Vec<Found> {
    if !path.is_dir() {
        return vec![Found::Named(path.to_owned())];
    }
    let found = WalkDir::new(path).sort_by_file_name().into_iter().filter_map(|entry| {
        match entry.map(|entry| entry.into_path()) {
            Ok(path) => (Language::of_extension(&path).is_some() && path.is_file()).then_some(Found::InFolder(path)),
            Err(cause) => Some(Found::Unreadable(cause.into())),
        }
    });
    found.collect()
}

impl Sweep<'_> {
    /// An error is one that no other file would escape, such as a missing llc.
    pub fn check_file(&self, found: &Found) -> Result<Vec<Event>, Error> {
        let path = match found {
            Found::Named(path) | Found::InFolder(path) => path,
            Found::Unreadable(error) => return Ok(vec![Event::Error(error.clone())]),
        };
        let (source, code) = match self.read(path) {
            Ok(read) => read,
            Err(error) => return Ok(vec![Event::bad_file(path, &error)]),
        };
        match (source.require_amdgpu(code.ir()), found) {
            (Ok(()), _) => self
                .input
                .require_kernel(code.ir(), &self.options.code)
                .map_err(|cause| Error::in_file(path, cause.0))?,
            (Err(error), Found::InFolder(_)) => return Ok(vec![Event::Note(error.0)]),
            (Err(error), _) => return Ok(vec![Event::bad_file(path, &error)]),
        }
        let mut events = Vec::new();
        if let Code::Mir(mir) = &code {
            events.extend(mir.errors_in(&self.options.code).map(|error| Event::rendered(path, render(path, error))));
        }
        let run = |plan| match plan {
            Plan::Run(line, flags) => {
                let job = Job {
                    sweep: self,
                    source: &source,
                    code: &code,
                    line,
                    flags,
                    other_llc: None,
                    left_out: FxHashSet::default(),
                };
                if let Some(old) = &self.old_llc { job.run_against(old) } else { job.run() }
            }
            Plan::Say(event) => Ok(vec![*event]),
        };
        let request =
            Request { code: &self.options.code, flags: self.options.llc.flags(), pass: self.options.pass.as_deref() };
        let results: Result<Vec<_>, _> = request.plans(&source, code.ir()).into_par_iter().map(run).collect();
        events.extend(results?.into_iter().flatten());
        Ok(events)
    }

    fn read<'a>(&self, path: &'a Path) -> Result<(Source<'a>, Code), Error> {
        let source = Source::read(path, &self.options.llc.choice)?;
        let code = if source.language == Language::Ir && self.builtin.is_none() {
            Code::Ir(IrModule::parse(&source.text))
        } else {
            Code::Mir(source.mir()?)
        };
        Ok((source, code))
    }
}
