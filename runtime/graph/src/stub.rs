//! The settings of a leaf that has no logic yet.

use crate::settings::{Number, STUB_OUTPUTS, STUB_RESULT, STUB_SECONDS, STUB_TICKS};
use arbitree_agent::Status;
use arbitree_agent::stub::{Duration, Stub};

use crate::display::{counted, number};
use crate::document::{Node, board_key, to_value};

/// A longer series is a job for a script.
pub(crate) const MOST_RESULTS: usize = 100;
/// A leaf with logic must not have these. It may keep its `result`, for when it is a stub again.
pub(crate) const ONLY_FOR_STUBS: [&str; 3] =
    [STUB_SECONDS.spec.name, STUB_TICKS.spec.name, STUB_OUTPUTS.spec.name];

impl Node {
    /// An output that is named after a parameter with a blackboard reference goes to that key, as a port's does.
    pub fn stub(&self) -> Stub {
        let outputs = self.get(STUB_OUTPUTS).into_iter().flatten();
        let key = |name: &String| self.params.get(name).and_then(board_key).unwrap_or(name).into();
        Stub {
            results: self.get(STUB_RESULT).unwrap_or_else(|| vec![Status::Success]),
            duration: (self.get(STUB_SECONDS).and_then(Number::fixed).map(Duration::Seconds))
                .or(self.get(STUB_TICKS).and_then(Number::fixed).map(|ticks| Duration::Ticks(ticks as u32))),
            outputs: outputs.map(|(name, value)| (key(name), to_value(value))).collect(),
        }
    }

    /// What the stub is set to do, unless that is just to succeed: `2 s, failure ×2, success`.
    pub fn stub_in_words(&self) -> Option<String> {
        let stub =
            Some(self.stub()).filter(|stub| self.kind.has_logic() && *stub != Status::Success.into())?;
        let duration = stub.duration.map(|duration| match duration {
            Duration::Seconds(seconds) => format!("{} s", number(seconds)),
            Duration::Ticks(ticks) => counted(ticks as usize, "tick"),
        });
        let results = stub.results.chunk_by(Status::eq).map(|same| match same.len() {
            1 => same[0].name().into(),
            times => format!("{} ×{times}", same[0].name()),
        });
        Some(
            Vec::from_iter(
                duration
                    .into_iter()
                    .chain(results)
                    .chain(stub.outputs.iter().map(|(key, _)| format!("sets {key}"))),
            )
            .join(", "),
        )
    }
}
