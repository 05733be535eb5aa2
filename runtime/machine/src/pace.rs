//! Why a script is interpreted, in words.

use std::sync::atomic::Ordering;

use arbitree_agent::{Compiled, NodeIndex};
use arbitree_graph::Problem;
use arbitree_graph::display::counted;

use crate::learning::Root;

/// How a script runs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Pace {
    /// With the number of calls that were left to the interpreter all the same.
    Typed(usize),
    /// With the reason.
    Interpreted(String),
}

impl Pace {
    /// A sentence without its full stop, unless every call has run in the typed form.
    pub fn why_slow(self) -> Option<String> {
        self.after("Interpreted", "noted an array or a map")
    }

    /// The same for a rule.
    pub fn why_slow_in_rule(self, rule: &str) -> Option<String> {
        self.after(&format!("`{rule}` is interpreted"), "had many commands")
    }

    /// The same for a function of a world.
    pub(crate) fn why_slow_in_world(self, function: &str) -> Option<String> {
        self.after(&format!("`{function}` is interpreted"), "refused a command or changed the agents")
    }

    fn after(self, start: &str, last_cause: &str) -> Option<String> {
        match self {
            Self::Typed(0) => None,
            Self::Typed(calls) => Some(format!(
                "{start} in {} that threw, looped for long, met a new type, or {last_cause}",
                counted(calls, "call")
            )),
            Self::Interpreted(reason) => Some(format!("{start}, as {reason}")),
        }
    }
}

impl Root {
    /// That of one of the graph's claims. `None` without a translation.
    pub fn pace_of_claim(&self, claim: usize) -> Option<Pace> {
        let typed = || Pace::Typed(self.left[self.nodes + claim].load(Ordering::Relaxed));
        Some(self.program()?.claims.get(claim)?.clone().map_or_else(typed, Pace::Interpreted))
    }

    /// That of a scripted leaf. `None` before any translation.
    pub fn pace(&self, compiled: &Compiled, node: NodeIndex) -> Option<Pace> {
        let id = &compiled.instances[node as usize].id;
        Some(
            match self.refusals()?.iter().find(|problem| problem.node.as_ref().is_none_or(|own| own == id)) {
                Some(Problem { message, file, line, .. }) => {
                    let place = line.map(|line| format!(" ({file}:{line})")).unwrap_or_default();
                    let reason = message.split_once(": ").map_or(&**message, |split| split.1);
                    Pace::Interpreted(format!("{reason}{place}"))
                }
                None => Pace::Typed(self.left[node as usize].load(Ordering::Relaxed)),
            },
        )
    }
}
