//! What the last release saved still opens, whole.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::desk::Desk;

fn folders() -> Vec<PathBuf> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cli/released");
    let folders: Vec<_> = fs::read_dir(root).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(!folders.is_empty());
    folders
}

fn desk_with_copy_of(folder: &Path) -> Desk {
    let desk = Desk::with(&[]);
    for file in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        fs::copy(file.path(), desk.path(file.file_name().to_str().unwrap())).unwrap();
    }
    desk
}

/// `difference.txt` is the line with which the release described the mismatch.
#[test]
fn each_reproducer_shows_the_difference_that_it_showed() {
    for folder in folders() {
        let outcome = desk_with_copy_of(&folder).shell("sh ./replay.sh");
        let difference = fs::read_to_string(folder.join("difference.txt")).unwrap();
        assert_eq!(outcome.status, 1, "{folder:?}: {}", outcome.stderr);
        assert!(outcome.stdout.contains(&difference), "{folder:?}: {}", outcome.stdout);
    }
}

#[test]
fn each_state_is_saved_again_as_it_was() {
    for folder in folders() {
        let script = fs::read_to_string(folder.join("replay.sh")).unwrap();
        let outcome = desk_with_copy_of(&folder).shell(&format!("{} --json", script.lines().last().unwrap()));
        let saved: Value = serde_json::from_str(&fs::read_to_string(folder.join("input.json")).unwrap()).unwrap();
        assert_eq!(outcome.json()["counterexample"]["input"], saved, "{folder:?}");
    }
}
