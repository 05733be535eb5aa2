//! A `.tree` file with all that it imports, and what each name means in each file.

use std::collections::HashMap;
use std::sync::Arc;

use arbitree_agent::script::{folder_of, join_path};
use arbitree_graph::refusal::Refusal;
use arbitree_graph::text::Lines;
use arbitree_graph::{Folder, choose_from};

use super::syntax::{self, Definition, FromEnd, Item};
use crate::import::Location;

pub(super) const STANDARD: &str = "std::actions";
const STANDARD_ACTIONS: &str = "impl success(); impl fail(reason:string); impl fail_empty(); impl running(); \
    impl store(key:string, value:any); cond equal(key:any, expected:any); impl store_tick(name:string); \
    impl lock(key:string); impl unlock(key:string); cond locked(key:string); impl http_get(url:string, bb_key:string); \
    impl stop_daemon(name:string); cond daemon_alive(name:string); cond less(lhs:num, rhs:num); cond test(key:any); \
    impl http_get_async(url:string, bb_key:string);";
pub(super) const ROS_CORE: &str = "ros::core";
const ROS_ACTIONS: &str = "impl publish(topic:string, value:any, url:string); impl unsubscribe(topic:string, url:string); \
    impl advertise(topic:string, tp:string, url:string); \
    impl subscribe(topic:string, source_cfg:object, target_cfg:object, url:string);";
const MOST_FILES: usize = 1_000;

pub(super) struct File {
    pub(super) name: Arc<str>,
    pub(super) definitions: Vec<Definition>,
    /// Each name's file and index there. Of two, the file's own counts, and else the one imported first.
    pub(super) names: HashMap<String, (usize, usize)>,
    /// It imports Nav2's nodes, so a name that is not defined is one of those.
    pub(super) has_nav2: bool,
    imports: Vec<Item>,
    lines: Lines,
    length: usize,
}

impl File {
    fn parse(name: &str, text: &str) -> Result<Self, Refusal> {
        let (lines, length) = (Lines::of(text), text.len());
        let mut file = Self {
            name: name.into(),
            definitions: Vec::new(),
            names: HashMap::new(),
            has_nav2: false,
            imports: Vec::new(),
            lines,
            length,
        };
        let items = syntax::parse(text).map_err(|(at, expected)| {
            let found = text[length - at..]
                .split_whitespace()
                .next()
                .map_or("the end of the file".into(), |found| format!("`{found:.30}`"));
            file.location(at).error(format!("expected {expected}, but found {found}"), "correct the syntax")
        })?;
        for item in items {
            match item {
                Item::Definition(definition) => file.definitions.push(definition),
                import => file.imports.push(import),
            }
        }
        Ok(file)
    }

    pub(super) fn location(&self, at: FromEnd) -> Location {
        Location(self.name.clone(), self.lines.line_at(self.length - at))
    }
}

/// The file `name` comes first. Files may import each other: an import brings only a file's own definitions.
pub(super) fn load(folder: &Folder, name: &str, text: &str) -> Result<Vec<File>, Refusal> {
    let mut files = vec![File::parse(name, text)?];
    let mut index = 0;
    while index < files.len() {
        let mut names = HashMap::new();
        for (position, definition) in files[index].definitions.iter().enumerate() {
            if names.insert(definition.name.clone(), (index, position)).is_some() {
                return Err(files[index]
                    .location(definition.at)
                    .error(format!("`{}` is defined twice", definition.name), "rename one of the two"));
            }
        }
        for import in std::mem::take(&mut files[index].imports) {
            let Item::Import(path, wanted, at) = import else { continue };
            if path == "ros::nav2" {
                files[index].has_nav2 = true;
                continue;
            }
            let (location, importer) = (files[index].location(at), files[index].name.clone());
            let source = find(&mut files, folder, &importer, &path, &location)?;
            let own =
                Vec::from_iter(files[source].definitions.iter().map(|definition| definition.name.as_str()));
            let all = own.iter().filter(|_| wanted.is_empty()).map(|name| (name.to_string(), None));
            for (name, alias) in wanted.iter().cloned().chain(all) {
                let position = own.iter().position(|own| *own == name).ok_or_else(|| {
                    location.error(format!("`{path}` has no `{name}`"), choose_from(&name, &own))
                })?;
                names.entry(alias.unwrap_or(name)).or_insert((source, position));
            }
        }
        files[index].names = names;
        index += 1;
    }
    Ok(files)
}

/// Looks beside the importing file, then beside the main one, as Forester does.
fn find(
    files: &mut Vec<File>,
    folder: &Folder,
    importer: &str,
    path: &str,
    location: &Location,
) -> Result<usize, Refusal> {
    let read = |base: &str| {
        let name = join_path(base, path);
        folder.read(&name).map(|text| (name, text))
    };
    let found = if let Some((name, text)) =
        [(STANDARD, STANDARD_ACTIONS), (ROS_CORE, ROS_ACTIONS)].into_iter().find(|known| known.0 == path)
    {
        Ok((name.into(), text.into()))
    } else {
        read(folder_of(importer)).or_else(|cause| read("").map_err(|_| cause))
    };
    let (name, text) = found.map_err(|cause| {
        location.error(
            format!("cannot import `{path}`: {cause}"),
            "correct the path, or declare its actions with `impl`",
        )
    })?;
    if files.len() > MOST_FILES {
        return Err(location.error("the imports are past the limit of 1,000 files", "merge some of them"));
    }
    files
        .iter()
        .position(|file| *file.name == name)
        .map_or_else(|| File::parse(&name, &text).map(|file| (files.push(file), files.len() - 1).1), Ok)
}
