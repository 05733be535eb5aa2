//! Titled frames around nodes. A node is in one frame at most, and a frame ends with its last node.

use std::collections::HashSet;

use super::EditError;
use crate::document::{Document, Id};

impl Document {
    pub(super) fn frame(&mut self, ids: Vec<Id>, title: Option<String>) -> Result<(), EditError> {
        ids.iter().try_for_each(|id| self.existing(id).map(drop))?;
        if title.as_deref() == Some("") {
            return Err(EditError::EmptyName);
        }
        self.unframe(&ids.iter().cloned().collect());
        if let Some(title) = title.filter(|_| !ids.is_empty()) {
            self.frames.entry(title).or_default().extend(ids);
        }
        Ok(())
    }

    pub(super) fn unframe(&mut self, ids: &HashSet<Id>) {
        self.frames.retain(|_, members| {
            members.retain(|id| !ids.contains(id));
            !members.is_empty()
        });
    }

    pub(super) fn rename_frame(&mut self, title: &str, to: String) -> Result<(), EditError> {
        if to.is_empty() {
            return Err(EditError::EmptyName);
        }
        let Some(index) = self.frames.get_index_of(title) else { return Ok(()) };
        self.frames.replace_index(index, to).map(drop).map_err(|(_, to)| EditError::NameTaken(to))
    }
}
