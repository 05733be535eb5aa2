//! BehaviorTree.CPP's XML, in formats 3 and 4.
//!
//! An imported graph keeps how its file was written, under `xml` keys. Export writes each element that
//! way again while its node is as it was imported, and else as the node now is.

mod builtins;
mod conditions;
mod dom;
mod files;
mod origin;
mod read;
mod replace;
mod script;
mod write;

pub(crate) use read::read;
pub use replace::is_xml_of;
pub use write::xml;
