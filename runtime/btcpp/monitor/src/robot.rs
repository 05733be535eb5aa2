//! A running program's publisher as a source of traces.

use std::cell::RefCell;
use std::path::Path;
use std::str::FromStr;
use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{fmt, io};

use arbitree_agent::{BoardEntry, Status, Text};
use arbitree_debugger::{Background, Capabilities, Change, Connection, Source, SourceEvent, State, Ticks};
use arbitree_graph::Document;
use arbitree_run::{Fault, FaultKind, Setup, fault};
use crossbeam_channel::{Receiver, Sender, bounded, unbounded};

use crate::blackboard::{self, Readings};
use crate::btlog;
use crate::client::{Client, Hook, News, Order, Wanted};
use crate::cursor::Cursor;
use crate::filter::Filter;
use crate::history::History;
use crate::record::{AFTER, FAILURE, IDLE, Record, Transition};
use crate::recorder::Recorder;
use crate::tree::Tree;

pub const SCHEME: &str = "btcpp://";
pub const DEFAULT_PORT: u16 = 1667;
const POLL_INTERVAL: Duration = Duration::from_millis(10);
/// While nothing changes, the timeline grows in steps of this many nanoseconds.
const IDLE_STEP: u64 = 200_000_000;
/// How long leaving waits for the hooks to be removed.
const LONGEST_LEAVING: Duration = Duration::from_secs(2);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RobotAddress {
    pub host: String,
    pub port: u16,
}

impl FromStr for RobotAddress {
    type Err = String;

    /// The scheme and the port may be left out.
    fn from_str(text: &str) -> Result<Self, String> {
        let rest = text.trim().trim_start_matches(SCHEME).trim_end_matches('/');
        let (host, port) = match rest.rsplit_once(':').filter(|_| !rest.ends_with(']')) {
            Some((host, port)) => (host, port.parse().ok().filter(|port| *port > 0)),
            None => (rest, Some(DEFAULT_PORT)),
        };
        let host = host.trim_start_matches('[').trim_end_matches(']');
        port.filter(|_| !host.is_empty() && !host.contains([' ', '/']))
            .map(|port| Self { host: host.into(), port })
            .ok_or_else(|| {
                format!("`{text}` is no address: write it as {SCHEME}HOST:PORT, such as {SCHEME}robot:1667")
            })
    }
}

impl fmt::Display for RobotAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.host, self.port)
    }
}

type Decoded = Result<Vec<BoardEntry>, String>;

pub struct Robot {
    orders: Sender<Order>,
    news: Receiver<News>,
    like: Option<Arc<Document>>,
    connection: Connection,
    cursor: Option<Cursor>,
    /// The tree that the publisher has now, unless that cannot be read.
    tree: Option<Arc<Tree>>,
    /// When the history's time began, here and in the robot's microseconds since 1970.
    origin: (Instant, u64),
    /// When in the history the present publisher's times begin, in microseconds.
    offset: u64,
    shown_until: u64,
    overflows: u64,
    readings: Readings,
    /// The reading that was decoded last, by its time.
    decoded: RefCell<Option<(u64, Decoded)>>,
    pauses: Vec<Text>,
    faults: Arc<[Fault]>,
    paused_at: Option<Text>,
    has_set_hooks: bool,
    recorder: Option<Recorder>,
    events: Vec<SourceEvent>,
}

impl Robot {
    /// Attaches now, or whenever the publisher is there. Trees that `like` has too get its layout.
    pub fn attach(
        address: RobotAddress,
        like: Option<Arc<Document>>,
        recorder: Option<Recorder>,
    ) -> io::Result<Self> {
        let ((orders, inbox), (outbox, news)) = (unbounded(), bounded(64));
        let connection = Connection {
            source: address.to_string(),
            trouble: Some("connecting".into()),
            ..Connection::default()
        };
        std::thread::Builder::new()
            .name("publisher".into())
            .spawn(|| Client::new(address, inbox, outbox).run())?;
        Ok(Self {
            orders,
            news,
            like,
            connection,
            cursor: None,
            tree: None,
            origin: (Instant::now(), 0),
            offset: 0,
            shown_until: 0,
            overflows: 0,
            readings: Readings::default(),
            decoded: RefCell::default(),
            pauses: Vec::new(),
            faults: Arc::default(),
            paused_at: None,
            has_set_hooks: false,
            recorder,
            events: Vec::new(),
        })
    }

    /// Why there is no link.
    pub fn trouble(&self) -> Option<&str> {
        self.connection.trouble.as_deref()
    }

    /// How often transitions may have been lost while there was a link.
    pub fn overflows(&self) -> u64 {
        self.overflows
    }

    /// The transitions from the position `next` on, which is moved past them.
    pub fn transitions(&self, next: &mut u64) -> impl Iterator<Item = Transition<'_>> + use<'_> {
        let history = self.cursor.as_ref().map(|cursor| &cursor.history);
        let start = std::mem::replace(next, history.map_or(0, |history| history.last + 1));
        let records = history.into_iter().flat_map(move |history| history.records(start..u64::MAX));
        records.filter_map(|(tree, record)| Transition::of(record, tree))
    }

    fn micros(&self, at: Instant) -> u64 {
        at.saturating_duration_since(self.origin.0).as_micros() as u64
    }

    fn order(&self, order: Order) {
        // The thread lives for as long as this sender does.
        let _ = self.orders.send(order);
    }

    fn send_wanted(&mut self) {
        let Some(tree) = &self.tree else { return };
        let (compiled, uid) = (tree.compiled(), |node: u32| tree.nodes[node as usize].uid);
        let forced = self.faults.iter().flat_map(|fault| {
            let result = Status::from_success(fault.kind == FaultKind::Success);
            fault::instances(fault, compiled).map(move |node| (node, Hook::Force(result)))
        });
        let pauses = self.pauses.iter().filter_map(|key| Some((compiled.find(key)?, Hook::Pause)));
        let hooks = forced.chain(pauses).map(|(node, hook)| (uid(node), hook)).collect();
        let wanted = Wanted { xml: tree.xml.clone(), blackboards: tree.blackboards.join(";"), hooks };
        self.has_set_hooks |= !wanted.hooks.is_empty();
        self.order(Order::Want(wanted));
    }

    fn connect(&mut self, xml: Arc<str>, start: u64, at: Instant, statuses: &[u8]) -> Result<(), String> {
        let known = self.cursor.as_ref().and_then(|cursor| cursor.history.known_tree(&xml));
        let read = || Tree::read(&self.connection.source, xml, self.like.as_deref()).map(Arc::new);
        let tree =
            known.map_or_else(read, Ok).map_err(|cause| format!("its tree cannot be read: {cause}"))?;
        match &mut self.cursor {
            None => {
                self.origin = (at, start);
                self.cursor = Some(Cursor::new(History::new(tree.clone(), 0, codes(&tree, statuses))));
            }
            Some(cursor) => {
                if !Arc::ptr_eq(&tree, &cursor.history.tree) {
                    if !self.pauses.is_empty() || !self.faults.is_empty() {
                        let text =
                            "The robot runs another tree, so its pauses and forced results are removed.";
                        self.connection.warning = Some(text.into());
                    }
                    // A node of the same name in another tree is another node.
                    (self.pauses, self.faults) = Default::default();
                    self.events.push(SourceEvent::Notice("The robot runs another tree.".into()));
                }
                let elapsed = at.saturating_duration_since(self.origin.0).as_micros() as u64;
                self.offset = elapsed.max(cursor.history.now / 1_000 + 1);
                cursor.history.resume(tree.clone(), self.offset, codes(&tree, statuses));
            }
        }
        self.tree = Some(tree);
        self.send_wanted();
        Ok(())
    }

    /// Returns whether there is something new to see.
    fn add(&mut self, bytes: &[u8], statuses: Option<Vec<u8>>, asked_at: Instant) -> bool {
        let now = self.micros(asked_at);
        let Some((tree, Cursor { history, .. })) = self.tree.as_ref().zip(self.cursor.as_mut()) else {
            return false;
        };
        let records = Vec::from_iter(Record::all_in(bytes).filter_map(|record| {
            Some((tree.node_of(record)?, Record { micros: self.offset + record.micros, ..record }))
        }));
        if let Some((statuses, (_, first))) = statuses.zip(records.first()) {
            // The statuses are from after the records, so they only tell of the other nodes.
            let mut codes = codes(tree, &statuses);
            records.iter().for_each(|&(node, _)| codes[node] = IDLE);
            history.resume(tree.clone(), first.micros, codes);
            self.overflows += 1;
        }
        records.iter().for_each(|&(node, record)| history.add(node, record));
        // Up to version 4.9.1, a transition that is made during the request can come out as zeros.
        if records.len() < Record::all_in(bytes).count() {
            history.resume(tree.clone(), now, history.states.codes.clone());
            self.overflows += 1;
        }
        history.hold_until(now);
        let has_grown = !bytes.is_empty() || history.now >= self.shown_until + IDLE_STEP;
        self.shown_until = if has_grown { history.now } else { self.shown_until };
        has_grown
    }

    fn take(&mut self, news: News) -> bool {
        match news {
            News::Connected { xml, start, at, statuses } => {
                self.tree = None;
                self.connection.trouble = self.connect(xml, start, at, &statuses).err();
            }
            News::Transitions { records, statuses, asked_at } => {
                return self.add(&records, statuses, asked_at);
            }
            News::Blackboards(reading) => {
                self.readings.add(self.cursor.as_ref().map_or(0, |cursor| cursor.history.now), reading);
            }
            News::PausedAt(uid) => {
                let key = |tree: &Arc<Tree>| Some(tree.compiled().key(tree.node_with(uid?)? as u32).clone());
                self.paused_at = self.tree.as_ref().and_then(key);
            }
            News::PauseLost => {
                let text = "The link broke while the robot was paused, and the robot has gone on.";
                self.connection.warning = Some(text.into());
            }
            News::Notice(text) => self.events.push(SourceEvent::Notice(text)),
            News::Trouble(cause) => {
                self.paused_at = None;
                return self.connection.trouble.replace(cause.clone()) != Some(cause);
            }
        }
        true
    }

    fn record(&mut self) {
        let Some((recorder, cursor)) = self.recorder.as_mut().zip(self.cursor.as_ref()) else { return };
        match recorder.keep_up(&cursor.history, self.origin.1) {
            Ok(notices) => self.events.extend(notices.into_iter().map(SourceEvent::Notice)),
            Err(cause) => {
                self.recorder = None;
                self.events.push(SourceEvent::Failed(cause));
            }
        }
    }
}

/// Each node's code, from a reply to `S`.
fn codes(tree: &Tree, statuses: &[u8]) -> Vec<u8> {
    let mut codes = vec![IDLE; tree.nodes.len()];
    for &[low, high, code] in statuses.as_chunks().0 {
        if let Some(node) = tree.node_with(u16::from_le_bytes([low, high])) {
            codes[node] = if code <= AFTER + FAILURE && code % AFTER <= FAILURE { code } else { IDLE };
        }
    }
    codes
}

impl Drop for Robot {
    fn drop(&mut self) {
        self.orders = unbounded().0;
        let deadline = Instant::now() + LONGEST_LEAVING;
        while self.has_set_hooks && Instant::now() < deadline && self.news.recv_deadline(deadline).is_ok() {}
    }
}

impl Source for Robot {
    fn capabilities(&self) -> Capabilities {
        let injects_faults = self.connection.may_control;
        Capabilities {
            seeks: true,
            is_live: true,
            has_transitions: true,
            injects_faults,
            ..Capabilities::default()
        }
    }

    fn ticks(&self) -> Option<&dyn Ticks> {
        Some(self.cursor.as_ref()?)
    }

    fn ticks_mut(&mut self) -> Option<&mut dyn Ticks> {
        Some(self.cursor.as_mut()?)
    }

    fn setup(&self) -> Option<&Arc<Setup>> {
        Some(&self.cursor.as_ref()?.tree().setup)
    }

    fn work(&mut self) -> Background {
        while let Ok(news) = self.news.try_recv() {
            if self.take(news) {
                self.record();
                return Background::Progressed;
            }
        }
        Background::PollAt(Instant::now() + POLL_INTERVAL)
    }

    fn expects_more(&self) -> bool {
        true
    }

    fn play(&mut self) {
        self.cursor.iter_mut().for_each(|cursor| cursor.seek(u64::MAX));
    }

    fn select_agent(&mut self, _: usize) {}

    fn change(&mut self, change: Change) {
        let may_control = self.connection.may_control;
        match change {
            Change::Search(text) => {
                return self.cursor.iter_mut().for_each(|cursor| cursor.filter = Filter::new(text.clone()));
            }
            Change::Resume(result) => return self.order(Order::Resume(result)),
            Change::AllowControl(allowed) => {
                self.connection.may_control = allowed;
                self.pauses = Vec::new();
                self.faults = Arc::default();
            }
            Change::SetPauses(keys) if may_control => self.pauses = keys,
            Change::SetFaults(mut faults) => {
                faults.retain(|fault| matches!(fault.kind, FaultKind::Success | FaultKind::Failure));
                self.faults = faults.into();
            }
            _ => return,
        }
        self.connection.warning = None;
        self.send_wanted();
    }

    fn take_events(&mut self) -> Vec<SourceEvent> {
        std::mem::take(&mut self.events)
    }

    fn state(&self) -> State {
        let connection = Connection { is_paused: self.paused_at.is_some(), ..self.connection.clone() };
        let Some(cursor) = &self.cursor else {
            return State { connection: Some(connection), ..State::default() };
        };
        cursor.state(connection, |frame, about| {
            about.overflows = self.overflows;
            about.pauses = self.pauses.clone();
            about.paused_at = self.paused_at.clone();
            frame.faults = self.faults.clone();
            // The states hold until the next transition, and so a reading up to then belongs to them.
            let next = cursor.history.first_after(cursor.at());
            let Some((at, reading)) = self.readings.at(next.map_or(u64::MAX, |next| next - 1)) else {
                return;
            };
            let mut decoded = self.decoded.borrow_mut();
            decoded.take_if(|(known, _)| known != at);
            let main = &cursor.history.chunks[cursor.history.place_of(*at).0].tree.blackboards[0];
            let decode = || (*at, blackboard::entries(reading, main).map_err(|error| error.to_string()));
            about.board_read_at = Some(match &decoded.get_or_insert_with(decode).1 {
                Ok(entries) => {
                    (frame.board, frame.board_before) = (entries.clone(), entries.clone());
                    Ok(*at)
                }
                Err(cause) => Err(cause.clone()),
            });
        })
    }

    fn save(&self, path: &Path) -> Option<Result<String, String>> {
        let cursor = self.cursor.as_ref()?;
        Some(btlog::save(path, &cursor.history, cursor.tree(), self.origin.1))
    }
}
