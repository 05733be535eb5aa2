//! The prover against the engine. `SEEDS=0..20000` tries more graphs.

mod exhaustive;
mod simulation;
mod structure;

use arbitree_testkit::support::seeds;

fn without_solver() -> crate::Options {
    crate::Options {
        time: std::time::Duration::from_secs(600),
        uses_solver: false,
        claims_no_throws: false,
        claims_command: false,
        attacks: false,
        cancel: Default::default(),
    }
}
