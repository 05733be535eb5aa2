//! The files of a project: the one that is opened, those that it includes, and those with the trees that it calls.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use arbitree_graph::Problem;
use arbitree_graph::refusal::Refusal;
use arbitree_graph::saving::digest;
use arbitree_graph::text::read_bytes;

use super::dom::{self, Element};
use super::encoding::{self, FileEncoding};
use super::models::BUILT_IN;
use super::origin::{FileOrigin, Part, seal_of_text};
use super::project::Lookup;
use super::rules::is_condition;
use super::search::{Search, files_in, has_extension};
use crate::import::Location;

const MOST_FILES: usize = 5_000;
const LONGEST_CHAIN: usize = 64;
/// A file that only may hold trees is not read if it is larger.
const LARGEST_CANDIDATE: u64 = 8 << 20;

pub(super) struct File {
    /// From the project's folder.
    pub(super) name: String,
    pub(super) text: String,
    pub(super) root: Element,
    pub(super) is_format_3: bool,
    /// The indices of the files that it includes.
    pub(super) includes: Vec<usize>,
    /// Of the bytes that were read.
    pub(super) digest: u64,
    is_included: bool,
    encoding: FileEncoding,
    identity: PathBuf,
    /// Its trees do not count.
    is_for_models: bool,
}

impl File {
    /// `from` is what to blame if it cannot be read.
    pub(super) fn read(folder: &Path, path: &Path, from: Option<&Location>) -> Result<Self, Refusal> {
        let name =
            pathdiff::diff_paths(path, folder).unwrap_or(path.into()).to_string_lossy().replace('\\', "/");
        let (name, start) = (arbitree_agent::script::join_path("", &name), Location(name.into(), 1));
        let ((text, encoding), digest) = read_bytes(path)
            .and_then(|bytes| Ok((encoding::decode(&bytes)?, digest(&bytes))))
            .map_err(|cause| {
                from.unwrap_or(&start)
                    .error(format!("cannot read `{name}`: {cause}"), "correct the path or the file")
            })?;
        let mut whole = dom::parse(&name, &text)?;
        if whole.text_line > 0 && whole.children.first().is_none_or(|root| root.location.1 >= whole.text_line)
        {
            return Err(Location(start.0, whole.text_line)
                .error("there is text outside <root>, so this is no XML", "start the file with <root>"));
        }
        if let Some((_, other)) =
            whole.children.iter().enumerate().find(|(index, element)| *index > 0 || element.tag != "root")
        {
            return Err(other
                .location
                .error(format!("<{}> stands outside <root>", other.tag), "put all trees into one <root>"));
        }
        let mut root = whole.children.pop().ok_or_else(|| {
            start.error("the file has no <root>", "put the trees into <root BTCPP_format=\"4\">")
        })?;
        root.markup.trail = whole.markup.close;
        let is_format_3 = match root.get("BTCPP_format").map(str::trim) {
            Some("4") => false,
            Some("3") => true,
            None => sign_of_format_4(&root).is_none(),
            Some(format) => {
                return Err(root.location.error(
                    format!("the file has format {format}, and only 3 and 4 are read"),
                    "save it in format 4",
                ));
            }
        };
        Ok(Self {
            name,
            text,
            root,
            is_format_3,
            includes: Vec::new(),
            digest,
            is_included: false,
            is_for_models: false,
            encoding,
            identity: path.canonicalize().unwrap_or(path.into()),
        })
    }

    /// Each with its index in the file's content.
    pub(super) fn trees(&self) -> impl Iterator<Item = (usize, &Element)> {
        self.root
            .children
            .iter()
            .enumerate()
            .filter(|(_, element)| element.tag == "BehaviorTree" && !self.is_for_models)
    }

    fn nodes(&self) -> impl Iterator<Item = &Element> {
        self.trees().flat_map(|(_, tree)| tree.descendants())
    }

    fn has_only_models(&self) -> bool {
        self.trees().next().is_none()
            && self.root.children.iter().any(|element| element.tag == "TreeNodesModel")
    }

    /// For a file that is there only for its models, whose trees are kept as text.
    pub(super) fn origin_of_models(&self) -> FileOrigin {
        FileOrigin {
            content: self.root.children.iter().map(|element| Part::Text(element.whole_text())).collect(),
            ..self.whole_origin()
        }
    }

    pub(super) fn origin(&self) -> FileOrigin {
        if self.is_for_models { self.origin_of_models() } else { self.whole_origin() }
    }

    fn whole_origin(&self) -> FileOrigin {
        let part = |element: &Element| match &*element.tag {
            "BehaviorTree" => Part::Tree {
                attributes: element.attributes.clone(),
                markup: Some(element.markup.clone()),
                last_comments: Vec::new(),
            },
            _ => Part::Text(element.whole_text()),
        };
        FileOrigin {
            path: self.name.clone(),
            is_format_3: self.is_format_3,
            is_included: self.is_included,
            encoding: self.encoding.clone(),
            attributes: self.root.attributes.clone(),
            markup: self.root.markup.clone(),
            content: self.root.children.iter().map(part).collect(),
            seal: seal_of_text(&self.text),
        }
    }
}

/// Something in the trees that only format 4 has. A node of the user's may have the name of one, but hardly its ports too.
fn sign_of_format_4(root: &Element) -> Option<String> {
    let declared: HashSet<&str> = root
        .children
        .iter()
        .filter(|list| list.tag == "TreeNodesModel")
        .flat_map(|list| &list.children)
        .filter_map(|model| model.get("ID"))
        .collect();
    let mut elements =
        root.children.iter().filter(|tree| tree.tag == "BehaviorTree").flat_map(Element::descendants);
    elements.find_map(|element| {
        let is_new = |name: &str, text: &str| {
            is_condition(name)
                || name == "_autoremap"
                || text == "{=}"
                || text.starts_with("{@")
                || (element.tag == "Parallel" && name.ends_with("_count"))
        };
        let attribute = element
            .attributes
            .iter()
            .find(|(name, text)| is_new(name, text))
            .map(|(name, text)| format!("{name}=\"{text:.30}\""));
        let mut models =
            BUILT_IN.iter().filter(|model| model.id == element.tag && !declared.contains(&*model.id));
        let is_built_in = models
            .next()
            .filter(|model| model.format.as_deref() == Some("4") && models.next().is_none())
            .is_some_and(|model| {
                let has_its_ports =
                    model.ports.iter().all(|port| port.first.is_none() || element.get(&port.name).is_some());
                has_its_ports && model.category.has_children() != element.children.is_empty()
            });
        attribute.or(is_built_in.then(|| format!("<{}>", element.tag)))
    })
}

pub(super) struct Files {
    pub(super) all: Vec<File>,
    pub(super) warnings: Vec<Problem>,
    folder: PathBuf,
    search: Search,
}

impl Files {
    /// `entry` is a file in `folder`. Without one, it is all the folder's files.
    pub(super) fn load(folder: &Path, entry: Option<&str>, lookup: &Lookup) -> Result<Self, Refusal> {
        let folder = folder.canonicalize().unwrap_or(folder.into());
        let mut files = Self {
            all: Vec::new(),
            warnings: Vec::new(),
            search: Search::new(&lookup.paths),
            folder: folder.clone(),
        };
        match entry {
            Some(name) => drop(files.add(File::read(&folder, &folder.join(name), None)?, &mut Vec::new())?),
            None => files.add_all_of_folder()?,
        }
        let near = files.candidates(&files_in(&folder, 1)).0;
        let (models, mut near): (Vec<File>, Vec<File>) = near.into_iter().partition(File::has_only_models);
        near.splice(..0, files.candidates(&lookup.trees).0);
        files.add_called_trees(near, lookup.root.as_deref())?;
        for path in &lookup.models {
            let path = path.canonicalize().or_else(|_| std::path::absolute(path)).unwrap_or(path.clone());
            files.add_alone(File::read(&folder, &path, None)?);
        }
        models.into_iter().for_each(|file| files.add_alone(file));
        files.say_assumed_format();
        Ok(files)
    }

    fn place_of(&self, file: &File) -> Option<usize> {
        self.all.iter().position(|known| known.identity == file.identity)
    }

    fn add_alone(&mut self, file: File) {
        if self.place_of(&file).is_none() {
            self.all.push(File { is_for_models: true, ..file });
        }
    }

    /// Adds a file with all that it includes, and returns its index. `chain` has the files that lead to it.
    fn add(&mut self, file: File, chain: &mut Vec<usize>) -> Result<usize, Refusal> {
        if let Some(known) = self.place_of(&file) {
            return Ok(known);
        }
        let (position, includes) = (
            self.all.len(),
            Vec::from_iter(file.root.children.iter().filter(|element| element.tag == "include").cloned()),
        );
        let (folder, is_format_4) = (self.folder.join(&file.name).with_file_name(""), !file.is_format_3);
        self.all.push(file);
        chain.push(position);
        for include in includes {
            let (location, package) = (&include.location, include.get("ros_pkg"));
            let path =
                include.get("path").ok_or_else(|| location.error("<include> has no `path`", "add one"))?;
            let Some(found) = self.search.include(&folder, path, package) else {
                let (what, fix) = match package {
                    Some(package) => (
                        format!("`{path}` of the ROS package `{package}`"),
                        "source the workspace, or name its folder with --path",
                    ),
                    None => (
                        format!("`{path}`"),
                        "correct the path, or name the folder that it starts from with --path",
                    ),
                };
                self.warnings.push(location.warning(
                    format!("the included file {what} is not found, so its trees are missing"),
                    fix,
                ));
                continue;
            };
            let mut included = File::read(&self.folder, &found, Some(location))?;
            included.is_format_3 &= !is_format_4 || included.root.get("BTCPP_format").is_some();
            if let Some(start) = chain.iter().position(|&index| self.all[index].identity == included.identity)
            {
                let names = Vec::from_iter(
                    chain[start..].iter().chain([&chain[start]]).map(|&index| self.all[index].name.as_str()),
                );
                return Err(location
                    .error(format!("includes form a cycle: {}", names.join(" → ")), "remove one of them"));
            }
            if self.all.len() >= MOST_FILES || chain.len() >= LONGEST_CHAIN {
                return Err(location.error(
                    "there are too many includes, or they are nested too deeply",
                    "merge some of the files",
                ));
            }
            let included = self.add(included, chain)?;
            self.all[position].includes.push(included);
            self.all[included].is_included = true;
        }
        chain.pop();
        Ok(position)
    }

    /// The files among `paths` that hold trees or models, and the errors of those that cannot be read.
    fn candidates(&self, paths: &[PathBuf]) -> (Vec<File>, Vec<Problem>) {
        let may_fit = |path: &&PathBuf| {
            let bytes = path
                .metadata()
                .is_ok_and(|found| found.len() <= LARGEST_CANDIDATE)
                .then(|| read_bytes(path).ok())
                .flatten();
            let text = String::from_utf8_lossy(&bytes.unwrap_or_default()).replace('\0', "");
            text.contains("<BehaviorTree")
                || text.contains("<TreeNodesModel")
                || has_extension(path, &["btproj"])
        };
        let (mut files, mut errors) = (Vec::new(), Vec::new());
        for path in paths.iter().filter(may_fit).take(MOST_FILES) {
            match File::read(&self.folder, path, None) {
                Ok(file) => files.push(file),
                Err(refusal) => errors.extend(refusal.0),
            }
        }
        (files, errors)
    }

    fn add_all_of_folder(&mut self) -> Result<(), Refusal> {
        let (mut found, errors) = self.candidates(&files_in(&self.folder, usize::MAX));
        found.sort_by_key(|file| (file.trees().next().is_none(), file.name.matches('/').count()));
        for error in errors {
            self.warnings.push(
                Location(error.file.into(), error.line.unwrap_or(1))
                    .warning(format!("this file is left out: {}", error.message), &error.fix),
            );
        }
        found.into_iter().try_for_each(|file| self.add(file, &mut Vec::new()).map(drop))?;
        if self.all.is_empty() {
            Err(Problem::error(
                ".",
                "the folder has no XML file with a <BehaviorTree>",
                "open another, or a graph's .json file",
            )
            .into())
        } else {
            Ok(())
        }
    }

    /// Adds the files with the trees that are called and not defined: from among those `near`, or else from the search path.
    fn add_called_trees(&mut self, near: Vec<File>, root: Option<&str>) -> Result<(), Refusal> {
        let (mut candidates, mut far) = (Vec::from_iter(near.into_iter().map(Some)), None);
        let ids = |file: &File| {
            Vec::from_iter(file.trees().filter_map(|(_, tree)| tree.get("ID")).map(String::from))
        };
        let index = |candidates: &[Option<File>]| -> HashMap<String, usize> {
            candidates
                .iter()
                .enumerate()
                .rev()
                .flat_map(|(position, file)| file.iter().flat_map(ids).map(move |id| (id, position)))
                .collect()
        };
        let (mut indices, mut defined) = (index(&candidates), HashSet::new());
        let (mut looked_at, mut counted) = (0, 0);
        while let Some(file) = self.all.get(looked_at) {
            let calls = file
                .nodes()
                .filter(|element| element.tag.starts_with("SubTree"))
                .filter_map(|call| call.get("ID"));
            let main = root.or(file.root.get("main_tree_to_execute")).filter(|_| looked_at == 0);
            for id in Vec::from_iter(calls.chain(main).map(String::from)) {
                defined
                    .extend(self.all[std::mem::replace(&mut counted, self.all.len())..].iter().flat_map(ids));
                if defined.contains(&id) {
                    continue;
                }
                if !indices.contains_key(&id) && far.replace(()).is_none() {
                    candidates.extend(self.candidates(self.search.files()).0.into_iter().map(Some));
                    indices = index(&candidates);
                }
                if let Some(file) = indices.get(&id).and_then(|&position| candidates[position].take()) {
                    self.add(file, &mut Vec::new())?;
                }
            }
            looked_at += 1;
        }
        Ok(())
    }

    fn say_assumed_format(&mut self) {
        for is_format_3 in [true, false] {
            let is_assumed = |file: &&File| {
                file.is_format_3 == is_format_3
                    && file.root.get("BTCPP_format").is_none()
                    && file.trees().next().is_some()
            };
            let Some(file) = self.all.iter().find(is_assumed) else { continue };
            let (format, why) = match sign_of_format_4(&file.root) {
                _ if is_format_3 => (3, String::new()),
                Some(sign) => (4, format!(", as it uses {sign}")),
                None => (4, ", like the file that includes it".into()),
            };
            let message = format!("the file has no `BTCPP_format`, and is read as format {format}{why}");
            self.warnings.push(
                file.root.location.warning(message, &format!("say so with <root BTCPP_format=\"{format}\">")),
            );
        }
    }
}
