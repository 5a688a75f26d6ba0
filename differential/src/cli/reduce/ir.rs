//! Reducing LLVM IR, through all of llc.

use wavecheck::fuzz::{IrReducer, Symptom};
use wavecheck::isa::ir::IrModule;
use wavecheck::llc::{Pipeline, PipelineInput};
use wavecheck::{Checker, Reason};

use super::options::Reduce;
use crate::cli::compilation::Compilation;
use crate::cli::names;
use crate::cli::passes;
use crate::cli::plan::{Plan, Request};
use crate::cli::processor::{Precedence, Processor};
use crate::cli::report::{Event, Reporter, ResultsKind, Subject};
use crate::cli::source::Source;
use crate::cli::status::Error;

impl Reduce {
    pub(super) fn reduce_ir(&self, checker: &Checker, source: &Source, reporter: &mut Reporter) -> Result<(), Error> {
        let (ir, llc, pass) = (IrModule::parse(&source.text), self.llc.find()?, self.pass.as_deref());
        source.require_amdgpu(&ir)?;
        if let Some(names) = pass {
            passes::require_names(llc, names)?;
        }
        for plan in (Request { code: &self.code, flags: self.llc.flags(), pass }).plans(source, &ir) {
            let (line, flags) = match plan {
                Plan::Run(line, flags) => (line, flags),
                Plan::Say(event) => {
                    reporter.report(*event);
                    continue;
                }
            };
            let pipeline = Pipeline::focused(llc, &flags, PipelineInput::Ir(&source.text), pass);
            let pipeline = pipeline.map_err(|failure| Error::in_file(source.path, failure))?;
            for function in pipeline.functions().filter(|name| self.code.selects(name)) {
                let Processor { name: mcpu, target } = Processor::of(function, &ir, &flags, Precedence::Attribute);
                let subject = Subject { line, ..Subject::new(&self.file, function, mcpu, &flags) };
                let mut checker = checker.clone();
                flags.configure(&mut checker);
                match target {
                    Ok(target) => {
                        (checker.target, checker.dialect) = (target, llc.dialect());
                        let compilation = Compilation { llc, flags: &flags, ir: Some(&source.text) };
                        reduce_function(compilation, &pipeline, &checker, subject, reporter);
                    }
                    Err(cause) => reporter.report(subject.inconclusive(Reason::UnsupportedTarget, cause).into()),
                }
            }
        }
        Ok(())
    }
}

/// Reduces for the first pass that has a mismatch. Later ones may only follow from it.
fn reduce_function(
    whole: Compilation,
    pipeline: &Pipeline,
    checker: &Checker,
    subject: Subject,
    reporter: &mut Reporter,
) {
    let steps = pipeline.check(checker, &subject.function);
    let Some((step, symptom)) = steps.iter().find_map(|step| Some((step, Symptom::of_step(step)?))) else {
        let rows = steps.into_iter().map(|step| whole.row(pipeline, checker, subject.clone(), step));
        return reporter.report(Event::results(ResultsKind::Pipeline, rows.collect()));
    };
    let name = names::readable(&subject.function);
    reporter.report(Event::Note(format!("{} miscompiles {name}; reducing it", step.pass)));
    let subject = Subject { pass: Some(step.pass.to_owned()), ..subject };
    let reducer = IrReducer { checker, llc: whole.llc, flags: whole.flags, symptom };
    let small = whole.ir.and_then(|module| reducer.reduce(module, &subject.function));
    let row = small.and_then(|small| Compilation { ir: Some(&small), ..whole }.reduced_row(checker, &subject));
    let row = row.unwrap_or_else(|| {
        reporter
            .report(Event::Note(format!("{name} is right without the rest of its module, so all of that is saved")));
        whole.row(pipeline, checker, subject, step.clone())
    });
    reporter.report(row.into());
}
