//! Arbitree's document: what is drawn and saved, its checks, and its compilation.

mod check;
mod compiler;
pub mod display;
mod document;
pub mod edit;
mod folder;
pub mod interface;
mod joined_roles;
mod kind;
pub mod kinds;
mod limits;
pub mod live_file;
mod locate;
pub mod params;
mod problem;
mod project;
mod read;
pub mod refusal;
pub mod rules;
pub mod saving;
pub mod schema;
pub mod seal;
pub mod settings;
pub mod sharing;
mod stub;
mod team;
pub mod text;
mod transition;
pub mod versions;
pub mod whole_number;
mod write;

pub use arbitree_core::Ended;
pub use check::best_of::item_type;
pub use compiler::{Build, Environment, Native, Natives, Plan, Source, build, plan, with_default_params};
pub use document::{
    Child, Direction, Document, Id, Json, JsonMap, Link, Logic, Node, OnFinish, Position, WorldSettings,
    board_key, board_reference, to_json, to_value,
};
pub use folder::{Folder, Reader};
pub use kinds::Kind;
pub use limits::{FORMAT_VERSION, MOST_LEVELS, MOST_NODES};
pub use locate::add_lines;
pub use problem::{Problem, Severity, choose_from, near_miss, nearest};
pub use project::{OpenError, Project};
pub use read::parse_json;
pub use team::{Combine, Team};
pub use text::ReadError;
pub use transition::{Transition, TransitionAt};
