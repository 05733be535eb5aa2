//! Reads the trees of BehaviorTree.CPP and Forester, and writes those of BehaviorTree.CPP.

mod dispatch;
mod forester;
mod import;
pub mod xml;

pub use dispatch::{import, import_with, is_foreign};
pub use import::Import;
pub use xml::xml;
