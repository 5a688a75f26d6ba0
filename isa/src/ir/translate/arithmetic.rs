//! Arithmetic and casts. Generic MIR has no bfloat, so that is computed as a float and rounded.

use super::buffer::{RESOURCE, is_fat};
use super::classes;
use super::code::{Reg, list};
use super::translator::Translator;
use crate::ir::layout::Kind;
use crate::ir::untranslatable::{Read, ensure, unsupported};
use crate::literal::FloatFormat::{BFloat, Single};

pub(super) fn is_bfloat(value: Reg) -> bool {
    value.kind.float == Some(BFloat)
}

/// The generic opcode for an operation as `atomicrmw` and the reductions name it.
pub(super) fn opcode_of(operation: &str) -> String {
    match operation.to_uppercase().as_str() {
        extreme @ ("FMIN" | "FMAX") => format!("G_{extreme}NUM"),
        other => format!("G_{other}"),
    }
}

impl Translator<'_> {
    /// `opcode` may have flags before it, and operands that are not registers after it.
    pub fn arithmetic(&mut self, opcode: &str, result: Kind, operands: &[Reg]) -> Reg {
        let widened = Vec::from_iter(operands.iter().map(|&operand| self.widened(operand)));
        let text = format!("{opcode} {}", list(&widened));
        if result.float != Some(BFloat) {
            return self.code.define(result, text);
        }
        let wide = self.code.define(Kind::float(Single).times(result.length), text);
        let mut rounded = self.rounded(opcode, wide);
        // A signalling NaN may be passed on as it is.
        for operand in widened.into_iter().filter(|operand| operand.kind == wide.kind) {
            let signals = self.code.is_in_classes(operand, classes::SIGNALLING_NAN);
            let anything = self.code.undefined(result);
            rounded = self.code.select(signals, anything, rounded);
        }
        rounded
    }

    /// As any operation may leave a float, in a mode that flushes denormals.
    fn perhaps_flushed(&mut self, value: Reg) -> Reg {
        self.code.with_constant("G_FMUL", value, 1_f32.to_bits())
    }

    /// Flags that let operations be fused or regrouped also let this rounding be left out.
    fn rounded(&mut self, flags: &str, wide: Reg) -> Reg {
        let result = self.narrowed(wide);
        if !flags.contains("contract") && !flags.contains("reassoc") {
            return result;
        }
        // A value from 2 up is scaled down meanwhile, so that nothing overflows.
        let own = self.widened(result);
        let top_of_exponent = self.code.with_constant("G_AND", own, 1 << 30);
        let is_large = self.code.compare("ne", top_of_exponent, 0);
        let scaled = self.times_if(is_large, own, 2_f32.powi(-32));
        let loose = self.within_a_rounding(scaled);
        let loose = self.times_if(is_large, loose, 2_f32.powi(32));
        self.narrowed(loose)
    }

    fn times_if(&mut self, condition: Reg, value: Reg, factor: f32) -> Reg {
        let product = self.code.with_constant("G_FMUL", value, factor.to_bits());
        self.code.select(condition, product, value)
    }

    /// Adding and taking away 2^15 times itself is exact, and has the tolerance of a float that is so much larger.
    fn within_a_rounding(&mut self, value: Reg) -> Reg {
        let large = self.code.with_constant("G_FMUL", value, 32768_f32.to_bits());
        let sum = self.code.binary("G_FADD", large, value);
        let loose = self.code.binary("contract G_FSUB", sum, large);
        let is_normal = self.code.is_in_classes(sum, classes::NORMAL);
        self.code.select(is_normal, loose, value)
    }

    /// For an operation on the sign alone, which must keep a NaN's other bits.
    pub fn on_bits(&mut self, flags: &str, opcode: &str, operands: &[Reg]) -> Reg {
        let widened = Vec::from_iter(operands.iter().map(|&operand| self.widened(operand)));
        let result = self.code.define(widened[0].kind, format_args!("{flags}{opcode} {}", list(&widened)));
        if !is_bfloat(operands[0]) {
            return result;
        }
        let high = self.code.with_constant("G_LSHR", result, 16);
        self.code.resize(high, 16, "G_ZEXT").seen_as(operands[0].kind)
    }

    /// Holds a float that is only passed on to these flags and to the function's. Two negations leave its bits alone.
    pub fn under_fast_math(&mut self, flags: &str, value: Reg) -> Reg {
        let implied = [("no-nans-fp-math", "nnan "), ("no-infs-fp-math", "ninf "), ("no-signed-zeros-fp-math", "nsz ")];
        let implied = implied.into_iter().filter(|(attribute, _)| self.signature.turns_on(attribute));
        let flags = &(implied.map(|(_, flag)| flag).collect::<String>() + flags);
        if value.kind.float.is_none() || flags.is_empty() {
            return value;
        }
        let negated = self.on_bits(flags, "G_FNEG", &[value]);
        self.on_bits("", "G_FNEG", &[negated])
    }

    pub fn widened(&mut self, value: Reg) -> Reg {
        if !is_bfloat(value) {
            return value;
        }
        let wide = self.code.resize(value, 32, "G_ZEXT");
        self.code.with_constant("G_SHL", wide, 16).seen_as(Kind::float(Single).times(value.kind.length))
    }

    /// Rounds to nearest even. A NaN is quiet, with any sign and payload.
    fn narrowed(&mut self, wide: Reg) -> Reg {
        let (code, length) = (&mut self.code, wide.kind.length);
        let high = code.with_constant("G_LSHR", wide, 16);
        let is_odd = code.with_constant("G_AND", high, 1);
        let bias = code.with_constant("G_ADD", is_odd, 0x7fff);
        let sum = code.binary("G_ADD", wide, bias);
        let rounded = code.with_constant("G_LSHR", sum, 16);
        let anything = code.undefined(wide.kind);
        let nan = code.with_constant("G_OR", anything, 0x7fc0);
        let is_nan = code.define(wide.kind.as_ints(1), format_args!("G_FCMP floatpred(uno), {wide}, {wide}"));
        let result = code.select(is_nan, nan, rounded);
        code.resize(result, 16, "G_ZEXT").seen_as(Kind::float(BFloat).times(length))
    }

    pub fn cast(&mut self, opcode: &str, flags: &str, value: Reg, kind: Kind) -> Read<Reg> {
        let (from, to) = (value.kind, kind);
        let fits = if opcode == "bitcast" { from.bits() == to.bits() } else { from.length == to.length };
        ensure(fits, "types of the same size")?;
        let generic = format!("{flags}G_{}", opcode.to_uppercase());
        let is_fp128 = |kind: Kind| kind.float.is_none() && kind.element.bits() == 128;
        Ok(match opcode {
            "bitcast" => self.code.reinterpret(value, to),
            "addrspacecast" if from.element.address_space() == Some(RESOURCE) && is_fat(to) => {
                let resource = self.code.reinterpret(value, from.as_ints(128));
                let both = self.code.resize(resource, 160, "G_ZEXT");
                self.code.reinterpret(both, to)
            }
            _ if is_fat(from) || is_fat(to) => return unsupported(format!("{opcode} of a fat pointer")),
            "addrspacecast" => self.code.define(to, format_args!("G_ADDRSPACE_CAST {value}")),
            "ptrtoint" | "ptrtoaddr" | "inttoptr" => {
                let bits = self.code.reinterpret(value, from.as_ints(from.element.bits()));
                let resized = self.code.resize(bits, to.element.bits(), "G_ZEXT");
                self.code.reinterpret(resized, to)
            }
            _ if opcode.starts_with("fp") && is_fp128(from)
                || opcode.contains("fp") && !opcode.starts_with("fpto") && is_fp128(to) =>
            {
                return unsupported("fp128");
            }
            "fpext" if is_bfloat(value) && to.float == Some(Single) => {
                let wide = self.widened(value);
                self.perhaps_flushed(wide)
            }
            "fptrunc" if to.float == Some(BFloat) && from.float == Some(Single) => {
                let value = self.perhaps_flushed(value);
                self.rounded(flags, value)
            }
            // Going through a float would round twice.
            _ if to.float == Some(BFloat) && from.element.bits() > 24 => {
                return unsupported(format!("{opcode} from {} bits to bfloat", from.element.bits()));
            }
            _ => self.arithmetic(&generic, to, &[value]),
        })
    }
}
