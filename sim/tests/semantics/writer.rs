//! Writes any ALU opcode from its descriptor.

use wavecheck_isa::opcode::{Descriptor, ScalarRow, VectorRow, VectorTraits};
use wavecheck_isa::valu::{Encoding, Field, Kind, Signature};
use wavecheck_isa::{Dialect, Features, Target};

/// Writes instructions over four pairs of VGPRs and four of SGPRs.
pub struct Writer<'a> {
    pub target: Target,
    pub dialect: Dialect,
    /// Gives a number below its argument. Always giving 0 makes the plainest instruction.
    pub choose: &'a mut dyn FnMut(usize) -> usize,
}

impl Writer<'_> {
    fn register(&mut self, file: &str, bits: u32) -> String {
        let first = 2 * (self.choose)(4);
        let units: Vec<_> = (first..).take(bits.div_ceil(32) as usize).map(|index| format!("{file}{index}")).collect();
        format!("${}", units.join("_"))
    }

    fn one_of(&mut self, values: &[i32]) -> String {
        values[(self.choose)(values.len())].to_string()
    }

    fn vector(&mut self, opcode: &Descriptor, row: &VectorRow, signature: &Signature) -> String {
        let elements = if row.encoding == Encoding::Packed { 2 } else { 1 };
        let file = |traits| if row.has(traits) { "agpr" } else { "vgpr" };
        let result = match row.result {
            Kind::BIT => "$vcc".to_owned(),
            kind => self.register(file(VectorTraits::WRITES_AGPR), kind.bits() * elements),
        };
        let mut results = Vec::from_iter((!signature.is_compare()).then(|| result.clone()));
        results.extend(signature.names_mask_result(opcode.form).then(|| "$vcc".to_owned()));

        let text = opcode.spell(self.dialect, |field| match field {
            Field::Source(index) if row.literal_source == Some(index) => "12345".to_owned(),
            Field::Source(index) if signature.accumulates && index + 1 == row.sources.len() => result.clone(),
            Field::Source(index) => match row.sources[index] {
                Kind::BIT => self.register("sgpr", 64),
                kind => self.register(file(VectorTraits::READS_AGPR), kind.bits() * elements),
            },
            Field::Old => result.clone(),
            Field::Modifiers(_) if matches!(row.encoding, Encoding::Dot | Encoding::NarrowDot) => "8".to_owned(),
            Field::Modifiers(index) if row.sources[index].is_float() => self.one_of(&[0, 0, 1, 2, 3]),
            Field::Clamp if row.result.is_float() => self.one_of(&[0, 0, 0, 1]),
            Field::DppControl if row.is_wide() => self.one_of(&[0x151, 0x15f]),
            Field::DppControl if !self.target.has(Features::WAVE_DPP) => {
                self.one_of(&[0x1b, 0x103, 0x128, 0x153, 0x165])
            }
            Field::DppControl => self.one_of(&[0x1b, 0x103, 0x111, 0x128, 0x130, 0x13c, 0x140, 0x142]),
            Field::RowMask | Field::BankMask => self.one_of(&[15, 15, 6]),
            Field::BoundControl => self.one_of(&[0, 1]),
            Field::DstSel if signature.accumulates => "6".to_owned(),
            Field::DstSel | Field::SourceSel(_) => self.one_of(&[6, 5, 4, 2, 0]),
            _ => "0".to_owned(),
        });
        assign(&results, &text)
    }

    fn scalar(&mut self, opcode: &Descriptor, row: &ScalarRow) -> String {
        let results = Vec::from_iter(row.result.map(|bits| self.register("sgpr", bits)));
        let text = opcode.spell(self.dialect, |field| match field {
            Field::Source(index) if row.tied == Some(index) => results[0].clone(),
            Field::Source(index) if row.immediate.is_none() || index + 1 < row.sources.len() => {
                self.register("sgpr", row.sources[index])
            }
            _ => self.one_of(&[1, 32767]),
        });
        assign(&results, &text)
    }

    pub fn instruction(&mut self, opcode: &Descriptor) -> Option<String> {
        match (opcode.vector(), opcode.scalar()) {
            _ if !opcode.is_available(self.target) => None,
            (Some((row, signature)), _) => Some(self.vector(opcode, row, signature)),
            (_, row) => Some(self.scalar(opcode, row?)),
        }
    }
}

fn assign(results: &[String], text: &str) -> String {
    if results.is_empty() { text.to_owned() } else { format!("{} = {text}", results.join(", ")) }
}
