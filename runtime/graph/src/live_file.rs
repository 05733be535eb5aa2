//! The file of a recording, which grows while its program runs. Only one program at a time may write it.

use std::fs::{File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::saving::{Replaces, SaveError, behind_links, is_stream, open_stream};

/// What becomes of an earlier recording at the same path.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Earlier {
    Replaced,
    /// It is of something that cannot be run again, and moves to the next free number: `robot.1.rec`.
    Kept,
}

/// A file that no other recorder can take until this is dropped.
#[derive(Debug)]
pub struct LiveFile(File);

impl Write for LiveFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

impl Drop for LiveFile {
    fn drop(&mut self) {
        // A child process may hold a copy of the file, which closing alone would leave locked.
        let _ = self.0.unlock();
    }
}

/// Returns an empty file, and where the earlier one now is.
pub fn create(
    path: &Path,
    replaces: &Replaces,
    earlier: Earlier,
) -> Result<(LiveFile, Option<PathBuf>), SaveError> {
    replaces.check(path)?;
    create_checked(path, earlier).map_err(|cause| SaveError::unwritable(path, cause))
}

fn create_checked(path: &Path, earlier: Earlier) -> io::Result<(LiveFile, Option<PathBuf>)> {
    if is_stream(path) {
        return Ok((LiveFile(open_stream(path)?), None));
    }
    if path.metadata().is_ok_and(|found| found.permissions().readonly()) {
        return Err(io::Error::other("the file is read-only"));
    }
    let path = behind_links(path);
    let file = LiveFile(open_alone(&path)?);
    if earlier == Earlier::Replaced || file.0.metadata()?.len() == 0 {
        return file.0.set_len(0).map(|()| (file, None));
    }
    let moved = free_path(&path, 1);
    std::fs::rename(&path, &moved)?;
    Ok((LiveFile(open_alone(&path)?), Some(moved)))
}

/// The first of `NAME.first.EXTENSION` and the later numbers that no file has.
pub fn free_path(path: &Path, first: usize) -> PathBuf {
    let numbered = |number: usize| {
        let extension = path.extension().unwrap_or_default();
        path.with_extension(number.to_string()).with_added_extension(extension)
    };
    (first..).map(numbered).find(|path| path.symlink_metadata().is_err()).unwrap_or_default()
}

fn in_use() -> io::Error {
    io::Error::new(io::ErrorKind::ResourceBusy, "another program is recording to it; give each its own file")
}

#[cfg(not(windows))]
fn open_alone(path: &Path) -> io::Result<File> {
    let file = OpenOptions::new().append(true).create(true).open(path)?;
    // A file system without locks is no reason not to record.
    if matches!(file.try_lock(), Err(std::fs::TryLockError::WouldBlock)) { Err(in_use()) } else { Ok(file) }
}

/// A lock on Windows would keep readers out too.
#[cfg(windows)]
fn open_alone(path: &Path) -> io::Result<File> {
    use std::os::windows::fs::OpenOptionsExt;
    const SHARE_READ_AND_DELETE: u32 = 1 | 4;
    const SHARING_VIOLATION: i32 = 32;
    let file = OpenOptions::new()
        .write(true)
        .create(true)
        .truncate(false)
        .share_mode(SHARE_READ_AND_DELETE)
        .open(path);
    file.map_err(|error| if error.raw_os_error() == Some(SHARING_VIOLATION) { in_use() } else { error })
}
