//! Results as text, as JSON and as JUnit's XML.

use std::fmt::{self, Display, Formatter};

use arbitree_graph::Json;
use arbitree_graph::display::{counted, one_line};
use serde_json::json;

use crate::runner::{Failure, Outcome, Results};

impl Failure {
    /// Where in its run it is.
    pub fn place(&self) -> String {
        let agent = if self.agent > 0 { format!(", agent {}", self.agent) } else { String::new() };
        let seed =
            if self.inputs.world.is_none() { format!("seed {}, ", self.inputs.seed) } else { String::new() };
        format!("{seed}tick {}{agent}", self.tick)
    }
}

impl Display for Failure {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}: {}", self.place(), self.message)?;
        self.details.iter().try_for_each(|line| writeln!(f, "  {line}"))
    }
}

impl Outcome {
    pub fn to_json(&self) -> Json {
        let mut json =
            json!({ "file": self.file, "line": self.line, "name": self.name, "ok": self.failure.is_none() });
        if let Some(Failure { tick, agent, message, details, inputs }) = &self.failure {
            json["failure"] = json!({ "seed": inputs.seed, "tick": tick, "agent": agent, "message": message, "details": details });
        }
        self.skipped.iter().for_each(|cause| json["skipped"] = cause.as_str().into());
        json
    }
}

/// How many have passed, failed, and were skipped.
pub(crate) fn counts(outcomes: &[Outcome]) -> [usize; 3] {
    let failed = outcomes.iter().filter(|outcome| outcome.failure.is_some()).count();
    let skipped = outcomes.iter().filter(|outcome| outcome.skipped.is_some()).count();
    [outcomes.len() - failed - skipped, failed, skipped]
}

pub fn summary(results: &Results) -> Json {
    let [passed, failed, skipped] = counts(&results.outcomes);
    json!({ "summary": { "ok": failed == 0, "passed": passed, "failed": failed, "skipped": skipped, "coverage": results.coverage } })
}

impl Results {
    /// "3 passed; 1 failed".
    pub fn in_words(&self) -> String {
        let [passed, failed, skipped] = counts(&self.outcomes);
        format!(
            "{passed} passed; {failed} failed{}",
            if skipped > 0 { format!("; {skipped} skipped") } else { String::new() }
        )
    }
}

impl Display for Results {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for outcomes in self.outcomes.chunk_by(|one, other| one.file == other.file) {
            writeln!(f, "running {} of {}", counted(outcomes.len(), "test"), outcomes[0].file)?;
            for Outcome { name, failure, skipped, .. } in outcomes {
                let verdict = skipped.as_ref().map(|cause| format!("skipped, as {cause}"));
                writeln!(
                    f,
                    "test {} ... {}",
                    one_line(name),
                    verdict.as_deref().unwrap_or(if failure.is_some() { "FAILED" } else { "ok" })
                )?;
            }
            writeln!(f)?;
        }
        for Outcome { file, line, name, failure, .. } in &self.outcomes {
            failure.iter().try_for_each(|failure| {
                writeln!(f, "---- {} ({file}:{line}) ----\n{failure}", one_line(name))
            })?;
        }
        for coverage in &self.coverage {
            let run = coverage.lines - coverage.lines_never_run.len();
            let lines = (coverage.lines > 0)
                .then(|| format!(" {run} of {} run", counted(coverage.lines, "script line")));
            writeln!(f, "coverage of {}:{}", coverage.graph, lines.unwrap_or_default())?;
            coverage.findings().iter().try_for_each(|(heading, text)| writeln!(f, "  {heading}: {text}"))?;
            coverage
                .rules_in_words()
                .iter()
                .try_for_each(|text| writeln!(f, "  ticks in which rules applied: {text}"))?;
            writeln!(f)?;
        }
        writeln!(f, "test result: {}. {}", if self.are_fine() { "ok" } else { "FAILED" }, self.in_words())
    }
}
