//! What has been proved of the open graph.

use arbitree_proof::{Finding, Proof};

#[derive(Default)]
pub struct ProofState {
    /// Those of the graph as it is now. The others are still being worked out.
    pub proofs: Vec<Proof>,
    pub findings: Vec<Finding>,
    pub is_running: bool,
    pub lacks_solver: bool,
    /// Whether the claims include that each leaf never throws.
    pub includes_leaves: bool,
    pub wants_tests: bool,
    pub is_writing_tests: bool,
}

impl ProofState {
    pub fn of(&self, claim: &str) -> Option<&Proof> {
        self.proofs.iter().find(|proof| proof.claim == claim)
    }
}
