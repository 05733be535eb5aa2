//! Reading a recording, whole or cut short.

use std::io::{BufRead, BufReader, ErrorKind, Read};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use arbitree_graph::{Folder, Json, Project};
use arbitree_run::process::Exchange;
use arbitree_run::spool::Spool;
use arbitree_run::{FirstIds, Intervention, Prepared, Registry, RunInputs, Setup, Summary, errors_among};
use arbitree_stored::converted;
use flate2::read::GzDecoder;

use super::error::RecordingError;
use super::file::{is_gzip, parse_header, written_part};
use super::format::{Allowance, MOST_BYTES, Record, exchange_in};
use super::replay::Divergence;

pub struct Recording {
    pub inputs: RunInputs,
    /// How the run ended; `None` if the file was cut short before that.
    pub summary: Option<Summary>,
    /// Whether the file lacks its end, as after a crash.
    pub cut_short: bool,
    /// The line of each tick.
    pub(super) commands: Mutex<Spool>,
    has_commands: bool,
    /// It was decided before some rules were corrected.
    pub has_earlier_rules: bool,
}

struct Lines<R> {
    source: BufReader<GzDecoder<R>>,
    allowance: Allowance,
    number: usize,
    cut_short: bool,
}

impl<R: Read> Lines<R> {
    /// The next whole line, without its line break.
    fn next(&mut self) -> Result<Option<String>, RecordingError> {
        let mut line = Vec::new();
        self.number += 1;
        match self.source.by_ref().take(MOST_BYTES).read_until(b'\n', &mut line) {
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => self.cut_short = true,
            Err(error) => return Err(self.damaged(error)),
            Ok(_) if line.pop_if(|last| *last == b'\n').is_some() => {
                let line = String::from_utf8(line).map_err(|error| self.damaged(error))?;
                return self.allowance.take(&line).map(|()| Some(line));
            }
            Ok(length) if length as u64 == MOST_BYTES => return Err(RecordingError::TooLarge),
            Ok(_) => {}
        }
        Ok(None)
    }

    fn damaged(&self, cause: impl std::fmt::Display) -> RecordingError {
        RecordingError::DamagedLine { line: self.number, cause: cause.to_string() }
    }

    fn record(&self, line: &str) -> Result<Record, RecordingError> {
        serde_json::from_str(line).map_err(|error| self.damaged(error))
    }

    fn opening_record(&mut self) -> Result<Record, RecordingError> {
        let line = self.next()?.ok_or(RecordingError::CutBeforeStart)?;
        self.record(&line)
    }
}

impl Recording {
    pub fn open(path: &Path, registry: &Registry) -> Result<Self, RecordingError> {
        let file = match path.metadata() {
            Ok(_) if !is_gzip(path) => Err(RecordingError::NotARecording),
            found => found.and_then(|_| written_part(path)).map_err(RecordingError::Io),
        };
        file.and_then(|file| Self::read(file, registry))
            .map_err(|cause| RecordingError::InFile { path: path.into(), cause: cause.into() })
    }

    pub fn read(source: impl Read, registry: &Registry) -> Result<Self, RecordingError> {
        let mut lines = Lines {
            source: BufReader::with_capacity(1 << 16, GzDecoder::new(source)),
            allowance: Allowance::default(),
            number: 0,
            cut_short: false,
        };
        let header = parse_header(&lines.next()?.ok_or(RecordingError::CutBeforeStart)?)?;
        let mut recording = Self {
            inputs: read_start(&mut lines, header.seed, registry)?,
            has_earlier_rules: header.has_earlier_rules(),
            summary: None,
            cut_short: false,
            commands: Mutex::default(),
            has_commands: false,
        };
        let (inputs, mut commands) = (&mut recording.inputs, Spool::default());
        while let Some(line) = lines.next()? {
            if line.starts_with('[') {
                // A tick's line is an array of arrays.
                recording.has_commands |= line.contains(|sign| !matches!(sign, '[' | ']' | ','));
                commands.push(&line)?;
                inputs.known += 1;
                continue;
            }
            if let Some(exchange) = exchange_in(&line) {
                serde_json::from_str::<Exchange>(exchange).map_err(|error| lines.damaged(error))?;
                inputs.answers.add_recorded(exchange)?;
                continue;
            }
            let intervention = match lines.record(&line)? {
                Record::Graph { name, text, files, first_ids } => Intervention::Reload(prepare(
                    &Project::parse(&name, text.into(), Folder::in_memory(files))?,
                    first_ids,
                    registry,
                )?),
                Record::Faults(faults) => Intervention::Faults(converted(faults)),
                Record::Set { agent, key, value } => Intervention::Set { agent, key, value },
                Record::Send { agent, name, data } => {
                    Intervention::Send { agent, event: arbitree_agent::AgentEvent { name, data } }
                }
                Record::Pointer(pointer) => Intervention::Pointer(pointer.into()),
                Record::Simulator(exchange) => {
                    inputs.answers.add_recorded(&serde_json::json!(exchange).to_string())?;
                    continue;
                }
                Record::Timeouts(timeouts) => {
                    inputs.timeouts.insert(inputs.known, crate::stored::by_agent(timeouts));
                    continue;
                }
                Record::End(summary) => {
                    recording.summary = Some(summary.into());
                    continue;
                }
                Record::Start => return Err(lines.damaged("the run starts twice")),
            };
            inputs.interventions.entry(inputs.known).or_default().push(intervention);
        }
        recording.commands = commands.into();
        recording.cut_short = lines.cut_short || recording.summary.is_none();
        Ok(recording)
    }

    pub fn has_commands(&self) -> bool {
        self.has_commands
    }

    pub fn ticks(&self) -> u64 {
        self.inputs.known
    }

    /// The commands of each agent in a tick, as they were recorded.
    pub fn commands_at(&self, tick: u64) -> Option<Json> {
        let mut commands = self.commands.lock().unwrap_or_else(PoisonError::into_inner);
        serde_json::from_str(commands.line(tick as usize).ok()??).ok()
    }

    /// What to tell the user of a file that was cut short, or that corrected rules decide otherwise.
    pub fn warning(&self) -> Option<String> {
        let cut = self
            .cut_short
            .then(|| format!("the recording was cut short; it has {} whole ticks", self.ticks()));
        let divergence = self.has_earlier_rules.then(|| self.replay(None).ok().flatten()).flatten();
        let differs = divergence.map(|Divergence { tick, recorded, replayed, .. }| {
            format!(
                "it was recorded before some rules were corrected, and from tick {tick} on the graph decides otherwise: \
                 {replayed} in place of {recorded}. `arbitree replay --recorded` lists all that it holds"
            )
        });
        cut.into_iter().chain(differs).reduce(|cut, differs| format!("{cut}; {differs}"))
    }
}

fn read_start(
    lines: &mut Lines<impl Read>,
    seed: u64,
    registry: &Registry,
) -> Result<RunInputs, RecordingError> {
    match [lines.opening_record()?, lines.opening_record()?, lines.opening_record()?] {
        [Record::Graph { name, text, files, first_ids }, Record::Faults(faults), Record::Start] => {
            Ok(RunInputs::new(
                prepare(&Project::parse(&name, text.into(), Folder::in_memory(files))?, first_ids, registry)?,
                seed,
                converted(faults),
            ))
        }
        _ => Err(lines.damaged("it does not start with a graph")),
    }
}

pub(super) fn prepare(
    project: &Project,
    first_ids: FirstIds,
    registry: &Registry,
) -> Result<Arc<Setup>, RecordingError> {
    let Prepared { setup, problems, .. } = registry.prepare_with(project, |_| first_ids);
    setup.ok_or_else(|| {
        RecordingError::GraphCannotRun(errors_among(&problems).into_iter().next().unwrap_or_default())
    })
}
