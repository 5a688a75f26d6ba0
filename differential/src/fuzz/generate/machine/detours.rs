//! Ways for a value to leave the vector registers and come back: through the stack, a call or an accumulator.

use wavecheck_isa::opcode::{
    BufferAction, BufferAddressing, BufferOp, FlatAction, FlatAddressing, FlatOp, FlatSegment, FormatSource, Operation,
    Transfer,
};
use wavecheck_isa::valu::{Field, Form};
use wavecheck_isa::{Features, PhysReg, RegFile};

use super::value::{Class, I32, MachineValue};
use super::writer::Writer;
use crate::fuzz::generate::listing::SCRATCH_DESCRIPTOR;

impl Writer<'_> {
    pub(super) fn detour(&mut self) -> Option<MachineValue> {
        let value = self.operand(Class::V32, I32);
        match self.dice.below(4) {
            0 | 1 if self.menu.target.has(Features::AGPRS) => Some(self.through_accumulator(value)),
            // After allocation, either would need the frame to be laid out.
            _ if self.is_allocated() => None,
            0 | 2 => self.through_stack(value),
            _ => Some(self.through_call(value)),
        }
    }

    fn through_accumulator(&mut self, value: MachineValue) -> MachineValue {
        let (definition, name) = if self.is_allocated() {
            let register = PhysReg::tuple(RegFile::Agpr, self.dice.below(4) as u16, 1).to_string();
            (register.clone(), register)
        } else {
            let number = self.listing.new_register();
            (format!("%{number}:agpr_32"), format!("%{number}"))
        };
        let source = if self.dice.percent(25) { self.dice.inline(I32).to_string() } else { value.to_string() };
        let is_copied = source == value.to_string() && self.dice.percent(60);
        let write = if is_copied {
            format!("COPY {source}")
        } else {
            format!("V_ACCVGPR_WRITE_B32_e64 {source}, implicit $exec")
        };
        self.emit(format!("{definition} = {write}"));
        let read = if self.dice.percent(60) {
            format!("COPY {name}")
        } else {
            format!("V_ACCVGPR_READ_B32_e64 {name}, implicit $exec")
        };
        self.define(Class::V32, &read)
    }

    /// The store and the load split the same offset between address and immediate in their own ways.
    fn through_stack(&mut self, value: MachineValue) -> Option<MachineValue> {
        let (object, place) = (self.listing.new_stack_object(), 4 * self.dice.below(4));
        let mut access = |data: Option<MachineValue>| {
            let (transfer, immediate) = (Transfer::of(4), 4 * self.dice.below(place / 4 + 1));
            let operation = if self.menu.target.has(Features::ARCHITECTED_SCRATCH) {
                let action = data.map_or(FlatAction::Load(transfer), |_| FlatAction::Store(transfer));
                Operation::Flat(FlatOp { segment: FlatSegment::Scratch, addressing: FlatAddressing::Vector, action })
            } else {
                let action = data.map_or(BufferAction::Load(transfer), |_| BufferAction::Store(transfer));
                Operation::Buffer(BufferOp {
                    action,
                    addressing: BufferAddressing::Offset,
                    format: FormatSource::Descriptor,
                })
            };
            let address = self.frame_address(object, place - immediate);
            let text = self.menu.find(operation, Form::Bare)?.spell(self.menu.dialect, |field| match (field, data) {
                (Field::Data, Some(data)) => data.to_string(),
                (Field::Address, _) => address.to_string(),
                (Field::Resource, _) => SCRATCH_DESCRIPTOR.to_owned(),
                (Field::Offset, _) => immediate.to_string(),
                _ => "0".to_owned(),
            });
            Some(format!("{text} :: ({} (s32), addrspace 5)", if data.is_some() { "store" } else { "load" }))
        };
        let (store, load) = (access(Some(value))?, access(None)?);
        self.emit(store);
        Some(self.define(Class::V32, &load))
    }

    fn frame_address(&mut self, object: u32, offset: u32) -> MachineValue {
        let start = self.temporary(Class::S32, &format!("S_MOV_B32 %stack.{object}"));
        let sum = match offset {
            0 => start,
            _ => self.temporary(Class::S32, &format!("S_ADD_I32 {start}, {offset}, implicit-def $scc")),
        };
        let copy =
            if self.dice.percent(50) { format!("COPY {sum}") } else { format!("V_MOV_B32_e32 {sum}, implicit $exec") };
        self.temporary(Class::V32, &copy)
    }

    fn through_call(&mut self, value: MachineValue) -> MachineValue {
        let callee = self.argument(Class::S64);
        self.emit(format!("$vgpr0 = COPY {value}"));
        self.emit(format!("$sgpr30_sgpr31 = SI_CALL {callee}, 0, csr_amdgpu, implicit $vgpr0, implicit-def $vgpr0"));
        (self.has_scc, self.has_vcc) = (false, false);
        self.define(Class::V32, "COPY $vgpr0")
    }
}
