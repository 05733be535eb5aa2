//! Exporting a program with its scripts as bytecode.

use std::fmt::Write;

use arbitree_agent::Query;
use arbitree_agent::script::ScriptLanguage;
use arbitree_graph::refusal::{Refusal, refuse_if_any};
use arbitree_graph::{Project, Reader};
use arbitree_stored::bundle::{Bundle, LeafSource};
use indexmap::{IndexMap, IndexSet};

use crate::options::{Options, roles_and_team};
use arbitree_ir::program::{plan, with_code};

/// The bytes of a bundle, and what to tell the user of it. `queries` are those of the graph's world.
pub fn bundle(
    project: &Project,
    language: &dyn ScriptLanguage,
    queries: &[Query],
    options: &Options,
) -> Result<(Vec<u8>, String), Refusal> {
    let mut reader = Reader::new(&project.folder);
    let plan = plan(project, &mut reader, options.role.as_deref())?;
    let (mut scripts, mut natives, mut problems) = (IndexMap::new(), IndexSet::new(), Vec::new());
    let mut leaves = Vec::new();
    for ((source, instance), live) in
        plan.sources.iter().zip(&plan.compiled.instances).zip(plan.compiled.program().live_nodes())
    {
        let mut leaf = LeafSource::Stub(source.node.stub());
        if let Some(name) = &source.node.native
            && live
        {
            natives.insert(name.as_str());
            leaf = LeafSource::Native(name.as_str().into());
        } else if live {
            let compiled = with_code(source, &instance.id, &mut problems, |code, folder| {
                language.precompile(code, folder, &mut reader)
            });
            for file in compiled.into_iter().flatten() {
                leaf = LeafSource::Script(scripts.insert_full(file.path.clone(), file).0);
            }
        }
        leaves.push(leaf);
    }
    refuse_if_any(project, problems)?;

    let calls = queries.iter().filter_map(|query| Some((query.name.into(), query.arguments?.len())));
    let bundle = Bundle {
        version: arbitree_stored::bundle::VERSION,
        program: (*plan.compiled).clone(),
        leaves,
        scripts: scripts.into_values().collect(),
        queries: calls.collect(),
        dt: project.document.dt(),
    };
    let bytes = bundle.to_bytes();
    let mut report =
        format!("The bundle has {} bytes. You supply:\n  an observation for each tick\n", bytes.len());
    for (name, _) in &bundle.queries {
        let _ = writeln!(report, "  its query `{name}`, if the scripts use it");
    }
    for name in natives.into_iter().filter(|name| arbitree_btcpp::leaf(name).is_none()) {
        let _ = writeln!(report, "  the native leaf `{name}`");
    }
    let outside = Vec::from_iter(
        bundle.scripts.iter().map(|script| &*script.path).filter(|path| reader.is_outside(path)),
    );
    if !outside.is_empty() {
        let _ = writeln!(
            report,
            "It holds these scripts from outside the graph's folder: {}.",
            outside.join(", ")
        );
    }
    let state = arbitree_agent::Agent::new(plan.compiled, 0, 0).bytes();
    let _ = writeln!(
        report,
        "An agent's state starts at about {state} bytes, and grows with what its scripts keep."
    );
    Ok((bytes, report + &roles_and_team(project, options, false)))
}
