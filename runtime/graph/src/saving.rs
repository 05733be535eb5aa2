//! Writing files without loss. Every file of the user's that Arbitree writes goes through here.
//!
//! A file is replaced only if it holds what was last read or written there, or Arbitree's own unedited output.
//! The files of one [`Save`] are written together or not at all.

use std::fmt;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use arbitree_agent::Text;
use arbitree_core::random;
use tempfile::TempPath;

use crate::text;

/// Tells the contents of files apart. It does not stand up to forgery.
pub fn digest(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0, |state, &byte| random::mix(state, byte.into()))
}

/// What a file may hold, to be replaced unasked. A file that is missing or empty always may be.
pub enum Replaces {
    Nothing,
    /// The text that was last read or written there.
    Text(Text),
    /// The [`digest`] of the bytes that were last read or written there.
    Digest(u64),
    /// Arbitree's own output, with the rest of a sentence about a file that is something else.
    Output(&'static str, Box<dyn Fn(&Path) -> bool + Send>),
    /// The file is Arbitree's private one, or the user has agreed.
    Anything,
}

impl Replaces {
    pub fn output(otherwise: &'static str, is_unedited: impl Fn(&Path) -> bool + Send + 'static) -> Self {
        Self::Output(otherwise, Box::new(is_unedited))
    }

    /// Refuses early what a later save would, so that no long work is done in vain.
    pub fn check(&self, path: &Path) -> Result<(), SaveError> {
        self.conflict(path).map_or(Ok(()), |conflict| Err(SaveError::Conflicts(vec![conflict])))
    }

    /// With `force`, any file may be replaced.
    pub fn or_anything(self, force: bool) -> Self {
        if force { Self::Anything } else { self }
    }

    fn conflict(&self, path: &Path) -> Option<Conflict> {
        const CHANGED: &str = "has changed on disk since it was read";
        if is_stream(path) || !path.metadata().is_ok_and(|found| found.len() > 0) {
            return None;
        }
        let (may_replace, cause) = match self {
            Self::Nothing => (false, "already exists"),
            Self::Text(known) => (text::read(path).is_ok_and(|found| found == **known), CHANGED),
            Self::Digest(known) => {
                (text::read_bytes(path).is_ok_and(|found| digest(&found) == *known), CHANGED)
            }
            Self::Output(otherwise, is_unedited) => (is_unedited(path), *otherwise),
            Self::Anything => return None,
        };
        (!may_replace).then(|| Conflict { path: path.into(), cause })
    }
}

/// A file whose content would be lost.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Conflict {
    pub path: PathBuf,
    /// The rest of a sentence that starts with the file.
    pub cause: &'static str,
}

#[derive(Debug)]
pub enum SaveError {
    /// Nothing was written.
    Conflicts(Vec<Conflict>),
    /// `written` is empty unless the system failed at the very last step.
    Unwritable { path: PathBuf, cause: io::Error, written: Vec<PathBuf> },
}

impl SaveError {
    pub fn unwritable(path: &Path, cause: io::Error) -> Self {
        Self::Unwritable { path: path.into(), cause, written: Vec::new() }
    }
}

impl fmt::Display for SaveError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Conflicts(conflicts) => {
                let each = conflicts.iter().map(|it| format!("{} {}", it.path.display(), it.cause));
                f.write_str(&Vec::from_iter(each).join("; "))
            }
            Self::Unwritable { path, cause, written } => {
                write!(f, "cannot write {}: {cause}", path.display())?;
                written.iter().try_for_each(|path| write!(f, "; {} was written", path.display()))
            }
        }
    }
}

impl std::error::Error for SaveError {}

struct Change {
    path: PathBuf,
    /// `None` removes the file.
    content: Option<Vec<u8>>,
    replaces: Replaces,
}

/// A change that needs only one more step, which hardly fails.
enum Staged<'a> {
    Rename(TempPath, PathBuf),
    /// A device or a pipe is written to, never replaced.
    Stream(&'a [u8]),
    Remove,
}

/// Files to write together. Missing folders are made.
#[derive(Default)]
pub struct Save {
    changes: Vec<Change>,
}

/// Saves a single file.
pub fn save(path: &Path, content: impl Into<Vec<u8>>, replaces: Replaces) -> Result<(), SaveError> {
    let mut save = Save::default();
    save.write(path, content, replaces);
    save.commit()
}

impl Save {
    /// A later change of the same path takes the place of an earlier one.
    pub fn write(&mut self, path: &Path, content: impl Into<Vec<u8>>, replaces: Replaces) {
        self.add(Change { path: path.into(), content: Some(content.into()), replaces });
    }

    pub fn remove(&mut self, path: &Path, replaces: Replaces) {
        self.add(Change { path: path.into(), content: None, replaces });
    }

    fn add(&mut self, change: Change) {
        self.changes.retain(|earlier| earlier.path != change.path);
        self.changes.push(change);
    }

    /// Lets the files that `has_agreed` names be replaced, whatever they hold.
    pub fn agreed(mut self, has_agreed: impl Fn(&Path) -> bool) -> Self {
        for change in self.changes.iter_mut().filter(|change| has_agreed(&change.path)) {
            change.replaces = Replaces::Anything;
        }
        self
    }

    /// Each file is replaced in one step, so that a crash leaves its old content or its new, never a part.
    pub fn commit(mut self) -> Result<(), SaveError> {
        self.changes.retain(|change| !change.is_done());
        self.check()?;
        let stage =
            |change| Change::stage(change).map_err(|cause| SaveError::unwritable(&change.path, cause));
        let staged = self.changes.iter().map(stage).collect::<Result<Vec<_>, _>>()?;
        // Staging waits for the disk, and somebody may have saved meanwhile.
        self.check()?;
        let mut written = Vec::new();
        for (change, staged) in self.changes.iter().zip(staged) {
            let done = match staged {
                Staged::Rename(file, target) => file.persist(target).map_err(io::Error::from),
                Staged::Stream(content) => {
                    open_stream(&change.path).and_then(|mut stream| stream.write_all(content))
                }
                Staged::Remove => std::fs::remove_file(&change.path),
            };
            if let Err(cause) = done {
                return Err(SaveError::Unwritable { path: change.path.clone(), cause, written });
            }
            written.push(change.path.clone());
        }
        Ok(())
    }

    pub fn check(&self) -> Result<(), SaveError> {
        let conflicts = Vec::from_iter(self.changes.iter().filter_map(|it| it.replaces.conflict(&it.path)));
        if conflicts.is_empty() { Ok(()) } else { Err(SaveError::Conflicts(conflicts)) }
    }
}

impl Change {
    fn is_done(&self) -> bool {
        if is_stream(&self.path) {
            return self.content.is_none();
        }
        let Some(content) = &self.content else { return !self.path.is_file() };
        self.path.metadata().is_ok_and(|found| found.len() == content.len() as u64)
            && std::fs::read(&self.path).is_ok_and(|found| found == *content)
    }

    fn stage(&self) -> io::Result<Staged<'_>> {
        let found = self.path.metadata().ok();
        match &found {
            Some(found) if found.is_dir() => return Err(io::Error::other("it is a folder")),
            Some(found) if found.permissions().readonly() => {
                return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
            }
            _ => {}
        }
        let Some(content) = &self.content else { return Ok(Staged::Remove) };
        if is_stream(&self.path) {
            return Ok(Staged::Stream(content));
        }
        let is_read_again = self.path.extension().is_some_and(|extension| extension == "json");
        if is_read_again && content.len() as u64 > text::MOST_BYTES {
            return Err(io::Error::other("it would be past the limit of 64 MiB, and could not be opened"));
        }
        let target = behind_links(&self.path);
        let folder =
            target.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        std::fs::create_dir_all(folder)?;
        let mut file =
            tempfile::Builder::new().prefix(".arbitree-").make_in(folder, |path| File::create_new(path))?;
        if let Some(found) = found {
            file.as_file().set_permissions(found.permissions())?;
        }
        file.write_all(content)?;
        file.as_file().sync_all()?;
        Ok(Staged::Rename(file.into_temp_path(), target))
    }
}

/// Whether the path names something other than a file of its own, such as a pipe, a device or the standard output.
pub(crate) fn is_stream(path: &Path) -> bool {
    standard_stream(path).is_some() || path.metadata().is_ok_and(|found| !found.is_file())
}

pub(crate) fn open_stream(path: &Path) -> io::Result<File> {
    standard_stream(path).map_or_else(|| File::create(path), Ok)
}

/// Whether the path is a name of this program's standard output.
pub fn is_standard_output(path: &Path) -> bool {
    cfg!(unix) && ["/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"].map(Path::new).contains(&path)
}

/// The shell may have sent a standard stream to a file, which opening it anew would replace.
#[cfg(unix)]
fn standard_stream(path: &Path) -> Option<File> {
    use std::os::fd::AsFd;
    let stream = if is_standard_output(path) {
        io::stdout().as_fd().try_clone_to_owned()
    } else if ["/dev/stderr", "/dev/fd/2", "/proc/self/fd/2"].map(Path::new).contains(&path) {
        io::stderr().as_fd().try_clone_to_owned()
    } else {
        return None;
    };
    stream.ok().map(File::from)
}

#[cfg(not(unix))]
fn standard_stream(_: &Path) -> Option<File> {
    None
}

/// Through a link, it is the linked file that is replaced, or made.
pub(crate) fn behind_links(path: &Path) -> PathBuf {
    const MOST_LINKS: usize = 40;
    let next = |link: &PathBuf| Some(link.with_file_name("").join(link.read_link().ok()?));
    std::iter::successors(Some(path.to_owned()), next).take(MOST_LINKS).last().unwrap_or_default()
}
