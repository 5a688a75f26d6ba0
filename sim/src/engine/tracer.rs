//! The run loop that keeps a [`Trace`].

use super::registers::RegisterFile;
use super::run::{Flow, Run};
use super::step::Steps;
use crate::machine::lanes::Lanes;
use crate::micro::trace::{Data, Node, Producer, Trace, ValueId};
use crate::micro::{Code, Op, Slot};
use crate::primitive::IntFunction;

const MOST_FAULTS: usize = 64;

struct Tracer<'t> {
    trace: &'t mut Trace,
    /// What each slot holds now.
    current: Vec<Option<ValueId>>,
}

pub(super) fn run_traced(run: &mut Run<'_>, steps: &Steps, trace: &mut Trace) {
    trace.clear();
    let mut tracer = Tracer { trace, current: vec![None; run.program.tables.slot_keys()] };
    for (entry, number) in run.program.entries.iter().zip(0..).filter(|(entry, _)| entry.preset.is_some()) {
        tracer.capture(&run.file, entry.slot, Producer::Entry(number));
    }
    let mut site = 0;
    while let Some((step, op)) = steps.code.get(site).filter(|_| !tracer.trace.is_full()) {
        let is_traced = op.dst[0] != Slot::NONE || matches!(op.code, Code::Store(_) | Code::Require(_));
        if is_traced {
            tracer.begin(&run.file, op, site as u32);
        }
        let flow = step(run, op);
        if is_traced {
            tracer.finish(&run.file, op);
        }
        site = match (flow, op.code) {
            (Flow::Next, _) => site + 1,
            (Flow::Jump, Code::Jump(label) | Code::JumpIf(label)) => label.0 as usize,
            _ if is_traced && tracer.trace.faulted.len() < MOST_FAULTS => {
                tracer.trace.faulted.push(tracer.trace.nodes.len() - 1);
                site + 1
            }
            _ => return,
        };
    }
}

impl Tracer<'_> {
    fn capture(&mut self, file: &RegisterFile, slot: Slot, producer: Producer) -> ValueId {
        let value = match slot.is_scalar() {
            true => self.trace.add(producer, Data::Scalar(file.scalar(slot).value)),
            false => self.trace.add_vector(producer, *file.vector(slot)),
        };
        *self.current[slot.key()].insert(value)
    }

    fn held(&mut self, file: &RegisterFile, slot: Slot) -> ValueId {
        self.current[slot.key()].unwrap_or_else(|| self.capture(file, slot, Producer::Nothing))
    }

    fn begin(&mut self, file: &RegisterFile, op: &Op, site: u32) {
        let sources = op.src.map(|slot| self.held(file, slot));
        let mut node = Node { code: op.code, site, origin: op.origin, active: file.active, sources };
        // A reader need not know which operations run as one.
        if let (Code::Fused(fusion), [a, b, c, none, ..]) = (op.code, sources) {
            let ((first, second), [left, right]) = (fusion.parts(), [a, b].map(|value| self.trace.lanes(value)));
            let producer = Producer::Node { node: self.trace.nodes.len() as u32, result: 0, under: None };
            let inner = Lanes::from_fn(|lane| first.eval([left.0[lane], right.0[lane], 0]));
            self.trace.nodes.push(Node { code: Code::Vector(first), site: !site, ..node });
            node.code = Code::Vector(second);
            node.sources[..3].copy_from_slice(&[self.trace.add_vector(producer, inner), c, none]);
        }
        self.trace.nodes.push(node);
    }

    fn finish(&mut self, file: &RegisterFile, op: &Op) {
        let node = self.trace.nodes.len() as u32 - 1;
        for (slot, result) in op.results().zip(0..) {
            let under = self.current[slot.key()].filter(|_| op.merge);
            self.capture(file, slot, Producer::Node { node, result, under });
        }
    }
}
