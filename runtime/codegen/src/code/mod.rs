//! Exporting a graph as source code that needs no heap, no parser and no library.
//!
//! Each language prints the same rules, and adds its own declarations and helpers from a template.

mod c;
mod rust;
mod template;

use arbitree_agent::script::ScriptLanguage;
use arbitree_graph::Project;
use arbitree_graph::internal::refusal::Refusal;

use crate::interface::Interface;
use crate::options::Options;
use crate::output::{Export, sealed};
use crate::rules::Rules;

/// A `no_std` crate.
pub fn rust(project: &Project, language: &dyn ScriptLanguage, options: &Options) -> Result<Export, Refusal> {
    let interface = Interface::of(project, language, options)?;
    let rules = Rules::of(&interface);
    let name = interface.name.replace('_', "-");
    let manifest = format!("[package]\nname = \"{name}-graph\"\nversion = \"0.1.0\"\nedition = \"2021\"\n");
    let root = "#![no_std]\n\n#[rustfmt::skip]\nmod graph;\n\npub use graph::*;\n";
    let supply = interface.methods().map(|(leaf, call)| rust::signature(leaf, call));
    Ok(Export {
        generated: vec![("src/graph.rs".into(), sealed(&rust::module(&interface, &rules)))],
        starters: vec![("Cargo.toml".into(), manifest), ("src/lib.rs".into(), root.into())],
        functions: interface.methods().map(|(leaf, call)| format!("{}_{}", leaf.name, call.name())).collect(),
        report: report(
            "the trait `Leaves`, with the types `World` and `Command`",
            supply,
            &interface,
            &rules,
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
    let (rules, name) = (Rules::of(&interface), &interface.name);
    let code = c::Code::new(&interface, &rules);
    let supply = interface.methods().map(|(leaf, call)| code.signature(leaf, call));
    Ok(Export {
        generated: vec![
            (format!("{name}.h"), sealed(&code.header())),
            (format!("{name}.c"), sealed(&code.source())),
        ],
        starters: Vec::new(),
        functions: interface
            .methods()
            .map(|(leaf, call)| format!("{name}_{}_{}", leaf.name, call.name()))
            .collect(),
        report: report(&format!("`struct {name}_world`, and the leaves"), supply, &interface, &rules),
    })
}

fn report(
    what: &str,
    functions: impl Iterator<Item = String>,
    interface: &Interface,
    rules: &Rules,
) -> String {
    const CONTEXT_BYTES: usize = 64;
    let layer = interface.keys.values().map(|key| key.holds.bytes().0 + 1).sum::<usize>().next_multiple_of(8);
    let layers = if rules.module.needs().contains("begin") { rules.layers + 1 } else { 1 };
    let nodes: usize =
        rules.module.fields.values().map(|field| field.holds.bytes()).map(|(size, count)| size * count).sum();
    format!(
        "You supply {what}:\n{}The state takes about {} bytes, plus room for {} of your commands.\n{}",
        String::from_iter(functions.map(|function| format!("  {function}\n"))),
        (CONTEXT_BYTES + layer * layers + nodes).next_multiple_of(8),
        interface.commands,
        interface.other_roles,
    )
}
