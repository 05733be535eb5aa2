//! Comparing and merging versions of a graph, for people who share it.

mod differences;
pub mod lists;
mod marks;
mod merging;

pub use differences::{Change, Difference, differences};
pub use marks::conflict_marks;
pub use merging::{Merged, Merger, lost_keys, merge};

use crate::document::{Document, Id};
use crate::edit::Edit;

/// Leaves out a rename whose new id is taken.
fn with_renames<'a>(document: &Document, renames: impl IntoIterator<Item = (&'a Id, &'a Id)>) -> Document {
    renames.into_iter().fold(document.clone(), |document, (id, to)| {
        let renamed = document.with_edit(Edit::Rename { id: id.clone(), to: to.clone() });
        renamed.map_or(document, |(renamed, _)| renamed)
    })
}
