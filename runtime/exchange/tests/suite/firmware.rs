//! Exports as firmware uses them: with its own clock, buffers, headers and saved state.

use arbitree_exchange::{Export, Options, Refusal};
use arbitree_graph::Json;
use arbitree_scripting::Rhai;
use arbitree_testkit::export::{STRICT_C, attempt, succeed};
use arbitree_testkit::support::{TestFolder, graph, project};
use serde_json::json;

fn action(body: &str, observation: Json, command: Json) -> Json {
    let mut graph = graph(json!({ "act": { "type": "action", "expr": format!("{body}; Status::Running") } }));
    graph["interface"] = json!({ "observation": observation, "command": command });
    graph
}

fn export(graph: &Json, change: impl FnOnce(&mut Options)) -> Result<Export, Refusal> {
    let mut options = Options::default();
    options.scripts = true;
    change(&mut options);
    arbitree_exchange::c(&project(graph, &[]), &Rhai::default(), &options)
}

/// Builds `main` around `body`, in which `g` is a fresh graph, and `tick` returns the first command, if there is one.
fn build(export: &Export, body: &str) -> TestFolder {
    let folder = TestFolder::empty();
    export.write(&folder.path("")).unwrap();
    let main = format!(
        "#include <stdio.h>\n#include <string.h>\n#include \"graph.h\"
        static graph_graph g;
        static const graph_command *tick(graph_graph *own, const graph_world *world, uint64_t micros) {{
            size_t count;
            graph_tick(own, world, micros);
            const graph_command *commands = graph_commands(own, &count);
            return count > 0 ? commands : NULL;
        }}
        int main(int argc, char **argv) {{ (void)argc, (void)argv; graph_init(&g, 0, 0, NULL); {body} }}\n"
    );
    folder.write("main.c", main);
    succeed(
        &folder,
        &format!("cc {STRICT_C} -fsanitize=address,undefined -fPIE -pie main.c graph.c -lm -o main"),
    );
    folder
}

#[test]
fn time_counts_from_the_first_tick_and_stays_exact_with_32_bits() {
    let body = "if this.heard == () || ctx.world.link { this.heard = ctx.time; } ctx.emit(ctx.time - this.heard >= 2.0)";
    for is_32_bit in [false, true] {
        let export =
            export(&action(body, json!({ "link": "bool" }), json!("bool")), |it| it.is_32_bit = is_32_bit)
                .unwrap();
        let main = "graph_world world = {true};
            uint64_t now = UINT64_C(1798891200000000);
            tick(&g, &world, now);
            tick(&g, &world, now += UINT64_C(31536000000000));
            int ticks = 1;
            for (world.link = false; !*tick(&g, &world, now += 10000); ticks++) {}
            printf(\"%d after %d days\", ticks, (int)(g.ctx.micros / UINT64_C(86400000000)));";
        assert_eq!(succeed(&build(&export, main), "./main"), "200 after 365 days");
    }
}

#[test]
fn with_32_bits_the_later_of_two_deadlines_stays_exact() {
    let body = "this.due = max(this.due ?? 0.0, ctx.time + 0.25); ctx.emit(this.due - ctx.time == 0.25)";
    let graph = action(body, json!({ "link": "bool" }), json!("bool"));
    let main = "graph_world world = {true};
        tick(&g, &world, 0);
        printf(\"%d\", *tick(&g, &world, UINT64_C(31536000000000)));";
    assert_eq!(succeed(&build(&export(&graph, |it| it.is_32_bit = true).unwrap(), main), "./main"), "1");
}

#[test]
fn with_32_bits_a_time_that_is_rounded_gets_a_warning() {
    let warnings = |body, is_32_bit| {
        let graph = action(body, json!({ "link": "bool" }), json!("float"));
        Vec::from_iter(
            export(&graph, |it| it.is_32_bit = is_32_bit).unwrap().warnings.into_iter().map(|it| it.message),
        )
    };
    assert!(warnings("ctx.emit(sin(ctx.time * 2.0))", true)[0].contains("a time is rounded here"));
    assert!(warnings("ctx.emit(sin(ctx.time * 2.0))", false).is_empty());
    assert!(warnings("ctx.emit(sin((ctx.time % 4.0) * 2.0))", true).is_empty());
}

#[test]
fn a_choice_that_is_left_at_zero_is_no_order() {
    for (orders, said) in [(json!(["arm", "none"]), "none"), (json!(["arm", "land"]), "error in act")] {
        let graph = action("ctx.emit(ctx.world.order)", json!({ "order": orders }), orders.clone());
        let main = "static graph_world world;
            const graph_command *command = tick(&g, &world, 0);
            command ? printf(\"%s\", graph_choice_name(*command)) : printf(\"error in %s\", graph_name(graph_error(&g)));";
        assert_eq!(succeed(&build(&export(&graph, |_| {}).unwrap(), main), "./main"), said);
    }
}

#[test]
fn kept_strings_are_copies_that_survive_a_copy_of_the_graph_and_another_process() {
    let body = "ctx.emit(this.before?[0] ?? ctx.get(\"first\")); this.before = [this.last ?? ctx.get(\"goal\").name]; this.last = ctx.world.order";
    let mut graph = action(body, json!({ "order": "text" }), json!("text"));
    graph["blackboard"] = json!({ "first": "unset", "goal": { "name": "home" } });
    let main = "static char line[80];
        static graph_graph copy;
        graph_world world = {line};
        FILE *file = fopen(\"saved\", argc > 1 ? \"rb\" : \"wb\");
        if (argc > 1) {
            if (fread(&copy, sizeof copy, 1, file) != 1) return 1;
        } else {
            graph_set(&g.ctx, GRAPH_KEY_FIRST, graph_text(strcpy(line, \"start\")));
            for (int number = 0; number < 3; number++) {
                sprintf(line, \"order%d\", number);
                printf(\"%s \", *tick(&g, &world, 0));
            }
            fwrite(&g, sizeof g, 1, file);
            copy = g;
            memset(&g, 0, sizeof g);
        }
        fclose(file);
        printf(\"%s \", graph_get(&copy.ctx, GRAPH_KEY_FIRST).as.text);
        printf(\"%s \", *tick(&copy, &world, 0));
        memset(line, 'x', 79);
        printf(\"%d %d\", tick(&copy, &world, 0) != NULL, graph_set(&copy.ctx, GRAPH_KEY_FIRST, graph_text(line)));";
    let folder = build(&export(&graph, |_| {}).unwrap(), main);
    assert_eq!(succeed(&folder, "./main"), "start home order0 start order1 0 0");
    assert_eq!(succeed(&folder, "./main again"), "start order1 0 0");
}

#[test]
fn the_room_for_commands_follows_from_the_graph_or_is_asked_for() {
    let room = |top: &str, body: &str, given| {
        let mut graph = action(body, json!({ "items": "int[5]" }), json!("int"));
        graph["nodes"]["other"] =
            json!({ "type": "action", "expr": "ctx.emit(1); ctx.emit(2); Status::Success" });
        graph["nodes"]["top"] = json!({ "type": top, "children": ["other", "act"] });
        graph["root"] = "top".into();
        let export = export(&graph, |it| it.commands = given).map_err(|refusal| refusal.to_string())?;
        let (_, after) = export.generated[0].1.split_once("_CAPACITY ").unwrap();
        Ok::<_, String>((after.split_once('u').unwrap().0.parse::<usize>().unwrap(), export.warnings.len()))
    };
    let each = "for item in ctx.world.items { for i in 0..3 { ctx.emit(item); } }";
    assert_eq!(room("sequence", each, None), Ok((17, 0)));
    assert_eq!(room("priority", each, None), Ok((15, 0)));
    assert_eq!(room("priority", each, Some(4)), Ok((4, 1)));
    assert_eq!(
        room("sequence", "loop { if ctx.random() < 0.5 { ctx.emit(1); return Status::Success; } }", None),
        Ok((3, 0))
    );
    let open = "while ctx.random() < 0.5 { ctx.emit(1); }";
    assert!(
        room("sequence", open, None)
            .is_err_and(|said| said.contains("node `act`") && said.contains("--commands N"))
    );
    assert_eq!(room("sequence", open, Some(30)), Ok((30, 0)));
}

#[test]
fn a_target_that_would_calculate_otherwise_does_not_compile() {
    let graph = action("ctx.emit(ctx.world.x > 48.137154)", json!({ "x": "float" }), json!("bool"));
    let narrow = "-U__DBL_MANT_DIG__ -D__DBL_MANT_DIG__=24";
    for (is_32_bit, flags, said) in [
        (false, narrow, Some("--bits 32")),
        (true, narrow, None),
        (true, "-ffast-math", Some("-fno-fast-math")),
    ] {
        let folder = TestFolder::empty();
        export(&graph, |it| it.is_32_bit = is_32_bit).unwrap().write(&folder.path("")).unwrap();
        let (compiles, output) = attempt(&folder, &format!("cc {flags} -c graph.c"));
        assert!(compiles == said.is_none() && output.contains(said.unwrap_or_default()), "{output}");
    }
}

#[test]
fn no_name_is_a_macro_of_the_system() {
    let names =
        ["near", "far", "small", "interface", "ERROR", "IN", "GetObject", "errno", "st_mtime", "rad1"];
    let body = String::from_iter(
        names.map(|name| format!("ctx.emit(ctx.world.{name} + ctx.params.{name} + ctx.get({name:?}));")),
    );
    let of_each = |value: Json| Json::from_iter(names.map(|name| (name, value.clone())));
    let mut graph =
        action(&format!("let near = 1; {body} ctx.emit(near)"), of_each(json!("int")), json!("int"));
    (graph["nodes"]["act"]["params"], graph["blackboard"]) = (of_each(json!(1)), of_each(json!(2)));
    for scripts in [false, true] {
        let folder = TestFolder::empty();
        export(&graph, |it| it.scripts = scripts).unwrap().write(&folder.path("")).unwrap();
        succeed(
            &folder,
            &format!("cc {STRICT_C} {} -c graph.c", names.map(|name| format!("-D{name}=+")).join(" ")),
        );
    }
}

#[test]
fn renaming_a_parameter_cannot_swap_the_arguments_of_a_hand_written_leaf() {
    let leaf = "#include \"graph.h\"\nbool graph_low_check(graph_context *ctx, graph_arguments_low params) { return !ctx || params.low < params.full; }\n";
    for (other, compiles) in [("full", true), ("resume", false)] {
        let graph = graph(json!({ "low": { "type": "condition", "params": { "low": 20.0, other: 90.0 } } }));
        let folder = TestFolder::empty();
        export(&graph, |it| it.scripts = false).unwrap().write(&folder.path("")).unwrap();
        folder.write("leaves.c", leaf);
        assert_eq!(attempt(&folder, "cc -c graph.c leaves.c").0, compiles);
    }
}
