//! Fuzzing single passes, on MIR.

use std::path::Path;

use wavecheck::fuzz::{self, Campaign, Case, Outcome, Profile, Statistics};
use wavecheck::isa::Dialect;
use wavecheck::isa::mir::{Function, Module};
use wavecheck::llc::{Llc, LlcPass};
use wavecheck::{Checker, Pass, PassFailure, Reason};

use super::corpus;
use super::log::{Log, folder_name};
use super::options::{Fuzz, StageName};
use crate::cli::passes::{self, ChosenPass};
use crate::cli::report::{Event, Reproducer, ResultsKind, Subject};
use crate::cli::status::{Error, Status};
use crate::cli::{shell, terminal};

/// A pass, and those that serve it.
struct Setup {
    pass: ChosenPass,
    profile: Profile,
    preparation: Option<LlcPass>,
    verifier: Option<LlcPass>,
}

impl Setup {
    fn subject(&self) -> fuzz::Subject<'_> {
        let mut subject = fuzz::Subject::new(self.pass.as_pass(), self.profile);
        subject.preparation = self.preparation.as_ref().map(|pass| pass as &dyn Pass);
        subject.verifier = self.verifier.as_ref().map(|pass| pass as &dyn Pass);
        subject
    }
}

impl Fuzz {
    pub(super) fn fuzz_machine_passes(&self, mut checker: Checker) -> Result<Status, Error> {
        let setups = self.setups()?;
        let llc = setups.iter().find_map(|setup| setup.pass.as_llc()).map(LlcPass::llc);
        checker.dialect = llc.and_then(Llc::dialect).or(Some(Dialect::LLVM_22));
        let mut campaign = Campaign::new(checker, setups.iter().map(Setup::subject).collect(), self.limit());
        campaign.shard = self.shard.shard;
        if let Some((folder, pass)) = self.corpus.as_ref().zip(self.pass.as_ref()) {
            campaign.corpus = corpus::functions_for(folder, pass)?;
        }
        let (mut log, mut by_pass) = (Log::new(self)?, vec![Statistics::default(); setups.len()]);
        campaign.run(|case| {
            by_pass[case.subject].add(&case.outcome);
            self.record(&campaign.checker, &setups[case.subject].pass, &mut log, case);
        });
        let lines = setups.iter().zip(by_pass).filter(|_| setups.len() > 1);
        Ok(log.finish(lines.map(|(setup, statistics)| format!("{:30} {statistics}", setup.pass.as_pass().name()))))
    }

    fn setups(&self) -> Result<Vec<Setup>, Error> {
        let Some(name) = &self.pass else {
            let llc = self.llc.find()?;
            let names = Profile::passes().filter(|name| !name.starts_with(ChosenPass::BUILTIN));
            return names.map(|name| self.llc_setup(llc, name)).collect();
        };
        match ChosenPass::builtin(name)? {
            Some(pass) => Ok(Setup { pass, profile: self.profile(name)?, preparation: None, verifier: None }),
            None => self.profile(name).and_then(|_| self.llc_setup(self.llc.find()?, name)),
        }
        .map(|setup| vec![setup])
    }

    fn profile(&self, pass: &str) -> Result<Profile, Error> {
        // A corpus needs no generator.
        let of_corpus = self.corpus.as_ref().map(|_| Profile::new(fuzz::Stage::Selected));
        self.stage
            .and_then(StageName::of_mir)
            .map(Profile::new)
            .or_else(|| Profile::for_pass(pass))
            .or(of_corpus)
            .ok_or_else(|| {
                let known = Profile::passes().collect::<Vec<_>>().join(", ");
                Error(format!(
                    "there is no generator for {pass}. Say which code it takes with --stage, or choose from: {known}"
                ))
            })
    }

    fn llc_setup(&self, llc: &Llc, name: &str) -> Result<Setup, Error> {
        let mut flags = self.llc.flags();
        // A function that GlobalISel gives up on then costs no restart of llc.
        if flags.value("global-isel-abort").is_none() {
            flags.set("global-isel-abort", "0");
        }
        let running = |passes: &str| LlcPass::new(llc.clone(), flags.running(passes));
        let (pass, profile) = (running(name), self.profile(name)?);
        passes::require_known(&pass, self.mcpu)?;
        let (preparation, verifier) = (profile.stage().preparation().map(running), Some(running("none")));
        Ok(Setup { pass: ChosenPass::Llc(pass), profile, preparation, verifier })
    }

    fn record(&self, checker: &Checker, pass: &ChosenPass, log: &mut Log, case: Case) {
        log.statistics.add(&case.outcome);
        let (name, flags) = (pass.as_pass().name(), self.llc.flags());
        let subject = log.subject(case.number, Some(name), &flags);
        let event = match case.outcome {
            Outcome::Checked(comparison) => subject.bare(comparison).into(),
            Outcome::Invalid(failure) => subject.inconclusive(Reason::InvalidMir, failure).into(),
            Outcome::Refused(failure) => subject.failed(failure).into(),
            Outcome::Crashed(failure, function) => {
                self.save_crash(pass, log, &failure, *function);
                subject.failed(failure).into()
            }
            Outcome::FoundAgain(_, comparison) => Event::results(ResultsKind::Repeat, vec![subject.bare(comparison)]),
            Outcome::Found(cause, mut found) => {
                let (folder, alone) = (folder_name(&format!("{name} {cause}")), Module::default());
                (found.before.name, found.after.name) = (folder.clone(), folder.clone());
                let reproducer = Reproducer::new(checker, [(&found.before, &alone), (&found.after, &alone)], &flags);
                let reproducer =
                    reproducer.through(pass.as_llc().cloned()).reduced_with(pass.as_llc().map(LlcPass::llc));
                Subject { function: folder.clone(), ..subject }
                    .row(found.comparison, || reproducer.of_cause(folder))
                    .into()
            }
            _ => return,
        };
        log.report(event);
    }

    fn save_crash(&self, pass: &ChosenPass, log: &mut Log, failure: &PassFailure, function: Function) {
        let name = folder_name(&format!("{} {}", pass.as_pass().name(), failure.gist().replace(&function.name, "")));
        let module = Module::new(None, vec![function]);
        let flags = pass.as_llc().map(|pass| shell::command(pass.flags(&module, self.mcpu).words()));
        let run_line =
            flags.map(|flags| format!("# RUN: llc {} %s -o -\n", terminal::printable(&flags))).unwrap_or_default();
        let text = format!("{run_line}# {}\n{module}", terminal::printable(&failure.to_string()));
        log.save_crash(&Path::new(&name).with_extension("mir"), failure, &text);
    }
}
