//! Making a step of a closure.
//!
//! A step is compiled for a [`Host`], so what it uses must be `#[inline(always)]`. Several hundred steps would then each
//! hold a copy of all that they use, which takes minutes to compile. Two things prevent that:
//!
//! - A step holds only its own loop over the lanes. The rarer work that steps share goes through [`Host::call`].
//! - The steps of arithmetic, which are most, are *tuned* only for some hosts. An x86 without AVX2 runs *general* ones
//!   in their place, which look the primitive up as they go.

use super::run::{Flow, Run};
use crate::machine::fault::Fault;
use crate::machine::simd::Host;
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

#[expect(clippy::redundant_closure, reason = "only a closure of our own can be made to inline")]
pub(super) fn compiled(host: impl Host, body: impl Fn(&mut Run<'_>, &Op) -> Flow + Send + Sync + 'static) -> Step {
    Box::new(move |run, op| {
        host.call(
            #[inline(always)]
            |run, op| body(run, op),
            run,
            op,
        )
    })
}

macro_rules! step {
    ($host:expr, |$run:ident, $op:ident| $body:expr) => {
        compiled(
            $host,
            #[cfg_attr(not(debug_assertions), inline(always))]
            move |$run, $op| Ending::flow($body, $run, $op),
        )
    };
}
pub(super) use step;
