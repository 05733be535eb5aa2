//! Reads the trees of BehaviorTree.CPP and Forester, and writes those of BehaviorTree.CPP.
//!
//! This crate promises nothing. Use it through `arbitree-exchange`.

mod forester;
mod import;
mod xml;

use arbitree_graph::internal::refusal::Refusal;

pub use import::{Import, import, is_foreign};
pub use xml::{is_xml_of, xml};
