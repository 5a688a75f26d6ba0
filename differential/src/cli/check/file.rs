//! What there is to do for one file.

use std::path::Path;

use rayon::prelude::*;
use wavecheck::isa::ir::IrModule;
use wavecheck::llc::LlcFlags;

use super::job::{Code, Job};
use super::sweep::Sweep;
use crate::cli::processor;
use crate::cli::report::Event;
use crate::cli::source::{Source, render};
use crate::cli::status::Error;

impl Sweep<'_> {
    /// An error is one that no other file would escape, such as a missing llc.
    pub fn check_file(&self, path: &Path) -> Result<Vec<Event>, Error> {
        let (source, code) = match self.read(path) {
            Ok(read) => read,
            Err(error) => return Ok(vec![Event::Error(error)]),
        };
        let mut events = Vec::new();
        if let Code::Mir(mir) = &code {
            let selected = |name: &str| self.options.code.selects(name);
            let errors = mir.errors.iter().filter(|error| error.function().is_none_or(selected));
            events.extend(errors.map(|error| Event::Syntax(render(path, error))));
        }
        let run = |plan| match plan {
            Plan::Run(line, flags) => Job { sweep: self, source: &source, code: &code, line, flags }.run(),
            Plan::Say(event) => Ok(vec![event]),
        };
        let results: Result<Vec<_>, _> = self.plan(&source, &code).into_par_iter().map(run).collect();
        events.extend(results?.into_iter().flatten());
        Ok(events)
    }

    fn read<'a>(&self, path: &'a Path) -> Result<(Source<'a>, Code), Error> {
        let source = Source::read(path)?;
        let code = if source.is_ir() && self.builtin.is_none() {
            Code::Ir(IrModule::parse(&source.text))
        } else {
            Code::Mir(source.mir()?)
        };
        source.require_amdgpu(code.ir())?;
        Ok((source, code))
    }

    fn plan(&self, source: &Source, code: &Code) -> Vec<Plan> {
        let options = self.options;
        let mut flags = options.code.with_processor(&options.llc.flags(), None);
        let is_mir = matches!(code, Code::Mir(_));
        if let Some(passes) = options.pass.as_ref().filter(|_| is_mir) {
            flags = flags.running(passes);
        }
        let names_passes = |flags: &LlcFlags| flags.passes().is_some() || flags.limit_pipeline();
        let path = source.path.display();

        if options.pass.is_some() || flags.processor().is_some() || is_mir && names_passes(&flags) {
            if is_mir && !names_passes(&flags) {
                let cause = "name a pass with --pass, or leave out --mcpu to follow the file's RUN lines";
                return vec![Plan::Say(Event::Error(Error::in_file(source.path, cause)))];
            }
            return vec![Plan::Run(None, options.code.with_processor(&flags, source.run_line_flags()))];
        }
        if source.run_lines.is_empty() {
            if !is_mir && processor::is_named_by(code.ir()) {
                return vec![Plan::Run(None, flags)];
            }
            let advice = if is_mir { "--pass" } else { "--mcpu" };
            return vec![Plan::Say(Event::Note(format!(
                "{path} has no RUN line for llc; say what to run with {advice}"
            )))];
        }
        let plans = source.run_lines.iter().map(|run_line| {
            let skip = |why: &dyn std::fmt::Display| {
                Plan::Say(Event::Note(format!("{path}:{}: skipped this RUN line: {why}", run_line.line)))
            };
            let mut merged = match &run_line.flags {
                Ok(flags) => flags.clone(),
                Err(why) => return skip(why),
            };
            merged.extend(&flags);
            match code {
                Code::Mir(_) if !names_passes(&merged) => skip(&"it names no pass to run or to start from"),
                Code::Ir(_) if merged.passes().is_some() => skip(&"it runs single passes on LLVM IR"),
                _ => Plan::Run(Some(run_line.line), merged),
            }
        });
        plans.collect()
    }
}

enum Plan {
    /// Flags, with the RUN line that they come from.
    Run(Option<usize>, LlcFlags),
    Say(Event),
}
