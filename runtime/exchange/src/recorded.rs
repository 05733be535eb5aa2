//! A run of the editor, as the bytes that a check program feeds to an export.

use arbitree_agent::types::Field;
use arbitree_agent::{Status, Text, Value};
use arbitree_graph::refusal::Refusal;
use arbitree_graph::{Problem, Project};

use crate::encoding::Writer;
use crate::lowered::Lowered;
use arbitree_ir::Definitions;

/// What one agent saw and decided.
#[derive(Clone, Debug, Default)]
pub struct RecordedRun {
    pub seed: u64,
    pub agent: usize,
    pub ticks: Vec<RecordedTick>,
}

#[derive(Clone, Debug)]
pub struct RecordedTick {
    pub micros: u64,
    pub observation: Value,
    /// The names of the events that came from outside.
    pub events: Vec<Text>,
    pub answers: Vec<Answer>,
    pub status: Status,
    pub commands: Vec<Value>,
}

/// A call of one of the world's queries.
#[derive(Clone, Debug, PartialEq)]
pub struct Answer {
    pub query: Text,
    pub arguments: Vec<Value>,
    /// `None` for an error.
    pub result: Option<Value>,
}

/// The statuses in the order of the templates' enums.
pub(crate) const STATUSES: [Status; 4] = [Status::Skipped, Status::Success, Status::Failure, Status::Running];

impl RecordedRun {
    pub(crate) fn encoded(
        &self,
        further: &[Self],
        lowered: &Lowered,
        project: &Project,
    ) -> Result<Vec<u8>, Refusal> {
        let Some(scripts) = &lowered.rules.module.scripts else { return Ok(Vec::new()) };
        let (mut writer, events) = (
            Writer { scripts, bytes: Vec::new() },
            &lowered.interface.compiled().events[..lowered.senders().len()],
        );
        for run in [self].into_iter().chain(further) {
            [run.seed, run.agent as u64, run.ticks.len() as u64]
                .into_iter()
                .for_each(|number| writer.number(number));
            for (number, tick) in run.ticks.iter().enumerate() {
                tick.write(&mut writer, events).map_err(|cause| {
                    Problem::error(
                        &project.name,
                        format!("in tick {number} of the recording, {cause}"),
                        "correct the interface",
                    )
                    .in_field("interface")
                })?;
            }
        }
        Ok(writer.bytes)
    }
}

impl RecordedTick {
    /// The answers come with their size, and so does each, so that a check can skip them.
    fn write(&self, writer: &mut Writer<'_>, events: &[Field]) -> Result<(), String> {
        let scripts = writer.scripts;
        writer.number(self.micros);
        events.iter().for_each(|event| {
            writer.number(self.events.iter().filter(|name| **name == event.name).count() as u64)
        });
        writer.value(&scripts.world, &self.observation).map_err(|cause| format!("ctx.world{cause}"))?;
        let mut answers = Writer { scripts, bytes: Vec::new() };
        for answer in &self.answers {
            if let Some(bytes) = answer.encoded(scripts)? {
                answers.number(bytes.len() as u64);
                answers.bytes.extend(bytes);
            }
        }
        writer.number(answers.bytes.len() as u64);
        writer.bytes.extend(answers.bytes);
        writer.number(self.commands.len() as u64);
        for command in &self.commands {
            writer.value(&scripts.command, command).map_err(|cause| format!("command{cause}"))?;
        }
        writer.number(STATUSES.iter().position(|status| *status == self.status).unwrap_or(0) as u64);
        Ok(())
    }
}

impl Answer {
    /// `None` for a call that the export cannot make.
    fn encoded(&self, scripts: &Definitions) -> Result<Option<Vec<u8>>, String> {
        let mut queries = scripts.declared_queries();
        let Some((index, query)) = queries
            .find(|(_, query)| query.key == self.query && query.arguments.len() == self.arguments.len())
        else {
            return Ok(None);
        };
        let mut writer = Writer { scripts, bytes: Vec::new() };
        writer.number(index as u64);
        if query
            .arguments
            .iter()
            .zip(&self.arguments)
            .any(|(declared, given)| writer.value(&declared.holds, given).is_err())
        {
            return Ok(None);
        }
        writer.number(u64::from(self.result.is_some()));
        if let Some(result) = &self.result {
            writer
                .value(&query.result, result)
                .map_err(|cause| format!("ctx.world.{}(…){cause}", self.query))?;
        }
        Ok(Some(writer.bytes))
    }
}
