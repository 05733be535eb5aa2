//! What importing gives, and what all importers share.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::Arc;

use arbitree_graph::refusal::Refusal;
use arbitree_graph::saving::{Replaces, Save};
use arbitree_graph::{Document, Folder, Id, MOST_NODES, Node, Problem, Project, Reader};

/// A graph made from another tool's file.
#[derive(Clone, Debug)]
pub struct Import {
    /// Its scripts are in memory.
    pub project: Project,
    /// What is kept but not run, or runs otherwise here, with its place in the source.
    pub warnings: Vec<Problem>,
}

impl Import {
    /// The leaves that have no logic yet.
    pub fn stubs(&self) -> Vec<&str> {
        let is_stub = |node: &Node| node.kind.has_logic() && !node.kind.takes_children() && node.is_stub();
        self.project.document.nodes.iter().filter(|(_, node)| is_stub(node)).map(|(id, _)| &**id).collect()
    }

    /// The graph at `path`, with its scripts beside it. They replace no other file.
    pub fn files_at(&self, path: &Path) -> Save {
        let mut save = Save::default();
        for (name, text) in &self.project.folder.memory {
            let script = path.with_file_name(name);
            if arbitree_graph::text::read(&script).as_deref() != Ok(text) {
                save.write(&script, text.as_bytes(), Replaces::Nothing);
            }
        }
        save.write(path, self.project.document.to_text(), Replaces::Nothing);
        save
    }
}

/// A line of a source file.
#[derive(Clone, Debug)]
pub(crate) struct Location(pub(crate) Arc<str>, pub(crate) usize);

impl Location {
    pub(crate) fn error(&self, message: impl Into<String>, fix: impl Into<String>) -> Refusal {
        Problem::error(&self.0, message, fix).at_line(self.1).into()
    }

    pub(crate) fn warning(&self, message: impl Into<String>, fix: &str) -> Problem {
        Problem::warning(&self.0, message, fix).at_line(self.1)
    }
}

/// A graph while it is being imported.
#[derive(Default)]
pub(crate) struct Draft {
    pub(crate) document: Document,
    pub(crate) files: BTreeMap<String, arbitree_agent::Text>,
    pub(crate) warnings: Vec<Problem>,
    /// Of each XML file as it was read.
    pub(crate) digests: crate::xml::Digests,
    /// Stand for trees that are empty. They do not run, and are no reason to refuse the rest.
    pub(crate) placeholders: Vec<Id>,
    locations: HashMap<Id, Location>,
    numbers: HashMap<String, usize>,
}

impl Draft {
    /// Adds a node with an id like `preferred`.
    pub(crate) fn add(&mut self, preferred: &str, node: Node, location: &Location) -> Result<Id, Refusal> {
        if self.document.nodes.len() >= MOST_NODES {
            return Err(location
                .error("the tree grows past the limit of 100,000 nodes", "use fewer or smaller trees"));
        }
        // A slash in a key stands for a subtree.
        let preferred = preferred.trim().replace('/', "_");
        let (number, mut id) = (self.numbers.entry(preferred.clone()).or_insert(1), Id::from(&*preferred));
        while id.is_empty() || self.document.nodes.contains_key(&id) {
            *number += 1;
            id = format!("{preferred}_{number}").into();
        }
        self.document.nodes.insert(id.clone(), Arc::new(node));
        self.locations.insert(id.clone(), location.clone());
        Ok(id)
    }

    pub(crate) fn node_mut(&mut self, id: &Id) -> &mut Node {
        Arc::make_mut(&mut self.document.nodes[id])
    }

    pub(crate) fn warn(&mut self, id: &Id, message: impl Into<String>, fix: &str) {
        self.warnings.push(self.locations[id].warning(message, fix).on_node(id));
    }

    /// Refuses a graph that cannot run, at the places in the source that are to blame.
    pub(crate) fn finish(self, name: &str) -> Result<Import, Refusal> {
        let project = Project::new(name, self.document, Folder::in_memory(self.files));
        let mut problems = arbitree_graph::plan(&project, &mut Reader::new(&project.folder)).problems;
        problems.extend(crate::xml::problems(&project, crate::xml::Depth::Import));
        problems.retain(|problem| problem.node.as_ref().is_some_and(|id| !self.placeholders.contains(id)));
        for problem in &mut problems {
            if let Some(Location(file, line)) = problem.node.as_ref().and_then(|id| self.locations.get(id)) {
                (problem.file, problem.line) = (file.to_string(), Some(*line));
            }
        }
        if problems.iter().any(Problem::is_error) {
            return Err(Refusal(problems));
        }
        Ok(Import { project, warnings: [self.warnings, problems].concat() })
    }
}
