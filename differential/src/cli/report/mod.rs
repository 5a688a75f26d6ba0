//! Results on their way to the user: to the terminal, into files, and into the exit status.

mod baseline;
mod event;
mod human;
mod junit;
mod markdown;
mod news;
mod printer;
mod record;
mod reporter;
mod reproducer;
mod row;
mod shards;
mod subject;
mod summary;
mod tally;

pub use event::{Event, ResultsKind};
pub use printer::Listing;
pub use reporter::Reporter;
pub use reproducer::{Reproducer, with_run_line};
pub use row::Row;
pub use shards::Shards;
pub use subject::Subject;
