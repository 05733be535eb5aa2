fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=../../line_robot");
    let project = arbitree_graph::Project::open("../../line_robot/line_robot.json")?;
    let module =
        arbitree_exchange::rust_module(&project, &arbitree_scripting::Rhai::default(), &Default::default())?;
    Ok(std::fs::write(std::env::var("OUT_DIR")? + "/graph.rs", module)?)
}
