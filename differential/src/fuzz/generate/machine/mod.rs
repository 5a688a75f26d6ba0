//! Functions of machine opcodes, in SSA form or on physical registers.

mod control;
mod memory;
mod moves;
mod scalar;
mod value;
mod vector;

use wavecheck_isa::mir::{Function, Instruction, RegFlags};
use wavecheck_isa::valu::Kind;
use wavecheck_isa::{PhysReg, RegFile};

use super::dice::Dice;
use super::listing::{Convention, Listing, Scope, float_modes};
use super::menu::Menu;
use crate::fuzz::profile::Construct;
use crate::fuzz::{Stage, flow};
use value::{Class, Name, Value};

const I32: Kind = Kind::Int(32);
/// How many constructs may be written to make an operand of one another.
const MAX_DEPTH: u32 = 2;
/// Allocated code keeps its data in this many registers of each file, so that they are often overwritten.
const POOL: u16 = 8;
const FIRST_SGPR: u16 = 4;

const MODES: &[&[&str]] = &[
    &["ieee"],
    &["fp32-input-denormals", "fp32-output-denormals"],
    &["fp64-fp16-input-denormals", "fp64-fp16-output-denormals"],
];

struct Writer<'a> {
    menu: &'a Menu,
    dice: Dice,
    listing: Listing,
    scope: Scope<Value>,
    arguments: Convention,
    depth: u32,
    /// How many branches and loops are open.
    nesting: u32,
    /// Whether the current block has written each.
    has_scc: bool,
    has_vcc: bool,
    bases: Vec<(memory::Base, Value)>,
    /// The vector instructions of the enclosing blocks.
    written: Vec<vector::Written>,
}

pub(super) fn function(menu: &Menu, setting: u64, steps: &[u64]) -> Function {
    let reserved = if menu.profile.stage() == Stage::Allocated { POOL } else { 0 };
    let mut writer = Writer {
        menu,
        dice: Dice::new(setting),
        listing: Listing::default(),
        scope: Scope::new(),
        arguments: Convention::starting_at(reserved, FIRST_SGPR + reserved),
        depth: 0,
        nesting: 0,
        has_scc: false,
        has_vcc: false,
        bases: Vec::new(),
        written: Vec::new(),
    };
    for &seed in steps {
        writer.dice = Dice::new(seed);
        writer.step();
    }
    writer.dice = Dice::new(setting);
    writer.return_results();
    let mut function = writer.listing.finish(&float_modes(&writer.dice, MODES));
    flow::update_liveness(&mut function, writer.dice.percent(75));
    if reserved > 0 && writer.dice.percent(80) {
        mark_renamable(&mut function);
    }
    function
}

/// As the register allocator does for the registers that it chose.
fn mark_renamable(function: &mut Function) {
    let is_chosen = |register: PhysReg| {
        matches!(register.file(), RegFile::Vgpr | RegFile::Sgpr) && register.first().index() < FIRST_SGPR + POOL
    };
    let instructions = function.blocks.iter_mut().flat_map(|block| &mut block.instructions);
    // LLVM never renames the sources of a vector instruction, lest they overload the constant bus.
    let renamed =
        instructions.filter(|instruction| instruction.opcode == "COPY" || instruction.opcode.starts_with("S_"));
    for operand in renamed.flat_map(Instruction::registers_mut) {
        if !operand.flags.contains(RegFlags::IMPLICIT) && operand.as_physical().is_some_and(is_chosen) {
            operand.flags.insert(RegFlags::RENAMABLE);
        }
    }
}

impl Writer<'_> {
    fn is_allocated(&self) -> bool {
        self.menu.profile.stage() == Stage::Allocated
    }

    fn emit(&mut self, line: String) {
        self.has_scc |= line.contains("implicit-def $scc");
        self.has_vcc |= line.contains("implicit-def $vcc") || line.starts_with("$vcc =");
        self.listing.lines.push(line);
    }

    fn step(&mut self) {
        match self.dice.weighted(&self.menu.constructs) {
            Construct::Branch if self.nesting < 2 => self.branch(self.dice.percent(70)),
            Construct::UniformBranch if self.nesting < 2 => self.branch(false),
            Construct::Loop if self.nesting < 2 => self.repeat_while(),
            Construct::Memory => self.accesses(),
            Construct::Scalar => self.any_scalar(),
            Construct::Repeat => self.repeat(),
            Construct::Copy if self.is_allocated() && self.dice.percent(25) => self.exchange(),
            Construct::Arithmetic if self.dice.percent(15) => drop(self.compare()),
            construct @ (Construct::Shuffle
            | Construct::Constant
            | Construct::Field
            | Construct::Modifier
            | Construct::Select
            | Construct::Copy) => {
                let needs_user = matches!(construct, Construct::Shuffle | Construct::Constant) || self.dice.percent(60);
                self.feed(construct, needs_user);
            }
            Construct::Tuple => drop(self.tuple(self.dice.pick(&[Class::V64, Class::S64, Class::V128]), I32)),

            _ => drop(self.arithmetic(None)),
        }
    }

    /// A register for an instruction to read as this kind.
    fn operand(&mut self, class: Class, kind: Kind) -> Value {
        if self.depth < MAX_DEPTH && self.dice.percent(if self.depth == 0 { 60 } else { 35 }) {
            self.depth += 1;
            let made = self.make(self.dice.weighted(&self.menu.constructs), class, kind);
            self.depth -= 1;
            if let Some(value) = made {
                return self.scope.mark_used(value);
            }
        }
        self.existing(class)
    }

    /// A value in scope, part of one, or an argument.
    fn existing(&mut self, class: Class) -> Value {
        let holds = |value: &Value| value.class.file() == class.file() && value.class.dwords() > class.dwords();
        if class != Class::Mask
            && self.dice.percent(25)
            && let Some(whole) = self.scope.choose(&self.dice, |value| holds(value) && value.is_whole())
        {
            return whole.part(class, self.dice.below(whole.class.dwords() / class.dwords()));
        }
        let reused = self.dice.percent(70).then(|| self.scope.choose(&self.dice, |value| value.class == class));
        reused.flatten().unwrap_or_else(|| match class {
            Class::Mask => self.plain_compare(),
            _ if self.is_allocated() => self.fresh(class),
            _ => {
                let argument = self.argument(class);
                self.scope.add_argument(argument)
            }
        })
    }

    /// Writes the construct, if it can give a value of this class.
    fn make(&mut self, construct: Construct, class: Class, kind: Kind) -> Option<Value> {
        match (construct, class) {
            (Construct::Constant, _) => self.constant(class, kind),
            (Construct::Copy, _) => Some(self.copy(class, kind)),
            (Construct::Shuffle, Class::V32 | Class::V64) => self.shuffle(class, kind),
            (Construct::Field, Class::V32) => self.field(),
            (Construct::Modifier, Class::V32) => self.modifier(kind),
            (Construct::Select, Class::V32) => self.named("V_CNDMASK_B32", &[]),
            (Construct::Select, Class::S32 | Class::S64 | Class::Mask) => Some(self.scalar_select(class)),
            (Construct::Tuple, Class::V32 | Class::S32) => {
                let whole = self.tuple(if class == Class::V32 { Class::V64 } else { Class::S64 }, kind);
                Some(self.scope.mark_used(whole).part(class, self.dice.below(2)))
            }
            (Construct::Tuple, Class::V64 | Class::V128 | Class::S64) => Some(self.tuple(class, kind)),
            (Construct::Arithmetic, Class::Mask) => self.compare(),
            (Construct::Arithmetic, Class::V32 | Class::V64) => self.arithmetic(Some(class)),
            (Construct::Arithmetic | Construct::Scalar, Class::S32 | Class::S64 | Class::Mask) => {
                self.scalar(Some(class))
            }
            _ => None,
        }
    }

    /// A register that the caller has set, and that no other value shares.
    fn argument(&mut self, class: Class) -> Value {
        let register = self.arguments.next(class.file(), class.dwords());
        if self.is_allocated() {
            return Value::physical(register, class);
        }
        let value = self.fresh(class);
        self.listing.arguments.push(format!("{} = COPY {register}", self.definition(value)));
        value
    }

    /// A register for a result.
    fn fresh(&mut self, class: Class) -> Value {
        if !self.is_allocated() {
            return Value { name: Name::Virtual(self.listing.new_register(), None), class };
        }
        let dwords = class.dwords() as u16;
        let index = self.dice.below((POOL / dwords).into()) as u16 * dwords;
        let register = match class.file() {
            _ if class == Class::Mask && self.dice.percent(50) => PhysReg::VCC,
            RegFile::Sgpr => PhysReg::tuple(RegFile::Sgpr, FIRST_SGPR + index, dwords as u8),
            file => PhysReg::tuple(file, index, dwords as u8),
        };
        Value::physical(register, class)
    }

    /// A register for a result that is tied to this operand.
    fn tied_to(&mut self, operand: Value) -> Value {
        if self.is_allocated() { operand } else { self.fresh(operand.class) }
    }

    /// The value as it is written before `=`.
    fn definition(&self, value: Value) -> String {
        value.definition(value.class.name(self.menu.target))
    }

    fn assign(&mut self, result: Value, operation: &str) -> Value {
        self.emit(format!("{} = {operation}", self.definition(result)));
        self.scope.add(result)
    }

    fn define(&mut self, class: Class, operation: &str) -> Value {
        let result = self.fresh(class);
        self.assign(result, operation)
    }

    /// Like `define`, for a value that the caller is about to use.
    fn temporary(&mut self, class: Class, operation: &str) -> Value {
        let value = self.define(class, operation);
        self.scope.mark_used(value)
    }

    fn return_results(&mut self) {
        if self.has_scc && self.dice.percent(40) {
            self.define(Class::S32, "S_CSELECT_B32 1, 0, implicit $scc");
        }
        let (mut convention, mut returned) = (Convention::starting_at(0, FIRST_SGPR), Vec::new());
        for value in self.scope.close(0, &self.dice) {
            let register = value.as_physical().unwrap_or_else(|| {
                let register = convention.next(value.class.file(), value.class.dwords());
                self.emit(format!("{register} = COPY {value}"));
                register
            });
            let operand = format!("implicit {register}");
            returned.extend((!returned.contains(&operand)).then_some(operand));
        }
        self.emit(format!("SI_RETURN {}", returned.join(", ")));
    }
}
