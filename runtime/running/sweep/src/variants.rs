//! What a sweep varies besides the seed.

use std::ops::Range;
use std::path::Path;
use std::str::FromStr;
use std::sync::Arc;

use arbitree_graph::{Document, Json, JsonMap, Project, text};
use arbitree_run::fault::{self, Period, WORLD, fits};
use arbitree_run::{Fault, FaultKind, Registry, Setup, errors_among, params};
use indexmap::IndexSet;

use crate::line::Label;

const MOST_VARIANTS: usize = 10_000;

type FaultPair = (Option<Fault>, Option<Fault>);

/// Why a sweep cannot start.
#[derive(Debug, thiserror::Error)]
pub enum SweepError {
    #[error("`{0}` is no range; write A..B, such as 0..100")]
    NoRange(String),
    #[error("the {which} of the range, `{text}`, is no whole number from 0 up")]
    NoNumber { which: &'static str, text: String },
    #[error("the range `{0}` is empty: its end is left out, and must be above its start")]
    EmptyRange(String),
    #[error("`{0}` is not NAME=VALUES, such as ghosts=1,2,4 or ghosts=1..5")]
    NoParam(String),
    #[error("for `{name}`, {cause}")]
    InParam { name: String, cause: Box<Self> },
    #[error("parameters, scenarios and faults make more than 10,000 combinations")]
    TooManyVariants,
    #[error("the parameter `{0}` is given twice; list all its values in one")]
    RepeatedParam(String),
    #[error(
        "{graph}: {reader} reads the world's parameter `{key}`, so its values would make no difference{hint}"
    )]
    UnreadParam { graph: String, reader: &'static str, key: String, hint: String },
    #[error("{path}: {cause}")]
    UnreadableScenario { path: String, cause: text::ReadError },
    #[error("{path}:{}: it must be an object of world parameters: {cause}", cause.line())]
    MalformedScenario { path: String, cause: serde_json::Error },
    #[error("{0}: this world takes only scenarios in JSON, with its parameters")]
    ScenarioIsNoJson(String),
    #[error(
        "`{0}` is no range of decimals; write FROM..TO:STEP, such as 0.5..2:0.25, or 0.5..=2:0.25 with its end"
    )]
    NoSteps(String),
    #[error("{0}")]
    Unfit(String),
    #[error("{}", .0.join("\n"))]
    GraphHasErrors(Vec<String>),
    #[error("{variant} cannot run:\n{cause}")]
    InVariant { variant: String, cause: Box<Self> },
}

/// `A..B`, which leaves out B.
pub fn parse_seeds(text: &str) -> Result<Range<u64>, SweepError> {
    let (start, end) = text.split_once("..").ok_or_else(|| SweepError::NoRange(text.into()))?;
    let number = |which: &'static str, part: &str| {
        part.trim().parse::<u64>().map_err(|_| SweepError::NoNumber { which, text: part.into() })
    };
    let range = number("start", start)?..number("end", end)?;
    if range.is_empty() { Err(SweepError::EmptyRange(text.into())) } else { Ok(range) }
}

/// `FROM..TO:STEP`, or with `..=` up to and with `TO`. All are whole numbers if those three are.
fn steps(text: &str) -> Option<Vec<Json>> {
    let (range, step) = text.split_once(':').unwrap_or((text, "1"));
    let (from, to) = range.split_once("..")?;
    let (has_end, to) = to.strip_prefix('=').map_or((false, to), |to| (true, to));
    let is_whole = [from, to, step].iter().all(|text| text.parse::<i64>().is_ok());
    let [from, to, step] =
        [from, to, step].map(|text| text.parse::<f64>().ok().filter(|number| number.is_finite()));
    let (from, to, step) = (from?, to?, step.filter(|step| *step > 0.0 && (is_whole || text.contains(':')))?);
    let count = (to - from) / step;
    let count = if has_end { (count + 1e-9).floor() + 1.0 } else { (count - 1e-9).ceil() };
    // Sums of decimals are not exact, and 0.1 three times should read as 0.3.
    let value = |index: usize| {
        format!("{:.11e}", from + index as f64 * step)
            .parse::<f64>()
            .map(|it| if it.abs() < step * 1e-9 { 0.0 } else { it })
    };
    let values = (0..(count as usize).min(MOST_VARIANTS + 1)).flat_map(value);
    (count >= 1.0)
        .then(|| values.map(|value| if is_whole { (value as i64).into() } else { value.into() }).collect())
}

/// A parameter of the world or of a node, with the values to try: `ghosts=1,2,4`, or `flee.distance=1..5`.
#[derive(Clone, Debug, PartialEq)]
pub struct Param(String, Vec<Json>);

impl FromStr for Param {
    type Err = SweepError;

    fn from_str(text: &str) -> Result<Self, SweepError> {
        let (name, values) = text
            .split_once('=')
            .filter(|(name, values)| !name.is_empty() && !values.is_empty())
            .ok_or_else(|| SweepError::NoParam(text.into()))?;
        let values = if values.contains("..") && !values.contains(['/', '\\']) {
            let in_param = |cause: SweepError| SweepError::InParam { name: name.into(), cause: cause.into() };
            let is_plain = !values.contains([':', '=', '-']) && values.matches('.').count() == 2;
            if is_plain {
                parse_seeds(values).map_err(in_param)?.take(MOST_VARIANTS + 1).map(Json::from).collect()
            } else {
                steps(values).ok_or_else(|| in_param(SweepError::NoSteps(values.into())))?
            }
        } else {
            serde_json::from_str(&format!("[{values}]"))
                .unwrap_or_else(|_| values.split(',').map(params::value_of).collect())
        };
        Ok(Self(name.into(), values))
    }
}

/// One graph in one setting, ready to run on any seed.
#[derive(Clone)]
pub struct Variant {
    pub label: Label,
    pub setup: Arc<Setup>,
}

impl Variant {
    /// The world's parameters that it does not read.
    pub fn unread_params(&self) -> &[String] {
        self.setup.unread_params()
    }

    /// The layout and the kind of line ends do not count.
    pub(crate) fn hash_of_inputs(&self, ticks: u64) -> String {
        let mut document = Document::clone(&self.setup.document);
        document.layout.clear();
        let files = self.setup.files.values().flat_map(|text| text.lines());
        let all = format!("{ticks}\n{}\n{}", document.to_text(), Vec::from_iter(files).join("\n"));
        format!("{:016x}", arbitree_core::random::stream(&all))
    }
}

/// Every graph is run in every combination of these.
#[derive(Clone, Debug, Default)]
pub struct Axes {
    pub params: Vec<Param>,
    /// Paths of JSON files with world parameters, or of files for the world's scenario parameter.
    pub scenarios: Vec<String>,
    /// Adds a variant for each way in which each leaf can be broken.
    pub faults: bool,
    /// Adds a variant for each fault of each field of the observation.
    pub observation_faults: bool,
    /// Adds a variant for each of these.
    pub named_faults: Vec<Fault>,
    /// Adds a variant for each two of all those faults, unless they are of the same node or field.
    pub pairs: bool,
    /// For the faults that do not say when they hold.
    pub during: Option<Period>,
}

impl Axes {
    /// The variants of one graph. `name` is what the lines call it.
    pub fn variants(
        &self,
        name: &str,
        project: &Project,
        registry: &Registry,
    ) -> Result<Vec<Variant>, SweepError> {
        let scenarios =
            if self.scenarios.is_empty() { vec![None] } else { self.scenarios.iter().map(Some).collect() };
        if self.params.iter().fold(scenarios.len(), |count, param| count.saturating_mul(param.1.len()))
            > MOST_VARIANTS
        {
            return Err(SweepError::TooManyVariants);
        }
        let mut combinations = vec![JsonMap::new()];
        for (index, Param(key, values)) in self.params.iter().enumerate() {
            if self.params[..index].iter().any(|earlier| earlier.0 == *key) {
                return Err(SweepError::RepeatedParam(key.clone()));
            }
            let with = |params: &JsonMap, value: &Json| {
                params.clone().into_iter().chain([(key.clone(), value.clone())]).collect()
            };
            combinations = combinations
                .iter()
                .flat_map(|params| values.iter().map(|value| with(params, value)))
                .collect();
        }
        let mut variants = Vec::new();
        for (scenario, params) in scenarios
            .into_iter()
            .flat_map(|scenario| combinations.iter().map(move |params| (scenario, params)))
        {
            let label = Label {
                graph: name.into(),
                scenario: scenario.cloned(),
                params: params.clone(),
                fault: None,
                second_fault: None,
            };
            let setup = prepare(project.clone(), &label, registry)
                .map_err(|cause| SweepError::InVariant { variant: label.to_string(), cause: cause.into() })?;
            for (fault, second_fault) in self.faults_of(&setup)? {
                variants.push(Variant {
                    label: Label { fault, second_fault, ..label.clone() },
                    setup: setup.clone(),
                });
            }
        }
        self.params.iter().find_map(|Param(key, _)| unread(key, &variants)).map_or(Ok(variants), Err)
    }

    /// What tuning compares with: no fault, and the graph's own value for each parameter that is tuned.
    /// One that has a single value beside those is pinned, and holds for both sides.
    pub fn as_it_is(&self) -> Self {
        let pinned = Vec::from_iter(self.params.iter().filter(|param| param.1.len() == 1).cloned());
        let params = if pinned.len() < self.params.len() { pinned } else { Vec::new() };
        Self { params, scenarios: self.scenarios.clone(), ..Self::default() }
    }

    /// The first has none.
    fn faults_of(&self, setup: &Setup) -> Result<Vec<FaultPair>, SweepError> {
        self.named_faults
            .iter()
            .try_for_each(|named| fault::check(named, setup))
            .map_err(|error| SweepError::Unfit(error.to_string()))?;
        let mut all = IndexSet::<Fault>::from_iter(self.named_faults.clone());
        all.extend(self.faults.then(|| faults_of(setup)).into_iter().flatten());
        all.extend(self.observation_faults.then(|| faults_of_fields(setup)).into_iter().flatten());
        let all = Vec::from_iter(all.into_iter().map(|fault| fault.during(self.during)));
        let pairs = all.iter().enumerate().filter(|_| self.pairs).flat_map(|(index, first)| {
            all[index + 1..]
                .iter()
                .filter(|second| second.node != first.node)
                .map(|second| (Some(first.clone()), Some(second.clone())))
        });
        let pairs = Vec::from_iter(pairs.take(MOST_VARIANTS + 1));
        if pairs.len() > MOST_VARIANTS {
            return Err(SweepError::TooManyVariants);
        }
        Ok([(None, None)]
            .into_iter()
            .chain(all.into_iter().map(|fault| (Some(fault), None)))
            .chain(pairs)
            .collect())
    }
}

fn prepare(mut project: Project, label: &Label, registry: &Registry) -> Result<Arc<Setup>, SweepError> {
    let mut params = JsonMap::new();
    if let Some(path) = &label.scenario {
        let text = text::read(Path::new(path))
            .map_err(|cause| SweepError::UnreadableScenario { path: path.clone(), cause })?;
        if path.to_lowercase().ends_with(".json") {
            params = serde_json::from_str(&text)
                .map_err(|cause| SweepError::MalformedScenario { path: path.clone(), cause })?;
        } else {
            let key = registry
                .scenario_param(&project.document)
                .ok_or_else(|| SweepError::ScenarioIsNoJson(path.clone()))?;
            // By its name alone, so that the run can be saved with it.
            let name = Path::new(path).file_name().unwrap_or_default().to_string_lossy().into_owned();
            project.folder.memory.insert(name.clone(), text.into());
            params.insert(key.into(), name.into());
        }
    }
    if !params.is_empty() {
        Arc::make_mut(&mut project.document).world.get_or_insert_default().params.extend(params);
    }
    for (name, value) in &label.params {
        params::set(&mut project, name, value.clone()).map_err(SweepError::Unfit)?;
    }
    let prepared = registry.prepare(&project);
    prepared.setup.clone().ok_or_else(|| SweepError::GraphHasErrors(errors_among(&prepared.problems)))
}

/// Why sweeping `key` is pointless, if the world reads it in none of the variants.
fn unread(key: &str, variants: &[Variant]) -> Option<SweepError> {
    let is_unread = |variant: &Variant| variant.unread_params().iter().any(|unread| unread == key);
    let first = variants.first().filter(|_| variants.iter().all(is_unread))?;
    let reader = if first.setup.document.world.as_ref().is_some_and(|world| world.script.is_some()) {
        "no script"
    } else {
        "nothing"
    };
    Some(SweepError::UnreadParam {
        graph: first.label.graph.clone(),
        reader,
        key: key.into(),
        hint: params::hint_for(&first.setup.project(), key),
    })
}

fn faults_of(setup: &Setup) -> IndexSet<Fault> {
    let mut faults = IndexSet::new();
    for plan in &setup.plans {
        for (index, _) in (0..)
            .zip(&plan.sources)
            .filter(|(_, source)| source.node.kind.has_logic() && !source.node.disabled)
        {
            let kinds = FaultKind::ALL.into_iter().filter(|&kind| fits(kind, &plan.compiled, index));
            faults.extend(
                kinds.map(|kind| Fault::new(plan.compiled.instances[index as usize].id.clone(), kind)),
            );
        }
    }
    faults
}

/// Noise and NaN are left out for a field that starts as true, false or a text.
fn faults_of_fields(setup: &Setup) -> Vec<Fault> {
    let first = setup.first_world(0).and_then(|world| arbitree_agent::guarded(|| world.observe(0)).ok());
    let first = first.map(|seen| setup.interface().plain(&*seen)).unwrap_or_default();
    let of_field = |name: arbitree_agent::Text| {
        let is_no_number =
            first.get(&name).is_some_and(|value| value.as_bool().is_some() || value.as_str().is_some());
        let kinds = FaultKind::OF_OBSERVATIONS
            .into_iter()
            .filter(move |kind| !is_no_number || !matches!(kind, FaultKind::Noisy | FaultKind::Nan));
        kinds.map(move |kind| Fault::new(format!("{WORLD}{name}"), kind))
    };
    setup.observed_fields().into_iter().flat_map(of_field).collect()
}
