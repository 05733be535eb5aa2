//! Runs the check of an export with scripts on the board. The variable `EXPORT` names the export's folder.

#![no_std]
#![no_main]

use semihosting::{println, process};

pub mod graph {
    include!(concat!(env!("EXPORT"), "/src/graph.rs"));
}

mod recorded {
    include!(concat!(env!("EXPORT"), "/examples/check/recorded.rs"));
}

#[cortex_m_rt::entry]
fn main() -> ! {
    let outcome = recorded::check(&mut ());
    match &outcome {
        Ok(ticks) => println!("The same decisions in all {ticks} ticks."),
        Err(difference) => println!("{difference}"),
    }
    process::exit(outcome.is_err().into())
}
