//! Exporting a graph as source code that needs no heap, no parser and no library.
//!
//! The rules are written once, by [`logic`], in a small subset of Rust that [`translate`] also turns
//! into C. Each language adds its own declarations and a few helpers from a template.

mod c;
mod interface;
mod logic;
mod names;
mod rust;
mod translate;

use arbitree_agent::script::ScriptLanguage;
use arbitree_graph::Project;

use crate::output::sealed;
use crate::{Export, Options, Refusal};
use interface::{Interface, Type};
use logic::Logic;

/// A `no_std` crate.
pub fn rust(project: &Project, language: &dyn ScriptLanguage, options: &Options) -> Result<Export, Refusal> {
    let interface = Interface::of(project, language, options)?;
    let logic = Logic::of(&interface, rust::value);
    let name = interface.name.replace('_', "-");
    let manifest = format!("[package]\nname = \"{name}-graph\"\nversion = \"0.1.0\"\nedition = \"2021\"\n");
    let root = "#![no_std]\n\n#[rustfmt::skip]\nmod graph;\n\npub use graph::*;\n";
    let supply = interface.methods().map(|(leaf, call)| rust::signature(leaf, call));
    Ok(Export {
        generated: vec![("src/graph.rs".into(), sealed(&rust::module(&interface, &logic)))],
        starters: vec![("Cargo.toml".into(), manifest), ("src/lib.rs".into(), root.into())],
        functions: interface.methods().map(|(leaf, call)| format!("{}_{}", leaf.name, call.name())).collect(),
        report: report(
            "the trait `Leaves`, with the types `World` and `Command`",
            supply,
            &interface,
            &logic,
        ),
    })
}

/// The code of that crate alone, as a build script needs it.
pub fn rust_module(
    project: &Project,
    language: &dyn ScriptLanguage,
    options: &Options,
) -> Result<String, Refusal> {
    rust(project, language, options)
        .map(|export| export.generated.into_iter().map(|(_, text)| text).collect())
}

/// A C99 header and source.
pub fn c(project: &Project, language: &dyn ScriptLanguage, options: &Options) -> Result<Export, Refusal> {
    let interface = Interface::of(project, language, options)?;
    c::check_texts(project, &interface)?;
    let (logic, name) = (Logic::of(&interface, c::value), &interface.name);
    let supply = interface.methods().map(|(leaf, call)| c::signature(leaf, call).replace('$', name));
    Ok(Export {
        generated: vec![
            (format!("{name}.h"), sealed(&c::header(&interface, &logic))),
            (format!("{name}.c"), sealed(&c::source(&interface, &logic))),
        ],
        starters: Vec::new(),
        functions: interface
            .methods()
            .map(|(leaf, call)| format!("{name}_{}_{}", leaf.name, call.name()))
            .collect(),
        report: report(&format!("`struct {name}_world`, and the leaves"), supply, &interface, &logic),
    })
}

fn report(
    what: &str,
    functions: impl Iterator<Item = String>,
    interface: &Interface,
    logic: &Logic,
) -> String {
    const CONTEXT_BYTES: usize = 64;
    let of_key = |key: &interface::Key| match key.holds {
        Type::Bool => 1,
        Type::Value => 16,
        _ => 8,
    };
    let layer = interface.keys.values().map(|key| of_key(key) + 1).sum::<usize>().next_multiple_of(8);
    let nodes: usize = logic.fields.values().map(|field| logic::bytes_of(field.holds)).sum();
    format!(
        "You supply {what}:\n{}The state takes about {} bytes, plus room for {} of your commands.\n{}",
        String::from_iter(functions.map(|function| format!("  {function}\n"))),
        (CONTEXT_BYTES + layer * (logic.layers + 1) + nodes).next_multiple_of(8),
        interface.commands,
        interface.other_roles,
    )
}

/// Replaces each `@name@` of a template. What is put in is not searched again, as it may be a user's text.
fn fill(template: &str, parts: &[(&str, String)]) -> String {
    let piece =
        |(place, piece): (usize, &str)| match parts.iter().find(|part| place % 2 == 1 && part.0 == piece) {
            Some((_, text)) => text.trim_end_matches('\n').to_owned(),
            None => piece.to_owned(),
        };
    template.replace('\r', "").split('@').enumerate().map(piece).collect()
}

/// One line for each item.
fn lines<T>(items: impl IntoIterator<Item = T>, line: impl Fn(T) -> String) -> String {
    items.into_iter().map(|item| line(item) + "\n").collect()
}

/// Indents lines by the braces at their ends.
fn indented(code: &str, mut depth: usize) -> String {
    let mut text = String::new();
    for line in code.lines().map(str::trim) {
        depth -= usize::from(line.starts_with('}'));
        if !line.is_empty() {
            text.extend(["    ".repeat(depth).as_str(), line]);
        }
        text.push('\n');
        depth += usize::from(line.ends_with('{') && !line.starts_with('/'));
    }
    text
}

/// The items of an array, several to a line.
fn table<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    let (mut text, mut width) = (String::new(), usize::MAX / 2);
    for item in items.into_iter().map(|item| item.to_string()) {
        if width + item.len() > 100 {
            text += "\n   ";
            width = 0;
        }
        width += item.len() + 2;
        text += &format!(" {item},");
    }
    text + "\n "
}
