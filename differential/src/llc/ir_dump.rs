//! From llc's dump after each pass on IR to the versions that each function went through.
//!
//! A pass on a module prints the module, and one on a function only that function. A pass on a region, and before
//! LLVM 20 one on a loop, prints only that part, so what it did shows in the next dump.

use rustc_hash::FxHashMap;
use wavecheck_isa::ir::{Definition, IrModule};

use super::instances::Instances;

/// They only look.
const VERIFIERS: [&str; 2] = ["verify", "lcssa-verification"];

#[derive(Debug)]
pub(super) struct ModuleVersion {
    pub text: String,
    pub ir: IrModule,
    pub definitions: Vec<Definition>,
}

impl ModuleVersion {
    pub fn new(text: &str) -> Self {
        let ir = IrModule::parse(text);
        Self { definitions: Definition::all_in(text, &ir), ir, text: text.to_owned() }
    }

    pub fn definition(&self, name: &str) -> Option<&Definition> {
        self.definitions.iter().find(|definition| definition.name == name)
    }
}

#[derive(Clone, Debug)]
pub(super) struct IrVersion {
    pub definition: Definition,
    /// The position of the last module that was printed.
    pub module: usize,
}

#[derive(Debug, Default)]
pub(super) struct IrHistory {
    pub versions: Vec<IrVersion>,
    pub passes: Vec<(String, IrEffect)>,
    instances: Instances,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum IrEffect {
    Unchanged,
    /// The pass made the next version.
    Changed,
}

#[derive(Debug, Default)]
pub(super) struct IrDump {
    pub modules: Vec<ModuleVersion>,
    pub histories: FxHashMap<String, IrHistory>,
}

impl IrDump {
    /// `input` is what llc read, and `selected` the module as instruction selection left it.
    pub fn new(dump: &str, input: &str, selected: Option<&str>) -> Self {
        let (mut found, mut partial_pass) = (Self::default(), None);
        let mut sections = dump.split("*** IR Dump ").skip(1).filter_map(title_and_body).peekable();
        // llc's own reading has old intrinsics upgraded.
        let as_read = sections.next_if(|(title, _)| title.starts_with("Before"));
        found.add_module(None, as_read.map_or(input, |(_, body)| body));
        for (title, body) in sections.filter(|(_, body)| !body.starts_with("# Machine code")) {
            let Some(pass) = title.rsplit_once('(').and_then(|(_, name)| name.strip_suffix(')')) else { continue };
            let pass = Some(pass).filter(|pass| !VERIFIERS.contains(pass));
            if body.starts_with("; ModuleID") {
                found.add_module(pass, body);
            } else if body.starts_with("define ") || body.contains("\ndefine ") {
                found.add_functions(pass, partial_pass.take(), body);
            } else if !body.starts_with("Printing <null>") && !body.contains("declare ") {
                partial_pass = pass;
            }
        }
        if let Some(text) = selected {
            found.add_module(None, text);
        }
        found
    }

    pub fn passes(&self, function: &str) -> impl Iterator<Item = &str> {
        self.histories.get(function).into_iter().flat_map(|history| &history.passes).map(|(pass, _)| pass.as_str())
    }

    /// As if one pass had turned the one module into the other.
    pub fn between(input: &str, selected: &str) -> Self {
        let mut found = Self::default();
        found.add_module(None, input);
        found.add_module(Some("all"), selected);
        found
    }

    fn add_module(&mut self, pass: Option<&str>, text: &str) {
        // A machine pass's title starts with this.
        let text = text.trim_end_matches("# ");
        if self.modules.last().is_none_or(|last| last.text != text) {
            self.modules.push(ModuleVersion::new(text));
        }
        let module = self.modules.len() - 1;
        for definition in &self.modules[module].definitions {
            let history = self.histories.entry(definition.name.clone()).or_default();
            match history.versions.last_mut() {
                // Its attributes and metadata can be trusted again.
                Some(last) if last.definition.has_same_code(definition) => {
                    *last = IrVersion { definition: definition.clone(), module };
                    history.note(pass, IrEffect::Unchanged);
                }
                Some(_) if pass.is_none() => {}
                Some(_) => {
                    history.versions.push(IrVersion { definition: definition.clone(), module });
                    history.note(pass, IrEffect::Changed);
                }
                None => history.versions.push(IrVersion { definition: definition.clone(), module }),
            }
        }
    }

    fn add_functions(&mut self, pass: Option<&str>, partial_pass: Option<&str>, body: &str) {
        let starts = body.match_indices("define ").map(|found| found.0);
        for start in starts.filter(|&start| start == 0 || body[..start].ends_with('\n')) {
            let text = body[start..].find("\n}").map_or(&body[start..], |end| &body[start..start + end + 2]);
            let Some(history) = Definition::name_in(text).and_then(|name| self.histories.get_mut(&name)) else {
                continue;
            };
            let Some(last) = history.versions.last() else { continue };
            let next = IrVersion { definition: last.definition.followed_by(text), module: self.modules.len() - 1 };
            let is_changed = !next.definition.has_same_code(&last.definition);
            let author = partial_pass.or(pass).filter(|_| is_changed);
            if author.is_some() {
                history.versions.push(next);
                history.note(author, IrEffect::Changed);
            }
            if pass != author {
                history.note(pass, IrEffect::Unchanged);
            }
        }
    }
}

/// A pass on the call graph starts its first function on the title's line.
fn title_and_body(section: &str) -> Option<(&str, &str)> {
    section.split_once(" ***").map(|(title, body)| (title, body.trim_start()))
}

impl IrHistory {
    fn note(&mut self, pass: Option<&str>, effect: IrEffect) {
        if let Some(pass) = pass {
            self.passes.push((self.instances.next(pass), effect));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn returning(value: u32) -> String {
        format!("define i32 @f() {{\n  ret i32 {value}\n}}\n")
    }

    #[test]
    fn a_change_in_a_loop_goes_to_the_pass_that_printed_only_the_loop() {
        let after = |pass: &str, body: &str| format!("*** IR Dump After Some Pass ({pass}) ***\n{body}");
        let dump = [
            after("cse", &returning(1)),
            after("licm", "; Preheader:\n"),
            after("verify", &returning(2)),
            after("cse", &returning(3)),
        ];
        let history = &IrDump::new(&dump.concat(), &returning(1), None).histories["f"];
        assert_eq!(
            history.passes,
            [
                ("cse".into(), IrEffect::Unchanged),
                ("licm".into(), IrEffect::Changed),
                ("cse,1".into(), IrEffect::Changed)
            ]
        );
        assert_eq!(history.versions.len(), 3);
    }
}
