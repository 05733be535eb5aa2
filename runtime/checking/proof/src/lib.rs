//! Proves claims of a graph for runs of any length, or finds a run that breaks them.

mod checking;
mod claims;
mod execution;
mod findings;
mod generation;
mod goal;
mod last_resorts;
mod limit;
mod logic;
mod root;
mod runs;
mod solver;
#[cfg(test)]
mod tests;
mod vacuity;
mod verdict;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

pub use claims::{HAS_COMMAND, prove};
pub use findings::{Finding, FindingKind, findings};
pub use generation::{Generated, generate_tests};
pub use solver::has_z3;
pub use verdict::{Counterexample, Proof, Verdict};

/// What to tell a user who has no solver.
pub const HOW_TO_GET_Z3: &str =
    "install z3 to prove from the scripts: `apt install z3`, `brew install z3` or `pip install z3-solver`";

#[derive(Clone)]
pub struct Options {
    /// For each claim.
    pub time: Duration,
    /// Whether to start z3. Without it, only the structure counts.
    pub uses_solver: bool,
    /// Adds for each leaf the claim that it never throws.
    pub claims_no_throws: bool,
    /// Adds `has_command` for any root.
    pub claims_command: bool,
    /// Whether a claim is attacked with real runs before it counts as proved. Tests of the prover do without.
    pub attacks: bool,
    pub cancel: Arc<AtomicBool>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            time: Duration::from_secs(20),
            uses_solver: has_z3(),
            claims_no_throws: false,
            claims_command: false,
            attacks: true,
            cancel: Arc::default(),
        }
    }
}

/// Formulas are deep, and are walked by recursion.
fn on_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(512 << 20).spawn_scoped(scope, work);
        match thread {
            Ok(thread) => thread.join().unwrap_or_else(|crash| std::panic::resume_unwind(crash)),
            Err(error) => std::panic::resume_unwind(Box::new(error.to_string())),
        }
    })
}
