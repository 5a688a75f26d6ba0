//! The closing table. It takes criterion's estimate of each case's mean time.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use wavecheck_benches::growth::{DIMENSIONS, Dimension};
use wavecheck_benches::loops::LOOPS;
use wavecheck_benches::{instructions, launch};

use crate::{ALONE, FLOOR, MASKS, MODES};

pub fn estimates_folder() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("criterion")
}

/// Nanoseconds for an instruction, a byte, a trial, a workgroup or a check, by group and case.
#[derive(Default)]
pub struct Summary(BTreeMap<(String, String), f64>);

impl Summary {
    /// Reads the estimate for a case that has just run, and that handles this many things in a call.
    pub fn record(&mut self, group: &str, case: &str, count: u64) {
        let path = estimates_folder().join(group).join(case.replace('/', "_")).join("new/estimates.json");
        let estimates = fs::read(path).ok().and_then(|text| serde_json::from_slice::<serde_json::Value>(&text).ok());
        let mean = estimates.and_then(|estimates| estimates["mean"]["point_estimate"].as_f64());
        self.0.extend(mean.map(|mean| ((group.to_owned(), case.to_owned()), mean / count as f64)));
    }

    /// `None` for a case that the filter left out.
    fn mean(&self, group: &str, case: &str) -> Option<f64> {
        self.0.get(&(group.to_owned(), case.to_owned())).copied()
    }

    fn ratio_to_floor(&self, group: &str, case: &str) -> Option<f64> {
        Some(self.mean(group, case)? / self.mean(group, FLOOR)?)
    }

    pub fn print(&self) {
        self.print_loops();
        self.print_instructions();
        for count in launch::WORKGROUP_COUNTS {
            if let Some(each) = self.mean("workgroup", &count.to_string()) {
                println!(
                    "a launch of {count} workgroups: {:.1} ms, {:.0} us each",
                    each * count as f64 / 1e6,
                    each / 1e3
                );
            }
        }
        if let Some(byte) = self.mean("parse", "mir") {
            println!("parse: {:.0} MB/s", 1e3 / byte);
        }
        if let Some(trial) = self.mean("trials", "20") {
            println!("trials of a 20-instruction function: {:.0} a second", 1e9 / trial);
        }
        for Dimension { name, size, .. } in DIMENSIONS {
            if let [Some(small), Some(large)] =
                [size, 10 * size].map(|size| self.mean("growth", &format!("{name}/{size}")))
            {
                let ([small, large], ratio) = ([small, large].map(|time| time / 1e6), large / small);
                println!("{name}, {size} and ten times that: {small:.1} and {large:.1} ms, {ratio:.1} times as long");
            }
        }
    }

    fn print_instructions(&self) {
        for (group, loops) in instructions::groups() {
            let mut ratios: Vec<_> =
                loops.iter().filter_map(|case| Some((self.ratio_to_floor(case.name, ALONE)?, case.name))).collect();
            ratios.sort_by(|first, second| second.0.total_cmp(&first.0));
            let cells: Vec<_> = ratios.iter().map(|(ratio, name)| format!("{name:24}{ratio:5.1}")).collect();
            if !cells.is_empty() {
                println!("The {group} instructions, fast and under partial EXEC, slowest first:\n");
                cells.chunks(3).for_each(|row| println!("{}", row.join("    ")));
                println!();
            }
        }
    }

    fn print_loops(&self) {
        let columns: Vec<_> =
            MODES.iter().flat_map(|mode| MASKS.map(|mask| format!("{}/{}", mode.0, mask.0))).collect();
        let print_row = |name: &str, cells: &[String]| {
            println!("{name:16}{}", cells.iter().map(|cell| format!("{cell:>17}")).collect::<String>());
        };
        println!("\nTime for a MIR instruction, as a multiple of the floor's:\n");
        print_row("", &[&columns[..], &["floor, ns".to_owned()]].concat());
        for case in &LOOPS {
            let mut figures: Vec<_> = columns.iter().map(|column| self.ratio_to_floor(case.name, column)).collect();
            figures.push(self.mean(case.name, FLOOR));
            if figures.iter().any(Option::is_some) {
                let cell = |figure: &Option<f64>| figure.map(|figure| format!("{figure:.1}")).unwrap_or_default();
                print_row(case.name, &figures.iter().map(cell).collect::<Vec<_>>());
            }
        }
        println!();
    }
}
