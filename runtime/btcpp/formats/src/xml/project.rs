//! Opening XML as a document, and saving each tree back to its file.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use arbitree_agent::script::{Code, ScriptLanguage};
use arbitree_graph::refusal::Refusal;
use arbitree_graph::saving::digest;
use arbitree_graph::text::{self, ReadError};
use arbitree_graph::{Folder, Logic, Problem, Project, Reader};
use serde_json::json;

use super::change::add_titles;
use super::origin::Origin;
use super::search::has_extension;
use super::side::Side;
use super::write::{Written, write};
use crate::import::Draft;

const SIDE: &str = "arbitree";
/// The name of a whole folder's side file, which also stands for that folder.
pub const FOLDER: &str = "project.arbitree";

/// Where to look for what a file does not hold itself.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct Lookup {
    /// Folders with trees, included files and ROS packages.
    pub paths: Vec<PathBuf>,
    /// The tree to run.
    pub root: Option<String>,
    /// Files with node models.
    pub models: Vec<PathBuf>,
    /// Files with trees that may be called.
    #[serde(default)]
    pub trees: Vec<PathBuf>,
}

/// The content of each file by its path from the project's folder. The side file has none if it is not needed.
pub type Contents = BTreeMap<String, Option<Vec<u8>>>;

/// The digest of each file by its path from the project's folder. A side file that is not there has none.
pub type Digests = BTreeMap<String, Option<u64>>;

pub struct Opened {
    pub project: Project,
    /// Those of reading the files. [`problems`](super::problems) has the rest.
    pub warnings: Vec<Problem>,
    /// Of the files as they were read.
    pub digests: Digests,
}

/// Whether [`open`] is for this path, or for a project with this name.
pub fn is_document(path: &Path) -> bool {
    has_extension(path, &["xml", "btproj", SIDE])
}

/// The path that names the project which a folder or a side file stands for.
pub fn entry_of(path: &Path) -> PathBuf {
    match path {
        _ if path.is_dir() => path.join(FOLDER),
        _ if has_extension(path, &[SIDE]) && !path.ends_with(FOLDER) => ["btproj", "xml"]
            .map(|extension| path.with_extension(extension))
            .into_iter()
            .find(|file| file.exists())
            .unwrap_or(path.into()),
        _ => path.into(),
    }
}

/// The name of a project's side file. That of `project.xml` must not be that of the folder.
pub fn side_of(name: &str) -> String {
    let side = Path::new(name).with_extension(SIDE).to_string_lossy().into_owned();
    if side == FOLDER && name != FOLDER { format!("{name}.{SIDE}") } else { side }
}

/// Reads the trees with the models that the side file names. Returns that file, and the error that a cycle of calls is.
fn read_with_side(
    folder: &Path,
    name: &str,
    lookup: &Lookup,
    draft: &mut Draft,
) -> Result<(Side, Option<Refusal>), Refusal> {
    let side_name = side_of(name);
    let bytes = text::read_bytes(&folder.join(&side_name));
    draft.digests.insert(side_name.clone(), bytes.as_deref().ok().map(digest));
    let side = match bytes.and_then(|bytes| text::decode(&bytes)) {
        Err(ReadError::Missing) => Side::default(),
        text => Side::parse(
            &side_name,
            &text
                .map_err(|cause| Problem::error(&side_name, cause.to_string(), "correct it, or delete it"))?,
        )?,
    };
    let mut lookup = lookup.clone();
    lookup.trees.extend(side.trees.iter().filter_map(|file| folder.join(file).canonicalize().ok()));
    let (found, missing): (Vec<_>, Vec<_>) = side.models.iter().partition(|file| folder.join(file).is_file());
    lookup.models.extend(found.into_iter().map(|file| folder.join(file)));
    let missing = missing.into_iter().map(|file| {
        Problem::warning(&side_name, format!("the node models in `{file}` are not found"), "load them again")
    });
    draft.warnings.extend(missing);
    let cycle = super::read::read(folder, Some(name).filter(|name| *name != FOLDER), &lookup, draft)?;
    Ok((side, cycle))
}

/// Reads a file as a graph that runs as [`open`] has it: with the side file's settings, and the scripts that they name.
pub(crate) fn import(
    folder: &Path,
    name: &str,
    lookup: &Lookup,
    language: &dyn ScriptLanguage,
    draft: &mut Draft,
) -> Result<(), Refusal> {
    let (side, cycle) = read_with_side(folder, name, lookup, draft)?;
    cycle.map_or(Ok(()), Err)?;
    draft.warnings.extend(side.apply(&side_of(name), &mut draft.document)?);
    super::outside::leave_out_unused(folder, name, draft);
    let on_disk = Folder::on_disk(folder);
    let mut reader = Reader::new(&on_disk);
    // Compiling reads the imports. What is wrong with a script is left to `check`.
    for node in draft.document.nodes.values() {
        if let Logic::Script(path) = &node.logic {
            drop(language.compile(Code::File(path), "", &[], &mut reader));
        }
    }
    if let Some(path) = draft.document.world.as_ref().and_then(|world| world.script.as_ref()) {
        drop(language.compile_world(path, &mut reader));
    }
    draft.files.extend(reader.files);
    Ok(())
}

/// Opens an `.xml` file, a `.btproj` or a folder. Errors in the trees are no reason to refuse them.
pub fn open(path: &Path, lookup: &Lookup) -> Result<Opened, Refusal> {
    let path = entry_of(path);
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let (side_name, mut draft) = (side_of(&name), Draft::default());
    let (side, _) = read_with_side(folder, &name, lookup, &mut draft)?;
    let Draft { mut document, mut warnings, placeholders, digests, .. } = draft;
    warnings.retain(|warning| warning.node.as_ref().is_none_or(|id| !placeholders.contains(id)));
    let mut origin = Origin::of(&document);
    (origin.loaded_models, origin.is_root_chosen) = (side.models.clone(), side.root.is_some());
    let trees = super::trees(&document);
    let chosen = trees.iter().find(|tree| lookup.root.is_none() && Some(&tree.name) == side.root.as_ref());
    origin.further_trees = side.trees.clone();
    origin.missing_root = side.root.clone().filter(|root| trees.iter().all(|tree| tree.name != *root));
    let main = trees.iter().find(|tree| document.root.is_none() && tree.name == origin.main);
    document.root = chosen.or(main).map(|tree| tree.top.clone()).or(document.root);
    document.xml = Some(json!(origin));
    warnings.extend(side.apply(&side_name, &mut document)?);
    let others = origin.files.iter().map(|file| side_of(&file.path)).filter(|other| *other != side_name);
    warnings.extend(others.filter(|other| folder.join(other).is_file()).take(1).map(|other| {
        let message =
            format!("its settings hold only when its own tree is opened, and here those of {side_name} do");
        Problem::warning(&other, message, "open that tree, or make the settings here too")
    }));
    add_titles(&mut document);
    Ok(Opened { project: Project::new(name, document, Folder::on_disk(folder)), warnings, digests })
}

/// What each of the project's files holds once it is saved.
pub fn save(project: &Project) -> Result<Contents, Refusal> {
    let Written { document, adopted, texts } = write(project)?;
    let side = Side::text_of(&document, &adopted.origin, &adopted.trees);
    let files = adopted
        .origin
        .files
        .iter()
        .zip(texts)
        .map(|(file, text)| (file.path.clone(), Some(file.encoding.encode(&text))));
    Ok(files.chain([(side_of(&project.name), side.map(String::into_bytes))]).collect())
}
