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
            has_hidden_keys: named.contains(&None)
                || nodes().any(|node| matches!(node.logic, Logic::Native(_))),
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
