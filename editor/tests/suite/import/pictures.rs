//! SVG, DOT and Mermaid.

use arbitree_testkit::support::{TestFolder, graph};
use arbitree_testkit::xml::events;
use serde_json::json;

use crate::program::RunProgram;

#[test]
fn names_stay_text_in_every_picture() {
    let (folder, name) = (TestFolder::empty(), "<b>\"]; x\\ &\u{1}");
    folder.write(
        "g.json",
        graph(json!({ name: { "type": "inverter", "children": ["end"] }, "end": { "type": "success" } }))
            .to_string(),
    );
    let picture = |format: &str| {
        (folder.run(&format!("export g.json --to {format} -o {format}")).expect(0, ""), folder.read(format)).1
    };
    assert!(
        events(&picture("svg")).contains(&"svg".into())
            && !picture("svg").contains("<b>")
            && picture("svg").contains(">&lt;b&gt;&quot;]; x\\ &amp; </text>")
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
    let folder = TestFolder::with_sample("pacman");
    folder.run("export pacman.json --to svg --tick 15 -o tick.svg").expect(0, "");
    assert!(
        folder.read("tick.svg").contains("<title>avoid_ghost: wall at (")
            && folder.read("tick.svg").contains("stroke-width=\"4\"")
    );
    folder.run("export pacman.json --to svg --tick 9999 -o tick.svg").expect(2, "it ends after");
}

#[test]
fn an_export_replaces_a_source_file_only_when_forced() {
    let folder = TestFolder::with_sample("pacman");
    let maze = folder.read("maze.txt");
    folder.run("export pacman.json --to dot -o maze.txt").expect(2, "would be replaced");
    assert_eq!(folder.read("maze.txt"), maze);
    folder.run("export pacman.json --to dot -o maze.txt --force").expect(0, "Wrote");
    assert!(folder.read("maze.txt").starts_with("digraph"));
}

#[test]
fn an_svg_shows_a_halted_node_as_halted() {
    let folder = TestFolder::empty();
    let nodes = json!({
        "both": { "type": "parallel", "successes": 1, "children": ["slow", "quick"] },
        "slow": { "type": "wait", "seconds": 9 },
        "quick": { "type": "success" },
    });
    folder.write("g.json", graph(nodes).to_string());
    folder.run("export g.json --to svg --tick 0 -o tick.svg").expect(0, "");
    let picture = folder.read("tick.svg");
    assert!(picture.contains(">halted<") && !picture.contains("running"), "{picture}");
}

#[test]
fn a_png_has_the_tick_and_replaces_only_an_earlier_one() {
    let folder = TestFolder::with_sample("pacman");
    let pixels_in_control = || {
        let file = std::io::BufReader::new(std::fs::File::open(folder.path("p.png")).unwrap());
        let mut reader = png::Decoder::new(file).read_info().unwrap();
        let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
        reader.next_frame(&mut bytes).unwrap();
        bytes.chunks(4).filter(|pixel| *pixel == arbitree_picture::palette::LIGHT.control.to_array()).count()
    };
    folder.run("export pacman.json --to png -o p.png").expect(0, "Wrote");
    assert_eq!(pixels_in_control(), 0);
    folder.run("export pacman.json --to png --tick 15 -o p.png").expect(0, "Wrote");
    assert!(pixels_in_control() > 1_000);
    folder.run("export pacman.json --to png -o maze.txt").expect(2, "would be replaced");
}
