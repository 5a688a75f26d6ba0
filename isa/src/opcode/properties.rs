//! What analyses need to know of an opcode, whatever it computes.

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Properties: u32 {
        /// Only other terminators may follow it in its block.
        const TERMINATOR = 1 << 0;
        /// An unconditional branch.
        const JUMP = 1 << 1;
        /// The function ends here.
        const RETURN = 1 << 2;
        const CALL = 1 << 3;
        /// One of GlobalISel's opcodes, or an intrinsic.
        const GENERIC = 1 << 4;
        const INTRINSIC = 1 << 5;
        /// The compiler replaces it before encoding, so its immediates have all 64 bits.
        const PSEUDO = 1 << 6;
        /// A vector unit runs it, so it does nothing unless a lane is active.
        const PER_LANE = 1 << 7;
        /// The scalar unit runs it.
        const SCALAR = 1 << 8;
        /// It writes memory or exports.
        const WRITES_OUT = 1 << 9;
        /// A lane reads its neighbours' values, and so needs helper lanes.
        const SHUFFLE = 1 << 10;
        /// It may change EXEC without naming it.
        const HIDES_EXEC_WRITE = 1 << 11;
        /// It marks code that runs on more lanes than EXEC shows.
        const WIDENS = 1 << 12;
        /// It only describes the program to a debugger.
        const DEBUG = 1 << 13;
        /// It only moves or retypes bits, and the compiler expects to fold it away.
        const ARTIFACT = 1 << 14;
        /// It reads M0 as an implicit operand.
        const READS_M0 = 1 << 15;
        /// It calls an intrinsic that must run even if its results are unused.
        const SIDE_EFFECTS = 1 << 16;
        /// A literal is extended to 64 bits by its sign, and not with zeros.
        const SIGNED_LITERAL = 1 << 17;
        /// The waves of a workgroup wait for each other here.
        const BARRIER = 1 << 18;
        /// The last step of an IEEE division.
        const ENDS_DIVISION = 1 << 19;
        /// The two halves of a split barrier.
        const SIGNALS_BARRIER = 1 << 20;
        const AWAITS_BARRIER = 1 << 21;
        /// A fence that is not yet lowered, with its ordering and its scope as operands.
        const FENCE = 1 << 22;
    }
}
