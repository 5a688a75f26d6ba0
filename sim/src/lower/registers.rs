//! Where each register lives, and reading and writing it.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use wavecheck_isa::mir::{Constraint, FrameIndex, RegFlags, RegOperand, Register, VReg};
use wavecheck_isa::{Bank, PhysReg, RegFile, SubReg, Type, Unit};

use super::refusal::{Lowered, Obstacle, malformed, unmodelled};
use super::scope::Scope;
use super::storage::{CellId, Cells, Contents, Held, Storage};
use crate::emit::{Builder, Mask, Value, Word};
use crate::machine::lanes::LaneMask;
use crate::machine::start::Preset;
use crate::micro::Uniformity::{self, Uniform, Varying};
use crate::micro::{Entry, Slot};

/// The widest register that is lowered.
const MOST_BITS: u32 = 1 << 14;

/// What one walk over a function learns too late to use.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Discoveries {
    /// The scalar registers that differ between lanes, by function. They may until `si-fix-sgpr-copies` has run.
    divergent: FxHashMap<String, FxHashSet<VReg>>,
    shadowed: FxHashSet<CellId>,
}

/// A place that belongs to one function.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Local {
    Virtual(VReg),
    /// What a PHI will become on entry to its block.
    PhiInput(VReg),
}

/// The registers of one function.
pub(super) struct Locals<'a> {
    scope: Rc<Scope<'a>>,
    storage: FxHashMap<Local, Storage>,
    /// Uses fold these, so a shift by a `G_CONSTANT` is as cheap as it looks.
    constants: FxHashMap<VReg, SmallVec<[Word; 4]>>,
    /// A spill slot is private to its spills and reloads, so each of its dwords is held like a register.
    spills: FxHashMap<(FrameIndex, i64, Uniformity), CellId>,
}

impl<'a> Locals<'a> {
    pub fn new(scope: Scope<'a>) -> Self {
        Self { scope: scope.into(), storage: <_>::default(), constants: <_>::default(), spills: <_>::default() }
    }
}

pub(super) struct Registers<'a> {
    pub b: &'a Builder,
    pub cells: Cells<'a>,
    locals: Locals<'a>,
    physical: BTreeMap<Unit, CellId>,
    /// Entries that are not registers.
    preloaded: Vec<Entry>,
    /// SCC, while it differs between lanes.
    divergent_scc: Option<Slot>,
    divergent: FxHashMap<String, FxHashSet<VReg>>,
    /// Whether `S_SET_GPR_IDX_ON` is in force.
    pub is_indexing: bool,
    /// The bytes of code since the last `S_GETPC_B64` of this block.
    pub since_program_counter: Option<i64>,
}

/// Storage.
impl<'a> Registers<'a> {
    pub fn new(scope: Scope<'a>, known: Discoveries) -> Self {
        Self {
            b: scope.b,
            cells: Cells::new(scope.b, known.shadowed),
            locals: Locals::new(scope),
            physical: BTreeMap::new(),
            preloaded: Vec::new(),
            divergent_scc: None,
            divergent: known.divergent,
            is_indexing: false,
            since_program_counter: None,
        }
    }

    pub fn scope(&self) -> &Rc<Scope<'a>> {
        &self.locals.scope
    }

    /// Changes to another function's registers, and gives those that were in use. The physical ones are shared.
    pub fn switch(&mut self, locals: Locals<'a>) -> Locals<'a> {
        std::mem::replace(&mut self.locals, locals)
    }

    pub fn enter_block(&mut self) {
        (self.divergent_scc, self.since_program_counter) = (None, None);
    }

    /// All that is known now, given what was before this walk.
    pub fn discoveries(&self, before: &Discoveries) -> Discoveries {
        // A register that becomes divergent gets new cells, which changes the numbers of the later ones.
        let keeps_numbers = self.divergent == before.divergent;
        let shadowed = if keeps_numbers { self.cells.shadowed_early.clone() } else { FxHashSet::default() };
        Discoveries { divergent: self.divergent.clone(), shadowed }
    }

    /// The slots that get a value on entry.
    pub fn into_entries(self) -> Vec<Entry> {
        let presets = self.scope().environment.presets(self.scope().function);
        let registers = self.physical.iter().map(|(&unit, &cell)| Entry {
            slot: self.cells.slot(cell),
            unit: Some(unit),
            preset: presets.get(&unit).copied(),
        });
        let cleared = |&slot: &Slot| Entry { slot, unit: None, preset: Some(Preset::Constant(0)) };
        registers.chain(self.preloaded).chain(self.cells.cleared_on_entry.iter().map(cleared)).collect()
    }

    fn cell_of(&mut self, unit: Unit) -> CellId {
        let unit = if unit == PhysReg::SP.first() { self.scope().environment.stack_pointer.first() } else { unit };
        let uniformity = Uniformity::varying_if(unit.file().is_vector());
        *self.physical.entry(unit).or_insert_with(|| self.cells.allocate_input(uniformity))
    }

    /// What a register of this file and width may hold, going by nothing else.
    fn contents(&self, uniformity: Uniformity, bits: u32) -> Contents {
        match uniformity {
            Varying if bits == 1 => Contents::Condition,
            Uniform if bits == self.b.wave_size() => Contents::MaskOrData,
            Varying | Uniform => Contents::Data,
        }
    }

    fn physical_storage(&mut self, register: PhysReg) -> Storage {
        let cells: SmallVec<_> = register.units().map(|unit| self.cell_of(unit)).collect();
        let (bits, uniformity) = (32 * cells.len() as u32, Uniformity::varying_if(register.file().is_vector()));
        Storage { cells, bits, uniformity, contents: self.contents(uniformity, bits) }
    }

    fn new_storage(&mut self, register: VReg) -> Lowered<Storage> {
        let Scope { function, facts, .. } = &*self.locals.scope;
        let Some(info) = function.registers.get(&register) else { return malformed("an undeclared register") };
        let (class_bits, is_scalar) = match &info.constraint {
            Constraint::Class(class) => (Some(class.bits_in(self.b.target().wave())), !class.is_vector()),
            Constraint::Bank(bank) => (None, *bank == Bank::Sgpr),
            Constraint::None => (None, false),
        };
        let Some(bits) = info.ty.map(Type::bits).or(class_bits) else {
            return malformed("a register that has no class or type");
        };
        if bits == 0 || bits > MOST_BITS {
            return Err(Obstacle::WideRegister { bits, limit: MOST_BITS });
        }
        // An `s1` in the class of masks is still a value of each lane while a generic opcode defines it.
        let in_mask_class = bits == 1 && is_scalar && class_bits == Some(self.b.wave_size());
        let is_mask = in_mask_class && facts.definition(register).is_none_or(|definition| !definition.is_generic());
        let is_divergent = self.divergent.get(&function.name).is_some_and(|all| all.contains(&register));
        let is_uniform = is_scalar && in_mask_class == is_mask && !is_divergent || facts.wave_wide.contains(&register);
        let (bits, uniformity) = (if is_mask { self.b.wave_size() } else { bits }, Uniformity::varying_if(!is_uniform));
        let contents = if is_mask { Contents::Mask } else { self.contents(uniformity, bits) };
        let cells = (0..bits.div_ceil(32)).map(|_| self.cells.allocate(uniformity)).collect();
        Ok(Storage { cells, bits, uniformity, contents })
    }

    pub fn local(&mut self, local: Local) -> Lowered<Storage> {
        if let Some(storage) = self.locals.storage.get(&local) {
            return Ok(storage.clone());
        }
        let (Local::Virtual(register) | Local::PhiInput(register)) = local;
        let storage = self.new_storage(register)?;
        self.locals.storage.insert(local, storage.clone());
        Ok(storage)
    }

    pub fn spill_slot(&mut self, index: FrameIndex, offset: i64, bits: u32, uniformity: Uniformity) -> Storage {
        let keys = (0..i64::from(bits.div_ceil(32))).map(|dword| (index, offset.wrapping_add(4 * dword), uniformity));
        let cells = keys.map(|key| *self.locals.spills.entry(key).or_insert_with(|| self.cells.allocate(uniformity)));
        Storage { cells: cells.collect(), bits, uniformity, contents: Contents::Data }
    }

    pub fn is_modelled(register: PhysReg) -> bool {
        const SPECIALS: [PhysReg; 10] = [
            PhysReg::EXEC,
            PhysReg::VCC,
            PhysReg::SCC,
            PhysReg::M0,
            PhysReg::PRIVATE_RSRC,
            PhysReg::SP,
            PhysReg::FP,
            PhysReg::SHARED_BASE,
            PhysReg::PRIVATE_BASE,
            PhysReg::FLAT_SCRATCH,
        ];
        register.file() != RegFile::Special
            || SPECIALS.iter().chain(&PhysReg::NULLS).any(|special| special.overlaps(register))
    }

    /// A register's storage, and the part of it that the operand names if that is not all.
    fn locate(&mut self, operand: &RegOperand) -> Lowered<(Storage, Option<SubReg>)> {
        match operand.register {
            Register::Virtual(register) => Ok((self.local(Local::Virtual(register))?, operand.subreg)),
            Register::Physical(register) if Self::is_modelled(register) => {
                let half = Some(register.extent()).filter(|extent| extent.bits() == 16);
                Ok((self.physical_storage(register), operand.subreg.or(half)))
            }
            Register::Physical(register) => Err(Obstacle::Register(register)),
            Register::None => unmodelled("$noreg"),
        }
    }

    /// The type of a generic register. Any other is a scalar of its width.
    pub fn type_of(&mut self, operand: &RegOperand) -> Lowered<Type> {
        let declared = operand.as_virtual().and_then(|register| self.declared_type(register));
        let (storage, part) = self.locate(operand)?;
        Ok(part.map(|part| Type::scalar(part.bits())).or(declared).unwrap_or(Type::scalar(storage.bits)))
    }

    fn declared_type(&self, register: VReg) -> Option<Type> {
        self.scope().function.registers.get(&register)?.ty
    }

    pub fn bits_of(&mut self, operand: &RegOperand) -> Lowered<u32> {
        self.type_of(operand).map(Type::bits)
    }

    pub fn uniformity_of(&mut self, operand: &RegOperand) -> Lowered<Uniformity> {
        Ok(self.locate(operand)?.0.uniformity)
    }

    pub fn contents_of(&mut self, operand: &RegOperand) -> Lowered<Contents> {
        let (storage, part) = self.locate(operand)?;
        Ok(part.map_or(storage.contents, |part| self.contents(storage.uniformity, part.bits())))
    }
}

/// Reading.
impl<'a> Registers<'a> {
    fn scc(&mut self) -> Slot {
        self.divergent_scc.unwrap_or_else(|| {
            let cell = self.cell_of(PhysReg::SCC.first());
            self.cells.slot(cell)
        })
    }

    pub fn read_physical(&mut self, register: PhysReg) -> Value<'a> {
        if register == PhysReg::SCC {
            return self.b.value(1, [Word::Slot(self.scc())]);
        }
        let storage = self.physical_storage(register);
        self.cells.load(&storage).value
    }

    /// The part of EXEC or VCC that is a mask.
    pub fn physical_mask(&mut self, register: PhysReg) -> Mask<'a> {
        self.read_physical(register.mask_part(self.b.target().wave())).as_mask()
    }

    pub fn exec(&mut self) -> Mask<'a> {
        self.physical_mask(PhysReg::EXEC)
    }

    pub fn entry_exec(&mut self) -> Mask<'a> {
        let [low, high] = [false, true].map(|high| self.preload(Preset::Exec { high }, Uniform));
        low.concat(high).as_mask()
    }

    /// A register at its own width, which for a lane mask is the wave's even if it is typed `s1`.
    pub fn read(&mut self, operand: &RegOperand) -> Lowered<Held<'a>> {
        let Some(words) = operand.as_virtual().and_then(|register| self.locals.constants.get(&register)).cloned()
        else {
            return self.read_stored(operand);
        };
        let (storage, part) = self.locate(operand)?;
        Ok(Held::from(self.b.value(storage.bits, words)).part(part))
    }

    /// Like [`Self::read`], for an instruction that sees inactive lanes, where a constant has not been written.
    pub fn read_stored(&mut self, operand: &RegOperand) -> Lowered<Held<'a>> {
        let held = if operand.as_physical() == Some(PhysReg::SCC) {
            self.read_physical(PhysReg::SCC).into()
        } else if is_null(operand) {
            self.b.constant(self.bits_of(operand)?, 0).into()
        } else {
            let (storage, part) = self.locate(operand)?;
            self.cells.load(&storage).part(part)
        };
        let is_undef = operand.flags.contains(RegFlags::UNDEF) && !operand.is_def() && operand.tied_def.is_none();
        // `V_SET_INACTIVE` and the select that it becomes really read the saved EXEC, though it is marked `undef`.
        let is_saved_exec = || self.scope().facts.saved_execs.contains(&operand.register);
        if is_undef && self.scope().is_audited() && !is_saved_exec() {
            return Ok(held.value.unspecified_if(self.b.constant(1, 1)).into());
        }
        Ok(held)
    }

    /// A register as a generic opcode sees it, where an `s1` is one bit of each lane however it is held.
    pub fn read_typed(&mut self, operand: &RegOperand) -> Lowered<Held<'a>> {
        let held = self.read(operand)?;
        Ok(if self.contents_of(operand)? == Contents::Mask { held.map(lane_bit) } else { held })
    }

    /// A dword that is filled on entry.
    pub fn preload(&mut self, preset: Preset, uniformity: Uniformity) -> Value<'a> {
        let known = self.preloaded.iter().find(|entry| entry.preset == Some(preset)).map(|entry| entry.slot);
        let slot = known.unwrap_or_else(|| {
            let slot = self.b.register(uniformity);
            self.preloaded.push(Entry { slot, unit: None, preset: Some(preset) });
            slot
        });
        self.b.exact(32, [Word::Slot(slot)])
    }
}

/// Writing. Nothing changes until the builder commits.
impl<'a> Registers<'a> {
    /// Leaves junk in the register.
    pub fn forget(&mut self, register: PhysReg) {
        let uniformity = Uniformity::varying_if(register.file().is_vector());
        self.write_physical(register, self.b.junk(register.extent().bits(), uniformity));
    }

    pub fn write_physical(&mut self, register: PhysReg, value: Value<'a>) {
        if register == PhysReg::SCC {
            self.divergent_scc = value.varies().then(|| self.b.register(Varying));
            return self.b.write(self.scc(), value.word(0));
        }
        let storage = self.physical_storage(register);
        self.cells.store(&storage, None, value.anyext(storage.bits).into());
    }

    pub fn set_physical_mask(&mut self, register: PhysReg, mask: Mask<'a>) {
        self.write_physical(register.mask_part(self.b.target().wave()), mask.as_value());
    }

    pub fn set_exec(&mut self, lanes: Mask<'a>) {
        self.set_physical_mask(PhysReg::EXEC, lanes);
    }

    pub fn write(&mut self, result: &RegOperand, held: impl Into<Held<'a>>) -> Lowered {
        let held = held.into();
        if is_null(result) {
            return Ok(());
        }
        if result.as_physical() == Some(PhysReg::SCC) {
            self.write_physical(PhysReg::SCC, held.value.is_nonzero());
            return Ok(());
        }
        if let Some(register) = result.as_virtual() {
            self.make_room(register, held.value)?;
        }
        let (storage, part) = self.locate(result)?;
        let held = if part.is_none() { self.fit(held, &storage) } else { held };
        self.cells.store(&storage, part, held);
        if let (Some(register), None) = (result.as_virtual(), part) {
            self.note_constant(register, &storage, held.value);
        }
        Ok(())
    }

    pub fn write_mask(&mut self, result: &RegOperand, mask: Mask<'a>) -> Lowered {
        self.write(result, mask.as_value())
    }

    /// Writes the result of a generic opcode, which in the scalar bank must be the same in all active lanes.
    pub fn write_typed(&mut self, result: &RegOperand, held: impl Into<Held<'a>>) -> Lowered {
        let (held, storage) = (held.into(), self.locate(result)?.0);
        if !storage.is_scalar() || held.bits() == 1 && storage.takes_masks() {
            return self.write(result, held);
        }
        self.write(result, Held { value: held.value.uniform(), ..held })
    }

    /// Gives a PHI the value that it takes on entry to its block.
    pub fn write_phi_input(&mut self, phi: VReg, held: Held<'a>) -> Lowered {
        self.make_room(phi, held.value)?;
        let input = self.local(Local::PhiInput(phi))?;
        self.cells.store(&input, None, self.fit(held, &input));
        Ok(())
    }

    /// A condition becomes a mask and the reverse, where the register says so. Other missing bits are undefined.
    fn fit(&self, held: Held<'a>, to: &Storage) -> Held<'a> {
        match to.contents {
            Contents::Mask | Contents::MaskOrData if held.bits() == 1 => held.map(|bit| bit.ballot().as_value()),
            Contents::Condition if held.bits() == self.b.wave_size() => held.map(lane_bit),
            _ => held.resize(to.bits),
        }
    }

    /// Makes a scalar virtual register hold a value for each lane from now on, if `value` needs that.
    fn make_room(&mut self, register: VReg, value: Value<'a>) -> Lowered {
        let storage = self.local(Local::Virtual(register))?;
        let becomes_mask = value.bits() == 1 && storage.takes_masks();
        if value.varies() && storage.is_scalar() && !becomes_mask && !self.scope().facts.wave_wide.contains(&register) {
            self.divergent.entry(self.scope().function.name.clone()).or_default().insert(register);
            self.locals.storage.remove(&Local::Virtual(register));
            self.locals.storage.remove(&Local::PhiInput(register));
            self.locals.constants.remove(&register);
        }
        Ok(())
    }

    fn note_constant(&mut self, register: VReg, storage: &Storage, value: Value<'a>) {
        if value.raw_words().all(|word| matches!(word, Word::Const(_)))
            && (storage.is_scalar() || self.declared_type(register).is_some())
            && self.scope().facts.definition(register).is_some()
        {
            self.locals.constants.insert(register, value.raw_words().collect());
        }
    }

    /// Runs `lower` with other lanes active. It must read its operands itself.
    pub fn with_lanes(&mut self, lanes: Mask<'a>, lower: impl FnOnce(&mut Self) -> Lowered) -> Lowered {
        let before = self.b.activate(lanes);
        lower(self)?;
        self.b.activate(before);
        Ok(())
    }

    pub fn on_all_lanes(&mut self, lower: impl FnOnce(&mut Self) -> Lowered) -> Lowered {
        self.with_lanes(self.b.lanes(LaneMask::ALL), lower)
    }
}

fn lane_bit(mask: Value<'_>) -> Value<'_> {
    mask.as_mask().lane_bit()
}

fn is_null(operand: &RegOperand) -> bool {
    operand.as_physical().is_some_and(|register| PhysReg::NULLS.contains(&register))
}
