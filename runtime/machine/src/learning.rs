//! When a graph's scripts are translated, and for which types.
//!
//! That is done once they have been called often enough to repay it, and again, a few times, while calls meet values of other types.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use arbitree_agent::script::ScriptLanguage;
use arbitree_agent::types::{Interface, Type};
use arbitree_agent::{Compiled, Context, NodeIndex, Observation, Value, guarded, threads};
use arbitree_graph::{Problem, Project};
use arbitree_ir::live::{Live, Sample, Source};

use crate::lowering::lower;
use crate::program::Program;

const MOST_TRANSLATIONS: usize = 8;
/// Translating a leaf takes about as long as interpreting it so many times.
const CALLS_PER_LEAF: usize = 8;
const FEWEST_CALLS: usize = 128;
/// The interpreter copies the observation for each access, so a call counts once more for so many bytes of that.
const BYTES_PER_CALL: usize = 128;
/// From each source, between two translations.
const MOST_SAMPLES: usize = 8;

/// What all roots of a graph are translated from. Its files must be in memory, as they may have changed on disk by then.
pub struct Graph {
    pub project: Project,
    pub language: Arc<dyn ScriptLanguage>,
    pub interface: Arc<Interface>,
    /// The parts of its rules, each as the body of a verifier.
    pub claims: Vec<String>,
}

#[derive(Default)]
struct Lessons {
    samples: Vec<Sample>,
    /// How many of them the latest program was made with.
    used: usize,
    has_seen_world: bool,
    /// Those that the interpreter has made since, and that a new program might take.
    calls: usize,
}

/// The scripts below one root.
pub struct Root {
    graph: Arc<Graph>,
    role: Option<String>,
    leaves: usize,
    pub(crate) nodes: usize,
    /// Other threads may still run an earlier one. An error says why there is none.
    programs: [OnceLock<Result<Program, Box<Problem>>>; MOST_TRANSLATIONS],
    latest: AtomicUsize,
    lessons: Mutex<Lessons>,
    /// By node and claim, the calls that were begun here and then left to the interpreter.
    pub(crate) left: Vec<AtomicUsize>,
    /// By node, the address of the leaf that tries the machine, or 0. A fault or a profile may have put another in its place.
    pub(crate) addresses: OnceLock<Vec<usize>>,
}

impl Root {
    pub(crate) fn new(graph: Arc<Graph>, role: Option<&str>, leaves: usize, nodes: usize) -> Self {
        Self {
            role: role.map(String::from),
            leaves: leaves + graph.claims.len(),
            nodes,
            programs: Default::default(),
            latest: AtomicUsize::new(0),
            lessons: Mutex::default(),
            left: (0..nodes + graph.claims.len()).map(|_| AtomicUsize::new(0)).collect(),
            addresses: OnceLock::new(),
            graph,
        }
    }

    #[inline(always)]
    pub(crate) fn program(&self) -> Option<&Program> {
        self.programs[self.latest.load(Ordering::Acquire) % MOST_TRANSLATIONS].get()?.as_ref().ok()
    }

    /// Translates it now, unless that has been done. Without an observation, only the declared fields are known.
    pub fn prepare(&self, compiled: &Compiled, observation: Option<&dyn Observation>) {
        if let (Ok(mut lessons), None) = (self.lessons.lock(), self.programs[0].get()) {
            self.translate(&mut lessons, compiled, observation);
        }
    }

    /// As [`Self::prepare`], with what a node has as `this`.
    pub(crate) fn prepare_with_memory(
        &self,
        compiled: &Compiled,
        observation: &dyn Observation,
        node: NodeIndex,
        this: &Value,
    ) {
        self.lessons
            .lock()
            .iter_mut()
            .for_each(|it| it.samples.push((Source::Memory(node), Some(this.clone()))));
        self.prepare(compiled, Some(observation));
    }

    /// Why leaves are left to the interpreter, each with its node, or one for all without a node. `None` before any translation.
    pub fn refusals(&self) -> Option<&[Problem]> {
        Some(match self.programs[self.latest.load(Ordering::Acquire)].get()? {
            Ok(program) => &program.refusals,
            Err(problem) => std::slice::from_ref(&**problem),
        })
    }

    /// Counts a call that the interpreter would make, for want of a program, or because of this value. Returns whether there is
    /// a new program to try.
    #[cold]
    pub(crate) fn learn(&self, misfit: Option<Sample>, ctx: &Context) -> bool {
        let (compiled, observation) = (ctx.compiled(), ctx.observation().map(|it| &**it));
        let made = self.made();
        let Some(mut lessons) = (made < MOST_TRANSLATIONS).then(|| self.lessons.try_lock().ok()).flatten()
        else {
            return false;
        };
        if let Some(sample) = misfit {
            let new = &lessons.samples[lessons.used..];
            let is_wanted = lessons.calls.is_power_of_two()
                || new.iter().filter(|(source, _)| *source == sample.0).count() < MOST_SAMPLES;
            lessons.samples.extend(is_wanted.then_some(sample));
        } else if lessons.has_seen_world {
            return false;
        }
        lessons.calls +=
            1 + observation.and_then(Observation::plain).map_or(0, Value::bytes) / BYTES_PER_CALL;
        if lessons.calls >= (FEWEST_CALLS + CALLS_PER_LEAF * self.leaves) << made.saturating_sub(1) {
            self.translate(&mut lessons, compiled, observation);
        }
        self.programs[made].get().is_some_and(Result::is_ok)
    }

    /// The fields that the interface gives no type.
    fn undeclared(&self, observation: &dyn Observation) -> Vec<Sample> {
        let declared = if let Type::Record(record) = &self.graph.interface.observation {
            &record.fields[..]
        } else {
            &[]
        };
        let has_type =
            |name: &str| declared.iter().any(|field| *field.name == *name && field.holds != Type::Any);
        let plain =
            observation.plain().and_then(|plain| plain.as_map()).into_iter().flat_map(|map| map.keys());
        let names = plain.chain(declared.iter().map(|field| &field.name)).filter(|name| !has_type(name));
        names
            .filter_map(|name| {
                Some((Source::Observed(name.clone()), guarded(|| Ok(observation.field(name))).ok()?))
            })
            .collect()
    }

    fn translate(&self, lessons: &mut Lessons, compiled: &Compiled, observation: Option<&dyn Observation>) {
        if let Some(observation) = observation {
            lessons.samples.extend(self.undeclared(observation));
            lessons.has_seen_world = true;
        }
        let made = self.made();
        let has_news = made == 0 || lessons.samples.len() > lessons.used;
        (lessons.used, lessons.calls) = (lessons.samples.len(), 0);
        if has_news && let Some(place) = self.programs.get(made) {
            let program = threads::on_large_stack(|| self.program_for(&lessons.samples, compiled));
            let program = program.unwrap_or_else(|cause| Err(self.problem(&cause)));
            // Wider types may not translate, and then the narrower ones still serve.
            if place.get_or_init(|| program).is_ok() || made == 0 {
                self.latest.store(made, Ordering::Release);
            }
        }
    }

    fn made(&self) -> usize {
        self.programs.iter().take_while(|program| program.get().is_some()).count()
    }

    fn problem(&self, message: &str) -> Box<Problem> {
        Problem::warning(&self.graph.project.name, message, "simplify the graph").into()
    }

    fn program_for(&self, samples: &[Sample], compiled: &Compiled) -> Result<Program, Box<Problem>> {
        let Graph { project, language, interface, claims } = &*self.graph;
        let translated = Live::of(project, &**language, self.role.as_deref(), interface, claims, samples);
        let (live, plan) = translated
            .map_err(|mut refusal| refusal.0.pop().map_or_else(|| self.problem("it has errors"), Box::new))?;
        if !plan.compiled.instances.iter().map(|it| &it.key).eq(compiled.instances.iter().map(|it| &it.key)) {
            return Err(self.problem("its files do not give the nodes that run"));
        }
        lower(live, compiled, language.clone()).ok_or_else(|| self.problem("its values take too much room"))
    }
}
