//! `llc -run-pass` as a [`Pass`].

use rustc_hash::{FxHashMap, FxHashSet};
use wavecheck_isa::mir::{Block, Function, Instruction, Module, RegOperand};
use wavecheck_isa::opcode::Descriptor;
use wavecheck_isa::{PhysReg, Target};

use super::child::{InputFile, Output};
use super::diagnosis;
use super::flags::LlcFlags;
use super::ir_text::defined_functions;
use super::program::Llc;
use crate::failure::PassFailure;
use crate::pass::{Pass, failed_selection};

/// Passes that llc runs on MIR. A module takes one process, and more only to isolate a function that ends it.
#[derive(Clone, Debug)]
pub struct LlcPass {
    llc: Llc,
    flags: LlcFlags,
    name: String,
}

impl LlcPass {
    /// The passes that the flags name with `-run-pass` or `-passes`, as [`LlcFlags::running`] makes them do.
    pub fn new(llc: Llc, flags: LlcFlags) -> Self {
        Self { llc, name: flags.passes().unwrap_or_default(), flags }
    }

    pub fn llc(&self) -> &Llc {
        &self.llc
    }

    /// The flags that llc gets for this module.
    pub fn flags(&self, module: &Module, target: Target) -> LlcFlags {
        let mut flags = self.flags.completed(module.ir.as_deref());
        if flags.value("mcpu").is_none() {
            flags.set("mcpu", &target.to_string());
        }
        flags.extend(&LlcFlags::new(target.wave_feature().map(|feature| format!("-mattr={feature}"))));
        flags
    }

    /// The text that llc gets for this module.
    ///
    /// llc makes a machine function without blocks for an IR function that has none, and many passes crash on that.
    /// So each gets a stand-in of one empty block.
    pub fn input(module: &Module) -> String {
        let present: FxHashSet<_> = module.functions.iter().map(|function| function.name.as_str()).collect();
        let absent = defined_functions(module.ir.as_deref().unwrap_or_default()).filter(|name| !present.contains(name));
        let stand_ins = absent.map(|name| stand_in(name, module.functions.first()));
        let mut readable = module.clone();
        let blocks = readable.functions.iter_mut().flat_map(|function| &mut function.blocks);
        blocks.flat_map(|block| &mut block.instructions).for_each(widen_declared_vcc);
        format!("{readable}{}", Module::new(None, stand_ins.collect()))
    }

    /// Runs llc on no function at all, which fails if it does not know a pass or a flag.
    pub fn try_flags(&self, target: Target) -> Result<(), PassFailure> {
        self.run_once(&Module::default(), target).1.failure.map_or(Ok(()), |failure| Err(failure.into()))
    }

    fn run_once(&self, module: &Module, target: Target) -> (String, Output) {
        let mut flags = self.flags(module, target);
        flags.set("pass-remarks-missed", "gisel");
        let input = Self::input(module);
        let output = self.llc.run(flags.words(), Some(InputFile::mir(&input)));
        (input, output)
    }
}

impl Pass for LlcPass {
    fn name(&self) -> &str {
        &self.name
    }

    fn run(&self, function: &mut Function, target: Target) -> Result<(), PassFailure> {
        *function = self.run_on_module(&Module::new(None, vec![function.clone()]), target).remove(0)?;
        Ok(())
    }

    fn run_on_module(&self, module: &Module, target: Target) -> Vec<Result<Function, PassFailure>> {
        let part = |indices: &[usize]| {
            Module::new(module.ir.clone(), indices.iter().map(|&index| module.functions[index].clone()).collect())
        };
        let mut results = Vec::with_capacity(module.functions.len());
        let mut batches = vec![(0..module.functions.len()).collect::<Vec<_>>()];
        let mut fails_without_functions = None;
        while let Some(mut batch) = batches.pop() {
            let is_whole = batch.len() == module.functions.len();
            let (input, output) =
                if is_whole { self.run_once(module, target) } else { self.run_once(&part(&batch), target) };
            let name = |index: &usize| module.functions[*index].name.as_str();
            let Some(failure) = output.failure.clone().map(PassFailure::from) else {
                results.extend(batch.iter().copied().zip(read_functions(&output, batch.iter().map(name))));
                continue;
            };
            let guilty = diagnosis::guilty_function(&output.stderr, &input);
            if let Some(position) = batch.iter().position(|index| Some(name(index)) == guilty) {
                results.push((batch.remove(position), Err(failure)));
                if !batch.is_empty() {
                    batches.push(batch);
                }
            } else if batch.len() <= 1
                || *fails_without_functions.get_or_insert_with(|| self.run_once(&part(&[]), target).1.failure.is_some())
            {
                results.extend(batch.into_iter().map(|index| (index, Err(failure.clone()))));
            } else {
                batches.extend([batch.split_off(batch.len() / 2), batch]);
            }
        }
        results.sort_by_key(|(index, _)| *index);
        results.into_iter().map(|(_, result)| result).collect()
    }
}

/// llc cannot read the `$vcc_lo` that it prints in wave32, and narrows `$vcc` again by itself.
fn widen_declared_vcc(instruction: &mut Instruction) {
    let is_low_half = |operand: &RegOperand| operand.as_physical() == Some(PhysReg::VCC.first().into());
    if instruction.implicit.iter().any(is_low_half) && instruction.descriptor().is_some_and(Descriptor::declares_vcc) {
        let narrowed = instruction.implicit.iter_mut().filter(|operand| is_low_half(operand));
        narrowed.for_each(|operand| operand.register = PhysReg::VCC.into());
    }
}

/// An empty function, at the same stage of compilation as its peer.
fn stand_in(name: &str, peer: Option<&Function>) -> Function {
    let mut function = Function::default();
    function.name = name.to_owned();
    function.blocks.push(Block::default());
    for key in ["legalized", "regBankSelected", "selected", "tracksRegLiveness"] {
        if let Some(value) = peer.and_then(|peer| peer.header.get(key)) {
            function.header.set(key, value.clone());
        }
    }
    function
}

fn read_functions<'a>(output: &Output, names: impl Iterator<Item = &'a str>) -> Vec<Result<Function, PassFailure>> {
    let (module, errors) = Module::read_leniently(&output.stdout);
    let mut printed: FxHashMap<_, _> =
        module.functions.into_iter().map(|function| (function.name.clone(), function)).collect();
    let read = |name: &str| match printed.remove(name) {
        Some(function) if failed_selection(&function) => {
            let remark = diagnosis::selection_remark(&output.stderr, name);
            Err(remark.map_or_else(PassFailure::failed_selection, PassFailure::Refused))
        }
        Some(function) => Ok(function),
        None => Err(PassFailure::Crashed(match errors.iter().find(|error| error.function() == Some(name)) {
            Some(error) => format!("cannot read llc's output: {}", error.message()),
            None => "llc did not print the function".into(),
        })),
    };
    names.map(read).collect()
}
