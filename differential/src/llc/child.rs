//! Running llc once, in a temporary folder, within limits.

use std::fs::{self, File};
use std::io::{self, Read, Seek};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::RwLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::diagnosis::{self, LlcFailure};
use super::family::Family;
use crate::failure::PassFailure;

/// The most that one run may write to each of its two streams.
const MAX_OUTPUT_MIB: u64 = 256;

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
        let [stdout, stderr] = [stream()?, stream()?];
        let mut command = Command::new(self.path);
        command.args(arguments).current_dir(folder.path()).env("TMPDIR", folder.path());
        // Symbolizing a backtrace takes far longer than the compilation did.
        command.env("LLVM_DISABLE_SYMBOLIZATION", "1").env("LLVM_DISABLE_CRASH_REPORT", "1");
        command.stdin(Stdio::null()).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
        if let Some(input) = input {
            fs::write(folder.path().join(input.name), input.bytes)?;
            command.args([input.name, "-o", "-"]);
        }
        let family = Family::new(&mut command)?;
        let mut child = command.spawn()?;
        let overrun = self.watch(&mut child, [&stdout, &stderr]);
        if !matches!(overrun, Ok(None)) {
            ask_whereabouts(&family, &mut child);
            child.kill()?;
        }
        drop(family);
        let status = child.wait()?;
        let (stdout, stderr) = (read_capped(stdout)?, read_capped(stderr)?);
        let failure =
            overrun?.map(|limit| PassFailure::RanAway(limit).into()).or_else(|| diagnosis::failure(status, &stderr));
        Ok(Output { stdout, stderr, failure })
    }

    /// Waits until the child ends or oversteps a limit, and says which limit.
    fn watch(&self, child: &mut Child, streams: [&File; 2]) -> io::Result<Option<String>> {
        let start = Instant::now();
        loop {
            let has_ended = child.try_wait()?.is_some();
            for stream in streams {
                if stream.metadata()?.len() > MAX_OUTPUT_MIB << 20 {
                    return Ok(Some(format!("llc wrote more than {MAX_OUTPUT_MIB} MiB")));
                }
            }
            if has_ended {
                return Ok(None);
            }
            if start.elapsed() > self.timeout || STOPPING.load(Ordering::Relaxed) {
                return Ok(Some(format!("llc did not finish in {} s", self.timeout.as_secs_f32())));
            }
            std::thread::sleep((start.elapsed() / 50).clamp(Duration::from_millis(1), Duration::from_millis(20)));
        }
    }
}

/// llc writes its dumps a few bytes at a time, which costs far less in memory than on a disk.
#[cfg(target_os = "linux")]
fn stream() -> io::Result<File> {
    Ok(rustix::fs::memfd_create("llc", rustix::fs::MemfdFlags::CLOEXEC)?.into())
}

#[cfg(not(target_os = "linux"))]
fn stream() -> io::Result<File> {
    tempfile::tempfile()
}

/// Makes llc print a crash report, which names the function that it is stuck in. That saves a search for it.
fn ask_whereabouts(family: &Family, child: &mut Child) {
    let is_running = |child: &mut Child| matches!(child.try_wait(), Ok(None)) && !STOPPING.load(Ordering::Relaxed);
    if is_running(child) && family.abort() {
        let start = Instant::now();
        while is_running(child) && start.elapsed() < Duration::from_secs(1) {
            std::thread::sleep(Duration::from_millis(5));
        }
    }
}

fn read_capped(mut stream: File) -> io::Result<String> {
    let mut bytes = Vec::new();
    stream.rewind()?;
    stream.take(MAX_OUTPUT_MIB << 20).read_to_end(&mut bytes)?;
    Ok(String::from_utf8(bytes).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned()))
}
