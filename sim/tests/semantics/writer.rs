//! Writes any ALU opcode of the catalog from its layout.

use wavecheck_isa::valu::{Field, Form, Kind, Signature};
use wavecheck_isa::{Dialect, Target};
use wavecheck_sim::{Opcode, Operands, ScalarSignature, SccEffect};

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

    fn vector(&mut self, name: &str, signature: &Signature, form: Form) -> String {
        let elements = if name.starts_with("V_PK_") { 2 } else { 1 };
        let file = |accumulator| if accumulator { "agpr" } else { "vgpr" };
        let result = match signature.result {
            Kind::BIT => "$vcc".to_owned(),
            kind => self.register(file(name.contains("ACCVGPR") && !name.contains("READ")), kind.bits() * elements),
        };
        let mut results = Vec::from_iter((!signature.is_compare()).then(|| result.clone()));
        results.extend(signature.names_mask_result(form).then(|| "$vcc".to_owned()));
        let is_literal = |index| name.contains("AK_F") && index == 2 || name.contains("MK_F") && index == 1;
        let has_wide_dpp = signature.sources.iter().chain([&signature.result]).any(|kind| kind.bits() == 64);

        let mut operands = Vec::new();
        for field in signature.layout(form, self.dialect) {
            operands.push(match field {
                Field::Source(index) if is_literal(index) => "12345".to_owned(),
                Field::Source(index) if signature.accumulates && index + 1 == signature.sources.len() => result.clone(),
                Field::Source(index) => match signature.sources[index] {
                    Kind::BIT => self.register("sgpr", 64),
                    kind => {
                        self.register(file(name.contains("ACCVGPR") && !name.contains("WRITE")), kind.bits() * elements)
                    }
                },
                Field::Old => result.clone(),
                Field::Modifiers(_) if name.starts_with("V_DOT") && form == Form::Bare => "8".to_owned(),
                Field::Modifiers(index) if signature.sources[index].is_float() => self.one_of(&[0, 0, 1, 2, 3]),
                Field::Clamp if signature.result.is_float() => self.one_of(&[0, 0, 0, 1]),
                Field::DppControl if has_wide_dpp => self.one_of(&[0x151, 0x15f]),
                Field::DppControl => self.one_of(&[0x1b, 0x103, 0x111, 0x128, 0x130, 0x13c, 0x140, 0x142]),
                Field::RowMask | Field::BankMask => self.one_of(&[15, 15, 6]),
                Field::BoundControl => self.one_of(&[0, 1]),
                Field::DstSel if signature.accumulates => "6".to_owned(),
                Field::DstSel | Field::SourceSel(_) => self.one_of(&[6, 5, 4, 2, 0]),
                _ => "0".to_owned(),
            });
        }
        let reads_mask =
            signature.reads_vcc || signature.sources.contains(&Kind::BIT) && !matches!(form, Form::E64 | Form::Bare);
        let writes_mask = (signature.carry_out || signature.is_compare()) && !signature.names_mask_result(form);
        // The parser wants the implicit operands that LLVM declares, even those that the hardware does not touch.
        let implicit = [
            (
                writes_mask || name.contains("U64_PSEUDO") || name.contains("CMP") && form == Form::Sdwa,
                "implicit-def $vcc",
            ),
            (
                ["V_CMPX", "V_CMPSX", "V_ADD_U64", "V_SUB_U64"].iter().any(|start| name.starts_with(start)),
                "implicit-def $exec",
            ),
            (reads_mask, "implicit $vcc"),
            (true, "implicit $mode, implicit $exec"),
        ];
        assemble(name, &results, operands, &implicit)
    }

    fn scalar(&mut self, name: &str, signature: &ScalarSignature) -> String {
        let results = Vec::from_iter(signature.result.map(|bits| self.register("sgpr", bits)));
        let operands = signature.sources.iter().enumerate().map(|(index, &bits)| match bits {
            _ if signature.tied == Some(index) => results[0].clone(),
            _ if bits == 16 || name.contains("IMM_PSEUDO") => self.one_of(&[1, 32767]),
            _ => self.register("sgpr", bits),
        });
        let implicit = [
            (
                signature.scc != SccEffect::Unchanged
                    || signature.saves_exec.is_some()
                    || name.contains("U64_PSEUDO")
                    || name == "S_MULK_I32",
                "implicit-def $scc",
            ),
            (signature.reads_scc || signature.conditional, "implicit $scc"),
            (signature.saves_exec.is_some(), "implicit-def $exec, implicit $exec"),
        ];
        assemble(name, &results, operands.collect(), &implicit)
    }

    pub fn instruction(&mut self, opcode: &Opcode) -> Option<String> {
        match opcode.operands() {
            _ if !opcode.is_available(self.target) => None,
            Operands::Vector(signature, form) => Some(self.vector(opcode.name(), signature, form)),
            Operands::Scalar(signature) => Some(self.scalar(opcode.name(), signature)),
            _ => None,
        }
    }
}

fn assemble(name: &str, results: &[String], mut operands: Vec<String>, implicit: &[(bool, &str)]) -> String {
    operands.extend(implicit.iter().filter(|(present, _)| *present).map(|(_, text)| (*text).to_owned()));
    let assigned = if results.is_empty() { String::new() } else { results.join(", ") + " = " };
    format!("{assigned}{name} {}", operands.join(", "))
}
