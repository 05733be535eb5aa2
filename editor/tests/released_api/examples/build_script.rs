// The example in the documentation of `arbitree_exchange`.

fn build(language: &dyn arbitree_agent::script::ScriptLanguage) -> Result<(), Box<dyn std::error::Error>> {
    use arbitree_exchange::{Options, rust_module};

    // `language` is `&arbitree_scripting::Rhai::default()`.
    let project = arbitree_graph::Project::open("robot.json")?;
    let module = rust_module(&project, language, &Options::default())?;
    std::fs::write(std::env::var("OUT_DIR")? + "/graph.rs", module)?;
    Ok(())
}
