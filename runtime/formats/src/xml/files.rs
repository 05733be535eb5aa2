//! An XML file with all that it includes: its trees, and its node models.

use std::collections::HashMap;
use std::path::PathBuf;

use arbitree_agent::Text;
use arbitree_agent::internal::script::{folder_of, join_path};
use arbitree_graph::Folder;
use arbitree_graph::internal::refusal::Refusal;

use super::dom::{self, Element, Item};
use crate::import::Location;

const MOST_FILES: usize = 1_000;
const LONGEST_CHAIN: usize = 64;

pub(super) struct File {
    pub(super) name: String,
    pub(super) text: Text,
    pub(super) root: Element,
    /// The comments around `<root>`.
    pub(super) before: Vec<String>,
    pub(super) after: Vec<String>,
    identity: PathBuf,
}

impl File {
    /// `from` is what to blame if it cannot be read.
    pub(super) fn read(folder: &Folder, name: &str, from: &Location) -> Result<Self, Refusal> {
        let text = folder.read(name).map_err(|cause| {
            from.error(format!("cannot read `{name}`: {cause}"), "correct the path or the file")
        })?;
        let (mut root, mut before, mut after) = (None, Vec::new(), Vec::new());
        for item in dom::parse(name, &text)? {
            match item {
                Item::Comment(comment) => if root.is_none() { &mut before } else { &mut after }.push(comment),
                Item::Element(element) if element.tag == "root" && root.is_none() => root = Some(element),
                Item::Element(element) => {
                    return Err(element.location.error(
                        format!("<{}> stands outside <root>", element.tag),
                        "put all trees into one <root>",
                    ));
                }
            }
        }
        let root = root.ok_or_else(|| {
            Location(name.into(), 1)
                .error("the file has no <root>", "put the trees into <root BTCPP_format=\"4\">")
        })?;
        if let Some(format) = root.get("BTCPP_format").filter(|format| !["3", "4"].contains(&format.trim())) {
            return Err(root.location.error(
                format!("the file has format {format}, and only 3 and 4 are read"),
                "save it in format 4",
            ));
        }
        let path = folder.disk.clone().unwrap_or_default().join(name);
        Ok(Self {
            name: name.into(),
            text,
            root,
            before,
            after,
            identity: path.canonicalize().unwrap_or(path),
        })
    }

    pub(super) fn is_format_3(&self) -> bool {
        self.root.get("BTCPP_format").map(str::trim) != Some("4")
    }

    pub(super) fn trees(&self) -> impl Iterator<Item = &Element> {
        self.root.children().filter(|element| element.tag == "BehaviorTree")
    }
}

/// The file `name` first, then each that it includes, once.
pub(super) fn with_includes(folder: &Folder, name: &str) -> Result<Vec<File>, Refusal> {
    let mut files = vec![File::read(folder, name, &Location(name.into(), 1))?];
    follow(folder, &mut files, &mut vec![0])?;
    Ok(files)
}

fn follow(folder: &Folder, files: &mut Vec<File>, chain: &mut Vec<usize>) -> Result<(), Refusal> {
    let includer = &files[chain[chain.len() - 1]];
    let include = |element: &Element| match (element.get("path"), element.get("ros_pkg")) {
        (Some(path), None) => Ok((join_path(folder_of(&includer.name), path), element.location.clone())),
        (_, Some(package)) => Err(element.location.error(
            format!("the ROS package `{package}` cannot be looked up"),
            "give a path from this file, without `ros_pkg`",
        )),
        (None, None) => Err(element.location.error("<include> has no `path`", "add one")),
    };
    for (name, location) in includer
        .root
        .children()
        .filter(|element| element.tag == "include")
        .map(include)
        .collect::<Result<Vec<_>, _>>()?
    {
        let file = File::read(folder, &name, &location)?;
        if let Some(start) = chain.iter().position(|&index| files[index].identity == file.identity) {
            let names = Vec::from_iter(
                chain[start..].iter().chain([&chain[start]]).map(|&index| files[index].name.as_str()),
            );
            return Err(
                location.error(format!("includes form a cycle: {}", names.join(" → ")), "remove one of them")
            );
        }
        if files.len() >= MOST_FILES || chain.len() >= LONGEST_CHAIN {
            return Err(location.error(
                "there are too many includes, or they are nested too deeply",
                "merge some of the files",
            ));
        }
        if files.iter().all(|known| known.identity != file.identity) {
            chain.push(files.len());
            files.push(file);
            follow(folder, files, chain)?;
            chain.pop();
        }
    }
    Ok(())
}

/// Each declared node's element by its `ID`. Its tag says what it is, and its children are its ports.
pub(super) fn models<'a>(files: impl Iterator<Item = &'a File>) -> HashMap<&'a str, &'a Element> {
    let lists = files.flat_map(|file| file.root.children()).filter(|element| element.tag == "TreeNodesModel");
    lists.flat_map(Element::children).filter_map(|model| Some((model.get("ID")?, model))).collect()
}
