//! The prover against the engine. `SEEDS=0..20000` tries more graphs.

mod exhaustive;
mod simulation;
mod structure;

fn seeds(usual: std::ops::Range<u64>) -> std::ops::Range<u64> {
    let given = std::env::var("SEEDS").unwrap_or_default();
    given.split_once("..").map_or(usual, |(first, end)| first.parse().unwrap()..end.parse().unwrap())
}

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
