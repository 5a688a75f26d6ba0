//! Folders that appear whole or not at all.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

pub const MAX_NAME_CHARS: usize = 80;

/// A folder that is yet to be saved.
#[derive(Default)]
pub struct Folder(Vec<(String, String)>);

/// What to do if the name is taken.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Clash {
    Number,
    /// The other is taken to be the same.
    Yield,
}

impl Folder {
    pub fn add(&mut self, name: &str, text: String) {
        self.0.push((name.to_owned(), text));
    }

    /// Saves it directly inside `out`, whatever the name. Nothing is overwritten.
    pub fn save(&self, out: &Path, name: &str, clash: Clash) -> io::Result<PathBuf> {
        fs::create_dir_all(out)?;
        let partial = tempfile::Builder::new().prefix(".partial-").tempdir_in(out)?;
        for (name, text) in &self.0 {
            let path = partial.path().join(name);
            fs::write(&path, text)?;
            #[cfg(unix)]
            if name.ends_with(".sh") {
                fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
            }
        }
        let (name, mut copy) = (safe_name(name), 1_u64);
        loop {
            let folder = out.join(if copy == 1 { name.clone() } else { format!("{name}-{copy}") });
            // Another process may take the name first. A folder that has files is never replaced.
            match fs::rename(&partial, &folder) {
                Err(cause) if folder.symlink_metadata().is_err() => return Err(cause),
                Err(_) if clash == Clash::Number => copy += 1,
                _ => return Ok(folder),
            }
        }
    }
}

/// Any text as the name of a file, without an extension.
pub fn safe_name(name: &str) -> String {
    let safe = |letter: char| if letter.is_ascii_alphanumeric() { letter } else { '_' };
    if name.is_empty() { "_".to_owned() } else { name.chars().take(MAX_NAME_CHARS).map(safe).collect() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folders_stay_inside_and_are_never_reused() {
        let (out, mut folder) = (tempfile::tempdir().unwrap(), Folder::default());
        folder.add("a", "text".into());
        let names = ["../up", "../up", "/root"].map(|name| folder.save(out.path(), name, Clash::Number).unwrap());
        assert_eq!(names, ["___up", "___up-2", "_root"].map(|name| out.path().join(name)));
        assert_eq!(folder.save(out.path(), "/root", Clash::Yield).unwrap(), names[2]);
        assert_eq!(out.path().read_dir().unwrap().count(), 3);
    }
}
