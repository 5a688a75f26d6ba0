//! Attributes and metadata that make a value poison, or behaviour undefined, unless they hold.

use super::classes;
use super::code::Reg;
use super::memory::Access;
use super::translator::Translator;
use crate::ir::definition::outline;
use crate::ir::layout::Kind;
use crate::ir::read::alignment;
use crate::ir::tokens::Token::{Name, Symbol, Word};
use crate::ir::tokens::Tokens;
use crate::ir::untranslatable::Read;

impl<'a> Translator<'a> {
    pub fn keeping_attributes(&mut self, mut value: Reg, attributes: Tokens<'a>) -> Reg {
        if let Some(Tokens([Symbol('('), _, Word(lower), Symbol(','), Word(upper), ..])) =
            attributes.after(Word("range"))
            && let (Ok(lower), Ok(upper)) = (lower.parse(), upper.parse())
        {
            value = self.within_range(value, (lower, upper));
        }
        if let Some(mut names) = attributes.after(Word("nofpclass")).filter(|_| value.kind.float.is_some()) {
            names.next();
            let names = names.until(|_| false);
            let excluded = classes::named_in(names);
            let wide = self.widened(value);
            let is_excluded = self.code.is_in_classes(wide, excluded);
            value = self.code.poison_if(is_excluded, value);
        }
        // On a buffer's descriptor, `align` speaks of the access.
        if value.kind.element.address_space().is_some() && value.kind.element.bits() <= 64 {
            let is_by_reference = attributes.has_word("byref") || attributes.has_word("byval");
            let address = self.code.reinterpret(value, value.kind.as_ints(value.kind.element.bits()));
            if let Some(align @ 2..) = alignment(attributes).filter(|_| !is_by_reference) {
                let low_bits = self.code.with_constant("G_AND", address, align - 1);
                let is_misaligned = self.code.compare("ne", low_bits, 0);
                value = self.code.poison_if(is_misaligned, value);
            }
            if attributes.has_word("nonnull") {
                let is_null = self.code.compare("eq", address, 0);
                value = self.code.poison_if(is_null, value);
            }
        }
        value
    }

    /// Reads both ends of what `dereferenceable` covers, since a pass may then read any of it.
    pub fn touch_dereferenceable(&mut self, pointer: Reg, attributes: Tokens<'a>) -> Read<()> {
        let Some(Tokens([Symbol('('), Word(size), ..])) = attributes.after(Word("dereferenceable")) else {
            return Ok(());
        };
        for offset in [0, size.parse().unwrap_or(1_u64).saturating_sub(1)] {
            let address = self.offset(pointer, offset);
            self.load_part(address, Kind::int(8), Access::PLAIN)?;
        }
        Ok(())
    }

    pub fn within_metadata_range(&mut self, value: Reg, instruction: Tokens<'a>) -> Reg {
        let stated =
            instruction.after(Name('!', "range")).and_then(|_| *self.definition.ranges.get(&outline(instruction))?);
        stated.map_or(value, |range| self.within_range(value, range))
    }

    /// The range may wrap around, and leaves out its upper end.
    fn within_range(&mut self, value: Reg, (lower, upper): (i128, i128)) -> Reg {
        let above = self.code.with_constant("G_SUB", value, lower);
        let is_outside = self.code.compare("uge", above, upper.wrapping_sub(lower));
        self.code.poison_if(is_outside, value)
    }
}
