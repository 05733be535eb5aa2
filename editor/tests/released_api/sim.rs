//! The documented items of `arbitree::sim`.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::convert::identity;
use std::error::Error;
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::net::SocketAddr;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;

use arbitree::agent::leaf::Leaf;
use arbitree::agent::script::ScriptLanguage;
use arbitree::agent::{Agent, LeafError, Observation, Query, Text, Value};
use arbitree::graph::{Document, Json, Problem, Project};
use arbitree::sim::link::{Host, HostError, HostOptions, Serve};
use arbitree::sim::{
    Color, DEFAULT_TICKS, Dice, Drawing, Ending, Fault, FaultKind, Features, Flag, FlagKind, Health, Metrics,
    Outcome, Point, Prepared, Refusal, Registry, Run, Setup, Severity, Shape, Summary, Tracing, Turn, World,
    WorldParams, WorldResult, WorldType,
};
use arbitree_core::Status;
use indexmap::IndexMap;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::has_type;

fn host_type() {
    fn open(path: impl AsRef<Path>, registry: Registry, options: HostOptions) -> Result<Host, HostError> {
        Host::open(path, registry, options)
    }
    fn tick<C: DeserializeOwned>(this: &mut Host, observation: &impl Serialize) -> Result<Vec<C>, HostError> {
        Host::tick(this, observation)
    }
    fn tick_agents(
        this: &mut Host,
        observations: impl IntoIterator<Item = Arc<dyn Observation>>,
    ) -> Result<&[Agent], HostError> {
        Host::tick_agents(this, observations)
    }
    fn draw(this: &mut Host, draw: impl FnOnce() -> Drawing) {
        Host::draw(this, draw)
    }
    fn metric(this: &mut Host, name: &'static str, value: impl Into<Value>) {
        Host::metric(this, name, value)
    }
    fn set(this: &mut Host, agent: usize, key: &str, value: impl Into<Value>) -> Result<(), HostError> {
        Host::set(this, agent, key, value)
    }
    implements!(Host: Send);
    let _: fn(&mut Host) = Host::reload;
    let _: fn(&Host) -> &[Agent] = Host::agents;
    let _: fn(&Host) -> &[Status] = Host::statuses;
    let _: fn(&Host) -> &Health = Host::health;
    let _: fn(&Host) -> Option<&str> = Host::trouble;
    let _: fn(&Host) -> Option<SocketAddr> = Host::address;
}

fn host_error_type() {
    implements!(HostError: Send + Sync + Clone + PartialEq + Eq + Error + Display + Debug);
}

fn host_options_type() {
    fn agents<'a>(this: HostOptions, roles: impl IntoIterator<Item = &'a str>) -> HostOptions {
        HostOptions::agents(this, roles)
    }
    fn record(this: HostOptions, path: impl Into<PathBuf>) -> HostOptions {
        HostOptions::record(this, path)
    }
    implements!(HostOptions: Send + Sync + Clone + Debug + Default);
    let _: fn(HostOptions, u64) -> HostOptions = HostOptions::seed;
    let _: fn(HostOptions) -> HostOptions = HostOptions::without_reloading;
    let _: fn(HostOptions, Serve) -> HostOptions = HostOptions::serve;
}

fn serve_type() {
    implements!(Serve: Send + Sync + Clone + Debug + Default);
    let _: fn(&str) -> Serve = Serve::at;
    let _: fn(Serve, &str) -> Serve = Serve::token;
    let _: fn(Serve) -> Serve = Serve::allow_control;
}

fn dice_type() {
    implements!(Dice: Send + Sync + Clone + Copy + Debug + Default + PartialEq + Eq);
    let _: fn(u64) -> Dice = Dice::new;
    let _: fn(&Dice, u64) -> Dice = Dice::fork;
    let _: fn(&mut Dice) -> f64 = Dice::unit;
    let _: fn(&mut Dice, usize) -> usize = Dice::below;
    let _: fn(&mut Dice, f64) -> bool = Dice::chance;
}

fn color_type() {
    const fn hex(rgb: u32) -> Color {
        Color::hex(rgb)
    }
    const fn with_opacity(this: Color, opacity: u8) -> Color {
        Color::with_opacity(this, opacity)
    }
    let _: fn([u8; 4]) -> Color = Color;
    implements!(Color: Send + Sync + Clone + Copy + Debug + Default + PartialEq + Eq + Serialize + DeserializeOwned);
}

fn drawing_type() {
    fn fields(value: Drawing) {
        let _: Point = value.size;
        let _: Color = value.background;
        let _: Vec<Shape> = value.shapes;
    }
    fn line(this: &mut Drawing, points: impl IntoIterator<Item = Point>, width: f32, color: Color) {
        Drawing::line(this, points, width, color)
    }
    fn polygon(this: &mut Drawing, points: impl IntoIterator<Item = Point>, color: Color) {
        Drawing::polygon(this, points, color)
    }
    fn text(this: &mut Drawing, at: Point, text: impl Into<String>, height: f32, color: Color) {
        Drawing::text(this, at, text, height, color)
    }
    implements!(Drawing: Send + Sync + Clone + Debug + Default + PartialEq + Serialize + DeserializeOwned);
    let _: fn(Point, Color) -> Drawing = Drawing::new;
    let _: fn(&mut Drawing, Point, Point, f32, Color) = Drawing::rect;
    let _: fn(&mut Drawing, Point, f32, Color) = Drawing::circle;
}

fn shape_type() {
    fn variants(value: Shape) {
        match value {
            Shape::Rect { corner, size, rounding, color } => {
                has_type::<(Point, Point, f32, Color)>((corner, size, rounding, color))
            }
            Shape::Circle { centre, radius, color } => {
                has_type::<(Point, f32, Color)>((centre, radius, color))
            }
            Shape::Line { points, width, color } => {
                has_type::<(Vec<Point>, f32, Color)>((points, width, color))
            }
            Shape::Polygon { points, color } => has_type::<(Vec<Point>, Color)>((points, color)),
            Shape::Text { at, text, height, color } => {
                has_type::<(Point, String, f32, Color)>((at, text, height, color))
            }
            _ => {}
        }
    }
    implements!(Shape: Send + Sync + Clone + Debug + PartialEq + Serialize + DeserializeOwned);
}

fn fault_type() {
    fn fields(value: Fault) {
        let _: Text = value.node;
        let _: FaultKind = value.kind;
    }
    fn new(node: impl Into<Text>, kind: FaultKind) -> Fault {
        Fault::new(node, kind)
    }
    implements!(Fault: Send + Sync + Clone + Debug + PartialEq + Eq + PartialOrd + Ord + Hash + Serialize + DeserializeOwned + FromStr + Display);
}

fn fault_kind_type() {
    fn variants(value: FaultKind) {
        match value {
            FaultKind::Throw => {}
            FaultKind::Reject => {}
            FaultKind::Inapplicable => {}
            FaultKind::Success => {}
            FaultKind::Failure => {}
            _ => {}
        }
    }
    implements!(FaultKind: Send + Sync + Clone + Copy + Debug + PartialEq + Eq + PartialOrd + Ord + Hash + Serialize + DeserializeOwned);
    let _: [FaultKind; 5] = FaultKind::ALL;
    let _: fn(FaultKind) -> &'static str = FaultKind::name;
}

fn flag_type() {
    fn fields(value: Flag) {
        let _: FlagKind = value.flag;
        let _: Severity = value.severity;
        let _: u64 = value.tick;
        let _: u64 = value.count;
        let _: Option<usize> = value.agent;
        let _: Option<Text> = value.node;
        let _: Text = value.cause;
        let _: Text = value.fix;
    }
    implements!(Flag: Send + Sync + Clone + Debug + PartialEq + Serialize + DeserializeOwned);
}

fn flag_kind_type() {
    fn variants(value: FlagKind) {
        match value {
            FlagKind::FallbackUsed => {}
            FlagKind::LastResortUsed => {}
            FlagKind::ControlFlapping => {}
            FlagKind::NoProgress => {}
            FlagKind::NoCommand => {}
            FlagKind::ScriptError => {}
            FlagKind::ScriptOverBudget => {}
            FlagKind::LastResortWaived => {}
            FlagKind::CommandRefused => {}
            FlagKind::NonFiniteCommand => {}
            FlagKind::NonFiniteState => {}
            FlagKind::InvariantBroken => {}
            FlagKind::WorldError => {}
            _ => {}
        }
    }
    implements!(FlagKind: Send + Sync + Clone + Copy + Debug + PartialEq + Eq + PartialOrd + Ord + Hash + Serialize + DeserializeOwned);
    let _: fn(FlagKind) -> &'static str = FlagKind::name;
}

fn health_type() {
    implements!(Health: Send + Sync + Clone + Debug + Default + PartialEq + DeserializeOwned + Serialize);
    let _: fn(&Health) -> bool = Health::ok;
    let _: fn(&Health) -> Severity = Health::severity;
    let _: fn(&Health) -> Option<&Flag> = Health::worst;
    let _: fn(&Health) -> &[Flag] = Health::flags;
}

fn severity_type() {
    fn variants(value: Severity) {
        match value {
            Severity::Ok => {}
            Severity::Notice => {}
            Severity::Degraded => {}
            Severity::Invalid => {}
        }
    }
    implements!(Severity: Send + Sync + Clone + Copy + Debug + PartialEq + Eq + PartialOrd + Ord + Serialize + DeserializeOwned);
    let _: fn(Severity) -> &'static str = Severity::name;
}

fn prepared_type() {
    fn fields(value: Prepared) {
        let _: Option<Arc<Setup>> = value.setup;
        let _: Vec<Problem> = value.problems;
        let _: BTreeSet<String> = value.paths;
    }
    implements!(Prepared: Send + Sync);
}

fn registry_type() {
    fn language(this: Registry, language: impl ScriptLanguage + 'static) -> Registry {
        Registry::language(this, language)
    }
    implements!(Registry: Send + Sync + Clone + Default);
    let _: fn(Registry, WorldType) -> Registry = Registry::world;
    let _: fn(Registry, &str, _, &str, Arc<dyn Leaf>) -> Registry = Registry::native;
    let _: fn(&Registry, &Project) -> Prepared = Registry::prepare;
}

fn setup_type() {
    fn fields(value: Setup) {
        let _: String = value.name;
        let _: Arc<Document> = value.document;
        let _: IndexMap<String, Arc<Document>> = value.documents;
        let _: BTreeMap<String, Text> = value.files;
        let _: &'static [Query] = value.queries;
    }
    implements!(Setup: Send + Sync);
    let _: fn(&Setup) -> Project = Setup::project;
}

fn ending_type() {
    fn variants(value: Ending) {
        match value {
            Ending::Success => {}
            Ending::Failure => {}
            Ending::TickLimit => {}
            Ending::Invalid => {}
        }
    }
    implements!(Ending: Send + Sync + Clone + Copy + Debug + PartialEq + Eq + PartialOrd + Ord + Serialize + DeserializeOwned);
    let _: fn(Ending) -> &'static str = Ending::name;
}

fn run_type() {
    implements!(Run: Send + Sync + Clone);
    let _: fn(Arc<Setup>, u64, &[Fault]) -> WorldResult<Run> = Run::new;
    let _: fn(&mut Run, Tracing) = Run::step;
    let _: fn(&mut Run, u64) -> Summary = Run::finish;
    let _: fn(&mut Run, Tracing) = Run::decide;
    let _: fn(&mut Run) = Run::apply;
    let _: fn(&mut Run, Arc<Setup>, &[Fault]) = Run::reload;
    let _: fn(&Run) -> &Arc<Setup> = Run::setup;
    let _: fn(&Run) -> &Arc<[Fault]> = Run::faults;
    let _: fn(&Run) -> &dyn World = Run::world;
    let _: fn(&Run) -> &[Agent] = Run::agents;
    let _: fn(&mut Run, usize) -> Option<&mut Agent> = Run::agent_mut;
    let _: fn(&Run) -> &[Status] = Run::statuses;
    let _: fn(&Run) -> u64 = Run::tick;
    let _: fn(&Run) -> Option<Ending> = Run::ending;
    let _: fn(&Run) -> &Health = Run::health;
    let _: fn(&Run) -> &[Refusal] = Run::refusals;
    let _: fn(&Run) -> Metrics = Run::metrics;
    let _: fn(&Run) -> Summary = Run::summary;
}

fn summary_type() {
    fn fields(value: Summary) {
        let _: u64 = value.ticks;
        let _: Ending = value.outcome;
        let _: Metrics = value.metrics;
        let _: Health = value.health;
    }
    implements!(Summary: Send + Sync + Clone + Debug + PartialEq + Serialize + DeserializeOwned);
    let _: fn(&Summary) -> bool = Summary::is_fine;
}

fn tracing_type() {
    fn variants(value: Tracing) {
        match value {
            Tracing::Off => {}
            Tracing::Agent(value) => has_type::<usize>(value),
            Tracing::All => {}
        }
    }
    implements!(Tracing: Send + Sync + Clone + Copy + Debug + PartialEq + Eq);
}

fn outcome_type() {
    fn variants(value: Outcome) {
        match value {
            Outcome::Success => {}
            Outcome::Failure => {}
        }
    }
    implements!(Outcome: Send + Sync + Clone + Copy + Debug + PartialEq + Eq);
}

fn refusal_type() {
    fn fields(value: Refusal) {
        let _: usize = value.agent;
        let _: String = value.reason;
    }
    implements!(Refusal: Send + Sync + Clone + Debug + PartialEq + Eq + Serialize + DeserializeOwned);
}

fn turn_type() {
    fn dt<'a>(this: &Turn<'a>) -> f64 {
        Turn::dt(this)
    }
    fn commands<'a>(this: &Turn<'a>, agent: usize) -> &'a [Value] {
        Turn::commands(this, agent)
    }
    fn refuse<'a>(this: &mut Turn<'a>, agent: usize, reason: impl Into<String>) {
        Turn::refuse(this, agent, reason)
    }
    implements!(Turn<'static>: Send + Sync);
}

fn world_trait() {
    #[derive(Clone)]
    struct Required;
    impl World for Required {
        fn reset(&mut self, _: u64) -> WorldResult<()> {
            unimplemented!()
        }
        fn observe(&self, _: usize) -> WorldResult<Arc<dyn Observation>> {
            unimplemented!()
        }
        fn step(&mut self, _: &mut Turn<'_>) -> WorldResult<()> {
            unimplemented!()
        }
    }
    #[derive(Clone)]
    struct Overriding;
    impl World for Overriding {
        fn reset(&mut self, _: u64) -> WorldResult<()> {
            unimplemented!()
        }
        fn observe(&self, _: usize) -> WorldResult<Arc<dyn Observation>> {
            unimplemented!()
        }
        fn step(&mut self, _: &mut Turn<'_>) -> WorldResult<()> {
            unimplemented!()
        }
        fn agents(&self) -> usize {
            unimplemented!()
        }
        fn role(&self, _: usize) -> Option<Cow<'_, str>> {
            unimplemented!()
        }
        fn outcome(&self) -> Option<Outcome> {
            unimplemented!()
        }
        fn metrics(&self) -> Metrics {
            unimplemented!()
        }
        fn check(&self) -> WorldResult<()> {
            unimplemented!()
        }
        fn state(&self) -> Value {
            unimplemented!()
        }
        fn features(&self) -> Features {
            unimplemented!()
        }
        fn snapshot_bytes(&self) -> usize {
            unimplemented!()
        }
        fn draw(&self) -> Drawing {
            unimplemented!()
        }
        fn draw_observed(&self, _: usize) -> Option<Drawing> {
            unimplemented!()
        }
        fn positions(&self) -> Vec<Option<Point>> {
            unimplemented!()
        }
        fn path_of(&self, _: usize, _: &Value) -> Vec<Point> {
            unimplemented!()
        }
    }
}

fn world_params_type<'a, 'r: 'a>() {
    implements!(WorldParams<'static, 'static>: Send + Sync);
    let _: for<'s> fn(&'s WorldParams<'a, 'r>, &str) -> &'s Json = WorldParams::get;
    let _: fn(&WorldParams<'a, 'r>, &str, RangeInclusive<i64>) -> WorldResult<i64> = WorldParams::whole;
    let _: fn(&WorldParams<'a, 'r>, &str, RangeInclusive<f64>) -> WorldResult<f64> = WorldParams::number;
    let _: fn(&WorldParams<'a, 'r>, &str) -> WorldResult<bool> = WorldParams::flag;
    let _: fn(&mut WorldParams<'a, 'r>, &str) -> WorldResult<Option<(Text, Text)>> = WorldParams::file;
}

fn world_type_type() {
    fn fields(value: WorldType) {
        let _: &'static str = value.name;
        let _: &'static str = value.help;
        let _: Vec<_> = value.params;
        let _: &'static [Query] = value.queries;
    }
    fn new<W: World>(
        name: &'static str,
        create: impl Fn(&mut WorldParams<'_, '_>) -> WorldResult<W> + Send + Sync + 'static,
    ) -> WorldType {
        WorldType::new(name, create)
    }
    fn param(this: WorldType, name: &'static str, default: impl Into<Json>, help: &'static str) -> WorldType {
        WorldType::param(this, name, default, help)
    }
    implements!(WorldType: Send + Sync + Clone);
    let _: fn(WorldType, &'static str) -> WorldType = WorldType::help;
    let _: fn(WorldType, &'static str) -> WorldType = WorldType::scenario_param;
    let _: fn(WorldType, &'static [Query]) -> WorldType = WorldType::queries;
}

fn functions_constants_and_aliases() {
    fn world_result<T>(value: WorldResult<T>) -> Result<T, LeafError> {
        value
    }
    let _: fn(Point) -> [f32; 2] = identity;
    let _: u64 = DEFAULT_TICKS;
    let _: fn(Features) -> IndexMap<Cow<'static, str>, f64> = identity;
    let _: fn(Metrics) -> IndexMap<Cow<'static, str>, Value> = identity;
}
