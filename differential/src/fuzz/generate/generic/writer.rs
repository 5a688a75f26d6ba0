//! The state of one function as it is written, and the choice of what to write next.

use wavecheck_isa::mir::Function;
use wavecheck_isa::{AddressSpace, RegFile, Type};

use super::value::{GenericValue, Number, S1, S8, S16, S32, S64, list, with_element};
use crate::fuzz::generate::constants::{float_pattern, signed};
use crate::fuzz::generate::dice::Dice;
use crate::fuzz::generate::listing::{Convention, Listing, Scope, float_modes};
use crate::fuzz::generate::menu::{Menu, Opcode};
use crate::fuzz::generate::step::Step;
use crate::fuzz::liveness::{Clobbers, update_liveness};
use crate::fuzz::profile::{Construct, Stage};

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

pub(super) struct Writer<'a> {
    pub menu: &'a Menu,
    pub dice: Dice,
    pub listing: Listing,
    pub scope: Scope<GenericValue>,
    pub arguments: Convention,
    /// The chance that an argument is the same in all lanes.
    pub uniform_percent: u32,
    pub depth: u32,
    pub is_nested: bool,
    pub pointers: Vec<(AddressSpace, GenericValue)>,
    /// The last opcode from the table. Many rewrites are of two like operations.
    pub last_opcode: Option<Opcode>,
}

pub fn function(menu: &Menu, setting: u64, steps: &[Step]) -> Function {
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
    for step in steps.iter().take(steps.len().div_ceil(2)) {
        (writer.dice, writer.depth) = (Dice::new(step.seed), MAX_DEPTH.saturating_sub(step.depth));
        writer.step();
    }
    writer.return_results();
    let mut function = writer.listing.finish(&header);
    update_liveness(&mut function, Clobbers::Leave);
    function
}

impl Writer<'_> {
    pub fn step(&mut self) {
        let number = if self.dice.percent(self.menu.profile.float_percent) { Number::Float } else { Number::Integer };
        let ty = self.any_type(number);
        match self.dice.weighted(&self.menu.constructs) {
            Construct::Branch if !self.is_nested => self.branch(ty, number),
            Construct::Loop if !self.is_nested => self.repeat_while(ty, number),
            Construct::Memory if self.dice.percent(50) => self.store(ty),
            construct => drop(self.make(construct, ty, number).or_else(|| self.arithmetic(ty, number))),
        }
    }

    pub fn any_type(&self, number: Number) -> Type {
        // Odd types are the legalizer's work. Later passes see only what it makes of them.
        match (self.dice.percent(if self.menu.profile.stage() == Stage::Generic { 22 } else { 6 }), number) {
            (false, _) => self.dice.weighted(COMMON_TYPES),
            (true, Number::Integer) if self.dice.percent(70) => self.dice.pick(ODD_INTEGER_TYPES),
            (true, _) => self.dice.pick(ODD_FLOAT_TYPES),
        }
    }

    pub fn operand(&mut self, ty: Type, number: Number) -> GenericValue {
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
    pub fn operand_or_constant(&mut self, ty: Type, number: Number, chance: u32) -> GenericValue {
        if self.dice.percent(chance) { self.any_constant(ty, number) } else { self.operand(ty, number) }
    }

    /// Writes the construct, if it can give a value of this type.
    pub fn make(&mut self, construct: Construct, ty: Type, number: Number) -> Option<GenericValue> {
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
            Construct::Detour if ty == S32 && self.dice.percent(50) => Some(self.through_call(number)),
            Construct::Detour => self.through_stack(ty, number),
            Construct::Atomic => self.atomic(ty),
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

    pub fn fresh(&mut self, ty: Type) -> GenericValue {
        GenericValue { register: self.listing.new_register(), ty }
    }

    /// Writes an instruction whose result only the caller uses.
    pub fn temporary(&mut self, ty: Type, operation: &str) -> GenericValue {
        let value = self.fresh(ty);
        self.listing.lines.push(format!("{} = {operation}", value.definition()));
        value
    }

    pub fn define(&mut self, ty: Type, operation: &str) -> GenericValue {
        let value = self.temporary(ty, operation);
        self.scope.add(value)
    }

    pub fn argument(&mut self, ty: Type, is_uniform: bool) -> GenericValue {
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

    pub fn any_constant(&mut self, ty: Type, number: Number) -> GenericValue {
        if ty.is_vector() && self.dice.percent(35) {
            let elements: Vec<_> = (0..ty.length()).map(|_| self.any_constant(ty.element(), number)).collect();
            self.temporary(ty, &format!("G_BUILD_VECTOR {}", list(&elements)))
        } else if number == Number::Float {
            self.real(ty, self.dice.real())
        } else {
            self.integer(ty, self.dice.integer(ty.element().bits()))
        }
    }

    pub fn integer(&mut self, ty: Type, value: i64) -> GenericValue {
        let bits = ty.element().bits();
        self.splat(ty, &format!("G_CONSTANT i{bits} {}", signed(value as u64, bits)))
    }

    pub fn real(&mut self, ty: Type, value: f64) -> GenericValue {
        let constant = match ty.element().bits() {
            16 => format!("half 0xH{:04X}", float_pattern(value, 16)),
            32 => format!("float 0x{:016X}", f64::from(value as f32).to_bits()),
            _ => format!("double 0x{:016X}", value.to_bits()),
        };
        self.splat(ty, &format!("G_FCONSTANT {constant}"))
    }

    pub fn splat(&mut self, ty: Type, constant: &str) -> GenericValue {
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
