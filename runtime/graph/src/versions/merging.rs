//! Merging two versions of a graph with the one that both started from.

use std::collections::BTreeSet;

use serde_json::json;

use super::lists::Matching;
use super::marks::marked;
use super::with_renames;
use crate::document::{Document, Id, Json, JsonMap};
use crate::{Folder, Project, Reader};

/// The fields of a node that name other nodes, or go by the places of its children.
const SHAPE: [&str; 9] = [
    "children",
    "cases",
    "verifier",
    "estimator",
    "filter",
    "release_when",
    "root",
    "replace",
    "transitions",
];

pub struct Merged {
    /// Keeping our side of all its marks, or their side, gives a whole file.
    pub text: String,
    pub conflicts: Vec<String>,
    /// What has merged, and is worth a look.
    pub notes: Vec<String>,
}

/// One pass over three versions, which settles each conflict for the same side.
#[derive(Default)]
pub struct Merger {
    prefers_theirs: bool,
    /// Which nodes there are, and how they are wired, is taken from that side alone.
    keeps_shape: bool,
    conflicts: Vec<String>,
    notes: Vec<String>,
}

impl Merger {
    /// Makes a pass for each side, and marks where they differ. `misfits` says what is wrong with a result as a whole, given
    /// whether that has had conflicts. If anything is, both passes are made again, each in its own side's shape.
    pub fn run(pass: impl Fn(&mut Self) -> String, misfits: impl Fn(&str, bool) -> Vec<String>) -> Merged {
        let of_side = |prefers_theirs, keeps_shape| {
            let mut merger = Self { prefers_theirs, keeps_shape, ..Self::default() };
            (pass(&mut merger), merger)
        };
        let (ours, Self { mut conflicts, notes, .. }) = of_side(false, false);
        let mut texts =
            Vec::from_iter([ours].into_iter().chain((!conflicts.is_empty()).then(|| of_side(true, false).0)));
        let wrong =
            texts.iter().map(|text| misfits(text, !conflicts.is_empty())).find(|wrong| !wrong.is_empty());
        if let Some(wrong) = wrong {
            texts = [false, true].map(|side| of_side(side, true).0).into();
            conflicts.extend(wrong);
        }
        let text = if let [ours, theirs] = &texts[..] { marked(ours, theirs) } else { texts.concat() };
        Merged { text, conflicts, notes }
    }

    /// The preferred side, in a pass that keeps its shape.
    pub fn shape<T>(&self, [ours, _, theirs]: [T; 3]) -> Option<T> {
        self.keeps_shape.then_some(if self.prefers_theirs { theirs } else { ours })
    }

    pub fn conflict<T>(&mut self, words: String, ours: T, theirs: T) -> T {
        self.conflicts.push(words);
        if self.prefers_theirs { theirs } else { ours }
    }

    pub(super) fn note(&mut self, words: String) {
        self.notes.push(words);
    }

    /// The version to keep, if at most one side has changed it or both alike.
    pub fn plain<T: PartialEq>([ours, base, theirs]: [T; 3]) -> Option<T> {
        if ours == base { Some(theirs) } else { (theirs == base || theirs == ours).then_some(ours) }
    }

    /// A conflict over something that is not merged in parts.
    pub fn whole<T>(&mut self, name: &str, [ours, base, theirs]: [Option<T>; 3]) -> Option<T> {
        let words = match (&ours, base, &theirs) {
            (None, ..) => format!("we removed {name}, and they changed it"),
            (.., None) => format!("we changed {name}, and they removed it"),
            (_, None, _) => format!("both sides added {name}, differently"),
            _ => format!("both sides changed {name}"),
        };
        self.conflict(words, ours, theirs)
    }

    fn value(&mut self, path: &[&str], versions: [Option<&Json>; 3]) -> Option<Json> {
        let is_shape = match path {
            ["nodes", _] => {
                versions.iter().any(|it| it.map(|it| &it["type"]) != versions[0].map(|it| &it["type"]))
            }
            ["nodes", _, field] => SHAPE.contains(field),
            _ => matches!(path, ["root" | "roles"]),
        };
        let goes_deeper = self.keeps_shape && matches!(path, [] | ["nodes"] | ["nodes", _]);
        if let Some(kept) =
            self.shape(versions).filter(|_| is_shape).or(Self::plain(versions).filter(|_| !goes_deeper))
        {
            return kept.cloned();
        }
        let name = match path {
            ["nodes", id] => format!("the node `{id}`"),
            ["nodes", id, rest @ ..] => format!("`{}` of `{id}`", rest.join(".")),
            _ => format!("`{}`", path.join(".")),
        };
        let has_one = |field: &str| {
            versions.iter().all(|it| it.is_some_and(|it| it[field] == versions[1].unwrap_or(it)[field]))
        };
        match path {
            // Where a card is does not deserve a conflict.
            ["layout", _] => versions[0].cloned(),
            ["nodes", _] if !has_one("type") || (!self.keeps_shape && both_change_places(versions)) => {
                self.whole(&name, versions).cloned()
            }
            ["nodes", _, "children", _] if !has_one("node") && versions[1].is_some() => {
                self.whole(&name, versions).cloned()
            }
            ["nodes", _, "children" | "verifier"] | ["frames", _] => self.ids(path, &name, versions),
            ["nodes", _, "transitions"] | ["nodes", _, "children", _, "transitions"] => {
                self.transitions(path, &name, versions)
            }
            ["rules", _] | [.., "transitions", _] if versions.contains(&None) => {
                self.whole(&name, versions).cloned()
            }
            _ if versions.iter().flatten().all(|it| it.is_object()) => self.entries(path, versions),
            _ => self.whole(&name, versions).cloned(),
        }
    }

    fn entries(&mut self, path: &[&str], versions: [Option<&Json>; 3]) -> Option<Json> {
        let lists = versions.map(|it| Vec::from_iter(it.and_then(Json::as_object).into_iter().flatten()));
        let name = |entry: &(&String, &Json)| entry.0.clone();
        let matching = Matching { traits: &[&name], added: &|entry, _| name(entry), ordered: None };
        let entries =
            matching.merge(self, lists.each_ref().map(Vec::as_slice)).into_iter().filter_map(|entry| {
                let (name, _) = entry[0].or(entry[2])?;
                Some(((*name).clone(), self.value(&[path, &[name]].concat(), entry.map(|it| Some(it?.1)))?))
            });
        Some(JsonMap::from_iter(entries))
            .filter(|it| !it.is_empty() || versions.iter().all(Option::is_some))
            .map(Json::from)
    }

    /// Children, verifiers, or the nodes of a frame.
    fn ids(&mut self, path: &[&str], name: &str, versions: [Option<&Json>; 3]) -> Option<Json> {
        let are_children = matches!(path, ["nodes", _, "children"]);
        let as_option =
            |it: &Json| if are_children && it.is_string() { json!({ "node": it }) } else { it.clone() };
        let lists = versions.map(|it| match it {
            Some(Json::Array(items)) => Vec::from_iter(items.iter().map(as_option)),
            one => Vec::from_iter(one.cloned()),
        });
        let id = |it: &Json| it.get("node").unwrap_or(it).as_str().unwrap_or_default().to_owned();
        let matching =
            Matching { traits: &[&id], added: &|it, _| id(it), ordered: are_children.then_some(name) };
        let items = matching.merge(self, lists.each_ref().map(Vec::as_slice));
        let merged = items
            .into_iter()
            .filter_map(|item| self.value(&[path, &[&id(item[0].or(item[2])?)]].concat(), item));
        Some(Vec::from_iter(merged)).filter(|items| !items.is_empty()).map(Json::from)
    }

    fn transitions(&mut self, path: &[&str], name: &str, versions: [Option<&Json>; 3]) -> Option<Json> {
        let trigger = |it: &Json| json!([it["on"], it["when"], it["ended"]]).to_string();
        let target = |it: &Json| it["to"].as_str().unwrap_or_default().to_owned();
        let matching = Matching {
            traits: &[&Json::to_string, &|it| trigger(it) + target(it).as_str(), &trigger, &target],
            added: &|it, _| it.to_string(),
            ordered: Some(name),
        };
        let items = matching
            .merge(self, versions.map(|it| it.and_then(Json::as_array).map_or(&[][..], Vec::as_slice)));
        let merged = items
            .into_iter()
            .filter_map(|item| self.value(&[path, &[&target(item[0].or(item[2])?)]].concat(), item));
        Some(Vec::from_iter(merged)).filter(|items| !items.is_empty()).map(Json::from)
    }
}

fn errors_of(document: &Document) -> Vec<String> {
    let project = Project::new("", document.clone(), Folder::default());
    let problems = crate::plan(&project, &mut Reader::new(&project.folder)).problems;
    let in_words = |it: crate::Problem| {
        format!("{}{}", it.node.map(|id| format!("`{id}`: ")).unwrap_or_default(), it.message)
    };
    problems.into_iter().filter(crate::Problem::is_error).map(in_words).collect()
}

/// Whether both sides have changed the children of a node that gives each place a meaning.
fn both_change_places([ours, base, theirs]: [Option<&Json>; 3]) -> bool {
    let Some(base) =
        base.filter(|it| ["switch", "if_then_else", "while_do_else"].iter().any(|kind| it["type"] == *kind))
    else {
        return false;
    };
    let places = |node: Option<&Json>| node.map(|it| json!([it["children"], it["cases"]]));
    Merger::plain([ours, Some(base), theirs].map(places)).is_none()
}

/// Nodes of which the two sides disagree where they are, or whether they exist.
fn nodes_in_dispute([ours, base, theirs]: [&Document; 3]) -> Vec<String> {
    let parents = [ours, base, theirs].map(Document::parents);
    let is_disputed = |id: &&Id| {
        let nodes = [ours, base, theirs].map(|it| it.nodes.get(*id));
        let places = [0, 1, 2].map(|version| nodes[version].map(|_| parents[version].get(id).map(|it| it.0)));
        Merger::plain(places).is_none() || (nodes.contains(&None) && Merger::plain(nodes).is_none())
    };
    base.nodes
        .keys()
        .filter(is_disputed)
        .map(|id| format!("the two sides disagree on where `{id}` is, or whether it stays"))
        .collect()
}

/// `uses` counts a key in each version. It is a conflict if one side has done away with a key that the other uses more.
pub fn lost_keys<'a>(
    keys: impl IntoIterator<Item = &'a str>,
    uses: impl Fn(&str) -> [usize; 3],
) -> Vec<String> {
    let is_lost = |key: &&str| {
        let [ours, base, theirs] = uses(key);
        base > 0 && ours.min(theirs) == 0 && ours.max(theirs) > base
    };
    let words = |key| {
        format!(
            "one side has renamed or removed the key `{key}`, and the other has a new use of it, which no marks show"
        )
    };
    BTreeSet::from_iter(keys).into_iter().take(1_000).filter(is_lost).map(words).collect()
}

/// A node that one side has renamed gets the other side's edits.
pub fn merge([ours, base, theirs]: [&Document; 3]) -> Merged {
    let (mut renames, mut opposed) = (Vec::new(), Vec::new());
    let by_side = [ours, theirs].map(|side| base.renames_in(side));
    for (side, other) in [theirs, ours].into_iter().enumerate() {
        for rename @ &(old, new) in &by_side[side] {
            if by_side[1 - side].contains(rename) || (other.node(old).is_some() && other.node(new).is_none())
            {
                renames.push(*rename);
            } else {
                opposed.push(format!("one side renamed `{old}` to `{new}`, and the other removed or renamed it, or has a node of that id"));
            }
        }
    }
    let renamed = [ours, base, theirs].map(|version| with_renames(version, renames.iter().copied()));
    opposed.extend(nodes_in_dispute(renamed.each_ref()));
    let (versions, known) = (
        renamed.each_ref().map(Document::to_json),
        [errors_of(&renamed[0]), errors_of(&renamed[2])].concat(),
    );
    let read =
        |text: &str| Project::parse("", text.into(), Folder::default()).map(|project| project.document);
    let pass = |merger: &mut Merger| {
        let text =
            crate::write::text_of(&merger.value(&[], versions.each_ref().map(Some)).unwrap_or_default());
        read(&text).map_or(text, |document| {
            let mut document = Document::clone(&document);
            let nodes = &document.nodes;
            document.layout.retain(|id, _| nodes.contains_key(id));
            document.frames.values_mut().for_each(|ids| ids.retain(|id| nodes.contains_key(id)));
            document.to_text()
        })
    };
    let mut merged = Merger::run(pass, |text, _| {
        let errors = read(text).map_or_else(|error| vec![error.to_string()], |it| errors_of(&it));
        let new = errors.into_iter().filter(|error| !known.contains(error) && opposed.is_empty());
        new.map(|error| format!("the edits do not fit together: {error}")).chain(opposed.clone()).collect()
    });
    let (declared, texts) = (
        base.keys_seen(true),
        versions.each_ref().map(|it| json!([it["nodes"], it["rules"], it["blackboard"]]).to_string()),
    );
    let named = base.nodes.values().flat_map(|node| node.bound_keys().into_iter().chain(node.written_keys()));
    let keys = named.chain(declared.iter().map(|key| &*key.name)).map(|key| key.trim_start_matches('@'));
    let count = |text: &String, key: &str| {
        let is_quoted = |(at, _): &(usize, &str)| {
            text[..*at].ends_with(['"', '@']) && text[at + key.len()..].starts_with(['"', '\\'])
        };
        text.match_indices(key).filter(is_quoted).count()
    };
    merged.conflicts.extend(lost_keys(keys, |key| texts.each_ref().map(|text| count(text, key))));
    merged
}
