//! Exporting a graph as source code that needs no heap, no parser and no library.
//!
//! Each language prints the same rules, and adds its own declarations and helpers from a template.

mod c;
mod c_scripts;
mod c_texts;
mod c_visitors;
mod rust;
mod rust_scripts;
mod template;

use arbitree_agent::script::ScriptLanguage;
use arbitree_agent::types::Type as Declared;
use arbitree_graph::Project;
use arbitree_graph::display::counted;
use arbitree_graph::refusal::Refusal;

use crate::lowered::Lowered;
use crate::options::Options;
use crate::output::{Export, sealed, sealed_starter};
use arbitree_ir::{Needs, Type};

/// A `no_std` crate.
pub fn rust(project: &Project, language: &dyn ScriptLanguage, options: &Options) -> Result<Export, Refusal> {
    let lowered = Lowered::of(project, language, options)?;
    let (code, interface) = (rust::Code::new(&lowered), &lowered.interface);
    let name = interface.name.replace('_', "-");
    let mut manifest =
        format!("[package]\nname = \"{name}-graph\"\nversion = \"0.1.0\"\nedition = \"2021\"\n");
    let mut root = "#![no_std]\n\n#[rustfmt::skip]\nmod graph;\n\npub use graph::*;\n".to_owned();
    let mut generated = vec![("src/graph.rs".into(), sealed(&code.module()))];
    let mut supply = Vec::from_iter(interface.methods().map(|(leaf, call)| code.signature(leaf, call)));
    let (mut starters, mut what) =
        (Vec::new(), "the trait `Leaves`, with the types `World` and `Command`".to_owned());
    if let Some(scripts) = &lowered.rules.module.scripts {
        supply.extend(scripts.declared_queries().map(|(_, query)| code.query_signature(query)));
        starters = code.skeletons(scripts);
        for (path, _) in &starters {
            let module = path.trim_start_matches("src/").trim_end_matches(".rs");
            root += &format!("\nmod {module};\npub use {module}::*;\n");
        }
        if code.needs["libm"] {
            manifest += "\n[dependencies]\nlibm = \"0.2\"\n";
            supply.push("the crate `libm`, if your Cargo.toml lacks it".into());
        }
        what = in_skeletons(&starters);
        if let Some(recorded) = &options.recorded {
            generated.extend(code.check(&recorded.encoded(&options.further, &lowered, project)?));
        }
    }
    starters.push(("src/lib.rs".into(), root));
    if options.scripts {
        starters = starters.into_iter().map(sealed_starter).collect();
    }
    starters.insert(0, ("Cargo.toml".into(), manifest));
    Ok(Export {
        generated,
        starters,
        report: report(
            &what,
            &supply,
            &lowered,
            &code.needs,
            0,
            options.recorded.as_ref().map(|_| "cargo run --example check".into()),
        ),
        warnings: lowered.warnings(),
    })
}

/// The code of that crate alone, as a build script needs it.
pub fn rust_module(
    project: &Project,
    language: &dyn ScriptLanguage,
    options: &Options,
) -> Result<String, Refusal> {
    rust(project, language, options).map(|mut export| export.generated.swap_remove(0).1)
}

/// A C99 header and source.
pub fn c(project: &Project, language: &dyn ScriptLanguage, options: &Options) -> Result<Export, Refusal> {
    let lowered = Lowered::of(project, language, options)?;
    let (code, interface, name) = (c::Code::new(&lowered), &lowered.interface, &lowered.interface.name);
    c::check_texts(project, interface)?;
    // Making the source takes the most memory, so the header comes after it.
    let source = sealed(&code.source());
    let mut generated = vec![(format!("{name}.h"), sealed(&code.header())), (format!("{name}.c"), source)];
    let mut supply = Vec::from_iter(interface.methods().map(|(leaf, call)| code.signature(leaf, call)));
    let (mut starters, mut what, mut check) =
        (Vec::new(), format!("`struct {name}_world`, and the leaves"), None);
    if let Some(scripts) = &lowered.rules.module.scripts {
        let leaves = if supply.is_empty() { String::new() } else { format!(" {name}_leaves.c") };
        supply.extend(scripts.declared_queries().map(|(_, query)| code.query_signature(query)));
        starters = code.skeletons(scripts).into_iter().map(sealed_starter).collect();
        what = in_skeletons(&starters);
        if let Some(recorded) = &options.recorded {
            generated.push((
                format!("{name}_check.c"),
                sealed(&code.check(scripts, &recorded.encoded(&options.further, &lowered, project)?)),
            ));
            check = Some(format!("cc {name}.c {name}_check.c{leaves} -lm -o check && ./check"));
        }
    }
    Ok(Export {
        generated,
        starters,
        report: report(&what, &supply, &lowered, &code.needs, code.texts.size(), check),
        warnings: lowered.warnings(),
    })
}

fn in_skeletons(starters: &[(String, String)]) -> String {
    match Vec::from_iter(starters.iter().map(|(path, _)| path.as_str())).join(" and ") {
        none if none.is_empty() => "this".into(),
        files => format!("these, starting from {files}"),
    }
}

/// The conditions of the templates that hold.
fn needs(lowered: &Lowered) -> Needs {
    let (interface, module) = (&lowered.interface, &lowered.rules.module);
    let (mut needs, scripts) = (module.needs(), module.scripts.as_ref());
    let uses_floats = ["float", "cost_of", "read_number", "draw"].iter().any(|name| needs[*name])
        || interface.keys.values().any(|key| key.holds == Type::Float);
    let facts = [
        ("events", !lowered.senders().is_empty()),
        ("keys", !interface.keys.is_empty()),
        ("plain_keys", interface.plain_keys().next().is_some()),
        ("rich_keys", interface.plain_keys().count() < interface.keys.len()),
        ("float_key", interface.keys.values().any(|key| key.holds == Type::Float)),
        ("range_key", interface.keys.values().any(|key| matches!(key.declared, Declared::Int(Some(_))))),
        ("choice_key", interface.keys.values().any(|key| matches!(key.declared, Declared::Choice(_)))),
        ("methods", interface.methods().next().is_some()),
        ("arguments", interface.own_leaves().any(|leaf| leaf.takes_struct())),
        ("times", module.is_32_bit()),
        ("wide_floats", !module.is_32_bit() && (scripts.is_some() || uses_floats)),
        ("scripts", scripts.is_some()),
        ("params", scripts.is_some_and(|scripts| scripts.params.is_some())),
        ("queries", scripts.is_some_and(|scripts| scripts.declared_queries().next().is_some())),
    ];
    needs.extend(facts.map(|(name, holds)| (name.into(), holds)));
    needs
}

fn report(
    what: &str,
    supply: &[String],
    lowered: &Lowered,
    needs: &Needs,
    text_bytes: usize,
    check: Option<String>,
) -> String {
    const CONTEXT_BYTES: usize = 72;
    let Lowered { interface, rules, .. } = lowered;
    let layer = interface.keys.values().map(|key| key.holds.bytes().0 + 1).sum::<usize>().next_multiple_of(8);
    let layers = if needs["begin"] { rules.layers + 1 } else { 1 };
    let nodes: usize =
        rules.module.fields.values().map(|field| field.holds.bytes()).map(|(size, count)| size * count).sum();
    let bytes = CONTEXT_BYTES + layer * layers + nodes + text_bytes;
    let mut report = match supply {
        [] if rules.module.scripts.is_some() => {
            "Every leaf is compiled, so there is nothing to write by hand.\n".into()
        }
        _ => format!(
            "You supply {what}:\n{}",
            String::from_iter(supply.iter().map(|function| format!("  {function}\n")))
        ),
    };
    report += &match &rules.module.scripts {
        Some(scripts) => {
            let params = scripts.params.as_ref().map_or(0, |params| params.holds().bytes().0);
            let all = bytes + params + lowered.capacity * scripts.command.bytes().0;
            let bits = if scripts.is_32_bit { "at most" } else { "about" };
            format!(
                "The state takes {bits} {} bytes, with room for {}.\n",
                all.next_multiple_of(8),
                counted(lowered.capacity, "command")
            )
        }
        None => format!(
            "The state takes about {} bytes, plus room for {} of your commands.\n",
            bytes.next_multiple_of(8),
            lowered.capacity
        ),
    };
    report.extend(
        check.map(|command| {
            format!("To check it against the recording, run this in its folder:\n  {command}\n")
        }),
    );
    report + lowered.roles_and_team.as_str()
}

/// How far a check lets floats differ, relative to their size. The last bits of sin and its kin add up.
fn tolerance(scripts: &arbitree_ir::Definitions, needs: &Needs) -> &'static str {
    match (scripts.is_32_bit, needs["inexact"]) {
        (true, _) => "1e-4",
        (false, true) => "1e-9",
        (false, false) => "0.0",
    }
}
