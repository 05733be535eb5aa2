//! The files of the library's `FileLogger2`.

use std::fs::File;
use std::io::{BufWriter, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use arbitree_graph::internal::write_atomically;

use crate::history::History;
use crate::log::{Contents, RawSession};
use crate::record::RECORD_BYTES;
use crate::tree::Tree;

pub(crate) const MAGIC: &[u8] = b"BTCPP4-FileLogger2";
const VERSION: u8 = 1;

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

fn header(tree: &Tree, start: u64) -> Vec<u8> {
    [MAGIC, &[VERSION], &(tree.xml.len() as u32).to_le_bytes(), tree.xml.as_bytes(), &start.to_le_bytes()]
        .concat()
}

/// A log has one tree, so this leaves out the transitions of all others.
pub(crate) fn save(path: &Path, history: &History, tree: &Arc<Tree>, start: u64) -> Result<String, String> {
    let (mut bytes, mut has_others) = (header(tree, start), false);
    for (owner, record) in history.records(0..u64::MAX) {
        if Arc::ptr_eq(owner, tree) { bytes.extend(record.bytes()) } else { has_others = true }
    }
    write_atomically(path, &bytes).map_err(|error| format!("Cannot save {}: {error}", path.display()))?;
    let remarks = [
        (has_others, " It has only the tree on show."),
        (!history.gaps.is_empty(), " A log cannot mark its gaps."),
    ];
    Ok(format!(
        "Saved {}.{}",
        path.display(),
        String::from_iter(remarks.iter().filter(|remark| remark.0).map(|remark| remark.1))
    ))
}

/// Writes transitions as they come. Each further tree gets a file of its own.
pub struct Recorder {
    path: PathBuf,
    replaces_any: bool,
    files: Vec<(Arc<str>, PathBuf)>,
    /// The tree whose file is open.
    open: Option<(Arc<Tree>, BufWriter<File>)>,
    next: u64,
}

fn may_replace(path: &Path) -> bool {
    let mut start = Vec::new();
    let read = File::open(path).and_then(|file| file.take(MAGIC.len() as u64).read_to_end(&mut start));
    read.is_err() || start.is_empty() || start == MAGIC
}

impl Recorder {
    /// Unless it `replaces_any` file, it replaces only logs.
    pub fn new(path: PathBuf, replaces_any: bool) -> Result<Self, String> {
        let recorder = Self { path, replaces_any, files: Vec::new(), open: None, next: 0 };
        recorder.check(&recorder.path)?;
        match recorder.path.parent().filter(|folder| !folder.as_os_str().is_empty() && !folder.is_dir()) {
            Some(folder) => Err(format!("there is no folder {}", folder.display())),
            None => Ok(recorder),
        }
    }

    fn check(&self, path: &Path) -> Result<(), String> {
        match self.replaces_any || may_replace(path) {
            true => Ok(()),
            false => Err(format!("{} already exists, and is no log; --force replaces it", path.display())),
        }
    }

    /// Returns the path if it is that of a further file.
    fn switch_to(&mut self, tree: &Arc<Tree>, start: u64) -> std::io::Result<Option<PathBuf>> {
        self.open.take().map_or(Ok(()), |(_, mut file)| file.flush())?;
        if let Some((_, path)) = self.files.iter().find(|(xml, _)| *xml == tree.xml) {
            self.open = Some((tree.clone(), BufWriter::new(File::options().append(true).open(path)?)));
            return Ok(None);
        }
        let further = (!self.files.is_empty())
            .then(|| self.path.with_extension(format!("{}.btlog", self.files.len() + 1)));
        let path = further.clone().unwrap_or(self.path.clone());
        self.check(&path).map_err(std::io::Error::other)?;
        self.open
            .insert((tree.clone(), BufWriter::new(File::create(&path)?)))
            .1
            .write_all(&header(tree, start))?;
        self.files.push((tree.xml.clone(), path));
        Ok(further)
    }

    /// Returns what to tell the user, if anything.
    pub(crate) fn keep_up(&mut self, history: &History, start: u64) -> Result<Option<String>, String> {
        let (from, mut further) = (std::mem::replace(&mut self.next, history.last + 1), None);
        let mut write = || -> std::io::Result<()> {
            if self.open.as_ref().is_none_or(|(open, _)| !Arc::ptr_eq(open, &history.tree)) {
                further = self.switch_to(&history.tree, start)?;
            }
            let Some((_, file)) = &mut self.open else { return Ok(()) };
            history.records(from..u64::MAX).try_for_each(|(_, record)| file.write_all(&record.bytes()))?;
            file.flush()
        };
        write().map_err(|error| {
            format!("The recording has stopped: cannot write {}: {error}", self.path.display())
        })?;
        Ok(further.map(|path| format!("The new tree is recorded in {}.", path.display())))
    }
}
