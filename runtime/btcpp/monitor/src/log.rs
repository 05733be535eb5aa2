//! A log of either kind, and the source of traces that it is.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use arbitree_debugger::{Background, Capabilities, Change, Connection, Source, SourceEvent, State, Ticks};
use arbitree_graph::Document;
use arbitree_run::Setup;

use crate::cursor::Cursor;
use crate::filter::Filter;
use crate::history::History;
use crate::record::{IDLE, RECORD_BYTES, Record, Transition};
use crate::tree::Tree;
use crate::{btlog, database};

/// So many records are taken in at a time.
const BATCH: usize = 100_000;

#[derive(PartialEq)]
pub(crate) struct RawSession {
    pub(crate) number: i64,
    pub(crate) date: Option<String>,
    pub(crate) xml: Arc<str>,
    pub(crate) records: Vec<u8>,
}

pub(crate) struct Contents {
    /// In microseconds since 1970.
    pub(crate) start: u64,
    pub(crate) is_cut: bool,
    pub(crate) sessions: Vec<RawSession>,
}

#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct LogError {
    path: PathBuf,
    cause: String,
}

/// One run of a logger. A `.btlog` has just one.
pub struct Session {
    pub number: i64,
    /// Only a database has it.
    pub date: Option<String>,
    tree: Arc<Tree>,
    records: Vec<u8>,
}

impl Session {
    pub fn transitions(&self) -> impl Iterator<Item = Transition<'_>> {
        Record::all_in(&self.records).filter_map(|record| Transition::of(record, &self.tree))
    }

    pub fn title(&self) -> String {
        let date = self.date.as_ref().map(|date| format!(", {date}")).unwrap_or_default();
        format!("Session {}{date}: {}", self.number, self.tree.blackboards[0])
    }
}

pub struct Log {
    /// There is at least one.
    pub sessions: Vec<Session>,
    pub is_cut: bool,
    name: String,
    start: u64,
}

pub fn is_log(path: &Path) -> bool {
    path.extension()
        .is_some_and(|found| ["btlog", "db3", "btdb"].iter().any(|known| found.eq_ignore_ascii_case(known)))
}

fn contents(path: &Path) -> Result<Contents, String> {
    let (mut file, mut bytes) = (File::open(path).map_err(|error| error.to_string())?, Vec::new());
    let length = file.metadata().map_or(0, |found| found.len());
    (&mut file)
        .take(database::HEADER_BYTES as u64)
        .read_to_end(&mut bytes)
        .map_err(|error| error.to_string())?;
    if bytes.starts_with(database::MAGIC) {
        return database::read(path);
    }
    if !bytes.starts_with(btlog::MAGIC) {
        return Err(
            "it is no log of BehaviorTree.CPP 4: it starts neither as a .btlog nor as a database".into()
        );
    }
    if length > btlog::LARGEST_FILE {
        return Err("it is past the limit of 640 MiB".into());
    }
    file.read_to_end(&mut bytes).map_err(|error| error.to_string())?;
    btlog::read(bytes)
}

impl Log {
    /// Trees that `like` has too get its layout.
    pub fn read(path: &Path, like: Option<&Document>) -> Result<Self, LogError> {
        let refuse = |cause: String| LogError { path: path.into(), cause };
        let Contents { start, is_cut, sessions: raw } = contents(path).map_err(refuse)?;
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let mut sessions = Vec::<Session>::new();
        for RawSession { number, date, xml, records } in raw {
            let known =
                sessions.iter().find(|session| session.tree.xml == xml).map(|session| session.tree.clone());
            let tree = known
                .map_or_else(|| Tree::read(&name, xml, like).map(Arc::new), Ok)
                .map_err(|cause| refuse(format!("its tree is damaged: {cause}")))?;
            if let Some((index, Record { uid, status, .. })) =
                Record::all_in(&records).enumerate().find(|(_, record)| tree.node_of(*record).is_none())
            {
                let what = match tree.node_with(uid) {
                    Some(_) => format!("has the status {status}, which there is not"),
                    None => format!("is of the node {uid}, which the tree does not have"),
                };
                return Err(refuse(format!("it is damaged: transition {} {what}", index + 1)));
            }
            sessions.push(Session { number, date, tree, records });
        }
        if sessions.is_empty() {
            Err(refuse("it has no whole session".into()))
        } else {
            Ok(Self { sessions, is_cut, name, start })
        }
    }
}

/// One session of a log, which is taken in in the background.
pub struct LogSource {
    log: Log,
    session: usize,
    cursor: Cursor,
    /// How many bytes of its records have been taken in.
    taken: usize,
    events: Vec<SourceEvent>,
}

fn start_of(session: &Session) -> Cursor {
    let first = Record::all_in(&session.records).next().filter(|_| session.date.is_some());
    let codes = vec![IDLE; session.tree.nodes.len()];
    Cursor::new(History::new(session.tree.clone(), first.map_or(0, |first| first.micros), codes))
}

impl LogSource {
    /// It starts with the latest session that has transitions.
    pub fn new(log: Log) -> Self {
        let session = log.sessions.iter().rposition(|session| !session.records.is_empty()).unwrap_or(0);
        Self { cursor: start_of(&log.sessions[session]), log, session, taken: 0, events: Vec::new() }
    }
}

impl Source for LogSource {
    fn capabilities(&self) -> Capabilities {
        Capabilities { seeks: true, has_transitions: true, ..Capabilities::default() }
    }

    fn ticks(&self) -> Option<&dyn Ticks> {
        Some(&self.cursor)
    }

    fn ticks_mut(&mut self) -> Option<&mut dyn Ticks> {
        Some(&mut self.cursor)
    }

    fn setup(&self) -> Option<&Arc<Setup>> {
        Some(&self.cursor.tree().setup)
    }

    fn work(&mut self) -> Background {
        let Session { tree, records, .. } = &self.log.sessions[self.session];
        let end = records.len().min(self.taken + BATCH * RECORD_BYTES);
        let batch = &records[std::mem::replace(&mut self.taken, end)..end];
        for record in Record::all_in(batch) {
            tree.node_of(record).into_iter().for_each(|node| self.cursor.history.add(node, record));
        }
        if batch.is_empty() { Background::Done } else { Background::Progressed }
    }

    fn expects_more(&self) -> bool {
        self.taken < self.log.sessions[self.session].records.len()
    }

    fn play(&mut self) {
        self.cursor.seek(if self.cursor.at() == self.cursor.history.last { 0 } else { self.cursor.at() });
    }

    fn select_agent(&mut self, _: usize) {}

    fn change(&mut self, change: Change) {
        match change {
            Change::Search(text) => self.cursor.filter = Filter::new(text),
            Change::SelectSession(index) if index < self.log.sessions.len() => {
                self.session = index;
                self.cursor = start_of(&self.log.sessions[index]);
                self.taken = 0;
                self.events.push(SourceEvent::Restarted);
            }
            _ => {}
        }
    }

    fn take_events(&mut self) -> Vec<SourceEvent> {
        std::mem::take(&mut self.events)
    }

    fn state(&self) -> State {
        let trouble = self.log.is_cut.then(|| "the file was cut short".into());
        self.cursor.state(
            Connection { source: self.log.name.clone(), trouble, ..Connection::default() },
            |_, about| {
                (about.sessions, about.session) =
                    (self.log.sessions.iter().map(Session::title).collect(), self.session);
            },
        )
    }

    fn save(&self, path: &Path) -> Option<Result<String, String>> {
        Some(btlog::save(path, &self.cursor.history, self.cursor.tree(), self.log.start))
    }
}
