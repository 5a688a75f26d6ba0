//! Which part of the hardware an opcode goes to, which decides its counters and its hazards. It follows from the
//! spelling alone, so opcodes that cannot be run have it too.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Issue {
    /// It takes no time, and touches no register.
    Meta,
    Nop,
    Wait(Wait),
    /// A wait for the results or the sources of recent instructions.
    AluWait,
    Scalar(ScalarKind),
    Vector(VectorKind),
    ScalarMemory,
    VectorMemory(VectorMemory),
    Lds,
    Export,
    Cache(Cache),
    Other,
}

/// A control of the vector caches. All but the first invalidate one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cache {
    WriteBack,
    Level0,
    Level1,
    Level2,
    /// Those that a scope does not share.
    Scoped,
}

impl Cache {
    pub const ALL: [Self; 5] = [Self::WriteBack, Self::Level0, Self::Level1, Self::Level2, Self::Scoped];
}

/// How a wait gives its counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wait {
    /// The fields of `S_WAITCNT`.
    Packed,
    One(Counter),
    /// `dscnt` in the low byte, and this above it.
    WithLds(Counter),
    Idle,
}

/// By its name on gfx12. Earlier processors count several together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Counter {
    Load,
    Store,
    Sample,
    Bvh,
    Lds,
    Scalar,
    Export,
}

impl Counter {
    pub const ALL: [Self; 7] =
        [Self::Load, Self::Store, Self::Sample, Self::Bvh, Self::Lds, Self::Scalar, Self::Export];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScalarKind {
    SetRegister,
    GetRegister,
    Message,
    MoveRelative,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VectorKind {
    ReadFirstLane,
    ReadLane,
    WriteLane,
    Permute,
    DivideFmas,
    TakesCarry,
    Transcendental,
    Dot,
    Interpolation,
    Matrix(MatrixShape),
    /// WMMA and SWMMAC.
    WaveMatrix,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MatrixShape {
    /// Its passes through the matrix core on gfx90a, and from gfx940. For doubles and 4-bit or 6-bit inputs, the fewest.
    pub passes: [u32; 2],
    pub has_float_inputs: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VectorMemory {
    Flat,
    /// A buffer, global, scratch or image access.
    Plain,
    Sample,
    Bvh,
}

const WAITS: [(&str, Wait); 14] = [
    ("S_WAITCNT", Wait::Packed),
    ("S_WAITCNT_VMCNT", Wait::One(Counter::Load)),
    ("S_WAITCNT_VSCNT", Wait::One(Counter::Store)),
    ("S_WAITCNT_LGKMCNT", Wait::One(Counter::Lds)),
    ("S_WAITCNT_EXPCNT", Wait::One(Counter::Export)),
    ("S_WAIT_EXPCNT", Wait::One(Counter::Export)),
    ("S_WAIT_LOADCNT", Wait::One(Counter::Load)),
    ("S_WAIT_STORECNT", Wait::One(Counter::Store)),
    ("S_WAIT_SAMPLECNT", Wait::One(Counter::Sample)),
    ("S_WAIT_BVHCNT", Wait::One(Counter::Bvh)),
    ("S_WAIT_DSCNT", Wait::One(Counter::Lds)),
    ("S_WAIT_KMCNT", Wait::One(Counter::Scalar)),
    ("S_WAIT_LOADCNT_DSCNT", Wait::WithLds(Counter::Load)),
    ("S_WAIT_STORECNT_DSCNT", Wait::WithLds(Counter::Store)),
];
const META: [&str; 14] = [
    "BUNDLE",
    "KILL",
    "IMPLICIT_DEF",
    "DBG_",
    "CFI_",
    "EH_LABEL",
    "LIFETIME_",
    "FAKE_USE",
    "SCHED_",
    "IGLP_OPT",
    "WAVE_BARRIER",
    "MEMBARRIER",
    "SI_MASKED_UNREACHABLE",
    "S_WAITCNT_lds_direct",
];

impl Issue {
    /// A soft wait counts as a plain one.
    pub fn of(opcode: &str) -> Self {
        let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| opcode.starts_with(prefix));
        match opcode {
            _ if starts(&["V_"]) => Self::Vector(vector_kind(opcode)),
            _ if starts(&META) => Self::Meta,
            "S_NOP" => Self::Nop,
            "S_WAITCNT_DEPCTR" => Self::AluWait,
            "S_WAIT_IDLE" => Self::Wait(Wait::Idle),
            _ if starts(&["S_WAIT"]) => {
                let row = WAITS.iter().find(|row| row.0 == opcode.trim_end_matches("_soft"));
                row.map_or(Self::Other, |row| Self::Wait(row.1))
            }
            _ if starts(&["S_LOAD_", "S_BUFFER_", "S_SCRATCH_", "S_ATOMIC_", "S_STORE_", "S_MEM", "S_SENDMSG_RTN"]) => {
                Self::ScalarMemory
            }
            _ if starts(&["S_SETREG"]) => Self::Scalar(ScalarKind::SetRegister),
            _ if starts(&["S_GETREG"]) => Self::Scalar(ScalarKind::GetRegister),
            _ if starts(&["S_SENDMSG"]) => Self::Scalar(ScalarKind::Message),
            _ if starts(&["S_MOVREL"]) => Self::Scalar(ScalarKind::MoveRelative),
            _ if starts(&["S_"]) => Self::Scalar(ScalarKind::Other),
            "BUFFER_WBL2" | "GLOBAL_WB" | "GLOBAL_WBINV" => Self::Cache(Cache::WriteBack),
            "BUFFER_GL0_INV" => Self::Cache(Cache::Level0),
            _ if starts(&["BUFFER_WBINVL1", "BUFFER_GL1_INV"]) => Self::Cache(Cache::Level1),
            "BUFFER_INVL2" => Self::Cache(Cache::Level2),
            "BUFFER_INV" | "GLOBAL_INV" => Self::Cache(Cache::Scoped),
            _ if starts(&["EXP"]) => Self::Export,
            _ if starts(&["DS_PARAM_LOAD", "DS_DIRECT_LOAD"]) => Self::Other,
            _ if starts(&["DS_"]) => Self::Lds,
            _ if starts(&["FLAT_"]) => Self::VectorMemory(VectorMemory::Flat),
            _ if starts(&["IMAGE_BVH"]) => Self::VectorMemory(VectorMemory::Bvh),
            _ if starts(&["IMAGE_SAMPLE", "IMAGE_GATHER", "IMAGE_GET_LOD", "IMAGE_MSAA_LOAD"]) => {
                Self::VectorMemory(VectorMemory::Sample)
            }
            _ if starts(&["BUFFER_", "TBUFFER_", "GLOBAL_", "SCRATCH_", "IMAGE_"]) => {
                Self::VectorMemory(VectorMemory::Plain)
            }
            _ => Self::Other,
        }
    }

    /// Whether it is one of the waits that `si-insert-waitcnts` leaves.
    pub fn is_hard_wait(opcode: &str) -> bool {
        matches!(Self::of(opcode), Self::Wait(_)) && !opcode.ends_with("_soft")
    }

    /// Whether only `si-memory-legalizer` makes it.
    pub fn lowers_a_fence(opcode: &str) -> bool {
        matches!(Self::of(opcode), Self::Cache(_)) || opcode.ends_with("_soft")
    }

    pub fn is_dpp(opcode: &str) -> bool {
        opcode.ends_with("_dpp")
    }
}

fn vector_kind(opcode: &str) -> VectorKind {
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| opcode.starts_with(prefix));
    match () {
        _ if starts(&["V_MFMA_", "V_SMFMAC_"]) => VectorKind::Matrix(matrix_shape(opcode)),
        _ if starts(&["V_WMMA_", "V_SWMMAC_"]) => VectorKind::WaveMatrix,
        _ if starts(&["V_INTERP_"]) => VectorKind::Interpolation,
        _ if starts(&["V_READFIRSTLANE"]) => VectorKind::ReadFirstLane,
        _ if starts(&["V_READLANE"]) => VectorKind::ReadLane,
        _ if starts(&["V_WRITELANE"]) => VectorKind::WriteLane,
        _ if starts(&["V_PERMLANE"]) => VectorKind::Permute,
        _ if starts(&["V_DIV_FMAS"]) => VectorKind::DivideFmas,
        _ if starts(&["V_ADDC_", "V_SUBB"]) => VectorKind::TakesCarry,
        _ if starts(&["V_DOT"]) => VectorKind::Dot,
        _ if starts(&["V_EXP_F", "V_LOG_F", "V_RCP_F", "V_RCP_IFLAG", "V_RSQ_F", "V_SQRT_F", "V_SIN_F", "V_COS_F"]) => {
            VectorKind::Transcendental
        }
        _ => VectorKind::Other,
    }
}

fn matrix_shape(opcode: &str) -> MatrixShape {
    let has = |parts: &[&str]| parts.iter().any(|part| opcode.contains(part));
    let has_float_inputs = has(&["X1F32", "X2F32", "X4F32"]);
    // Those with several blocks take twice as long from gfx940.
    let is_slow = has_float_inputs || has(&["X4F16", "X4BF16", "X4I8"]);
    let passes = match () {
        _ if has(&["F64", "_4X4X", "F8F6F4"]) => [2, 2],
        _ if has(&["_16X16X"]) => [8, if is_slow { 8 } else { 4 }],
        _ => [16, if is_slow { 16 } else { 8 }],
    };
    MatrixShape { passes, has_float_inputs }
}
