//! How often each thing has happened to one node.

use arbitree_agent::{NodeReport, Status, Verification};
use serde::{Deserialize, Serialize};

/// Numbers of ticks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    pub applicable: u64,
    pub asked: u64,
    /// In control, or ticked by a tree.
    pub ran: u64,
    pub rejected: u64,
    pub errors: u64,
    pub succeeded: u64,
    pub failed: u64,
    pub fallbacks: u64,
}

impl Tally {
    pub fn add(&mut self, report: &NodeReport) {
        self.applicable += u64::from(report.applicable == Some(true));
        self.asked += u64::from(report.asked);
        self.ran += u64::from(
            report.active || (!report.asked && report.status.is_some_and(|status| status != Status::Skipped)),
        );
        self.rejected += u64::from(report.verification == Some(Verification::Rejected));
        self.errors += u64::from(report.error.is_some());
        self.succeeded += u64::from(report.status == Some(Status::Success));
        self.failed += u64::from(report.has_failed);
        self.fallbacks += u64::from(report.fallback_taken);
    }
}
