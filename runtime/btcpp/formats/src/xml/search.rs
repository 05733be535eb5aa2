//! Where to look for included files, packages and trees.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

/// A folder that is searched may be a home folder, which must not be walked to its end.
const MOST_ENTRIES: usize = 100_000;

/// The `.xml` and `.btproj` files in a folder, down to `depth`, in a fixed order.
pub(super) fn files_in(folder: &Path, depth: usize) -> Vec<PathBuf> {
    let walk = WalkDir::new(folder).max_depth(depth).follow_links(true).sort_by_file_name().into_iter();
    let entries = walk
        .filter_entry(|entry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b"."));
    let paths = entries
        .take(MOST_ENTRIES)
        .flatten()
        .filter(|entry| entry.file_type().is_file())
        .map(|entry| entry.into_path());
    paths.filter(|path| has_extension(path, &["xml", "btproj"])).collect()
}

pub(super) fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|found| extensions.iter().any(|known| found.eq_ignore_ascii_case(known)))
}

pub(super) struct Search {
    paths: Vec<PathBuf>,
    files: OnceCell<Vec<PathBuf>>,
}

impl Search {
    pub(super) fn new(paths: &[PathBuf]) -> Self {
        Self {
            paths: paths.iter().filter_map(|path| std::path::absolute(path).ok()).collect(),
            files: OnceCell::new(),
        }
    }

    /// All files in the folders that the user has named.
    pub(super) fn files(&self) -> &[PathBuf] {
        self.files.get_or_init(|| self.paths.iter().flat_map(|path| files_in(path, usize::MAX)).collect())
    }

    /// The file that an `<include>` in a file of `folder` means.
    pub(super) fn include(&self, folder: &Path, path: &str, package: Option<&str>) -> Option<PathBuf> {
        let path = path.replace('\\', "/");
        let prefixes =
            Vec::from_iter(std::env::split_paths(&std::env::var_os("AMENT_PREFIX_PATH").unwrap_or_default()));
        let prefixes = || self.paths.iter().chain(&prefixes).filter(|prefix| prefix.is_absolute());
        let bases: Vec<PathBuf> = match package {
            // Programs are often started in the workspace, which is above the file.
            None => [folder]
                .into_iter()
                .chain(prefixes().map(PathBuf::as_path))
                .chain(folder.ancestors())
                .map(Path::to_owned)
                .collect(),
            Some(package) => {
                let installed =
                    prefixes().flat_map(|prefix| [prefix.join("share").join(package), prefix.join(package)]);
                let manifests = self
                    .files()
                    .iter()
                    .filter(|file| file.ends_with("package.xml"))
                    .filter_map(|file| file.parent());
                installed
                    .chain(
                        manifests
                            .chain(folder.ancestors())
                            .filter(|source| is_package(source, package))
                            .map(Path::to_owned),
                    )
                    .collect()
            }
        };
        let by_its_end = || {
            self.files()
                .iter()
                .find(|file| package.is_some_and(|package| file.ends_with(Path::new(package).join(&path))))
                .cloned()
        };
        bases.into_iter().map(|base| base.join(&path)).find(|file| file.is_file()).or_else(by_its_end)
    }
}

fn is_package(folder: &Path, package: &str) -> bool {
    arbitree_graph::text::read(&folder.join("package.xml"))
        .is_ok_and(|manifest| manifest.contains(&format!("<name>{package}</name>")))
}
