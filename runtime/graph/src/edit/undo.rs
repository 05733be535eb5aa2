//! Undo and redo. Each step keeps a whole document, whose nodes it shares with its neighbours.

use std::collections::VecDeque;
use std::sync::Arc;

use super::{Edit, Edited};
use crate::document::Document;

/// Old steps are dropped once all together list more nodes than this.
const MOST_NODES_KEPT: usize = 2_000_000;

#[derive(Clone, Debug, Default)]
pub struct UndoStack {
    past: VecDeque<Arc<Document>>,
    present: Arc<Document>,
    future: Vec<Arc<Document>>,
}

impl UndoStack {
    pub fn new(document: Arc<Document>) -> Self {
        Self { present: document, ..Self::default() }
    }

    pub fn document(&self) -> &Arc<Document> {
        &self.present
    }

    /// Makes an edit as one step. One that changes nothing is no step.
    pub fn apply(&mut self, edit: Edit) -> Edited {
        let (document, made) = self.present.with_edit(edit)?;
        self.replace(Arc::new(document));
        Ok(made)
    }

    /// Takes a document from elsewhere as one step.
    pub fn replace(&mut self, document: Arc<Document>) {
        if document != self.present {
            self.push(document);
        }
    }

    /// Makes a step even of an equal document, for an edit that has changed other files.
    pub fn push(&mut self, document: Arc<Document>) {
        self.future.clear();
        self.past.push_back(std::mem::replace(&mut self.present, document));
        let mut kept: usize = self.past.iter().map(|document| document.nodes.len()).sum();
        while kept > MOST_NODES_KEPT {
            kept -= self.past.pop_front().map_or(kept, |document| document.nodes.len());
        }
    }

    pub fn can_undo(&self) -> bool {
        !self.past.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.future.is_empty()
    }

    pub fn undo(&mut self) {
        if let Some(document) = self.past.pop_back() {
            self.future.push(std::mem::replace(&mut self.present, document));
        }
    }

    pub fn redo(&mut self) {
        if let Some(document) = self.future.pop() {
            self.past.push_back(std::mem::replace(&mut self.present, document));
        }
    }
}
