//! `arbitree test` and `report`, campaigns and tuning.

use arbitree_samples::SAMPLES;
use arbitree_testkit::support::{TestFolder, folder_with, graph, repository};
use serde_json::json;

use crate::program::RunProgram;

#[test]
fn every_sample_has_rules_and_tests_that_pass() {
    for sample in SAMPLES {
        let folder = TestFolder::empty();
        folder.run(&format!("new p --from {}", sample.name)).expect(0, "arbitree test p");
        let output = folder
            .run(&format!("test p/{}.test.json --no-coverage", sample.name))
            .expect(0, "test result: ok");
        assert!(
            output.err.is_empty() && folder.read(&format!("p/{}", sample.graph())).contains("\"rules\""),
            "{output:?}"
        );
    }
    let highway =
        TestFolder::empty().command("test").arg(repository().join("samples/highway")).output().unwrap();
    assert!(highway.status.success(), "{highway:?}");
}

#[test]
fn a_failing_test_exits_with_1_and_is_in_junit_and_json() {
    let folder = TestFolder::with_sample("room");
    folder.replace("room.json", "\"steps\": 3", "\"steps\": 1");
    folder
        .run("test --filter detour --junit r.xml")
        .expect(1, "test keeps to a detour around a box ... FAILED");
    assert!(folder.read("r.xml").contains("<failure message=\"expected active(&quot;detour&quot;)"));
    assert_eq!(folder.run("test --filter detour --json").lines()[0]["failure"]["tick"], 1);
    folder.run("test --filter detour --junit room.json").expect(2, "is no JUnit file");
}

#[test]
fn scores_with_curves_and_a_margin_decide_alike_in_the_engine_and_both_exports() {
    let folder = TestFolder::empty();
    let option =
        |node: &str| json!({ "node": node, "interruptible": true, "estimator": format!("{node}_score") });
    let mut document = graph(json!({
        "top": { "type": "cost", "highest": true, "margin": 0.2, "children": [option("eat"), option("rest")] },
        "eat": { "type": "behavior", "expr": "1" },
        "rest": { "type": "behavior", "expr": "2" },
        "eat_score": { "type": "estimator", "script": "eat.rhai" },
        "rest_score": { "type": "estimator", "expr": "0.5" },
    }));
    document["interface"] = json!({ "observation": { "hunger": "float" }, "command": "int" });
    folder.write("g.json", document.to_string());
    folder.write("eat.rhai", "import \"arbitree/curves\" as curves;\nfn cost(ctx, command, active) { curves::linear(ctx.world.hunger, 0, 100) }");
    let ticks = [(10, "rest"), (65, "rest"), (75, "eat"), (35, "eat"), (25, "rest")].map(
        |(hunger, node)| json!({ "observe": { "hunger": hunger }, "expect": format!("active(\"{node}\")") }),
    );
    folder.write(
        "g.test.json",
        json!({ "version": 1, "graph": "g.json", "tests": [{ "name": "a", "ticks": ticks }] }).to_string(),
    );
    for target in ["c", "rust"] {
        folder.run(&format!("test --against {target}")).expect(0, "1 passed; 0 failed\n");
    }
}

#[test]
fn a_collision_is_a_weakness_and_a_fault_that_is_not_reached_says_so() {
    let folder = folder_with("warehouse");
    let output = folder.run("sweep blocked.json --seeds 0..1 --ticks 300 --fault speed_limit=success --fault drop=throw --fault mission=reject");
    let row = |fault: &str| output.out.lines().find(|line| line.contains(fault)).unwrap().to_owned();
    assert!(
        row("speed_limit=success").contains("WEAKNESS, 1 new failure")
            && row("drop=throw").contains("not exercised"),
        "{output:?}"
    );
    assert!(output.status == 1 && !row("mission=reject").contains("WEAKNESS"), "{output:?}");
    let pairs = folder.run("sweep blocked.json --seeds 0..1 --ticks 9 --fault dock=throw --fault world.person=nan --pairs --during 2..4");
    assert!(pairs.out.contains("dock=throw@2..4 and world.person=nan@2..4"), "{pairs:?}");
}

#[test]
fn a_nodes_parameter_is_tuned_and_confirmed_on_fresh_seeds() {
    let folder = folder_with("warehouse");
    let output = folder.run("sweep warehouse.json --seeds 0..2 --ticks 50 --param mission.times=1..3 --param creep.speed=0.1..=0.3:0.1 --minimize ticks --json");
    let last = output.lines().pop().unwrap();
    assert_eq!(last["tuning"]["points"][5]["params"], json!({ "mission.times": 2, "creep.speed": 0.3 }));
    assert_eq!(
        [&last["confirmation"]["seeds"]["start"], &last["confirmation"]["confirmed"]],
        [&json!(2), &json!(false)]
    );
    folder.run("sweep warehouse.json --seeds 0..2 --ticks 5 --success-rate 0.5").expect(1, "success in 0%");
    folder.run("run warehouse.json --param dock.lo=3").expect(2, "`low`");
    let docks = folder.run("run warehouse.json --param dock.low=99.0 --ticks 1 --trace");
    assert_eq!(docks.lines()[0]["nodes"]["dock"]["active"], true);
}

#[test]
fn the_report_has_everything_in_one_file_and_keeps_text_as_text() {
    let folder = TestFolder::with_sample("room");
    folder.replace("room.test.json", "boxed in", "<script>");
    folder.run("report room.json -o r.html --seeds 0..2 --ticks 30 --fault no_bumps=success --param detour.steps=2,3").expect(1, "1 found a weakness");
    let html = folder.read("r.html");
    for part in [
        "<svg",
        "never_bumps",
        "&lt;script&gt;",
        "Coverage",
        "WEAKNESS",
        "fresh seeds 2..4",
        "SHA-256",
        "no_bumps.rhai",
    ] {
        assert!(html.contains(part), "{part}");
    }
    assert!(html.contains("Next handover") && html.matches("class=\"part\"").count() > 5);
    assert!(html.matches("<script").count() == 1 && !html.contains("src=") && !html.contains("href=\"http"));
    folder.run("report room.json -o room.json").expect(2, "is no earlier report");
}

#[test]
fn a_metric_named_like_a_column_gets_a_column_of_its_own() {
    let folder = TestFolder::with_sample("room");
    folder.replace("room.rhai", "dirt_left:", "seed:");
    let output = folder.run("sweep room.json --seeds 0..1 --ticks 1 --csv");
    let heading =
        Vec::from_iter(output.out.lines().next().unwrap().split(',').filter(|name| name.contains("seed")));
    assert_eq!(heading, ["seed", "metric_seed"]);
}

#[test]
fn a_parameter_is_held_against_its_declaration() {
    let folder = TestFolder::empty();
    folder.write("heat.rhai", "// @param low: float in 0..30 = 18.0\nfn command(ctx) { ctx.params.low }");
    let nodes = json!({ "heat": { "type": "behavior", "script": "heat.rhai" } });
    folder.write("room.json", json!({ "version": 1, "root": "heat", "nodes": nodes }).to_string());
    folder.run("run room.json --ticks 1 --param heat.lo=9").expect(2, "did you mean `low`?");
    folder.run("run room.json --ticks 1 --param heat.low=99").expect(0, "warning: `heat.low` is 99");
    assert_eq!(folder.run("run room.json --ticks 1 --param heat.low=20").err, "");
}

fn with_tests(tests: &str) -> TestFolder {
    let folder = TestFolder::empty();
    folder.write(
        "g.json",
        r#"{ "version": 1, "root": "a", "nodes": { "a": { "type": "behavior", "expr": "1" } } }"#,
    );
    folder.write(
        "g.test.json",
        format!("{{ \"version\": 1.0, \"graph\": \"g.json\",\n\"tests\": [{tests}] }}"),
    );
    folder
}

#[test]
fn junit_has_unique_names_and_never_an_earlier_runs_results() {
    let test = |name: &str| json!({ "name": name, "ticks": [{ "expect": "true" }] }).to_string();
    let folder = with_tests(&["same", "same", "same (2)"].map(test).join(","));
    folder.run("test --junit r.xml").expect(0, "3 passed");
    let xml = folder.read("r.xml");
    let names =
        Vec::from_iter(xml.split("<testcase name=\"").skip(1).map(|rest| rest.split('"').next().unwrap()));
    assert_eq!(names, ["same", "same (2)", "same (2) (2)"]);
    folder.replace("g.json", "behavior", "behaviour");
    folder.run("test --junit r.xml").expect(2, "1 error");
    assert!(
        folder.read("r.xml").contains("<error message=\"g.json has 1 error\"")
            && !folder.read("r.xml").contains("same")
    );
}

#[test]
fn a_test_file_takes_whole_decimals_and_explains_a_comment() {
    let test =
        r#"{ "name": "a", "seed": 3.0, "max_ticks": 1e1, "ticks": [{ "repeat": 2.0, "expect": "true" }] }"#;
    with_tests(test).run("test").expect(0, "1 passed");
    with_tests(&test.replace("2.0", "2.5"))
        .run("test")
        .expect(2, "g.test.json:2: error: 2.5 is no whole number");
    with_tests(&format!("// Mine.\n{test}"))
        .run("test")
        .expect(2, "g.test.json:2: error: JSON has no comments");
}

#[test]
fn a_report_has_the_hash_of_every_xml_file_and_the_side_file() {
    let (folder, tree) = (TestFolder::empty(), arbitree_testkit::import::tree);
    let main = tree("<Sequence><SubTree ID=\"Dock\"/><SubTree ID=\"Zap\"/></Sequence>");
    folder.write(
        "main.xml",
        main.replacen("<BehaviorTree", "<include path=\"lib/dock.xml\"/><BehaviorTree", 1),
    );
    folder.write("lib/dock.xml", tree("<Plug/>").replace("Main", "Dock"));
    folder.write("zap.xml", tree("<Beep/>").replace("Main", "Zap"));
    folder.write("main.arbitree", r#"{ "nodes": { "Zap/Beep": { "ticks": 2 } } }"#);
    folder.run("report main.xml -o r.html --seeds 0..1");
    for file in ["main.xml", "lib/dock.xml", "zap.xml", "main.arbitree"] {
        let hash = <sha2::Sha256 as sha2::Digest>::digest(folder.read(file));
        assert!(folder.read("r.html").contains(&format!("<td>{file}</td><td>{hash:x}</td>")), "{file}");
    }
}

#[test]
fn no_name_steers_the_terminal() {
    const NAME: &str = "a\u{1b}[2J\u{9b}\u{7}\rb";
    let folder = with_tests(&json!({ "name": NAME, "ticks": [{ "expect": "false" }] }).to_string());
    folder.write(
        "w.rhai",
        r#"fn init(params, seed) {} fn observe(agent) {} fn step(commands) {} fn metrics() { #{ "a\x1b[2J\x9b": 1 } }"#,
    );
    let nodes = json!({ NAME: { "type": "behavior", "expr": "1" } });
    let rules = json!({ NAME: { "always": "false" } });
    let graph = json!({ "version": 1, "world": { "script": "w.rhai" }, "root": NAME, "nodes": nodes, "rules": rules });
    folder.write("g.json", graph.to_string());
    for command in [
        "run g.json --ticks 1",
        "run g.json --ticks 1 --trace",
        "test",
        "sweep g.json --seeds 0..1 --ticks 1",
    ] {
        let output = folder.run(command);
        let said = [output.out, output.err].concat();
        assert!(
            said.contains(r"a\u001b[2J\u009b") && !said.contains(|it: char| it.is_control() && it != '\n'),
            "{said}"
        );
    }
}
