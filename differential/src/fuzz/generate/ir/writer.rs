//! A function as it is written: its arguments, the values in scope, and its results.

use std::fmt::Display;

use wavecheck_isa::{Dialect, Target};

use super::program::IrProgram;
use super::ty::{I32, Ty, Value};
use crate::fuzz::generate::dice::Dice;

/// More would be returned in memory.
const MOST_RETURNED_DWORDS: u32 = 30;
/// A kernel has two waves on most processors.
pub(super) const WORK_ITEMS: u32 = 128;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Function,
    Kernel,
    /// One that generated code calls.
    Helper,
}

pub(super) struct Writer {
    pub dice: Dice,
    pub name: String,
    pub kind: Kind,
    pub target: Target,
    pub dialect: Dialect,
    pub program: IrProgram,
    pub parameters: Vec<(Value, &'static str)>,
    /// The lines that open the entry block.
    pub opening: Vec<String>,
    pub lines: Vec<String>,
    /// The label of the block being written.
    pub block: String,
    /// Each with whether it has been used.
    pub scope: Vec<(Value, bool)>,
    /// Whether lanes may have parted, so that an operation across lanes would have no one meaning.
    pub is_in_branch: bool,
    /// How much deeper the current tree may get.
    pub depth: u32,
    /// How deep that of a step may be.
    pub deepest: u32,
    /// Whether most new inputs are the same in all lanes, so that the scalar unit works on them.
    pub is_uniform: bool,
    pub attributes: Vec<&'static str>,
    names: u32,
}

impl Writer {
    pub fn new(name: &str, kind: Kind, target: Target, dialect: Dialect, dice: Dice) -> Self {
        let flushes = [
            r#""denormal-fp-math-f32"="preserve-sign,preserve-sign""#,
            r#""denormal-fp-math"="preserve-sign,preserve-sign""#,
        ];
        let attributes = flushes.into_iter().filter(|_| kind != Kind::Helper && dice.percent(10)).collect();
        let (is_uniform, program, block) = (dice.percent(35), IrProgram::default(), "entry".to_owned());
        Self {
            dice,
            name: name.to_owned(),
            kind,
            target,
            dialect,
            program,
            parameters: Vec::new(),
            opening: Vec::new(),
            lines: Vec::new(),
            block,
            scope: Vec::new(),
            is_in_branch: false,
            depth: 0,
            deepest: 0,
            is_uniform,
            attributes,
            names: 0,
        }
    }

    /// Writes one construct, and leaves its result unused.
    pub fn step(&mut self) {
        self.depth = self.dice.weighted(&[(1, 2), (2, 5), (3, 4), (4, 1)]).min(self.deepest);
        // A step that has shrunk writes nothing that takes many lines.
        let is_plain = self.is_in_branch || self.deepest == 0 || self.kind == Kind::Helper;
        let other = |weight| if is_plain { 0 } else { weight };
        type Construct = fn(&mut Writer);
        let constructs: [(Construct, u32); 8] = [
            (Self::tree, 70),
            (Self::scratch, 4),
            (Self::global_memory, 4),
            (Self::atomic, 2),
            (Self::control_flow, other(9)),
            (Self::through_lds, other(2)),
            (Self::call_helper, other(2)),
            (Self::pressure, other(1)),
        ];
        self.dice.weighted(&constructs)(self);
    }

    pub fn tree(&mut self) {
        let recent = self.scope.last().map(|last| last.0.ty).filter(|_| self.dice.percent(40));
        self.compute(recent.unwrap_or_else(|| self.dice.ty()));
    }

    pub fn fresh(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    /// Gives the name of a result that stays out of the scope, such as an address.
    pub fn temporary(&mut self, code: impl Display) -> String {
        let name = self.fresh("%t");
        self.lines.push(format!("{name} = {code}"));
        name
    }

    pub fn define(&mut self, ty: Ty, code: impl Display) -> Value {
        let value = Value { ty, text: self.temporary(code) };
        self.scope.push((value.clone(), false));
        value
    }

    pub fn used(&mut self, value: Value) -> Value {
        self.scope.iter_mut().filter(|known| known.0 == value).for_each(|known| known.1 = true);
        value
    }

    /// Defines a part of a larger construct.
    pub fn part(&mut self, ty: Ty, code: impl Display) -> Value {
        let value = self.define(ty, code);
        self.used(value)
    }

    /// A new result of this type.
    pub fn compute(&mut self, ty: Ty) -> Value {
        let depth = self.depth;
        self.depth = depth.saturating_sub(1);
        let special = match self.dice.below(100) {
            0..10 => self.target_intrinsic(ty),
            10..14 => self.across_lanes(ty),
            14..22 => self.rearranged(ty),
            22..32 => Some(self.select(ty)),
            _ => None,
        };
        let value = special.unwrap_or_else(|| if ty.is_float() { self.float(ty) } else { self.integer(ty) });
        self.depth = depth;
        value
    }

    /// A value that is not a constant.
    pub fn variable(&mut self, ty: Ty) -> Value {
        let known: Vec<_> = self
            .scope
            .iter()
            .map(|known| &known.0)
            .chain(self.parameters.iter().map(|one| &one.0))
            .filter(|one| one.ty == ty)
            .collect();
        let value = match self.dice.recent(&known).cloned() {
            _ if self.depth > 0 && self.dice.percent(60) => self.compute(ty),
            Some(value) if self.dice.percent(45) => value,
            _ => self.input(ty),
        };
        self.used(value)
    }

    pub fn operand(&mut self, ty: Ty) -> Value {
        if self.dice.percent(40) { self.dice.constant(ty) } else { self.variable(ty) }
    }

    /// The first is not a constant.
    pub fn operands(&mut self, ty: Ty, count: usize) -> Vec<Value> {
        (0..count).map(|position| if position == 0 { self.variable(ty) } else { self.operand(ty) }).collect()
    }

    pub fn input(&mut self, ty: Ty) -> Value {
        let is_uniform = self.dice.percent(if self.is_uniform { 90 } else { 12 });
        // Nothing says what pads such a vector in the kernarg segment.
        let is_padded = ty.length > 1 && !ty.width().is_multiple_of(8);
        if self.kind == Kind::Kernel && (!is_uniform || is_padded) {
            return self.load_own(ty);
        }
        if let Some(wide) = ty.as_passed().filter(|_| self.kind != Kind::Kernel) {
            let whole = self.input(wide);
            return Value { ty, text: self.temporary(format_args!("trunc {whole} to {ty}")) };
        }
        let scalars = self.parameters.iter().filter(|one| one.1 == "inreg ").map(|one| one.0.ty.dwords());
        let is_in_scalars = is_uniform
            && self.kind == Kind::Function
            && self.dialect >= Dialect::LLVM_19
            && ty.width() > 1
            && scalars.sum::<u32>() + ty.dwords() <= 12;
        let may_extend = self.kind == Kind::Function && !ty.is_float() && ty.length == 1 && ty.width() < 32;
        let attribute = if is_in_scalars {
            "inreg "
        } else if may_extend {
            self.dice.pick(&["", "", "zeroext ", "signext "])
        } else {
            ""
        };
        let value = Value { ty, text: self.fresh("%a") };
        self.parameters.push((value.clone(), attribute));
        value
    }

    /// The text of a call of an intrinsic, which is declared too. The name has no `llvm.`.
    pub fn call(&mut self, result: impl Display, name: &str, arguments: &[Value]) -> String {
        let types = list(arguments.iter().map(|argument| argument.ty));
        self.program.declarations.insert(format!("declare {result} @llvm.{name}({types})"));
        format!("{result} @llvm.{name}({})", list(arguments))
    }

    /// Of one that has the result's type in its name.
    pub fn overloaded(&mut self, ty: Ty, flags: &str, name: &str, arguments: &[Value]) -> Value {
        let call = self.call(ty, &format!("{name}.{}", ty.suffix()), arguments);
        self.define(ty, format_args!("call {flags}{call}"))
    }

    /// The number of the work-item, in a kernel.
    pub fn work_item(&mut self) -> Value {
        if !self.opening.iter().any(|line| line.starts_with("%item ")) {
            let call = self.call(I32, "amdgcn.workitem.id.x", &[]);
            self.opening.insert(0, format!("%item = call {call}"));
        }
        Value { ty: I32, text: "%item".to_owned() }
    }

    pub fn finish(mut self) -> IrProgram {
        let unused = self.scope.drain(..).filter(|(_, is_used)| !is_used);
        let results: Vec<_> = unused.map(|(value, _)| value).collect();
        let (prefix, suffix) = match self.kind {
            Kind::Kernel => {
                results.iter().for_each(|result| self.store_own(result));
                self.lines.push("ret void".to_owned());
                self.program.declarations.insert(format!("!0 = !{{i32 {WORK_ITEMS}, i32 1, i32 1}}"));
                ("amdgpu_kernel void".to_owned(), " !reqd_work_group_size !0")
            }
            _ => (self.give_back(results), ""),
        };
        let pointers = ["ptr addrspace(1) %in", "ptr addrspace(1) %out"]
            .into_iter()
            .filter(|_| self.kind == Kind::Kernel)
            .map(str::to_owned);
        let parameters =
            self.parameters.iter().map(|(value, attribute)| format!("{} {attribute}{}", value.ty, value.text));
        let attributes: String = self.attributes.iter().flat_map(|attribute| [" ", attribute]).collect();
        let mut text = format!(
            "define {prefix} @{}({}){attributes}{suffix} {{\nentry:\n",
            self.name,
            list(pointers.chain(parameters))
        );
        for line in self.opening.iter().chain(&self.lines).filter(|line| !line.is_empty()) {
            text.extend([if line.ends_with(':') { "" } else { "  " }, line, "\n"]);
        }
        self.program.functions.extend([&text, "}\n\n"]);
        self.program
    }

    /// Returns as many of the values as fit, and gives the type.
    fn give_back(&mut self, mut results: Vec<Value>) -> String {
        for result in &mut results {
            if let Some(ty) = result.ty.as_passed() {
                *result = Value { ty, text: self.temporary(format_args!("zext {result} to {ty}")) };
            }
        }
        let mut dwords = 0;
        results.reverse();
        results.retain(|result| {
            dwords += result.ty.dwords();
            dwords <= MOST_RETURNED_DWORDS
        });
        let (ty, value) = match &results[..] {
            [] => ("void".to_owned(), String::new()),
            [only] => (only.ty.to_string(), only.text.clone()),
            _ => {
                let ty = format!("{{ {} }}", list(results.iter().map(|result| result.ty)));
                let insert = |whole, (index, result)| {
                    self.temporary(format_args!("insertvalue {ty} {whole}, {result}, {index}"))
                };
                let whole = results.iter().enumerate().fold("poison".to_owned(), insert);
                (ty, whole)
            }
        };
        self.lines.push(format!("ret {ty} {value}"));
        ty
    }
}

pub(super) fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    Vec::from_iter(items.into_iter().map(|item| item.to_string())).join(", ")
}
