//! Writing a robot's transitions to `.btlog` files as they come.

use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use arbitree_graph::live_file::{self, Earlier, LiveFile, free_path};
use arbitree_graph::saving::Replaces;

use crate::btlog::{LARGEST_FILE, MAGIC, header};
use crate::history::History;
use crate::record::RECORD_BYTES;
use crate::tree::Tree;

/// It follows the XML in a file, and tells the file from one that a robot has written itself.
const MARK: &str = "<!-- Recorded by Arbitree -->\n";

struct LogFile {
    xml: Arc<str>,
    out: BufWriter<LiveFile>,
    bytes: u64,
}

/// Each further tree gets a file of its own, and so does the rest of a file that is full.
pub struct Recorder {
    path: PathBuf,
    replaces_any: bool,
    /// The last is that of `tree`.
    files: Vec<LogFile>,
    tree: Option<Arc<Tree>>,
    has_started: bool,
    next: u64,
    notices: Vec<String>,
}

fn has_mark(path: &Path) -> io::Result<bool> {
    let (mut file, mut start, mut xml) = (File::open(path)?, [0; MAGIC.len() + 5], Vec::new());
    file.read_exact(&mut start)?;
    let length = start.last_chunk().map_or(0, |length| u32::from_le_bytes(*length));
    file.take(u64::from(length).min(LARGEST_FILE)).read_to_end(&mut xml)?;
    Ok(start.starts_with(MAGIC) && xml.ends_with(MARK.as_bytes()))
}

impl Recorder {
    /// Unless it `replaces_any` file, the path must be free or hold an earlier recording, which is moved aside.
    pub fn new(path: PathBuf, replaces_any: bool) -> Result<Self, String> {
        let (files, tree, notices) = Default::default();
        let recorder = Self { path, replaces_any, files, tree, has_started: false, next: 0, notices };
        recorder.replaces().check(&recorder.path).map_err(|error| format!("{error}; --force replaces it"))?;
        match recorder.path.parent().filter(|folder| !folder.as_os_str().is_empty() && !folder.is_dir()) {
            Some(folder) => Err(format!("there is no folder {}", folder.display())),
            None => Ok(recorder),
        }
    }

    fn replaces(&self) -> Replaces {
        let is_ours = |path: &Path| has_mark(path).unwrap_or(false);
        Replaces::output("already exists, and is no log that Arbitree has recorded", is_ours)
            .or_anything(self.replaces_any)
    }

    fn start_file(&mut self, tree: &Tree, start: u64) -> io::Result<LogFile> {
        let is_further = std::mem::replace(&mut self.has_started, true);
        let path = if is_further { free_path(&self.path, 2) } else { self.path.clone() };
        let earlier = if self.replaces_any { Earlier::Replaced } else { Earlier::Kept };
        let (file, moved) = live_file::create(&path, &self.replaces(), earlier).map_err(io::Error::other)?;
        if let Some(moved) = moved {
            self.notices.push(format!("The earlier recording is now {}.", moved.display()));
        }
        if is_further {
            self.notices.push(format!("The recording goes on in {}.", path.display()));
        }
        let (mut out, header) = (BufWriter::new(file), header(&format!("{}{MARK}", tree.xml), start));
        out.write_all(&header)?;
        Ok(LogFile { xml: tree.xml.clone(), out, bytes: header.len() as u64 })
    }

    fn write(&mut self, history: &History, start: u64) -> io::Result<()> {
        let (from, tree) = (std::mem::replace(&mut self.next, history.last + 1), &history.tree);
        let is_same_tree = self.tree.replace(tree.clone()).is_some_and(|last| Arc::ptr_eq(&last, tree));
        let known = self.files.iter().rposition(|file| is_same_tree || file.xml == tree.xml);
        let mut file = match known {
            Some(index) => self.files.remove(index),
            None => self.start_file(tree, start)?,
        };
        for (_, record) in history.records(from..u64::MAX) {
            if file.bytes + RECORD_BYTES as u64 > LARGEST_FILE {
                file.out.flush()?;
                file = self.start_file(tree, start)?;
            }
            file.out.write_all(&record.bytes())?;
            file.bytes += RECORD_BYTES as u64;
        }
        // A robot may send a new tree for each goal, and a process can hold only so many files open.
        const MOST_OPEN: usize = 64;
        self.files.drain(..self.files.len().saturating_sub(MOST_OPEN));
        self.files.push_mut(file).out.flush()
    }

    /// Returns what to tell the user.
    pub(crate) fn keep_up(&mut self, history: &History, start: u64) -> Result<Vec<String>, String> {
        self.write(history, start).map_err(|error| format!("The recording has stopped: {error}"))?;
        Ok(std::mem::take(&mut self.notices))
    }
}
