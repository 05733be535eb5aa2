//! Sweeps, fault campaigns and difficulty, through the command line.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use arbitree::graph::Json;
use arbitree_testkit::support::{TestFolder, graph};
use serde_json::json;

use crate::program::{Output, RunProgram};

/// The lines without their wall-clock figures.
fn timeless(output: Output) -> Vec<Json> {
    let mut lines = output.lines();
    for line in &mut lines {
        let line = if line["report"].is_null() { line } else { &mut line["report"] };
        line.as_object_mut().unwrap().shift_remove("timing").unwrap();
    }
    lines
}

fn report(folder: &TestFolder, arguments: &str) -> Json {
    folder.run(&format!("sweep {arguments} --json")).lines().pop().unwrap()["report"].take()
}

#[test]
fn threads_and_shards_change_no_result() {
    let folder = TestFolder::with_sample("crowd");
    let sweep = |extra: &str| {
        folder.run(&format!("sweep crowd.json --seeds 3..14 --param size=10,12 --json {extra}"))
    };
    let whole = timeless(sweep("--jobs 1"));
    assert_eq!(
        (whole.len(), &whole[1]["seed"], &whole[1]["params"], &whole[2]["seed"]),
        (23, &json!(3), &json!({ "size": 12 }), &json!(4))
    );
    assert_eq!(whole[1]["summary"], folder.run("run crowd.json --seed 3 --json").lines()[0]["summary"]);
    assert_eq!(timeless(sweep("--jobs 3")), whole);
    (1..=3)
        .for_each(|shard| folder.write(&format!("{shard}.jsonl"), sweep(&format!("--shard {shard}/3")).out));
    assert_eq!(timeless(folder.run("merge 3.jsonl 1.jsonl 2.jsonl 1.jsonl --json")), whole);
    folder.run("merge 1.jsonl 3.jsonl").expect(1, "shard 2/3 is missing");
}

#[test]
fn an_interrupted_sweep_keeps_its_lines() {
    let folder = TestFolder::with_sample("crowd");
    let mut child = folder
        .command("sweep crowd.json --seeds 0..99999999999 --json")
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let lines =
        Vec::from_iter(BufReader::new(child.stdout.take().unwrap()).lines().take(5).map(Result::unwrap));
    child.kill().unwrap();
    child.wait().unwrap();
    let text = lines.join("\n");
    folder.write("part.jsonl", &text[..text.len() - 30]);
    let merged = folder.run("merge part.jsonl");
    assert!(
        merged.out.contains("of 4 runs") && merged.err.contains("part.jsonl:5: this line is cut short"),
        "{merged:?}"
    );
}

#[test]
fn a_run_that_is_frozen_or_cannot_start_ends_no_sweep() {
    let (folder, mut document) = (TestFolder::empty(), graph(json!({ "=go": { "type": "behavior" } })));
    document["world"] = json!({ "script": "w.rhai" });
    folder.write("g.json", document.to_string());
    folder.write("w.rhai", "fn init(params, seed) { if seed == 1 { throw \"no\"; } this.x = 1.0 * seed; } fn observe(agent) {}
        fn step(commands) { if this.x == 2.0 { this.x /= 0.0; } } fn metrics() { #{ x: -this.x, \"@name\": \"=1+1\" } }");
    let lines = folder.run("sweep g.json --seeds 0..4 --ticks 5 --json").expect(1, "").lines();
    let outcomes = Vec::from_iter(lines[..4].iter().map(|line| line["summary"]["outcome"].clone()));
    assert_eq!(outcomes, ["tick_limit", "invalid", "invalid", "tick_limit"]);
    folder.run("sweep g.json --seeds 0..4 --ticks 5").expect(1, "INVALID: 2 runs are frozen");
    let table = folder.run("sweep g.json --seeds 0..4 --ticks 5 --csv").out;
    assert!(table.contains(",'@name,x,") && table.ends_with(",'=1+1,-3.0,\n"), "{table}");
}

#[test]
fn graphs_are_compared_on_the_same_seeds_with_their_coverage() {
    let folder = TestFolder::with_sample("crowd");
    folder.write("blind.json", folder.read("crowd.json").replace("\"verifier\": \"no_collision\",", ""));
    let groups = &report(&folder, "crowd.json blind.json --seeds 0..40")["groups"];
    let (careful, blind) = (&groups[0], &groups[1]);
    assert!(
        careful["metrics"]["collisions"]["max"] == 0.0
            && careful["rejected"]["follow_path"].as_u64() > Some(0)
    );
    assert!(
        blind["metrics"]["collisions"]["max"].as_f64() > Some(0.0)
            && blind["versus"]["losses"].as_u64() > blind["versus"]["wins"].as_u64()
    );
    assert_eq!(blind["never_chosen"], json!(["go_around", "step_aside", "wait"]));
    let interval = &careful["success_interval"];
    assert!(
        interval[0].as_f64() < careful["success_rate"].as_f64()
            && careful["success_rate"].as_f64() < interval[1].as_f64()
    );
}

#[test]
fn a_fault_campaign_finds_a_pacman_without_fallback_layers() {
    let folder = TestFolder::with_sample("pacman");
    let mut weak: Json = serde_json::from_str(&folder.read("pacman.json")).unwrap();
    weak["nodes"]["pacman"]["children"].as_array_mut().unwrap().truncate(3);
    folder.write("weak.json", weak.to_string());
    let group = |report: &Json, node: &str, kind: &str| {
        report["groups"]
            .as_array()
            .unwrap()
            .iter()
            .find(|group| group["fault"] == json!({ "node": node, "kind": kind }))
            .unwrap()
            .clone()
    };
    let [sound, weak] = ["pacman", "weak"]
        .map(|name| report(&folder, &format!("{name}.json --seeds 0..2 --ticks 40 --faults")));
    assert!(group(&sound, "cells_per_dot", "throw")["took_over"]["move_randomly"].as_u64() > Some(0));
    assert!(group(&sound, "cells_per_dot", "throw")["ticks_without_command"] == 0);
    let weaknesses = sound["groups"].as_array().unwrap().iter().filter(|group| group["weakness"] == true);
    assert!(weaknesses.into_iter().all(|group| group["fault"]["node"] == "no_walls"));
    assert!(group(&weak, "cells_per_dot", "throw")["weakness"] == true && weak["ok"] == false);
    folder.run("sweep weak.json --seeds 0..1 --ticks 10 --faults").expect(1, "WEAKNESS");
}

#[test]
fn difficulty_is_reported_by_band_on_maps_too() {
    let folder = TestFolder::with_sample("crowd");
    folder.write(
        "hall.map",
        format!(
            "type octile\nheight 9\nwidth 12\nmap\n{}",
            "....@@......\n............\n..T....@....\n".repeat(3)
        ),
    );
    folder.write("dense.json", r#"{ "obstacles": 0.3 }"#);
    let difficulty =
        &report(&folder, "crowd.json --seeds 0..25 --scenario hall.map dense.json")["difficulty"][0];
    let (bands, weights) =
        (difficulty["bands"].as_array().unwrap(), difficulty["weights"].as_object().unwrap());
    assert!(
        bands.len() == 5
            && bands.iter().all(|band| band["runs"] == 10)
            && bands.is_sorted_by_key(|band| band["scores"][0].as_f64())
    );
    assert!(
        weights.len() == 6 && (weights.values().filter_map(Json::as_f64).sum::<f64>() - 1.0).abs() < 1e-9
    );
    assert!(difficulty["rank_correlations"]["distance_ratio"].is_f64());
}

#[test]
fn a_malformed_map_or_range_is_named() {
    let folder = TestFolder::with_sample("crowd");
    for (map, said) in [
        ("height 2\nwidth 3\nmap\n...\n..\n", "bad.map:5: error: the map must have 2 rows of 3 cells"),
        ("height 2\nwidth 3\nmap\n...\n.x.\n", "bad.map:5: error: 'x' in column 2"),
        ("height 99999999999\n", "bad.map:1: error: the height"),
        ("height 1\nwidth 2\nmap\n.@\n", "no room"),
    ] {
        folder.write("bad.map", map);
        folder.run("sweep crowd.json --seeds 0..2 --scenario bad.map").expect(2, said);
    }
    for (arguments, said) in [
        ("--seeds 5..5", "is empty"),
        ("--seeds 0..x", "the end of the range, `x`"),
        ("--seeds 10", "write A..B"),
        ("--seeds 0..2 --shard 0/2", "I from 1"),
        ("--seeds 0..2 --param siz=5", "did you mean `size`"),
        ("--seeds 0..2 --param size=0..99999999999", "10,000 combinations"),
    ] {
        folder.run(&format!("sweep crowd.json {arguments}")).expect(2, said);
    }
}

#[test]
fn rescuers_save_more_with_messages() {
    let groups = &report(
        &TestFolder::with_sample("rescue"),
        "rescue.json --seeds 0..50 --param messages=4,0",
    )["groups"];
    let saved = |group: usize| groups[group]["metrics"]["saved"]["mean"].as_f64().unwrap();
    assert!(
        saved(0) > saved(1) && groups[0]["health"] == json!({ "ok": 50 }),
        "{} against {}",
        saved(0),
        saved(1)
    );
}

#[test]
fn a_parameter_that_the_world_never_reads_is_refused() {
    let folder = arbitree_testkit::support::folder_with("warehouse");
    let sweep = |more: &str| folder.run(&format!("sweep warehouse.json --seeds 0..1 --ticks 1 {more}"));
    sweep("--param margin=0.1,0.4").expect(2, "write speed_limit.margin");
    // The world's script has this word, but not as a parameter.
    sweep("--param speed=1,2").expect(2, "no script reads the world's parameter `speed`");
    sweep("--param people=1 --param people=2").expect(2, "given twice");
    sweep("--param people=1,2").expect(0, "people=2");
    folder.write("scenario.json", r#"{ "peple": 9 }"#);
    sweep("--scenario scenario.json").expect(0, "does not read its parameter `peple`");
    folder.replace("aisle.rhai", "this.x = params.x;", "this.x = params.x; this.all = params;");
    sweep("--param margin=0.1,0.4").expect(2, "would make no difference");
    sweep("--param people=1,2").expect(0, "people=2");
    folder.write("blank.json", r#"{ "version": 1, "root": "a", "nodes": { "a": { "type": "success" } } }"#);
    folder.run("sweep blank.json --seeds 0..1 --param x=1,2").expect(2, "would make no difference");
}

#[test]
fn merge_is_fine_only_if_the_whole_sweep_is_there() {
    let folder = TestFolder::with_sample("pacman");
    let shard =
        |flags: &str| folder.run(&format!("sweep pacman.json --seeds 0..2 --ticks 2 --json {flags}")).out;
    let first_line = |text: String| text.split_inclusive('\n').next().unwrap().to_owned();
    folder.write("empty", "");
    folder.write("none", shard("--shard 3/3"));
    folder.write("cut_1", first_line(shard("--shard 1/3")));
    folder.write("cut_2", first_line(shard("--shard 2/3")) + "\0\0\0\0");
    folder.write("whole_1", shard("--shard 1/3"));
    folder.write("whole_2", shard("--shard 2/3"));
    folder.run("merge empty empty").expect(1, "no finished run");
    folder.run("merge cut_1 cut_2").expect(1, "did not finish in cut_1, cut_2");
    assert_eq!(folder.run("merge cut_1 --json").lines().pop().unwrap()["report"]["ok"], false);
    folder.run("merge cut_1 whole_1 whole_2 none").expect(0, "of 2 runs");
}

#[test]
fn shards_of_different_sweeps_are_not_merged() {
    let folder = arbitree_testkit::support::folder_with("warehouse");
    let shard = |flags: &str| folder.run(&format!("sweep warehouse.json --seeds 0..2 --json {flags}")).out;
    folder.write("one", shard("--shard 1/2 --ticks 2"));
    folder.write("longer", shard("--shard 2/2 --ticks 3"));
    folder.write("dock.rhai", folder.read("dock.rhai").replace('\n', "\r\n"));
    folder.write("two", shard("--shard 2/2 --ticks 2"));
    folder.write("elsewhere", folder.read("two").replace("warehouse.json", "/ci/7/warehouse.json"));
    folder.run("merge one elsewhere").expect(0, "of 2 runs");
    folder.replace("dock.rhai", "0.1", "0.2");
    folder.write("edited", shard("--shard 2/2 --ticks 2"));
    folder.run("merge one two").expect(0, "of 2 runs");
    for other in ["longer", "edited"] {
        folder.run(&format!("merge one {other}")).expect(2, "another graph, script or --ticks than in one");
    }
}

#[test]
fn shards_of_different_seeds_are_refused_also_in_older_files() {
    let folder = TestFolder::with_sample("room");
    for is_older in [false, true] {
        for (name, flags) in [
            ("low_1", "0..4 --shard 1/2"),
            ("low_2", "0..4 --shard 2/2"),
            ("high_1", "4..8 --shard 1/2"),
            ("high_2", "4..8 --shard 2/2"),
            ("long_2", "0..8 --shard 2/2"),
            ("dirty_2", "0..4 --shard 2/2 --param dirt=3"),
        ] {
            let out = folder.run(&format!("sweep room.json --ticks 2 --json --seeds {flags}")).out;
            folder.write(name, if is_older { out.replace("\"seeds\":[", "\"other\":[") } else { out });
        }
        folder
            .run("merge low_1 high_2")
            .expect(2, "low_1 and high_2 are shards of different sweeps, with other --seeds");
        folder.run("merge low_1 long_2").expect(2, "with other --seeds");
        folder
            .run("merge low_1 dirty_2")
            .expect(2, "with other graphs, paths of scenarios, parameters or faults");
        folder.run("merge low_1 low_2 high_1 high_2").expect(0, "of 8 runs");
    }
}

#[test]
fn a_text_is_refused_where_a_parameter_is_a_number_or_a_flag() {
    let folder = TestFolder::with_sample("room");
    folder
        .run("run room.json --param dirt=5,0")
        .expect(2, "`dirt` is a number, such as 5 or 0.5, and \"5,0\" is text");
    folder.run("run room.json --param dirt=true").expect(2, "and true is not");
    folder.run("sweep room.json --seeds 0..1 --param dirt=four").expect(2, "\"four\" is text");
    folder.write(
        "a.rhai",
        "// @param low: float = 1.0\n// @param label: string = \"x\"\nfn command(ctx) { ctx.params.low }",
    );
    let nodes =
        json!({ "a": { "type": "behavior", "script": "a.rhai", "params": { "on": true, "gain": 2 } } });
    folder.write("g.json", json!({ "version": 1, "root": "a", "nodes": nodes }).to_string());
    let run = |param: &str| folder.run(&format!("run g.json --ticks 1 --param {param}"));
    run("a.low=0,5").expect(2, "is a number");
    run("a.gain=2x").expect(2, "is a number");
    run("a.on=True").expect(2, "is true or false");
    run("a.label=5,0").expect(0, "");
}

#[test]
fn no_cell_is_a_formula_in_a_spreadsheet_that_splits_at_semicolons() {
    let folder = TestFolder::empty();
    folder.write(
        "w.rhai",
        r#"fn init(params, seed) {} fn observe(agent) {} fn step(commands) {}
        fn metrics() { #{ "a;=b": "x;=1+1; @y\n-2", list: ["z;=2"] } }"#,
    );
    let nodes = json!({ "a": { "type": "behavior", "expr": "1" } });
    folder.write(
        "g.json",
        json!({ "version": 1, "world": { "script": "w.rhai" }, "root": "a", "nodes": nodes }).to_string(),
    );
    let table = folder.run("sweep g.json --seeds 0..1 --ticks 1 --csv").out;
    assert!(
        table.contains("a;'=b") && table.contains("\"x;'=1+1;' @y\n'-2\"") && table.contains(r"z\u003b=2"),
        "{table}"
    );
}

#[test]
fn a_fault_that_turns_the_tick_limit_into_a_failure_is_marked() {
    let folder = TestFolder::empty();
    folder.write(
        "g.json",
        r#"{ "version": 1, "root": "a", "nodes": { "a": { "type": "action", "result": "running" } } }"#,
    );
    let table = folder.run("sweep g.json --seeds 0..2 --ticks 3 --faults").out;
    let is_marked =
        |fault: &str| table.lines().find(|row| row.contains(fault)).unwrap().contains("2 new failures");
    assert!(is_marked("a=failure") && !is_marked("a=success"), "{table}");
}
