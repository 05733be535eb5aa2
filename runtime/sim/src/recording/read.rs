//! Reading a recording, whole or cut short.

use std::io::{BufRead, BufReader, ErrorKind, Read};
use std::path::Path;
use std::sync::Arc;

use arbitree_graph::{Folder, Project};
use flate2::read::GzDecoder;

use super::file::{MOST_BYTES, is_gzip, written_part};
use super::{Header, Record};
use crate::inputs::{Intervention, RunInputs};
use crate::registry::Registry;
use crate::renaming::FirstIds;
use crate::run::Summary;
use crate::setup::Setup;

pub struct Recording {
    pub inputs: RunInputs,
    /// How the run ended; `None` if the file was cut short before that.
    pub summary: Option<Summary>,
    /// Whether the file lacks its end, as after a crash.
    pub cut_short: bool,
    /// The line of each tick.
    pub(super) commands: String,
}

struct Lines<R> {
    source: std::io::Take<BufReader<GzDecoder<R>>>,
    number: usize,
    cut_short: bool,
}

impl<R: Read> Lines<R> {
    /// The next whole line.
    fn next(&mut self) -> Result<Option<String>, String> {
        let mut line = Vec::new();
        self.number += 1;
        match self.source.read_until(b'\n', &mut line) {
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => self.cut_short = true,
            Err(error) => return Err(self.damaged(error)),
            Ok(_) if self.source.limit() == 0 => {
                return Err("it unpacks to more than the limit of 1 GiB".into());
            }
            Ok(_) if line.ends_with(b"\n") => {
                return String::from_utf8(line).map(Some).map_err(|error| self.damaged(error));
            }
            Ok(_) => {}
        }
        Ok(None)
    }

    fn damaged(&self, cause: impl std::fmt::Display) -> String {
        format!("the recording is damaged at line {}: {cause}", self.number)
    }

    fn record(&self, line: &str) -> Result<Record, String> {
        serde_json::from_str(line).map_err(|error| self.damaged(error))
    }

    fn opening_record(&mut self) -> Result<Record, String> {
        let line = self.next()?.ok_or("the recording is cut short before its first tick")?;
        self.record(&line)
    }
}

impl Recording {
    pub fn open(path: &Path, registry: &Registry) -> Result<Self, String> {
        let file = match path.metadata() {
            Ok(_) if !is_gzip(path) => {
                Err("it is not a recording; `arbitree run --record` makes one".to_owned())
            }
            found => found.and_then(|_| written_part(path)).map_err(|error| error.to_string()),
        };
        file.and_then(|file| Self::read(file, registry))
            .map_err(|cause| format!("{}: {cause}", path.display()))
    }

    pub fn read(source: impl Read, registry: &Registry) -> Result<Self, String> {
        let mut lines = Lines {
            source: BufReader::new(GzDecoder::new(source)).take(MOST_BYTES),
            number: 0,
            cut_short: false,
        };
        let mut recording = Self {
            inputs: read_start(&mut lines, registry)?,
            summary: None,
            cut_short: false,
            commands: String::new(),
        };
        let inputs = &mut recording.inputs;
        while let Some(line) = lines.next()? {
            if line.starts_with('[') {
                recording.commands.push_str(&line);
                inputs.known += 1;
                continue;
            }
            let intervention = match lines.record(&line)? {
                Record::Graph { name, text, files, first_ids } => {
                    Intervention::Reload(prepare(&name, text, Folder::in_memory(files), first_ids, registry)?)
                }
                Record::Faults(faults) => Intervention::Faults(faults),
                Record::Set { agent, key, value } => Intervention::Set { agent, key, value },
                Record::Timeouts(timeouts) => {
                    inputs.timeouts.insert(inputs.known, timeouts);
                    continue;
                }
                Record::End(summary) => {
                    recording.summary = Some(summary);
                    continue;
                }
                Record::Start => return Err(lines.damaged("the run starts twice")),
            };
            inputs.interventions.entry(inputs.known).or_default().push(intervention);
        }
        recording.cut_short = lines.cut_short || recording.summary.is_none();
        Ok(recording)
    }

    pub fn ticks(&self) -> u64 {
        self.inputs.known
    }

    /// What to tell the user of a file that was cut short.
    pub fn warning(&self) -> Option<String> {
        self.cut_short.then(|| format!("the recording was cut short; it has {} whole ticks", self.ticks()))
    }
}

fn read_start(lines: &mut Lines<impl Read>, registry: &Registry) -> Result<RunInputs, String> {
    let line = lines.next()?.ok_or("the recording is cut short before its first tick")?;
    let header = Header::parse(&line)?;
    match [lines.opening_record()?, lines.opening_record()?, lines.opening_record()?] {
        [Record::Graph { name, text, files, first_ids }, Record::Faults(faults), Record::Start] => {
            Ok(RunInputs::new(
                prepare(&name, text, Folder::in_memory(files), first_ids, registry)?,
                header.seed,
                faults,
            ))
        }
        _ => Err(lines.damaged("it does not start with a graph")),
    }
}

fn prepare(
    name: &str,
    text: String,
    folder: Folder,
    first_ids: FirstIds,
    registry: &Registry,
) -> Result<Arc<Setup>, String> {
    let project = Project::parse(name, text.into(), folder)
        .map_err(|error| format!("its graph cannot be read: {error}"))?;
    let prepared = registry.prepare_with(&project, |_| first_ids);
    prepared.setup.clone().ok_or_else(|| {
        let first = prepared.errors().into_iter().next();
        format!("its graph cannot run in this program: {}", first.unwrap_or_default())
    })
}
