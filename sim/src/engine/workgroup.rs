//! Running all the waves of a workgroup, and all the workgroups of a grid.
//!
//! A wave keeps its turn until it must wait at a barrier, or is seen to spin. The order of turns is the same throughout
//! a run, so two versions of a kernel make their atomics in the same order.

use super::memory::Part;
use super::options::{Nudge, RunOptions};
use super::outcome::{Outcome, Record};
use super::page::Page;
use super::registers::RegisterFile;
use super::rivals::{Rivals, Turn};
use super::run::{Flow, Run};
use super::step::Steps;
use super::wave::Runnable;
use crate::machine::fault::Fault;
use crate::machine::launch::Launch;
use crate::machine::start::Start;
use crate::micro::{Code, Meeting, Op};

/// A wave that has looked at shared memory so often, and changed none, is taken to wait for another.
const POLLS_IN_A_TURN: u32 = 256;
/// Of all waves together.
const MOST_OBSERVATIONS: usize = 1 << 19;

struct Member<'a> {
    run: Run<'a>,
    turn: Turn,
    /// Its next step, unless it has ended.
    next: Option<usize>,
    /// The position of the barrier that it has yet to pass.
    waits_at: Option<usize>,
    /// The positions of the barriers that it met with some lane active: their number, and the last.
    met: (u32, usize),
    scratch: Vec<Page>,
}

impl Runnable {
    /// The outcome has the memory at the end, without any wave's scratch, and what all waves observed, wave by wave.
    pub fn run_whole(
        &self,
        files: &mut Vec<RegisterFile>,
        start: &Start<'_>,
        options: &RunOptions,
        nudge: Nudge<'_>,
        progress: &mut dyn FnMut(),
    ) -> Outcome {
        let (launch, mut whole) = (start.launch, self.blank_outcome(start, options));
        if let Some(audit) = &mut whole.memory.audit {
            audit.rivals = Some(Rivals::default());
        }
        let [x, y, z] = launch.workgroups.unwrap_or([1; 3]);
        for number in 0..x.saturating_mul(y).saturating_mul(z) {
            let id = launch.workgroup_numbered(number);
            let waves = launch.seated(id, 0).workitems().div_ceil(start.wave_size.lanes());
            let launches: Vec<Launch> = (0..waves).map(|wave| launch.seated(id, wave)).collect();
            let starts: Vec<_> = launches.iter().map(|launch| start.seated(launch)).collect();
            let member = |(start, wave)| Member {
                run: self.begin(files.pop().unwrap_or_default(), start, options, nudge, self.steps(options)),
                turn: Turn { workgroup: number, wave, ..Turn::default() },
                next: Some(0),
                waits_at: None,
                met: (0, 0),
                scratch: Vec::new(),
            };
            let mut members: Vec<_> = starts.iter().filter(|one| !one.exec().is_empty()).zip(0..).map(member).collect();
            whole.memory.take_pages(Part::Lds);
            take_turns(&mut members, launch.schedule.unwrap_or(0), self.steps(options), &mut whole);
            for member in members {
                files.push(member.run.file);
                whole.absorb(member.run.outcome);
            }
            progress();
            if whole.fault.is_some() {
                break;
            }
        }
        if let Some(audit) = &whole.memory.audit {
            whole.fault =
                whole.fault.or(audit.verdict()).or(whole.unmet_barrier.map(|position| (Fault::UnmetBarrier, position)));
        }
        whole
    }
}

/// The lowest bit of the schedule reverses the order of the waves, and the rest picks the first.
fn take_turns(members: &mut [Member<'_>], schedule: u32, steps: &Steps, whole: &mut Outcome) {
    let mut order: Vec<_> = (0..members.len()).collect();
    if schedule % 2 == 1 {
        order.reverse();
    }
    order.rotate_left((schedule / 2) as usize % members.len().max(1));
    let mut has_moved = true;
    while std::mem::take(&mut has_moved) {
        for &index in &order {
            // A wave that has ended holds no barrier up.
            let signalled = members.iter().filter(|one| one.next.is_some()).map(|one| one.turn.signals).min();
            let member = &mut members[index];
            if member.next.is_none() || member.waits_at.is_some() && Some(member.turn.waits) >= signalled {
                continue;
            }
            member.turn.waits += u32::from(member.waits_at.take().is_some());
            member.take_turn(steps, whole);
            if member.run.outcome.fault.is_some() {
                return;
            }
            has_moved = true;
        }
    }
    whole.fault = members.iter().find_map(|member| member.waits_at).map(|position| (Fault::Deadlock, position));
    let counts = || members.iter().map(|member| member.met);
    let unmet = counts().max().filter(|most| counts().any(|other| other.0 < most.0));
    whole.unmet_barrier = whole.unmet_barrier.or(unmet.map(|(_, position)| position));
}

impl Member<'_> {
    fn take_turn(&mut self, steps: &Steps, whole: &mut Outcome) {
        std::mem::swap(&mut self.run.outcome.memory, &mut whole.memory);
        self.run.outcome.memory.add_pages(std::mem::take(&mut self.scratch));
        self.run.outcome.memory.fence();
        self.announce();
        self.next = self.next.and_then(|position| self.run_from(steps, position));
        if self.next.is_none() {
            self.run.check_frame_size();
        }
        self.scratch = self.run.outcome.memory.take_pages(Part::Scratch);
        std::mem::swap(&mut self.run.outcome.memory, &mut whole.memory);
    }

    fn announce(&mut self) {
        if let Some(rivals) = self.run.outcome.memory.audit.as_mut().and_then(|audit| audit.rivals.as_mut()) {
            rivals.turn = self.turn;
        }
    }

    /// Gives the step to go on from, or `None` if the wave has ended.
    fn run_from(&mut self, steps: &Steps, mut position: usize) -> Option<usize> {
        let (mut polls, mut updates) = (0, self.run.outcome.memory.updates);
        while polls < POLLS_IN_A_TURN {
            let (step, op) = steps.code.get(position)?;
            self.run.outcome.operations += 1;
            position = match (step(&mut self.run, op), op.code) {
                (Flow::Next, _) => position + 1,
                (Flow::Jump, Code::Jump(label) | Code::JumpIf(label)) => label.0 as usize,
                _ => return None,
            };
            match op.code {
                Code::Barrier(meeting) if self.meet(meeting, op) => break,
                Code::Store(_) => polls = 0,
                Code::Atomic(_) if self.run.outcome.memory.updates != updates => {
                    (polls, updates) = (0, self.run.outcome.memory.updates);
                }
                Code::Atomic(_) | Code::VolatileLoad(_) => polls += 1,
                Code::Load(access) if access.claims.atomic => polls += 1,
                _ => {}
            }
        }
        Some(position)
    }

    /// Tells whether the wave must now wait.
    fn meet(&mut self, meeting: Meeting, op: &Op) -> bool {
        if meeting != Meeting::Wait {
            self.turn.signals += 1;
            self.announce();
            if !self.run.file.active.is_empty() {
                self.met = (self.met.0 + 1, op.origin as usize);
            }
        }
        self.waits_at = (meeting != Meeting::Signal).then_some(op.origin as usize);
        self.waits_at.is_some()
    }
}

impl Outcome {
    /// Adds all of a wave's outcome but its memory.
    fn absorb(&mut self, wave: Self) {
        let shifted = |record: Record| Record { first_dword: record.first_dword + self.dwords.len(), ..record };
        let is_told = |record: &Record| !wave.points[record.point as usize].is_bare_exit() || self.records.is_empty();
        let records: Vec<_> = wave.records.iter().copied().filter(is_told).map(shifted).collect();
        self.records.extend(records);
        self.dwords.extend(wave.dwords);
        self.volatile.extend(wave.volatile);
        self.breaches.extend(wave.breaches);
        if self.approximations.is_empty() {
            self.approximations = wave.approximations;
        }
        for (own, other) in self.coverage.iter_mut().zip(wave.coverage) {
            *own = other.max(*own);
        }
        (self.steps, self.operations) = (self.steps + wave.steps, self.operations + wave.operations);
        self.stored_to_sealed_buffer |= wave.stored_to_sealed_buffer;
        self.is_cut_short |= wave.is_cut_short;
        let is_full = self.records.len() + self.dwords.len() + self.volatile.len() > MOST_OBSERVATIONS;
        self.fault = wave.fault.or(self.fault).or(is_full.then_some((Fault::ObservationLimit, 0)));
    }
}
