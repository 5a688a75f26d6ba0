//! The steps of a pipeline as rows.

use wavecheck::Checker;
use wavecheck::fuzz::Symptom;
use wavecheck::llc::{Llc, LlcFlags, LlcPass, Pipeline, PipelineInput, Step, without_instance};

use super::report::{Reproducer, Row, Subject};

/// One run of llc.
#[derive(Clone, Copy)]
pub struct Compilation<'a> {
    pub llc: &'a Llc,
    pub flags: &'a LlcFlags,
    /// The module, if it started from LLVM IR.
    pub ir: Option<&'a str>,
}

impl Compilation<'_> {
    pub fn row(self, pipeline: &Pipeline, checker: &Checker, subject: Subject, step: Step) -> Row {
        let subject = Subject { pass: Some(step.pass.to_owned()), ..subject };
        let (versions, pass) = match (&step.ir_versions, step.versions) {
            (Some(modules), _) => (modules.each_ref().map(|module| (&module.functions[0], module)), None),
            (_, Some(versions)) => (versions.map(|version| (version, pipeline.module())), Some(step.argument())),
            _ => return subject.bare(step.comparison),
        };
        subject.row(step.comparison.clone(), || {
            let alone = pass.map(|pass| llc_pass(self.llc, self.flags.running(pass)));
            let reproducer = Reproducer::new(checker, versions, self.flags).through(alone);
            if let Some(text) = self.ir { reproducer.compiled_from(text, self.flags) } else { reproducer }
        })
    }

    /// Compiles a module that has been reduced, for the first mismatch of the subject's function and pass.
    pub fn reduced_row(self, checker: &Checker, subject: &Subject) -> Option<Row> {
        let argument = Some(without_instance(subject.pass.as_ref()?));
        let pipeline = Pipeline::focused(self.llc, self.flags, PipelineInput::Ir(self.ir?), argument).ok()?;
        let mut checker = checker.clone();
        checker.is_thorough = true;
        let step =
            pipeline.check(&checker, &subject.function).into_iter().find(|step| Symptom::of_step(step).is_some())?;
        let mut row = self.row(&pipeline, &checker, subject.clone(), step);
        row.reproducer = row.reproducer.map(|reproducer| reproducer.reduced_with(Some(self.llc)));
        Some(row)
    }
}

/// The passes that the flags name. Where they name no processor, llc keeps its own default.
pub fn llc_pass(llc: &Llc, mut flags: LlcFlags) -> LlcPass {
    if flags.value("mcpu").is_none() {
        flags.set("mcpu", "");
    }
    LlcPass::new(llc.clone(), flags)
}
