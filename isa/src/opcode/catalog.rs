//! Finding a descriptor.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::descriptor::Descriptor;
use super::operation::Operation;
use super::properties::Properties;
use super::spelling::{calls_intrinsic, has_side_effects, properties_of, without_file_suffix, without_type_suffixes};
use super::table::Table;
use super::unknown::family;
use super::{arithmetic, control, cross_lane, dual, intrinsic, matrix, memory, pseudo, vector};
use crate::target::Target;
use crate::valu::Form;

static DESCRIPTORS: LazyLock<Vec<Descriptor>> = LazyLock::new(|| {
    let mut table = Table::default();
    let chapters = [
        vector::opcodes::add,
        dual::add,
        matrix::opcodes::add,
        arithmetic::add_scalar,
        arithmetic::add_generic,
        intrinsic::add,
        cross_lane::add,
        control::add,
        pseudo::add,
        memory::flat::add,
        memory::local::add,
        memory::buffer::add,
        memory::scalar::add,
        memory::generic::add,
    ];
    chapters.into_iter().for_each(|add| add(&mut table));
    table.0
});

static BY_NAME: LazyLock<FxHashMap<&str, &Descriptor>> =
    LazyLock::new(|| descriptors().iter().map(|descriptor| (&*descriptor.name, descriptor)).collect());

/// Every opcode and intrinsic that has a row.
pub fn descriptors() -> &'static [Descriptor] {
    &DESCRIPTORS
}

impl Descriptor {
    pub fn named(opcode: &str) -> Option<&'static Self> {
        BY_NAME.get(without_file_suffix(opcode)).copied()
    }

    /// That of an opcode, or of the intrinsic that it calls.
    pub(crate) fn of(opcode: &str, intrinsic: Option<&str>) -> Option<&'static Self> {
        match intrinsic.filter(|_| calls_intrinsic(opcode)) {
            Some(intrinsic) => without_type_suffixes(intrinsic).find_map(Self::named).or_else(|| family(intrinsic)),
            None => Self::named(opcode).or_else(|| family(opcode)),
        }
    }

    /// The opcodes that do the operation in this form, on any processor.
    pub fn doing(operation: impl Into<Operation>, form: Form) -> impl Iterator<Item = &'static Self> {
        static BY_OPERATION: LazyLock<FxHashMap<Operation, Vec<&Descriptor>>> = LazyLock::new(|| {
            let mut map = FxHashMap::<_, Vec<_>>::default();
            descriptors().iter().for_each(|known| map.entry(known.operation).or_default().push(known));
            map
        });
        BY_OPERATION.get(&operation.into()).into_iter().flatten().copied().filter(move |known| known.form == form)
    }

    /// The first of those that this processor has.
    pub fn select(operation: impl Into<Operation>, form: Form, target: Target) -> Option<&'static Self> {
        Self::doing(operation, form).find(|known| known.is_available(target))
    }
}

impl Properties {
    /// Those of an opcode and the intrinsic that it calls, whether or not they have a row.
    pub(crate) fn of(opcode: &str, intrinsic: Option<&str>) -> Self {
        match Descriptor::of(opcode, intrinsic).filter(|row| !matches!(row.operation, Operation::Unknown(_))) {
            Some(descriptor) if has_side_effects(opcode) => descriptor.properties | Self::SIDE_EFFECTS,
            Some(descriptor) => descriptor.properties,
            None => properties_of(opcode) | intrinsic.map_or(Self::empty(), properties_of),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_name_has_two_rows() {
        for descriptor in descriptors() {
            assert!(std::ptr::eq(descriptor, BY_NAME[&*descriptor.name]), "{}", descriptor.name);
        }
    }

    #[test]
    fn an_intrinsic_is_found_without_its_types() {
        let name = |intrinsic| Descriptor::of("G_INTRINSIC", Some(intrinsic)).map(|found| &*found.name);
        assert_eq!(name("amdgcn.if.break.i64.i64"), Some("amdgcn.if.break"));
        assert_eq!(name("amdgcn.cvt.pk.i16"), Some("amdgcn.cvt.pk.i16"));
        assert_eq!(name("amdgcn.if.other"), None);
    }

    #[test]
    fn an_opcode_without_a_row_still_has_properties() {
        assert!(Descriptor::named("S_CBRANCH_CDBGSYS").is_none());
        assert!(Properties::of("S_CBRANCH_CDBGSYS", None).contains(Properties::TERMINATOR));
    }
}
