//! Finding an llc.

use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::time::Duration;

use wavecheck_isa::Dialect;

use super::child::{InputFile, Invocation, Output};

/// An `llc` program that is known to start.
#[derive(Clone, Debug)]
pub struct Llc {
    path: PathBuf,
    dialect: Option<Dialect>,
    timeout: Duration,
}

const ADVICE: &str = "Install LLVM (on Debian or Ubuntu, `apt install llvm`), or name an llc with --llc or $LLC";

/// Why there is no llc to run.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LlcError {
    #[error("found no llc on the PATH. {ADVICE}")]
    NoneInstalled,
    #[error("found no program named {0}. {ADVICE}")]
    NotFound(PathBuf),
    #[error("`{0} --version` failed: {1}")]
    Broken(PathBuf, String),
    #[error("{0} was built without the AMDGPU target. {ADVICE}")]
    NoAmdgpu(PathBuf),
}

impl Llc {
    pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);

    /// Finds the named program, or else `$LLC`, or else `llc` or the newest `llc-NN` on the `PATH`.
    pub fn find(name: Option<&Path>) -> Result<Self, LlcError> {
        let named =
            name.map(PathBuf::from).or_else(|| env::var_os("LLC").filter(|name| !name.is_empty()).map(PathBuf::from));
        let path = match named {
            Some(name) => locate(&name).ok_or(LlcError::NotFound(name))?,
            None => locate(Path::new("llc")).or_else(newest_numbered).ok_or(LlcError::NoneInstalled)?,
        };
        let mut llc = Self { path, dialect: None, timeout: Self::DEFAULT_TIMEOUT };
        let output = llc.run(&["--version".to_owned()], None);
        if let Some(failure) = output.failure {
            return Err(LlcError::Broken(llc.path, failure.to_string()));
        }
        if output.stdout.contains("Registered Targets") && !output.stdout.contains("amdgcn") {
            return Err(LlcError::NoAmdgpu(llc.path));
        }
        let version = output.stdout.split_once("LLVM version ").and_then(|(_, rest)| rest.split('.').next());
        llc.dialect = version.and_then(|major| major.parse().ok()).map(Dialect);
        Ok(llc)
    }

    /// Sets how long each run may take.
    #[must_use]
    pub fn with_timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Its major version, if it tells.
    pub fn dialect(&self) -> Option<Dialect> {
        self.dialect
    }

    pub(super) fn run(&self, arguments: &[String], input: Option<InputFile>) -> Output {
        Invocation { path: &self.path, timeout: self.timeout }.run(arguments, input)
    }
}

fn search_path() -> Vec<PathBuf> {
    env::var_os("PATH").map(|folders| env::split_paths(&folders).collect()).unwrap_or_default()
}

/// The path is absolute, since llc runs in another folder.
fn locate(name: &Path) -> Option<PathBuf> {
    let folders = if name.components().count() > 1 { vec![PathBuf::new()] } else { search_path() };
    let candidates = folders.into_iter().map(|folder| folder.join(name));
    let mut candidates = candidates.flat_map(|path| [path.clone(), path.with_extension(env::consts::EXE_EXTENSION)]);
    std::path::absolute(candidates.find(|path| path.is_file())?).ok()
}

fn newest_numbered() -> Option<PathBuf> {
    let version = |name: &OsStr| name.to_str()?.strip_prefix("llc-")?.parse::<u32>().ok();
    let entries = search_path().into_iter().filter_map(|folder| folder.read_dir().ok()).flatten().flatten();
    let newest = entries.filter_map(|entry| version(&entry.file_name())).max()?;
    locate(Path::new(&format!("llc-{newest}")))
}
