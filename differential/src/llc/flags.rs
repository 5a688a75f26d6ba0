//! llc's command line.

use wavecheck_isa::ir::IrModule;
use wavecheck_isa::mir::Flags;
use wavecheck_isa::{processor_of_triple, split_target_id, stated_in};

use crate::compare::Checker;

/// Flags for llc, without its input and output.
///
/// Each is kept as `-name` or `-name=value`, however it was spelled.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LlcFlags(Vec<String>);

/// The flags whose value is commonly written as a separate word.
const TAKE_A_VALUE: &[&str] = &[
    "o",
    "x",
    "march",
    "mattr",
    "mcpu",
    "mtriple",
    "run-pass",
    "passes",
    "start-before",
    "start-after",
    "stop-before",
    "stop-after",
    "filetype",
    "debug-only",
    "global-isel-abort",
    "fp-contract",
    "regalloc",
    "sgpr-regalloc",
    "vgpr-regalloc",
    "stress-regalloc",
    "pass-remarks",
    "pass-remarks-missed",
    "pass-remarks-analysis",
];

/// The flags that add to earlier ones of their name.
const ACCUMULATE: [&str; 2] = ["mattr", "run-pass"];

pub(super) const START_AND_STOP: [&str; 4] = ["start-before", "start-after", "stop-before", "stop-after"];

/// The name and value of a flag. Any other word has neither.
pub(super) fn split(word: &str) -> (&str, Option<&str>) {
    let flag = word.strip_prefix('-').unwrap_or_default();
    flag.split_once('=').map_or((flag, None), |(name, value)| (name, Some(value)))
}

impl LlcFlags {
    pub fn new(words: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let mut words = words.into_iter();
        let mut flags = Vec::new();
        while let Some(word) = words.next() {
            let word = word.as_ref();
            let word = if word.starts_with("--") { &word[1..] } else { word };
            let value =
                if matches!(split(word), (name, None) if TAKE_A_VALUE.contains(&name)) { words.next() } else { None };
            flags.push(value.map_or_else(|| word.to_owned(), |value| format!("{word}={}", value.as_ref())));
        }
        Self(flags)
    }

    pub fn words(&self) -> &[String] {
        &self.0
    }

    fn values<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a str> {
        self.0.iter().map(|word| split(word)).filter(move |flag| flag.0 == name).map(|flag| flag.1.unwrap_or("true"))
    }

    /// The last value of the flag with this name, which is `true` for a bare one.
    pub fn value(&self, name: &str) -> Option<&str> {
        self.values(name).last()
    }

    pub fn set(&mut self, name: &str, value: &str) {
        self.remove(&[name]);
        self.0.push(format!("-{name}={value}"));
    }

    pub(super) fn remove(&mut self, names: &[&str]) {
        self.0.retain(|word| !names.contains(&split(word).0));
    }

    /// Adds flags, which replace those of the same name.
    pub fn extend(&mut self, later: &Self) {
        let names = later.0.iter().map(|word| split(word).0).filter(|name| !ACCUMULATE.contains(name));
        self.remove(&names.collect::<Vec<_>>());
        self.0.extend_from_slice(&later.0);
    }

    /// The passes that `-run-pass` or `-passes` names, with commas between.
    pub fn passes(&self) -> Option<String> {
        let passes: Vec<_> = self.values("run-pass").chain(self.values("passes")).collect();
        (!passes.is_empty()).then(|| passes.join(","))
    }

    /// Whether they start or stop the pipeline at some pass.
    pub fn limit_pipeline(&self) -> bool {
        START_AND_STOP.iter().any(|name| self.value(name).is_some())
    }

    /// The same flags, running these passes in place of whichever they ran.
    #[must_use]
    pub fn running(&self, passes: &str) -> Self {
        let mut flags = self.clone();
        flags.remove(&START_AND_STOP);
        flags.remove(&["passes"]);
        flags.set("run-pass", passes);
        flags
    }

    /// The architecture or triple that they name.
    pub fn architecture(&self) -> Option<&str> {
        self.value("march").or_else(|| self.value("mtriple"))
    }

    /// The processor that they name, by `-mcpu` or by a triple such as `amdgpu9.00-amd-amdhsa`.
    pub fn processor(&self) -> Option<String> {
        let named = self.value("mcpu").filter(|name| !name.is_empty()).map(str::to_owned);
        named.or_else(|| processor_of_triple(self.value("mtriple")?))
    }

    /// The list that `-mattr` gives, after what a target id says.
    pub fn features(&self) -> String {
        let of_id = self.value("mcpu").and_then(split_target_id).map(|(_, features)| features).unwrap_or_default();
        of_id.iter().map(String::as_str).chain(self.values("mattr")).collect::<Vec<_>>().join(",")
    }

    pub fn is_wave32(&self) -> bool {
        stated_in(&self.features(), "wavefrontsize32") == Some(true)
    }

    pub fn has_flat_scratch(&self) -> bool {
        stated_in(&self.features(), "enable-flat-scratch") == Some(true)
    }

    /// The fast-math flags that they grant to every instruction.
    pub fn assumed_flags(&self) -> Flags {
        let unsafe_math = Flags::NSZ | Flags::ARCP | Flags::CONTRACT | Flags::AFN | Flags::REASSOC;
        [
            ("enable-unsafe-fp-math", unsafe_math),
            ("enable-no-nans-fp-math", Flags::NNAN),
            ("enable-no-infs-fp-math", Flags::NINF),
            ("enable-no-signed-zeros-fp-math", Flags::NSZ),
            ("fp-contract", Flags::CONTRACT),
        ]
        .into_iter()
        .filter(|(name, _)| matches!(self.value(name), Some("true" | "1" | "fast")))
        .map(|(_, granted)| granted)
        .collect()
    }

    /// Tells a checker what they imply about the code.
    pub fn configure(&self, checker: &mut Checker) {
        (checker.assumed_flags, checker.flat_scratch) = (self.assumed_flags(), self.has_flat_scratch());
        (checker.triple, checker.features) = (self.value("mtriple").map(str::to_owned), self.features());
        checker.skips_invalidations = matches!(self.value("amdgcn-skip-cache-invalidations"), Some("true" | "1"));
    }

    /// Adds what every run needs: a triple, and GlobalISel failures that cost one function and not the file.
    pub(super) fn completed(&self, ir: Option<&str>) -> Self {
        let mut flags = self.with_triple(ir);
        flags.set("global-isel-abort", "0");
        flags.remove(&["o"]);
        flags
    }

    /// Names the target as every llc takes it, with a triple if the module has none.
    #[doc(hidden)]
    #[must_use]
    pub fn with_triple(&self, ir: Option<&str>) -> Self {
        let mut flags = self.clone();
        let triple_line = ir.and_then(|ir| ir.lines().find(|line| line.trim_start().starts_with("target triple")));
        flags.respell_target(triple_line.and_then(|line| line.split('"').nth(1)));
        if triple_line.is_none() && self.architecture().is_none() {
            // HSA has no shaders.
            let module = IrModule::parse(ir.unwrap_or_default());
            let has_shader = module.functions.iter().any(|function| function.convention.is_shader());
            flags.set("mtriple", if has_shader { "amdgcn-amd-amdpal" } else { "amdgcn-amd-amdhsa" });
        }
        flags
    }

    /// Puts a target id, and a triple that names the processor, as every llc takes them.
    fn respell_target(&mut self, module_triple: Option<&str>) {
        let triple = self.value("mtriple").or(module_triple).map(str::to_owned);
        if let Some(triple) = triple.filter(|triple| triple.starts_with("amdgpu")) {
            if let Some(name) = self.processor().or_else(|| processor_of_triple(&triple)) {
                self.set("mcpu", &name);
            }
            self.set("mtriple", &format!("amdgcn-{}", triple.split_once('-').unwrap_or_default().1));
        }
        let id = self.processor().unwrap_or_default();
        if let Some((name, features)) = split_target_id(&id).filter(|(_, features)| !features.is_empty()) {
            self.set("mcpu", name);
            self.0.push(format!("-mattr={}", features.join(",")));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn flags(line: &str) -> LlcFlags {
        LlcFlags::new(line.split(' '))
    }

    #[test]
    fn spellings_agree() {
        assert_eq!(flags("--mcpu fiji -run-pass a --run-pass=b -O0"), flags("-mcpu=fiji -run-pass=a -run-pass=b -O0"));
        assert_eq!(flags("-run-pass a -run-pass=b,c").passes().as_deref(), Some("a,b,c"));
    }

    #[test]
    fn the_last_word_on_a_feature_counts() {
        assert!(flags("-mattr=+xnack,+wavefrontsize32").is_wave32());
        assert!(!flags("-mattr=+wavefrontsize32 -mattr=-wavefrontsize32").is_wave32());
        let math = flags("-fp-contract=fast -enable-no-nans-fp-math -enable-no-infs-fp-math=false");
        assert_eq!(math.assumed_flags(), Flags::CONTRACT | Flags::NNAN);
    }

    #[test]
    fn newer_spellings_of_the_processor_become_those_of_every_llc() {
        let completed = |line, ir| flags(line).completed(ir).words().join(" ");
        assert!(completed("-march=amdgcn -mcpu=gfx90a:xnack-", None).contains("-mcpu=gfx90a -mattr=-xnack"));
        assert!(completed("-mtriple=amdgpu11.00--", None).contains("-mcpu=gfx1100 -mtriple=amdgcn--"));
        let module = Some("target triple = \"amdgpu9.42-amd-amdhsa\"");
        assert!(completed("-O1", module).contains("-mcpu=gfx942 -mtriple=amdgcn-amd-amdhsa"));
    }

    #[test]
    fn a_triple_is_added_only_where_there_is_none() {
        assert_eq!(flags("-O0").completed(None).value("mtriple"), Some("amdgcn-amd-amdhsa"));
        let shader = Some("define amdgpu_ps void @f() {\n  ret void\n}\n");
        assert_eq!(flags("-O0").completed(shader).value("mtriple"), Some("amdgcn-amd-amdpal"));
        assert_eq!(flags("-march=amdgcn").completed(None).value("mtriple"), None);
        assert_eq!(flags("-O0").completed(Some("target triple = \"amdgcn--\"")).value("mtriple"), None);
    }
}
