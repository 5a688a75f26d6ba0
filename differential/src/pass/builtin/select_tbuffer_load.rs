//! Selects the `TBUFFER_LOAD_FORMAT` instruction for a generic typed buffer load.
//!
//! A descriptor or `soffset` that may differ between lanes gets a waterfall loop. The code around the load stays generic.

use rustc_hash::FxHashSet;
use wavecheck_isa::decode::Decoded;
use wavecheck_isa::mir::{Function, Instruction, VReg};
use wavecheck_isa::opcode::{
    BufferAction, BufferAddressing, BufferIntent, BufferOp, Components, Descriptor, FormatSource, GenericBufferOp,
    Indexing, Operation,
};
use wavecheck_isa::valu::{Field, Form};
use wavecheck_isa::{Dialect, Features, Target};

use super::builder::{Builder, NamedRegister};
use super::expansion::expand_each;
use super::uniformity::uniform_registers;
use super::waterfall::{register_sequence, vgpr_class};
use crate::failure::PassFailure;

/// The bits of the generic instruction's cache policy.
const CACHE_POLICY: i64 = 0b1_0111;
const SWIZZLED: i64 = 0b1000;

pub(super) fn run(function: &mut Function, target: Target) -> Result<(), PassFailure> {
    let uniform = uniform_registers(function);
    expand_each(function, |code, instruction| expand(code, instruction, &uniform, target))
}

/// How the components that a typed load gives lie in registers.
fn components(instruction: &Instruction, target: Target) -> Option<Components> {
    let Operation::GenericBuffer(GenericBufferOp {
        intent: BufferIntent::LoadFormat { d16 },
        indexing: Indexing::ByOperand,
        format: FormatSource::Instruction,
    }) = instruction.operation()?
    else {
        return None;
    };
    let bits = if d16 { 16 } else { 32 };
    let stride = if target.has(Features::UNPACKED_D16) { 32 } else { bits };
    Some(Components { count: instruction.memory.first()?.ty?.bits() / bits, bits, stride })
}

fn expand(code: &mut Builder, instruction: &Instruction, uniform: &FxHashSet<VReg>, target: Target) -> Option<()> {
    let (components, load) = (components(instruction, target)?, Decoded::new(instruction, None).ok()?);
    let immediate = |field| load.get(field)?.as_immediate();
    let (offset, format, aux) = (immediate(Field::Offset)?, immediate(Field::Format)?, immediate(Field::CachePolicy)?);
    let addressing = if immediate(Field::Indexed)? == 0 { BufferAddressing::Offset } else { BufferAddressing::Both };
    let selected =
        BufferOp { action: BufferAction::LoadFormat(components), addressing, format: FormatSource::Instruction };
    let opcode = Descriptor::select(Operation::Buffer(selected), Form::Bare, target)?;

    let dwords = (components.count * components.stride).div_ceil(32);
    let (result, _) = code.generic(instruction.defs.first()?).filter(|(_, ty)| ty.bits() == dwords * 32)?;
    let source = |field, bits| code.source(load.get(field)?, bits);
    let (descriptor, soffset) = (source(Field::Resource, 128)?, source(Field::ScalarOffset, 32)?);
    let (vindex, voffset) = (source(Field::Index, 32)?, source(Field::Address, 32)?);

    let mut address = code.define_in("vgpr_32", format_args!("COPY {voffset}"));
    if addressing == BufferAddressing::Both {
        let vindex = code.define_in("vgpr_32", format_args!("COPY {vindex}"));
        address = code.define_in(&vgpr_class(2, target), register_sequence(&[vindex, address]));
    }
    let dialect = code.function.printed_by().unwrap_or(Dialect::LLVM_22);
    let memory = &instruction.memory.first()?.text;
    let select = |code: &mut Builder, [descriptor, soffset]: [NamedRegister; 2]| {
        let load = opcode.spell(dialect, |field| match field {
            Field::Address => address.to_string(),
            Field::Resource => descriptor.to_string(),
            Field::ScalarOffset => soffset.to_string(),
            Field::Offset => offset.to_string(),
            Field::Format => format.to_string(),
            Field::CachePolicy => (aux & CACHE_POLICY).to_string(),
            Field::Swizzle => u8::from(aux & SWIZZLED != 0).to_string(),
            _ => "0".to_owned(),
        });
        code.define_in(&vgpr_class(dwords, target), format_args!("{load} :: ({memory})"))
    };
    let loaded = code.with_scalars([(&descriptor, 4), (&soffset, 1)], uniform, target, select);
    code.emit(format_args!("{result} = COPY {loaded}"));
    Some(())
}
