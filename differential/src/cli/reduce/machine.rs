//! Reducing MIR, through one pass.

use wavecheck::fuzz::{Miscompile, Reducer};
use wavecheck::isa::Target;
use wavecheck::isa::analysis::callees;
use wavecheck::isa::ir::excerpt;
use wavecheck::isa::mir::{Function, Module};
use wavecheck::llc::{LlcFlags, LlcPass};
use wavecheck::{Checker, Reason};

use super::options::Reduce;
use crate::cli::passes::{self, ChosenPass};
use crate::cli::processor::{Precedence, Processor};
use crate::cli::report::{Event, Reporter, Reproducer, Row, Subject};
use crate::cli::source::{Mir, Source, render};
use crate::cli::status::Error;

impl Reduce {
    /// The user's, with `--pass`. Without that they follow those of the first RUN line that runs passes.
    fn mir_flags(&self, source: &Source) -> Result<LlcFlags, Error> {
        if let Some(pass) = &self.pass {
            return Ok(self.code.with_processor(&self.llc.flags(), source.run_line_flags()).running(pass));
        }
        let mut lines = source.run_lines.iter().filter_map(|line| line.flags.clone().ok());
        let first = lines.find(|flags| flags.passes().is_some());
        let mut flags =
            first.ok_or_else(|| Error::in_file(source.path, "no RUN line runs a pass; name one with --pass"))?;
        flags.extend(&self.code.with_processor(&self.llc.flags(), None));
        Ok(flags)
    }

    pub(super) fn reduce_mir(
        &self,
        mut checker: Checker,
        source: &Source,
        reporter: &mut Reporter,
    ) -> Result<(), Error> {
        let flags = self.mir_flags(source)?;
        let Mir { module, ir, errors, .. } = source.mir()?;
        source.require_amdgpu(&ir)?;
        let pass = match ChosenPass::builtin(&flags.passes().unwrap_or_default())? {
            Some(builtin) => builtin,
            None => ChosenPass::Llc(LlcPass::new(self.llc.find()?.clone(), flags.clone())),
        };
        if let Some(pass) = pass.as_llc() {
            passes::require_known(pass, Target::default())?;
        }
        checker.dialect = pass.as_llc().and_then(|pass| pass.llc().dialect()).or(self.code.dialect());
        flags.configure(&mut checker);

        let precedence = if pass.as_llc().is_some() { Precedence::Attribute } else { Precedence::Flags };
        errors.iter().for_each(|error| reporter.report(Event::rendered(&self.file, render(&self.file, error))));
        for function in module.functions.iter().filter(|function| self.code.selects(&function.name)) {
            let Processor { name: mcpu, target } = Processor::of(&function.name, &ir, &flags, precedence);
            let subject = Subject { pass: flags.passes(), ..Subject::new(&self.file, &function.name, mcpu, &flags) };
            let row = match target {
                Ok(target) => {
                    checker.target = target;
                    reduce(&checker, &pass, &module, function, subject)
                }
                Err(cause) => subject.inconclusive(Reason::UnsupportedTarget, cause),
            };
            reporter.report(row.into());
        }
        Ok(())
    }
}

fn reduce(checker: &Checker, chosen: &ChosenPass, module: &Module, function: &Function, subject: Subject) -> Row {
    let pass = chosen.as_pass();
    let check = |module: &Module, function: &Function| checker.check_pass_on(pass, module, &[function]).swap_remove(0);
    let original = check(module, function);
    let comparison = original.comparison.clone();
    let Some(found) = Miscompile::from_check(original) else { return subject.bare(comparison) };

    // Without its module, a function reduces much faster and makes a shorter report.
    let (small, module) = match Miscompile::from_check(check(&Module::default(), function)) {
        Some(found) => (Reducer::new(checker, pass).reduce(found), Module::default()),
        None => {
            let small = Reducer::new(checker, pass).within(module).reduce(found);
            let part = part_for(&small.before, module);
            Miscompile::from_check(check(&part, &small.before)).map_or((small, module.clone()), |alone| (alone, part))
        }
    };
    let flags = subject.flags.clone();
    subject.row(small.comparison, || {
        let reproducer = Reproducer::new(checker, [(&small.before, &module), (&small.after, &module)], &flags);
        reproducer.through(chosen.as_llc().cloned()).reduced_with(chosen.as_llc().map(LlcPass::llc))
    })
}

/// The function, with only what it needs of the module.
fn part_for(function: &Function, module: &Module) -> Module {
    let called = callees(function, &module.functions).into_iter().filter(|callee| callee.name != function.name);
    let code = Module::new(None, std::iter::once(function).chain(called).cloned().collect());
    let names: String = code.functions.iter().map(|function| format!("@\"{}\"\n", function.name)).collect();
    Module::new(module.ir.as_deref().map(|ir| excerpt(ir, &format!("{names}{code}"))), code.functions)
}
