//! A host whose options and results are plain values.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use arbitree_agent::{Observation, Value};
use arbitree_graph::{Kind, choose_from, to_json, to_value};
use arbitree_host::{Host, HostOptions, Serve};
use arbitree_run::{Registry, drawing_of};
use arbitree_scripting::Rhai;

use crate::leaf::{Adapter, ForeignLeaf};

pub struct Native {
    pub name: String,
    pub kind: Kind,
    pub leaf: Box<dyn ForeignLeaf>,
}

#[derive(Default, serde::Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "an object")]
struct Options {
    seed: u64,
    roles: Option<Vec<String>>,
    reload: Option<bool>,
    serve: Option<String>,
    token: Option<String>,
    allow_control: bool,
    record: Option<PathBuf>,
    trace: bool,
}

impl Options {
    fn for_host(self) -> Result<HostOptions, String> {
        let mut options = HostOptions::default().seed(self.seed);
        if let Some(roles) = self.roles {
            if roles.is_empty() {
                return Err("`roles` needs an item for each agent, and is empty".into());
            }
            options = options.agents(roles.iter().map(String::as_str));
        }
        if self.reload == Some(false) {
            options = options.without_reloading();
        }
        if let Some(address) = self.serve {
            let serve = Serve::at(&address).token(&self.token.unwrap_or_default());
            options = options.serve(if self.allow_control { serve.allow_control() } else { serve });
        }
        Ok(self.record.into_iter().fold(options, HostOptions::record))
    }
}

pub struct Binding {
    pub host: Host,
}

impl Binding {
    pub fn open(path: &Path, options: &Value, natives: Vec<Native>) -> Result<Self, String> {
        let options: Options = serde_json::from_value(to_json(options))
            .map_err(|error| format!("the options are wrong: {error}"))?;
        let registry =
            natives.into_iter().fold(Registry::default().language(Rhai::default()), |registry, native| {
                registry.native(&native.name, native.kind, "", Arc::new(Adapter(native.leaf)))
            });
        let keeps_traces = options.trace;
        let mut host = Host::open(path, registry, options.for_host()?).map_err(|error| error.to_string())?;
        if keeps_traces {
            host.keep_traces();
        }
        Ok(Self { host })
    }

    pub fn tick(&mut self, observations: Vec<Value>) -> Result<(), String> {
        let observations = observations.into_iter().map(|each| Arc::new(each) as Arc<dyn Observation>);
        self.host.tick_agents(observations).map(drop).map_err(|error| error.to_string())
    }

    /// Takes shapes as a simulator sends them.
    pub fn draw(&mut self, shapes: &Value) -> Result<(), String> {
        let drawing = drawing_of(shapes).map_err(|error| error.to_string())?;
        self.host.draw(|| drawing);
        Ok(())
    }

    /// One of the results of the latest tick, by its name.
    pub fn read(&self, agent: usize, name: &str) -> Result<Value, String> {
        const NAMES: [&str; 7] = ["commands", "status", "board", "trace", "health", "trouble", "address"];
        let host = &self.host;
        let found = host.agents().get(agent).ok_or_else(|| format!("there is no agent {agent}"))?;
        Ok(match name {
            "commands" => Value::list(found.commands().iter().cloned()),
            "status" => host.statuses()[agent].name().into(),
            "board" => Value::map(found.board().into_iter().map(|entry| (entry.key, entry.value))),
            "trace" => host
                .traces()
                .ok_or("no trace is kept; open the host with the option `trace`")?
                .get(agent)
                .map(to_value)
                .into(),
            "health" => to_value(&serde_json::json!(host.health())),
            "trouble" => host.trouble().into(),
            "address" => host.address().map(|address| address.to_string()).into(),
            _ => return Err(format!("a host has no `{name}`; {}", choose_from(name, &NAMES))),
        })
    }
}
