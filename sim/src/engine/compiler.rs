//! Making a step of a closure.
//!
//! A step is compiled twice, with AVX2 and for the host's baseline, so what it uses must be `#[inline(always)]`. Several
//! hundred steps would then each hold a copy of all that they use, which takes minutes to compile. So a step holds only
//! its own loop over the lanes, and calls the rarer work that steps share through `out_of_line!`.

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

impl Compiler {
    /// Each step begins by stating what it was compiled for. That lets the optimiser drop the code for the other host.
    pub fn step(self, body: impl Body) -> Step {
        let Some(avx2) = self.avx2 else {
            return Box::new(move |run, op| {
                run.file.avx2 = None;
                body(run, op)
            });
        };
        let body = as_body(
            #[inline(always)]
            move |run, op| {
                run.file.avx2 = Some(avx2);
                body(run, op)
            },
        );
        Box::new(move |run, op| avx2.call(&body, run, op))
    }
}

/// Gives a closure the signature of a step.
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
