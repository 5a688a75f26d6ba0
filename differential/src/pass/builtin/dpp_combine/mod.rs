//! Folds `V_MOV_B32_dpp` into the VOP1 and VOP2 instructions that use its result.
//!
//! The move gives each active lane another lane's value, zero, or its `old` operand. The first two carry over to the
//! combined instruction. A lane that keeps `old` is not computed at all, so the fold needs one of two facts:
//!
//! - No lane keeps `old`, or none would with `bound_ctrl` set, because `old` is zero.
//! - `old` is the operation's identity, so those lanes should get the other source, which becomes the new `old`.

mod algebra;
mod origins;

use rustc_hash::FxHashSet;
use wavecheck_isa::analysis::{Site, sites};
use wavecheck_isa::decode::Decoded;
use wavecheck_isa::dpp::{DppControl, enabled_lanes};
use wavecheck_isa::mir::Operand::Immediate;
use wavecheck_isa::mir::{Constraint, Function, Instruction, Operand, RegFlags, RegOperand, VReg};
use wavecheck_isa::opcode::{CrossLane, Descriptor, Operation, VectorInt, VectorOp, VectorTraits};
use wavecheck_isa::valu::{Field, Form};
use wavecheck_isa::{Dialect, Features, PhysReg, RegClass, SubReg, Target};

use self::origins::{Content, Dword, Flow};
use crate::failure::PassFailure;

/// The layouts of these operations are the same in every dialect.
const DIALECT: Dialect = Dialect::LLVM_22;
const NEG_AND_ABS: i64 = 0b11;

/// One dword of a DPP move.
struct Move {
    source: RegOperand,
    old: Content,
    control: DppControl,
    row_mask: i64,
    bank_mask: i64,
    bound_control: bool,
    /// Its result, and the copies of that on the way to the use.
    bypassed: Vec<VReg>,
}

#[derive(Clone, Copy)]
struct Source<'a> {
    operand: &'a Operand,
    modifiers: i64,
}

/// A combined instruction, but for an `old` that no lane keeps.
struct Fold {
    site: Site,
    opcode: &'static Descriptor,
    mov: Move,
    modifiers: [i64; 2],
    second: Option<RegOperand>,
    keeps_second: bool,
}

pub(super) fn run(function: &mut Function, target: Target) -> Result<(), PassFailure> {
    let Some(flow) = Flow::new(function).filter(|_| target.has(Features::DPP)) else { return Ok(()) };
    let folds: Vec<_> = sites(function).filter_map(|(site, user)| plan(&flow, site, user)).collect();
    folds.iter().for_each(|fold| apply(function, fold));

    // These registers are now read later than before, or twice in one instruction.
    let extended: FxHashSet<_> =
        folds.iter().flat_map(|fold| fold.second.iter().chain([&fold.mov.source])).map(|read| read.register).collect();
    let instructions = function.blocks.iter_mut().flat_map(|block| &mut block.instructions);
    for operand in instructions.flat_map(Instruction::registers_mut).filter(|read| extended.contains(&read.register)) {
        operand.flags.remove(RegFlags::KILLED);
    }
    remove_unused(function, folds.into_iter().flat_map(|fold| fold.mov.bypassed).collect());
    Ok(())
}

fn plan(flow: &Flow, site: Site, user: &Instruction) -> Option<Fold> {
    let decoded = Decoded::new(user, Some(DIALECT)).ok()?;
    let (Operation::Vector(operation), Form::E32 | Form::E64) = (decoded.descriptor.operation, decoded.descriptor.form)
    else {
        return None;
    };
    let (result, carry) = user.defs.split_first()?;
    // The DPP form can only write its carry to VCC.
    let is_unused = |def: &RegOperand| def.as_virtual().is_some_and(|def| flow.reads(def) == 0);
    let can_shrink = carry.is_empty() || carry.iter().all(is_unused) && !flow.vcc_is_live_after(site);
    if user.bundled || !can_shrink || flow.vgpr_bits(result.as_virtual()?) != Some(32) {
        return None;
    }
    match sources(&decoded)?[..] {
        [only] => fold(flow, site, operation, only, None),
        [first, second] => fold(flow, site, operation, first, Some(second))
            .or_else(|| fold(flow, site, algebra::commuted(operation)?, second, Some(first))),
        _ => None,
    }
}

/// The explicit sources, unless the instruction uses something that the DPP form lacks.
fn sources<'a>(user: &Decoded<'a>) -> Option<Vec<Source<'a>>> {
    let (mut sources, mut modifiers) = (Vec::new(), 0);
    for (field, operand) in user.operands() {
        match field {
            Field::Modifiers(_) => modifiers = operand.as_immediate().filter(|bits| bits & !NEG_AND_ABS == 0)?,
            Field::Source(_) => sources.push(Source { operand, modifiers: std::mem::take(&mut modifiers) }),
            _ if *operand == Immediate(0) => {}
            _ => return None,
        }
    }
    Some(sources)
}

fn fold(flow: &Flow, site: Site, operation: VectorOp, first: Source, second: Option<Source>) -> Option<Fold> {
    let (row, opcode) = (operation.row(), Descriptor::doing(operation, Form::Dpp).next()?);
    let unsuited = [VectorTraits::REVERSED, VectorTraits::ACCUMULATES, VectorTraits::LONG_FROM_GFX8];
    if row.is_wide() || unsuited.into_iter().any(|traits| row.has(traits)) {
        return None;
    }
    let permuted = Dword::of(first.operand, 0)?;
    let mut mov = find_move(flow, site, permuted)?;
    if let Some(second) = second {
        let dword = Dword::of(second.operand, 0)?;
        flow.vgpr_bits(dword.register).filter(|_| flow.origins(dword).last() != flow.origins(permuted).last())?;
    }

    let enabled = enabled_lanes(mov.row_mask, mov.bank_mask);
    let lacks_source = |lane| enabled >> lane & 1 != 0 && mov.control.source(lane).is_none();
    if mov.control.is_row_broadcast() && (0..64).any(lacks_source) {
        return None;
    }
    let writes_every_lane = enabled == u64::MAX && (mov.bound_control || mov.old.admits(0));
    if writes_every_lane {
        mov.bound_control = true;
    } else {
        algebra::identity(operation).filter(|&identity| mov.old.admits(identity))?;
        // The carry of a lane that is not written is undefined.
        if row.has(VectorTraits::CARRIES) && flow.vcc_is_live_after(site) {
            return None;
        }
    }
    Some(Fold {
        site,
        opcode,
        mov,
        modifiers: [first.modifiers, second.map_or(0, |second| second.modifiers)],
        second: second.and_then(|second| second.operand.as_register().copied()),
        keeps_second: !writes_every_lane,
    })
}

/// The DPP move that produced a dword, if it would give the same value at `user`.
fn find_move(flow: &Flow, user: Site, dword: Dword) -> Option<Move> {
    let origins: Vec<_> = flow.origins(dword).collect();
    let mut site = user;
    for origin in &origins {
        flow.vgpr_bits(origin.register)?;
        site =
            Some(flow.definition(origin.register)?.0).filter(|def| flow.have_same_exec(*def, user) && *def < site)?;
        if flow.has_whole_wave_code && flow.reads(origin.register) != 1 {
            return None;
        }
    }
    let &Dword { register, index } = origins.last()?;
    let (_, mov) = flow.definition(register)?;
    let is_wide = mov.does(CrossLane::DppMove) && !mov.is_generic();
    if mov.bundled || !(mov.does(VectorInt::V_MOV_B32) && index == 0 || is_wide && index < 2) {
        return None;
    }
    let mov = Decoded::new(mov, Some(DIALECT)).ok()?;
    let (old, source) = (mov.get(Field::Old)?, mov.get(Field::Source(0))?);
    let immediate = |field| mov.get(field)?.as_immediate();

    let read = Dword::of(source, index)?;
    if flow.definition(read.register).is_some_and(|(def, _)| (site..=user).contains(&def)) {
        return None;
    }
    let mut source = *source.as_register()?;
    source.subreg = (flow.vgpr_bits(read.register)? > 32).then_some(SubReg::dwords(read.index, 1));
    Some(Move {
        source,
        old: Dword::of(old, index).map_or(Content::Unknown, |old| flow.content(old)),
        control: DppControl::new(immediate(Field::DppControl)?)?,
        row_mask: immediate(Field::RowMask)?,
        bank_mask: immediate(Field::BankMask)?,
        bound_control: immediate(Field::BoundControl)? != 0,
        bypassed: origins.iter().map(|origin| origin.register).collect(),
    })
}

fn apply(function: &mut Function, fold: &Fold) {
    let old = fold.second.filter(|_| fold.keeps_second).unwrap_or_else(|| {
        let class = RegClass::from_name("vgpr_32").map_or(Constraint::None, Constraint::Class);
        RegOperand::new(function.new_register(class, None), RegFlags::UNDEF)
    });
    let operand = |field| match field {
        Field::Old => old.into(),
        Field::Modifiers(source) => Immediate(fold.modifiers[source]),
        Field::Source(0) => fold.mov.source.into(),
        Field::Source(_) => fold.second.unwrap_or(old).into(),
        Field::DppControl => Immediate(fold.mov.control.immediate()),
        Field::RowMask => Immediate(fold.mov.row_mask),
        Field::BankMask => Immediate(fold.mov.bank_mask),
        _ => Immediate(fold.mov.bound_control.into()),
    };
    let user = &mut function.blocks[fold.site.block].instructions[fold.site.index];
    user.opcode = fold.opcode.name.to_string();
    user.operands = fold.opcode.layout(DIALECT).into_iter().flatten().map(operand).collect();
    if user.defs.len() > 1 {
        user.defs.truncate(1);
        user.implicit.insert(0, RegOperand::new(PhysReg::VCC, RegFlags::IMPLICIT | RegFlags::DEF | RegFlags::DEAD));
    }
}

/// Removes the definitions of those candidates that nothing reads any more.
fn remove_unused(function: &mut Function, mut candidates: FxHashSet<VReg>) {
    while !candidates.is_empty() {
        let read: FxHashSet<_> =
            function.instructions().flat_map(Instruction::uses).filter_map(RegOperand::as_virtual).collect();
        let unused: FxHashSet<_> = candidates.extract_if(|register| !read.contains(register)).collect();
        if unused.is_empty() {
            return;
        }
        let is_unused = |def: &RegOperand| def.as_virtual().is_some_and(|register| unused.contains(&register));
        for block in &mut function.blocks {
            block.instructions.retain(|instruction| {
                !instruction.defs.iter().any(is_unused) || instruction.implicit.iter().any(RegOperand::is_def)
            });
        }
    }
}
