//! Functions of GlobalISel's generic opcodes.

mod arithmetic;
mod control;
mod memory;
mod shapes;

use std::fmt;

use wavecheck_isa::mir::Function;
use wavecheck_isa::{AddressSpace, RegFile, Type};

use super::constants::float_pattern;
use super::dice::Dice;
use super::listing::{Convention, Listing, Scope, float_modes};
use super::menu::Menu;
use crate::fuzz::profile::Construct;
use crate::fuzz::{Stage, flow};

const S1: Type = Type::scalar(1);
const S8: Type = Type::scalar(8);
const S16: Type = Type::scalar(16);
const S32: Type = Type::scalar(32);
const S64: Type = Type::scalar(64);

const COMMON_TYPES: &[(Type, u32)] = &[(S32, 12), (S64, 4), (S16, 4), (S16.vector(2), 2), (S32.vector(2), 1)];
const ODD_FLOAT_TYPES: &[Type] = &[S16.vector(3), S16.vector(4), S32.vector(3), S64.vector(2)];
const ODD_INTEGER_TYPES: &[Type] = &[
    S1,
    Type::scalar(7),
    S8,
    S8,
    Type::scalar(24),
    Type::scalar(33),
    Type::scalar(48),
    Type::scalar(96),
    Type::scalar(128),
    S8.vector(2),
    S8.vector(4),
];
/// How many constructs may be written to make an operand of one another.
const MAX_DEPTH: u32 = 3;

/// How an operation reads its operands, which types alone do not say.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Number {
    Integer,
    Float,
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Value {
    register: u32,
    ty: Type,
}

impl Value {
    fn definition(self) -> String {
        format!("%{}:_({})", self.register, self.ty)
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "%{}", self.register)
    }
}

struct Writer<'a> {
    menu: &'a Menu,
    dice: Dice,
    listing: Listing,
    scope: Scope<Value>,
    arguments: Convention,
    /// The chance that an argument is the same in all lanes.
    uniform_percent: u32,
    depth: u32,
    is_nested: bool,
    pointers: Vec<(AddressSpace, Value)>,
    /// The last opcode from the table. Many rewrites are of two like operations.
    last_opcode: Option<&'static wavecheck_sim::Opcode>,
}

pub(super) fn function(menu: &Menu, setting: u64, steps: &[u64]) -> Function {
    let dice = Dice::new(setting);
    let header = float_modes(&dice, &[&["ieee"]]);
    let mut writer = Writer {
        menu,
        uniform_percent: dice.pick(&[0, 0, 30, 100]),
        dice,
        listing: Listing::default(),
        scope: Scope::new(),
        arguments: Convention::starting_at(0, 4),
        depth: 0,
        is_nested: false,
        pointers: Vec::new(),
        last_opcode: None,
    };
    // A step here writes a deeper tree than one of machine code does.
    for &seed in steps.iter().take(steps.len().div_ceil(2)) {
        writer.dice = Dice::new(seed);
        writer.step();
    }
    writer.return_results();
    let mut function = writer.listing.finish(&header);
    flow::update_liveness(&mut function, false);
    function
}

fn is_float(ty: Type) -> bool {
    matches!(ty.element().bits(), 16 | 32 | 64)
}

/// The type with as many elements, of another width.
fn with_element(ty: Type, bits: u32) -> Type {
    if ty.is_vector() { Type::scalar(bits).vector(ty.length()) } else { Type::scalar(bits) }
}

impl Writer<'_> {
    fn step(&mut self) {
        let number = if self.dice.percent(self.menu.profile.float_percent) { Number::Float } else { Number::Integer };
        let ty = self.any_type(number);
        match self.dice.weighted(&self.menu.constructs) {
            Construct::Branch if !self.is_nested => self.branch(ty, number),
            Construct::Loop if !self.is_nested => self.repeat_while(ty, number),
            Construct::Memory if self.dice.percent(50) => self.store(ty),
            construct => drop(self.make(construct, ty, number).or_else(|| self.arithmetic(ty, number))),
        }
    }

    fn any_type(&self, number: Number) -> Type {
        // Odd types are the legalizer's work. Later passes see only what it makes of them.
        match (self.dice.percent(if self.menu.profile.stage() == Stage::Generic { 22 } else { 6 }), number) {
            (false, _) => self.dice.weighted(COMMON_TYPES),
            (true, Number::Integer) if self.dice.percent(70) => self.dice.pick(ODD_INTEGER_TYPES),
            (true, _) => self.dice.pick(ODD_FLOAT_TYPES),
        }
    }

    fn operand(&mut self, ty: Type, number: Number) -> Value {
        if self.depth < MAX_DEPTH && self.dice.percent([60, 35, 15][self.depth as usize]) {
            self.depth += 1;
            let made = self.make(self.dice.weighted(&self.menu.constructs), ty, number);
            self.depth -= 1;
            if let Some(value) = made {
                return self.scope.mark_used(value);
            }
        }
        let reused = self.dice.percent(55).then(|| self.scope.choose(&self.dice, |value| value.ty == ty));
        reused.flatten().unwrap_or_else(|| {
            let argument = self.argument(ty, self.dice.percent(self.uniform_percent));
            self.scope.add_argument(argument)
        })
    }

    /// An operand that is a constant with this chance.
    fn operand_or_constant(&mut self, ty: Type, number: Number, chance: u32) -> Value {
        if self.dice.percent(chance) { self.any_constant(ty, number) } else { self.operand(ty, number) }
    }

    /// Writes the construct, if it can give a value of this type.
    fn make(&mut self, construct: Construct, ty: Type, number: Number) -> Option<Value> {
        match construct {
            _ if ty.element() == S1 && self.dice.percent(70) => Some(self.condition(ty)),
            Construct::Arithmetic => self.arithmetic(ty, number),
            Construct::Repeat => self.table_operation(self.last_opcode?, ty),
            Construct::Field if number == Number::Integer => self.field(ty),
            Construct::Field | Construct::Modifier => self.modifier(ty, number),
            Construct::Select => Some(self.select(ty, number)),
            Construct::Convert => self.convert(ty, number),
            Construct::Intrinsic => self.intrinsic(ty, number),
            Construct::Tuple => self.tuple(ty, number),
            Construct::Shuffle => self.shuffle(ty, number),
            Construct::Memory => self.load(ty),
            Construct::ExtendingLoad => self.extending_load(ty),
            Construct::ScalarBufferLoad => self.scalar_buffer_load(ty),
            Construct::TypedBufferLoad => self.typed_buffer_load(ty),
            Construct::Copy if self.dice.percent(30) => Some(self.define(ty, "G_IMPLICIT_DEF")),
            Construct::Copy => {
                let from = self.operand(ty, number);
                Some(self.define(ty, &format!("{} {from}", self.dice.pick(&["COPY", "G_FREEZE"]))))
            }
            _ => None,
        }
    }

    fn fresh(&mut self, ty: Type) -> Value {
        Value { register: self.listing.new_register(), ty }
    }

    /// Writes an instruction whose result only the caller uses.
    fn temporary(&mut self, ty: Type, operation: &str) -> Value {
        let value = self.fresh(ty);
        self.listing.lines.push(format!("{} = {operation}", value.definition()));
        value
    }

    fn define(&mut self, ty: Type, operation: &str) -> Value {
        let value = self.temporary(ty, operation);
        self.scope.add(value)
    }

    fn argument(&mut self, ty: Type, is_uniform: bool) -> Value {
        let start = self.listing.lines.len();
        let carrier = carrier(ty);
        // Not every version of LLVM has scalar tuples of other sizes.
        let is_uniform = is_uniform && carrier.bits().is_power_of_two();
        let register = self.arguments.next(if is_uniform { RegFile::Sgpr } else { RegFile::Vgpr }, carrier.bits() / 32);
        let mut value = self.temporary(carrier, &format!("COPY {register}"));
        if carrier != ty {
            value = self.temporary(ty, &format!("G_TRUNC {value}"));
        }
        self.listing.arguments.extend(self.listing.lines.drain(start..));
        value
    }

    fn any_constant(&mut self, ty: Type, number: Number) -> Value {
        if ty.is_vector() && self.dice.percent(35) {
            let elements: Vec<_> = (0..ty.length()).map(|_| self.any_constant(ty.element(), number)).collect();
            self.temporary(ty, &format!("G_BUILD_VECTOR {}", list(&elements)))
        } else if number == Number::Float {
            self.real(ty, self.dice.real())
        } else {
            self.integer(ty, self.dice.integer(ty.element().bits()))
        }
    }

    fn integer(&mut self, ty: Type, value: i64) -> Value {
        let bits = ty.element().bits();
        self.splat(ty, &format!("G_CONSTANT i{bits} {}", super::constants::signed(value as u64, bits)))
    }

    fn real(&mut self, ty: Type, value: f64) -> Value {
        let constant = match ty.element().bits() {
            16 => format!("half 0xH{:04X}", float_pattern(value, 16)),
            32 => format!("float 0x{:016X}", f64::from(value as f32).to_bits()),
            _ => format!("double 0x{:016X}", value.to_bits()),
        };
        self.splat(ty, &format!("G_FCONSTANT {constant}"))
    }

    fn splat(&mut self, ty: Type, constant: &str) -> Value {
        let element = self.temporary(ty.element(), constant);
        match ty.is_vector() {
            true => self.temporary(ty, &format!("G_BUILD_VECTOR {}", list(&vec![element; ty.length() as usize]))),
            false => element,
        }
    }

    fn return_results(&mut self) {
        let (mut convention, mut returned) = (Convention::starting_at(0, 0), Vec::new());
        for mut value in self.scope.close(0, &self.dice) {
            let carrier = carrier(value.ty);
            if carrier != value.ty {
                value =
                    self.temporary(carrier, &format!("{} {value}", self.dice.pick(&["G_ANYEXT", "G_ZEXT", "G_SEXT"])));
            }
            let register = convention.next(RegFile::Vgpr, carrier.bits() / 32);
            self.listing.lines.push(format!("{register} = COPY {value}"));
            returned.push(format!("implicit {register}"));
        }
        self.listing.lines.push(format!("SI_RETURN {}", returned.join(", ")));
    }
}

/// The type that fills whole registers, and that a value crosses a call in.
fn carrier(ty: Type) -> Type {
    let element = ty.element().bits();
    let fits = ty.bits().is_multiple_of(32) && element.is_multiple_of(16);
    if fits { ty } else { with_element(ty, element.next_multiple_of(32)) }
}

fn list(values: &[Value]) -> String {
    values.iter().map(Value::to_string).collect::<Vec<_>>().join(", ")
}
