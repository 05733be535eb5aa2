//! Noticing that files have changed, however they are saved.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use arbitree_agent::LeafError;
use notify_debouncer_full::notify::{RecommendedWatcher, RecursiveMode};
use notify_debouncer_full::{Config, DebounceEventResult, Debouncer, NoCache, new_debouncer_opt};

/// Long enough for an editor to finish a save that takes several steps.
const QUIET_TIME: Duration = Duration::from_millis(80);

const BETWEEN_LOOKS: Duration = Duration::from_millis(500);

/// Where each watched folder's path has led when it was last looked at.
///
/// A watch stays on the folder that it was set on. No event tells that a link on the way there has been swapped, or
/// that a folder further up has been replaced.
struct Folders {
    targets: Mutex<BTreeMap<PathBuf, Option<Target>>>,
    on_change: Box<dyn Fn() + Send + Sync>,
}

/// A folder's real path, and what tells it from another folder that takes its place.
type Target = (PathBuf, u64);

fn target_of(folder: &Path) -> Option<Target> {
    #[cfg(unix)]
    let identity = std::os::unix::fs::MetadataExt::ino(&folder.metadata().ok()?);
    #[cfg(not(unix))]
    let identity =
        folder.metadata().ok()?.created().ok()?.duration_since(std::time::UNIX_EPOCH).ok()?.as_nanos() as u64;
    Some((folder.canonicalize().ok()?, identity))
}

impl Folders {
    /// With `folders`, it follows those from now on.
    fn look(&self, folders: Option<BTreeSet<PathBuf>>) {
        let mut targets = self.targets.lock().unwrap_or_else(PoisonError::into_inner);
        let folders = folders.unwrap_or_else(|| targets.keys().cloned().collect());
        let now = BTreeMap::from_iter(folders.into_iter().map(|folder| (folder.clone(), target_of(&folder))));
        let has_changed =
            now.iter().any(|(folder, target)| targets.get(folder).is_some_and(|old| old != target));
        *targets = now;
        drop(targets);
        if has_changed {
            (self.on_change)();
        }
    }
}

/// Watches the folders of some files. A watch on a file itself would end with its first save by rename.
pub struct Watcher {
    debouncer: Debouncer<RecommendedWatcher, NoCache>,
    files: Arc<Mutex<BTreeSet<PathBuf>>>,
    folders: BTreeSet<PathBuf>,
    named: Arc<Folders>,
}

impl Watcher {
    /// `on_change` is called on another thread, perhaps more often than something has changed.
    pub fn new(on_change: impl Fn() + Send + Sync + 'static) -> io::Result<Self> {
        let named = Arc::new(Folders { targets: Mutex::default(), on_change: Box::new(on_change) });
        let (polled, told) = (Arc::downgrade(&named), named.clone());
        std::thread::Builder::new().name("arbitree folders".into()).spawn(move || {
            while polled.upgrade().map(|named| named.look(None)).is_some() {
                std::thread::sleep(BETWEEN_LOOKS);
            }
        })?;
        let files = Arc::new(Mutex::new(BTreeSet::<PathBuf>::new()));
        let watched = files.clone();
        let handle = move |events: DebounceEventResult| {
            let files = watched.lock().unwrap_or_else(PoisonError::into_inner).clone();
            let concerns = |path: &PathBuf| files.iter().any(|file| file.starts_with(path));
            // Reading a file is an event too, and must not set off another reload.
            let changed = events.map_or(true, |events| {
                events.iter().any(|event| {
                    event.need_rescan() || (!event.kind.is_access() && event.paths.iter().any(concerns))
                })
            });
            if changed {
                (told.on_change)();
            }
        };
        let debouncer = new_debouncer_opt(Config::default().with_timeout(QUIET_TIME), handle, NoCache)
            .map_err(io::Error::other)?;
        Ok(Self { debouncer, files, folders: BTreeSet::new(), named })
    }

    /// Watches these files from now on, whether they exist or not. Call it again after each change,
    /// as a folder may have come or gone.
    pub fn watch(&mut self, files: impl IntoIterator<Item = PathBuf>) -> io::Result<()> {
        let files = Vec::from_iter(files.into_iter().filter_map(|file| std::path::absolute(file).ok()));
        // A file that is a link may lead through another one, which its folder's path does not show.
        let links =
            files.iter().filter_map(|file| Some(file.with_file_name("").join(file.read_link().ok()?)));
        self.named
            .look(Some(files.iter().cloned().chain(links).map(|file| file.with_file_name("")).collect()));
        // A link is watched at both ends.
        let files: BTreeSet<PathBuf> = files
            .into_iter()
            .flat_map(|file| [file.canonicalize().ok(), resolved(&file)])
            .flatten()
            .collect();
        let folders: BTreeSet<PathBuf> = files
            .iter()
            .filter_map(|file| file.ancestors().skip(1).find(|folder| folder.is_dir()))
            .map(Path::to_owned)
            .collect();
        *self.files.lock().unwrap_or_else(PoisonError::into_inner) = files;
        for gone in self.folders.difference(&folders) {
            // This fails if the folder was deleted, which has ended the watch anyway.
            let _ = self.debouncer.unwatch(gone);
        }
        self.folders = folders;
        self.folders.iter().try_for_each(|folder| {
            self.debouncer
                .watch(folder, RecursiveMode::NonRecursive)
                .map_err(|error| io::Error::other(format!("cannot watch {}: {error}", folder.display())))
        })
    }
}

/// A watcher for a loop that asks.
pub(crate) struct Flag(io::Result<Watcher>, Arc<AtomicBool>);

impl Flag {
    pub(crate) fn new() -> Self {
        let changed = Arc::new(AtomicBool::new(false));
        let flag = changed.clone();
        Self(Watcher::new(move || flag.store(true, Ordering::Relaxed)), changed)
    }
}

impl arbitree_agent::script::Watch for Flag {
    fn follow(&mut self, files: &[String]) -> Result<(), LeafError> {
        self.0
            .as_mut()
            .map_err(|cause| format!("cannot watch files: {cause}"))?
            .watch(files.iter().map(PathBuf::from))
            .map_err(LeafError::new)
    }

    fn has_changed(&self) -> bool {
        self.1.load(Ordering::Relaxed) && self.1.swap(false, Ordering::Relaxed)
    }
}

/// The path by which events will name a file: its folder's real path, as far as that exists.
fn resolved(file: &Path) -> Option<PathBuf> {
    file.ancestors()
        .skip(1)
        .find_map(|folder| Some(folder.canonicalize().ok()?.join(file.strip_prefix(folder).ok()?)))
}
