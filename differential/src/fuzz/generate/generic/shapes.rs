//! Generic operations that build wide values and take them apart.

use wavecheck_isa::Type;

use super::value::Number::{self, Integer};
use super::value::{GenericValue, S16, S32, list};
use super::writer::Writer;

impl Writer<'_> {
    pub(super) fn tuple(&mut self, ty: Type, number: Number) -> Option<GenericValue> {
        let bits = Some(ty.bits()).filter(|_| ty.element().bits().is_multiple_of(8))?;
        let (opcode, part, part_number) = match self.dice.below(3) {
            0 if bits <= 64 => return Some(self.unmerge(ty)),
            1 if matches!(bits, 32 | 64) && ty.is_vector() => ("G_BITCAST", Type::scalar(bits), Integer),
            1 if matches!(bits, 32 | 64) => ("G_BITCAST", S16.vector(bits / 16), Integer),
            _ if ty.length() == 4 && self.dice.percent(50) => ("G_CONCAT_VECTORS", ty.element().vector(2), number),
            _ if ty.is_vector() => ("G_BUILD_VECTOR", ty.element(), number),
            _ if bits >= 16 && bits.is_multiple_of(16) => ("G_MERGE_VALUES", Type::scalar(bits / 2), Integer),
            _ => return None,
        };
        let parts: Vec<_> = (0..bits / part.bits()).map(|_| self.operand_or_constant(part, part_number, 20)).collect();
        Some(self.define(ty, &format!("{opcode} {}", list(&parts))))
    }

    fn unmerge(&mut self, ty: Type) -> GenericValue {
        let is_vector = ty.is_vector() || ty.bits().is_power_of_two() && self.dice.percent(40);
        let whole = if is_vector { ty.element().vector(2 * ty.length()) } else { Type::scalar(2 * ty.bits()) };
        let whole = self.operand(whole, Integer);
        let parts = [(); 2].map(|()| self.fresh(ty));
        self.listing
            .lines
            .push(format!("{} = G_UNMERGE_VALUES {whole}", parts.map(GenericValue::definition).join(", ")));
        self.scope.add(self.dice.pick(&parts))
    }

    pub(super) fn shuffle(&mut self, ty: Type, number: Number) -> Option<GenericValue> {
        if !matches!(ty.element().bits(), 8 | 16 | 32 | 64) {
            return None;
        }
        let source = ty.element().vector(self.dice.between(2..=if ty.element().bits() == 64 { 2 } else { 4 }));
        let operation = if !ty.is_vector() {
            format!("G_EXTRACT_VECTOR_ELT {}, {}", self.operand(source, number), self.index(source))
        } else if self.dice.percent(50) {
            let (vector, element) = (self.operand(ty, number), self.operand_or_constant(ty.element(), number, 20));
            format!("G_INSERT_VECTOR_ELT {vector}, {element}, {}", self.index(ty))
        } else {
            let sources = [(); 2].map(|()| self.operand(source, number));
            let place = |_| {
                if self.dice.percent(8) { "undef".into() } else { self.dice.below(2 * source.length()).to_string() }
            };
            let mask: Vec<_> = (0..ty.length()).map(place).collect();
            format!("G_SHUFFLE_VECTOR {}, shufflemask({})", list(&sources), mask.join(", "))
        };
        Some(self.define(ty, &operation))
    }

    fn index(&mut self, vector: Type) -> GenericValue {
        if self.dice.percent(65) {
            return self.integer(S32, self.dice.below(vector.length()).into());
        }
        let (value, mask) = (self.operand(S32, Integer), self.integer(S32, (1 << vector.length().ilog2()) - 1));
        self.temporary(S32, &format!("G_AND {value}, {mask}"))
    }
}
