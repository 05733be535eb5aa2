//! How often each thing has happened to each node.

use std::sync::Arc;

use arbitree_agent::{Compiled, NodeReport, Text};
use arbitree_run::Tally;
use indexmap::IndexMap;

/// A tally for each node by its identity, across reloads.
#[derive(Clone, Default)]
pub struct Totals {
    pub ticks: u64,
    indices: Arc<IndexMap<Text, ()>>,
    tallies: Vec<Tally>,
    /// Where the nodes of the latest program have their tallies.
    latest: Option<(Arc<Compiled>, Arc<[usize]>)>,
}

impl Totals {
    pub fn get(&self, identity: &str) -> Option<&Tally> {
        self.tallies.get(self.indices.get_index_of(identity)?)
    }

    pub(crate) fn bytes(&self) -> usize {
        size_of_val(self.tallies.as_slice())
    }

    pub fn add(&mut self, compiled: &Arc<Compiled>, reports: &[NodeReport]) {
        self.latest.take_if(|(program, _)| !Arc::ptr_eq(program, compiled));
        let (_, indices) = self.latest.get_or_insert_with(|| {
            let indices = Arc::make_mut(&mut self.indices);
            (
                compiled.clone(),
                (0..compiled.nodes.len() as u32)
                    .map(|node| indices.insert_full(compiled.identity(node).clone(), ()).0)
                    .collect(),
            )
        });
        self.tallies.resize(self.indices.len(), Tally::default());
        self.ticks += 1;
        for (&index, report) in indices.iter().zip(reports) {
            self.tallies[index].add(report);
        }
    }
}
