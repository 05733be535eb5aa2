//! Tests of a graph: situations with what must happen in them, and whole runs over seeds.

mod capture;
mod coverage;
mod exports;
mod file;
mod junit;
mod natives;
mod output;
mod runner;
mod situation;
mod slips;
mod suite;

pub use capture::{
    MOST_TICKS_OF_TEST, observations_up_to, passing, test_of_frames, test_of_tick, ticks_of, with_events,
    written,
};
pub use coverage::{Coverage, Gap};
pub use exports::{Language, check_export};
pub use file::{ENDING, Test, TestFile, Tick};
pub use junit::{junit, junit_of_error};
pub use output::summary;
pub use runner::{Failure, Outcome, Results, run};
pub use suite::{Case, Suite, inputs_of};
