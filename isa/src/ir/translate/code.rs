//! The function that is being written, and the steps that many translations share.

use std::fmt::{self, Display};
use std::sync::Arc;

use crate::ir::layout::Kind;
use crate::mir::{Block, BlockId, Function, SourceLine};

/// A generic register.
#[derive(Clone, Copy)]
pub(super) struct Reg {
    number: u32,
    pub kind: Kind,
}

impl Display for Reg {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "%{}", self.number)
    }
}

impl Reg {
    /// As a result is written.
    pub fn typed(self) -> String {
        format!("{self}:_({})", self.kind.ty())
    }

    /// The same bits, as another kind with the same generic type.
    pub fn seen_as(self, kind: Kind) -> Self {
        Self { kind, ..self }
    }
}

pub(super) fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    Vec::from_iter(items.into_iter().map(|item| item.to_string())).join(", ")
}

#[derive(Default)]
pub(super) struct Code {
    pub function: Function,
    pub source: Arc<str>,
    pub location: Option<Arc<SourceLine>>,
    /// Why some instruction could not be written, such as for a type past the limit.
    pub failure: Option<String>,
    registers: u32,
}

impl Code {
    pub fn start_block(&mut self, id: u32) {
        self.function.blocks.push(Block::new(BlockId(id)));
    }

    pub fn emit(&mut self, text: impl Display) {
        match (self.function.parse_instruction(&text.to_string()), self.function.blocks.last_mut()) {
            (Ok(mut instruction), Some(block)) => {
                (instruction.source, instruction.location) = (Some(self.source.clone()), self.location.clone());
                block.instructions.push(instruction);
            }
            (result, _) => self.failure = self.failure.take().or(result.err().map(|error| error.message().to_owned())),
        }
    }

    pub fn register(&mut self, kind: Kind) -> Reg {
        self.registers += 1;
        Reg { number: self.registers - 1, kind }
    }

    pub fn define(&mut self, kind: Kind, text: impl Display) -> Reg {
        let result = self.register(kind);
        self.emit(format_args!("{} = {text}", result.typed()));
        result
    }

    pub fn define_all(&mut self, kinds: impl IntoIterator<Item = Kind>, text: impl Display) -> Vec<Reg> {
        let results: Vec<_> = kinds.into_iter().map(|kind| self.register(kind)).collect();
        match results.is_empty() {
            true => self.emit(text),
            false => self.emit(format_args!("{} = {text}", list(results.iter().map(|result| result.typed())))),
        }
        results
    }

    pub fn binary(&mut self, opcode: &str, a: Reg, b: Reg) -> Reg {
        self.define(a.kind, format_args!("{opcode} {a}, {b}"))
    }

    pub fn with_constant(&mut self, opcode: &str, a: Reg, b: impl Display) -> Reg {
        let b = self.constant(a.kind, b);
        self.binary(opcode, a, b)
    }

    /// In every element.
    pub fn constant(&mut self, kind: Kind, bits: impl Display) -> Reg {
        let element = self.define(kind.times(1), format_args!("G_CONSTANT i{} {bits}", kind.element.bits()));
        self.splat(element, kind.length)
    }

    pub fn undefined(&mut self, kind: Kind) -> Reg {
        self.define(kind, "G_IMPLICIT_DEF")
    }

    /// Generic MIR has no constant for it, so it comes from a broken flag.
    pub fn poison(&mut self, kind: Kind) -> Reg {
        let zero = self.constant(Kind::int(kind.element.bits()), 0);
        let spoiled = self.with_constant("nuw G_SUB", zero, 1);
        let element = self.reinterpret(spoiled, kind.times(1));
        self.splat(element, kind.length)
    }

    pub fn poison_if(&mut self, condition: Reg, value: Reg) -> Reg {
        let poison = self.poison(value.kind);
        self.select(condition, poison, value)
    }

    /// Behaviour is undefined unless it holds, as it is for a division by zero.
    pub fn require(&mut self, condition: Reg) {
        let divisor = self.resize(condition, 32, "G_ZEXT");
        self.binary("G_UDIV", divisor, divisor);
    }

    pub fn select(&mut self, condition: Reg, chosen: Reg, other: Reg) -> Reg {
        self.define(chosen.kind, format_args!("G_SELECT {condition}, {chosen}, {other}"))
    }

    pub fn compare(&mut self, predicate: &str, a: Reg, b: impl Display) -> Reg {
        let b = self.constant(a.kind, b);
        self.define(a.kind.as_ints(1), format_args!("G_ICMP intpred({predicate}), {a}, {b}"))
    }

    /// Of two scalars.
    pub fn equals(&mut self, a: Reg, b: Reg) -> Reg {
        self.define(Kind::int(1), format_args!("G_ICMP intpred(eq), {a}, {b}"))
    }

    pub fn is_in_classes(&mut self, value: Reg, classes: u32) -> Reg {
        self.define(value.kind.as_ints(1), format_args!("G_IS_FPCLASS {value}, {classes}"))
    }

    pub fn not(&mut self, value: Reg) -> Reg {
        self.with_constant("G_XOR", value, -1)
    }

    /// Gives integers another width. `extension` is the opcode that widens them.
    pub fn resize(&mut self, value: Reg, bits: u32, extension: &str) -> Reg {
        let kind = value.kind.as_ints(bits);
        match bits.cmp(&value.kind.element.bits()) {
            std::cmp::Ordering::Less => self.define(kind, format_args!("G_TRUNC {value}")),
            std::cmp::Ordering::Equal => self.reinterpret(value, kind),
            std::cmp::Ordering::Greater => self.define(kind, format_args!("{extension} {value}")),
        }
    }

    /// The same bits as a kind of the same size.
    pub fn reinterpret(&mut self, value: Reg, kind: Kind) -> Reg {
        if value.kind.ty() == kind.ty() {
            return value.seen_as(kind);
        }
        let is_pointer = |kind: Kind| kind.element.address_space().is_some();
        let opcode = match (is_pointer(value.kind), is_pointer(kind)) {
            (true, false) if value.kind.length == kind.length => "G_PTRTOINT",
            (false, true) if value.kind.length == kind.length => "G_INTTOPTR",
            _ => "G_BITCAST",
        };
        self.define(kind, format_args!("{opcode} {value}"))
    }

    pub fn splat(&mut self, value: Reg, length: u32) -> Reg {
        if value.kind.length == length { value } else { self.vector(&vec![value; length as usize]) }
    }

    /// There is at least one.
    pub fn vector(&mut self, elements: &[Reg]) -> Reg {
        match elements {
            [only] => *only,
            _ => {
                let kind = elements[0].kind.times(elements.len() as u32);
                self.define(kind, format_args!("G_BUILD_VECTOR {}", list(elements)))
            }
        }
    }

    pub fn elements(&mut self, value: Reg) -> Vec<Reg> {
        self.split(value, value.kind.times(1))
    }

    pub fn split(&mut self, value: Reg, piece: Kind) -> Vec<Reg> {
        match value.kind.bits() / piece.bits() {
            1 => vec![self.reinterpret(value, piece)],
            count => self.define_all((0..count).map(|_| piece), format_args!("G_UNMERGE_VALUES {value}")),
        }
    }

    /// There is at least one, and the first is the lowest.
    pub fn merge(&mut self, pieces: &[Reg]) -> Reg {
        match pieces {
            [only] => *only,
            _ => {
                let kind = Kind::int(pieces.iter().map(|piece| piece.kind.bits()).sum());
                self.define(kind, format_args!("G_MERGE_VALUES {}", list(pieces)))
            }
        }
    }

    pub fn intrinsic(&mut self, kind: Kind, name: &str, arguments: &[Reg]) -> Reg {
        let operands = [format!("intrinsic(@llvm.{name})")].into_iter().chain(arguments.iter().map(Reg::to_string));
        self.define(kind, format_args!("G_INTRINSIC {}", list(operands)))
    }
}
