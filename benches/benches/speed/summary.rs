//! The closing table. It takes each case's fastest call, which other work on the machine disturbs least.

use std::collections::BTreeMap;

use wavecheck_benches::instructions;
use wavecheck_benches::loops::LOOPS;

use crate::{LONG_FUNCTION_TRIALS, LONG_FUNCTIONS, MASKS, MODES};

/// Nanoseconds for an instruction, a byte or a trial, by group and case.
#[derive(Default)]
pub struct Summary(BTreeMap<(String, String), f64>);

impl Summary {
    pub fn record(&mut self, group: &str, case: &str, nanoseconds: f64) {
        let best = self.0.entry((group.to_owned(), case.to_owned())).or_insert(nanoseconds);
        *best = best.min(nanoseconds);
    }

    /// `None` for a case that the filter left out.
    fn best(&self, group: &str, case: &str) -> Option<f64> {
        self.0.get(&(group.to_owned(), case.to_owned())).copied()
    }

    pub fn print(&self) {
        match self.best("floor", "partial") {
            Some(floor) => {
                self.print_ratios(floor);
                self.print_instructions(floor);
            }
            None => println!("\nFor ratios to the floor, let the filter match it too: 'floor|dpp'."),
        }
        if let Some(byte) = self.best("parse", "mir") {
            println!("parse: {:.0} MB/s", 1e3 / byte);
        }
        if let Some(trial) = self.best("trials", "20") {
            println!("trials of a 20-instruction function: {:.0} a second", 1e9 / trial);
        }
        for (group, what) in [("lower", "lower".to_owned()), ("check", format!("check, {LONG_FUNCTION_TRIALS} trials"))]
        {
            for length in LONG_FUNCTIONS {
                if let Some(each) = self.best(group, &length.to_string()) {
                    println!("{what}, {length} instructions: {:.1} ms, {each:.0} ns each", each * length as f64 / 1e6);
                }
            }
        }
    }

    fn print_instructions(&self, floor: f64) {
        for (group, loops) in instructions::groups() {
            let mut ratios: Vec<_> =
                loops.iter().filter_map(|case| Some((self.best(group, case.name)? / floor, case.name))).collect();
            ratios.sort_by(|first, second| second.0.total_cmp(&first.0));
            let cells: Vec<_> = ratios.iter().map(|(ratio, name)| format!("{name:24}{ratio:5.1}")).collect();
            if !cells.is_empty() {
                println!("The {group} instructions, fast and under partial EXEC, slowest first:\n");
                cells.chunks(3).for_each(|row| println!("{}", row.join("    ")));
                println!();
            }
        }
    }

    fn print_ratios(&self, floor: f64) {
        let columns: Vec<_> =
            MODES.iter().flat_map(|mode| MASKS.map(|mask| format!("{}/{}", mode.0, mask.0))).collect();
        let print_row = |name: &str, cells: &[String]| {
            println!("{name:16}{}", cells.iter().map(|cell| format!("{cell:>17}")).collect::<String>());
        };
        println!("\nTime for a MIR instruction, as a multiple of the floor's {floor:.1} ns:\n");
        print_row("", &[&columns[..], &["tracked : fast".to_owned()]].concat());
        for case in &LOOPS {
            let mut ratios: Vec<_> = columns.iter().map(|column| Some(self.best(case.name, column)? / floor)).collect();
            let tracking = |mask: usize| Some(ratios[MASKS.len() + mask]? / ratios[mask]?);
            ratios.push((0..MASKS.len()).filter_map(tracking).reduce(f64::max));
            if ratios.iter().any(Option::is_some) {
                let cell = |ratio: &Option<f64>| ratio.map(|ratio| format!("{ratio:.1}")).unwrap_or_default();
                print_row(case.name, &ratios.iter().map(cell).collect::<Vec<_>>());
            }
        }
        println!();
    }
}
