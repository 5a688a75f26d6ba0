//! Making a step of a closure.
//!
//! A step is compiled for the host's vector instructions, so what it uses must be `#[inline(always)]`. Several hundred
//! steps would then each hold a copy of all that they use, which takes minutes to compile. Two things prevent that:
//!
//! - A step holds only its own loop over the lanes, and calls the rarer work that steps share through `out_of_line!`.
//! - The steps of arithmetic, which are most, are *tuned* for one instruction set only. An x86 without AVX2 runs
//!   *general* ones in their place, which look the primitive up as they go.

use super::run::{Flow, Run};
use crate::machine::fault::Fault;
use crate::machine::simd::Avx2;
use crate::micro::Op;

/// What an operation may return.
pub(super) trait Ending {
    fn flow(self, run: &mut Run<'_>, op: &Op) -> Flow;
}

impl Ending for () {
    #[inline(always)]
    fn flow(self, _: &mut Run<'_>, _: &Op) -> Flow {
        Flow::Next
    }
}

impl Ending for Flow {
    #[inline(always)]
    fn flow(self, _: &mut Run<'_>, _: &Op) -> Flow {
        self
    }
}

impl<T: Ending> Ending for Result<T, Fault> {
    #[inline(always)]
    fn flow(self, run: &mut Run<'_>, op: &Op) -> Flow {
        match self {
            Ok(ending) => ending.flow(run, op),
            Err(fault) => {
                run.outcome.fault = Some((fault, op.origin as usize));
                Flow::Stop
            }
        }
    }
}

pub(super) type Step = Box<dyn Fn(&mut Run<'_>, &Op) -> Flow + Send + Sync>;

/// What a step does.
pub(super) trait Body: Fn(&mut Run<'_>, &Op) -> Flow + Send + Sync + 'static {}

impl<F: Fn(&mut Run<'_>, &Op) -> Flow + Send + Sync + 'static> Body for F {}

#[derive(Clone, Copy)]
pub(super) struct Compiler {
    pub avx2: Option<Avx2>,
}

/// Proof that tuned steps can run.
#[cfg(target_arch = "x86_64")]
#[derive(Clone, Copy)]
pub(super) struct Tuned(Avx2);

#[cfg(not(target_arch = "x86_64"))]
#[derive(Clone, Copy)]
pub(super) struct Tuned;

impl Compiler {
    #[cfg(target_arch = "x86_64")]
    pub fn tuned(self) -> Option<Tuned> {
        self.avx2.map(Tuned)
    }

    #[cfg(not(target_arch = "x86_64"))]
    pub fn tuned(self) -> Option<Tuned> {
        Some(Tuned)
    }

    /// A step that is compiled both ways.
    pub fn step(self, body: impl Body) -> Step {
        match self.tuned() {
            Some(tuned) => tuned.step(body),
            None => Baseline.step(body),
        }
    }
}

/// Each step begins by stating what it was compiled for. That lets the optimiser drop the code for the other host.
impl Tuned {
    #[cfg(target_arch = "x86_64")]
    pub fn step(self, body: impl Body) -> Step {
        let body = as_body(
            #[inline(always)]
            move |run, op| {
                run.file.avx2 = Some(self.0);
                body(run, op)
            },
        );
        Box::new(move |run, op| self.0.call(&body, run, op))
    }

    #[cfg(not(target_arch = "x86_64"))]
    pub fn step(self, body: impl Body) -> Step {
        Baseline.step(body)
    }
}

/// The instructions that every host has.
pub(super) struct Baseline;

impl Baseline {
    pub fn step(self, body: impl Body) -> Step {
        Box::new(move |run, op| {
            run.file.avx2 = None;
            body(run, op)
        })
    }
}

/// Gives a closure the signature of a step.
#[cfg(target_arch = "x86_64")]
fn as_body<B: Body>(body: B) -> B {
    body
}

macro_rules! step {
    ($compiler:expr, |$run:ident, $op:ident| $body:expr) => {
        $compiler.step(
            #[cfg_attr(not(debug_assertions), inline(always))]
            move |$run, $op| Ending::flow($body, $run, $op),
        )
    };
}
pub(super) use step;
