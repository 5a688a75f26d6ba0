//! Control flow of any shape, and calls.
//!
//! A few *carried* values pass through a PHI in every block of a region, so any block may lead to any other. An edge
//! that goes back is taken only while one of them, the fuel, lasts.

use super::ty::{I1, I32, Value};
use super::writer::{Kind, Writer, list};
use crate::fuzz::generate::dice::Dice;

/// An edge, with the carried values at its start.
struct Edge {
    from: String,
    to: usize,
    values: Vec<Value>,
}

impl Writer {
    pub fn control_flow(&mut self) {
        self.depth = 1;
        let mut types = vec![I32];
        types.extend((0..self.dice.between(1..=3)).map(|_| if self.dice.percent(25) { I1 } else { self.dice.ty() }));
        let mut carried = vec![self.below(I32, 8)];
        carried.extend(types[1..].iter().map(|&ty| self.operand(ty)));
        let labels: Vec<_> = (0..self.dice.between(2..=5)).map(|_| self.fresh("bb")).collect();
        let (mut edges, mut phis) = (Vec::new(), Vec::new());
        self.leave_block(&labels, 0, carried, &mut edges);
        for (position, label) in labels.iter().enumerate() {
            let is_last = position + 1 == labels.len();
            let depth = self.scope.len();
            (self.block, self.is_in_branch) = (label.clone(), !is_last);
            self.lines.push(format!("{label}:"));
            phis.push(self.lines.len());
            let mut carried: Vec<_> = types.iter().map(|&ty| self.define(ty, "phi")).collect();
            self.used(carried[0].clone());
            if !is_last {
                self.inside_block(&mut carried);
                self.leave_block(&labels, position + 1, carried, &mut edges);
                self.scope.truncate(depth);
            }
        }
        for (position, first) in phis.into_iter().enumerate() {
            for (index, ty) in types.iter().enumerate() {
                let entries = edges
                    .iter()
                    .filter(|edge| edge.to == position)
                    .map(|edge| format!("[ {}, %{} ]", edge.values[index].text, edge.from));
                self.lines[first + index] += &format!(" {ty} {}", list(entries));
            }
        }
    }

    fn inside_block(&mut self, carried: &mut [Value]) {
        carried[0] = self.binary("sub", &carried[0].clone(), &Value::number(I32, 1));
        for value in &mut carried[1..] {
            self.depth = self.dice.between(1..=2);
            match self.dice.below(10) {
                0..6 => *value = self.compute(value.ty),
                6 => *value = self.dice.constant(value.ty),
                _ => {}
            }
        }
        if self.kind == Kind::Kernel && self.dice.percent(25) {
            self.store_own(&carried[1]);
        }
    }

    /// Goes on to the block `next`, and mostly to another too.
    fn leave_block(&mut self, labels: &[String], next: usize, values: Vec<Value>, edges: &mut Vec<Edge>) {
        self.depth = 1;
        let mut targets = vec![next];
        let later = |dice: &Dice| dice.between(next as u32..=labels.len() as u32 - 1) as usize;
        let line = match self.dice.below(10) {
            0..4 if next > 0 => {
                targets.push(self.dice.below(next as u32) as usize);
                let mut again = self.part(I1, format_args!("icmp sgt {}, 0", values[0]));
                if self.dice.percent(50) {
                    let other = self.condition();
                    again = self.part(I1, format_args!("and {again}, {}", other.text));
                }
                format!("br {again}, label %{}, label %{}", labels[targets[1]], labels[next])
            }
            0..8 => {
                targets.push(later(&self.dice));
                format!("br {}, label %{}, label %{}", self.condition(), labels[targets[1]], labels[next])
            }
            8 => {
                targets.extend([later(&self.dice), later(&self.dice)]);
                let chosen = self.below(I32, 4);
                let cases: String =
                    (1..3).map(|case| format!(" i32 {case}, label %{}", labels[targets[case]])).collect();
                format!("switch {chosen}, label %{} [{cases} ]", labels[next])
            }
            _ => format!("br label %{}", labels[next]),
        };
        self.lines.push(line);
        edges.extend(targets.into_iter().map(|to| Edge { from: self.block.clone(), to, values: values.clone() }));
    }

    /// One that is not poison.
    fn condition(&mut self) -> Value {
        let (a, b) = (self.input(I32), self.operand(I32));
        let known = self
            .scope
            .iter()
            .rev()
            .take(4)
            .map(|known| known.0.clone())
            .find(|value| value.ty == I1)
            .filter(|_| self.dice.percent(60));
        let condition = known.unwrap_or_else(|| self.comparison(&a, &b));
        let condition = self.used(condition);
        self.part(I1, format_args!("freeze {condition}"))
    }

    pub fn call_helper(&mut self) {
        let (name, ty) = (self.fresh(&format!("{}.helper", self.name)), self.dice.ty());
        let ty = ty.as_passed().unwrap_or(ty);
        let mut helper = Self::new(&name, Kind::Helper, self.target, self.dialect, Dice::new(self.dice.bits()));
        // A callee must have its caller's float mode.
        helper.attributes = self
            .attributes
            .iter()
            .copied()
            .filter(|attribute| attribute.contains("denormal"))
            .chain(["noinline"])
            .collect();
        (helper.depth, helper.is_in_branch) = (2, true);
        let result = helper.compute(ty);
        helper.scope = vec![(result, false)];
        let types: Vec<_> = helper.parameters.iter().map(|parameter| parameter.0.ty).collect();
        self.program.append(helper.finish());
        self.depth = 1;
        let arguments = list(Vec::from_iter(types.into_iter().map(|ty| self.operand(ty))));
        self.define(ty, format_args!("call {ty} @{name}({arguments})"));
    }
}
