//! What LLVM's naming conventions say. They also hold for opcodes that no table has, so that a function with one of
//! those still has blocks, calls and stores.

use super::properties::Properties;
use crate::valu::Form;

/// The generic opcodes that call the intrinsic in their first operand.
const INTRINSIC_CALLS: [&str; 4] =
    ["G_INTRINSIC", "G_INTRINSIC_W_SIDE_EFFECTS", "G_INTRINSIC_CONVERGENT", "G_INTRINSIC_CONVERGENT_W_SIDE_EFFECTS"];

const ARTIFACTS: [&str; 13] = [
    "COPY",
    "IMPLICIT_DEF",
    "REG_SEQUENCE",
    "G_IMPLICIT_DEF",
    "G_ANYEXT",
    "G_SEXT",
    "G_ZEXT",
    "G_TRUNC",
    "G_EXTRACT",
    "G_MERGE_VALUES",
    "G_UNMERGE_VALUES",
    "G_BUILD_VECTOR",
    "G_CONCAT_VECTORS",
];

pub(super) fn calls_intrinsic(opcode: &str) -> bool {
    INTRINSIC_CALLS.contains(&opcode)
}

pub(super) fn has_side_effects(opcode: &str) -> bool {
    opcode.ends_with("_W_SIDE_EFFECTS")
}

/// An intrinsic's name, then the same with one more of the suffixes that name types left out each time.
pub(super) fn without_type_suffixes(intrinsic: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(intrinsic), |name| {
        let (rest, suffix) = name.rsplit_once('.')?;
        let digits = suffix.strip_prefix("bf").or_else(|| suffix.strip_prefix(['i', 'f', 'v', 'p']))?;
        digits.starts_with(|first: char| first.is_ascii_digit()).then_some(rest)
    })
}

/// The suffix only picks the register file of a memory instruction's data.
pub(super) fn without_file_suffix(opcode: &str) -> &str {
    opcode.strip_suffix("_agpr").unwrap_or(opcode)
}

/// The properties of an opcode or an intrinsic.
pub(super) fn properties_of(name: &str) -> Properties {
    let is = |names: &[&str]| names.contains(&name);
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
    let ends = |suffixes: &[&str]| suffixes.iter().any(|suffix| name.ends_with(suffix));
    let has = |parts: &[&str]| parts.iter().any(|part| name.contains(part));

    let is_intrinsic = name.contains('.');
    let is_tail_call = starts(&["SI_TCRETURN"]);
    let is_jump = is(&["S_BRANCH", "G_BR"]);
    let is_return = is_tail_call
        || starts(&["S_ENDPGM", "SI_RETURN", "S_SETPC_B64"])
        || is(&["ENDPGM_TRAP"])
        || ends(&["WHOLE_WAVE_FUNC_RETURN"]);
    let is_branch = is(&["SI_IF", "SI_ELSE", "SI_LOOP", "SI_WATERFALL_LOOP", "SI_BR_UNDEF"])
        || is(&["G_BRCOND", "G_BRINDIRECT", "G_BRJT", "SI_NON_UNIFORM_BRCOND_PSEUDO"])
        || starts(&["S_BRANCH", "S_CBRANCH_"]);
    let holding = [
        (Properties::TERMINATOR, is_return || is_jump || is_branch || ends(&["_term", "_TERMINATOR"])),
        (Properties::JUMP, is_jump),
        (Properties::RETURN, is_return),
        (Properties::CALL, is_tail_call || is(&["SI_CALL", "SI_CALL_ISEL", "G_SI_CALL", "S_SWAPPC_B64"])),
        (Properties::GENERIC, is_intrinsic || starts(&["G_"])),
        (Properties::INTRINSIC, is_intrinsic),
        (Properties::PSEUDO, ends(&["_PSEUDO"])),
        (
            Properties::PER_LANE,
            starts(&["V_", "DS_", "FLAT_", "GLOBAL_", "SCRATCH_", "BUFFER_", "TBUFFER_", "EXP", "IMAGE_"]),
        ),
        (Properties::SIGNED_LITERAL, has(&["_I64"])),
        (Properties::BARRIER, starts(&["S_BARRIER", "amdgcn.s.barrier"])),
        (Properties::SIGNALS_BARRIER, starts(&["S_BARRIER_SIGNAL", "amdgcn.s.barrier.signal"])),
        (Properties::AWAITS_BARRIER, is(&["S_BARRIER_WAIT", "amdgcn.s.barrier.wait"])),
        (Properties::FENCE, is(&["ATOMIC_FENCE", "G_FENCE"])),
        (Properties::ENDS_DIVISION, starts(&["V_DIV_FIXUP_", "amdgcn.div.fixup"])),
        (Properties::SCALAR, starts(&["S_"])),
        (Properties::SIDE_EFFECTS, has_side_effects(name)),
        (Properties::DEBUG, starts(&["DBG_"])),
        (Properties::ARTIFACT, is(&ARTIFACTS)),
        (Properties::HIDES_EXEC_WRITE, starts(&["SI_", "ENTER_", "EXIT_", "INLINEASM", "V_CMPX"])),
        (
            Properties::WRITES_OUT,
            starts(&["EXP", "amdgcn.exp.", "DS_WRITE"])
                || is(&["amdgcn.exp"])
                || has(&["STORE", "ATOMIC", "_LDS_", ".store", ".atomic"]),
        ),
    ];
    holding.into_iter().filter(|&(_, holds)| holds).map(|(property, _)| property).collect()
}

/// The name that an opcode shares with its kin, which differ in type, width, condition or encoding: `V_SUB` for
/// `V_SUBREV_CO_U32_e64`. A generic opcode has no kin.
pub fn stem(opcode: &str) -> String {
    if properties_of(opcode).contains(Properties::GENERIC) {
        return opcode.to_owned();
    }
    let (name, _) = Form::split(opcode);
    if name.starts_with("FLAT_") || name.starts_with("GLOBAL_") {
        return "FLAT".to_owned();
    }
    // Passes turn a subtraction into its reverse and back.
    let name = name.replace("SUBREV", "SUB").replace("SUBBREV", "SUBB").replace("_DPP", "_dpp");
    let is_type = |word: &str| word.strip_prefix(['B', 'F', 'I', 'U']).is_some_and(|bits| bits.parse::<u32>().is_ok());
    let is_detail = |word: &str| {
        is_type(word)
            || word.starts_with("DWORD")
            || ["CO", "IMM", "PSEUDO", "pseudo", "gfx9", "t16", "fake16", "nosdst", "e32"].contains(&word)
    };
    let words = name.split('_').filter(|word| !is_detail(word));
    words.take(if name.contains("_CMP") { 2 } else { usize::MAX }).collect::<Vec<_>>().join("_")
}
