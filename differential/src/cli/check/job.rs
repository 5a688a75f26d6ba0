//! One file under one set of flags.

use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use wavecheck::isa::Target;
use wavecheck::isa::ir::IrModule;
use wavecheck::isa::mir::Function;
use wavecheck::llc::{Llc, LlcFailure, LlcFlags, LlcPass, Pipeline, PipelineInput, defined_functions};
use wavecheck::{Checker, Reason};

use super::sweep::Sweep;
use crate::cli::compilation::{Compilation, llc_pass};
use crate::cli::passes::{self, ChosenPass};
use crate::cli::processor::{Precedence, Processor};
use crate::cli::report::{Event, Reproducer, ResultsKind, Row, Subject};
use crate::cli::source::{Mir, Source, is_amdgpu};
use crate::cli::status::Error;

pub enum Code {
    Mir(Mir),
    Ir(IrModule),
}

impl Code {
    pub fn ir(&self) -> &IrModule {
        match self {
            Self::Mir(Mir { ir, .. }) | Self::Ir(ir) => ir,
        }
    }
}

pub struct Job<'a> {
    pub sweep: &'a Sweep<'a>,
    pub source: &'a Source<'a>,
    pub code: &'a Code,
    pub line: Option<usize>,
    pub flags: LlcFlags,
    /// In place of the chosen one.
    pub other_llc: Option<&'a Llc>,
    /// The functions that need no check.
    pub left_out: FxHashSet<String>,
}

impl<'a> Job<'a> {
    pub fn run(&self) -> Result<Vec<Event>, Error> {
        let mut events = match (self.code, self.flags.passes()) {
            (Code::Mir(mir), Some(_)) => self.check_pass(mir)?.into_iter().map(Event::from).collect(),
            (Code::Mir(mir), None) => {
                let names = mir.module.functions.iter().map(|function| function.name.as_str());
                self.check_pipeline(names.collect())?
            }
            (Code::Ir(_), _) => self.check_pipeline(defined_functions(&self.source.text).collect())?,
        };
        if let Code::Mir(mir) = self.code {
            let unreadable = mir.errors.iter().filter_map(|error| Some((error.function()?, error.message())));
            let selected = unreadable.filter(|(name, _)| self.selects(name));
            events.extend(
                selected.map(|(name, message)| self.subject(name).inconclusive(Reason::InvalidMir, message).into()),
            );
        }
        Ok(events)
    }

    pub fn llc(&self) -> Result<&'a Llc, Error> {
        self.other_llc.map_or_else(|| self.sweep.options.llc.find(), Ok)
    }

    pub fn input(&self) -> PipelineInput<'a> {
        match self.code {
            Code::Mir(mir) => PipelineInput::Mir(&mir.module),
            Code::Ir(_) => PipelineInput::Ir(&self.source.text),
        }
    }

    /// The passes of a pipeline from IR that the user has named.
    fn focus(&self) -> Option<&str> {
        self.sweep.options.pass.as_deref().filter(|_| matches!(self.code, Code::Ir(_)))
    }

    pub fn selects(&self, function: &str) -> bool {
        self.sweep.options.code.selects(function) && !self.left_out.contains(function)
    }

    fn processor(&self, function: &str) -> Processor {
        let precedence = if self.sweep.builtin.is_some() { Precedence::Flags } else { Precedence::Attribute };
        Processor::of(function, self.code.ir(), &self.flags, precedence)
    }

    fn target(&self, function: &str) -> Result<Target, String> {
        match self.flags.architecture() {
            Some(other) if !is_amdgpu(other) => Err(format!("{other} is not amdgcn")),
            _ => self.processor(function).target.map_err(|cause| cause.to_string()),
        }
    }

    fn subject(&self, function: &str) -> Subject {
        let subject = Subject::new(self.source.path, function, self.processor(function).name, &self.flags);
        Subject { line: self.line, pass: self.flags.passes(), ..subject }
    }

    fn checker(&self, target: Target, llc: Option<&Llc>, function: &str) -> Result<Checker, Error> {
        let mut checker = self.sweep.checker.clone();
        checker.target = target;
        self.flags.configure(&mut checker);
        checker.dialect =
            llc.and_then(Llc::dialect).or(self.sweep.options.code.dialect()).or_else(|| match self.code {
                Code::Mir(mir) => mir.module.functions.iter().find_map(Function::printed_by),
                Code::Ir(_) => None,
            });
        self.sweep.input.apply(&mut checker, self.code.ir(), function)?;
        Ok(checker)
    }

    fn check_pass(&self, mir: &Mir) -> Result<Vec<Row>, Error> {
        let mut rows = BTreeMap::new();
        let mut groups: Vec<(Target, Vec<usize>)> = Vec::new();
        let functions = &mir.module.functions;
        for (position, function) in functions.iter().enumerate().filter(|(_, function)| self.selects(&function.name)) {
            match self.target(&function.name) {
                Ok(target) => {
                    match groups.iter_mut().find(|group| group.0 == target && !self.sweep.input.is_launch()) {
                        Some((_, positions)) => positions.push(position),
                        None => groups.push((target, vec![position])),
                    }
                }
                Err(cause) => {
                    rows.insert(position, self.subject(&function.name).inconclusive(Reason::UnsupportedTarget, cause));
                }
            }
        }
        for (target, positions) in groups {
            let pass = match &self.sweep.builtin {
                Some(builtin) => builtin,
                None => &ChosenPass::Llc(llc_pass(self.llc()?, self.flags.clone())),
            };
            let checker = self.checker(target, pass.as_llc().map(LlcPass::llc), &functions[positions[0]].name)?;
            let group: Vec<_> = positions.iter().map(|&position| &functions[position]).collect();
            let checks = checker.check_pass_on(pass.as_pass(), &mir.module, &group);
            let all_refused = checks.iter().all(|check| matches!(check.after, Err(wavecheck::PassFailure::Refused(_))));
            if let Some(pass) = pass.as_llc().filter(|_| all_refused && self.line.is_none()) {
                // A misspelled pass or flag is wrong usage, not a result.
                passes::require_known(pass, target)?;
            }
            for (position, check) in positions.into_iter().zip(checks) {
                let versions = [&check.before, check.after.as_ref().unwrap_or(&check.before)];
                let versions = versions.map(|version| (version, &mir.module));
                let reproducer = || Reproducer::new(&checker, versions, &self.flags).through(pass.as_llc().cloned());
                rows.insert(position, self.subject(&check.before.name).row(check.comparison, reproducer));
            }
        }
        Ok(rows.into_values().collect())
    }

    /// `names` are the input's functions, which get the verdict if llc is not run or fails outright.
    fn check_pipeline(&self, mut names: Vec<&str>) -> Result<Vec<Event>, Error> {
        names.retain(|name| self.selects(name));
        let unsupported = |name: &str| {
            let cause = self.target(name).err()?;
            Some(Event::from(self.subject(name).inconclusive(Reason::UnsupportedTarget, cause)))
        };
        let all_unsupported: Option<Vec<_>> = names.iter().map(|name| unsupported(name)).collect();
        if let Some(refusals) = all_unsupported.filter(|refusals| !refusals.is_empty()) {
            return Ok(refusals);
        }
        let llc = self.llc()?;
        llc.require_pipelines()?;
        let bad_file = |cause: &dyn std::fmt::Display| {
            Ok(vec![Event::bad_file(self.source.path, &Error::in_file(self.source.path, cause))])
        };
        let pipeline = match Pipeline::focused(llc, &self.flags, self.input(), self.focus()) {
            Ok(pipeline) => pipeline,
            Err(LlcFailure::UnreadableIr { line, column, complaint, .. }) => {
                let cause = format!("{} cannot read it: {line}:{column}: {complaint}", llc.path().display());
                return bad_file(&cause);
            }
            // A flag or processor of the user's own is wrong usage. That of a RUN line is a result.
            Err(failure @ LlcFailure::Unfit(_)) if self.line.is_none() => return bad_file(&failure),
            Err(failure) if names.is_empty() => return bad_file(&failure),
            Err(failure) => {
                let failed = |name| self.subject(name).failed(failure.clone().into()).into();
                return Ok(names.into_iter().map(|name| unsupported(name).unwrap_or_else(|| failed(name))).collect());
            }
        };
        let notes = self.notes_on(&pipeline)?;
        let selected: Vec<_> = pipeline.functions().filter(|name| self.selects(name)).collect();
        let results: Result<Vec<_>, _> =
            selected.into_par_iter().map(|name| self.check_steps(&pipeline, llc, name)).collect();
        Ok(notes.into_iter().map(Event::Note).chain(results?).collect())
    }

    /// Tells of the passes that the flags or the user name, and the pipeline lacks. A misspelled one is an error.
    fn notes_on(&self, pipeline: &Pipeline) -> Result<Vec<String>, Error> {
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        let (place, mut notes) = (format!("{}{line}", self.source.path.display()), Vec::new());
        if let Some(pass) = pipeline.missing_stop() {
            notes.push(format!("{place}: the pipeline has no pass {pass} to stop at, so all of it ran"));
        }
        let is_absent = |pass: &&str| pipeline.passes().iter().all(|own| own != pass);
        if let Some(pass) = self.focus().and_then(|passes| passes.split(',').find(is_absent)) {
            self.sweep.require_pass_names()?;
            if self.line.is_none() {
                notes.push(format!("{place}: this pipeline does not run {pass}"));
            }
        }
        Ok(notes)
    }

    fn check_steps(&self, pipeline: &Pipeline, llc: &Llc, function: &str) -> Result<Event, Error> {
        let subject = self.subject(function);
        let checker = match self.target(function) {
            Ok(target) => self.checker(target, Some(llc), function)?,
            Err(cause) => return Ok(subject.inconclusive(Reason::UnsupportedTarget, cause).into()),
        };
        let ir = matches!(self.code, Code::Ir(_)).then_some(self.source.text.as_str());
        let compilation = Compilation { llc, flags: &self.flags, ir };
        let steps = pipeline.check(&checker, function).into_iter();
        let rows = steps.map(|step| compilation.row(pipeline, &checker, subject.clone(), step)).collect();
        Ok(Event::results(if self.focus().is_some() { ResultsKind::Chosen } else { ResultsKind::Pipeline }, rows))
    }
}
