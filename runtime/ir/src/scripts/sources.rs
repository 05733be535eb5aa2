//! The scripts of a graph's leaves. A stub gets one too, which gives its set result.

use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use arbitree_agent::builtins::ContextMethod;
use arbitree_agent::script::{Code, ScriptLanguage, TopLevel, folder_of, join_path};
use arbitree_agent::syntax::{Kind, Position, Program};
use arbitree_agent::types::{Field, Interface as Declared};
use arbitree_agent::{Call, LeafError, NodeIndex, Text};
use arbitree_graph::{Logic, Problem, Reader, params};

use crate::interface::Interface;

pub(super) struct Script {
    pub(super) program: Arc<Program>,
    /// Those of each file.
    pub(super) lines: Vec<Vec<String>>,
    /// Those of each file, or what one of them throws.
    pub(super) top_levels: Result<Vec<TopLevel>, LeafError>,
    origin: Origin,
}

#[derive(PartialEq)]
enum Origin {
    File,
    Expr,
    Stub,
}

/// A leaf of the document, with its instances and the script of each of its functions.
pub(super) struct ScriptedLeaf {
    pub(super) nodes: Vec<NodeIndex>,
    pub(super) calls: Vec<(Call, Rc<Script>)>,
    pub(super) declared: Vec<Field>,
}

impl Script {
    /// Moves a problem of the node to a place in the script.
    pub(super) fn place(&self, mut problem: Problem, file: usize, at: Position) -> Problem {
        let site = self.program.site(file, at);
        match self.origin {
            Origin::Stub => problem,
            Origin::Expr if file == self.program.main() => {
                let before =
                    self.lines[file].iter().take(site.line as usize - 1).map(|line| line.chars().count() + 1);
                problem.in_expr(before.sum::<usize>() + site.column as usize - 1)
            }
            _ => {
                (problem.file, problem.column) = (site.file.to_string(), Some(site.column as usize));
                problem.at_line(site.line as usize)
            }
        }
    }

    /// The keys that it names in calls of `set`.
    pub(super) fn keys_set(&self) -> Vec<Text> {
        let mut keys = Vec::new();
        for function in self.program.files.iter().flat_map(|file| &file.functions) {
            function.body.walk(&mut |part| {
                if let Kind::Method { name, arguments, .. } = &part.kind
                    && ContextMethod::named(&name.text) == Some(ContextMethod::Set)
                {
                    keys.extend(arguments.first().and_then(|key| key.as_text()).cloned());
                }
                true
            });
        }
        keys
    }
}

/// `None` if it has an error.
pub(super) fn claim(
    body: &str,
    language: &dyn ScriptLanguage,
    reader: &mut Reader<'_>,
) -> Option<Rc<Script>> {
    load(Code::Body { call: Call::Verify, body, origin: "rule" }, Origin::Stub, "", language, reader)
}

fn load(
    code: Code<'_>,
    origin: Origin,
    folder: &str,
    language: &dyn ScriptLanguage,
    reader: &mut Reader<'_>,
) -> Option<Rc<Script>> {
    let program = language.compile(code, folder, &[], reader).ok()?.syntax;
    let mut statements = program.files.iter().flat_map(|file| &file.top_level);
    let top_levels = if statements.next().is_some() {
        language.top_levels(code, folder, reader)
    } else {
        Ok(vec![TopLevel::default(); program.files.len()])
    };
    let text = |path: &str| match (reader.files.get(path), code) {
        (Some(text), _) => Vec::from_iter(text.lines().map(String::from)),
        (None, Code::Body { body, .. }) if origin == Origin::Expr => body.lines().map(String::from).collect(),
        _ => Vec::new(),
    };
    let lines = program.files.iter().map(|file| text(&file.path)).collect();
    Some(Rc::new(Script { program, lines, top_levels, origin }))
}

/// Leaves out native leaves, and scripts with errors, which the interface reports.
pub(super) fn read(
    interface: &Interface,
    groups: &[Vec<NodeIndex>],
    declared: &Declared,
    language: &dyn ScriptLanguage,
    reader: &mut Reader<'_>,
) -> Vec<ScriptedLeaf> {
    let mut files: HashMap<(String, &str), Option<Rc<Script>>> = HashMap::new();
    let leaf = |nodes: &Vec<NodeIndex>| {
        let (source, id) = (
            &interface.plan.sources[nodes[0] as usize],
            &interface.compiled().instances[nodes[0] as usize].id,
        );
        let (folder, origin, calls) =
            (folder_of(&source.file), format!("{}#{id}", source.file), source.node.kind.spec().functions);
        let mut load = |code: Code<'_>, origin: Origin| load(code, origin, folder, language, reader);
        let mut leaf = ScriptedLeaf { nodes: nodes.clone(), calls: Vec::new(), declared: Vec::new() };
        match &source.node.logic {
            _ if source.node.native.is_some() => return None,
            Logic::Script(path) => {
                let path = join_path(folder, path);
                let script = files
                    .entry((path.clone(), folder))
                    .or_insert_with(|| load(Code::File(&path), Origin::File))
                    .clone()?;
                let main = script.program.main();
                let has = |call: &&Call| {
                    script.program.files[main].functions.iter().any(|function| &*function.name == call.name())
                };
                leaf.calls = calls[..1]
                    .iter()
                    .chain(calls[1..].iter().filter(has))
                    .map(|&call| (call, script.clone()))
                    .collect();
                let declarations = params::of_script(&script.lines[main].join("\n"));
                leaf.declared = declarations.iter().filter_map(|each| each.read(declared).ok()).collect();
            }
            Logic::Expr(body) => leaf
                .calls
                .push((calls[0], load(Code::Body { call: calls[0], body, origin: &origin }, Origin::Expr)?)),
            Logic::Stub => {
                let stub = source.node.stub();
                for (call, body) in calls
                    .iter()
                    .filter_map(|&call| Some((call, super::stub::body(call, &stub, &source.node)?)))
                {
                    leaf.calls
                        .push((call, load(Code::Body { call, body: &body, origin: &origin }, Origin::Stub)?));
                }
            }
        }
        Some(leaf)
    };
    groups.iter().filter_map(leaf).collect()
}
