//! Whether a run can be trusted, and if not, why.

use std::collections::BTreeMap;
use std::sync::Arc;

use arbitree_agent::{ErrorKind, Incident, IncidentKind, Text, is_same_name};
use serde::ser::SerializeStruct;
use serde::{Deserialize, Serialize, Serializer};

/// How far a flag puts a run in doubt.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Ok,
    /// Worth knowing. It does not lower the run's health.
    Notice,
    /// Something went wrong, and the run goes on.
    Degraded,
    /// The run is frozen at its last good state.
    Invalid,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::Notice => "notice",
            Self::Degraded => "degraded",
            Self::Invalid => "invalid",
        }
    }
}

/// What a flag is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum FlagKind {
    FallbackUsed,
    LastResortUsed,
    ControlFlapping,
    NoProgress,
    NoCommand,
    ScriptError,
    ScriptOverBudget,
    LastResortWaived,
    CommandRefused,
    NonFiniteCommand,
    NonFiniteState,
    InvariantBroken,
    WorldError,
    SilentTick,
    InterfaceMismatch,
    RuleBroken,
    RootFailed,
    EventNotTaken,
    EventRefused,
}

impl FlagKind {
    pub fn name(self) -> &'static str {
        describe(self).0
    }
}

/// A flag's name in the output, its severity, and what to do about it.
pub fn describe(flag: FlagKind) -> (&'static str, Severity, &'static str) {
    use Severity::{Degraded, Invalid, Notice};
    match flag {
        FlagKind::FallbackUsed => (
            "FALLBACK_USED",
            Notice,
            "nothing, if that is meant; otherwise see why the earlier choice did not work",
        ),
        FlagKind::LastResortUsed => {
            ("LAST_RESORT_USED", Notice, "see why no other option was applicable and passed")
        }
        FlagKind::ControlFlapping => (
            "CONTROL_FLAPPING",
            Notice,
            "keep one of them committed for longer, or lower its cost while it is active",
        ),
        FlagKind::NoProgress => ("NO_PROGRESS", Notice, "look for a loop or a wait that never ends"),
        FlagKind::SilentTick => {
            ("SILENT_TICK", Notice, "nothing, if that is meant; otherwise remove `allow_silence`")
        }
        FlagKind::NoCommand => ("NO_COMMAND", Degraded, "add a last resort that is always applicable"),
        FlagKind::ScriptError => ("SCRIPT_ERROR", Degraded, "correct the leaf at the place named"),
        FlagKind::ScriptOverBudget => (
            "SCRIPT_OVER_BUDGET",
            Degraded,
            "end the loop or recursion, spread the work over ticks, or move it into a query of the world",
        ),
        FlagKind::LastResortWaived => {
            ("LAST_RESORT_WAIVED", Degraded, "make the last resort's command safe in every state")
        }
        FlagKind::CommandRefused => {
            ("COMMAND_REFUSED", Degraded, "correct the leaf, or add a verifier that rejects such commands")
        }
        FlagKind::InterfaceMismatch => {
            ("INTERFACE_MISMATCH", Degraded, "correct the value, or the graph's `interface`")
        }
        FlagKind::RuleBroken => {
            ("RULE_BROKEN", Degraded, "look at that tick in the debugger, and correct the graph or the rule")
        }
        FlagKind::RootFailed => (
            "ROOT_FAILED",
            Degraded,
            "handle the failure in the tree, or set `\"on_finish\": \"restart\"` to try again",
        ),
        FlagKind::EventNotTaken => (
            "EVENT_NOT_TAKEN",
            Notice,
            "nothing, if that is meant; otherwise add a transition for it to the state that the agent was in",
        ),
        FlagKind::EventRefused => (
            "EVENT_REFUSED",
            Degraded,
            "correct the event or the graph's `interface`, or send fewer in a tick",
        ),
        FlagKind::NonFiniteCommand => ("NON_FINITE_COMMAND", Degraded, "look for a division by zero"),
        FlagKind::NonFiniteState => {
            ("NON_FINITE_STATE", Invalid, "look for a division by zero or a runaway value in the world")
        }
        FlagKind::InvariantBroken => {
            ("INVARIANT_BROKEN", Invalid, "correct the world's parameters, or its step")
        }
        FlagKind::WorldError => ("WORLD_ERROR", Invalid, "correct the world where the cause says"),
    }
}

/// One kind of trouble at one node. The tick, agent and cause are those of its first time.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Flag {
    pub flag: FlagKind,
    pub severity: Severity,
    pub tick: u64,
    pub count: u64,
    pub agent: Option<usize>,
    pub node: Option<Text>,
    /// The name of the rule that is broken.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rule: Option<Text>,
    /// The name of the event that it is about.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub event: Option<Text>,
    pub cause: Text,
    pub fix: Text,
}

/// With more flags than this, those of events are no longer told apart by name.
const MOST_FLAGS_BY_EVENT: usize = 1_000;

/// Whether a run can be trusted, and if not, why.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
pub struct Health {
    flags: Vec<Flag>,
    #[serde(skip)]
    indices: Arc<BTreeMap<(FlagKind, Option<Text>), usize>>,
    #[serde(skip)]
    expected: Expected,
}

/// The index of the flag after the one that was raised last. Most ticks raise the same flags in the same order.
#[derive(Clone, Copy, Debug, Default)]
struct Expected(usize);

impl PartialEq for Expected {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Health {
    /// The health of a recorded run.
    pub fn of(flags: Vec<Flag>) -> Self {
        Self { flags, ..Self::default() }
    }

    /// Whether nothing above a notice was raised.
    pub fn ok(&self) -> bool {
        self.severity() == Severity::Ok
    }

    /// `Ok`, `Degraded` or `Invalid`.
    pub fn severity(&self) -> Severity {
        self.flags
            .iter()
            .map(|flag| flag.severity)
            .filter(|&severity| severity > Severity::Notice)
            .max()
            .unwrap_or(Severity::Ok)
    }

    /// The first of the gravest flags.
    pub fn worst(&self) -> Option<&Flag> {
        self.flags.iter().rev().max_by_key(|flag| flag.severity)
    }

    /// In the order in which they were first raised.
    pub fn flags(&self) -> &[Flag] {
        &self.flags
    }

    /// Returns the severity of the flag.
    pub(crate) fn raise(
        &mut self,
        flag: FlagKind,
        tick: u64,
        agent: Option<usize>,
        node: Option<&Text>,
        cause: impl FnOnce() -> String,
    ) -> Severity {
        // A world may make up any number of events.
        let node = node.filter(|_| {
            self.flags.len() < MOST_FLAGS_BY_EVENT
                || !matches!(flag, FlagKind::EventNotTaken | FlagKind::EventRefused)
        });
        // A fallback raises its flag in every tick, so the first few are looked for without the index.
        let is_it = |known: &Flag| {
            known.flag == flag
                && known.node.as_ref().zip(node).is_some_and(|(one, other)| is_same_name(one, other))
        };
        let key = || (flag, node.cloned());
        let expected = Some(self.expected.0).filter(|&index| self.flags.get(index).is_some_and(is_it));
        let early = || self.flags.iter().take(32).position(is_it);
        if let Some(index) = expected.or_else(early).or_else(|| self.indices.get(&key()).copied()) {
            self.expected.0 = index + 1;
            self.flags[index].count += 1;
            return self.flags[index].severity;
        }
        let ((_, severity, fix), is_of_event) =
            (describe(flag), matches!(flag, FlagKind::EventNotTaken | FlagKind::EventRefused));
        Arc::make_mut(&mut self.indices).insert(key(), self.flags.len());
        self.flags.push(Flag {
            flag,
            severity,
            tick,
            count: 1,
            agent,
            node: node.cloned().filter(|_| flag != FlagKind::RuleBroken && !is_of_event),
            event: node.cloned().filter(|_| is_of_event),
            rule: node.cloned().filter(|_| flag == FlagKind::RuleBroken),
            cause: cause().into(),
            fix: fix.into(),
        });
        severity
    }

    pub(crate) fn has_broken(&self, rule: &Text) -> bool {
        self.indices.contains_key(&(FlagKind::RuleBroken, Some(rule.clone())))
    }

    /// How grave a mismatch is depends on whose interface it is.
    pub(crate) fn raise_mismatch(
        &mut self,
        tick: u64,
        agent: usize,
        node: Option<&Text>,
        (severity, cause): (Severity, String),
    ) -> Severity {
        self.raise(FlagKind::InterfaceMismatch, tick, Some(agent), node, || cause);
        if let Some(&index) = self.indices.get(&(FlagKind::InterfaceMismatch, node.cloned())) {
            let flag = &mut self.flags[index];
            flag.severity = if flag.count == 1 { severity } else { flag.severity.max(severity) };
        }
        severity
    }

    pub(crate) fn note(
        &mut self,
        tick: u64,
        agent: usize,
        Incident { node, kind, .. }: Incident<'_>,
    ) -> Severity {
        let mut raise =
            |flag, cause: &dyn Fn() -> String| self.raise(flag, tick, Some(agent), Some(node), cause);
        match kind {
            IncidentKind::FallbackTaken => {
                raise(FlagKind::FallbackUsed, &|| format!("`{node}` fell back on a later choice"))
            }
            IncidentKind::LastResortWon => {
                raise(FlagKind::LastResortUsed, &|| format!("the last resort of `{node}` won"))
            }
            IncidentKind::Waived => raise(FlagKind::LastResortWaived, &|| {
                format!("the verifier objected to the last resort `{node}`, which passed all the same")
            }),
            IncidentKind::NoCommand => raise(FlagKind::NoCommand, &|| {
                format!("`{node}` had no command: nothing was both applicable and passed")
            }),
            IncidentKind::Silent { running, is_allowed } => {
                raise(if *is_allowed { FlagKind::SilentTick } else { FlagKind::NoCommand }, &|| {
                    let during =
                        running.as_ref().map(|running| format!(" while `{running}` ran")).unwrap_or_default();
                    format!(
                        "`{node}` had control and gave no command{during}, so nothing was verified or sent"
                    )
                })
            }
            IncidentKind::StoodIn => raise(FlagKind::LastResortUsed, &|| {
                format!("the option in control had no command, so the last resort `{node}` gave one")
            }),
            IncidentKind::Flapping(one, other) => raise(FlagKind::ControlFlapping, &|| {
                format!("control keeps swinging between `{one}` and `{other}`")
            }),
            IncidentKind::EventNotTaken(name) => {
                self.raise(FlagKind::EventNotTaken, tick, Some(agent), Some(name), || {
                    format!("nothing took the event `{name}`")
                })
            }
            IncidentKind::Error(error) => {
                let flags: &[FlagKind] = match error.kind() {
                    ErrorKind::NotFinite => &[FlagKind::NonFiniteCommand],
                    ErrorKind::Misfit => &[FlagKind::InterfaceMismatch],
                    ErrorKind::Thrown => &[FlagKind::ScriptError],
                    _ => &[FlagKind::ScriptError, FlagKind::ScriptOverBudget],
                };
                flags.iter().map(|&flag| raise(flag, &|| error.to_string())).fold(Severity::Ok, Severity::max)
            }
        }
    }
}

impl Serialize for Health {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut health = serializer.serialize_struct("Health", 3)?;
        health.serialize_field("ok", &self.ok())?;
        health.serialize_field("severity", &self.severity())?;
        health.serialize_field("flags", &self.flags)?;
        health.end()
    }
}
