//! Which processor a function is for, and in which size of wave.

use wavecheck::isa::ir::IrModule;
use wavecheck::isa::{Target, UnsupportedTarget, processor_of_triple};
use wavecheck::llc::LlcFlags;

/// Whose word counts when both the flags and a function's `target-cpu` name a processor.
#[derive(Clone, Copy)]
pub enum Precedence {
    Flags,
    /// As in llc. The emulator must be the machine that llc compiled for.
    Attribute,
}

pub struct Processor {
    /// As it was spelled.
    pub name: String,
    pub target: Result<Target, UnsupportedTarget>,
}

impl Processor {
    pub fn of(function: &str, ir: &IrModule, flags: &LlcFlags, precedence: Precedence) -> Self {
        let own = attribute(ir, function, "target-cpu").map(str::to_owned);
        let named = match precedence {
            Precedence::Flags => flags.processor().or(own),
            Precedence::Attribute => own.or(flags.processor()),
        };
        let named = named.or_else(|| of_module(ir));
        let features = ir.features(function, &flags.features());
        // HSA needs flat addresses, so its generic processor is a later one.
        let is_hsa = flags.value("mtriple").or(ir.triple.as_deref()).is_some_and(|triple| triple.contains("amdhsa"));
        let meant = match named.as_deref() {
            None | Some("generic") if is_hsa => "generic-hsa",
            meant => meant.unwrap_or_default(),
        };
        let target = meant.parse::<Target>().and_then(|target| target.with_features(&features));
        Self { name: named.unwrap_or_else(|| target.clone().unwrap_or_default().to_string()), target }
    }
}

/// Whether the module says what any of its functions is for.
pub fn is_named_by(ir: &IrModule) -> bool {
    of_module(ir).is_some() || ir.functions.iter().any(|function| function.attributes.contains_key("target-cpu"))
}

/// What a user should know who gives llc one processor, for a module that names another.
pub fn disagreement(ir: &IrModule, given: &str) -> Option<String> {
    let differs = |own: &String| own.parse::<Target>().ok() != given.parse().ok();
    let of_function =
        ir.functions.iter().filter_map(|function| function.attributes.get("target-cpu").cloned()).find(differs);
    let kept =
        of_function.map(|own| format!("llc keeps the target-cpu {own} where a function has it, in place of {given}"));
    kept.or_else(|| {
        of_module(ir).filter(differs).map(|own| format!("the module is for {own}, and is compiled for {given}"))
    })
}

fn of_module(ir: &IrModule) -> Option<String> {
    processor_of_triple(ir.triple.as_deref()?)
}

fn attribute<'a>(ir: &'a IrModule, function: &str, name: &str) -> Option<&'a str> {
    ir.function(function)?.attributes.get(name).map(String::as_str)
}

/// Reads `--mcpu`. A processor that is not modelled is no mistake, and makes its functions inconclusive.
pub fn known_name(name: &str) -> Result<String, UnsupportedTarget> {
    match name.parse::<Target>() {
        Err(cause) if !cause.is_processor() => Err(cause),
        _ => Ok(name.to_owned()),
    }
}
