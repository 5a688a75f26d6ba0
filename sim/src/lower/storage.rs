//! Where each register lives, and reading and writing it.

use smallvec::SmallVec;
use wavecheck_isa::mir::{Constraint, Operand, RegFlags, RegOperand, Register, VReg};
use wavecheck_isa::{Bank, PhysReg, RegFile, SubReg, Type, Unit};

use super::{Instrumentation, Lowered, Lowerer, invalid, unsupported};
use crate::Fault;
use crate::emit::{Value, Word};
use crate::machine::start::Preset;
use crate::micro::Entry;
use crate::micro::Slot;

/// The widest register that is lowered.
const MOST_BITS: u32 = 1 << 14;

#[derive(Clone, Debug)]
pub(super) struct Storage {
    slots: SmallVec<[Slot; 4]>,
    bits: u32,
    /// An `s1` that is held as a 64-bit lane mask.
    is_mask: bool,
    /// Its value, where that is a constant. Uses fold it, so a shift by a `G_CONSTANT` is as cheap as it looks.
    constant: Option<SmallVec<[Word; 4]>>,
}

impl Storage {
    pub fn is_scalar(&self) -> bool {
        self.slots[0].is_scalar()
    }

    fn is_lane_mask(&self) -> bool {
        self.is_scalar() && self.bits == 64
    }
}

impl<'a> Lowerer<'a> {
    fn unit_slot(&mut self, unit: Unit) -> Slot {
        let unit = if unit == PhysReg::SP.first() { self.env.stack_pointer.first() } else { unit };
        *self.physical.entry(unit).or_insert_with(|| self.b.register(!unit.file().is_vector()))
    }

    fn physical_storage(&mut self, register: PhysReg) -> Storage {
        let slots: SmallVec<_> = register.units().map(|unit| self.unit_slot(unit)).collect();
        Storage { bits: 32 * slots.len() as u32, slots, is_mask: false, constant: None }
    }

    pub(super) fn new_storage(&self, register: VReg) -> Lowered<Storage> {
        let (function, facts) = (self.scope.function, &self.scope.facts);
        let Some(info) = function.registers.get(&register) else { return invalid("an undeclared register") };
        let (class_bits, scalar) = match &info.constraint {
            Constraint::Class(class) => (Some(class.bits()), !class.is_vector()),
            Constraint::Bank(bank) => (None, *bank == Bank::Sgpr),
            Constraint::None => (None, false),
        };
        let Some(bits) = info.ty.map(Type::bits).or(class_bits) else {
            return invalid("a register that has no class or type");
        };
        if bits == 0 || bits > MOST_BITS {
            return unsupported(format!("a {bits}-bit register; the limit is {MOST_BITS}"));
        }
        // An `s1` in a 64-bit class is still a value of each lane while a generic opcode defines it.
        let in_mask_class = bits == 1 && scalar && class_bits == Some(64);
        let is_mask = in_mask_class && facts.definition(register).is_none_or(|definition| !definition.is_generic());
        let uniform =
            scalar && in_mask_class == is_mask && !self.divergent.contains(&(function.name.as_str(), register));
        let bits = if is_mask { 64 } else { bits };
        let scalar = uniform || facts.wave_wide.contains(&register);
        Ok(Storage {
            slots: (0..bits.div_ceil(32)).map(|_| self.b.register(scalar)).collect(),
            bits,
            is_mask,
            constant: None,
        })
    }

    pub(super) fn virtual_storage(&mut self, register: VReg) -> Lowered<Storage> {
        if !self.scope.registers.contains_key(&register) {
            let storage = self.new_storage(register)?;
            self.scope.registers.insert(register, storage);
        }
        Ok(self.scope.registers[&register].clone())
    }

    /// A register's storage, and the part of it that the operand names if that is not all.
    fn locate(&mut self, operand: &RegOperand) -> Lowered<(Storage, Option<SubReg>)> {
        match operand.register {
            Register::Virtual(register) => Ok((self.virtual_storage(register)?, operand.subreg)),
            Register::Physical(register) if is_modelled(register) => {
                let half = Some(register.extent()).filter(|extent| extent.bits() == 16);
                Ok((self.physical_storage(register), operand.subreg.or(half)))
            }
            Register::Physical(register) => unsupported(register.to_string()),
            Register::None => unsupported("$noreg"),
        }
    }

    pub(super) fn contents(&self, storage: &Storage) -> Value<'a> {
        self.b.value(storage.bits, storage.slots.iter().map(|&slot| Word::Slot(slot)))
    }

    pub(super) fn read_physical(&mut self, register: PhysReg) -> Value<'a> {
        if register == PhysReg::SCC {
            let slot = self.divergent_scc.unwrap_or_else(|| self.unit_slot(register.first()));
            return self.b.value(1, [Word::Slot(slot)]);
        }
        let storage = self.physical_storage(register);
        self.contents(&storage)
    }

    pub(super) fn write_physical(&mut self, register: PhysReg, value: Value<'a>) {
        if register == PhysReg::SCC {
            self.divergent_scc = value.varies().then(|| self.b.register(false));
            let slot = self.divergent_scc.unwrap_or_else(|| self.unit_slot(register.first()));
            return self.b.write(slot, value.word(0));
        }
        let storage = self.physical_storage(register);
        self.store(&storage, None, self.convert(value, &storage));
    }

    /// A register at its own width. A lane mask has 64 bits, even if it is typed `s1`.
    pub(super) fn read(&mut self, operand: &RegOperand) -> Lowered<Value<'a>> {
        let known = operand.as_virtual().and_then(|register| self.scope.registers.get(&register));
        match known.and_then(|storage| Some(self.b.value(storage.bits, storage.constant.clone()?))) {
            Some(constant) => Ok(part_of(constant, operand.subreg)),
            None => self.read_stored(operand),
        }
    }

    /// Like [`Self::read`], for an instruction that sees inactive lanes, where a constant has not been written.
    pub(super) fn read_stored(&mut self, operand: &RegOperand) -> Lowered<Value<'a>> {
        let value = if operand.as_physical() == Some(PhysReg::SCC) {
            self.read_physical(PhysReg::SCC)
        } else {
            let (storage, part) = self.locate(operand)?;
            part_of(self.contents(&storage), part)
        };
        let is_undef = operand.flags.contains(RegFlags::UNDEF) && !operand.is_def() && operand.tied_def.is_none();
        // `V_SET_INACTIVE` and the select that it becomes really read the saved EXEC, though it is marked `undef`.
        let is_saved_exec = || self.scope.facts.saved_execs.contains(&operand.register);
        let is_audited =
            is_undef && operand.as_physical().is_some() && self.extra == Instrumentation::Audit && !is_saved_exec();
        Ok(if is_audited { value.unspecified_if(self.b.constant(1, 1)) } else { value })
    }

    /// A dword that is filled on entry.
    pub(super) fn preload(&mut self, seed: Preset, scalar: bool) -> Value<'a> {
        let known = self.preloaded.iter().find(|entry| entry.preset == Some(seed)).map(|entry| entry.slot);
        let slot = known.unwrap_or_else(|| {
            let slot = self.b.register(scalar);
            self.preloaded.push(Entry { slot, unit: None, preset: Some(seed) });
            slot
        });
        self.b.exact(32, [Word::Slot(slot)])
    }

    /// Holds the program to a value being the same in all active lanes, as a scalar operand must be.
    pub(super) fn uniform(&self, value: Value<'a>) -> Value<'a> {
        let first = value.first_lane();
        if value.varies() {
            self.b.require(value.equals(first), Fault::NotUniform);
        }
        first
    }

    /// A register as a generic opcode sees it, where an `s1` is one bit of each lane however it is held.
    pub(super) fn read_typed(&mut self, operand: &RegOperand) -> Lowered<Value<'a>> {
        let value = self.read(operand)?;
        Ok(if self.locate(operand)?.0.is_mask { value.lane_bit() } else { value })
    }

    /// The type of a generic register. Any other is a scalar of its width.
    pub(super) fn type_of(&mut self, operand: &RegOperand) -> Lowered<Type> {
        let declared = operand.as_virtual().and_then(|register| self.scope.function.registers.get(&register)?.ty);
        let (storage, part) = self.locate(operand)?;
        Ok(part.map(|part| Type::scalar(part.bits())).or(declared).unwrap_or(Type::scalar(storage.bits)))
    }

    pub(super) fn is_scalar(&mut self, operand: &RegOperand) -> Lowered<bool> {
        Ok(self.locate(operand)?.0.is_scalar())
    }

    pub(super) fn is_wave32_mask(&self, operand: &RegOperand) -> bool {
        let info = operand.as_virtual().and_then(|register| self.scope.function.registers.get(&register));
        info.is_some_and(|info| {
            info.ty == Some(Type::scalar(1))
                && matches!(&info.constraint, Constraint::Class(class) if class.bits() == 32 && !class.is_vector())
        })
    }

    /// A bit for each of the first 32 elements of a generic register, set if it is poison and not merely undefined:
    /// poison spoils every bit computed from it.
    pub(super) fn poison_of(&self, operand: &Operand) -> Value<'a> {
        let register = operand.as_register().and_then(RegOperand::as_virtual);
        self.b.exact(32, register.and_then(|register| self.scope.poison.get(&register)).map(|&slot| Word::Slot(slot)))
    }

    pub(super) fn note_poison(&mut self, result: &RegOperand, poison: Value<'a>) {
        let is_typed =
            |register: &VReg| self.scope.function.registers.get(register).is_some_and(|info| info.ty.is_some());
        if let Some(register) = result.as_virtual().filter(is_typed).filter(|_| poison.as_constant() != Some(0)) {
            let slot = self.b.register(self.scope.registers.get(&register).is_some_and(Storage::is_scalar));
            self.b.write(slot, poison.word(0));
            self.scope.poison.insert(register, slot);
        }
    }

    /// Whether a 64-bit operand would be taken as a lane mask.
    pub(super) fn holds_mask(&mut self, operand: &RegOperand) -> Lowered<bool> {
        let (storage, part) = self.locate(operand)?;
        Ok(storage.is_scalar() && part.map_or(storage.bits, SubReg::bits) == 64)
    }

    /// Fits a value to a register. A boolean becomes a mask and the reverse; other missing bits are undefined.
    pub(super) fn convert(&self, value: Value<'a>, to: &Storage) -> Value<'a> {
        match (value.bits(), to.bits) {
            (1, _) if to.is_lane_mask() => value.ballot(),
            (64, 1) if !to.is_scalar() => value.lane_bit(),
            _ => value.anyext(to.bits),
        }
    }

    pub(super) fn store(&self, storage: &Storage, part: Option<SubReg>, value: Value<'a>) {
        let whole = part.map_or(value, |part| self.contents(storage).insert(part.offset(), value.anyext(part.bits())));
        for (&slot, word) in storage.slots.iter().zip(whole.raw_words()) {
            self.b.write(slot, word);
        }
    }

    /// Makes a scalar virtual register hold a value for each lane from now on, if `value` needs that.
    pub(super) fn widen_for(&mut self, register: VReg, value: Value<'a>) -> Lowered {
        let storage = self.virtual_storage(register)?;
        let becomes_mask = value.bits() == 1 && storage.is_lane_mask();
        if value.varies() && storage.is_scalar() && !becomes_mask && !self.scope.facts.wave_wide.contains(&register) {
            self.divergent.insert((&self.scope.function.name, register));
            self.scope.registers.remove(&register);
            self.scope.phi_inputs.remove(&register);
        }
        Ok(())
    }

    pub(super) fn write(&mut self, result: &RegOperand, value: Value<'a>) -> Lowered {
        if result.as_physical() == Some(PhysReg::SCC) {
            self.write_physical(PhysReg::SCC, value.is_nonzero());
            return Ok(());
        }
        if let Some(register) = result.as_virtual() {
            self.widen_for(register, value)?;
        }
        let (storage, part) = self.locate(result)?;
        let value = match part {
            None => self.convert(value, &storage),
            Some(part) if value.bits() == 1 && part.bits() == 64 => value.ballot(),
            Some(_) => value,
        };
        self.store(&storage, part, value);
        if let (Some(register), None) = (result.as_virtual(), part) {
            self.note_constant(register, value);
        }
        Ok(())
    }

    fn note_constant(&mut self, register: VReg, value: Value<'a>) {
        let is_generic = self.scope.function.registers.get(&register).is_some_and(|info| info.ty.is_some());
        let is_constant = value.raw_words().all(|word| matches!(word, Word::Const(_)));
        if let Some(storage) = self.scope.registers.get_mut(&register)
            && is_constant
            && (is_generic || storage.is_scalar())
            && self.scope.facts.definition(register).is_some()
        {
            storage.constant = Some(value.raw_words().collect());
        }
    }

    /// Writes the result of a generic opcode, which in the scalar bank must be the same in all active lanes.
    pub(super) fn write_typed(&mut self, result: &RegOperand, value: Value<'a>) -> Lowered {
        let (storage, _) = self.locate(result)?;
        if !value.varies() || !storage.is_scalar() || value.bits() == 1 && storage.is_lane_mask() {
            return self.write(result, value);
        }
        self.write(result, self.uniform(value))
    }
}

fn part_of(value: Value<'_>, part: Option<SubReg>) -> Value<'_> {
    part.map_or(value, |part| value.slice(part.offset(), part.bits()))
}

fn is_modelled(register: PhysReg) -> bool {
    use PhysReg as R;
    let specials = [
        R::EXEC,
        R::VCC,
        R::SCC,
        R::M0,
        R::PRIVATE_RSRC,
        R::SP,
        R::FP,
        R::SHARED_BASE,
        R::PRIVATE_BASE,
        R::FLAT_SCRATCH,
    ];
    register.file() != RegFile::Special || specials.iter().any(|special| special.overlaps(register))
}
