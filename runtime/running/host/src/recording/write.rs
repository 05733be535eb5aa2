//! Writing a recording.

use std::io::{self, Write};
use std::path::Path;

use arbitree_graph::saving::{self, Replaces};
use arbitree_run::inputs::timeouts_of;
use arbitree_run::{Intervention, Run, RunInputs, Setup, Tracing};
use arbitree_stored::converted;
use flate2::Compression;
use flate2::write::GzEncoder;
use serde::Serialize;

use super::format::{Allowance, Header, Record, commands_line};

/// Records a run as it goes.
pub struct Recorder<W: Write> {
    out: GzEncoder<W>,
    /// How far a simulator's answers have been written.
    written: Option<usize>,
    allowance: Allowance,
}

impl<W: Write> Recorder<W> {
    pub fn start(out: W, inputs: &RunInputs) -> io::Result<Self> {
        let mut recorder = Self {
            out: GzEncoder::new(out, Compression::default()),
            written: None,
            allowance: Allowance::default(),
        };
        recorder.line(&Header::new(inputs.seed, false))?;
        recorder.line(&graph(&inputs.setup))?;
        recorder.line(&Record::Faults(converted(inputs.faults.clone())))?;
        recorder.line(&Record::Start)?;
        recorder.out.flush()?;
        Ok(recorder)
    }

    fn line(&mut self, line: &impl Serialize) -> io::Result<()> {
        self.text_line(&serde_json::to_string(line)?)
    }

    /// Refuses what a reader would, so that the recording opens up to here.
    fn text_line(&mut self, line: &str) -> io::Result<()> {
        self.allowance.take(line).map_err(io::Error::other)?;
        writeln!(self.out, "{line}")
    }

    /// Records a change that comes before the next tick.
    pub fn intervention(&mut self, intervention: &Intervention) -> io::Result<()> {
        self.line(&match intervention.clone() {
            Intervention::Reload(setup) => graph(&setup),
            Intervention::Pointer(pointer) => Record::Pointer(pointer.into()),
            Intervention::Faults(faults) => Record::Faults(converted(faults)),
            Intervention::Send { agent, event } => Record::Send { agent, name: event.name, data: event.data },
            Intervention::Set { agent, key, value } => Record::Set { agent, key, value },
        })
    }

    /// Records the tick that a run has just decided.
    pub fn tick(&mut self, run: &Run) -> io::Result<()> {
        self.exchanges(run, false)?;
        let timeouts = timeouts_of(run);
        if !timeouts.is_empty() {
            self.line(&Record::Timeouts(crate::stored::by_agent(timeouts)))?;
        }
        self.text_line(&commands_line(run))?;
        self.out.flush()
    }

    fn exchanges(&mut self, run: &Run, is_last: bool) -> io::Result<()> {
        let exchanges = run.process().map(|process| process.exchanges(&mut self.written, is_last));
        exchanges.into_iter().flatten().try_for_each(|exchange| self.line(&Record::Simulator(exchange)))
    }

    pub fn finish(mut self, run: &Run) -> io::Result<W> {
        self.exchanges(run, true)?;
        self.line(&Record::End(run.summary().into()))?;
        self.out.finish()
    }
}

fn graph(setup: &Setup) -> Record {
    let shared = setup.shared_project();
    Record::Graph {
        name: shared.name,
        text: shared.document.to_text(),
        files: shared.folder.memory,
        first_ids: setup.first_ids().clone(),
    }
}

/// Repeats the ticks of a run from its inputs, and saves them. The user has agreed to replace the file.
pub fn save(inputs: &RunInputs, path: &Path) -> io::Result<()> {
    if inputs.world.is_some() {
        return Err(io::Error::other("a test stands in for this run's world; Reset runs the world itself"));
    }
    let mut run = inputs.start().map_err(io::Error::other)?;
    let mut recorder = Recorder::start(Vec::new(), inputs)?;
    while run.tick() < inputs.known {
        inputs
            .interventions_at(run.tick())
            .iter()
            .try_for_each(|intervention| recorder.intervention(intervention))?;
        inputs.decide(&mut run, Tracing::Off);
        if run.ending().is_some() {
            break;
        }
        recorder.tick(&run)?;
        run.apply();
        if run.ending() == Some(arbitree_run::Ending::Invalid) {
            break;
        }
    }
    saving::save(path, recorder.finish(&run)?, Replaces::Anything).map_err(io::Error::other)
}
