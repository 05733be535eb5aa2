//! Choosing the reader for a file.

use std::path::Path;

use arbitree_agent::script::ScriptLanguage;
use arbitree_graph::refusal::Refusal;
use arbitree_graph::{Folder, Problem};

use crate::import::{Draft, Import};
use crate::{forester, xml};

/// Whether a file is one to import, by its name.
pub fn is_foreign(path: &Path) -> bool {
    path.extension().is_some_and(|extension| {
        extension.eq_ignore_ascii_case("xml") || extension.eq_ignore_ascii_case("tree")
    })
}

/// Reads BehaviorTree.CPP's XML, with node models from `models`, or Forester's `.tree`.
/// Problems name their files from the folder of `path`.
pub fn import(path: &Path, models: &[&Path], language: &dyn ScriptLanguage) -> Result<Import, Refusal> {
    import_with(
        path,
        &xml::Lookup { models: models.iter().map(Into::into).collect(), ..xml::Lookup::default() },
        language,
    )
}

/// As [`import`], with more places to look in.
pub fn import_with(
    path: &Path,
    lookup: &xml::Lookup,
    language: &dyn ScriptLanguage,
) -> Result<Import, Refusal> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let mut draft = Draft::default();
    match path.extension().map(|extension| extension.to_ascii_lowercase()) {
        Some(extension) if extension == "tree" => {
            forester::read(&Folder::on_disk(folder), &name, language, &mut draft)?
        }
        Some(extension) if extension == "json" => {
            return Err(Problem::error(&name, "this is a graph already", "open it as it is").into());
        }
        _ => xml::import(folder, &name, lookup, language, &mut draft)?,
    }
    draft.finish(&format!("{}.json", path.file_stem().unwrap_or_default().to_string_lossy()))
}
