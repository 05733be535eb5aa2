//! A world in another process, which answers lines of JSON.

mod answer;
mod arguments;
mod child;
mod guarded;
#[cfg_attr(unix, path = "pipes_unix.rs")]
#[cfg_attr(not(unix), path = "pipes_threads.rs")]
mod pipes;
mod transcript;

use std::borrow::Cow;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use arbitree_agent::{AgentEvent, LeafError, Observation, Text, Value};
use arbitree_graph::{Json, JsonMap, Project};
use serde_json::json;

use crate::drawing::{Drawing, Point};
use crate::queries::Answerer;
use crate::scripted::shapes;
use crate::world::{Features, Metrics, Pointer, Turn, World, WorldOutcome, WorldResult};
use answer::Answer;
pub(crate) use arguments::name_of_program;
pub use child::Program;
use child::lock;
pub use guarded::Guarded;
pub use transcript::Exchange;
use transcript::{Launch, Transcript};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);

/// Says whether a program may be started.
pub(crate) type Trust = Arc<dyn Fn(&Program) -> bool + Send + Sync>;

impl Program {
    /// The graph's world, if that is a program and the graph is in a folder.
    pub fn of(project: &Project) -> Option<Self> {
        let command = project.document.world.as_ref()?.command.clone()?;
        Some(Self { folder: project.folder.disk.as_ref()?.join(".").canonicalize().ok()?, command })
    }
}

/// What a simulator has answered in the runs from one start. All of them share it.
#[derive(Clone, Default)]
pub struct Answers(Arc<Mutex<Transcript>>);

impl Answers {
    /// `exchange` is the JSON of a recording's next [`Exchange`].
    pub fn add_recorded(&self, exchange: &str) -> std::io::Result<()> {
        lock(&self.0).add_recorded(exchange)
    }

    pub(crate) fn are_recorded(&self) -> bool {
        lock(&self.0).is_recorded()
    }
}

#[derive(Clone)]
pub struct ProcessWorld {
    launch: Arc<Launch>,
    params: Arc<JsonMap>,
    dt: f64,
    /// For the next reset. Without them, it starts a transcript that keeps no answers.
    shared: Option<Answers>,
    answers: Answers,
    position: usize,
    /// The answer to the reset. A simulator that cannot start is an error of the run's first tick.
    first: Result<Arc<Answer>, LeafError>,
    now: Arc<Answer>,
}

impl ProcessWorld {
    pub(crate) fn new(project: &Project, trust: Option<Trust>) -> Self {
        let (settings, program) = (project.document.world.clone().unwrap_or_default(), Program::of(project));
        let program = move || match program.clone() {
            Some(program) if trust.as_ref().is_some_and(|trust| trust(&program)) => Ok(program),
            Some(program) => {
                Err(format!("`{}` was not started, as it is not trusted", name_of_program(&program.command)))
            }
            None => Err("the simulator cannot start, as the graph is in no folder; save it first".into()),
        };
        let timeout =
            settings.timeout.and_then(|seconds| Duration::try_from_secs_f64(seconds.as_f64()?).ok());
        Self {
            launch: Arc::new(Launch {
                program: Box::new(program),
                timeout: timeout.unwrap_or(DEFAULT_TIMEOUT),
            }),
            params: settings.params.into(),
            dt: project.document.dt(),
            shared: None,
            answers: Answers::default(),
            position: 0,
            first: Ok(Arc::default()),
            now: Arc::default(),
        }
    }

    pub(crate) fn share(&mut self, answers: &Answers) {
        lock(&answers.0).is_kept = true;
        self.shared = Some(answers.clone());
    }

    fn first(&self, key: &str) -> &Value {
        self.first.as_ref().map_or(&Value::Unit, |first| first.part(key))
    }

    fn takes(&self, request: &str) -> bool {
        self.first("takes").as_list().is_some_and(|all| all.iter().any(|each| each.as_str() == Some(request)))
    }

    fn send(&mut self, request: &str) -> WorldResult<()> {
        let (position, answer) = lock(&self.answers.0).ask(&self.launch, Some(self.position), request);
        let answer = answer?;
        let agents =
            answer.added.iter().map(|(agent, _)| agent.saturating_add(1)).fold(self.agents(), usize::max);
        if answer.observations.len() != agents && answer.outcome.is_none() {
            return Err(format!(
                "the simulator gave {} observations for {agents} agents; one that is removed has null",
                answer.observations.len()
            )
            .into());
        }
        (self.position, self.now) = (position, answer.into());
        Ok(())
    }

    /// What the simulator has said of itself.
    pub(crate) fn interface(&self) -> Option<Json> {
        Some(self.first("interface")).filter(|interface| !interface.is_unit()).map(arbitree_graph::to_json)
    }

    /// Its error output while it came to this state.
    pub fn printed(&self) -> Vec<Text> {
        lock(&self.answers.0).printed(self.position)
    }

    /// What a recording must add since it was at `written`, which this moves on. `is_last` adds a step that failed.
    pub fn exchanges(&self, written: &mut Option<usize>, is_last: bool) -> Vec<Exchange> {
        lock(&self.answers.0).exchanges(written.replace(self.position), self.position, is_last)
    }
}

impl World for ProcessWorld {
    fn reset(&mut self, seed: u64) -> WorldResult<()> {
        let mut reset = json!({ "seed": seed, "params": *self.params, "dt": self.dt });
        self.shared.iter().for_each(|_| reset["watched"] = true.into());
        self.answers = self.shared.take().unwrap_or_default();
        let (position, answer) =
            lock(&self.answers.0).ask(&self.launch, None, &json!({ "reset": reset }).to_string());
        let has_agents = |answer: Answer| {
            if answer.observations.is_empty() {
                Err("the simulator gave no observation after its reset, and needs one for each agent".into())
            } else {
                Ok(Arc::new(answer))
            }
        };
        self.first = answer.and_then(has_agents).map_err(LeafError::new);
        (self.position, self.now) = (position, self.first.clone().unwrap_or_default());
        Ok(())
    }

    fn observe(&self, agent: usize) -> WorldResult<Arc<dyn Observation>> {
        self.first.as_ref().map_err(Clone::clone)?;
        Ok(self.now.observations.get(agent).cloned().unwrap_or_default())
    }

    fn events(&self, agent: usize) -> Vec<AgentEvent> {
        self.now.events.get(agent).cloned().unwrap_or_default()
    }

    fn step(&mut self, turn: &mut Turn<'_>) -> WorldResult<()> {
        let commands = Vec::from_iter((0..self.agents()).map(|agent| turn.commands(agent)));
        self.send(&format!(
            "{{\"step\":{{\"commands\":{}}}}}",
            serde_json::to_string(&commands).map_err(LeafError::new)?
        ))?;
        self.now.added.iter().for_each(|(agent, role)| turn.add_agent(*agent, role.as_deref()));
        self.now.removed.iter().for_each(|&agent| turn.remove_agent(agent));
        for refusal in self.now.items("refusals") {
            let agent = refusal.get("agent").and_then(Value::as_int).and_then(|agent| agent.try_into().ok());
            turn.refuse(
                agent.unwrap_or(0),
                refusal.get("reason").unwrap_or(refusal).as_str().unwrap_or("no reason was given"),
            );
        }
        Ok(())
    }

    fn agents(&self) -> usize {
        self.now.observations.len().max(1)
    }

    fn role(&self, agent: usize) -> Option<Cow<'_, str>> {
        self.first("roles").as_list()?.get(agent)?.as_str().map(Cow::Borrowed)
    }

    fn answerer(&self) -> Option<Answerer> {
        let (answers, launch, position) = (self.answers.clone(), self.launch.clone(), self.position);
        Some(Arc::new(move |agent, name, arguments| {
            let request = json!({ "query": { "agent": agent, "name": name, "arguments": arguments } });
            let line = lock(&answers.0).query(&launch, position, &request.to_string())?;
            let answer = answer::object(&line).map_err(|cause| format!("the simulator {cause}"))?;
            answer.get("answer").cloned().ok_or_else(|| "the simulator gave no `answer`".into())
        }))
    }

    fn outcome(&self) -> Option<WorldOutcome> {
        self.now.outcome
    }

    fn metrics(&self) -> Metrics {
        self.now.figures("metrics")
    }

    /// Its state is its own. An infinity in what it shows of that is a sensor's reading, and no fault.
    fn state(&self) -> Value {
        Value::Int(self.now.fingerprint() as i64)
    }

    fn features(&self) -> Features {
        self.now
            .figures("features")
            .into_iter()
            .filter_map(|(name, value)| Some((name, value.as_float()?)))
            .collect()
    }

    fn snapshot_bytes(&self) -> usize {
        1_024 + self.now.part("observations").bytes() + self.now.part("drawing").bytes()
    }

    fn draw(&self) -> Drawing {
        shapes::drawing(self.now.part("drawing")).unwrap_or_else(|error| shapes::notice(&error))
    }

    fn positions(&self) -> Vec<Option<Point>> {
        self.now.items("positions").iter().map(shapes::point).collect()
    }

    fn path_of(&self, agent: usize, command: &Value) -> Vec<Point> {
        if self.takes("path") {
            lock(&self.answers.0).path_of(&self.launch, self.position, agent, command)
        } else {
            Vec::new()
        }
    }

    fn takes_pointer(&self) -> bool {
        self.takes("pointer")
    }

    fn point(&mut self, pointer: Pointer) -> WorldResult<()> {
        let mut fields = json!(pointer);
        // A recorded answer is found by the text of its request, which has neither for a plain click.
        fields
            .as_object_mut()
            .into_iter()
            .for_each(|it| it.retain(|_, value| *value != "left" && *value != json!([])));
        self.send(&json!({ "pointer": fields }).to_string())
    }
}
