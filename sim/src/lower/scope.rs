//! What is known of the function being lowered. A call lowers its callee in place, in a scope of its own.

use wavecheck_isa::ir::{CallingConvention, Initializer, IrModule};
use wavecheck_isa::mir::{Flags, FrameIndex, Function};
use wavecheck_isa::{AddressSpace, Dialect};

use super::facts::Facts;
use super::refusal::{Lowered, Obstacle, malformed};
use crate::abi::{Environment, Frame, Snapshot, Symbol};
use crate::emit::{Builder, Value, Word};
use crate::machine::layout::{PRIVATE_APERTURE, REGION, SHARED_APERTURE};

/// What a program does besides running the function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Instrumentation {
    None,
    /// Every instruction's results are an event.
    Trace,
    /// It checks for races, broken aliasing claims and stray accesses, and leaves undefined the few bits that have a
    /// likely value but no promised one. That is much slower.
    Audit,
}

pub(super) struct Scope<'a> {
    pub b: &'a Builder,
    pub environment: &'a Environment<'a>,
    pub instrumentation: Instrumentation,
    pub function: &'a Function,
    pub facts: Facts<'a>,
    pub ir: &'a IrModule,
    /// The functions that calls may reach.
    pub callees: &'a [Function],
    /// The names of the functions whose calls lead here.
    pub callers: Vec<&'a str>,
    /// The fast-math flags that the function or llc's options give to every float instruction.
    pub assumed_flags: Flags,
    /// `None` for the frame that the environment has.
    frame: Option<Frame>,
    frame_base: Word,
}

impl<'a> Scope<'a> {
    pub fn new(
        b: &'a Builder,
        environment: &'a Environment<'a>,
        instrumentation: Instrumentation,
        Snapshot { function, ir, callees }: Snapshot<'a>,
    ) -> Self {
        // A shader's frame has other scratch right above it.
        let may_move_frame = instrumentation == Instrumentation::Audit && !environment.convention.is_shader();
        Self {
            b,
            environment,
            instrumentation,
            function,
            facts: Facts::new(function),
            ir,
            callees,
            callers: Vec::new(),
            assumed_flags: assumed_flags(environment, ir, function),
            frame: may_move_frame.then(|| environment.frame.scattered(function)).flatten(),
            frame_base: Word::Const(environment.frame_base()),
        }
    }

    pub fn of_callee(&self, callee: &'a Function, frame_base: Word) -> Self {
        let snapshot = Snapshot { function: callee, ir: self.ir, callees: self.callees };
        let scope = Self::new(self.b, self.environment, self.instrumentation, snapshot);
        let callers = [&self.callers[..], &[&self.function.name]].concat();
        Self { callers, frame: Some(Frame::new(&[callee])), frame_base, ..scope }
    }

    pub fn is_outermost(&self) -> bool {
        self.callers.is_empty()
    }

    pub fn is_audited(&self) -> bool {
        self.instrumentation == Instrumentation::Audit
    }

    pub fn frame(&self) -> &Frame {
        self.frame.as_ref().unwrap_or(&self.environment.frame)
    }

    /// The private address of the frame.
    pub fn frame_base(&self) -> Value<'a> {
        self.b.exact(32, [self.frame_base])
    }

    pub fn frame_address(&self, index: FrameIndex) -> Lowered<Value<'a>> {
        match self.frame().offset(self.function, index) {
            Some(offset) => Ok(self.frame_base() + i64::from(offset)),
            None => malformed("an undeclared frame object"),
        }
    }

    pub fn symbol(&self, name: &str) -> Lowered<Symbol<'a>> {
        let symbol = self.environment.symbols.get(name).ok_or_else(|| Obstacle::UnknownSymbol(name.to_owned()))?;
        match symbol.global {
            Some(global) if global.initializer == Initializer::Unreadable => {
                Err(Obstacle::Initializer(name.to_owned()))
            }
            Some(global)
                if self.environment.convention == CallingConvention::Callable
                    && global.is_unplaced_lds()
                    && !self.function.is_translated() =>
            {
                Err(Obstacle::UnplacedLds(name.to_owned()))
            }
            _ => Ok(symbol),
        }
    }

    /// The address in the one space that all memory shares.
    pub fn flat_address(&self, pointer: Value<'a>, space: AddressSpace) -> Lowered<Value<'a>> {
        let high = match space {
            AddressSpace::LOCAL => SHARED_APERTURE,
            AddressSpace::PRIVATE => PRIVATE_APERTURE,
            AddressSpace::REGION => REGION,
            AddressSpace::CONSTANT_32BIT => {
                self.function.machine_info().integer("highBitsOf32BitAddress").unwrap_or(0) as u32
            }
            _ if space.pointer_bits() == 64 => return Ok(pointer.anyext(64)),
            _ => return Err(Obstacle::AddressSpace(space)),
        };
        Ok(pointer.anyext(32).concat(self.b.constant(32, high.into())))
    }
}

fn assumed_flags(environment: &Environment<'_>, ir: &IrModule, function: &Function) -> Flags {
    let implied =
        [("no-nans-fp-math", Flags::NNAN), ("no-infs-fp-math", Flags::NINF), ("no-signed-zeros-fp-math", Flags::NSZ)];
    let until_llvm_22 = [
        ("approx-func-fp-math", Flags::AFN),
        ("unsafe-fp-math", Flags::AFN | Flags::ARCP | Flags::CONTRACT | Flags::REASSOC | Flags::NSZ),
    ];
    let signature = ir.function(&function.name);
    let is_set = |name: &str| signature.is_some_and(|signature| signature.turns_on(name));
    let is_earlier = environment.context.dialect.is_none_or(|dialect| dialect < Dialect::LLVM_22);
    let implied = implied.into_iter().chain(until_llvm_22.into_iter().filter(|_| is_earlier));
    let of_attributes: Flags = implied.filter(|(name, _)| is_set(name)).map(|(_, flags)| flags).collect();
    let ignores_zero_signs = function.machine_info().flag("noSignedZerosFPMath") == Some(true);
    environment.context.assumed_flags | of_attributes | if ignores_zero_signs { Flags::NSZ } else { Flags::empty() }
}
