//! BehaviorTree.CPP's XML, in formats 3 and 4.
//!
//! A graph keeps the text of its files under `xml` keys, cut at the elements. Writing puts that text together
//! again, and changes only what an edit has changed.

mod addresses;
mod adoption;
mod anchor;
mod builtins;
mod change;
mod check;
mod comparing;
mod dom;
mod element;
mod encoding;
mod export;
mod files;
mod keys;
mod merging;
mod models;
mod moving;
mod origin;
mod outside;
mod project;
mod read;
mod rules;
mod search;
mod served;
mod side;
mod tag;
mod trees;
mod write;

pub use change::{Change, change, settle};
pub use check::{Depth, locate, problems};
pub use comparing::differences;
pub use element::{Element, element, template, undeclared};
pub use export::exported_file;
pub use keys::{keys, keys_of};
pub use merging::merge;
pub use models::{Category, Direction, Model, Models, Port};
pub use moving::moved;
pub(crate) use project::import;
pub use project::{Contents, Digests, FOLDER, Lookup, Opened, entry_of, is_document, open, save, side_of};
pub use rules::has_library_rule;
pub use served::{Served, ServedNode, served};
pub use trees::{Tree, trees};
pub use write::xml;
