//! Fuzzing all of llc, from LLVM IR.

use std::fs;
use std::path::Path;

use wavecheck::Checker;
use wavecheck::Reason;
use wavecheck::fuzz::{Catch, Finding, Haul, Hunt, IrCause};
use wavecheck::llc::{LlcFlags, Pipeline};

use super::corpus;
use super::log::{Log, folder_name};
use super::options::Fuzz;
use crate::cli::compilation::Compilation;
use crate::cli::passes::EMPTY_FUNCTION;
use crate::cli::report::{Event, ResultsKind, Row, Subject, with_run_line};
use crate::cli::status::{Error, Status};

/// In the folder of a finding. It spares a later campaign from reducing the same again.
const CAUSE_FILE: &str = "cause.json";

impl Fuzz {
    pub(super) fn fuzz_ir(&self, mut checker: Checker) -> Result<Status, Error> {
        let (llc, mut flags) = (self.llc.find()?, self.llc.flags());
        checker.dialect = llc.dialect();
        flags.set("mcpu", &self.mcpu.to_string());
        flags.extend(&LlcFlags::new(self.mcpu.wave_feature().map(|feature| format!("-mattr={feature}"))));
        Pipeline::try_record(llc, &flags, EMPTY_FUNCTION)?;
        let corpus = self.corpus.as_deref().map(corpus::modules_of_ir).transpose()?.unwrap_or_default();
        let mut log = Log::new(self)?;
        let hunt = Hunt {
            checker,
            llc,
            flags,
            limit: self.limit(),
            shard: self.shard.shard,
            corpus,
            known: saved_causes(&log.out),
        };
        hunt.run(|catch| record(&hunt, &mut log, catch));
        Ok(log.finish(std::iter::empty()))
    }
}

fn saved_causes(out: &Path) -> Vec<IrCause> {
    let files = out.read_dir().into_iter().flatten().flatten().map(|entry| fs::read(entry.path().join(CAUSE_FILE)));
    files.flatten().filter_map(|text| serde_json::from_slice(&text).ok()).collect()
}

fn record(hunt: &Hunt, log: &mut Log, Catch { number, flags, haul }: Catch) {
    log.statistics.add_haul(&haul);
    let event = match haul {
        Haul::Invalid(failure) => log.subject(number, None, &flags).inconclusive(Reason::InvalidMir, failure).into(),
        Haul::Checked(comparison) => log.subject(number, None, &flags).bare(comparison).into(),
        Haul::Mismatch { pass, comparison, finding } => {
            let subject = log.subject(number, Some(&pass), &flags);
            match finding.and_then(|finding| row_of(hunt, &subject, &finding)) {
                Some(row) => row.into(),
                None => Event::results(ResultsKind::Repeat, vec![subject.bare(comparison)]),
            }
        }
        Haul::Failed { pass, failure, finding } => {
            if let Some(finding) = finding {
                let name = folder_name(&finding.cause.symptom);
                log.save_crash(
                    &Path::new(&name).with_extension("ll"),
                    &failure,
                    &with_run_line(&finding.module, &flags),
                );
            }
            log.subject(number, pass.as_deref(), &flags).failed(failure).into()
        }
    };
    log.report(event);
}

fn row_of(hunt: &Hunt, subject: &Subject, finding: &Finding) -> Option<Row> {
    let compilation = Compilation { llc: hunt.llc, flags: &subject.flags, ir: Some(&finding.module) };
    let mut row =
        compilation.reduced_row(&hunt.checker, &Subject { function: finding.function.clone(), ..subject.clone() })?;
    let name = folder_name(&finding.cause.to_string());
    let cause = serde_json::to_string(&finding.cause).ok()? + "\n";
    row.reproducer = row.reproducer.map(|reproducer| reproducer.of_cause(name).with_file(CAUSE_FILE, cause));
    Some(row)
}
