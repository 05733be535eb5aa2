//! Where a host's journal goes: into a file as it grows, or into memory until it is wanted.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use arbitree_graph::live_file::LiveFile;
use arbitree_run::Severity;
use flate2::Compression;
use flate2::write::GzEncoder;

use super::events::Event;
use super::journal::Journal;
use crate::cast::Cast;
use crate::framing;
use crate::recording::file::create_for_host;
use crate::recording::format::Header;

/// While agents are ticked one by one, the file is flushed no more often than this.
const BETWEEN_FLUSHES: Duration = Duration::from_millis(20);
/// Of each of the two parts that are kept in memory.
const MOST_KEPT_BYTES: usize = 64 << 20;

fn start<W: Write>(out: W, seed: u64) -> io::Result<GzEncoder<W>> {
    let mut out = GzEncoder::new(out, Compression::new(2));
    writeln!(out, "{}", serde_json::json!(Header::new(seed, true)))?;
    out.flush().map(|()| out)
}

/// A whole recording of these journals' messages.
pub(super) fn write_whole<W: Write>(
    out: W,
    seed: u64,
    focus: Option<usize>,
    parts: &[&[u8]],
) -> io::Result<W> {
    let mut out = start(out, seed)?;
    focus.map(|agent| framing::send(&mut out, &Event::Focus(agent))).transpose()?;
    parts.iter().try_for_each(|part| out.write_all(part))?;
    framing::send(&mut out, &Event::End)?;
    out.finish()
}

fn unwritable(path: &Path, error: &io::Error) -> String {
    format!("cannot write {}: {error}", path.display())
}

fn write_file(path: &Path, seed: u64, focus: Option<usize>, parts: &[&[u8]]) -> Result<(), String> {
    let file = create_for_host(path).map_err(|error| error.to_string())?;
    write_whole(file, seed, focus, parts).map(drop).map_err(|error| unwritable(path, &error))
}

/// The last seconds, as the journal before the present one.
struct Kept {
    seconds: f64,
    earlier: Arc<Vec<u8>>,
    /// When the present journal began.
    since: Instant,
    /// Where they are written on a flag.
    path: Option<PathBuf>,
    flags_seen: usize,
    writing: Option<JoinHandle<Result<(), String>>>,
}

enum Sink {
    File { out: Box<GzEncoder<LiveFile>>, flushed: Instant },
    Memory(Kept),
}

pub(crate) struct HostRecorder {
    pub(crate) journal: Journal,
    sink: Sink,
    seed: u64,
    has_stopped: bool,
}

impl HostRecorder {
    /// `None` if nothing is to be recorded.
    pub(crate) fn start(
        path: Option<PathBuf>,
        kept_seconds: Option<f64>,
        seed: u64,
    ) -> Result<Option<Self>, String> {
        let sink = match (path, kept_seconds) {
            (None, None) => return Ok(None),
            (Some(path), None) => {
                let file = create_for_host(&path).map_err(|error| error.to_string())?;
                Sink::File {
                    out: start(file, seed).map_err(|error| unwritable(&path, &error))?.into(),
                    flushed: Instant::now(),
                }
            }
            (path, Some(seconds)) => {
                let path = path
                    .map(|path| in_existing_folder(&path).map_err(|error| unwritable(&path, &error)))
                    .transpose()?;
                Sink::Memory(Kept {
                    seconds,
                    earlier: Arc::default(),
                    since: Instant::now(),
                    path,
                    flags_seen: 0,
                    writing: None,
                })
            }
        };
        Ok(Some(Self { journal: Journal::default(), sink, seed, has_stopped: false }))
    }

    pub(crate) fn has_stopped(&self) -> bool {
        self.has_stopped
    }

    pub(crate) fn finish_tick(&mut self, cast: &Cast) -> Result<(), String> {
        let written = self.journal.error.take().map_or(Ok(()), Err).and_then(|()| {
            let Sink::File { out, flushed } = &mut self.sink else { return Ok(()) };
            out.write_all(&self.journal.bytes)?;
            self.journal.bytes.clear();
            if cast.orders().len() < cast.count() && flushed.elapsed() < BETWEEN_FLUSHES {
                return Ok(());
            }
            *flushed = Instant::now();
            out.flush()
        });
        self.has_stopped = written.is_err();
        written.map_err(|error| format!("the recording has stopped: {error}"))?;
        match &mut self.sink {
            Sink::Memory(kept) => kept.follow(&mut self.journal, cast, self.seed),
            Sink::File { .. } => Ok(()),
        }
    }

    /// `None` if it keeps nothing in memory.
    pub(crate) fn write_kept(&mut self, path: &Path) -> Option<Result<(), String>> {
        let Sink::Memory(kept) = &mut self.sink else { return None };
        Some(kept.wait().and(write_file(path, self.seed, None, &[&kept.earlier, &self.journal.bytes])))
    }
}

/// A path that is wrong must not show only when the recording is needed.
fn in_existing_folder(path: &Path) -> io::Result<PathBuf> {
    let path = std::path::absolute(path)?;
    path.with_file_name("").metadata().map(|_| path)
}

impl Kept {
    fn wait(&mut self) -> Result<(), String> {
        self.writing.take().and_then(|thread| thread.join().ok()).unwrap_or(Ok(()))
    }

    fn follow(&mut self, journal: &mut Journal, cast: &Cast, seed: u64) -> Result<(), String> {
        let is_busy = self.writing.as_ref().is_some_and(|thread| !thread.is_finished());
        let written = if is_busy { Ok(()) } else { self.wait().and(self.write_on_flag(journal, cast, seed)) };
        // Ticks that are not told the time go by the wall clock.
        let seconds =
            if journal.seconds > 0.0 { journal.seconds } else { self.since.elapsed().as_secs_f64() };
        if seconds >= self.seconds || journal.bytes.len() >= MOST_KEPT_BYTES {
            (self.earlier, self.since) = (std::mem::take(journal).bytes.into(), Instant::now());
        }
        written
    }

    /// Packing takes longer than a tick may, so another thread does it.
    fn write_on_flag(&mut self, journal: &Journal, cast: &Cast, seed: u64) -> Result<(), String> {
        let flags = cast.run.health().flags();
        let mut new = flags[std::mem::replace(&mut self.flags_seen, flags.len())..].iter();
        let Some((flag, path)) = new.find(|flag| flag.severity > Severity::Notice).zip(self.path.as_ref())
        else {
            return Ok(());
        };
        let (focus, target, earlier, later) =
            (flag.agent, path.clone(), self.earlier.clone(), journal.bytes.clone());
        let thread = std::thread::Builder::new().name("arbitree recording".into());
        let thread = thread.spawn(move || write_file(&target, seed, focus, &[&earlier, &later]));
        self.writing = Some(thread.map_err(|error| unwritable(path, &error))?);
        Ok(())
    }
}

impl Drop for HostRecorder {
    fn drop(&mut self) {
        // If this fails, the recording counts as cut short, which is true.
        match &mut self.sink {
            Sink::File { .. } if self.has_stopped => {}
            Sink::File { out, .. } => {
                drop(out.write_all(&self.journal.bytes).and_then(|()| framing::send(out, &Event::End)))
            }
            Sink::Memory(kept) => drop(kept.wait()),
        }
    }
}
