//! The files of the library's `SqliteLogger`.
//!
//! The logger throws if a reader holds a lock, and that ends the robot's process. So no lock is ever taken: SQLite is
//! told that the file cannot change, and this module finds out whether it did.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use rusqlite::{Connection, OpenFlags};

use crate::log::{Contents, RawSession};
use crate::record::{LATEST_MICROS, Record};

pub(crate) const MAGIC: &[u8] = b"SQLite format 3\0";
pub(crate) const HEADER_BYTES: usize = 32;
/// A transaction that stays unfinished for this long is taken for that of a logger which was killed.
const STANDSTILL: Duration = Duration::from_millis(100);
/// How long it tries for a sound reading of a file that keeps changing, and how often at least.
const PATIENCE: (Duration, usize) = (Duration::from_secs(10), 5);

fn beside(path: &Path, ending: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(ending);
    name.into()
}

/// Changes whenever a file is written.
#[derive(Default, PartialEq)]
struct Stamp {
    length: u64,
    modified: Option<SystemTime>,
    start: Vec<u8>,
}

impl Stamp {
    fn of(path: &Path) -> Self {
        let mut stamp = Self::default();
        if let Some(found) = path.metadata().ok().filter(|found| found.is_file()) {
            (stamp.length, stamp.modified) = (found.len(), found.modified().ok());
            // A journal may go at any time, and then has no start.
            let _ = File::open(path)
                .and_then(|file| file.take(HEADER_BYTES as u64).read_to_end(&mut stamp.start));
        }
        stamp
    }
}

#[derive(PartialEq)]
struct Stamps {
    database: Stamp,
    journal: Stamp,
    write_ahead_log: Stamp,
}

impl Stamps {
    fn of(path: &Path) -> Self {
        let [database, journal, write_ahead_log] =
            ["", "-journal", "-wal"].map(|it| Stamp::of(&beside(path, it)));
        Self { database, journal, write_ahead_log }
    }

    /// A journal gets its first byte just before the database is changed.
    fn is_in_transaction(&self) -> bool {
        self.journal.start.first().is_some_and(|byte| *byte != 0)
    }

    /// Whether the file is shorter than its header says.
    fn is_cut(&self) -> bool {
        let number = |index: std::ops::Range<usize>| {
            self.database
                .start
                .get(index)
                .into_iter()
                .flatten()
                .fold(0, |number, &byte| number << 8 | u64::from(byte))
        };
        let page_bytes = if number(16..18) == 1 { 1 << 16 } else { number(16..18) };
        self.database.length < page_bytes * number(28..32)
    }
}

fn damaged(error: rusqlite::Error) -> String {
    format!("it is damaged, or no log of BehaviorTree.CPP: {error}")
}

pub(crate) fn read(path: &Path) -> Result<Contents, String> {
    let path = &path.canonicalize().map_err(|error| error.to_string())?;
    let started = Instant::now();
    for attempt in 1.. {
        if let Some(contents) = try_to_read(path)? {
            return Ok(contents);
        }
        if started.elapsed() > PATIENCE.0 && attempt >= PATIENCE.1 {
            break;
        }
    }
    Err("it changes too fast to be read; try again, or stop its logger".into())
}

/// `None` if a write has spoiled the reading.
fn try_to_read(path: &Path) -> Result<Option<Contents>, String> {
    let before = Stamps::of(path);
    if before.write_ahead_log.length > 0 {
        // The log has every page that changes in the database, until it starts anew with another header.
        return read_copy(path, "-wal", |after| after.write_ahead_log.start == before.write_ahead_log.start);
    }
    if before.is_in_transaction() {
        std::thread::sleep(STANDSTILL);
        if Stamps::of(path) == before {
            let recovered = read_copy(path, "-journal", |after| *after == before)?;
            return Ok(recovered.map(|contents| Contents { is_cut: true, ..contents }));
        }
    }
    let is_cut = before.is_cut();
    let first = open_without_locks(path).and_then(|database| read_up_to(&database, None, is_cut));
    if Stamps::of(path) == before {
        return first.map(|(contents, _)| Some(contents)).map_err(damaged);
    }
    // A logger only adds rows, so two readings of the same rows agree unless a write has torn one of them.
    let Ok((first, last_row)) = first else { return Ok(None) };
    let second = open_without_locks(path).and_then(|database| read_up_to(&database, Some(last_row), false));
    Ok(second.ok().map(|(second, _)| second).filter(|second| !is_cut && second.sessions == first.sessions))
}

fn open_without_locks(path: &Path) -> rusqlite::Result<Connection> {
    let name = percent_encode(path.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC);
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    Connection::open_with_flags(format!("file:{name}?immutable=1"), flags)
}

/// SQLite recovers a database by writing to it, so it gets a copy, with the file that has this ending.
fn read_copy(
    path: &Path,
    ending: &str,
    is_sound: impl Fn(&Stamps) -> bool,
) -> Result<Option<Contents>, String> {
    let uncopied =
        |error: io::Error| format!("it must be recovered in a temporary copy, and that failed: {error}");
    let folder = tempfile::tempdir().map_err(uncopied)?;
    let copy = folder.path().join("log.db3");
    // `fs::copy` would make the copy of a read-only file read-only.
    let copied = ["", ending].into_iter().try_for_each(|ending| {
        io::copy(&mut File::open(beside(path, ending))?, &mut File::create(beside(&copy, ending))?).map(drop)
    });
    if !is_sound(&Stamps::of(path)) {
        return Ok(None);
    }
    copied.map_err(uncopied)?;
    let read = Connection::open(&copy).and_then(|database| read_up_to(&database, None, false));
    read.map(|(contents, _)| Some(contents)).map_err(damaged)
}

/// Reads the transitions up to `last_row`, or else up to the last one that is there now. Also returns that row.
fn read_up_to(
    database: &Connection,
    last_row: Option<i64>,
    is_cut: bool,
) -> rusqlite::Result<(Contents, i64)> {
    // With this, SQLite reads the pages that a cut file still has.
    database.pragma_update(None, "writable_schema", is_cut)?;
    // A view could compute rows without end.
    database.set_db_config(rusqlite::config::DbConfig::SQLITE_DBCONFIG_ENABLE_VIEW, false)?;
    let last_row = match last_row {
        Some(row) => row,
        None if is_cut => i64::MAX,
        None => database.query_one("SELECT ifnull(max(rowid), 0) FROM Transitions", [], |row| row.get(0))?,
    };
    let mut definitions =
        database.prepare("SELECT session_id, date, xml_tree FROM Definitions ORDER BY rowid")?;
    let definitions = definitions.query_map([], |row| {
        Ok(RawSession {
            number: row.get(0)?,
            date: row.get(1)?,
            xml: row.get::<_, String>(2)?.into(),
            records: Vec::new(),
        })
    })?;
    let mut sessions =
        definitions.take_while(|session| session.is_ok() || !is_cut).collect::<Result<Vec<_>, _>>()?;
    let indices: HashMap<i64, usize> =
        sessions.iter().enumerate().map(|(index, session)| (session.number, index)).collect();
    // The column had another name before version 4.6.
    let uid = if database.column_exists(None::<&str>, "Transitions", "uid")? { "uid" } else { "node_uid" };
    let mut query = database.prepare(&format!(
        "SELECT rowid, timestamp, session_id, {uid}, state FROM Transitions ORDER BY rowid"
    ))?;
    let rows = query.query_map([], |row| <(i64, i64, i64, u16, u8)>::try_from(row))?;
    let mut start = None;
    for row in rows.take_while(|row| row.is_ok() || !is_cut) {
        let (row, time, session, uid, status) = row?;
        if row > last_row {
            break;
        }
        let micros = (time.saturating_sub(*start.get_or_insert(time)).max(0) as u64).min(LATEST_MICROS / 2);
        match indices.get(&session) {
            Some(&index) => sessions[index].records.extend(Record { micros, uid, status }.bytes()),
            None if is_cut => break,
            None => return Err(rusqlite::Error::IntegralValueOutOfRange(1, session)),
        }
        // The next row may be on a page that the file did not have when it was opened.
        if row == last_row {
            break;
        }
    }
    Ok((Contents { start: start.unwrap_or(0) as u64, is_cut, sessions }, last_row))
}
