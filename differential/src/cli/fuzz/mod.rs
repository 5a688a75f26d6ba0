//! `wavecheck fuzz`

mod corpus;
mod ir;
mod log;
mod machine;
mod options;

pub use options::Fuzz;
use options::StageName;

use super::status::{Error, Status};

impl Fuzz {
    pub fn run(mut self) -> Result<Status, Error> {
        self.mcpu = self.mcpu.with_features(&self.llc.flags().features())?;
        let mut checker = self.trials.start()?;
        checker.target = self.mcpu;
        self.llc.flags().configure(&mut checker);
        match (self.stage, &self.pass) {
            (Some(StageName::Ir), Some(_)) => {
                Err(Error("--stage ir runs every pass of llc; leave out --pass".to_owned()))
            }
            (Some(StageName::Ir), None) => self.fuzz_ir(checker),
            (Some(_), None) => Err(Error("say with --pass which pass takes code of this stage".to_owned())),
            (None, None) if self.corpus.is_some() => self.fuzz_ir(checker),
            _ => self.fuzz_machine_passes(checker),
        }
    }
}
