//! The panels around the canvas. Each reads the editor and emits actions.

mod agents;
mod blackboard;
mod breakpoints;
mod changes;
mod health;

mod inspector;
mod lists;
mod log;
mod models;
mod observation;
mod outline;
mod palette;
mod picture;
mod problems;
mod project;
mod script;
mod statistics;
mod steps;
mod sweep;
mod tests;
mod timeline;
mod toolbar;
mod transitions;
mod world;

pub(super) use blackboard::blackboard;
pub(super) use breakpoints::breakpoints;
pub(super) use changes::changes;
pub(super) use health::health;
pub(super) use inspector::inspector;
pub(super) use log::log;
pub(super) use observation::observation;
pub(super) use outline::outline;
pub(super) use palette::palette;
pub(super) use problems::{problem_remark, problems};
pub(crate) use project::project;
pub(super) use script::ScriptView;
pub(super) use statistics::statistics;
pub(super) use steps::steps;
pub(super) use sweep::SweepView;
pub(super) use tests::tests;
pub(super) use timeline::Timeline;
pub(super) use toolbar::{status, toolbar};
pub(super) use transitions::transitions;
pub(super) use world::world;
