//! Why a run failed.

use std::fmt;

use arbitree_agent::{Agent, Status, Text};
use serde::{Deserialize, Serialize};

/// A wide fallback, or a crowd, would otherwise name thousands.
const MOST_CAUSES: usize = 20;

/// A node that made a run fail, or that had control when the world ended it as a failure.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FailureCause {
    pub agent: usize,
    pub node: Text,
    /// What the node did, such as "failed" or "was false".
    pub what: Text,
    /// Its notes of that tick, its error, or its verifier's reason.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

impl fmt::Display for FailureCause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` {}", self.node, self.what)?;
        self.note.iter().try_for_each(|note| write!(f, ": {note}"))
    }
}

/// The leaves of the trees that have failed or, if none has, those that had control.
pub(crate) fn causes(agents: &[Agent], statuses: &[Status]) -> Vec<FailureCause> {
    let cause = |agent: usize, node, what: &str, note| FailureCause {
        agent,
        node: agents[agent].compiled().key(node).clone(),
        what: what.into(),
        note,
    };
    let failed = (0..agents.len()).filter(|&agent| statuses[agent] == Status::Failure).flat_map(|agent| {
        agents[agent]
            .failed_nodes()
            .into_iter()
            .map(move |failed| cause(agent, failed.node, failed.what, failed.note))
    });
    let in_control = agents.iter().enumerate().filter_map(|(index, agent)| {
        let (node, note) = agent.last_in_control()?;
        let what = match agent.commands().last() {
            Some(command) => format!("had just sent {} when the world reported failure", command.brief(60)),
            None => "had control, and no command, when the world reported failure".into(),
        };
        Some(cause(index, node, &what, note))
    });
    if statuses.contains(&Status::Failure) {
        failed.take(MOST_CAUSES).collect()
    } else {
        in_control.take(MOST_CAUSES).collect()
    }
}
