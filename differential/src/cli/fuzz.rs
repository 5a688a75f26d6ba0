//! `wavecheck fuzz`

use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use clap::{ArgGroup, Args, ValueEnum};
use indicatif::ProgressBar;
use wavecheck::fuzz::{self, Campaign, Case, Limit, Outcome, Profile, Shard, Stage, Statistics};
use wavecheck::isa::mir::{Function, Module};
use wavecheck::isa::{Dialect, Target};
use wavecheck::llc::{Llc, LlcFlags, LlcPass};
use wavecheck::{Checker, Pass, PassFailure, Reason};

use super::options::{ChosenPass, LlcOptions, ReportOptions, TrialOptions};
use super::report::{Event, Listing, Reporter, Reproducer, Row, Subject};
use super::status::{Error, Status};
use super::terminal;

/// How often progress is printed where it cannot be redrawn.
const LOG_INTERVAL: Duration = Duration::from_secs(10);
const MAX_NAME_CHARS: usize = 80;

/// Look for miscompiles in random functions, and save a small reproducer of each
#[derive(Args)]
#[command(group(ArgGroup::new("limit").required(true)), mut_arg("out", |out| out.required(true)))]
#[command(mut_arg("timeout", |timeout| timeout.default_value("4")))]
pub struct Fuzz {
    /// A pass of llc, or builtin:NAME [default: each pass of llc that has a generator]
    #[arg(long, value_name = "PASS")]
    pass: Option<String>,
    /// The processor, such as gfx900 or fiji
    #[arg(long, value_name = "CPU")]
    mcpu: Target,
    /// Stop after this many functions, counting those of all shards
    #[arg(long, value_name = "N", group = "limit", value_parser = clap::value_parser!(u64).range(1..))]
    cases: Option<u64>,
    /// Start no more functions after this long
    #[arg(long, value_name = "N", group = "limit", value_parser = clap::value_parser!(u64).range(1..))]
    seconds: Option<u64>,
    /// Run only part I of N, counting from 1
    #[arg(long, value_name = "I/N", default_value = "1/1")]
    shard: Shard,
    /// The kind of code to generate, for a pass that has no generator of its own
    #[arg(long, value_name = "STAGE", requires = "pass")]
    stage: Option<StageName>,
    #[command(flatten)]
    trials: TrialOptions,
    #[command(flatten)]
    report: ReportOptions,
    #[command(flatten)]
    llc: LlcOptions,
}

#[derive(Clone, Copy, ValueEnum)]
enum StageName {
    Generic,
    Legalized,
    Banked,
    Selected,
    Allocated,
}

impl From<StageName> for Stage {
    fn from(name: StageName) -> Self {
        match name {
            StageName::Generic => Self::Generic,
            StageName::Legalized => Self::Legalized,
            StageName::Banked => Self::Banked,
            StageName::Selected => Self::Selected,
            StageName::Allocated => Self::Allocated,
        }
    }
}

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
    pub fn run(mut self) -> Result<Status, Error> {
        self.mcpu = self.mcpu.with_features(&self.llc.flags().features())?;
        let mut checker = self.trials.start()?;
        let setups = self.setups()?;
        let (flags, llc) = (self.llc.flags(), setups.iter().find_map(|setup| setup.pass.as_llc()).map(LlcPass::llc));
        (checker.target, checker.dialect) = (self.mcpu, llc.and_then(Llc::dialect).or(Some(Dialect::LLVM_22)));
        flags.configure(&mut checker);
        let out = self.report.out.as_deref().unwrap_or(Path::new("."));
        fs::create_dir_all(out).map_err(|cause| Error::in_file(out, cause))?;

        let time = Limit::Time(Duration::from_secs(self.seconds.unwrap_or_default()));
        let subjects = setups.iter().map(Setup::subject).collect();
        let mut campaign = Campaign::new(checker.clone(), subjects, self.cases.map_or(time, Limit::Cases));
        campaign.shard = self.shard;
        let mut log = Log {
            checker: &checker,
            flags,
            setups: &setups,
            out,
            reporter: Reporter::new(&self.report, Listing::Mismatches),
            progress: Progress::new(),
            by_pass: vec![Statistics::default(); setups.len()],
        };
        campaign.run(|case| log.record(case));
        Ok(log.finish())
    }

    fn setups(&self) -> Result<Vec<Setup>, Error> {
        let Some(name) = &self.pass else {
            let llc = self.llc.find()?;
            let names = Profile::passes().filter(|name| !name.starts_with(ChosenPass::BUILTIN));
            return names.map(|name| self.llc_setup(&llc, name)).collect();
        };
        match ChosenPass::builtin(name)? {
            Some(pass) => Ok(Setup { pass, profile: self.profile(name)?, preparation: None, verifier: None }),
            None => self.profile(name).and_then(|_| self.llc_setup(&self.llc.find()?, name)),
        }
        .map(|setup| vec![setup])
    }

    fn profile(&self, pass: &str) -> Result<Profile, Error> {
        self.stage.map(|stage| Profile::new(stage.into())).or_else(|| Profile::for_pass(pass)).ok_or_else(|| {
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
        pass.try_flags(self.mcpu)?;
        let (preparation, verifier) = (profile.stage().preparation().map(running), Some(running("none")));
        Ok(Setup { pass: ChosenPass::Llc(pass), profile, preparation, verifier })
    }
}

/// Takes each case to the report, the progress line and the folder of findings.
struct Log<'a> {
    checker: &'a Checker,
    flags: LlcFlags,
    setups: &'a [Setup],
    out: &'a Path,
    reporter: Reporter<'a>,
    progress: Progress,
    by_pass: Vec<Statistics>,
}

impl Log<'_> {
    fn record(&mut self, Case { number, subject: position, outcome, .. }: Case) {
        self.by_pass[position].add(&outcome);
        self.progress.add(&outcome);
        let pass = &self.setups[position].pass;
        let name = pass.as_pass().name();
        let subject = Subject {
            file: self.out.to_owned(),
            line: None,
            function: format!("case{number}"),
            pass: Some(name.to_owned()),
            mcpu: self.checker.target.to_string(),
        };
        let event = match outcome {
            Outcome::Checked(comparison) => Row { subject, comparison, reproducer: None }.into(),
            Outcome::Invalid(failure) => subject.inconclusive(Reason::InvalidMir, failure).into(),
            Outcome::Refused(failure) => subject.failed(failure).into(),
            Outcome::Crashed(failure, function) => {
                self.save_crash(pass, &failure, *function);
                subject.failed(failure).into()
            }
            Outcome::FoundAgain(_, comparison) => {
                Event::Repeat(Box::new(Row { subject, comparison, reproducer: None }))
            }
            Outcome::Found(cause, mut found) => {
                let folder = folder_name(&format!("{name} {cause}"));
                let subject = Subject { function: folder.clone(), ..subject };
                // Another shard, or an earlier campaign, has saved it.
                let is_saved = self.out.join(&folder).join("before.mir").exists();
                (found.before.name, found.after.name) = (folder.clone(), folder);
                let alone = Module::default();
                let reproducer =
                    Reproducer::new(self.checker, [(&found.before, &alone), (&found.after, &alone)], &self.flags);
                let reproducer = (!is_saved).then(|| reproducer.through(pass.as_llc().cloned()));
                let row = Row { subject, comparison: found.comparison, reproducer };
                return self.progress.line.suspend(|| self.reporter.report(row.into()));
            }
            _ => return,
        };
        self.reporter.report(event);
    }

    /// Keeps the first function for each message, from this campaign or an earlier one.
    fn save_crash(&mut self, pass: &ChosenPass, failure: &PassFailure, function: Function) {
        let name = pass.as_pass().name();
        let kind = failure.gist().replace(&function.name, "");
        let path = self.out.join("crashes").join(folder_name(&format!("{name} {kind}"))).with_extension("mir");
        if path.exists() {
            return;
        }
        let module = Module::new(None, vec![function]);
        let flags = pass.as_llc().map(|pass| pass.flags(&module, self.checker.target).words().join(" "));
        let run_line = flags.map(|flags| format!("# RUN: llc {flags} %s -o -\n")).unwrap_or_default();
        let text = format!("{run_line}# {}\n{module}", terminal::printable(&failure.to_string()));
        let event = match fs::create_dir_all(self.out.join("crashes")).and_then(|()| fs::write(&path, text)) {
            Ok(()) => Event::Note(format!("{name} failed on {}: {failure}", path.display())),
            Err(cause) => Event::Error(Error::in_file(&path, cause)),
        };
        self.progress.line.suspend(|| self.reporter.report(event));
    }

    fn finish(self) -> Status {
        self.progress.line.finish_and_clear();
        let status = self.reporter.finish();
        for (setup, statistics) in self.setups.iter().zip(&self.by_pass).filter(|_| self.setups.len() > 1) {
            terminal::remark(&format!("{:30} {statistics}", setup.pass.as_pass().name()));
        }
        terminal::remark(&self.progress.text());
        status
    }
}

/// The words in lower case, as a name that suits both a folder and a function.
fn folder_name(description: &str) -> String {
    let words = description.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("_").to_ascii_lowercase().chars().take(MAX_NAME_CHARS).collect()
}

struct Progress {
    line: ProgressBar,
    statistics: Statistics,
    start: Instant,
    last_shown: Instant,
}

impl Progress {
    fn new() -> Self {
        let now = Instant::now();
        Self { line: ProgressBar::new_spinner(), statistics: Statistics::default(), start: now, last_shown: now }
    }

    fn text(&self) -> String {
        let seconds = self.start.elapsed().as_secs_f64();
        format!("{seconds:.0} s, {:.0} cases/s, {}", self.statistics.cases as f64 / seconds, self.statistics)
    }

    fn add(&mut self, outcome: &Outcome) {
        self.statistics.add(outcome);
        if !self.line.is_hidden() {
            self.line.set_message(self.text());
        } else if self.last_shown.elapsed() >= LOG_INTERVAL {
            self.last_shown = Instant::now();
            terminal::remark(&self.text());
        }
    }
}
