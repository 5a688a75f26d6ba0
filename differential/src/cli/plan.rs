//! The flags under which a file is compiled: the user's, or those of each RUN line.

use wavecheck::isa::ir::IrModule;
use wavecheck::llc::LlcFlags;

use super::options::CodeOptions;
use super::processor;
use super::report::Event;
use super::source::{Language, Source};
use super::status::Error;

pub enum Plan {
    /// Flags, with the RUN line that they come from.
    Run(Option<usize>, LlcFlags),
    Say(Box<Event>),
}

impl From<Event> for Plan {
    fn from(event: Event) -> Self {
        Self::Say(Box::new(event))
    }
}

/// What the user asked for.
pub struct Request<'a> {
    pub code: &'a CodeOptions,
    pub flags: LlcFlags,
    pub pass: Option<&'a str>,
}

impl Request<'_> {
    pub fn plans(&self, source: &Source, ir: &IrModule) -> Vec<Plan> {
        let flags = self.code.with_processor(&self.flags, None);
        match source.language {
            Language::Ir => self.for_ir(source, ir, flags).into_iter().map(|plan| with_system(plan, ir)).collect(),
            Language::Mir => self.for_mir(source, flags),
        }
    }

    fn for_ir(&self, source: &Source, ir: &IrModule, flags: LlcFlags) -> Vec<Plan> {
        if let Some(given) = flags.processor() {
            let note = processor::disagreement(ir, &given)
                .map(|note| Event::Note(format!("{}: {note}", source.path.display())).into());
            note.into_iter().chain([Plan::Run(None, flags)]).collect()
        } else if !source.run_lines.is_empty() {
            of_run_lines(source, &flags, |merged| merged.passes().map(|_| "it runs single passes on LLVM IR"))
        } else if self.pass.is_some() || processor::is_named_by(ir) {
            vec![Plan::Run(None, flags)]
        } else {
            vec![advice(source, "--mcpu")]
        }
    }

    fn for_mir(&self, source: &Source, flags: LlcFlags) -> Vec<Plan> {
        let flags = self.pass.map_or(flags.clone(), |passes| flags.running(passes));
        let names_passes = |flags: &LlcFlags| flags.passes().is_some() || flags.limit_pipeline();
        if names_passes(&flags) {
            let chosen = self.code.with_processor(&flags, source.run_line_flags());
            let note = if flags.processor().is_none() { other_processors(source, &chosen) } else { None };
            note.into_iter().chain([Plan::Run(None, chosen)]).collect()
        } else if flags.processor().is_some() {
            let cause = "name a pass with --pass, or leave out --mcpu to follow the file's RUN lines";
            vec![Event::bad_file(source.path, &Error::in_file(source.path, cause)).into()]
        } else if source.run_lines.is_empty() {
            vec![advice(source, "--pass")]
        } else {
            of_run_lines(source, &flags, |merged| {
                (!names_passes(merged)).then_some("it names no pass to run or to start from")
            })
        }
    }
}

/// Under `-march` alone llc keeps the host's system. That is none of AMD's, and a kernel's arguments then lie elsewhere.
fn with_system(mut plan: Plan, ir: &IrModule) -> Plan {
    if let Plan::Run(_, flags) = &mut plan
        && (flags.value("march"), flags.value("mtriple"), &ir.triple) == (Some("amdgcn"), None, &None)
    {
        flags.set("mtriple", "amdgcn");
    }
    plan
}

/// `objection` says why a line's flags, with the user's, do not suit the file.
fn of_run_lines(source: &Source, given: &LlcFlags, objection: impl Fn(&LlcFlags) -> Option<&'static str>) -> Vec<Plan> {
    let plans = source.run_lines.iter().map(|run_line| {
        let skip = |why: String| {
            Event::SkippedLine { file: source.path.to_string_lossy().into_owned(), line: run_line.line, why }.into()
        };
        let mut merged = match &run_line.flags {
            Ok(flags) => flags.clone(),
            Err(why) => return skip(why.to_string()),
        };
        merged.extend(given);
        objection(&merged).map_or(Plan::Run(Some(run_line.line), merged), |why| skip(why.to_owned()))
    });
    plans.collect()
}

fn advice(source: &Source, option: &str) -> Plan {
    Event::Note(format!("{} has no RUN line for llc; say what to run with {option}", source.path.display())).into()
}

/// One pass on MIR runs for one processor.
fn other_processors(source: &Source, chosen: &LlcFlags) -> Option<Plan> {
    let own = chosen.processor()?;
    let named = source.run_lines.iter().filter_map(|line| line.flags.as_ref().ok()?.processor());
    let mut others: Vec<_> = named.filter(|name| *name != own).collect();
    others.sort();
    others.dedup();
    let (path, names) = (source.path.display(), others.join(", "));
    (!others.is_empty()).then(|| {
        Event::Note(format!("{path}: the pass runs for {own}, and not for {names} of the other RUN lines")).into()
    })
}
