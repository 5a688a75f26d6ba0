//! Running llc once, in a temporary folder, within limits.

use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::RwLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};
use std::{fs, io};

use super::diagnosis::{self, LlcFailure};
use super::family::Family;
use super::stream::{MAX_OUTPUT_MIB, Stream};
use crate::failure::PassFailure;

/// How long llc is left to write before its streams are drained, unless they brought half a pipeful last time.
const PAUSE: Duration = Duration::from_millis(1);
const BURST_BYTES: usize = 32 << 10;

static STOPPING: AtomicBool = AtomicBool::new(false);
/// Read-locked for as long as a child or its folder exists.
static RUNNING: RwLock<()> = RwLock::new(());

/// Kills every running llc and removes its files, for a program that is about to exit. Later runs block for ever.
pub fn stop_all() {
    static STOPPED: std::sync::Once = std::sync::Once::new();
    STOPPING.store(true, Ordering::Relaxed);
    STOPPED.call_once(|| std::mem::forget(RUNNING.write()));
}

/// A file for llc to read. It tells the language by the name.
#[derive(Clone, Copy)]
pub(super) struct InputFile<'a> {
    name: &'static str,
    pub bytes: &'a [u8],
}

impl<'a> InputFile<'a> {
    pub fn mir(text: &'a str) -> Self {
        Self { name: "input.mir", bytes: text.as_bytes() }
    }

    pub fn ir(text: &'a str) -> Self {
        Self { name: "input.ll", bytes: text.as_bytes() }
    }

    pub fn bitcode(bytes: &'a [u8]) -> Self {
        Self { name: "input.bc", bytes }
    }
}

/// What llc wrote before it ended, in whatever way.
#[derive(Default)]
pub(super) struct Output {
    pub stdout: String,
    pub stderr: String,
    pub failure: Option<LlcFailure>,
}

pub(super) struct Invocation<'a> {
    pub path: &'a Path,
    pub timeout: Duration,
}

impl Invocation<'_> {
    pub fn run(&self, arguments: &[String], input: Option<InputFile>) -> Output {
        let output = {
            let _running = RUNNING.read();
            self.run_in_folder(arguments, input)
        };
        // What a killed llc left behind must not be reported as a result.
        while STOPPING.load(Ordering::Relaxed) {
            std::thread::park();
        }
        output.unwrap_or_else(|error| Output {
            failure: Some(PassFailure::Refused(format!("cannot run {}: {error}", self.path.display())).into()),
            ..Output::default()
        })
    }

    fn run_in_folder(&self, arguments: &[String], input: Option<InputFile>) -> io::Result<Output> {
        let folder = tempfile::Builder::new().prefix("wavecheck-").tempdir()?;
        let [(mut stdout, their_stdout), (mut stderr, their_stderr)] = [Stream::new()?, Stream::new()?];
        let mut command = Command::new(self.path);
        command.args(arguments).current_dir(folder.path()).env("TMPDIR", folder.path());
        // Symbolizing a backtrace takes far longer than the compilation did.
        command.env("LLVM_DISABLE_SYMBOLIZATION", "1").env("LLVM_DISABLE_CRASH_REPORT", "1");
        command.stdin(Stdio::null()).stdout(their_stdout).stderr(their_stderr);
        if let Some(input) = input {
            fs::write(folder.path().join(input.name), input.bytes)?;
            command.args([input.name, "-o", "-"]);
        }
        let family = Family::new(&mut command)?;
        let mut child = command.spawn()?;
        let overrun = self.watch(&mut child, [&mut stdout, &mut stderr]);
        if !matches!(overrun, Ok(None)) {
            ask_whereabouts(&family, &mut child, &mut stderr);
            child.kill()?;
        }
        drop(family);
        let status = child.wait()?;
        let (stdout, stderr) = (stdout.into_text()?, stderr.into_text()?);
        let failure =
            overrun?.map(|limit| PassFailure::RanAway(limit).into()).or_else(|| diagnosis::failure(status, &stderr));
        Ok(Output { stdout, stderr, failure })
    }

    /// Waits until the child ends or oversteps a limit, and says which limit.
    fn watch(&self, child: &mut Child, mut streams: [&mut Stream; 2]) -> io::Result<Option<String>> {
        let start = Instant::now();
        loop {
            let has_ended = child.try_wait()?.is_some();
            let new_bytes = streams.iter_mut().map(|stream| stream.drain()).sum::<io::Result<usize>>()?;
            if streams.iter().any(|stream| stream.has_overflowed()) {
                return Ok(Some(format!("llc wrote more than {MAX_OUTPUT_MIB} MiB")));
            }
            if has_ended {
                return Ok(None);
            }
            if start.elapsed() > self.timeout || STOPPING.load(Ordering::Relaxed) {
                return Ok(Some(format!("llc did not finish in {} s", self.timeout.as_secs_f32())));
            }
            if new_bytes < BURST_BYTES {
                std::thread::sleep(PAUSE);
            }
        }
    }
}

/// Makes llc print a crash report, which names the function that it is stuck in. That saves a search for it.
fn ask_whereabouts(family: &Family, child: &mut Child, stderr: &mut Stream) {
    let is_running = |child: &mut Child| matches!(child.try_wait(), Ok(None)) && !STOPPING.load(Ordering::Relaxed);
    if is_running(child) && family.abort() {
        let start = Instant::now();
        while is_running(child) && start.elapsed() < Duration::from_secs(1) && stderr.drain().is_ok() {
            std::thread::sleep(PAUSE);
        }
    }
}
