//! A place to run the program, and small files for it.

use std::fs;
use std::path::PathBuf;

use assert_cmd::Command;
use serde_json::Value;
use tempfile::TempDir;

/// A folder of files, in which the program runs.
pub struct Desk(TempDir);

pub struct Outcome {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Desk {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let desk = Self(TempDir::new().unwrap());
        fs::create_dir(desk.path("tmp")).unwrap();
        files.iter().for_each(|(name, text)| fs::write(desk.path(name), text).unwrap());
        desk
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn command(&self, line: &str) -> std::process::Command {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_wavecheck"));
        command.args(line.split(' ')).current_dir(self.path("")).env("TMPDIR", self.path("tmp"));
        command.env_remove("LLC").env_remove("CLICOLOR_FORCE");
        command
    }

    pub fn run(&self, line: &str) -> Outcome {
        Outcome::of(self.command(line))
    }

    /// Runs a printed command as a user who pastes it would, with the program on the `PATH`.
    #[cfg(unix)]
    pub fn shell(&self, command: &str) -> Outcome {
        let folder = PathBuf::from(env!("CARGO_BIN_EXE_wavecheck")).with_file_name("");
        let path = format!("{}:{}", folder.display(), std::env::var("PATH").unwrap());
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", command]).current_dir(self.path("")).env("PATH", path).env_remove("CLICOLOR_FORCE");
        Outcome::of(shell)
    }
}

impl Outcome {
    pub fn of(command: std::process::Command) -> Self {
        let output = Command::from_std(command).output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { status: output.status.code().unwrap(), stdout, stderr }
    }

    /// The only line of JSON.
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {}{}", self.stdout, self.stderr))
    }

    /// What follows the first `label: ` that starts a line.
    pub fn labelled(&self, label: &str) -> &str {
        let found = self.stdout.lines().find_map(|line| line.strip_prefix(label)?.strip_prefix(": "));
        found.unwrap_or_else(|| panic!("no {label} in {}{}", self.stdout, self.stderr))
    }

    /// The given keys of each JSON line, joined by spaces.
    pub fn rows(&self, keys: &[&str]) -> Vec<String> {
        let rows = self.stdout.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        let cell = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        rows.map(|row| keys.iter().map(|key| cell(&row[key])).collect::<Vec<_>>().join(" ")).collect()
    }

    #[track_caller]
    pub fn assert_says(&self, status: i32, message: &str) {
        assert!(self.status == status && self.stderr.contains(message), "status {}: {}", self.status, self.stderr);
    }
}

pub fn function(name: &str, instructions: &str) -> String {
    let body: String = instructions.lines().map(|line| format!("    {}\n", line.trim())).collect();
    format!("---\nname: {name}\nbody: |\n  bb.0:\n{body}...\n")
}

pub fn constant(name: &str, value: u32) -> String {
    function(name, &format!("$vgpr0 = V_MOV_B32_e32 {value}, implicit $exec\nS_ENDPGM 0, implicit $vgpr0"))
}

/// The text of a file in `examples/`.
pub fn example(name: &str) -> String {
    fs::read_to_string(format!("{}/../examples/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}
