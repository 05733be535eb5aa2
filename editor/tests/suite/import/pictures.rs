//! SVG, DOT and Mermaid.

use serde_json::json;

use super::xml::events;
use crate::support::{Desk, graph};

#[test]
fn names_stay_text_in_every_picture() {
    let (desk, name) = (Desk::new(), "<b>\"]; x\\ &\u{1}");
    desk.write(
        "g.json",
        graph(json!({ name: { "type": "inverter", "children": ["end"] }, "end": { "type": "success" } }))
            .to_string(),
    );
    let picture = |format: &str| {
        (desk.run(&format!("export g.json --to {format} -o {format}")).expect(0, ""), desk.read(format)).1
    };
    assert!(
        events(&picture("svg")).contains(&"svg".into())
            && !picture("svg").contains("<b>")
            && picture("svg").contains(">&lt;b&gt;&quot;]; x\\ &amp;\u{fffd}</text>")
    );
    assert!(
        picture("dot").contains("n0 [label=\"<b>\\\"]; x\\\\ &amp;\u{fffd}\\ninverter\"];")
            && picture("dot").contains("n0 -> n1")
    );
    assert!(
        picture("mermaid").contains(
            "n0[\"#60;b#62;#34;#93;#59; x#92; #38;#65533;<br>inverter\"]\n  n1(\"end<br>success\")"
        )
    );
}

#[test]
fn an_svg_can_show_one_tick() {
    let desk = Desk::with_sample("pacman");
    desk.run("export pacman.json --to svg --tick 15 -o tick.svg").expect(0, "");
    assert!(
        desk.read("tick.svg").contains("<title>avoid_ghost: wall at (")
            && desk.read("tick.svg").contains("stroke-width=\"4\"")
    );
    desk.run("export pacman.json --to svg --tick 9999 -o tick.svg").expect(2, "it ends after");
}

#[test]
fn an_export_replaces_a_source_file_only_when_forced() {
    let desk = Desk::with_sample("pacman");
    let maze = desk.read("maze.txt");
    desk.run("export pacman.json --to dot -o maze.txt").expect(2, "would be replaced");
    assert_eq!(desk.read("maze.txt"), maze);
    desk.run("export pacman.json --to dot -o maze.txt --force").expect(0, "Wrote");
    assert!(desk.read("maze.txt").starts_with("digraph"));
}

#[test]
fn an_svg_shows_a_halted_node_as_halted() {
    let desk = Desk::new();
    let nodes = json!({
        "both": { "type": "parallel", "successes": 1, "children": ["slow", "quick"] },
        "slow": { "type": "wait", "seconds": 9 },
        "quick": { "type": "success" },
    });
    desk.write("g.json", graph(nodes).to_string());
    desk.run("export g.json --to svg --tick 0 -o tick.svg").expect(0, "");
    let picture = desk.read("tick.svg");
    assert!(picture.contains('■') && !picture.contains('▶'), "{picture}");
}
