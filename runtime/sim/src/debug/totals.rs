//! How often each thing has happened to each node.

use std::sync::Arc;

use arbitree_agent::{Compiled, NodeReport, Status, Text, Verification};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

/// Numbers of ticks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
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
    pub(crate) fn add(&mut self, report: &NodeReport) {
        self.applicable += u64::from(report.applicable == Some(true));
        self.asked += u64::from(report.asked);
        self.ran += u64::from(
            report.active || (!report.asked && report.status.is_some_and(|status| status != Status::Skipped)),
        );
        self.rejected += u64::from(report.verification == Some(Verification::Rejected));
        self.errors += u64::from(report.error.is_some());
        self.succeeded += u64::from(report.status == Some(Status::Success));
        self.failed += u64::from(report.status == Some(Status::Failure));
        self.fallbacks += u64::from(report.fallback_taken);
    }
}

/// A tally for each node by its identity, across reloads.
#[derive(Clone, Default)]
pub struct Totals {
    pub ticks: u64,
    places: Arc<IndexMap<Text, ()>>,
    tallies: Vec<Tally>,
    /// Where the nodes of the latest program have their tallies.
    latest: Option<(Arc<Compiled>, Arc<[usize]>)>,
}

impl Totals {
    pub fn get(&self, identity: &str) -> Option<&Tally> {
        self.tallies.get(self.places.get_index_of(identity)?)
    }

    pub(crate) fn bytes(&self) -> usize {
        size_of_val(self.tallies.as_slice())
    }

    pub(crate) fn add(&mut self, compiled: &Arc<Compiled>, reports: &[NodeReport]) {
        self.latest.take_if(|(program, _)| !Arc::ptr_eq(program, compiled));
        let (_, places) = self.latest.get_or_insert_with(|| {
            let places = Arc::make_mut(&mut self.places);
            (
                compiled.clone(),
                (0..compiled.nodes.len() as u32)
                    .map(|node| places.insert_full(compiled.identity(node).clone(), ()).0)
                    .collect(),
            )
        });
        self.tallies.resize(self.places.len(), Tally::default());
        self.ticks += 1;
        for (&place, report) in places.iter().zip(reports) {
            self.tallies[place].add(report);
        }
    }
}
