//! A graph and the subtree files that it uses, with the links between them resolved.

use crate::settings::{FILE, ROOT};
use std::collections::HashMap;
use std::sync::Arc;

use arbitree_agent::script::{folder_of, join_path};

use super::PerNode;
use crate::document::{Document, Id, Link, Node};
use crate::folder::{Folder, Reader};
use crate::kinds::Kind;
use crate::problem::Problem;
use crate::project::{OpenError, Project};

/// A node, by its file and its position there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct NodeRef {
    pub(crate) file: usize,
    pub(crate) node: usize,
}

pub(crate) struct Library {
    /// The main graph comes first.
    pub(crate) files: Vec<Project>,
    ids: Vec<Vec<Id>>,
    /// Looked up once, as every check walks them. `None` for one that does not exist.
    children: PerNode<Vec<Option<NodeRef>>>,
    /// A path's file, or why it has none.
    by_path: HashMap<String, Result<usize, LoadError>>,
    /// What kept subtree files from being read.
    pub(crate) problems: Vec<Problem>,
}

/// Why a subtree's file cannot be used.
#[derive(Debug, thiserror::Error)]
pub(crate) enum LoadError {
    #[error("the graph is past the limit of 1,000 subtree files")]
    TooManyFiles,
    #[error("it has errors")]
    HasErrors,
    #[error(transparent)]
    Read(#[from] crate::text::ReadError),
    #[error(transparent)]
    Open(#[from] OpenError),
}

impl Library {
    pub(crate) fn load(main: &Project, reader: &mut Reader<'_>) -> Self {
        let by_path = HashMap::from([(main.name.clone(), Ok(0))]);
        let mut library = Self {
            files: vec![main.clone()],
            ids: Vec::new(),
            children: PerNode::default(),
            by_path,
            problems: Vec::new(),
        };
        let mut file = 0;
        while let Some(document) = library.files.get(file).map(|project| project.document.clone()) {
            library.ids.push(document.nodes.keys().cloned().collect());
            for node in 0..document.nodes.len() {
                if let Some(path) = library
                    .subtree_path(NodeRef { file, node })
                    .filter(|path| !library.by_path.contains_key(path))
                {
                    let loaded = library.load_file(&path, reader);
                    library.by_path.insert(path, loaded);
                }
            }
            file += 1;
        }
        library.children = PerNode::new(&library, |at| {
            library.node(at).children.iter().map(|child| library.find(at.file, &child.node)).collect()
        });
        library.fill_in_defaults(reader.folder());
        library
    }

    fn load_file(&mut self, path: &str, reader: &mut Reader<'_>) -> Result<usize, LoadError> {
        // Through a link to a parent folder, one file can go by endlessly many paths.
        const MOST_FILES: usize = 1_000;
        if self.files.len() > MOST_FILES {
            return Err(LoadError::TooManyFiles);
        }
        let text = reader.read(path)?;
        match Project::parse(path, text, Folder::default()) {
            Ok(project) => self.files.push(project),
            Err(OpenError::Broken { problems, .. }) => {
                self.problems.extend(problems);
                return Err(LoadError::HasErrors);
            }
            Err(error) => return Err(error.into()),
        }
        Ok(self.files.len() - 1)
    }

    pub(crate) fn document(&self, file: usize) -> &Document {
        &self.files[file].document
    }

    pub(crate) fn file_name(&self, at: NodeRef) -> &str {
        &self.files[at.file].name
    }

    pub(crate) fn folder(&self, at: NodeRef) -> &str {
        folder_of(self.file_name(at))
    }

    pub(crate) fn node(&self, at: NodeRef) -> &Arc<Node> {
        &self.document(at.file).nodes[at.node]
    }

    pub(crate) fn id(&self, at: NodeRef) -> &Id {
        &self.ids[at.file][at.node]
    }

    pub(crate) fn find(&self, file: usize, id: &str) -> Option<NodeRef> {
        self.document(file).nodes.get_index_of(id).map(|node| NodeRef { file, node })
    }

    pub(crate) fn node_refs(&self) -> impl Iterator<Item = NodeRef> {
        (0..self.files.len())
            .flat_map(|file| (0..self.document(file).nodes.len()).map(move |node| NodeRef { file, node }))
    }

    pub(crate) fn roots(&self) -> impl Iterator<Item = NodeRef> {
        self.document(0).roots().filter_map(|id| self.find(0, id))
    }

    fn subtree_path(&self, at: NodeRef) -> Option<String> {
        let node = self.node(at);
        node.get(FILE).filter(|_| node.kind == Kind::Subtree).map(|path| join_path(self.folder(at), path))
    }

    /// The file in which a subtree's root is, or why it cannot be had.
    pub(crate) fn subtree_file(&self, at: NodeRef) -> Result<usize, &LoadError> {
        match self.subtree_path(at).and_then(|path| self.by_path.get(&path)) {
            Some(loaded) => loaded.as_ref().copied(),
            None => Ok(at.file),
        }
    }

    pub(crate) fn subtree_root(&self, at: NodeRef) -> Option<NodeRef> {
        let node = self.node(at);
        let file = self.subtree_file(at).ok().filter(|_| node.kind == Kind::Subtree)?;
        let file_root = || self.document(file).root.as_deref().filter(|_| node.has(FILE));
        self.find(file, node.get(ROOT).or_else(file_root)?)
    }

    /// Each branch that a use of a subtree replaces, with the node that runs in its place.
    pub(crate) fn replacements(&self, at: NodeRef) -> impl Iterator<Item = (NodeRef, NodeRef)> {
        self.node(at).replacements().filter_map(move |(branch, by)| {
            self.find(self.subtree_file(at).ok()?, branch).zip(self.find(at.file, by))
        })
    }

    /// Where a link of the node at `at` leads, given the `id` that it names.
    pub(crate) fn target(&self, at: NodeRef, link: Link, id: &str) -> Option<NodeRef> {
        match link {
            Link::Child(position) => self.children[at][position],
            _ => self.find(at.file, id),
        }
    }

    /// A node's children, or a subtree's root.
    pub(crate) fn below(&self, at: NodeRef) -> impl Iterator<Item = NodeRef> {
        self.children[at].iter().flatten().copied().chain(self.subtree_root(at))
    }

    /// The nodes that the roots reach through nodes that `enter` allows.
    pub(crate) fn reached(&self, enter: impl Fn(&Node) -> bool) -> PerNode<bool> {
        let mut reached = PerNode::new(self, |_| false);
        let mut waiting: Vec<NodeRef> = self.roots().collect();
        while let Some(at) = waiting.pop() {
            if enter(self.node(at)) && !std::mem::replace(&mut reached[at], true) {
                waiting.extend(self.node(at).links().filter_map(|(link, id)| self.target(at, link, id)));
                waiting.extend(self.subtree_root(at));
            }
        }
        reached
    }
}
