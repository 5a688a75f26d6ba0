//! Checking one build of llc against another.

use rustc_hash::FxHashMap;
use wavecheck::llc::Llc;

use super::job::Job;
use crate::cli::report::Event;
use crate::cli::status::Error;

impl<'a> Job<'a> {
    /// Checks both builds on the functions that they compile differently.
    pub fn run_against(mut self, old: &'a Llc) -> Result<Vec<Event>, Error> {
        let [ours, theirs] = [self.llc()?, old].map(|llc| llc.outputs(&self.flags, self.input()));
        let is_same = |name: &&String| self.selects(name) && theirs.get(*name) == ours.get(*name);
        self.left_out = ours.keys().filter(is_same).cloned().collect();
        let same = Event::SameCode(self.left_out.len());
        if !ours.is_empty() && !ours.keys().chain(theirs.keys()).any(|name| self.selects(name)) {
            return Ok(vec![same]);
        }
        let mut events = self.run()?;
        let earlier = Job { other_llc: Some(old), ..self }.run()?.into_iter().filter_map(|event| match event {
            Event::Results(results) => Some((results.own.first()?.subject.function.clone(), results.own)),
            _ => None,
        });
        let mut earlier: FxHashMap<_, _> = earlier.collect();
        for event in &mut events {
            if let Event::Results(results) = event {
                let own = results.own.first().and_then(|first| earlier.remove(&first.subject.function));
                results.earlier = Some(own.unwrap_or_default());
            }
        }
        events.push(same);
        Ok(events)
    }
}
