//! Operand layouts of vector ALU instructions.
//!
//! One [`Signature`] describes an operation; the explicit operands of each of its [`Form`]s follow from it.

use crate::dialect::Dialect;
pub use crate::field::Field;

/// How an instruction reads or writes an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Kind {
    Int(u32),
    Float(u32),
}

impl Kind {
    /// One bit of a lane mask.
    pub const BIT: Self = Self::Int(1);

    #[inline]
    pub fn bits(self) -> u32 {
        let (Self::Int(bits) | Self::Float(bits)) = self;
        bits
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::Float(_))
    }
}

/// The suffix of an opcode.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Form {
    E32,
    E64,
    Dpp,
    Sdwa,
    /// No suffix: the operation has one encoding.
    Bare,
    /// DPP on the long form.
    LongDpp,
}

impl Form {
    pub fn suffix(self) -> &'static str {
        match self {
            Self::E32 => "_e32",
            Self::E64 => "_e64",
            Self::Dpp => "_dpp",
            Self::Sdwa => "_sdwa",
            Self::Bare => "",
            Self::LongDpp => "_e64_dpp",
        }
    }

    /// Whether a source comes from another lane.
    pub fn is_dpp(self) -> bool {
        matches!(self, Self::Dpp | Self::LongDpp)
    }

    pub(crate) fn is_long(self) -> bool {
        matches!(self, Self::E64 | Self::LongDpp)
    }

    /// Splits an opcode into its operation and form.
    pub fn split(opcode: &str) -> (&str, Self) {
        [Self::E32, Self::E64, Self::LongDpp, Self::Dpp, Self::Sdwa]
            .into_iter()
            .find_map(|form| Some((opcode.strip_suffix(form.suffix())?, form)))
            .unwrap_or((opcode, Self::Bare))
    }
}

/// The family of encodings that an operation belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Encoding {
    /// VOP1, VOP2 or VOPC, which also have the long, DPP and SDWA forms.
    Short,
    Vop3,
    /// VOP3 whose source modifiers can pick the high half of a register.
    OpSel,
    /// VOP3P on two elements at once.
    Packed,
    /// VOP3P dot product of 16-bit elements.
    Dot,
    /// VOP3P dot product of bytes or nibbles.
    NarrowDot,
    /// VOP3P whose sources are each f32 or one half.
    Mix,
    /// Sources only, without a suffix: `V_MADAK_F32` and the compiler's pseudos.
    Plain,
}

/// Where an opcode has its 16-bit operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Halves {
    /// In whole registers, as up to gfx10.
    Unnamed,
    /// In registers of 16 bits. Up to LLVM 19, most opcodes of this name are really the next kind.
    True16,
    /// In whole registers, from gfx11 on.
    Fake16,
}

impl Halves {
    pub fn suffix(self) -> &'static str {
        match self {
            Self::Unnamed => "",
            Self::True16 => "_t16",
            Self::Fake16 => "_fake16",
        }
    }
}

/// The operands of an operation, and the modifiers that its long form takes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Signature {
    pub encoding: Encoding,
    /// For a packed operation, this and the sources are one element.
    pub result: Kind,
    /// A last source of [`Kind::BIT`] is a lane mask, which is VCC in the short forms.
    pub sources: Vec<Kind>,
    /// There is a second result, a lane mask.
    pub carry_out: bool,
    /// The last source is tied to the result.
    pub accumulates: bool,
    /// The lane mask source is VCC in every form.
    pub reads_vcc: bool,
    /// How many of the sources have a modifier operand in the long and DPP forms.
    pub modified_sources: usize,
    pub clamp: bool,
    pub omod: bool,
    pub halves: Halves,
    /// The compare's only result is EXEC.
    pub only_exec: bool,
    /// What follows the sources in the long form, where the encoding does not tell.
    pub(crate) tail: Option<&'static [Field]>,
    pub(crate) first_modified: usize,
}

impl Signature {
    /// A signature with the modifiers that operations of these kinds usually have.
    pub fn new(encoding: Encoding, result: Kind, sources: &[Kind]) -> Self {
        let reads_float = sources.first().is_some_and(|kind| kind.is_float());
        let always_modified = !matches!(encoding, Encoding::Short | Encoding::Vop3 | Encoding::Plain);
        let data_sources = sources.iter().filter(|&&kind| kind != Kind::BIT).count();
        Self {
            encoding,
            result,
            sources: sources.to_vec(),
            carry_out: false,
            accumulates: false,
            reads_vcc: false,
            modified_sources: if reads_float || always_modified { data_sources } else { 0 },
            clamp: reads_float || result.is_float() || always_modified,
            omod: result.is_float() || reads_float && result != Kind::BIT && !always_modified,
            halves: Halves::Unnamed,
            only_exec: false,
            tail: None,
            first_modified: 0,
        }
    }

    /// Those that gfx9 has.
    pub fn forms(&self) -> &'static [Form] {
        let wide = self.sources.iter().chain([&self.result]).any(|kind| kind.bits() > 32);
        match self.encoding {
            Encoding::Short if self.is_compare() && wide => &[Form::E32, Form::E64],
            Encoding::Short if self.is_compare() => &[Form::E32, Form::E64, Form::Sdwa],
            Encoding::Short if wide => &[Form::E32, Form::E64, Form::Dpp],
            Encoding::Short => &[Form::E32, Form::E64, Form::Dpp, Form::Sdwa],
            Encoding::Vop3 | Encoding::OpSel => &[Form::E64],
            _ => &[Form::Bare],
        }
    }

    pub fn is_compare(&self) -> bool {
        self.result == Kind::BIT
    }

    /// Whether a lane mask that the instruction writes is an explicit result, rather than VCC or EXEC.
    pub fn names_mask_result(&self, form: Form) -> bool {
        form.is_long() && self.carry_out
            || self.is_compare() && !self.only_exec && !matches!(form, Form::E32 | Form::Dpp)
    }

    /// Whether a lane mask that it reads is an explicit operand, rather than VCC.
    pub(crate) fn names_mask_source(&self, form: Form) -> bool {
        (form.is_long() || form == Form::Bare) && !self.reads_vcc
    }

    /// The explicit operands of a form, after its results.
    pub fn layout(&self, form: Form, dialect: Dialect) -> Vec<Field> {
        let explicit = self.sources.iter().filter(|&&kind| kind != Kind::BIT || self.names_mask_source(form)).count();
        let untied = explicit - usize::from(self.accumulates);
        let is_true16 = self.halves == Halves::True16 && dialect > Dialect::LLVM_19;
        let in_long_form = match is_true16 && matches!(self.encoding, Encoding::Short | Encoding::Vop3) {
            true => self.sources.iter().filter(|&&kind| kind != Kind::BIT).count(),
            false => self.modified_sources,
        };
        let has_only_op_sel =
            self.encoding == Encoding::OpSel && self.halves == Halves::Unnamed && !self.sources[0].is_float();
        let modified = match form {
            Form::E32 => 0,
            Form::Bare if self.encoding == Encoding::Plain => 0,
            Form::LongDpp if has_only_op_sel => 0,
            Form::E64 | Form::LongDpp | Form::Bare => in_long_form,
            Form::Dpp if self.encoding == Encoding::Short => in_long_form.min(untied),
            Form::Dpp => in_long_form,
            Form::Sdwa => untied,
        };
        let mut fields = Vec::with_capacity(16);
        if !self.is_compare() && (form == Form::LongDpp || form == Form::Dpp && !self.accumulates) {
            fields.push(Field::Old);
        }
        for source in 0..explicit {
            fields.extend((self.first_modified..modified).contains(&source).then_some(Field::Modifiers(source)));
            fields.push(Field::Source(source));
        }
        match form {
            Form::E32 => {}
            Form::Dpp if self.encoding == Encoding::Short => {}
            Form::Sdwa => fields.extend(self.sdwa_tail(untied)),
            Form::E64 | Form::LongDpp | Form::Dpp | Form::Bare => fields.extend(self.long_tail(dialect, is_true16)),
        }
        if form.is_dpp() {
            fields.extend([Field::DppControl, Field::RowMask, Field::BankMask, Field::BoundControl]);
        }
        fields
    }

    fn sdwa_tail(&self, sources: usize) -> Vec<Field> {
        // Only the source of a conversion from 8-bit floats can be selected.
        let widens_bytes = self.result.bits() == 64 || self.sources[0].bits() == 8;
        let mut fields = Vec::from_iter((!self.only_exec).then_some(Field::Clamp));
        fields.extend((self.result.is_float() && self.omod || widens_bytes).then_some(Field::Omod));
        if !self.is_compare() && !widens_bytes {
            fields.extend([Field::DstSel, Field::DstUnused]);
        }
        fields.extend((0..sources).map(Field::SourceSel));
        fields
    }

    fn long_tail(&self, dialect: Dialect, is_true16: bool) -> Vec<Field> {
        use Field::{Clamp, Old, Omod, Unused};
        let present = |fields: [(Field, bool); 3]| fields.into_iter().filter(|one| one.1).map(|one| one.0).collect();
        match self.encoding {
            _ if self.tail.is_some() => self.tail.unwrap_or_default().to_vec(),
            Encoding::Plain => vec![],
            Encoding::Short | Encoding::Vop3 => present([(Clamp, self.clamp), (Omod, self.omod), (Unused, is_true16)]),
            Encoding::OpSel => {
                present([(Clamp, self.clamp), (Omod, self.omod && dialect > Dialect::LLVM_15), (Unused, true)])
            }
            Encoding::NarrowDot if dialect >= Dialect::LLVM_22 => vec![Clamp, Unused, Unused],
            Encoding::Packed | Encoding::Dot | Encoding::NarrowDot => vec![Clamp, Unused, Unused, Unused, Unused],
            Encoding::Mix if self.result.bits() == 16 && !is_true16 => vec![Clamp, Old, Unused, Unused],
            Encoding::Mix => vec![Clamp, Unused, Unused],
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Field::*;
    use super::*;

    const F32: Kind = Kind::Float(32);
    const I32: Kind = Kind::Int(32);

    #[test]
    fn float_forms_have_modifiers_and_integer_forms_do_not() {
        let float = Signature::new(Encoding::Short, F32, &[F32, F32]);
        let integer = Signature::new(Encoding::Short, I32, &[I32, I32]);
        assert_eq!(
            float.layout(Form::E64, Dialect::LLVM_19),
            [Modifiers(0), Source(0), Modifiers(1), Source(1), Clamp, Omod]
        );
        assert_eq!(
            integer.layout(Form::Dpp, Dialect::LLVM_19),
            [Old, Source(0), Source(1), DppControl, RowMask, BankMask, BoundControl]
        );
    }

    #[test]
    fn a_carry_in_is_explicit_only_in_the_long_form() {
        let add = Signature::new(Encoding::Short, I32, &[I32, I32, Kind::BIT]);
        assert_eq!(add.layout(Form::E32, Dialect::LLVM_22), [Source(0), Source(1)]);
        assert_eq!(add.layout(Form::E64, Dialect::LLVM_22), [Source(0), Source(1), Source(2)]);
    }
}
