//! Finds misspelled names around a scripted world, which a script would silently read as `()`.
//!
//! Such a world declares nothing, so a name counts as misspelled if it stands nowhere else.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use arbitree_agent::Text;
use arbitree_agent::internal::script::{Outline, Snippet};
use arbitree_agent::script::ScriptLanguage;
use arbitree_graph::internal::nearest;
use arbitree_graph::{Document, Id, Json, Logic, Problem, Project};
use indexmap::IndexMap;

const MOST_REPORTED: usize = 20;

/// A script, or the expression of a node.
struct Code<'a> {
    file: &'a str,
    node: Option<&'a Id>,
    outline: Outline,
}

pub(crate) struct Spelling<'a> {
    project: &'a Project,
    code: Vec<Code<'a>>,
    /// The parameters that the world's script reads, unless it hands them on as a whole.
    params_read: Option<&'a [String]>,
}

impl<'a> Spelling<'a> {
    /// `subtrees` are the graphs among `files`.
    pub(crate) fn new(
        project: &'a Project,
        files: &'a BTreeMap<String, Text>,
        subtrees: &'a IndexMap<String, Arc<Document>>,
        language: &dyn ScriptLanguage,
        params_read: Option<&'a [String]>,
    ) -> Self {
        let graphs = [(&project.name, &project.document)].into_iter().chain(subtrees);
        let expressions = graphs.flat_map(|(file, document)| {
            document.nodes.iter().filter_map(move |(id, node)| match &node.logic {
                Logic::Expr(body) => Some((file, Some(id), Snippet::Body(body))),
                _ => None,
            })
        });
        let scripts = files.iter().filter(|(path, _)| !subtrees.contains_key(*path));
        let all = expressions.chain(scripts.map(|(path, text)| (path, None, Snippet::File(text))));
        let code = all.filter_map(|(file, node, snippet)| {
            Some(Code { file, node, outline: language.outline(snippet)? })
        });
        Self { project, code: code.collect(), params_read }
    }

    fn params(&self) -> impl Iterator<Item = (&'a String, &'a Json)> + use<'a> {
        self.project.document.world.iter().flat_map(|world| &world.params)
    }

    /// The world's parameters that its script does not read. If that cannot be told, those that no code
    /// names, unless as a node's own parameter.
    pub(crate) fn unread_params(&self) -> Vec<String> {
        let is_named = |key: &String| {
            self.code.iter().any(|Code { outline, .. }| {
                outline.names.contains(key)
                    || outline.texts.contains(key)
                    || outline.world_fields.iter().any(|(_, field)| field == key)
            })
        };
        let keys = self.params().map(|(key, _)| key);
        keys.filter(|key| !self.params_read.map_or_else(|| is_named(key), |read| read.contains(key)))
            .cloned()
            .collect()
    }

    /// Every name that an observation's field could have got.
    fn known_names(&self) -> BTreeSet<&str> {
        let names = self.code.iter().flat_map(|code| code.outline.names.iter().chain(&code.outline.texts));
        let mut known = BTreeSet::from_iter(names.map(String::as_str));
        let mut waiting = Vec::from_iter(self.params().map(|(key, value)| (Some(key), value)));
        while let Some((key, value)) = waiting.pop() {
            known.extend(key.map(String::as_str).into_iter().chain(value.as_str()));
            waiting.extend(value.as_array().into_iter().flatten().map(|item| (None, item)));
            waiting.extend(value.as_object().into_iter().flatten().map(|(key, entry)| (Some(key), entry)));
        }
        known
    }

    pub(crate) fn warnings(&self, unread_params: &[String]) -> Vec<Problem> {
        let known = self.known_names();
        let suggest = |near: Option<&str>, otherwise: &str| {
            near.map_or(otherwise.into(), |near| format!("did you mean `{near}`?"))
        };
        let fix = |name: &str| {
            suggest(nearest(name, known.iter().copied().filter(|other| *other != name)), "check its spelling")
        };
        let of_params = unread_params.iter().map(|key| {
            let fix = match self.params_read {
                Some(read) => {
                    suggest(nearest(key, read.iter().map(String::as_str)), "remove it, or read it in `init`")
                }
                None => fix(key),
            };
            Problem::warning(
                &self.project.name,
                format!("no script reads the world's parameter `{key}`"),
                fix,
            )
            .in_field(format!("world/params/{key}"))
        });
        let fields = self
            .code
            .iter()
            .flat_map(|code| code.outline.world_fields.iter().map(move |field| (code, field)));
        let of_fields =
            fields.filter(|(_, (_, name))| !known.contains(name.as_str())).map(|(code, (line, name))| {
                let problem = Problem::warning(
                    code.file,
                    format!("the world's script has no `{name}`, so it reads as ()"),
                    fix(name),
                );
                match code.node {
                    Some(id) => problem.on_node(id).in_field("expr"),
                    None => problem.at_line(*line as usize),
                }
            });
        of_params.chain(of_fields).take(MOST_REPORTED).collect()
    }
}
