//! The compiler's own instructions, and real ones that are not arithmetic.

use super::operation::{Direction, IndexIn, Indirect, Operation, Pseudo, Spill, SpillFile, Widening};
use super::properties::Properties;
use super::table::Table;
use crate::field::Field::{
    Address, Base, Clamp, Control, Data, Index, Modifiers, Offset, Old, Omod, Source, SubRegister, Unused,
};
use crate::target::Features;

const NO_EFFECT: &str = "KILL CFI_INSTRUCTION DBG_VALUE DBG_VALUE_LIST DBG_LABEL DBG_PHI DBG_INSTR_REF EH_LABEL
    LIFETIME_START LIFETIME_END FAKE_USE ADJCALLSTACKUP ADJCALLSTACKDOWN SCHED_BARRIER SCHED_GROUP_BARRIER IGLP_OPT
    SI_MASKED_UNREACHABLE S_SLEEP S_SETPRIO S_INCPERFLEVEL S_DECPERFLEVEL S_TTRACEDATA S_ICACHE_INV V_NOP_e32 V_NOP_e64
    DS_NOP G_PREFETCH G_DEBUGTRAP V_CLREXCP_e32 V_CLREXCP_e64 S_WAKEUP amdgcn.sched.barrier amdgcn.sched.group.barrier
    amdgcn.iglp.opt amdgcn.s.sleep amdgcn.s.setprio amdgcn.s.nop amdgcn.unreachable S_CLAUSE S_DELAY_ALU
    S_INST_PREFETCH S_WAITCNT_DEPCTR S_WAIT_EVENT S_SLEEP_VAR S_TTRACEDATA_IMM S_VERSION S_CODE_END S_PREFETCH_DATA
    S_PREFETCH_INST S_PREFETCH_DATA_PC_REL S_PREFETCH_INST_PC_REL S_BUFFER_PREFETCH_DATA G_AMDGPU_S_BUFFER_PREFETCH
    V_PIPEFLUSH_e32 V_PIPEFLUSH_e64 amdgcn.s.sleep.var amdgcn.s.prefetch.data amdgcn.s.buffer.prefetch.data
    amdgcn.s.wait.event.export.ready amdgcn.s.incperflevel amdgcn.s.decperflevel";

/// Passes turn a fence into waits and cache controls.
const FENCES: &str = "ATOMIC_FENCE G_FENCE MEMBARRIER S_BARRIER WAVE_BARRIER S_WAITCNT S_WAITCNT_soft
    S_WAITCNT_lds_direct BUFFER_WBINVL1 BUFFER_WBINVL1_VOL BUFFER_WBINVL1_SC BUFFER_WBL2 BUFFER_INVL2 S_DCACHE_INV
    S_DCACHE_INV_VOL S_DCACHE_WB S_DCACHE_WB_VOL amdgcn.s.barrier amdgcn.wave.barrier amdgcn.s.waitcnt
    amdgcn.buffer.wbinvl1 amdgcn.buffer.wbinvl1.vol amdgcn.buffer.wbinvl1.sc amdgcn.s.dcache.inv
    amdgcn.s.dcache.inv.vol amdgcn.s.dcache.wb amdgcn.s.dcache.wb.vol BUFFER_INV BUFFER_GL0_INV
    BUFFER_GL1_INV GLOBAL_INV GLOBAL_WB GLOBAL_WBINV S_GL1_INV S_WAITCNT_VSCNT S_WAITCNT_VSCNT_soft S_WAITCNT_VMCNT
    S_WAITCNT_EXPCNT S_WAITCNT_LGKMCNT S_WAIT_IDLE S_WAIT_LOADCNT S_WAIT_LOADCNT_soft S_WAIT_STORECNT
    S_WAIT_STORECNT_soft S_WAIT_DSCNT S_WAIT_DSCNT_soft S_WAIT_KMCNT S_WAIT_KMCNT_soft S_WAIT_SAMPLECNT
    S_WAIT_SAMPLECNT_soft S_WAIT_BVHCNT S_WAIT_BVHCNT_soft S_WAIT_EXPCNT S_WAIT_LOADCNT_DSCNT S_WAIT_STORECNT_DSCNT
    S_BARRIER_SIGNAL_IMM S_BARRIER_WAIT amdgcn.s.barrier.signal amdgcn.s.barrier.wait amdgcn.s.wait.loadcnt
    amdgcn.s.wait.storecnt amdgcn.s.wait.dscnt amdgcn.s.wait.kmcnt amdgcn.s.wait.samplecnt amdgcn.s.wait.bvhcnt
    amdgcn.s.wait.expcnt";

const WHOLE_WAVE_COPIES: [(&str, Pseudo); 4] = [
    ("WQM amdgcn.wqm", Pseudo::WideningCopy(Widening::Helpers)),
    ("STRICT_WQM amdgcn.strict.wqm", Pseudo::WideningCopy(Widening::WholeQuads)),
    ("STRICT_WWM amdgcn.strict.wwm amdgcn.wwm", Pseudo::WideningCopy(Widening::WholeWave)),
    ("SOFT_WQM amdgcn.softwqm EXIT_STRICT_WWM EXIT_STRICT_WQM", Pseudo::MarkedCopy),
];

pub(super) fn add(table: &mut Table) {
    table.add_unnamed(NO_EFFECT, Operation::Pseudo(Pseudo::NoEffect));
    table.add_unnamed(FENCES, Operation::Pseudo(Pseudo::Fence));
    table.add_unnamed("BUNDLE", Operation::Pseudo(Pseudo::Bundle));
    table.add_unnamed("IMPLICIT_DEF G_IMPLICIT_DEF INIT_UNDEF", Operation::Pseudo(Pseudo::Undefined));
    moves(table);
    spills(table);
    indexing(table);
}

fn moves(table: &mut Table) {
    use Pseudo::*;
    for (names, op) in WHOLE_WAVE_COPIES {
        for name in names.split_whitespace() {
            table.add(name, Operation::Pseudo(op)).takes(1, &[Source(0)]).with(Properties::WIDENS);
        }
    }
    table.add("REG_SEQUENCE", Operation::Pseudo(RegSequence)).gives(1);
    table.add("V_SWAP_B32", Operation::Pseudo(Swap)).takes(2, &[Source(0), Source(1)]).needs(Features::GFX9_OPCODES);
    table.add("V_SWAP_B16", Operation::Pseudo(Swap)).takes(2, &[Source(0), Source(1)]).needs(Features::GFX11_OPCODES);
    for (name, offset) in [("S_ROUND_MODE", 0), ("S_DENORM_MODE", 4)] {
        table.add(name, Operation::Pseudo(SetMode { offset })).takes(0, &[Source(0)]).needs(Features::GFX10_OPCODES);
    }
    table
        .add("V_PK_MOV_B32", Operation::Pseudo(PackedMove))
        .takes(1, &[Modifiers(0), Source(0), Modifiers(1), Source(1), Unused, Unused, Unused, Unused, Unused])
        .needs(Features::PACKED_F32);

    let mut add = |names, op, results, layout| table.add_all(names, Operation::Pseudo(op), results, layout);
    add("COPY", Copy, 1, &[Source(0)]);
    add("ARITH_FENCE", MarkedCopy, 1, &[Source(0)]);
    add("INSERT_SUBREG", InsertSubregister, 1, &[Old, Source(0), SubRegister]);
    add("SUBREG_TO_REG", SubregisterToRegister, 1, &[Unused, Source(0), SubRegister]);
    add("EXTRACT_SUBREG", ExtractSubregister, 1, &[Source(0), SubRegister]);
    add("AV_MOV_B32_IMM_PSEUDO", MoveImmediate { bits: 32 }, 1, &[Source(0)]);
    add("AV_MOV_B64_IMM_PSEUDO", MoveImmediate { bits: 64 }, 1, &[Source(0)]);
    add("SI_INIT_M0", InitM0, 0, &[Source(0)]);
    add("S_UADDO_PSEUDO", AddWithMasks, 2, &[Source(0), Source(1)]);
    add("S_ADD_CO_PSEUDO", AddWithMasks, 2, &[Source(0), Source(1), Source(2)]);
    add("S_USUBO_PSEUDO", SubtractWithMasks, 2, &[Source(0), Source(1)]);
    add("S_SUB_CO_PSEUDO", SubtractWithMasks, 2, &[Source(0), Source(1), Source(2)]);
    add("S_GETPC_B64", ProgramCounter, 1, &[]);
    add("S_GETPC_B64_pseudo amdgcn.s.getpc", WholeProgramCounter, 1, &[]);
    let to_half = "FPTRUNC_ROUND_F16_F32_PSEUDO FPTRUNC_ROUND_F16_F32_PSEUDO_fake16_e32";
    add(to_half, NarrowRounding { bits: 16 }, 1, &[Source(0), Control]);
    add("FPTRUNC_ROUND_F32_F64_PSEUDO", NarrowRounding { bits: 32 }, 1, &[Source(0), Control]);
    let true16 = &[Modifiers(0), Source(0), Clamp, Omod, Unused, Control];
    add("FPTRUNC_ROUND_F16_F32_PSEUDO_t16_e64", NarrowRounding { bits: 16 }, 1, true16);
    add("SI_PC_ADD_REL_OFFSET", RelativeAddress, 1, &[Source(0), Source(1)]);
    add("S_GETREG_B32 S_GETREG_B32_const amdgcn.s.getreg", ReadHardwareRegister, 1, &[Control]);
    let setters = "S_SETREG_B32 S_SETREG_B32_mode S_SETREG_IMM32_B32 S_SETREG_IMM32_B32_mode";
    add(setters, WriteHardwareRegister, 0, &[Source(0), Control]);
    add("amdgcn.s.setreg", WriteHardwareRegister, 0, &[Control, Source(0)]);
}

/// Such as `SI_SPILL_V64_SAVE`.
fn spills(table: &mut Table) {
    const WIDTHS: &[u32] = &[32, 64, 96, 128, 160, 192, 224, 256, 288, 320, 352, 384, 512, 1024];
    let kinds = [
        ("S", SpillFile::Scalar, WIDTHS),
        ("V", SpillFile::Vector, WIDTHS),
        ("V", SpillFile::Vector, &[16]),
        ("A", SpillFile::Vector, WIDTHS),
        ("AV", SpillFile::Vector, WIDTHS),
        ("WWM_V", SpillFile::WholeWave, &[32]),
        ("WWM_AV", SpillFile::WholeWave, &[32]),
    ];
    for (kind, file, widths) in kinds {
        for &bits in widths {
            let spill = |direction| Operation::Pseudo(Pseudo::Spill(Spill { file, bits, direction }));
            let save = table.add(format!("SI_SPILL_{kind}{bits}_SAVE"), spill(Direction::Save));
            save.takes(0, &[Data, Address, Base, Offset]).or(&[Data, Address]);
            let restore = table.add(format!("SI_SPILL_{kind}{bits}_RESTORE"), spill(Direction::Restore));
            restore.takes(1, &[Address, Base, Offset]).or(&[Address]);
        }
    }
}

fn indexing(table: &mut Table) {
    use IndexIn::{IndexMode, M0, Operand};
    use Indirect::*;
    let mut add = |names: &str, op, results, layout| table.add_all(names, Operation::Indirect(op), results, layout);
    add("V_MOVRELS_B32_e32 S_MOVRELS_B32 S_MOVRELS_B64", ReadRelative(M0), 1, &[Base]);
    add("V_MOVRELD_B32_e32 S_MOVRELD_B32 S_MOVRELD_B64", WriteRelative(M0), 0, &[Base, Data]);
    add("V_MOV_B32_indirect_read", ReadRelative(IndexMode), 1, &[Base]);
    add("V_MOV_B32_indirect_write", WriteRelative(IndexMode), 0, &[Base, Data]);
    add("S_SET_GPR_IDX_ON", IndexModeOn, 0, &[Index, Control]);
    add("S_SET_GPR_IDX_OFF", IndexModeOff, 0, &[]);
    for length in [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 16, 32] {
        let name = |stem| format!("{stem}_V{length}");
        add(&name("SI_INDIRECT_SRC"), Read(Operand), 1, &[Source(0), Index, Offset]);
        add(&name("SI_INDIRECT_DST"), Write(Operand, 32), 1, &[Source(0), Index, Offset, Data]);
        add(&name("V_INDIRECT_REG_READ_GPR_IDX_B32"), Read(IndexMode), 1, &[Source(0), Index, SubRegister]);
        add(&name("V_INDIRECT_REG_WRITE_GPR_IDX_B32"), Write(IndexMode, 32), 1, &[Source(0), Data, Index, SubRegister]);
        add(&name("V_INDIRECT_REG_WRITE_MOVREL_B32"), Write(M0, 32), 1, &[Source(0), Data, SubRegister]);
        add(&name("S_INDIRECT_REG_WRITE_MOVREL_B32"), Write(M0, 32), 1, &[Source(0), Data, SubRegister]);
        add(&name("S_INDIRECT_REG_WRITE_MOVREL_B64"), Write(M0, 64), 1, &[Source(0), Data, SubRegister]);
    }
}
