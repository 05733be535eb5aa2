//! What a graph does when its author has set nothing, and what `check` says of the traps that are left.

use arbitree::graph::Json;
use arbitree_testkit::support::{TestFolder, column, flags, graph, project, start, tick, usual_registry};
use serde_json::json;

use crate::program::RunProgram;

fn warnings(graph: &Json) -> String {
    String::from_iter(usual_registry().prepare(&project(graph, &[])).problems.iter().map(ToString::to_string))
}

/// `low` holds from tick 2 on, and `early` before that.
fn drone(options: Json) -> Json {
    let mut graph = graph(json!({
        "top": { "type": "priority", "children": options },
        "mission": { "type": "action", "expr": "ctx.emit(\"fly\"); Status::Running" },
        "land": { "type": "behavior" },
        "low": { "type": "condition", "expr": "ctx.tick >= 2" },
        "early": { "type": "condition", "expr": "ctx.tick < 2" },
    }));
    graph["interface"] = json!({ "observation": {}, "command": ["land", "fly"] });
    graph
}

#[test]
fn each_version_has_its_own_defaults_and_fmt_keeps_the_meaning() {
    let takes_over = json!([{ "node": "land", "when": "low" }, "mission"]);
    let stops = json!([{ "node": "mission", "when": "early" }, "land"]);
    let starts = json!([{ "node": "mission", "start_when": "early" }, "land"]);
    for (version, options, third) in [
        (2, &takes_over, "land"),
        (1, &takes_over, "fly"),
        (2, &stops, "land"),
        (1, &stops, "fly"),
        (2, &starts, "fly"),
    ] {
        let (mut graph, folder) = (drone(options.clone()), TestFolder::empty());
        graph["version"] = version.into();
        folder.write("g.json", graph.to_string());
        folder.run("fmt g.json").expect(0, "");
        let saved: Json =
            serde_json::from_str(&std::fs::read_to_string(folder.path("g.json")).unwrap()).unwrap();
        assert_eq!(saved["version"], 2);
        for graph in [graph, saved] {
            assert_eq!(column(&mut start(&graph, &[]), 3, "commands")[2], json!([third]), "{graph}");
        }
    }
}

#[test]
fn a_lock_that_can_shut_out_a_better_option_is_warned_of_by_each_command() {
    let locked =
        |node| drone(json!([{ "node": "land", "when": "low" }, { "node": node, "interruptible": false }]));
    let folder = TestFolder::empty();
    folder.write("g.json", locked("mission").to_string());
    let test = json!({ "version": 1, "graph": "g.json", "tests": [{ "name": "flies", "ticks": [{ "observe": {} }] }] });
    folder.write("g.test.json", test.to_string());
    for command in
        ["check g.json", "run g.json --ticks 1", "sweep g.json --seeds 0..1 --ticks 1", "test g.test.json"]
    {
        folder.run(command).expect(0, "`mission` can keep running, so it can shut out `land`");
    }
    let mut limited = locked("limit");
    limited["nodes"]["limit"] = json!({ "type": "timeout", "seconds": 1, "children": ["mission"] });
    assert!(!warnings(&limited).contains("shut out"));
}

#[test]
fn a_command_that_is_not_finite_or_does_not_fit_costs_its_option_that_tick() {
    for (go, flag) in [
        (json!({ "type": "behavior", "expr": "#{ v: 1.0 * ctx.tick / ctx.tick }" }), "NON_FINITE_COMMAND"),
        (json!({ "type": "behavior", "expr": "#{ v: 9.0 - 8.0 * ctx.tick }" }), "INTERFACE_MISMATCH"),
        (
            json!({ "type": "action", "expr": "ctx.emit(#{ v: 1.0 / ctx.tick }); Status::Running" }),
            "NON_FINITE_COMMAND",
        ),
    ] {
        let mut graph = graph(json!({
            "top": { "type": "priority", "children": ["go", "stop"] },
            "go": go,
            "stop": { "type": "behavior", "expr": "#{ v: 0.0 }" },
        }));
        graph["interface"] = json!({ "observation": {}, "command": { "v": "float in -5..5" } });
        let mut run = start(&graph, &[]);
        assert_eq!(column(&mut run, 2, "commands"), json!([[{ "v": 0.0 }], [{ "v": 1.0 }]]));
        assert_eq!(flags(&run), [flag, "FALLBACK_USED"]);
        let project = project(&graph, &[]);
        arbitree_testkit::bundles::assert_runs_like(
            &arbitree_testkit::bundles::bundle(&project),
            &project,
            2,
        );
        assert_exports_agree(&graph);
    }
}

fn assert_exports_agree(graph: &Json) {
    let folder = TestFolder::empty();
    folder.write("g.json", graph.to_string());
    let tests = json!([{ "name": "alike", "allow": ["NON_FINITE_COMMAND", "INTERFACE_MISMATCH", "SCRIPT_ERROR"], "ticks": [{ "observe": {}, "repeat": 4 }] }]);
    folder.write("g.test.json", json!({ "version": 1, "graph": "g.json", "tests": tests }).to_string());
    for target in ["c", "rust"] {
        folder.run(&format!("test g.test.json --against {target}")).expect(0, "");
    }
}

#[test]
fn a_key_with_an_at_sign_is_the_roots() {
    let mut graph = graph(json!({
        "use": { "type": "subtree", "root": "both" },
        "both": { "type": "sequence", "children": ["write", "read"] },
        "write": { "type": "set", "key": "@level", "value": 2 },
        "read": { "type": "action", "expr": "ctx.set(\"@seen\", 1); ctx.emit(ctx.get(\"@alarm\") + ctx.get(\"@level\")); Status::Running" },
    }));
    (graph["blackboard"], graph["interface"]) =
        (json!({ "alarm": 5, "level": 0 }), json!({ "observation": {}, "command": "int" }));
    let mut run = start(&graph, &[]);
    assert_eq!((tick(&mut run)["commands"].clone(), warnings(&graph)), (json!([7]), String::new()));
    assert_eq!(
        Vec::from_iter(run.agents()[0].board().iter().map(|entry| &*entry.key)),
        ["alarm", "level", "seen"]
    );
    assert_exports_agree(&graph);
}

#[test]
fn a_key_with_a_type_takes_nothing_else_and_is_an_enum_on_a_device() {
    let mut graph = graph(json!({
        "all": { "type": "sequence", "children": ["try", "by_mode"] },
        "try": { "type": "fallback", "children": ["slip", "too_fast", "land"] },
        "slip": { "type": "set", "key": "mode", "value": "lnad" },
        "too_fast": { "type": "action", "expr": "ctx.set(\"gear\", 9 + ctx.tick); Status::Success" },
        "land": { "type": "action", "expr": "ctx.set(\"mode\", \"land\"); Status::Success" },
        "by_mode": { "type": "switch", "variable": { "$board": "mode" }, "cases": ["land"], "children": ["down", "never"] },
        "down": { "type": "action", "expr": "ctx.emit(ctx.get(\"gear\")); Status::Running" },
        "never": { "type": "condition", "expr": "ctx.get(\"mode\") == \"lnad\"" },
    }));
    graph["interface"] = json!({ "observation": {}, "command": "int", "blackboard": { "mode": ["idle", "land"], "gear": "int in 1..5" } });
    assert_eq!(tick(&mut start(&graph, &[]))["commands"], json!([1]));
    assert!(
        warnings(&graph).contains("\"lnad\" is compared with a value that is always \"idle\" or \"land\"")
    );
    assert!(warnings(&graph).contains("the value for the key `mode` is \"lnad\""));
    assert_exports_agree(&graph);
    let folder = TestFolder::empty();
    folder.write("g.json", graph.to_string());
    folder.run("export g.json --to c --scripts -o out").expect(0, "");
    assert!(std::fs::read_to_string(folder.path("out/g.h")).unwrap().contains("g_choice mode;"));
    graph["blackboard"] = json!({ "gear": 0 });
    assert!(warnings(&graph).contains("the first value of `gear` is 0, but must be int in 1..5"));
}

#[test]
fn a_finished_root_gives_no_more_commands_anywhere() {
    let mut graph = graph(json!({ "once": { "type": "action", "expr": "ctx.emit(1); Status::Failure" } }));
    graph["interface"] = json!({ "observation": {}, "command": "int" });
    let folder = TestFolder::empty();
    folder.write("g.json", graph.to_string());
    let mut host =
        arbitree_host::Host::open(folder.path("g.json"), usual_registry(), Default::default()).unwrap();
    assert_eq!([(); 2].map(|()| host.tick::<i64>(&json!({})).unwrap()), [vec![1], vec![]]);
    assert_eq!(host.health().worst().unwrap().flag.name(), "ROOT_FAILED");
    folder.run("export g.json --to c --scripts -o .").expect(0, "");
    folder.write(
        "main.c",
        "#include \"g.h\"\nint main(void) { g_graph g; struct g_world world = {0}; size_t count; g_init(&g, 0, 0, 0);
         g_tick(&g, &world, 0); int status = g_tick(&g, &world, 1); g_commands(&g, &count); return count || status != G_STATUS_FAILURE; }",
    );
    arbitree_testkit::export::succeed(&folder, "cc main.c g.c -lm -o main");
    arbitree_testkit::export::succeed(&folder, "./main");
    graph["nodes"]["once"]["expr"] = "ctx.emit(1); Status::Running".into();
    assert_exports_agree(&graph);
}

#[test]
fn a_hand_written_leafs_command_must_fit_too() {
    let mut graph = graph(json!({
        "top": { "type": "priority", "children": ["go", "stop"] },
        "go": { "type": "behavior", "native": "go" },
        "stop": { "type": "behavior", "expr": "0.5" },
    }));
    graph["interface"] = json!({ "observation": { "v": "float" }, "command": "float in -5..5" });
    let mut options = arbitree_exchange::Options::default();
    options.scripts = true;
    let (folder, language) = (TestFolder::empty(), arbitree_scripting::Rhai::default());
    let mut project = project(&graph, &[]);
    project.name = "g.json".into();
    let export = arbitree_exchange::c(&project, &language, &options).unwrap();
    export.generated.iter().for_each(|(name, text)| folder.write(name, text));
    folder.write(
        "main.c",
        "#include \"g.h\"\n#include <math.h>
         bool g_go_applicable(g_context *ctx) { return true; } bool g_go_committed(g_context *ctx) { return false; }
         void g_go_gain_control(g_context *ctx) {} void g_go_lose_control(g_context *ctx) {}
         g_command g_go_command(g_context *ctx) { return ctx->world->v; }
         double sent(double v) { g_graph g; struct g_world world = {v}; size_t count; g_init(&g, 0, 0, 0);
             g_tick(&g, &world, 0); return *g_commands(&g, &count); }
         int main(void) { return sent(2) != 2 || sent(9) != 0.5 || sent(NAN) != 0.5; }",
    );
    arbitree_testkit::export::succeed(&folder, "cc -w main.c g.c -lm -o main");
    arbitree_testkit::export::succeed(&folder, "./main");
}

#[test]
fn check_finds_keys_out_of_scope_constant_switches_and_whole_quotients() {
    let with_key = |subtree: Json, key: &str| {
        let hurt = json!({ "type": "condition", "expr": format!("10.0 < ctx.get(\"{key}\")") });
        let mut graph = graph(json!({ "use": subtree, "hurt": hurt }));
        graph["blackboard"] = json!({ "limit": 30.0 });
        warnings(&graph)
    };
    let plain = json!({ "type": "subtree", "root": "hurt" });
    assert!(
        with_key(plain.clone(), "limit").contains("the key `limit`, which is out of this subtree's scope")
    );
    assert_eq!(with_key(plain, "@limit"), "");
    assert_eq!(with_key(json!({ "type": "subtree", "root": "hurt", "share_blackboard": true }), "limit"), "");
    assert_eq!(
        with_key(json!({ "type": "subtree", "root": "hurt", "params": { "limit": 3.0 } }), "limit"),
        ""
    );

    let switch = json!({ "type": "switch", "variable": "kind", "cases": ["archer"], "children": ["a", "b"] });
    let nodes = json!({ "top": switch, "a": { "type": "success" }, "b": { "type": "success" } });
    assert!(warnings(&graph(nodes)).contains("the switch is on a constant"));

    let of = |expr: &str| warnings(&graph(json!({ "low": { "type": "condition", "expr": expr } })));
    assert!(of("let share = ctx.tick / 100; 0.2 > share").contains("is a quotient of whole numbers"));
    assert_eq!([of("ctx.tick / 100.0 < 0.2"), of("ctx.tick / 100 < 2")], ["", ""]);
}

#[test]
fn what_a_rejected_option_wrote_and_sent_is_shown_as_undone() {
    let graph = graph(json!({
        "top": { "type": "priority", "verifier": "slow", "children": ["job", "stop"] },
        "job": { "type": "sequence", "children": ["claim", "go"] },
        "claim": { "type": "set", "key": "claimed", "value": true },
        "go": { "type": "action", "expr": "ctx.emit(\"fast\"); Status::Running" },
        "stop": { "type": "behavior" },
        "slow": { "type": "verifier", "expr": "command != \"fast\"" },
    }));
    let mut run = start(&graph, &[]);
    run.decide(arbitree_run::Tracing::All);
    let mut frame = arbitree_debugger::Frame::new(&run, 0, &Default::default(), false);
    frame.reports = arbitree_agent::reports(&frame.compiled, &frame.trace);
    let why = |id| {
        let node = frame.compiled.find(id).unwrap();
        arbitree_debugger::why(&frame.compiled, &frame.reports, arbitree_debugger::Completeness::Whole, node)
    };
    assert!(why("claim").contains("Its write was undone, because job was rejected"));
    assert!(why("go").contains("Its command was dropped, because job was rejected"));
    let mut steps = (0..frame.trace.len()).map(|step| arbitree_debugger::describe_step(&frame, step));
    assert!(steps.any(|step| step == "sets claimed to true, which is undone: job was rejected"));
    let row = frame.board_at(usize::MAX, &frame.reports).remove(0);
    assert!(row.value.is_unit() && row.undone.is_some_and(|undone| undone.value == true.into()));
}
