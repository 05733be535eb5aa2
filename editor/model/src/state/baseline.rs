//! Another version of the graph, and how the open one differs from it.

use std::collections::HashMap;
use std::sync::Arc;

use arbitree_formats::xml;
use arbitree_graph::versions::{Difference, differences};
use arbitree_graph::{Document, Id};

pub struct Baseline {
    /// Such as "the last commit".
    pub title: String,
    document: Arc<Document>,
    /// The version that the differences are of.
    compared: Arc<Document>,
    pub differences: Vec<Difference>,
    by_node: HashMap<Id, Vec<usize>>,
}

impl Baseline {
    pub fn new(title: String, document: Arc<Document>) -> Self {
        Self { title, compared: document.clone(), document, differences: Vec::new(), by_node: HashMap::new() }
    }

    pub(crate) fn compare(&mut self, document: &Arc<Document>, is_xml: bool) {
        if Arc::ptr_eq(&self.compared, document) {
            return;
        }
        self.compared = document.clone();
        self.differences = if is_xml { xml::differences } else { differences }(&self.document, document);
        self.by_node.clear();
        for (index, id) in
            self.differences.iter().enumerate().filter_map(|(index, it)| Some((index, it.node.clone()?)))
        {
            self.by_node.entry(id).or_default().push(index);
        }
    }

    pub fn at(&self, id: &str) -> impl Iterator<Item = &Difference> {
        self.by_node.get(id).into_iter().flatten().map(|&index| &self.differences[index])
    }
}
