//! The nodes that can be added: built-in types, the project's scripts and subtrees, native leaves.

use arbitree_graph::settings::{FILE, ROOT};
use std::collections::BTreeSet;

use arbitree_graph::kinds::{Group, KINDS};
use arbitree_graph::{Id, Kind, Logic, Node};

use super::typing::first_values;
use crate::Editor;
use crate::state::{Groups, Script, Template};
use arbitree_agent::Call;
use arbitree_formats::xml::Tree;

pub const WORLD: &str = include_str!("templates/world.rhai");
pub const MODULE: &str = include_str!("templates/module.rhai");

/// Every template, under the title of its group.
pub fn all(editor: &Editor) -> Vec<(&'static str, Vec<Template>)> {
    let mut of_xml = templates_of_xml(editor);
    of_xml.retain(|(_, templates)| !templates.is_empty());
    if editor.edits_xml() {
        return of_xml;
    }
    let inventory = &editor.workspace.inventory;
    let scripts = inventory.scripts.iter().filter_map(|script| of_script(editor, script));
    let with_params = |mut template: Template| {
        template.node.params = first_values(&editor.declared_params(&template.node));
        template
    };
    let roots: BTreeSet<&Id> = editor.scene.subtree_roots.iter().take(200).collect();
    let local =
        roots.into_iter().map(|root| Template::subtree(root, ROOT, root, format!("An instance of {root}.")));
    let files = inventory.graphs.iter().map(|path| {
        Template::subtree(stem(path), FILE, path, format!("An instance of the graph in {path}."))
    });
    let natives = editor.registry.natives().iter().map(|(name, native)| {
        Template::new(name, Node { native: Some(name.clone()), ..Node::new(native.kind) }, &native.help)
    });
    let built_in = Group::ALL.map(|group| {
        let specs = KINDS.iter().filter(|spec| spec.group == group);
        (
            group.title(),
            specs.map(|spec| Template::new(spec.name, Node::with_defaults(spec.kind), spec.help)).collect(),
        )
    });
    let own = [
        ("Scripts", scripts.collect()),
        ("Subtrees", local.chain(files).map(with_params).collect()),
        ("Native leaves", natives.collect()),
    ];
    own.into_iter()
        .chain(of_xml)
        .chain(built_in)
        .filter(|(_, templates): &(_, Vec<Template>)| !templates.is_empty())
        .collect()
}

/// The other trees, and the node types.
fn templates_of_xml(editor: &Editor) -> Groups {
    let call = |tree: &Tree| {
        let mut node = Node::new(Kind::Subtree);
        node.set(ROOT, Some(&tree.top));
        Template::new(&tree.name, node, String::new())
    };
    let others =
        editor.xml.trees.iter().filter(|tree| editor.shown_tree().is_some_and(|shown| shown.top != tree.top));
    [("Trees", others.map(call).collect())]
        .into_iter()
        .chain(editor.xml.templates[usize::from(editor.is_format_3())].clone())
        .collect()
}

/// A node that uses the script, with its parameters filled in. `None` if it has no node's function.
pub fn of_script(editor: &Editor, script: &Script) -> Option<Template> {
    let mut template = Template::with_logic(
        stem(&script.path),
        script.kind?,
        Logic::Script(script.path.clone()),
        &script.summary,
    );
    template.node.params = first_values(&editor.read_declarations(&script.declared));
    for name in &script.params {
        template.node.params.entry(name).or_insert(0.into());
    }
    Some(template)
}

fn stem(path: &str) -> &str {
    let name = path.rsplit('/').next().unwrap_or(path);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

/// Whether it is a new script that nobody has typed in.
pub fn is_template(text: &str) -> bool {
    KINDS.iter().any(|spec| spec.kind.has_logic() && script_for(spec.kind) == text)
}

/// The text of a new script, by the function that its type requires. A type with a built-in rule has none.
pub fn script_for(kind: Kind) -> &'static str {
    match kind.spec().functions.first() {
        Some(Call::Command) => include_str!("templates/behavior.rhai"),
        Some(Call::Verify) => include_str!("templates/verifier.rhai"),
        Some(Call::Cost) => include_str!("templates/estimator.rhai"),
        Some(Call::Check) => include_str!("templates/condition.rhai"),
        Some(Call::Next) => include_str!("templates/control.rhai"),
        Some(Call::Tick) => include_str!("templates/action.rhai"),
        _ => "",
    }
}
