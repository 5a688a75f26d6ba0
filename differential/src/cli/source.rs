//! A file of code.

use std::path::Path;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use wavecheck::Checker;
use wavecheck::isa::ir::{Definition, IrModule, Untranslatable, with_older_floats};
use wavecheck::isa::mir::{Module, SyntaxError};
use wavecheck::isa::{Dialect, Target};
use wavecheck::llc::{LlcFlags, RunLine, run_lines};

use super::files;
use super::options::{CodeOptions, LlcChoice};
use super::processor::{Precedence, Processor};
use super::status::Error;
use super::terminal::printable;

/// What a kernel is before and after it is IR.
const OTHER_LANGUAGES: [&str; 11] = ["hip", "cu", "cl", "c", "cpp", "py", "ttir", "ttgir", "s", "amdgcn", "hsaco"];
const BITCODE_MAGIC: &[u8] = b"BC\xc0\xde";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Language {
    Ir,
    Mir,
}

impl Language {
    pub fn of_extension(path: &Path) -> Option<Self> {
        let known = [("mir", Self::Mir), ("ll", Self::Ir), ("llir", Self::Ir), ("bc", Self::Ir)];
        known.into_iter().find(|(extension, _)| has_extension(path, extension)).map(|(_, language)| language)
    }

    /// MIR may hold a module of IR too.
    fn of_text(text: &str) -> Self {
        let has = |start: &str| text.lines().any(|line| line.trim_start().starts_with(start));
        let has_mir = has("# Machine code for function") || has("name:") && (has("body:") || has("---"));
        if has("define ") && (!has_mir || text.trim_start().starts_with("; ModuleID")) { Self::Ir } else { Self::Mir }
    }
}

/// A file of MIR or LLVM IR.
pub struct Source<'a> {
    pub path: &'a Path,
    pub language: Language,
    pub text: String,
    pub run_lines: Vec<RunLine>,
}

/// The machine functions of a file.
pub struct Mir {
    pub module: Module,
    pub ir: IrModule,
    /// Each cost the function that it names, if it names one.
    pub errors: Vec<SyntaxError>,
    /// The functions of LLVM IR that cannot be run, each with its name.
    pub untranslated: Vec<(String, Untranslatable)>,
    /// What is not known of the calling convention of a function in LLVM IR, by its name.
    pub doubts: Vec<(String, &'static str)>,
}

impl Mir {
    /// Those in the selected functions, and those outside any function.
    pub fn errors_in(&self, code: &CodeOptions) -> impl Iterator<Item = &SyntaxError> {
        self.errors.iter().filter(|error| error.function().is_none_or(|name| code.selects(name)))
    }
}

impl<'a> Source<'a> {
    /// Only bitcode needs an llc.
    pub fn read(path: &'a Path, llc: &LlcChoice) -> Result<Self, Error> {
        if OTHER_LANGUAGES.iter().any(|extension| has_extension(path, extension)) {
            let advice =
                "this is neither LLVM IR nor MIR. Clang gives IR with -S -emit-llvm, and Triton keeps it as .llir";
            return Err(Error::in_file(path, advice));
        }
        let bytes = files::read_bytes(path)?;
        let text = match bytes.starts_with(BITCODE_MAGIC) {
            true => llc
                .find()
                .and_then(|llc| Ok(llc.disassemble(&bytes)?))
                .map_err(|cause| Error::in_file(path, cause.0))?,
            false => files::not_empty(path, files::text_of(path, &bytes)?)?,
        };
        let language = Language::of_extension(path).unwrap_or_else(|| Language::of_text(&text));
        let text = if language == Language::Ir { with_older_floats(&text) } else { text };
        Ok(Self { path, language, run_lines: run_lines(&text), text })
    }

    pub fn mir(&self) -> Result<Mir, Error> {
        if self.language == Language::Ir {
            return Err(Error::in_file(self.path, "this is LLVM IR, not MIR; llc -stop-after=PASS turns it into MIR"));
        }
        let (module, errors) = Module::read_leniently(&self.text);
        if module.functions.is_empty() && errors.is_empty() {
            return Err(Error::in_file(self.path, "the file holds no machine function"));
        }
        let ir = module.ir.as_deref().map(IrModule::parse).unwrap_or_default();
        Ok(Mir { module, ir, errors, untranslated: Vec::new(), doubts: Vec::new() })
    }

    /// Like [`Self::mir`], but LLVM IR is translated, for the processor that the flags or its attributes name.
    pub fn runnable(&self, flags: &LlcFlags, dialect: Option<Dialect>) -> Result<Mir, Error> {
        if self.language == Language::Mir {
            return self.mir();
        }
        let ir = IrModule::parse(&self.text);
        let definitions = Definition::all_in(&self.text, &ir);
        if definitions.is_empty() {
            return Err(Error::in_file(self.path, "the file defines no function"));
        }
        let (mut functions, mut untranslated, mut doubts) = (Vec::new(), Vec::new(), Vec::new());
        for definition in definitions {
            // An unknown processor is reported when the function's turn comes.
            let target = Processor::of(&definition.name, &ir, flags, Precedence::Flags).target;
            let mut checker = Checker::new(target.unwrap_or_default());
            checker.dialect = dialect;
            flags.configure(&mut checker);
            match checker.translate(&definition, &ir, None) {
                Ok(translation) => {
                    functions.push(translation.function);
                    doubts.extend(translation.doubt.map(|doubt| (definition.name, doubt)));
                }
                Err(why) => untranslated.push((definition.name, why)),
            }
        }
        let module = Module::new(Some(self.text.clone()), functions);
        Ok(Mir { module, ir, errors: Vec::new(), untranslated, doubts })
    }

    /// Whether a pass on IR may remove or add the function.
    pub fn may_drop(&self, ir: &IrModule, function: &str) -> bool {
        self.language == Language::Ir && ir.function(function).is_some_and(|function| function.is_discardable)
    }

    /// The error for IR that is malformed, with its place.
    pub fn complaint(&self, why: &Untranslatable) -> Option<Error> {
        let text = format!("{}:{}:{}: {why}", self.path.display(), why.line, why.column);
        why.is_malformed().then_some(Error(text))
    }

    /// Refuses a file whose IR or RUN lines are all for another architecture.
    pub fn require_amdgpu(&self, ir: &IrModule) -> Result<(), Error> {
        let mut named: Vec<_> =
            self.run_lines.iter().filter_map(|line| line.flags.as_ref().ok()?.architecture()).collect();
        named.extend(ir.triple.as_deref());
        match named.first() {
            Some(other) if !named.iter().any(|name| is_amdgpu(name)) => {
                Err(Error::in_file(self.path, format_args!("the code is for {other}, not for AMDGPU (amdgcn)")))
            }
            _ => Ok(()),
        }
    }

    /// The first RUN line's flags that name a supported processor, or else any processor.
    pub fn run_line_flags(&self) -> Option<&LlcFlags> {
        let all = self.run_lines.iter().filter_map(|line| line.flags.as_ref().ok());
        let named = all.filter_map(|flags| Some((flags, flags.processor()?)));
        named.min_by_key(|(_, name)| name.parse::<Target>().is_err()).map(|(flags, _)| flags)
    }
}

pub fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

pub fn is_amdgpu(architecture: &str) -> bool {
    architecture.starts_with("amdgcn") || architecture.starts_with("amdgpu")
}

/// The error with its place and source line, styled for a terminal.
pub fn render(path: &Path, error: &SyntaxError) -> String {
    // The renderer disarms only the controls of ASCII. One character for another keeps the columns.
    let line = error.source_line().replace(|letter: char| letter.is_control() && !letter.is_ascii(), "\u{fffd}");
    let start = line.char_indices().nth(error.column().saturating_sub(1)).map_or(line.len(), |(start, _)| start);
    let end = line[start..].find([' ', ',']).map_or(line.len(), |length| start + length);
    let snippet = Snippet::source(line)
        .line_start(error.line())
        .path(printable(&path.to_string_lossy()))
        .annotation(AnnotationKind::Primary.span(start..end));
    Renderer::styled().render(&[Level::ERROR.primary_title(printable(error.message())).element(snippet)])
}
