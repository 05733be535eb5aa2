//! What a sweep varies besides the seed.

use std::ops::Range;
use std::path::Path;
use std::str::FromStr;
use std::sync::Arc;

use arbitree_graph::internal::text;
use arbitree_graph::{Document, Json, JsonMap, Project};
use arbitree_run::fault::fits;
use arbitree_run::{Fault, FaultKind, Registry, Setup, errors_among};
use indexmap::IndexSet;

use crate::line::Label;

const MOST_VARIANTS: usize = 10_000;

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
    #[error("parameters and scenarios make more than 10,000 combinations")]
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

/// A parameter of the world with the values to try: `ghosts=1,2,4`, or `ghosts=1..5`.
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
            parse_seeds(values)
                .map_err(|cause| SweepError::InParam { name: name.into(), cause: cause.into() })?
                .take(MOST_VARIANTS + 1)
                .map(Json::from)
                .collect()
        } else {
            let one = |value: &str| serde_json::from_str(value).unwrap_or_else(|_| value.into());
            serde_json::from_str(&format!("[{values}]"))
                .unwrap_or_else(|_| values.split(',').map(one).collect())
        };
        Ok(Self(name.into(), values))
    }
}

/// One graph in one setting, ready to run on any seed.
#[derive(Clone)]
#[non_exhaustive]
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
#[non_exhaustive]
pub struct Axes {
    pub params: Vec<Param>,
    /// Paths of JSON files with world parameters, or of files for the world's scenario parameter.
    pub scenarios: Vec<String>,
    /// Adds a variant for each way in which each leaf can be broken.
    pub faults: bool,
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
        for (place, Param(key, values)) in self.params.iter().enumerate() {
            if self.params[..place].iter().any(|earlier| earlier.0 == *key) {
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
            };
            let setup = prepare(project.clone(), &label, registry)
                .map_err(|cause| SweepError::InVariant { variant: label.to_string(), cause: cause.into() })?;
            let faults = if self.faults { faults_of(&setup) } else { IndexSet::new() };
            for fault in std::iter::once(None).chain(faults.into_iter().map(Some)) {
                variants.push(Variant { label: Label { fault, ..label.clone() }, setup: setup.clone() });
            }
        }
        self.params.iter().find_map(|Param(key, _)| unread(key, &variants)).map_or(Ok(variants), Err)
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
    params.extend(label.params.clone());
    if !params.is_empty() {
        Arc::make_mut(&mut project.document).world.get_or_insert_default().params.extend(params);
    }
    let prepared = registry.prepare(&project);
    prepared.setup.clone().ok_or_else(|| SweepError::GraphHasErrors(errors_among(&prepared.problems)))
}

/// Why sweeping `key` is pointless, if the world reads it in none of the variants.
fn unread(key: &str, variants: &[Variant]) -> Option<SweepError> {
    let is_unread = |variant: &Variant| variant.unread_params().iter().any(|unread| unread == key);
    let first = variants.first().filter(|_| variants.iter().all(is_unread))?;
    let owner = first.setup.document.nodes.iter().find(|(_, node)| node.params.contains_key(key));
    let hint = owner
        .map(|(id, _)| format!("; the node `{id}` has a parameter of that name, which a sweep cannot set"));
    let reader = if first.setup.document.world.as_ref().is_some_and(|world| world.script.is_some()) {
        "no script"
    } else {
        "nothing"
    };
    Some(SweepError::UnreadParam {
        graph: first.label.graph.clone(),
        reader,
        key: key.into(),
        hint: hint.unwrap_or_default(),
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
