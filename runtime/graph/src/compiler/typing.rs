//! The type check of a graph: each script for each node that uses it, and the parameters of nodes.
//! All that it finds are warnings.

use crate::settings::STUB_OUTPUTS;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;
use std::sync::Arc;

use arbitree_agent::Text;
use arbitree_agent::script::join_path;
use arbitree_agent::types::{ExtraFields, Field, Interface, Type};
use arbitree_agent::typing::{Checked, Finding, FindingKind, Setting, Site};

use super::bind::BoundScript;
use super::key_uses::KeyUse;
use super::users::Users;
use crate::check::events::EventsOfScripts;
use crate::check::{Findings, Library, NodeRef};
use crate::document::{Logic, to_value};
use crate::folder::Reader;
use crate::params::{self, Declaration};
use crate::problem::{Problem, choose_from, nearest};

/// The rest are left out, since each may take a search of the graph.
const MOST_FINDINGS: usize = 1_000;

/// What the scripts do.
#[derive(Default)]
pub(super) struct Found {
    /// The types of the commands that they write out.
    pub(super) commands: Vec<Type>,
    pub(super) keys: Vec<KeyUse>,
    pub(super) readers_of_time: HashSet<NodeRef>,
    pub(super) events: EventsOfScripts,
}

pub(super) fn check(
    findings: &mut Findings<'_>,
    scripts: &[BoundScript],
    reader: &Reader<'_>,
    interface: &Interface,
) -> Found {
    let library = findings.library;
    if scripts.is_empty() && library.node_refs().all(|at| library.node(at).declared_params.is_empty()) {
        return Default::default();
    }
    let mut typing = Typing {
        findings,
        interface,
        users: Users::new(library),
        items: crate::check::best_of::keys(library, interface),
        of_subtrees: HashMap::new(),
        reported: HashMap::new(),
    };
    typing.check_subtrees();
    let leaves = typing.check_scripts(scripts, reader);
    typing.report(&leaves);
    let mut seen = HashSet::new();
    let distinct = leaves.iter().filter(|leaf| leaf.is_live && seen.insert(Rc::as_ptr(&leaf.checked)));
    let keys = leaves.iter().flat_map(|leaf| {
        let (read, written) = (leaf.checked.keys_read.iter(), leaf.checked.keys_written.iter());
        let both = read.map(|key| (key, false)).chain(written.map(|key| (key, true)));
        both.map(|(key, writes)| KeyUse { at: leaf.at, key: key.clone(), writes })
    });
    let events = |of: fn(&Checked) -> &BTreeSet<Option<Text>>| {
        let live = leaves.iter().filter(|leaf| leaf.is_live);
        live.flat_map(|leaf| of(&leaf.checked).iter().map(|name| (leaf.at, name.clone()))).collect()
    };
    Found {
        events: EventsOfScripts {
            read: events(|it| &it.events_read),
            raised: events(|it| &it.events_raised),
        },
        commands: distinct.flat_map(|leaf| leaf.checked.commands.clone()).collect(),
        keys: keys.collect(),
        readers_of_time: leaves.iter().filter(|leaf| leaf.checked.reads_time).map(|leaf| leaf.at).collect(),
    }
}

struct CheckedLeaf {
    at: NodeRef,
    is_live: bool,
    declared: Rc<[Field]>,
    checked: Rc<Checked>,
}

struct Typing<'a, 'l> {
    findings: &'a mut Findings<'l>,
    interface: &'a Interface,
    users: Users<'l>,
    /// The keys that `best_of` nodes put their items into.
    items: Vec<(NodeRef, Field)>,
    /// The parameters that each root declares.
    of_subtrees: HashMap<NodeRef, Rc<[Field]>>,
    /// Which of the problems each finding in a script has become.
    reported: HashMap<(Site, String), usize>,
}

impl Typing<'_, '_> {
    /// `file` is the script that has the declarations, unless the node does.
    fn read(&mut self, declarations: &[Declaration], at: NodeRef, file: Option<&str>) -> Rc<[Field]> {
        let fields = declarations.iter().map(|declaration| {
            declaration.read(self.interface).unwrap_or_else(|error| {
                let message = format!("in the declaration of `{}`: {}", declaration.name, error.message);
                match file.zip(declaration.line) {
                    Some((file, line)) => {
                        let problem = Problem::warning(file, message, error.fix).at_line(line);
                        self.findings.problems.push(problem.on_node(self.findings.library.id(at)));
                    }
                    None => self.findings.warning(
                        at,
                        &format!("declared_params/{}", declaration.name),
                        message,
                        error.fix,
                    ),
                }
                Field::new(declaration.name.clone(), Type::Any)
            })
        });
        fields.collect()
    }

    fn check_values(&mut self, at: NodeRef, declared: &[Field]) {
        for field in declared {
            let value = self
                .findings
                .library
                .node(at)
                .params
                .get(&*field.name)
                .filter(|value| !super::scopes::has_reference(value));
            if let Some(mismatch) =
                value.and_then(|value| field.holds.mismatch(&to_value(value), ExtraFields::Refused))
            {
                let message = format!("the parameter `{}{}` {}", field.name, mismatch.path, mismatch.cause);
                self.findings.warning(
                    at,
                    &format!("params/{}", field.name),
                    message,
                    "correct the value, or its declaration",
                );
            }
        }
    }

    fn check_subtrees(&mut self) {
        let (library, node_refs) = (self.findings.library, self.findings.node_refs());
        for &root in node_refs.iter().filter(|at| !library.node(**at).declared_params.is_empty()) {
            let declared = self.read(&params::of_subtree(library.node(root)), root, None);
            self.of_subtrees.insert(root, declared);
        }
        for at in node_refs {
            let Some(declared) =
                library.subtree_root(at).and_then(|root| self.of_subtrees.get(&root)).cloned()
            else {
                continue;
            };
            self.check_values(at, &declared);
            let (given, names) =
                (&library.node(at).params, Vec::from_iter(declared.iter().map(|field| &*field.name)));
            for name in given.keys().filter(|name| !names.contains(&name.as_str())) {
                self.findings.warning(
                    at,
                    &format!("params/{name}"),
                    format!("the subtree declares no parameter `{name}`"),
                    choose_from(name, &names),
                );
            }
            for field in declared
                .iter()
                .filter(|field| !field.holds.may_be_unit() && !given.contains_key(&*field.name))
            {
                let message =
                    format!("the node lacks the parameter `{}`, which its subtree declares", field.name);
                self.findings.warning(at, "params", message, "add it to the node, or give it a default");
            }
        }
    }

    /// The keys whose types are known to the nodes under a root.
    fn keys_under(&self, root: Option<NodeRef>) -> Rc<[Field]> {
        let library = self.findings.library;
        let declared = root
            .and_then(|root| self.of_subtrees.get(&root))
            .into_iter()
            .flat_map(|declared| declared.iter().cloned());
        let is_top = root
            .is_some_and(|root| !self.users.is_subtree_root(root) && library.roots().any(|top| top == root));
        let mut keys = Vec::from_iter(declared.chain(library.document(0).keys_seen(is_top)));
        let is_seen =
            |(at, key): &&(NodeRef, Field)| key.name.starts_with('@') || self.users.scope_root(*at) == root;
        let items = Vec::from_iter(self.items.iter().filter(is_seen).map(|(_, key)| key));
        for key in &items {
            let is_agreed = items.iter().all(|other| other.name != key.name || other.holds == key.holds);
            if is_agreed && keys.iter().all(|known| known.name != key.name || known.holds == Type::Any) {
                keys.insert(0, Field::clone(key));
            }
        }
        keys.into()
    }

    fn check_scripts(&mut self, scripts: &[BoundScript], reader: &Reader<'_>) -> Vec<CheckedLeaf> {
        let library = self.findings.library;
        let (mut declarations, mut keys) = (HashMap::new(), HashMap::new());
        // Nodes that give a script the same types share one check of it.
        let mut checks: HashMap<_, Rc<Checked>> = HashMap::new();
        let check = |BoundScript { at, is_live, source }: &BoundScript| {
            let (at, node) = (*at, library.node(*at));
            let declared: Rc<[Field]> = match &node.logic {
                Logic::Script(path) => Rc::clone(
                    declarations.entry(join_path(library.folder(at), path)).or_insert_with_key(|path| {
                        self.read(
                            &params::of_script(reader.files.get(path).map_or("", |text| text)),
                            at,
                            Some(path),
                        )
                    }),
                ),
                _ => Rc::default(),
            };
            self.check_values(at, &declared);
            let (params, root) = (params::typed(&node.params, &declared), self.users.scope_root(at));
            let keys: &Rc<[Field]> = keys.entry(root).or_insert_with(|| self.keys_under(root));
            let setting = Setting {
                interface: self.interface,
                calls: node.kind.spec().functions,
                params: &params,
                keys,
            };
            let types = Vec::from_iter(
                params.iter().map(|param| format!("{} {} {:?}", param.name, param.holds, param.default)),
            );
            let checked = checks
                .entry((Arc::as_ptr(source).addr(), node.kind, root, types))
                .or_insert_with(|| source.check(&setting).into());
            CheckedLeaf { at, is_live: *is_live, declared, checked: checked.clone() }
        };
        scripts.iter().map(check).collect()
    }

    fn report(&mut self, leaves: &[CheckedLeaf]) {
        let (library, first) = (self.findings.library, self.findings.problems.len());
        let (mut known_keys, mut testers) = (None, HashMap::<Text, HashSet<NodeRef>>::new());
        let mut searches = 0..MOST_FINDINGS;
        for leaf in leaves {
            let mut unread = unread_params(library, leaf);
            for finding in &leaf.checked.findings {
                if self.findings.problems.len() >= first + MOST_FINDINGS {
                    return;
                }
                let (subject, names) = (
                    &finding.subject,
                    Vec::from_iter(finding.candidates.iter().map(|candidate| &*candidate.name)),
                );
                let fix = match finding.kind {
                    FindingKind::Wrong
                        if finding.fix.is_empty() || nearest(subject, names.iter().copied()).is_some() =>
                    {
                        choose_from(subject, &names)
                    }
                    FindingKind::Wrong if !names.is_empty() && names.len() <= 12 => {
                        format!("{}; or {}", choose_from(subject, &names), finding.fix)
                    }
                    FindingKind::Wrong => finding.fix.clone(),
                    _ if !leaf.is_live => continue,
                    FindingKind::MissingParam => match nearest(subject, unread.iter().copied()) {
                        Some(near) => {
                            unread.retain(|name| *name != near);
                            format!(
                                "the node has `{near}`, which is never read; correct one of the two names"
                            )
                        }
                        None => finding.fix.clone(),
                    },
                    FindingKind::MayBeUnit => {
                        let tests = |leaf: &&CheckedLeaf| leaf.checked.tests(subject);
                        let branches = testers.entry(subject.clone()).or_insert_with(|| {
                            self.users.with_users(leaves.iter().filter(tests).map(|leaf| leaf.at))
                        });
                        if !branches.is_empty()
                            && (searches.next().is_none() || self.users.runs_after(leaf.at, branches))
                        {
                            continue;
                        }
                        finding.fix.clone()
                    }
                    // A host may set any key, so only a near miss is reported.
                    FindingKind::UnknownKey => {
                        let subject = subject.trim_start_matches('@');
                        let known: &BTreeSet<&str> =
                            known_keys.get_or_insert_with(|| keys_in_use(library, leaves));
                        match (!known.contains(subject)).then(|| {
                            searches.next().and_then(|_| crate::near_miss(subject, known.iter().copied()))
                        }) {
                            Some(Some(near)) => format!("did you mean `{near}`?"),
                            _ => continue,
                        }
                    }
                };
                self.report_finding(leaf.at, finding, fix);
            }
            // A native may read what its stand-in does not.
            for name in unread.into_iter().filter(|_| library.node(leaf.at).native.is_none()) {
                let message = format!("the parameter `{name}` is never read");
                self.findings.warning(
                    leaf.at,
                    &format!("params/{name}"),
                    message,
                    format!("remove it, or read it as `ctx.params.{name}`"),
                );
            }
        }
    }

    fn report_finding(&mut self, at: NodeRef, finding: &Finding, fix: String) {
        let (library, problems, site) = (self.findings.library, &mut self.findings.problems, &finding.site);
        let (id, file) = (library.id(at), library.file_name(at));
        if finding.kind != FindingKind::MissingParam {
            let index =
                *self.reported.entry((site.clone(), finding.message.clone())).or_insert(problems.len());
            if let Some(problem) = problems.get_mut(index) {
                return problem.other_nodes.push(id.clone());
            }
        }
        let problem = Problem::warning(&site.file, &finding.message, fix).on_node(id);
        problems.push(match &library.node(at).logic {
            Logic::Expr(body) if *site.file == format!("{file}#{id}") => {
                let before: usize = body
                    .split_inclusive('\n')
                    .take(site.line as usize - 1)
                    .map(|line| line.chars().count())
                    .sum();
                Problem { file: file.into(), ..problem }.in_expr(before + site.column as usize - 1)
            }
            _ => Problem { column: Some(site.column as usize), ..problem.at_line(site.line as usize) },
        });
    }
}

/// An imported node keeps every port of its element, so that it can be written back.
fn unread_params<'a>(library: &'a Library, leaf: &CheckedLeaf) -> Vec<&'a str> {
    let node = library.node(leaf.at);
    let Some(read) = leaf.checked.params_read.as_ref().filter(|_| leaf.is_live && node.xml.is_none()) else {
        return Vec::new();
    };
    let has_default =
        |name: &str| leaf.declared.iter().any(|field| &*field.name == name && field.default.is_some());
    node.params
        .keys()
        .map(String::as_str)
        .filter(|name| !read.contains(*name) && !has_default(name))
        .collect()
}

fn keys_in_use<'a>(library: &'a Library, leaves: &'a [CheckedLeaf]) -> BTreeSet<&'a str> {
    let of_files = library.files.iter().flat_map(|file| file.document.blackboard.keys()).map(String::as_str);
    let of_nodes = library.node_refs().flat_map(|at| {
        let node = library.node(at);
        let passed = node
            .params
            .keys()
            .filter(|_| node.kind == crate::Kind::Subtree)
            .chain(node.declared_params.keys());
        let outputs = node.get(STUB_OUTPUTS).into_iter().flat_map(|outputs| outputs.keys());
        let outputs =
            outputs.map(|name| node.params.get(name).and_then(crate::document::board_key).unwrap_or(name));
        passed.map(String::as_str).chain(node.written_keys()).chain(outputs)
    });
    of_files
        .chain(of_nodes)
        .chain(leaves.iter().flat_map(|leaf| &leaf.checked.keys_written).map(|key| &**key))
        .map(|key| key.trim_start_matches('@'))
        .collect()
}

impl crate::Document {
    /// The root's keys with their types, by each name that reads them from the root's scope or from another.
    pub fn keys_seen(&self, is_in_root: bool) -> Vec<Field> {
        let untyped =
            self.blackboard.iter().map(|(key, first)| params::of_value(key.trim_start_matches('@'), first));
        let of_root = Vec::from_iter(self.typed_keys().into_iter().chain(untyped));
        let marked = of_root.iter().map(|key| Field { name: format!("@{}", key.name).into(), ..key.clone() });
        of_root.iter().filter(|_| is_in_root).cloned().chain(marked).collect()
    }
}
