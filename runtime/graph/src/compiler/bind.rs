//! Finding the logic of each leaf.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use arbitree_agent::script::{self, Code, Script, join_path};
use arbitree_agent::typing::Checkable;
use arbitree_agent::{Leaf, LeafError};

use super::Environment;
use crate::check::advice::KnownAnswers;
use crate::check::{Findings, NodeRef};
use crate::document::Logic;
use crate::folder::Reader;
use crate::kinds::Kind;
use crate::problem::{Problem, Severity, nearest};

#[derive(Default)]
pub(super) struct Bound {
    pub(super) leaves: HashMap<NodeRef, Arc<dyn Leaf>>,
    pub(super) answers: KnownAnswers,
    pub(super) scripts: Vec<BoundScript>,
    /// The live nodes whose native leaf this program lacks.
    pub(super) stand_ins: Vec<NodeRef>,
    /// The files that only drafts and disabled nodes name.
    pub(super) unused_files: BTreeSet<String>,
}

/// A leaf whose logic is a script or an expression.
pub(super) struct BoundScript {
    pub(super) at: NodeRef,
    /// It is neither a draft nor disabled.
    pub(super) is_live: bool,
    pub(super) source: Arc<dyn Checkable>,
}

/// A problem, before it is known how bad it is.
struct Flaw {
    message: String,
    fix: String,
    /// A line of a script, if it is not the node that is wrong.
    place: Option<(String, usize)>,
}

fn flaw(message: String, fix: impl Into<String>) -> Flaw {
    Flaw { message, fix: fix.into(), place: None }
}

struct Binder<'a, 'r> {
    reader: &'a mut Reader<'r>,
    environment: Environment<'a>,
    /// By folder and path, so that all nodes with one script share its compilation.
    scripts: HashMap<(String, String), Result<Script, LeafError>>,
}

pub(super) fn bind(
    findings: &mut Findings<'_>,
    reader: &mut Reader<'_>,
    environment: Environment<'_>,
) -> Bound {
    let library = findings.library;
    // Disabling a branch is a way to run without its broken script.
    let live = library.reached(|node| !node.disabled);
    let mut binder = Binder { reader, environment, scripts: HashMap::new() };
    let mut bound = Bound::default();
    let mut warned = HashSet::new();
    let (mut node_refs, mut read_for_live_nodes) = (findings.node_refs(), None);
    node_refs.sort_by_key(|at| !live[*at]);
    for at in node_refs {
        if !live[at] {
            read_for_live_nodes
                .get_or_insert_with(|| BTreeSet::from_iter(binder.reader.files.keys().cloned()));
        }
        let node = library.node(at);
        let Some(&required) = node.kind.spec().functions.first() else { continue };
        let folder = library.folder(at);
        let severity = if live[at] { Severity::Error } else { Severity::Warning };
        let native = node.native.as_ref().and_then(|name| {
            binder.native(name, node.kind).unwrap_or_else(|Flaw { message, fix, .. }| {
                findings.report(severity, at, "native", message, fix);
                None
            })
        });
        if node.native.is_some() && native.is_none() && live[at] {
            bound.stand_ins.push(at);
        }
        let leaf_of = |own: Arc<dyn Leaf>| match &native {
            Some(native) => native.clone(),
            None if node.native.is_some() => arbitree_agent::answers::noting(own),
            None => own,
        };
        if node.native.is_some() {
            bound.leaves.insert(at, leaf_of(Arc::new(node.stub())));
        }
        // A host checks stand-ins too, as the defaults of parameters are declared there.
        let (field, found) = match &node.logic {
            Logic::Stub => continue,
            _ if native.is_some() && environment.language.is_none() => continue,
            Logic::Script(path) => {
                ("script", binder.script(Code::File(&join_path(folder, path)), folder, node.kind))
            }
            Logic::Expr(body) => {
                let origin = format!("{}#{}", library.file_name(at), library.id(at));
                (
                    "expr",
                    binder.script(Code::Body { call: required, body, origin: &origin }, folder, node.kind),
                )
            }
        };
        match found {
            Ok(script) => {
                bound.leaves.insert(at, leaf_of(script.leaf.clone()));
                match node.kind {
                    // A native may answer otherwise than its stand-in.
                    _ if node.native.is_some() => {}
                    Kind::Behavior => bound.answers.add_behavior(at, &script),
                    Kind::Action => bound.answers.add_action(at, &script),
                    _ => {}
                }
                bound.scripts.push(BoundScript { at, is_live: live[at], source: script.source.clone() });
                let warnings =
                    script.warnings.iter().filter(|(warning, _)| warned.insert(warning.to_string()));
                let warnings = warnings.filter_map(|(warning, fix)| Problem::warning_in_script(warning, fix));
                findings.problems.extend(warnings.map(|warning| warning.on_node(library.id(at))));
            }
            Err(Flaw { message, fix, place: Some((file, line)) }) => {
                findings.problems.push(Problem {
                    severity,
                    ..Problem::error(&file, message, fix).at_line(line).on_node(library.id(at))
                });
            }
            Err(Flaw { message, fix, place: None }) => findings.report(severity, at, field, message, fix),
        }
    }
    if let Some(used) = read_for_live_nodes {
        bound.unused_files.extend(binder.reader.files.keys().filter(|path| !used.contains(*path)).cloned());
    }
    bound
}

impl Binder<'_, '_> {
    /// `None` if its stand-in is to run.
    fn native(&self, name: &str, kind: Kind) -> Result<Option<Arc<dyn Leaf>>, Flaw> {
        let natives = self.environment.natives;
        let is_misspelt = || crate::near_miss(name, natives.keys().map(String::as_str)).is_some();
        match natives.get(name) {
            None if let Some(leaf) = arbitree_btcpp::leaf(name) => Ok(Some(leaf)),
            Some(native) if native.kind == kind => Ok(Some(native.leaf.clone())),
            None if !self.environment.needs_natives && !is_misspelt() => Ok(None),
            Some(native) => Err(flaw(
                format!(
                    "the native leaf `{name}` is {}, not {}",
                    native.kind.with_article(),
                    kind.with_article()
                ),
                "change the node's type",
            )),
            None => Err(flaw(
                format!("this program has no native leaf `{name}`"),
                nearest(name, natives.keys().map(String::as_str)).map_or_else(
                    || "give the host a native of this name".into(),
                    |near| format!("did you mean `{near}`?"),
                ),
            )),
        }
    }

    fn script(&mut self, code: Code<'_>, folder: &str, kind: Kind) -> Result<Script, Flaw> {
        let Some(language) = self.environment.language else {
            return Err(flaw("this program runs no scripts".into(), "use a native leaf"));
        };
        let compile =
            |reader: &mut Reader<'_>| language.compile(code, folder, self.environment.queries, reader);
        let (name, script) = match code {
            Code::File(path) => {
                if let Err(cause) = self.reader.read(path) {
                    return Err(flaw(
                        format!("cannot read the script `{path}`: {cause}"),
                        "create it, or correct the path",
                    ));
                }
                let key = (folder.to_owned(), path.to_owned());
                (path, self.scripts.entry(key).or_insert_with(|| compile(self.reader)).clone())
            }
            Code::Body { .. } => ("the expression", compile(self.reader)),
        };
        let script = script.map_err(|error| match (error.place(), code) {
            (Some(place), Code::Body { origin, .. }) if &*place.file == origin => {
                flaw(format!("in `expr`: {}", error.message()), "correct the expression")
            }
            (place, _) => Flaw {
                place: place.map(|place| (place.file.to_string(), place.line.unwrap_or(1) as usize)),
                ..flaw(error.message().into(), "correct the script")
            },
        })?;
        check_functions(name, &script, kind)?;
        Ok(script)
    }
}

fn check_functions(path: &str, script: &Script, kind: Kind) -> Result<(), Flaw> {
    for (at, &call) in kind.spec().functions.iter().enumerate() {
        let (name, arguments) = (call.name(), script::arguments(call));
        let signature = format!("fn {name}({})", arguments.join(", "));
        let mut counts = script
            .functions
            .iter()
            .filter(|function| function.0 == name)
            .map(|function| function.1)
            .peekable();
        match counts.peek().copied() {
            None if at == 0 => {
                let near = nearest(name, script.functions.iter().map(|function| function.0.as_str()));
                let fix = near.map_or_else(
                    || format!("add `{signature}`"),
                    |near| format!("rename `{near}`, or add `{signature}`"),
                );
                return Err(flaw(
                    format!("`{path}` has no function `{name}`, which {} needs", kind.with_article()),
                    fix,
                ));
            }
            Some(count) if !counts.any(|count| count == arguments.len()) => {
                let message = format!(
                    "`{name}` in `{path}` takes {count} arguments, but is called with {}",
                    arguments.len()
                );
                return Err(flaw(message, format!("write `{signature}`")));
            }
            _ => {}
        }
    }
    Ok(())
}
