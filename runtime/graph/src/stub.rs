//! The settings of a leaf that has no logic yet.

use arbitree_agent::Status;
use arbitree_agent::stub::{Duration, Stub};

use crate::display::{counted, number};
use crate::document::{Json, Node, board_key, to_value};

/// A longer series is a job for a script.
pub(crate) const MOST_RESULTS: usize = 100;

impl Node {
    /// An output that is named after a parameter with a blackboard reference goes to that key, as a port's does.
    pub fn stub(&self) -> Stub {
        let results = match self.settings.get("result") {
            Some(Json::Array(series)) if !series.is_empty() => series,
            single => single.map_or(&[Json::Null][..], std::slice::from_ref),
        };
        let status = |result: &Json| result.as_str().and_then(Status::from_name).unwrap_or(Status::Success);
        let amount = |name: &str| self.settings.get(name)?.as_f64();
        let outputs = self.settings.get("outputs").and_then(Json::as_object).into_iter().flatten();
        let key = |name: &String| self.params.get(name).and_then(board_key).unwrap_or(name).into();
        Stub {
            results: results.iter().map(status).collect(),
            duration: (amount("seconds").map(Duration::Seconds))
                .or(amount("ticks").map(|ticks| Duration::Ticks(ticks as u32))),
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
