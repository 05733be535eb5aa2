//! From a project to programs that run.

mod bind;
mod compile;
mod constants;
mod key_scopes;
mod key_uses;
mod scopes;
mod typing;
mod users;

use std::collections::BTreeSet;
use std::sync::Arc;

use arbitree_agent::script::ScriptLanguage;
use arbitree_agent::types::{Interface, Type};
use arbitree_agent::{Compiled, Leaf, Query};
use indexmap::IndexMap;

use crate::check::{self, Findings, Library, NodeRef};
use crate::document::{Document, Id, Node};
use crate::folder::Reader;
use crate::kinds::Kind;
use crate::problem::Problem;
use crate::project::Project;
use crate::settings::{FOR_SECONDS, RELEASE_SECONDS};

/// A leaf that the host program wrote in Rust.
#[derive(Clone)]
pub struct Native {
    pub kind: Kind,
    pub help: String,
    pub leaf: Arc<dyn Leaf>,
}

/// Native leaves by the name that `native` gives.
pub type Natives = IndexMap<String, Native>;

/// Where leaves get their logic.
#[derive(Clone, Copy)]
pub struct Environment<'a> {
    pub natives: &'a Natives,
    /// A native leaf that is not among them is an error, and does not get its stand-in.
    pub needs_natives: bool,
    pub language: Option<&'a dyn ScriptLanguage>,
    /// What the world offers to scripts.
    pub queries: &'static [Query],
    pub interface: &'a Interface,
}

/// The node of a document that a node of a program stands for.
#[derive(Clone, Debug)]
pub struct Source {
    /// The graph file, from the main graph's folder.
    pub file: String,
    pub node: Arc<Node>,
}

/// One root, compiled.
#[derive(Clone)]
pub struct Plan {
    pub compiled: Arc<Compiled>,
    /// One for each node of the program.
    pub sources: Vec<Source>,
}

#[derive(Clone)]
pub struct Build {
    /// One for each of [`Document::roots`]; none if there is an error.
    pub plans: Vec<Plan>,
    /// The subtree files, by path.
    pub documents: IndexMap<String, Arc<Document>>,
    pub problems: Vec<Problem>,
    /// The files that were read only for drafts and for the logic of disabled nodes.
    pub unused_files: BTreeSet<String>,
    /// The types of the commands that its scripts write out.
    pub commands: Vec<Type>,
    pub has_scripts: bool,
    /// The ids of the native leaves whose stand-ins run.
    pub stand_ins: Vec<Id>,
    /// The id of a node that counts seconds or reads `ctx.time`, if any does. A native leaf may do so unnoticed.
    pub user_of_time: Option<Id>,
}

/// Checks and compiles a graph, with its leaves.
pub fn build(project: &Project, reader: &mut Reader<'_>, environment: Environment<'_>) -> Build {
    let library = Library::load(project, reader);
    let mut findings = check::check(&library);
    let bound = bind::bind(&mut findings, reader, environment);
    check::advice::advise(&mut findings, &bound.answers);
    let typing::Found { commands, keys, readers_of_time, events } =
        typing::check(&mut findings, &bound.scripts, reader, environment.interface);
    let keys = key_uses::with_those_of_nodes(&findings, keys);
    key_scopes::check(&mut findings, &keys);
    key_uses::check_items(&mut findings, &keys);
    check::events::check(&mut findings, &events, environment.interface);
    check::best_of::check_types(&mut findings, environment.interface);
    check::team::check_field(&mut findings, environment.interface);
    let live = library.reached(|node| !node.disabled);
    let uses_time = |at: &NodeRef| {
        let node = library.node(*at);
        let counts_seconds = node.kind.setting("seconds").is_some() && node.settings.contains_key("seconds");
        let has_times = node.has(FOR_SECONDS)
            || node.has(RELEASE_SECONDS)
            || node.all_transitions().any(|(_, it)| it.after.is_some());
        live[*at]
            && (has_times || (node.native.is_none() && (counts_seconds || readers_of_time.contains(at))))
    };
    let user_of_time = library.node_refs().find(uses_time).map(|at| library.id(at).clone());
    let stand_ins = bound.stand_ins.iter().map(|at| library.id(*at).clone()).collect();
    let mut built = finish(findings, &|at| bound.leaves.get(&at).cloned());
    built.unused_files.extend(bound.unused_files);
    Build { commands, stand_ins, user_of_time, has_scripts: !bound.scripts.is_empty(), ..built }
}

/// Checks and compiles a graph with stubs for all leaves, as for generating code from it.
pub fn plan(project: &Project, reader: &mut Reader<'_>) -> Build {
    let library = Library::load(project, reader);
    let mut findings = check::check(&library);
    check::advice::advise(&mut findings, &Default::default());
    finish(findings, &|_| None)
}

/// The project with the defaults of declared parameters written into its nodes.
pub fn with_default_params(project: &Project) -> Project {
    Library::load(project, &mut Reader::new(&project.folder)).files.swap_remove(0)
}

fn finish(mut findings: Findings<'_>, leaf_of: &dyn Fn(NodeRef) -> Option<Arc<dyn Leaf>>) -> Build {
    let library = findings.library;
    let mut plans = Vec::new();
    if !findings.problems.iter().any(Problem::is_error) && library.files[0].unread.is_empty() {
        for root in library.roots() {
            match compile::compile(library, root, leaf_of) {
                Some(plan) => plans.push(plan),
                None => {
                    let message = "with its subtrees expanded, the graph is past the limit on size or depth";
                    findings.error(root, "type", message, "use fewer or smaller subtrees, or shorter ids");
                    plans.clear();
                    break;
                }
            }
        }
    }
    let used = BTreeSet::from_iter(findings.node_refs().into_iter().map(|at| at.file));
    let unused = (1..library.files.len()).filter(|file| !used.contains(file));
    let unused_files = BTreeSet::from_iter(unused.map(|file| library.files[file].name.clone()));

    let mut problems = findings.problems;
    problems.extend(plans.iter().flat_map(constants::misfits));
    for file in &library.files {
        file.add_lines(&mut problems);
    }
    let documents =
        library.files[1..].iter().map(|file| (file.name.clone(), file.document.clone())).collect();
    Build {
        plans,
        documents,
        problems,
        unused_files,
        commands: Vec::new(),
        has_scripts: false,
        stand_ins: Vec::new(),
        user_of_time: None,
    }
}
