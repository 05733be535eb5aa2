//! The files of the library's `SqliteLogger`.

use std::collections::HashMap;
use std::path::Path;

use rusqlite::{Connection, OpenFlags};

use crate::log::{Contents, RawSession};
use crate::record::{LATEST_MICROS, Record};

pub(crate) const MAGIC: &[u8] = b"SQLite format 3\0";
pub(crate) const HEADER_BYTES: usize = 32;

/// Whether the file is shorter than its header says.
pub(crate) fn is_cut(header: &[u8], length: u64) -> bool {
    let number = |place: std::ops::Range<usize>| {
        header.get(place).into_iter().flatten().fold(0, |number, &byte| number << 8 | u64::from(byte))
    };
    let page_bytes = if number(16..18) == 1 { 1 << 16 } else { number(16..18) };
    length < page_bytes * number(28..32)
}

pub(crate) fn read(path: &Path, is_cut: bool) -> rusqlite::Result<Contents> {
    let database = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    // With this, SQLite reads the pages that a cut file still has.
    database.pragma_update(None, "writable_schema", is_cut)?;
    // A view could compute rows without end.
    database.set_db_config(rusqlite::config::DbConfig::SQLITE_DBCONFIG_ENABLE_VIEW, false)?;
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
    let places: HashMap<i64, usize> =
        sessions.iter().enumerate().map(|(place, session)| (session.number, place)).collect();
    // The column had another name before version 4.6.
    let uid = if database.column_exists(None::<&str>, "Transitions", "uid")? { "uid" } else { "node_uid" };
    let mut query = database
        .prepare(&format!("SELECT timestamp, session_id, {uid}, state FROM Transitions ORDER BY rowid"))?;
    let rows = query.query_map([], |row| <(i64, i64, u16, u8)>::try_from(row))?;
    let mut start = None;
    for row in rows.take_while(|row| row.is_ok() || !is_cut) {
        let (time, session, uid, status) = row?;
        let micros = (time.saturating_sub(*start.get_or_insert(time)).max(0) as u64).min(LATEST_MICROS / 2);
        match places.get(&session) {
            Some(&place) => sessions[place].records.extend(Record { micros, uid, status }.bytes()),
            None if is_cut => break,
            None => return Err(rusqlite::Error::IntegralValueOutOfRange(1, session)),
        }
    }
    Ok(Contents { start: start.unwrap_or(0) as u64, is_cut, sessions })
}
