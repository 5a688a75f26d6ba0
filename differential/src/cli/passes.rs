//! The passes that `--pass` can name.

use wavecheck::Pass;
use wavecheck::isa::Target;
use wavecheck::llc::{Llc, LlcFlags, LlcPass, Pipeline, PipelineInput};
use wavecheck::pass::builtin;

use super::status::Error;

/// A name that is further from the one typed than this is not what was meant.
const MOST_TYPOS: usize = 4;
/// For a run that only shows which passes llc has, or whether it takes some flags.
pub const EMPTY_FUNCTION: PipelineInput = PipelineInput::Ir("define void @f() {\n  ret void\n}\n");

/// A pass that `--pass` can name.
pub enum ChosenPass {
    Builtin(Box<dyn Pass>),
    Llc(LlcPass),
}

impl ChosenPass {
    pub const BUILTIN: &str = "builtin:";

    /// The built-in pass of this name, or `None` if the name is for llc.
    pub fn builtin(name: &str) -> Result<Option<Self>, Error> {
        if !name.contains(Self::BUILTIN) {
            return Ok(None);
        }
        let pass = name.strip_prefix(Self::BUILTIN).and_then(builtin::by_name).ok_or_else(|| {
            let known: Vec<_> = builtin::NAMES.iter().map(|name| format!("{}{name}", Self::BUILTIN)).collect();
            Error(format!("there is no pass {name}. A built-in pass runs alone, and is one of: {}", known.join(", ")))
        })?;
        Ok(Some(Self::Builtin(pass)))
    }

    pub fn as_pass(&self) -> &dyn Pass {
        match self {
            Self::Builtin(pass) => pass.as_ref(),
            Self::Llc(pass) => pass,
        }
    }

    pub fn as_llc(&self) -> Option<&LlcPass> {
        match self {
            Self::Builtin(_) => None,
            Self::Llc(pass) => Some(pass),
        }
    }
}

/// Refuses passes or flags that llc does not know.
pub fn require_known(pass: &LlcPass, target: Target) -> Result<(), Error> {
    let Err(failure) = pass.try_flags(target) else { return Ok(()) };
    require_names(pass.llc(), pass.name())?;
    Err(failure.into())
}

/// Refuses a list of names with one that is no pass, and says which it may stand for.
pub fn require_names(llc: &Llc, names: &str) -> Result<(), Error> {
    let known = usual_passes(llc);
    let exists = |name: &str| {
        let runs_alone =
            || LlcPass::new(llc.clone(), LlcFlags::default().running(name)).try_flags(Target::default()).is_ok();
        known.iter().any(|own| own == name) || runs_alone()
    };
    let Some(name) = names.split(',').find(|name| !exists(name)) else { return Ok(()) };
    let distances = known.iter().map(|own| (strsim::levenshtein(own, &name.to_lowercase()), own));
    let nearest = distances.min().filter(|nearest| nearest.0 <= MOST_TYPOS.min(name.len() / 2));
    let advice = nearest.map(|(_, own)| format!("; did you mean {own}?")).unwrap_or_default();
    Err(Error(format!("{} has no pass {name}{advice}", llc.path().display())))
}

/// Those of the pipeline, under either selector.
fn usual_passes(llc: &Llc) -> Vec<String> {
    let record = |selector| {
        let flags = LlcFlags::new(["-mcpu=gfx1030", "-O3", selector]);
        Pipeline::record(llc, &flags, EMPTY_FUNCTION)
    };
    ["-global-isel=0", "-global-isel=1"]
        .into_iter()
        .flat_map(record)
        .flat_map(|pipeline| pipeline.passes().to_vec())
        .collect()
}
