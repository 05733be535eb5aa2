//! What comes of trying to prove a claim.

use arbitree_testing::{Failure, Test};
use serde::Serialize;

/// From the best to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Proved,
    Unknown,
    Possible,
    /// It holds, but says nothing: its `when` never does, or it rests on something false.
    Vacuous,
    Broken,
}

impl Verdict {
    pub const ALL: [Self; 5] = [Self::Proved, Self::Unknown, Self::Possible, Self::Vacuous, Self::Broken];

    pub fn name(self) -> &'static str {
        ["proved", "unknown", "possible", "vacuous", "broken"][self as usize]
    }
}

/// A test that the engine has been seen to fail.
#[derive(Clone)]
pub struct Counterexample {
    pub test: Test,
    /// The tick in which the claim is broken.
    pub tick: u64,
    /// It is of an earlier tick if the run breaks another rule first.
    pub failure: Failure,
}

#[derive(Clone, Serialize)]
pub struct Proof {
    pub claim: String,
    pub verdict: Verdict,
    pub assumes: Vec<String>,
    /// How many ticks are covered, if the verdict is unknown.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub holds_for: Option<u64>,
    /// How the verdict came about, and what to do next.
    pub reason: String,
    #[serde(skip)]
    pub counterexample: Option<Counterexample>,
}

impl Proof {
    pub(crate) fn new(verdict: Verdict, reason: impl Into<String>) -> Self {
        Self {
            claim: String::new(),
            verdict,
            assumes: Vec::new(),
            holds_for: None,
            reason: reason.into(),
            counterexample: None,
        }
    }

    /// The name of the file for its counterexample.
    pub fn file_name(&self) -> String {
        self.claim.replace(|letter: char| letter.is_control() || "/\\:*?\"<>|".contains(letter), "_")
            + arbitree_testing::ENDING
    }

    /// That of a claim which must hold for both roots. A rule may well apply to just one of them.
    pub(crate) fn and(mut self, mut other: Self) -> Self {
        match (self.verdict, other.verdict) {
            (Verdict::Vacuous, Verdict::Vacuous) => {}
            (Verdict::Vacuous, _) => return other.and(self),
            (_, Verdict::Vacuous) => other.verdict = Verdict::Proved,
            _ => {}
        }
        if self.verdict != other.verdict {
            return if self.verdict > other.verdict { self } else { other };
        }
        self.holds_for = self.holds_for.min(other.holds_for);
        self.assumes = indexmap::IndexSet::<String>::from_iter(self.assumes.into_iter().chain(other.assumes))
            .into_iter()
            .collect();
        self
    }
}

impl std::fmt::Display for Proof {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:<9}{}: {}", self.verdict.name(), self.claim, self.reason)?;
        for Counterexample { tick, failure, .. } in self.counterexample.iter() {
            if failure.tick < *tick {
                write!(
                    f,
                    "\n           as a test, it fails in tick {} already: {}",
                    failure.tick, failure.message
                )?;
            }
            failure.details.iter().try_for_each(|detail| write!(f, "\n           {detail}"))?;
        }
        self.assumes.iter().try_for_each(|assumed| write!(f, "\n           assumes: {assumed}"))
    }
}
