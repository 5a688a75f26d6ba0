//! Branches, structured control flow, calls, and the ways in which a function ends or shows its values.

use super::operation::{BranchOn, Control, Ending, Operation, Output, Widening};
use super::properties::Properties;
use super::table::Table;
use crate::field::Field::{
    self, Channels, Compressed, Condition, Data, Done, Mask, Offset, Predicate, Source, Target, Unused, ValidMask,
};

pub(super) fn add(table: &mut Table) {
    branches(table);
    structured(table);
    endings(table);
    outputs(table);
    table.add_unnamed("SI_CALL SI_CALL_ISEL G_SI_CALL SI_TCRETURN SI_TCRETURN_GFX S_SWAPPC_B64", Operation::Call);
}

fn branches(table: &mut Table) {
    let mut add = |names, on| table.add_all(names, Operation::Control(Control::Branch(on)), 0, &[Target]);
    add("S_BRANCH G_BR", BranchOn::Always);
    add("SI_BR_UNDEF", BranchOn::Undefined);
    add("S_CBRANCH_SCC0", BranchOn::SccClear);
    add("S_CBRANCH_SCC1", BranchOn::SccSet);
    add("S_CBRANCH_VCCZ", BranchOn::VccZero);
    add("S_CBRANCH_VCCNZ", BranchOn::VccNonZero);
    add("S_CBRANCH_EXECZ", BranchOn::ExecZero);
    add("S_CBRANCH_EXECNZ SI_WATERFALL_LOOP", BranchOn::ExecNonZero);
    table.add_all("G_BRCOND", Operation::Control(Control::GenericBranch), 0, &[Condition, Target]);
    table.add_unnamed("PHI G_PHI", Operation::Control(Control::Phi));
}

fn structured(table: &mut Table) {
    use Control::*;
    let mut add = |names, op, results, layout| table.add_all(names, Operation::Control(op), results, layout);
    add("SI_IF", If, 1, &[Condition, Target]);
    add("SI_ELSE", Else, 1, &[Mask, Target]);
    add("SI_LOOP", Loop, 0, &[Mask, Target]);
    add("amdgcn.if", GenericIf, 2, &[Condition]);
    add("amdgcn.else", GenericElse, 2, &[Mask]);
    add("amdgcn.loop", GenericLoop, 1, &[Mask]);
    add("SI_IF_BREAK amdgcn.if.break", Break, 1, &[Condition, Mask]);
    add("SI_END_CF amdgcn.end.cf", EndIf, 0, &[Mask]);
    add("SI_INIT_EXEC amdgcn.init.exec", InitExec, 0, &[Source(0)]);
    add("SI_INIT_EXEC_FROM_INPUT amdgcn.init.exec.from.input", InitExecFromInput, 0, &[Source(0), Offset]);
    add("SI_WHOLE_WAVE_FUNC_SETUP G_AMDGPU_WHOLE_WAVE_FUNC_SETUP", EnterFunction, 1, &[]);
    for (name, widening) in [("ENTER_STRICT_WWM", Widening::WholeWave), ("ENTER_STRICT_WQM", Widening::WholeQuads)] {
        table.add(name, Operation::Control(Enter(widening))).takes(1, &[Unused]).with(Properties::WIDENS);
    }
}

fn endings(table: &mut Table) {
    use Ending::*;
    let mut add = |names, op, results, layout| table.add_all(names, Operation::Ending(op), results, layout);
    add("amdgcn.kill", Kill, 0, &[Condition]);
    add("SI_KILL_I1_PSEUDO SI_KILL_I1_TERMINATOR", Kill, 0, &[Condition, Field::Control]);
    let compare = &[Source(0), Source(1), Predicate];
    add("SI_KILL_F32_COND_IMM_PSEUDO SI_KILL_F32_COND_IMM_TERMINATOR", KillUnlessCompare, 0, compare);
    add("SI_PS_LIVE SI_LIVE_MASK amdgcn.ps.live amdgcn.live.mask", LiveLanes, 1, &[]);
    add("SI_EARLY_TERMINATE_SCC0", EarlyTerminate, 0, &[]);
    add("G_TRAP SIMULATED_TRAP", Trap, 0, &[]);
    add("S_TRAP", NumberedTrap, 0, &[Field::Control]);
}

fn outputs(table: &mut Table) {
    use Output::*;
    table.add_unnamed("SI_RETURN S_SETPC_B64_return", Operation::Output(Return));
    table.add_unnamed("S_ENDPGM S_ENDPGM_SAVED ENDPGM_TRAP", Operation::Output(EndProgram));
    table.add_unnamed("SI_RETURN_TO_EPILOG", Operation::Output(ReturnToEpilog));
    table.add_unnamed("S_SETPC_B64", Operation::Output(SetProgramCounter));
    table.add_unnamed("S_NOP", Operation::Output(Pin));

    const EXPORT: &[Field] = &[Target, Source(0), Source(1), Source(2), Source(3), ValidMask, Compressed, Channels];
    let mut add = |names, op, layout| table.add_all(names, Operation::Output(op), 0, layout);
    add("SI_WHOLE_WAVE_FUNC_RETURN G_AMDGPU_WHOLE_WAVE_FUNC_RETURN", WholeWaveReturn, &[Mask][..]);
    add("EXP", Export, EXPORT);
    add("EXP_DONE", LastExport, EXPORT);
    add("amdgcn.exp", Export, &[Target, Channels, Source(0), Source(1), Source(2), Source(3), Done, ValidMask]);
    add("amdgcn.exp.compr", CompressedExport, &[Target, Channels, Source(0), Source(1), Done, ValidMask]);
    add("S_SENDMSG S_SENDMSGHALT", Message, &[Target]);
    add("amdgcn.s.sendmsg amdgcn.s.sendmsghalt", Message, &[Target, Data]);
}
