//! Slips of the pen in rules and tests, which would let them pass without checking anything.

use std::collections::BTreeSet;

use arbitree_agent::Status;
use arbitree_agent::syntax::{Expr, Kind as Syntax, Program};
use arbitree_agent::types::Type;
use arbitree_graph::{Json, Logic, choose_from, near_miss};

use crate::rules::Complaint;
use crate::setup::Setup;

/// The names that a graph's scripts and nodes use, going by their text.
pub struct Vocabulary {
    text: String,
    /// Those that the graph declares, or that a script writes or reads by a literal.
    pub keys: BTreeSet<String>,
    /// Those that follow `world.`.
    pub fields: BTreeSet<String>,
    /// Whether a leaf may read a key that no text names.
    pub has_hidden_keys: bool,
}

fn is_in_name(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// A key without its scope.
pub fn plain_key(key: &str) -> &str {
    key.rsplit('/').next().unwrap_or(key).trim_start_matches('@')
}

impl Vocabulary {
    pub fn of(setup: &Setup) -> Self {
        let nodes = || setup.plans.iter().flat_map(|plan| &plan.sources).map(|source| &source.node);
        let of_nodes = nodes().map(|node| {
            let body = if let Logic::Expr(body) = &node.logic { &**body } else { "" };
            format!("{body}\n{}{}", Json::from(node.params.clone()), Json::from(node.settings.clone()))
        });
        let text =
            Vec::from_iter(of_nodes.chain(setup.files.values().map(|text| text.to_string()))).join("\n");
        let literal = |rest: &str| {
            let (key, after) = rest.trim_start().strip_prefix('"')?.split_once('"')?;
            after.trim_start().starts_with([')', ',']).then(|| plain_key(key).to_owned())
        };
        let named = Vec::from_iter(
            ["ctx.get(", "ctx.set("].iter().flat_map(|call| text.split(call).skip(1)).map(literal),
        );
        let slots = setup.plans.iter().flat_map(|plan| &plan.compiled.slots);
        let declared = slots.filter_map(|slot| Some(plain_key(slot.name.as_ref()?).to_owned()));
        let field = |rest: &str| rest.split(|letter| !is_in_name(letter)).next().map(String::from);
        Self {
            has_hidden_keys: named.contains(&None) || nodes().any(|node| node.native.is_some()),
            keys: named.into_iter().flatten().chain(declared).collect(),
            fields: text.split("world.").skip(1).filter_map(field).collect(),
            text,
        }
    }

    pub fn has_key(&self, key: &str) -> bool {
        let key = plain_key(key);
        self.keys.contains(key)
            || ["", "@"].iter().any(|mark| self.text.contains(&format!("\"{mark}{key}\"")))
    }

    pub fn has_word(&self, word: &str) -> bool {
        self.text.split(|letter| !is_in_name(letter)).any(|own| own == word)
    }
}

/// A key or a field that neither the graph nor the `given` names have, and that is nearly one of theirs.
/// A host or a simulator may add any other.
pub(crate) fn misspelt_name(program: &Program, setup: &Setup, given: &[&str]) -> Option<Complaint> {
    let is_world = |part: &Expr| matches!(&part.kind, Syntax::Field { name, .. } if &*name.text == "world");
    let is_declared = |name: &str| matches!(&setup.interface.known.observation, Type::Record(it) if it.field(name).is_some());
    let (vocabulary, mut found) = (std::cell::LazyCell::new(|| Vocabulary::of(setup)), None);
    program.files[program.main()].functions.first()?.body.walk(&mut |part| {
        let (name, known, message) = match &part.kind {
            Syntax::Field { of, name, .. }
                if is_world(of) && !is_declared(&name.text) && !vocabulary.has_word(&name.text) =>
            {
                (&*name.text, &vocabulary.fields, "nothing else knows the field")
            }
            Syntax::Method { name, arguments, .. }
                if &*name.text == "get"
                    && let Some(key) =
                        arguments.first().and_then(Expr::as_text).filter(|key| !vocabulary.has_key(key)) =>
            {
                (plain_key(key), &vocabulary.keys, "nothing in the graph sets the key")
            }
            _ => return true,
        };
        let near = near_miss(name, known.iter().map(String::as_str).chain(given.iter().copied()));
        if let Some(near) = near.filter(|_| !given.contains(&name)) {
            found = Some((format!("{message} `{name}`"), format!("did you mean `{near}`?")));
        }
        true
    });
    found
}

/// Whether subtrees name the key in their own scopes, and nothing names it in the root's.
fn is_private(key: &str, setup: &Setup) -> bool {
    let (plain, marked) = (format!("\"{key}\""), format!("\"@{key}\""));
    let (mut is_named, mut scripts) = (false, BTreeSet::new());
    for plan in &setup.plans {
        let is_of_root = |scope| matches!(plan.compiled.resolve(scope, key), Err((0, _)));
        for (source, instance) in plan.sources.iter().zip(&plan.compiled.instances) {
            let mut text = format!("{:?}{:?}", source.node.params, source.node.settings);
            match &source.node.logic {
                Logic::Expr(body) => text += body,
                Logic::Script(path) => {
                    for (file, script) in setup.files.iter().filter(|(file, _)| file.ends_with(&**path)) {
                        scripts.insert(file);
                        text += script;
                    }
                }
                _ => {}
            }
            if !is_of_root(0) || text.contains(&marked) || text.contains(&plain) && is_of_root(instance.scope)
            {
                return false;
            }
            is_named |= text.contains(&plain);
        }
    }
    // Any node may have imported one of the other files.
    let mut imports =
        setup.files.iter().filter(|(file, _)| file.ends_with(".rhai") && !scripts.contains(file));
    is_named && imports.all(|(_, text)| !text.contains(&plain) && !text.contains(&marked))
}

/// A key that only subtrees have in their own scopes, or `active` of a node that is only ever asked.
pub(crate) fn out_of_sight(program: &Program, setup: &Setup, given: &[&str]) -> Option<Complaint> {
    let is_only_asked = |name: &str| {
        let mut uses = setup.plans.iter().flat_map(|plan| {
            let nodes =
                (0..).zip(&plan.compiled.instances).filter(|(_, it)| &*it.id == name || &*it.key == name);
            nodes.map(|(node, _)| plan.compiled.program().parent(node).is_none() && node > 0)
        });
        uses.next() == Some(true) && uses.all(|is_asked| is_asked)
    };
    let mut found = None;
    program.files[program.main()].functions.first()?.body.walk(&mut |part| {
        if let Syntax::Method { name, arguments, .. } | Syntax::Call { name, arguments, .. } = &part.kind
            && let [argument] = &arguments[..]
            && let Some(text) = argument.as_text()
        {
            match &*name.text {
                "get" if !given.contains(&&**text) && is_private(text, setup) => {
                    let fix = format!("let the subtree set `@{text}`, which is the root's");
                    found = Some((format!("only a subtree has the key `{text}`, in its own scope"), fix));
                }
                "active" if is_only_asked(text) => {
                    let fix = "name the option that it guards, or write out its test".into();
                    found = Some((format!("`{text}` is only asked, so it is never active"), fix));
                }
                _ => {}
            }
        }
        true
    });
    found
}

/// A status that there is none of, or a field of the observation without `ctx.world`.
pub(crate) fn slip(program: &Program) -> Option<Complaint> {
    let (statuses, mut declared, mut found) =
        (Status::ALL.map(Status::name), vec!["ctx".into(), "command".into()], None);
    let is_status = |part: &Expr| matches!(&part.kind, Syntax::Call { name, .. } if &*name.text == "status");
    program.files[program.main()].functions.first()?.body.walk(&mut |part| {
        match &part.kind {
            Syntax::Let { name, .. } => declared.push(name.clone()),
            Syntax::For { item, counter, .. } => declared.extend([item].into_iter().chain(counter).cloned()),
            Syntax::Closure { params, .. } => declared.extend(params.iter().cloned()),
            Syntax::Try { error, .. } => declared.extend(error.clone()),
            Syntax::Variable { module: None, name } if !declared.contains(name) => {
                let fix = format!("write a field of the observation as ctx.world.{name}");
                found = Some((format!("there is no variable `{name}`"), fix));
            }
            Syntax::Binary(_, left, right) if is_status(left) || is_status(right) => {
                let items = if let Syntax::Array(items) = &right.kind { &items[..] } else { &[] };
                let mut texts = [&**left, right].into_iter().chain(items).filter_map(Expr::as_text);
                if let Some(text) = texts.find(|text| !statuses.contains(&&***text)) {
                    found = Some((format!("`{text}` is no status"), choose_from(text, &statuses)));
                }
            }
            _ => {}
        }
        true
    });
    found
}
