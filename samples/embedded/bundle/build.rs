fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=../../line_robot");
    let project = arbitree_graph::Project::open("../../line_robot/line_robot.json")?;
    let (bytes, _) =
        arbitree_exchange::bundle(&project, &arbitree_scripting::Rhai::default(), &[], &Default::default())?;
    Ok(std::fs::write(std::env::var("OUT_DIR")? + "/line_robot.bundle", bytes)?)
}
