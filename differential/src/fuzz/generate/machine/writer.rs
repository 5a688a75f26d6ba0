//! The state of one function as it is written, and the choice of what to write next.

use wavecheck_isa::mir::{Function, Instruction, RegFlags};
use wavecheck_isa::opcode::{Properties, Pseudo, VectorInt};
use wavecheck_isa::valu::{Field, Kind};
use wavecheck_isa::{PhysReg, RegFile};

use super::value::{Class, I32, MachineValue, Name};
use crate::fuzz::generate::dice::Dice;
use crate::fuzz::generate::listing::{Convention, Listing, Scope, float_modes};
use crate::fuzz::generate::menu::{Menu, Opcode};
use crate::fuzz::generate::step::Step;
use crate::fuzz::liveness::{Clobbers, update_liveness};
use crate::fuzz::profile::{Construct, Stage};
use crate::masks::Masks;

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

pub(super) struct Writer<'a> {
    pub menu: &'a Menu,
    pub dice: Dice,
    pub listing: Listing,
    pub scope: Scope<MachineValue>,
    pub arguments: Convention,
    pub depth: u32,
    /// How many branches and loops are open.
    pub nesting: u32,
    /// Whether the current block has written each.
    pub has_scc: bool,
    pub has_vcc: bool,
    pub bases: Vec<(Base, MachineValue)>,
    /// The vector instructions of the enclosing blocks.
    pub written: Vec<Written>,
}

pub fn function(menu: &Menu, setting: u64, steps: &[Step]) -> Function {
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
    for step in steps {
        (writer.dice, writer.depth) = (Dice::new(step.seed), MAX_DEPTH.saturating_sub(step.depth));
        writer.step();
    }
    writer.dice = Dice::new(setting);
    writer.return_results();
    let mut function = writer.listing.finish(&float_modes(&writer.dice, MODES));
    narrow_implicit_vcc(&mut function, Masks::of(menu.target).vcc);
    update_liveness(&mut function, if writer.dice.percent(75) { Clobbers::MarkDead } else { Clobbers::Leave });
    if reserved > 0 && writer.dice.percent(80) {
        mark_renamable(&mut function);
    }
    function
}

/// As llc does when it reads a function.
fn narrow_implicit_vcc(function: &mut Function, mask: PhysReg) {
    let operands =
        function.blocks.iter_mut().flat_map(|block| &mut block.instructions).flat_map(|one| &mut one.implicit);
    operands.filter(|operand| operand.as_physical() == Some(PhysReg::VCC)).for_each(|vcc| vcc.register = mask.into());
}

/// As the register allocator does for the registers that it chose.
fn mark_renamable(function: &mut Function) {
    let is_chosen = |register: PhysReg| {
        matches!(register.file(), RegFile::Vgpr | RegFile::Sgpr) && register.first().index() < FIRST_SGPR + POOL
    };
    let instructions = function.blocks.iter_mut().flat_map(|block| &mut block.instructions);
    // LLVM never renames the sources of a vector instruction, lest they overload the constant bus.
    let renamed =
        instructions.filter(|instruction| instruction.does(Pseudo::Copy) || instruction.is(Properties::SCALAR));
    for operand in renamed.flat_map(Instruction::registers_mut) {
        if !operand.flags.contains(RegFlags::IMPLICIT) && operand.as_physical().is_some_and(is_chosen) {
            operand.flags.insert(RegFlags::RENAMABLE);
        }
    }
}

impl Writer<'_> {
    pub fn is_allocated(&self) -> bool {
        self.menu.profile.stage() == Stage::Allocated
    }

    pub fn mask(&self) -> Class {
        Class::Mask(self.menu.target.wave())
    }

    pub fn masks(&self) -> Masks {
        Masks::of(self.menu.target)
    }

    pub fn vcc(&self) -> MachineValue {
        MachineValue::physical(self.masks().vcc, self.mask())
    }

    pub fn emit(&mut self, line: String) {
        self.has_scc |= line.contains("implicit-def $scc");
        self.has_vcc |= line.contains("implicit-def $vcc") || line.starts_with("$vcc");
        self.listing.lines.push(line);
    }

    pub fn step(&mut self) {
        match self.dice.weighted(&self.menu.constructs) {
            Construct::Branch if self.nesting < 2 => {
                self.branch(self.dice.weighted(&[(Condition::Divergent, 7), (Condition::Uniform, 3)]))
            }
            Construct::UniformBranch if self.nesting < 2 => self.branch(Condition::Uniform),
            Construct::Loop if self.nesting < 2 => self.repeat_while(),
            Construct::Memory => self.accesses(),
            Construct::Atomic => drop(self.atomic()),
            Construct::Update => drop(self.update()),
            Construct::Scalar => self.any_scalar(),
            Construct::Repeat => self.repeat(),
            Construct::Copy if self.is_allocated() && self.dice.percent(25) => self.exchange(),
            Construct::Arithmetic if self.dice.percent(15) => drop(self.compare()),
            construct @ (Construct::Shuffle
            | Construct::Constant
            | Construct::Field
            | Construct::Modifier
            | Construct::Select
            | Construct::Detour
            | Construct::Copy) => {
                self.feed(construct);
            }
            Construct::Tuple => drop(self.tuple(self.dice.pick(&[Class::V64, Class::S64, Class::V128]), I32)),
            _ => drop(self.arithmetic(None)),
        }
    }

    /// A register for an instruction to read as this kind.
    pub fn operand(&mut self, class: Class, kind: Kind) -> MachineValue {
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
    pub fn existing(&mut self, class: Class) -> MachineValue {
        let holds = |value: &MachineValue| value.class.file() == class.file() && value.class.dwords() > class.dwords();
        if class != self.mask()
            && self.dice.percent(25)
            && let Some(whole) = self.scope.choose(&self.dice, |value| holds(value) && value.is_whole())
        {
            return whole.part(class, self.dice.below(whole.class.dwords() / class.dwords()));
        }
        let reused = self.dice.percent(70).then(|| self.scope.choose(&self.dice, |value| value.class == class));
        reused.flatten().unwrap_or_else(|| match class {
            Class::Mask(_) => self.plain_compare(),
            _ if self.is_allocated() => self.fresh(class),
            _ => {
                let argument = self.argument(class);
                self.scope.add_argument(argument)
            }
        })
    }

    /// Writes the construct, if it can give a value of this class.
    pub fn make(&mut self, construct: Construct, class: Class, kind: Kind) -> Option<MachineValue> {
        match (construct, class) {
            (Construct::Constant, _) => self.constant(class, kind),
            (Construct::Copy, _) => Some(self.copy(class, kind)),
            (Construct::Shuffle, Class::V32 | Class::V64) => self.shuffle(class, kind),
            (Construct::Detour, Class::V32) => self.detour(),
            (Construct::Atomic, Class::V32) => self.atomic(),
            (Construct::Field, Class::V32) => self.field(),
            (Construct::Modifier, Class::V32) => self.modifier(kind),
            (Construct::Select, Class::V32) => self.named(VectorInt::V_CNDMASK_B32, &[]),
            (Construct::Select, Class::S32 | Class::S64 | Class::Mask(_)) => Some(self.scalar_select(class)),
            (Construct::Tuple, Class::V32 | Class::S32) => {
                let whole = self.tuple(if class == Class::V32 { Class::V64 } else { Class::S64 }, kind);
                Some(self.scope.mark_used(whole).part(class, self.dice.below(2)))
            }
            (Construct::Tuple, Class::V64 | Class::V128 | Class::S64) => Some(self.tuple(class, kind)),
            (Construct::Arithmetic, Class::Mask(_)) => self.compare(),
            (Construct::Arithmetic, Class::V32 | Class::V64) => self.arithmetic(Some(class)),
            (Construct::Arithmetic | Construct::Scalar, Class::S32 | Class::S64 | Class::Mask(_)) => {
                self.scalar(Some(class))
            }
            _ => None,
        }
    }

    /// A register that the caller has set, and that no other value shares.
    pub fn argument(&mut self, class: Class) -> MachineValue {
        let register = self.arguments.next(class.file(), class.dwords());
        if self.is_allocated() {
            return MachineValue::physical(register, class);
        }
        let value = self.fresh(class);
        self.listing.arguments.push(format!("{} = COPY {register}", self.definition(value)));
        value
    }

    /// A register for a result.
    pub fn fresh(&mut self, class: Class) -> MachineValue {
        if !self.is_allocated() {
            return MachineValue { name: Name::Virtual(self.listing.new_register(), None), class };
        }
        let dwords = class.dwords() as u16;
        let index = self.dice.below((POOL / dwords).into()) as u16 * dwords;
        let register = match class.file() {
            _ if class == self.mask() && self.dice.percent(50) => self.masks().vcc,
            RegFile::Sgpr => PhysReg::tuple(RegFile::Sgpr, FIRST_SGPR + index, dwords as u8),
            file => PhysReg::tuple(file, index, dwords as u8),
        };
        MachineValue::physical(register, class)
    }

    /// A register for a result that is tied to this operand.
    pub fn tied_to(&mut self, operand: MachineValue) -> MachineValue {
        if self.is_allocated() { operand } else { self.fresh(operand.class) }
    }

    /// The value as it is written before `=`.
    pub fn definition(&self, value: MachineValue) -> String {
        value.definition(value.class.name(self.menu.target))
    }

    pub fn assign(&mut self, result: MachineValue, operation: &str) -> MachineValue {
        self.emit(format!("{} = {operation}", self.definition(result)));
        self.scope.add(result)
    }

    pub fn define(&mut self, class: Class, operation: &str) -> MachineValue {
        let result = self.fresh(class);
        self.assign(result, operation)
    }

    /// Like `define`, for a value that the caller is about to use.
    pub fn temporary(&mut self, class: Class, operation: &str) -> MachineValue {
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
            if !returned.contains(&operand) {
                returned.push(operand);
            }
        }
        self.emit(format!("SI_RETURN {}", returned.join(", ")));
    }
}

/// An argument that addresses are made from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Base {
    Local,
    Pointer,
    ScalarPointer,
    ConstantPointer,
    Descriptor,
    ConstantDescriptor,
    Offset,
}

/// An operand that the caller has chosen.
pub(super) type Given = (Field, String);

/// An instruction without its results, so that it can be written again.
#[derive(Clone)]
pub(super) struct Written {
    pub opcode: Opcode,
    pub operands: Vec<Given>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Condition {
    Uniform,
    Divergent,
}
