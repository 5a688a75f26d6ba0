//! One file under one set of flags.

use std::collections::BTreeMap;

use rayon::prelude::*;
use wavecheck::isa::Target;
use wavecheck::isa::ir::IrModule;
use wavecheck::isa::mir::Function;
use wavecheck::llc::{Llc, LlcFailure, LlcFlags, LlcPass, Pipeline, PipelineInput, Step, defined_functions};
use wavecheck::{Checker, Reason, Verdict};

use super::sweep::Sweep;
use crate::cli::options::ChosenPass;
use crate::cli::processor::{Precedence, Processor};
use crate::cli::report::{Event, Reproducer, Row, Subject};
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
}

impl Job<'_> {
    pub fn run(self) -> Result<Vec<Event>, Error> {
        let mut events = match (self.code, self.flags.passes()) {
            (Code::Mir(mir), Some(_)) => self.check_pass(mir)?.into_iter().map(Event::from).collect(),
            (Code::Mir(mir), None) => {
                let names = mir.module.functions.iter().map(|function| function.name.as_str());
                self.check_pipeline(PipelineInput::Mir(&mir.module), names.collect())?
            }
            (Code::Ir(_), _) => self
                .check_pipeline(PipelineInput::Ir(&self.source.text), defined_functions(&self.source.text).collect())?,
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

    fn selects(&self, function: &str) -> bool {
        self.sweep.options.code.selects(function)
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
        Subject {
            file: self.source.path.to_owned(),
            line: self.line,
            function: function.to_owned(),
            pass: self.flags.passes(),
            mcpu: self.processor(function).name,
        }
    }

    fn checker(&self, target: Target, llc: Option<&Llc>) -> Result<Checker, Error> {
        let mut checker = self.sweep.checker.clone();
        checker.target = target;
        self.flags.configure(&mut checker);
        checker.dialect =
            llc.and_then(Llc::dialect).or(self.sweep.options.code.dialect()).or_else(|| match self.code {
                Code::Mir(mir) => mir.module.functions.iter().find_map(Function::printed_by),
                Code::Ir(_) => None,
            });
        self.sweep.options.input.require_fit(&checker)?;
        Ok(checker)
    }

    /// The passes that the flags name. Where they name no processor, llc keeps its own default.
    fn llc_pass(&self, mut flags: LlcFlags) -> Result<LlcPass, Error> {
        if flags.value("mcpu").is_none() {
            flags.set("mcpu", "");
        }
        Ok(LlcPass::new(self.sweep.llc()?.clone(), flags))
    }

    fn check_pass(&self, mir: &Mir) -> Result<Vec<Row>, Error> {
        let mut rows = BTreeMap::new();
        let mut groups: Vec<(Target, Vec<usize>)> = Vec::new();
        let functions = &mir.module.functions;
        for (position, function) in functions.iter().enumerate().filter(|(_, function)| self.selects(&function.name)) {
            match self.target(&function.name) {
                Ok(target) => match groups.iter_mut().find(|group| group.0 == target) {
                    Some((_, positions)) => positions.push(position),
                    None => groups.push((target, vec![position])),
                },
                Err(cause) => drop(
                    rows.insert(position, self.subject(&function.name).inconclusive(Reason::UnsupportedTarget, cause)),
                ),
            }
        }
        for (target, positions) in groups {
            let pass = match &self.sweep.builtin {
                Some(builtin) => builtin,
                None => &ChosenPass::Llc(self.llc_pass(self.flags.clone())?),
            };
            let checker = self.checker(target, pass.as_llc().map(LlcPass::llc))?;
            let group: Vec<_> = positions.iter().map(|&position| &functions[position]).collect();
            let checks = checker.check_pass_on(pass.as_pass(), &mir.module, &group);
            let all_refused = checks.iter().all(|check| matches!(check.after, Err(wavecheck::PassFailure::Refused(_))));
            if let Some(pass) = pass.as_llc().filter(|_| all_refused && self.line.is_none()) {
                // A misspelled pass or flag is wrong usage, not a result.
                pass.try_flags(target)?;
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
    fn check_pipeline(&self, input: PipelineInput, mut names: Vec<&str>) -> Result<Vec<Event>, Error> {
        names.retain(|name| self.selects(name));
        let unsupported = |name: &str| {
            let cause = self.target(name).err()?;
            Some(Event::from(self.subject(name).inconclusive(Reason::UnsupportedTarget, cause)))
        };
        let all_unsupported: Option<Vec<_>> = names.iter().map(|name| unsupported(name)).collect();
        if let Some(refusals) = all_unsupported.filter(|refusals| !refusals.is_empty()) {
            return Ok(refusals);
        }
        let llc = self.sweep.llc()?;
        let pipeline = match Pipeline::try_record(llc, &self.flags, input) {
            Ok(pipeline) => pipeline,
            Err(LlcFailure::UnreadableIr { line, column, complaint, .. }) => {
                let cause = format!("{} cannot read it: {line}:{column}: {complaint}", llc.path().display());
                return Ok(vec![Event::Error(Error::in_file(self.source.path, cause))]);
            }
            Err(failure) if names.is_empty() => {
                return Ok(vec![Event::Error(Error::in_file(self.source.path, failure))]);
            }
            Err(failure) => {
                let failed = |name| self.subject(name).failed(failure.clone().into()).into();
                return Ok(names.into_iter().map(|name| unsupported(name).unwrap_or_else(|| failed(name))).collect());
            }
        };
        let place =
            format!("{}{}", self.source.path.display(), self.line.map(|line| format!(":{line}")).unwrap_or_default());
        let missing = pipeline
            .missing_stop()
            .map(|pass| format!("{place}: the pipeline has no pass {pass} to stop at, so all of it ran"));
        let selected: Vec<_> = pipeline.functions().filter(|name| self.selects(name)).collect();
        let results: Result<Vec<_>, _> =
            selected.into_par_iter().map(|name| self.check_steps(&pipeline, llc, name)).collect();
        Ok(missing.map(Event::Note).into_iter().chain(results?.into_iter().flatten()).collect())
    }

    fn check_steps(&self, pipeline: &Pipeline, llc: &Llc, function: &str) -> Result<Vec<Event>, Error> {
        let checker = match self.target(function) {
            Ok(target) => self.checker(target, Some(llc))?,
            Err(cause) => {
                return Ok(vec![self.subject(function).inconclusive(Reason::UnsupportedTarget, cause).into()]);
            }
        };
        let mut steps = pipeline.check(&checker, function);
        if let Some(wanted) = &self.sweep.options.pass {
            let has_failed =
                |step: &Step| matches!(step.comparison.verdict, Verdict::Inconclusive(Reason::PassFailed, _));
            steps.retain(|step| has_failed(step) || wanted.split(',').any(|pass| pass == step.argument()));
        }
        let module = pipeline.module();
        let mut rows = Vec::new();
        for step in steps {
            let subject = Subject { pass: Some(step.pass.to_owned()), ..self.subject(function) };
            if let Some(modules) = &step.ir_versions {
                let versions = modules.each_ref().map(|module| (&module.functions[0], module));
                let reproducer =
                    || Reproducer::new(&checker, versions, &self.flags).compiled_from(&self.source.text, &self.flags);
                rows.push(subject.row(step.comparison, reproducer));
                continue;
            }
            let Some(versions) = step.versions else {
                rows.push(Row { subject, comparison: step.comparison, reproducer: None });
                continue;
            };
            let alone = self.llc_pass(self.flags.running(step.argument()))?;
            let versions = versions.map(|version| (version, module));
            let reproducer = || Reproducer::new(&checker, versions, &self.flags).through(Some(alone));
            rows.push(subject.row(step.comparison, reproducer));
        }
        Ok(vec![Event::Pipeline(rows)])
    }
}
