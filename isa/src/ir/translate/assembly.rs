//! Inline assembly, with its operands in the groups that MIR has.

use super::call::Site;
use super::code::{Reg, list};
use super::translator::Translator;
use crate::ir::layout::Kind;
use crate::ir::tokens::Token::{Quoted, Symbol};
use crate::ir::tokens::Tokens;
use crate::ir::untranslatable::{Cause, Read, expect, unsupported};
use crate::mir::inline_asm::{CONSTANT, Group, INPUT, OUTPUT};

/// A constraint with one of these allows a register.
const REGISTER_MARKS: [char; 5] = ['v', 's', 'a', 'r', '{'];

impl<'a> Translator<'a> {
    pub fn assembly(&mut self, mut tokens: Tokens<'a>, site: &Site<'a>) -> Read<Vec<Reg>> {
        let words = tokens.until(|rest| matches!(rest[0], Quoted(_)));
        let [Quoted(text), Symbol(','), Quoted(constraints), ..] = tokens.0 else {
            return Err(Cause::Malformed("the text and constraints of assembly"));
        };
        let has_effects = words.has_word("sideeffect") || constraints.contains("~{memory}");
        let mut operands = vec![format!("&\"{text}\""), u8::from(has_effects).to_string()];
        let (mut kinds, mut arguments, mut outputs) = (site.results.iter(), site.arguments.iter(), Vec::new());
        let mut output_constraints = Vec::new();
        for constraint in constraints.split(',').filter(|one| !one.is_empty() && !one.starts_with('~')) {
            if constraint.contains('*') {
                return unsupported("assembly with an operand in memory");
            }
            if constraint.starts_with('=') && constraint.contains("{exec") {
                return unsupported("assembly that sets EXEC");
            }
            if constraint.starts_with('=') {
                let kind = *expect(kinds.next(), "a result for each output")?;
                let (register, class) = (self.code.register(Kind::int(width(kind))), class(constraint, kind));
                operands.push(format!("{}, def {register}:{class}", Group::of_one(OUTPUT).encode()));
                outputs.push((register, kind));
                output_constraints.push(constraint);
                continue;
            }
            let argument = expect(arguments.next(), "an argument for each input")?;
            let tied = constraint.parse::<u16>().ok();
            let constraint =
                tied.and_then(|output| output_constraints.get(usize::from(output)).copied()).unwrap_or(constraint);
            match (argument.literal, &argument.value.parts[..]) {
                (Some(literal), _) if !constraint.contains(REGISTER_MARKS) => {
                    operands.push(format!("{}, {literal}", Group::of_one(CONSTANT).encode()))
                }
                (_, &[part]) if part.kind.bits() > 1 && constraint.contains(REGISTER_MARKS) => {
                    let bits = self.code.reinterpret(part, Kind::int(part.kind.bits()));
                    let whole = self.code.resize(bits, width(part.kind), "G_ANYEXT");
                    let register = self.code.register(whole.kind);
                    self.code.emit(format_args!("{register}:{} = COPY {whole}", class(constraint, part.kind)));
                    let group = Group { tied_output: tied, ..Group::of_one(INPUT) }.encode();
                    operands.push(format!("{group}, {register}"));
                }
                _ => return unsupported(format!("this operand for the constraint {constraint}")),
            }
        }
        self.code.emit(format_args!("INLINEASM {}", list(operands)));
        let read = |(register, kind): (Reg, Kind)| {
            if kind.bits() == 1 {
                return unsupported("assembly that gives an i1");
            }
            let whole = self.code.define(register.kind, format_args!("COPY {register}"));
            let own = self.code.resize(whole, kind.bits(), "G_ANYEXT");
            Ok(self.code.reinterpret(own, kind))
        };
        outputs.into_iter().map(read).collect()
    }
}

fn width(kind: Kind) -> u32 {
    kind.bits().next_multiple_of(32)
}

fn class(constraint: &str, kind: Kind) -> String {
    let letters = constraint.trim_start_matches(['=', '&', '{', '^']);
    match (letters.starts_with(['v', 'a', 'V']) && !letters.starts_with("vcc"), width(kind)) {
        (true, 32) => "vgpr_32".to_owned(),
        (true, bits) => format!("vreg_{bits}"),
        (false, bits) => format!("sgpr_{bits}"),
    }
}
