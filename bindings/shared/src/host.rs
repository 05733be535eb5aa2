//! A host whose options and results are plain values.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use arbitree_agent::{Agent, Observation, Value};
use arbitree_graph::{choose_from, to_json, to_value};
use arbitree_host::{Host, HostOptions, Serve};
use arbitree_run::{Registry, drawing_of};
use arbitree_scripting::Rhai;

use crate::leaf::Native;

/// Takes the agent's number and the arguments.
pub type Query = Box<dyn Fn(usize, &[Value]) -> Result<Value, String> + Send + Sync>;

#[derive(Default, serde::Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "an object")]
struct Options {
    seed: u64,
    roles: Option<Vec<String>>,
    dt: Option<f64>,
    thread_safe: bool,
    reload: Option<bool>,
    serve: Option<String>,
    token: Option<String>,
    allow_control: bool,
    record: Option<PathBuf>,
    record_last: Option<f64>,
    trace: bool,
}

impl Options {
    fn for_host(self) -> HostOptions {
        let mut options = HostOptions::default().seed(self.seed);
        if let Some(roles) = self.roles {
            options = options.agents(roles.iter().map(String::as_str));
        }
        if let Some(reloads) = self.reload {
            options = if reloads { options.reloading() } else { options.without_reloading() };
        }
        if self.thread_safe {
            options = options.thread_safe();
        }
        options = self.dt.into_iter().fold(options, HostOptions::dt);
        options = self.record_last.into_iter().fold(options, HostOptions::record_last);
        if let Some(address) = self.serve {
            let serve = Serve::at(&address).token(&self.token.unwrap_or_default());
            options = options.serve(if self.allow_control { serve.allow_control() } else { serve });
        }
        self.record.into_iter().fold(options, HostOptions::record)
    }
}

/// One of the results of the latest tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Commands,
    Status,
    Board,
    Trace,
    Severity,
    Health,
    Trouble,
    Address,
    Agents,
}

impl Part {
    pub const NAMES: [(&str, Self); 9] = [
        ("commands", Self::Commands),
        ("status", Self::Status),
        ("board", Self::Board),
        ("trace", Self::Trace),
        ("severity", Self::Severity),
        ("health", Self::Health),
        ("trouble", Self::Trouble),
        ("address", Self::Address),
        ("agents", Self::Agents),
    ];

    pub fn named(name: &str) -> Result<Self, String> {
        let found = Self::NAMES.into_iter().find(|(known, _)| *known == name).map(|(_, part)| part);
        found.ok_or_else(|| {
            format!("a host has no `{name}`; {}", choose_from(name, &Self::NAMES.map(|(name, _)| name)))
        })
    }
}

pub struct Binding {
    pub host: Host,
    /// The agent that has been removed or reset since the last tick, with the commands of its halting.
    halted: Option<(usize, Vec<Value>)>,
    /// The agents whose last tick was refused, so that the commands of the tick before must not be carried out again.
    refused: BTreeSet<usize>,
}

impl Binding {
    pub fn open(
        path: &Path,
        options: &Value,
        natives: Vec<Native>,
        queries: Vec<(String, Query)>,
    ) -> Result<Self, String> {
        let options: Options = serde_json::from_value(to_json(options))
            .map_err(|error| format!("the options are wrong: {error}"))?;
        let registry =
            natives.into_iter().fold(Registry::default().language(Rhai::default()), |registry, native| {
                registry.native(&native.name, native.kind, "", native.leaf)
            });
        let keeps_traces = options.trace;
        let options = queries
            .into_iter()
            .fold(options.for_host(), |options, (name, query)| options.query(&name, query));
        let mut host = Host::open(path, registry, options).map_err(|error| error.to_string())?;
        if keeps_traces {
            host.keep_traces();
        }
        Ok(Self { host, halted: None, refused: BTreeSet::new() })
    }

    pub fn tick(
        &mut self,
        ticks: impl IntoIterator<Item = (usize, Arc<dyn Observation>, Option<f64>)>,
    ) -> Result<(), String> {
        self.halted = None;
        let ticks = ticks.into_iter().inspect(|(agent, ..)| {
            self.refused.remove(agent);
        });
        self.host.tick_many(ticks).map(drop).map_err(|error| error.to_string())
    }

    pub fn refuse(&mut self, agents: impl IntoIterator<Item = usize>) {
        self.refused.extend(agents);
    }

    /// A new agent of a role, or one that goes on from a saved state.
    pub fn add(
        &mut self,
        role: Option<&str>,
        name: Option<&str>,
        state: Option<&[u8]>,
    ) -> Result<usize, String> {
        let agent = match state {
            Some(_) if role.is_some() => {
                return Err("a saved agent has its own role; give `role` or `state`".into());
            }
            Some(state) => self.host.load(state),
            None => self.host.add_agent(role),
        };
        let agent = agent.map_err(|error| error.to_string())?;
        name.map(|name| self.host.name_agent(agent, name)).transpose().map_err(|error| error.to_string())?;
        self.halted.take_if(|(halted, _)| *halted == agent);
        Ok(agent)
    }

    /// Removes the agent, or else resets it. Its commands are then those of its halting.
    pub fn halt(&mut self, agent: usize, removes: bool) -> Result<(), String> {
        let commands = if removes { self.host.remove_agent(agent) } else { self.host.reset_agent(agent) };
        self.halted = Some((agent, commands.map_err(|error| error.to_string())?));
        Ok(())
    }

    pub fn commands(&self, agent: usize) -> Result<&[Value], String> {
        match &self.halted {
            Some((halted, commands)) if *halted == agent => Ok(commands),
            _ => self.agent(agent).map(|it| if self.refused.contains(&agent) { &[] } else { it.commands() }),
        }
    }

    pub fn agent(&self, agent: usize) -> Result<&Agent, String> {
        self.host.check_agent(agent).map(|()| &self.host.agents()[agent]).map_err(|error| error.to_string())
    }

    /// Takes shapes as a simulator sends them.
    pub fn draw(&mut self, shapes: &Value) -> Result<(), String> {
        let drawing = drawing_of(shapes).map_err(|error| error.to_string())?;
        self.host.draw(|| drawing);
        Ok(())
    }

    pub fn read(&self, agent: usize, part: Part) -> Result<Value, String> {
        let host = &self.host;
        Ok(match part {
            Part::Commands => Value::List(self.commands(agent)?.into()),
            Part::Status => self.agent(agent).map(|_| host.statuses()[agent].name())?.into(),
            Part::Board => {
                Value::map(self.agent(agent)?.board().into_iter().map(|entry| (entry.key, entry.value)))
            }
            Part::Trace => {
                let traces =
                    host.traces().ok_or("no trace is kept; open the host with the option `trace`")?;
                self.agent(agent).map(|_| traces.get(agent).map(to_value))?.into()
            }
            Part::Severity => host.severity(agent).map_err(|error| error.to_string())?.name().into(),
            Part::Health => to_value(&serde_json::json!(host.health())),
            Part::Trouble => host.trouble().into(),
            Part::Address => host.address().map(|address| address.to_string()).into(),
            Part::Agents => Value::list(host.numbers()),
        })
    }
}
