//! Exports for devices: what they hold, what they refuse, and that they decide as the engine does.

use arbitree_testkit::export::{STRICT_C, attempt, succeed};
use arbitree_testkit::support::{TestFolder, graph};
use serde_json::json;

use crate::program::RunProgram;

fn compile_both(folder: &TestFolder, name: &str) {
    folder.run(&format!("export {name}.json --to rust -o rust")).expect(0, "The state takes about");
    succeed(folder, "rustc --edition 2021 --crate-type lib --emit metadata -D warnings rust/src/lib.rs");
    folder.run(&format!("export {name}.json --to c -o c")).expect(0, "You supply");
    for level in ["-O0", "-O2", "-Os -D{}_TRACE"] {
        succeed(
            folder,
            &format!("cc {STRICT_C} {} -c c/{name}.c", level.replace("{}", &name.to_uppercase())),
        );
    }
    succeed(folder, &format!("c++ -Wall -Wextra -Werror -pedantic -fsyntax-only -x c++ c/{name}.h"));
}

#[test]
fn an_export_without_the_scripts_says_how_to_get_them() {
    let folder = TestFolder::with_sample("line_robot");
    folder.run("export line_robot.json --to c -o plain").expect(0, "With --scripts");
    let compiled = folder.run("export line_robot.json --to c --scripts -o compiled");
    assert!(!compiled.expect(0, "Wrote").err.contains("--scripts"));
}

#[test]
fn every_sample_compiles_cleanly() {
    for sample in arbitree_samples::SAMPLES {
        compile_both(&TestFolder::with_sample(sample.name), sample.name);
    }
}

#[test]
fn awkward_names_and_notes_stay_text() {
    let ids = [
        "fn",
        "self",
        "int",
        "a-b",
        "a_b",
        "A B",
        "a_b_2",
        "走る",
        "止まる",
        "9",
        "*/ x /*",
        "\"\\\n??/",
        "@rules@ $ %_ {",
    ];
    let note = "ends */ here\n#error no ??/\n\u{202e}``` \\";
    let params = json!({
        "type": 1, "class": 2.5, "ctx": true, "a-b": note, "a b": null, "list": [1, 2], "words": ["a"], "mixed": [1, "x"],
        "none": [], "gains": { "p": 1e300, "i": [{ "d": i64::MIN }] }, "int64_t": { "$board": "struct" }, "loose": { "$board": "é" },
    });
    let mut document = graph(json!({ "top": { "type": "sequence", "note": note, "children": ids } }));
    ids.iter()
        .for_each(|id| document["nodes"][id] = json!({ "type": "action", "note": note, "params": params }));
    document["blackboard"] = json!({ "struct": note, "self": 1, "a.b": 0.5, "a_b": false, "any": null });
    let folder = TestFolder::empty();
    folder.write("awkward.json", document.to_string());
    compile_both(&folder, "awkward");

    for (id, node) in
        [("tick", json!({ "type": "success" })), ("off", json!({ "type": "behavior", "disabled": true }))]
    {
        let folder = TestFolder::empty();
        folder.write("tiny.json", graph(json!({ id: node })).to_string());
        compile_both(&folder, "tiny");
    }
}

#[test]
fn exporting_again_gives_the_same_bytes_and_keeps_the_users_code() {
    let folder = TestFolder::with_sample("pacman");
    folder.run("export pacman.json --to rust -o out").expect(0, "fn avoid_ghost_applicable(");
    let generated = folder.read("out/src/graph.rs");
    assert!(
        generated.contains("pub distance: i64,\n    pub safe_distance: i64")
            && !generated.contains("stay_in_place_applicable")
    );
    folder.write("out/src/lib.rs", "// mine");
    folder.run("export pacman.json --to rust -o out").expect(0, "");
    assert_eq!(
        (folder.read("out/src/graph.rs"), folder.read("out/src/lib.rs")),
        (generated.clone(), "// mine".into())
    );

    folder.write("out/src/graph.rs", generated + "fn mine() {}");
    folder.run("export pacman.json --to rust -o out").expect(2, "not generated");
    assert!(folder.read("out/src/graph.rs").ends_with("fn mine() {}"));
    folder.run("export pacman.json --to bundle -o pacman.json").expect(2, "would be replaced");
}

#[test]
fn what_needs_a_heap_is_refused_by_node() {
    let folder = TestFolder::empty();
    folder.write(
        "g.json",
        graph(json!({ "store": { "type": "set", "key": "route", "value": [1, 2] } })).to_string(),
    );
    for target in ["rust", "c"] {
        folder
            .run(&format!("export g.json --to {target} -o out"))
            .expect(2, "node `store`: it puts an array");
    }
    assert!(!folder.path("out").exists());
    folder.run("export g.json --to bundle -o g.bundle").expect(0, "bytes");
}

#[test]
fn a_full_command_list_is_the_leafs_error_and_a_missing_leaf_does_not_compile() {
    let folder = TestFolder::empty();
    let nodes = json!({
        "top": { "type": "fallback", "children": ["chatty", "calm"] },
        "chatty": { "type": "action", "expr": "1", "params": { "count": 3 } },
        "calm": { "type": "action", "expr": "1", "params": { "count": 2 } },
    });
    folder.write("g.json", graph(nodes).to_string());
    for target in ["rust", "c"] {
        folder.run(&format!("export g.json --to {target} --commands 2 -o .")).expect(0, "room for 2");
    }
    let method = |name| {
        format!(
        "fn {name}_tick(&mut self, ctx: &mut Context<i64>, _: &(), count: i64) -> Result<Status, Error> {{
            for _ in 0..count {{ let _ = ctx.emit(count); }} Ok(Status::Success) }}"
    )
    };
    let program = |methods: String| {
        format!(
        "include!(\"src/graph.rs\"); struct Mine; impl Leaves for Mine {{ type World = (); type Command = i64; {methods} }}
        fn main() {{ let mut graph = Graph::new(0, 0); graph.tick(&mut Mine, &(), 0);
            print!(\"{{}} {{}}\", graph.commands().sum::<i64>(), graph.error().unwrap().name()); }}"
    )
    };
    folder.write("main.rs", program(method("chatty")));
    assert!(attempt(&folder, "rustc --edition 2021 main.rs").1.contains("missing: `calm_tick`"));
    folder.write("main.rs", program(["chatty", "calm"].map(method).concat()));
    succeed(&folder, "rustc --edition 2021 main.rs");
    assert_eq!(succeed(&folder, "./main"), "4 chatty");

    folder.write("main.c", "#include <stdio.h>\n#include \"g.h\"
        g_status g_calm_tick(g_context *ctx, int64_t count) { for (int i = 0; i < count; i++) g_emit(ctx, count); return G_STATUS_SUCCESS; }
        g_status g_chatty_tick(g_context *ctx, int64_t count) { return g_calm_tick(ctx, count); }
        int main(void) { g_graph g; size_t n; g_init(&g, 0, 0, NULL); g_tick(&g, NULL, 0);
            const g_command *c = g_commands(&g, &n); printf(\"%d %s\", (int)n * c[0], g_name(g_error(&g))); }");
    succeed(&folder, "cc main.c g.c -o main");
    assert_eq!(succeed(&folder, "./main"), "4 chatty");
}
