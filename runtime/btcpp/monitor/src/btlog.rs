//! The files of the library's `FileLogger2`.

use std::path::Path;
use std::sync::Arc;

use arbitree_graph::live_file::free_path;
use arbitree_graph::saving::{Replaces, Save};

use crate::history::History;
use crate::log::{Contents, RawSession};
use crate::record::RECORD_BYTES;
use crate::tree::Tree;

pub(crate) const MAGIC: &[u8] = b"BTCPP4-FileLogger2";
const VERSION: u8 = 1;
pub(crate) const LARGEST_FILE: u64 = 640 << 20;

pub(crate) fn read(mut bytes: Vec<u8>) -> Result<Contents, String> {
    const CUT: &str = "it ends before its first transition";
    let (&[version, length @ ..], rest) = bytes[MAGIC.len()..].split_first_chunk::<5>().ok_or(CUT)?;
    if version != VERSION {
        return Err(format!("it has version {version}, and only {VERSION} is read"));
    }
    let (xml, rest) = rest.split_at_checked(u32::from_le_bytes(length) as usize).ok_or(CUT)?;
    let (start, rest) = rest.split_first_chunk::<8>().ok_or(CUT)?;
    let (xml, start) = (String::from_utf8_lossy(xml).into(), u64::from_le_bytes(*start));
    // After a power cut, a file may end in zeros.
    let records = rest.as_chunks::<RECORD_BYTES>().0;
    let whole =
        RECORD_BYTES * records.iter().rposition(|record| record[6..8] != [0, 0]).map_or(0, |last| last + 1);
    let (is_cut, header) = (whole < rest.len(), bytes.len() - rest.len());
    bytes.truncate(header + whole);
    bytes.drain(..header);
    Ok(Contents { start, is_cut, sessions: vec![RawSession { number: 1, date: None, xml, records: bytes }] })
}

pub(crate) fn header(xml: &str, start: u64) -> Vec<u8> {
    [MAGIC, &[VERSION], &(xml.len() as u32).to_le_bytes(), xml.as_bytes(), &start.to_le_bytes()].concat()
}

/// A log has one tree, so this leaves out the transitions of all others. The user has agreed to replace the file.
pub(crate) fn save(path: &Path, history: &History, tree: &Arc<Tree>, start: u64) -> Result<String, String> {
    let (mut bytes, mut rest, mut has_others) = (header(&tree.xml, start), None, false);
    for (owner, record) in history.records(0..u64::MAX) {
        if !Arc::ptr_eq(owner, tree) {
            has_others = true;
        } else if (bytes.len() + RECORD_BYTES) as u64 <= LARGEST_FILE {
            bytes.extend(record.bytes());
        } else {
            // The history is never larger than two files.
            rest.get_or_insert_with(|| header(&tree.xml, start)).extend(record.bytes());
        }
    }
    let (mut files, second) = (Save::default(), free_path(path, 2));
    let of_rest = format!(" It goes on in {}.", second.display());
    let is_split = rest.map(|rest| files.write(&second, rest, Replaces::Nothing)).is_some();
    files.write(path, bytes, Replaces::Anything);
    files.commit().map_err(|error| format!("The log is not saved: {error}"))?;
    let remarks = [
        (is_split, &*of_rest),
        (has_others, " It has only the tree on show."),
        (!history.gaps.is_empty(), " A log cannot mark its gaps."),
    ];
    Ok(format!(
        "Saved {}.{}",
        path.display(),
        String::from_iter(remarks.iter().filter(|remark| remark.0).map(|remark| remark.1))
    ))
}
