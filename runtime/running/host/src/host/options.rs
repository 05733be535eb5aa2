//! How a host starts.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use arbitree_agent::{Text, Value};
use arbitree_run::Answerer;

use crate::server::Serve;

type Query = Arc<dyn Fn(usize, &[Value]) -> Result<Value, String> + Send + Sync>;

#[derive(Clone, Default)]
pub(super) struct Queries(pub(super) BTreeMap<String, Query>);

impl std::fmt::Debug for Queries {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self.0.keys()).finish()
    }
}

impl Queries {
    pub(super) fn answerer(&self) -> Option<Answerer> {
        let all = self.0.clone();
        let answer = move |agent, name: &str, arguments: &[Value]| {
            all.get(name).ok_or_else(|| format!("the host has no query `{name}`"))?(agent, arguments)
        };
        (!self.0.is_empty()).then(|| Arc::new(answer) as Answerer)
    }
}

/// How a [`Host`](super::Host) starts. By default it has one agent and seed 0, and reads its files once.
#[derive(Clone, Debug)]
pub struct HostOptions {
    pub(super) seed: u64,
    pub(super) roles: Vec<Option<Text>>,
    pub(super) dt: Option<f64>,
    pub(super) queries: Queries,
    pub(super) is_thread_safe: bool,
    pub(super) reloads: Option<bool>,
    pub(super) serve: Option<Serve>,
    pub(super) record: Option<PathBuf>,
    pub(super) kept_seconds: Option<f64>,
}

impl Default for HostOptions {
    fn default() -> Self {
        Self {
            seed: 0,
            roles: vec![None],
            dt: None,
            queries: Queries::default(),
            is_thread_safe: false,
            reloads: None,
            serve: None,
            record: None,
            kept_seconds: None,
        }
    }
}

impl HostOptions {
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// One agent at the start for each of `roles`, which may be empty. A role that the file does not name runs its root.
    pub fn agents<'a>(self, roles: impl IntoIterator<Item = &'a str>) -> Self {
        Self { roles: roles.into_iter().map(|role| Some(role.into())).collect(), ..self }
    }

    /// The seconds from each tick to the next, for ticks that are not given their own.
    pub fn dt(self, seconds: f64) -> Self {
        Self { dt: Some(seconds), ..self }
    }

    /// Answers a query that the graph's interface declares. `answer` gets the agent's number and the arguments.
    pub fn query(
        mut self,
        name: &str,
        answer: impl Fn(usize, &[Value]) -> Result<Value, String> + Send + Sync + 'static,
    ) -> Self {
        self.queries.0.insert(name.into(), Arc::new(answer));
        self
    }

    /// Says that natives and queries may be called for several agents at once, in any order. Many agents then decide on all
    /// cores, as they do in a graph without either.
    pub fn thread_safe(self) -> Self {
        Self { is_thread_safe: true, ..self }
    }

    /// Reloads the files as they change. A host that serves an editor does so by itself.
    pub fn reloading(self) -> Self {
        Self { reloads: Some(true), ..self }
    }

    pub fn without_reloading(self) -> Self {
        Self { reloads: Some(false), ..self }
    }

    /// Lets `arbitree attach` watch.
    pub fn serve(self, serve: Serve) -> Self {
        Self { serve: Some(serve), ..self }
    }

    /// Writes a recording of all agents. An earlier one at `path` moves to the next free number, as in `robot.1.rec`.
    pub fn record(self, path: impl Into<PathBuf>) -> Self {
        Self { record: Some(path.into()), ..self }
    }

    /// Keeps at least the last `seconds` in memory, for [`Host::write_recording`](super::Host::write_recording). The path of
    /// [`record`](Self::record) is then written only when a new flag lowers the health.
    pub fn record_last(self, seconds: f64) -> Self {
        Self { kept_seconds: Some(seconds), ..self }
    }
}
