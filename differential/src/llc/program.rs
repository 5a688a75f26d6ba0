//! Finding an llc, and what its version means for running it.

use std::collections::BTreeSet;
use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::time::Duration;

use wavecheck_isa::Dialect;

use super::child::{InputFile, Invocation, Output};
use super::flags::{LlcFlags, START_AND_STOP};

/// An `llc` program that is known to start.
#[derive(Clone, Debug)]
pub struct Llc {
    path: PathBuf,
    version: String,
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
    #[error("{0} is of LLVM {1}, and a pipeline needs llc 15 or later. {ADVICE}")]
    TooOld(PathBuf, u32),
    #[error("this is LLVM bitcode, and there is no llvm-dis beside {0} to read it")]
    NoDisassembler(PathBuf),
    #[error("{0} cannot read this bitcode: {1}")]
    UnreadableBitcode(PathBuf, String),
}

impl Llc {
    pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);

    /// Finds the named program, or else `$LLC`. Without either it is the first on the `PATH` that can run a pipeline,
    /// of `llc` and then each `llc-NN` from the newest.
    pub fn find(name: Option<&Path>) -> Result<Self, LlcError> {
        if let Some(name) = name.map(PathBuf::from).or_else(Self::named_by_environment) {
            return Self::start(locate(&name).ok_or(LlcError::NotFound(name))?);
        }
        let mut candidates = locate(Path::new("llc")).into_iter().chain(numbered()).map(Self::start);
        let first = candidates.next().ok_or(LlcError::NoneInstalled)?;
        let is_fit = |llc: &Self| llc.require_pipelines().is_ok();
        if first.as_ref().is_ok_and(is_fit) { first } else { candidates.flatten().find(is_fit).map_or(first, Ok) }
    }

    #[doc(hidden)]
    pub fn named_by_environment() -> Option<PathBuf> {
        env::var_os("LLC").filter(|name| !name.is_empty()).map(PathBuf::from)
    }

    fn start(path: PathBuf) -> Result<Self, LlcError> {
        let mut llc = Self { path, version: String::new(), dialect: None, timeout: Self::DEFAULT_TIMEOUT };
        let output = llc.run(&["--version".to_owned()], None);
        if let Some(failure) = output.failure {
            return Err(LlcError::Broken(llc.path, failure.to_string()));
        }
        if output.stdout.contains("Registered Targets") && !output.stdout.contains("amdgcn") {
            return Err(LlcError::NoAmdgpu(llc.path));
        }
        llc.version =
            output.stdout.lines().find(|line| line.contains("LLVM version ")).unwrap_or_default().trim().to_owned();
        let major = llc.version.split_once("LLVM version ").and_then(|(_, rest)| rest.split('.').next());
        llc.dialect = major.and_then(|major| major.parse().ok()).map(Dialect);
        Ok(llc)
    }

    /// An older one cannot print what each pass changed.
    #[doc(hidden)]
    pub fn require_pipelines(&self) -> Result<(), LlcError> {
        let too_old = self.dialect.filter(|&dialect| dialect < Dialect::LLVM_15);
        too_old.map_or(Ok(()), |Dialect(version)| Err(LlcError::TooOld(self.path.clone(), version)))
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

    /// As it prints it, such as `LLVM version 22.1.8`.
    pub fn version(&self) -> &str {
        &self.version
    }

    /// Turns bitcode into text, with the `llvm-dis` that stands beside it.
    pub fn disassemble(&self, bitcode: &[u8]) -> Result<String, LlcError> {
        let sibling = |llc: &Path| {
            Some(llc.with_file_name(llc.file_name()?.to_str()?.replacen("llc", "llvm-dis", 1)))
                .filter(|path| path != llc && path.is_file())
        };
        let found = sibling(&self.path).or_else(|| sibling(&self.path.canonicalize().ok()?));
        let path = found.ok_or_else(|| LlcError::NoDisassembler(self.path.clone()))?;
        let output = Invocation { path: &path, timeout: self.timeout }.run(&[], Some(InputFile::bitcode(bitcode)));
        let Some(failure) = output.failure else { return Ok(output.stdout) };
        Err(LlcError::UnreadableBitcode(path, failure.to_string().trim_start_matches("llc: ").to_owned()))
    }

    /// Completes the flags for a pipeline, and names the bank selector as this llc does.
    pub(super) fn adapt(&self, flags: &LlcFlags, ir: Option<&str>) -> LlcFlags {
        let mut flags = flags.completed(ir);
        if self.dialect.is_some_and(|dialect| (17..=19).contains(&dialect.0)) {
            for name in START_AND_STOP {
                if flags.value(name) == Some("regbankselect") {
                    flags.set(name, "amdgpu-regbankselect");
                }
            }
        }
        flags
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

/// The newest first.
fn numbered() -> impl Iterator<Item = PathBuf> {
    let version = |name: &OsStr| name.to_str()?.strip_prefix("llc-")?.parse::<u32>().ok();
    let entries = search_path().into_iter().filter_map(|folder| folder.read_dir().ok()).flatten().flatten();
    let versions: BTreeSet<_> = entries.filter_map(|entry| version(&entry.file_name())).collect();
    versions.into_iter().rev().filter_map(|version| locate(Path::new(&format!("llc-{version}"))))
}
