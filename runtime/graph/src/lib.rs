//! Arbitree's document: what is drawn and saved, its checks, and its compilation.

mod check;
mod compiler;
mod document;
mod folder;
mod kind;
mod limits;
mod locate;
mod problem;
mod project;
mod read;
mod stub;
mod write;

pub use document::{
    Child, Direction, Document, Id, Json, JsonMap, Logic, Node, OnFinish, Position, WorldSettings, to_json,
    to_value,
};
pub use folder::Folder;
pub use kinds::Kind;
pub use limits::{FORMAT_VERSION, MOST_LEVELS, MOST_NODES};
pub use problem::{Problem, Severity};
pub use project::{OpenError, Project};
pub use text::ReadError;

use internal::{display, kinds, rules, saving, text};

/// For Arbitree's other crates. Nothing in it is promised.
#[doc(hidden)]
#[path = "."]
pub mod internal {
    pub mod display;
    pub mod edit;
    pub mod interface;
    pub mod kinds;
    pub mod live_file;
    pub mod params;
    pub mod refusal;
    pub mod rules;
    pub mod saving;
    pub mod schema;
    pub mod seal;
    pub mod sharing;
    pub mod text;
    pub mod whole_number;

    pub use crate::compiler::{
        Build, Environment, Native, Natives, Plan, Source, build, plan, with_default_params,
    };
    pub use crate::document::{Link, board_key, board_reference};
    pub use crate::folder::Reader;
    pub use crate::locate::add_lines;
    pub use crate::problem::{choose_from, nearest};
    pub use crate::read::parse_json;
}
