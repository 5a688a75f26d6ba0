//! Calls, which are lowered by lowering the callee in place. Physical registers are shared, so arguments and results
//! pass as the calling convention has them.

use wavecheck_isa::mir::{Instruction, Operand, RegFlags};

use super::{Lowered, Lowerer, Scope, unsupported};
use crate::abi::Frame;
use crate::catalog::Catalog;
use crate::emit::Word;
use crate::machine::layout::PROGRAM_COUNTER;
use crate::micro::Code;
use crate::{Family, Fault};

/// Deeper than this is taken to be recursion.
const MOST_DEPTH: u32 = 16;

pub(super) fn register(catalog: &mut Catalog) {
    catalog
        .add_all("SI_CALL SI_CALL_ISEL G_SI_CALL SI_TCRETURN SI_TCRETURN_GFX", Family::Control, |l, call| l.call(call));
}

impl Lowerer<'_> {
    /// Until `prologepilog` nothing moves the stack pointer past the frame, yet a callee's frame starts there.
    pub(super) fn reserve_frame(&mut self) {
        let (function, pointer) = (self.scope.function, self.env.stack_pointer);
        let moves_pointer =
            |instruction: &Instruction| instruction.defs.iter().any(|result| result.as_physical() == Some(pointer));
        if function.instructions().any(|call| call.is_call() && !call.is_tail_call())
            && !function.instructions().any(moves_pointer)
        {
            let size = self.scope.frame.as_ref().unwrap_or(&self.env.frame).size;
            let moved = self.read_physical(pointer) + (i64::from(size) << self.env.stack_scale_log());
            self.write_physical(pointer, moved);
        }
    }

    /// The hardware jumps to the address in the register, whatever name stands beside it.
    fn require_target(&mut self, target: &Operand, name: &str) -> Lowered {
        if let (Operand::Register(register), Some(symbol)) = (target, self.env.symbols.get(name))
            && !register.flags.contains(RegFlags::UNDEF)
        {
            let address = self.source(target, 64)?;
            self.b.require(address.equals(self.b.constant(64, symbol.address)), Fault::WrongCallee);
        }
        Ok(())
    }

    fn call(&mut self, call: &Instruction) -> Lowered {
        let [target, Operand::Symbol { name, .. }, ..] = &call.operands[..] else {
            return unsupported("an indirect callee");
        };
        let Some(callee) =
            self.env.context.callees.iter().find(|callee| callee.name == *name && !callee.blocks.is_empty())
        else {
            return unsupported(format!("a callee, @{name}, that the module does not define"));
        };
        if self.scope.depth == MOST_DEPTH || *name == self.scope.function.name {
            return unsupported("recursion");
        }
        self.require_target(target, name)?;
        let (b, pointer, is_tail) = (self.b, self.env.stack_pointer, call.is_tail_call());
        let own_base = b.exact(32, [self.scope.frame_base]) << self.env.stack_scale_log();
        let entry_pointer = if is_tail { own_base } else { self.read_physical(pointer) };
        let (saved_pointer, base) = (b.register(true), b.register(true));
        b.write(saved_pointer, entry_pointer.word(0));
        b.write(base, (entry_pointer >> self.env.stack_scale_log()).word(0));
        self.write_physical(pointer, entry_pointer);
        for result in &call.defs {
            self.write(result, b.constant(64, PROGRAM_COUNTER))?;
        }
        b.end_instruction();

        // After a tail call, the callee's returns are the caller's.
        let return_to = if is_tail { self.scope.return_to } else { Some(b.new_label()) };
        let frame = Some(Frame::new(&[callee]));
        let scope = Scope { depth: self.scope.depth + 1, frame, return_to, ..Scope::new(b, callee, Word::Slot(base)) };
        let caller = std::mem::replace(&mut self.scope, scope);
        self.reserve_frame();
        b.end_instruction();
        let lowered = self.body();
        self.scope = caller;
        lowered.or_else(|error| unsupported(format!("a callee, @{name}, that has {error}")))?;
        if let Some(label) = return_to.filter(|_| !is_tail) {
            b.effect(Code::Label(label), &[]);
            self.write_physical(pointer, b.exact(32, [Word::Slot(saved_pointer)]));
        }
        Ok(())
    }
}
