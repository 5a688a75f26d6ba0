//! llc names a pass that runs again `NAME,N`, where `N` counts its earlier runs.

use rustc_hash::FxHashMap;

/// A list of passes, which has commas too, stays as it is.
pub fn without_instance(pass: &str) -> &str {
    pass.rsplit_once(',').filter(|(_, instance)| instance.parse::<u32>().is_ok()).map_or(pass, |(name, _)| name)
}

/// How often each pass has run on one function.
#[derive(Debug, Default)]
pub(super) struct Instances(FxHashMap<String, usize>);

impl Instances {
    /// Counts a run of the pass, and names that.
    pub fn next(&mut self, pass: &str) -> String {
        match *self.0.entry(pass.to_owned()).and_modify(|count| *count += 1).or_default() {
            0 => pass.to_owned(),
            instance => format!("{pass},{instance}"),
        }
    }

    pub fn has_run(&self, pass: &str) -> bool {
        self.0.contains_key(pass)
    }
}
