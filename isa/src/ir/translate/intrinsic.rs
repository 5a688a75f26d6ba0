//! Intrinsics. Most have a generic opcode, or a row under their own name.

use super::arithmetic::{is_bfloat, opcode_of};
use super::call::Site;
use super::code::{Reg, list};
use super::memory::Access;
use super::translator::Translator;
use crate::dialect::Dialect;
use crate::ir::CallingConvention;
use crate::ir::layout::Kind;
use crate::ir::untranslatable::{Read, expect, unsupported};
use crate::literal::FloatFormat::Half;
use crate::opcode::{Control, Descriptor, GenericMemoryOp, Operation, Unknown};
use crate::valu::Field;

/// Those whose opcode is `G_` and their name in capitals, with `_` for `.`.
const SAME_NAME: &str = "smax smin umax umin ctpop bswap bitreverse fshl fshr scmp ucmp fma lround llround \
    fptosi.sat fptoui.sat ptrmask trap debugtrap readcyclecounter readsteadycounter";
/// Those whose opcode is `G_F` and their name in capitals.
const FLOAT: &str = "sqrt floor ceil rint nearbyint minnum maxnum minimum maximum minimumnum maximumnum canonicalize \
    ldexp pow powi exp exp2 exp10 log log2 log10 sin cos";
const RENAMED: [(&str, &str); 17] = [
    ("trunc", "G_INTRINSIC_TRUNC"),
    ("round", "G_INTRINSIC_ROUND"),
    ("roundeven", "G_INTRINSIC_ROUNDEVEN"),
    ("lrint", "G_INTRINSIC_LRINT"),
    ("llrint", "G_INTRINSIC_LLRINT"),
    ("sadd.sat", "G_SADDSAT"),
    ("uadd.sat", "G_UADDSAT"),
    ("ssub.sat", "G_SSUBSAT"),
    ("usub.sat", "G_USUBSAT"),
    ("sshl.sat", "G_SSHLSAT"),
    ("ushl.sat", "G_USHLSAT"),
    ("experimental.constrained.fadd", "G_STRICT_FADD"),
    ("experimental.constrained.fsub", "G_STRICT_FSUB"),
    ("experimental.constrained.fmul", "G_STRICT_FMUL"),
    ("experimental.constrained.fma", "G_STRICT_FMA"),
    ("experimental.constrained.ldexp", "G_STRICT_FLDEXP"),
    ("experimental.constrained.fpext", "G_FPEXT"),
];
/// Those that do nothing to values or memory.
const HINTS: [&str; 12] = [
    "dbg.",
    "lifetime.",
    "invariant.end",
    "experimental.noalias.",
    "experimental.convergence.",
    "donothing",
    "sideeffect",
    "prefetch",
    "amdgcn.end.cf",
    "var.annotation",
    "fake.use",
    "pseudoprobe",
];
/// Each with the attribute by which a function says that it does without it.
const PRELOADED: [(&str, &str); 10] = [
    ("workitem.id.x", "workitem-id-x"),
    ("workitem.id.y", "workitem-id-y"),
    ("workitem.id.z", "workitem-id-z"),
    ("workgroup.id.x", "workgroup-id-x"),
    ("workgroup.id.y", "workgroup-id-y"),
    ("workgroup.id.z", "workgroup-id-z"),
    ("dispatch.ptr", "dispatch-ptr"),
    ("queue.ptr", "queue-ptr"),
    ("dispatch.id", "dispatch-id"),
    ("implicitarg.ptr", "implicitarg-ptr"),
];

/// A name without its last part, if that spells a type.
fn without_a_type(name: &str) -> Option<&str> {
    let (stem, last) = name.rsplit_once('.')?;
    let is_numbered =
        |letter: &str| last.strip_prefix(letter).is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
    (["i", "f", "bf", "v", "p"].into_iter().any(is_numbered) || last.starts_with("sl_") || last.starts_with("s_"))
        .then_some(stem)
}

fn generic_opcode(name: &str) -> Option<String> {
    let (is_in, capitals) =
        (|names: &str| names.split(' ').any(|one| one == name), name.to_uppercase().replace('.', "_"));
    match RENAMED.iter().find(|row| row.0 == name) {
        Some(&(_, opcode)) => Some(opcode.to_owned()),
        None if is_in(SAME_NAME) => Some(format!("G_{capitals}")),
        None => is_in(FLOAT).then(|| format!("G_F{capitals}")),
    }
}

impl<'a> Translator<'a> {
    pub fn intrinsic(&mut self, full_name: &str, site: &Site<'a>) -> Read<Vec<Reg>> {
        let spellings: Vec<_> =
            std::iter::successors(full_name.strip_prefix("llvm."), |name| without_a_type(name)).collect();
        let name = spellings.last().copied().unwrap_or_default();
        let operands: Vec<_> = site.arguments.iter().flat_map(|argument| &argument.value.parts).copied().collect();
        if HINTS.iter().any(|hint| name.starts_with(hint)) {
            return Ok(Vec::new());
        }
        if let Some(results) = self.structured_flow(name, &operands, &site.results) {
            return Ok(results);
        }
        if name == "amdgcn.dead" {
            return Ok(site.results.iter().map(|&kind| self.code.undefined(kind)).collect());
        }
        if name.starts_with("amdgcn.") {
            return self.target_intrinsic(full_name, &spellings, site);
        }
        let (flags, last) = (&site.flags, site.arguments.last().and_then(|argument| argument.literal));
        let result = match (name, &operands[..], &site.results[..]) {
            ("assume", &[condition], []) => {
                self.code.require(condition);
                return Ok(Vec::new());
            }
            ("memcpy" | "memcpy.inline" | "memmove" | "memset" | "memset.inline", &[to, from, length, _], []) => {
                let opcode = name.trim_end_matches(".inline").to_uppercase();
                let mut accesses = vec![Access::PLAIN.operand("store", Kind::int(8), to)];
                if opcode != "MEMSET" {
                    accesses.push(Access::PLAIN.operand("load", Kind::int(8), from));
                }
                return Ok(self
                    .code
                    .define_all([], format_args!("G_{opcode} {to}, {from}, {length}, 0 :: {}", list(accesses))));
            }
            (_, &[a, b], &[sum, flag]) if name.ends_with(".with.overflow") => {
                let opcode = name.trim_end_matches(".with.overflow").to_uppercase();
                return Ok(self.code.define_all([sum, flag], format_args!("G_{opcode}O {a}, {b}")));
            }
            ("frexp", &[value], &[fraction, exponent]) if !is_bfloat(value) => {
                return Ok(self.code.define_all([fraction, exponent], format_args!("{flags}G_FFREXP {value}")));
            }
            (
                "expect"
                | "expect.with.probability"
                | "launder.invariant.group"
                | "strip.invariant.group"
                | "arithmetic.fence"
                | "ssa.copy",
                &[value, ..],
                [_],
            ) => value,
            ("convert.from.fp16", &[bits], &[kind]) => {
                self.cast("fpext", flags, bits.seen_as(Kind::float(Half)), kind)?
            }
            ("convert.to.fp16", &[value], &[kind]) => {
                self.cast("fptrunc", flags, value, Kind::float(Half))?.seen_as(kind)
            }
            ("experimental.constrained.fptrunc", &[value], &[kind]) => self.cast("fptrunc", flags, value, kind)?,
            ("invariant.start", _, &[token]) => self.code.undefined(token),
            ("fabs" | "copysign", [_, ..], [_]) => {
                self.on_bits(flags, if name == "fabs" { "G_FABS" } else { "G_FCOPYSIGN" }, &operands)
            }
            ("ctlz" | "cttz", &[value, _], &[kind]) => {
                let suffix = if last == Some(0) { "" } else { "_ZERO_UNDEF" };
                self.code.define(kind, format_args!("G_{}{suffix} {value}", name.to_uppercase()))
            }
            ("abs", &[value, _], &[kind]) => {
                let size = self.code.define(kind, format_args!("G_ABS {value}"));
                if last == Some(0) {
                    size
                } else {
                    let overflows = self.code.compare("slt", size, 0);
                    self.code.poison_if(overflows, size)
                }
            }
            ("is.fpclass", &[value, _], &[kind]) => {
                let value = self.widened(value);
                self.code.define(kind, format_args!("G_IS_FPCLASS {value}, {}", last.unwrap_or(0)))
            }
            ("vector.insert" | "vector.extract", &[whole, .., _], &[kind]) => {
                let (mut elements, start) = (self.code.elements(whole), last.unwrap_or(-1) as usize);
                let new = operands.get(1).filter(|_| name == "vector.insert").map(|&part| self.code.elements(part));
                let length = new.as_ref().map_or(kind.length as usize, Vec::len);
                let part = expect(elements.get_mut(start..start.saturating_add(length)), "an index within the vector")?;
                match new {
                    Some(new) => {
                        part.copy_from_slice(&new);
                        self.code.vector(&elements)
                    }
                    None => self.code.vector(part),
                }
            }
            // It may or may not be fused.
            ("fmuladd", &[a, b, c], &[kind]) => {
                let product = self.arithmetic(&format!("{flags}contract G_FMUL"), kind, &[a, b]);
                self.arithmetic(&format!("{flags}contract G_FADD"), kind, &[product, c])
            }
            (_, &[.., vector], &[kind]) if name.starts_with("vector.reduce.") => {
                let opcode = format!("{flags}{}", opcode_of(name.trim_start_matches("vector.reduce.")));
                let all = [&operands[..operands.len() - 1], &self.code.elements(vector)].concat();
                all[1..].iter().fold(all[0], |so_far, &next| self.arithmetic(&opcode, kind, &[so_far, next]))
            }
            (_, _, results) => match (generic_opcode(name), results) {
                (Some(opcode), &[kind]) => self.arithmetic(&format!("{flags}{opcode}"), kind, &operands),
                (Some(opcode), []) => return Ok(self.code.define_all([], opcode)),
                _ => return unsupported(format!("llvm.{name}")),
            },
        };
        Ok(vec![result])
    }

    /// To a lane, the masks that these pass about say only whether it is in them.
    fn structured_flow(&mut self, name: &str, operands: &[Reg], results: &[Kind]) -> Option<Vec<Reg>> {
        let code = &mut self.code;
        let (enters, mask) = match (name, operands, results) {
            ("amdgcn.if", &[condition], &[_, mask]) => (condition, mask),
            ("amdgcn.else", &[skipped], &[_, mask]) => (code.compare("ne", skipped, 0), mask),
            ("amdgcn.loop", &[finished], [_]) => return Some(vec![code.compare("ne", finished, 0)]),
            ("amdgcn.if.break", &[leaves, finished], [_]) => {
                let leaves = code.resize(leaves, finished.kind.bits(), "G_ZEXT");
                return Some(vec![code.binary("G_OR", leaves, finished)]);
            }
            _ => return None,
        };
        let skips = code.not(enters);
        Some(vec![enters, code.resize(skips, mask.bits(), "G_ZEXT")])
    }

    /// Whether LLVM says that a convergent operation here is run by just the lanes that are active. Tokens other than the
    /// function's own leave that open, or tie it to one round of a loop.
    fn knows_its_peers(&self, site: &Site<'a>) -> bool {
        let has_other_tokens =
            || ["convergence.anchor", "convergence.loop"].iter().any(|name| self.definition.text.contains(name));
        !(self.is_in_irreducible_loop || site.has_token && has_other_tokens())
    }

    fn lacks_preloaded(&self, name: &str) -> bool {
        let row = PRELOADED.iter().find(|row| name.strip_prefix("amdgcn.") == Some(row.0));
        row.is_some_and(|&(_, value)| match self.signature.convention {
            CallingConvention::Shader(_) if value.starts_with("workitem") => true,
            // A kernel always gets these, and LLVM 15 says of each that it does without.
            CallingConvention::Kernel if value.ends_with("-x") => false,
            _ => self.signature.does_without(value),
        })
    }

    /// `spellings` are the name with ever fewer of its types.
    fn target_intrinsic(&mut self, full_name: &str, spellings: &[&str], site: &Site<'a>) -> Read<Vec<Reg>> {
        let rows = spellings.iter().filter_map(|&name| Some((name, Descriptor::of("G_INTRINSIC", Some(name))?)));
        let is_known = |row: &(&str, &Descriptor)| !matches!(row.1.operation, Operation::Unknown(_));
        // In the names of the others, what looks like a type is not one.
        let mut unknown =
            rows.clone().filter(|row| matches!(row.1.operation, Operation::Unknown(Unknown::Image | Unknown::Effect)));
        let Some((name, row)) = rows.clone().find(is_known).or(unknown.next_back()).or(rows.clone().next()) else {
            return unsupported(spellings.last().copied().unwrap_or_default());
        };
        if matches!(row.operation, Operation::CrossLane(_)) && !self.knows_its_peers(site) {
            return Ok(site.results.iter().map(|&kind| self.code.undefined(kind)).collect());
        }
        if self.lacks_preloaded(name) {
            return Ok(site.results.iter().map(|&kind| self.code.poison(kind)).collect());
        }
        let fields = row.layout_of_length(site.arguments.len(), Some(self.setting.dialect.unwrap_or(Dialect::LLVM_22)));
        let declared = self.setting.module.function(full_name).map_or(&[][..], |declared| &declared.parameters);
        let takes_immediate = |position: usize| match fields.as_ref().filter(|_| is_known(&(name, row))) {
            _ if row.operation == Operation::Control(Control::InitExec) => true,
            Some(fields) => fields.get(position).is_some_and(|&field| !is_typed(field)),
            None => declared.get(position).is_some_and(|parameter| parameter.is_immediate),
        };
        let mut operands = vec![format!("intrinsic(@llvm.{name})")];
        for (position, argument) in site.arguments.iter().enumerate() {
            match argument.literal.filter(|_| takes_immediate(position)) {
                Some(literal) => operands.push(literal.to_string()),
                None => operands.extend(argument.value.parts.iter().map(Reg::to_string)),
            }
        }
        let mut text = format!("{}G_INTRINSIC {}", site.flags, list(operands));
        let pointer = site.arguments.first().and_then(|first| first.value.parts.first());
        if let (Operation::GenericMemory(GenericMemoryOp::Atomic(_)), Some(&pointer), &[kind]) =
            (row.operation, pointer, &site.results[..])
        {
            text = format!("{text} :: {}", Access::naturally_aligned(kind).operand("load store", kind, pointer));
        }
        Ok(self.code.define_all(site.results.iter().copied(), text))
    }
}

/// Whether a handler may ask for the operand's type, which an immediate lacks.
fn is_typed(field: Field) -> bool {
    use Field::*;
    matches!(
        field,
        Source(_)
            | Old
            | Inactive
            | Data
            | SecondData
            | Expected
            | Condition
            | Mask
            | Address
            | Base
            | Resource
            | Sparsity
    )
}
