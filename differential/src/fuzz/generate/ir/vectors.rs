//! Values taken apart, put together, and seen as another type.

use super::ty::{I32, Ty, Value};
use super::writer::{Writer, list};

impl Writer {
    pub fn rearranged(&mut self, ty: Ty) -> Option<Value> {
        let other_length = self.dice.pick(&[2, 2, 3, 4, 4, 8]);
        Some(match (self.dice.below(10), ty.length) {
            _ if ty.width() > 64 => return None,
            (0..4, _) => return self.reinterpreted(ty),
            (4..8, 1) => {
                let (vector, index) = (self.variable(ty.times(other_length)), self.below(I32, other_length));
                self.define(ty, format_args!("extractelement {vector}, {index}"))
            }
            (_, 1) if !ty.is_float() => {
                let name = self.dice.pick(&["add", "mul", "and", "or", "xor", "smin", "smax", "umin", "umax"]);
                let vector = self.variable(ty.times(other_length));
                let call = self.call(ty, &format!("vector.reduce.{name}.{}", vector.ty.suffix()), &[vector]);
                self.define(ty, format_args!("call {call}"))
            }
            (_, 1) => return None,
            (4..7, length) => {
                let (vector, element, index) = (self.operand(ty), self.operand(ty.times(1)), self.below(I32, length));
                self.define(ty, format_args!("insertelement {vector}, {element}, {index}"))
            }
            (_, length) => {
                let from = ty.times(self.dice.pick(&[length, other_length]));
                let (first, second) = (self.variable(from), self.operand(from));
                let mask = list((0..length).map(|_| format!("i32 {}", self.dice.below(2 * from.length))));
                self.define(ty, format_args!("shufflevector {first}, {second}, <{length} x i32> <{mask}>"))
            }
        })
    }

    fn reinterpreted(&mut self, ty: Ty) -> Option<Value> {
        let fitting = |element: Ty| {
            Some(element.times(ty.bits() / element.width()))
                .filter(|other| other.bits() == ty.bits() && other.length <= 16 && *other != ty)
        };
        let from = (0..8).find_map(|_| fitting(self.dice.ty().times(1)))?;
        let value = self.variable(from);
        Some(self.define(ty, format_args!("bitcast {value} to {ty}")))
    }
}
