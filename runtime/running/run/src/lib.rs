//! Worlds, and runs of a graph in one, with their faults and health.

mod blank;
mod dice;
mod drawing;
mod failure;
mod fast_path;
pub mod fault;
pub mod health;
mod host_world;
pub mod inference;
pub mod inputs;
mod interface;
pub mod json;
pub mod output;
pub mod overlay;
pub mod params;
pub mod process;
pub mod profile;
mod queries;
mod registry;
mod renaming;
pub mod rules;
mod run;
mod scripted;
mod sensors;
mod setup;
mod sharing;
pub mod slips;
pub mod spool;
mod tally;
pub mod teams;
mod world;
mod world_type;

pub use dice::Dice;
pub use drawing::{Color, Drawing, Point, Shape};
pub use failure::FailureCause;
pub use fast_path::Pace;
pub use fault::{Fault, FaultKind};
pub use health::{Flag, FlagKind, Health, Severity};
pub use host_world::HostWorld;
pub use inputs::{Intervention, RunInputs};
pub use interface::RunInterface;
pub use queries::Answerer;
pub use registry::{Prepared, Registry, errors_among};
pub use renaming::FirstIds;
pub use run::{
    Cores, DEFAULT_TICKS, Ending, MOST_AGENTS, Member, Order, Run, Summary, Tracing, plan_of,
    summary_of_failed_start,
};
pub use scripted::shapes::drawing as drawing_of;
pub use setup::Setup;
pub use tally::Tally;
pub use world::{
    Features, Metrics, Pointer, PointerButton, PointerKind, Refusal, Turn, World, WorldOutcome, WorldResult,
};
pub use world_type::{ParamSpec, WorldParams, WorldType};
