//! Global memory, scratch and LDS. Each work-item of a kernel has places of its own, so that nothing races.

use super::ty::{I16, I32, I64, Ty, Value};
use super::writer::{Kind, WORK_ITEMS, Writer};

/// Each value that a kernel loads or stores has an array of its own, and they lie this far apart.
const ARRAY_BYTES: usize = 1 << 15;
const UPDATES: [&str; 9] = ["add", "sub", "and", "or", "xor", "max", "min", "umax", "umin"];

fn size(ty: Ty) -> u32 {
    ty.bits().div_ceil(8).next_power_of_two()
}

/// Memory that it was not stored to has no value of any other type.
fn is_whole_bytes(ty: Ty) -> bool {
    ty.width().is_multiple_of(8)
}

impl Writer {
    /// The work-item's element of a new array.
    fn own_place(&mut self, pointer: &str, bytes: u32) -> String {
        let (item, start) = (self.work_item(), self.lines.len() * ARRAY_BYTES);
        let array = self.temporary(format_args!("getelementptr i8, ptr addrspace(1) {pointer}, i64 {start}"));
        self.temporary(format_args!("getelementptr [{bytes} x i8], ptr addrspace(1) {array}, {item}"))
    }

    pub fn load_own(&mut self, ty: Ty) -> Value {
        let stored = if is_whole_bytes(ty) { ty } else { ty.as_ints(ty.width().next_power_of_two().max(8)) };
        let place = self.own_place("%in", size(stored));
        let loaded =
            self.part(stored, format_args!("load {stored}, ptr addrspace(1) {place}, align {}", size(stored).min(16)));
        if stored == ty { loaded } else { self.part(ty, format_args!("trunc {loaded} to {ty}")) }
    }

    pub fn store_own(&mut self, value: &Value) {
        let place = self.own_place("%out", size(value.ty));
        self.lines.push(format!("store {value}, ptr addrspace(1) {place}, align {}", size(value.ty).min(16)));
    }

    /// Without a value to store, it loads one of this type. `place` is the rest of the line, from the pointer on.
    fn store_or_load(&mut self, stored: Option<Value>, ty: Ty, place: &str) {
        match stored {
            Some(value) => self.lines.push(format!("store {value}, {place}")),
            None => _ = self.define(ty, format_args!("load {ty}, {place}")),
        }
    }

    /// Accesses of several sizes within a few bytes, which passes merge, split and forward.
    fn neighbours(&mut self, base: &str, space: u32) {
        for _ in 0..self.dice.between(2..=4) {
            let ty = Some(self.dice.ty()).filter(|&ty| is_whole_bytes(ty) && ty.bits() <= 128).unwrap_or(I16);
            let align = self.dice.pick(&[size(ty), size(ty), size(ty).min(4), 1]);
            let offset = self.dice.below((32 - size(ty)) / align + 1) * align;
            let stored = self.dice.percent(50).then(|| self.operand(ty));
            let place =
                self.temporary(format_args!("getelementptr inbounds i8, ptr addrspace({space}) {base}, i32 {offset}"));
            self.store_or_load(stored, ty, &format!("ptr addrspace({space}) {place}, align {align}"));
        }
    }

    pub fn global_memory(&mut self) {
        if self.kind != Kind::Kernel {
            return self.tree();
        }
        let base = self.own_place("%out", 32);
        self.neighbours(&base, 1);
    }

    /// An array that is filled, changed and read, by constant and computed indices.
    pub fn scratch(&mut self) {
        let element = Some(self.dice.ty().times(1)).filter(|ty| matches!(ty.width(), 8 | 16 | 32 | 64)).unwrap_or(I32);
        let (whole, array) = (element.times(256 / element.width()), self.fresh("%array"));
        self.opening.push(format!("{array} = alloca [{} x {element}], align 32, addrspace(5)", whole.length));
        let first = if whole.length <= 8 { self.operand(whole) } else { self.dice.constant(whole) };
        self.lines.push(format!("store {first}, ptr addrspace(5) {array}"));
        if self.dice.percent(40) {
            self.neighbours(&array, 5);
        }
        for is_store in [true, false] {
            let (index, stored) = (self.below(I32, whole.length), is_store.then(|| self.operand(element)));
            let place =
                self.temporary(format_args!("getelementptr inbounds {element}, ptr addrspace(5) {array}, {index}"));
            self.store_or_load(stored, element, &format!("ptr addrspace(5) {place}"));
        }
    }

    /// Each work-item stores a value, and after a barrier loads another's.
    pub fn through_lds(&mut self) {
        if self.kind != Kind::Kernel {
            return self.tree();
        }
        let ty = Some(self.dice.ty())
            .filter(|ty| ty.bits().is_power_of_two() && is_whole_bytes(*ty) && ty.bits() <= 128)
            .unwrap_or(I32);
        let (value, item, variable) = (self.variable(ty), self.work_item(), self.fresh(&format!("@{}.lds", self.name)));
        self.program.variables += &format!("{variable} = internal addrspace(3) global [{WORK_ITEMS} x {ty}] poison\n");
        let own = self.temporary(format_args!("getelementptr inbounds {ty}, ptr addrspace(3) {variable}, {item}"));
        let barrier = self.call("void", "amdgcn.s.barrier", &[]);
        self.lines.extend([
            format!("store {value}, ptr addrspace(3) {own}"),
            r#"fence syncscope("workgroup") release"#.to_owned(),
            format!("call {barrier}"),
            r#"fence syncscope("workgroup") acquire"#.to_owned(),
        ]);
        let other = self.part(I32, format_args!("xor {item}, {}", self.dice.below(WORK_ITEMS)));
        let theirs = self.temporary(format_args!("getelementptr inbounds {ty}, ptr addrspace(3) {variable}, {other}"));
        self.define(ty, format_args!("load {ty}, ptr addrspace(3) {theirs}"));
    }

    /// On the work-item's own place, or on one that all share. There only the sum of all has one value.
    pub fn atomic(&mut self) {
        if self.kind != Kind::Kernel {
            return self.tree();
        }
        let ty = self.dice.pick(&[I32, I32, I32, I64, I16, Ty::int(8)]);
        let (value, is_shared) = (self.operand(ty), self.dice.percent(50));
        let place = match is_shared {
            true => self.temporary(format_args!(
                "getelementptr i8, ptr addrspace(1) %out, i64 {}",
                self.lines.len() * ARRAY_BYTES
            )),
            false => self.own_place("%out", size(ty)),
        };
        let scope = self.dice.pick(&["workgroup", "agent", "agent"]);
        let ordering = self.dice.pick(&["monotonic", "monotonic", "acquire", "release", "seq_cst"]);
        let update = self.dice.pick(&UPDATES);
        let code = format!("atomicrmw {update} ptr addrspace(1) {place}, {value} syncscope(\"{scope}\") {ordering}");
        if is_shared { drop(self.temporary(code)) } else { drop(self.define(ty, code)) }
    }

    /// Keeps more values alive than there are registers.
    pub fn pressure(&mut self) {
        if self.kind != Kind::Kernel || self.attributes.iter().any(|attribute| attribute.contains("num-vgpr")) {
            return self.tree();
        }
        self.attributes.extend([r#""amdgpu-num-vgpr"="32""#, r#""amdgpu-num-sgpr"="48""#]);
        for _ in 0..self.dice.between(4..=7) {
            let (ty, is_uniform) = (I32.times(8), self.is_uniform);
            let place = if is_uniform { "%in".to_owned() } else { self.own_place("%in", size(ty)) };
            self.define(ty, format_args!("load volatile {ty}, ptr addrspace(1) {place}, align 16"));
        }
    }
}
