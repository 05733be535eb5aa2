//! Random scripts, with overflows, bad indexes, values of the wrong type, and some parts that are not compiled.

use std::collections::HashMap;
use std::sync::LazyLock;

use arbitree_agent::Value;
use arbitree_run::Dice;
use serde_json::{Value as Json, json};

/// The module that the scripts import as `m`.
pub const MODULE: &str = "export const LIMIT = 7;
export const TABLE = [3, -1, LIMIT * 2];
fn twice(x) { x + x }
fn pick(flag, one, other) { if flag { return one; } other }
fn sum(items) { let sum = 0; for item in items { sum += item; } sum }
fn positive(x) { if x < 0 { throw `${x} is negative`; } x }";

const HELPERS: &str = "fn count() { this.n = (this.n ?? 0) + 1; this.n }
fn norm() { this.x.abs() + this.y.abs() }
fn bump(by) { this += by; }
fn shift_by(by) { this.x += by; this.y /= by; }
fn roll(ctx) { (ctx.random() * 10.0).to_int() }
";

const TOP_LEVELS: [&str; 4] = [
    "const GAIN = 0.25;",
    "const HALF = 0.5; const GAIN = HALF * HALF;",
    "let total = 0; for n in 0..4 { total += n; } const GAIN = total / 8.0;",
    "const GAIN = 9.0; const GAIN = if m::LIMIT > 3 { 0.75 } else { 0.0 };",
];

/// Functions that take the place of Rhai's own.
const CLASHES: [&str; 9] = [
    "fn contains(all, item) { item == 1 }",
    "fn contains(item) { item == 2 }",
    "fn abs(x) { 42 }",
    "fn abs() { 43 }",
    "fn len() { 2 }",
    "fn min(one, other) { other }",
    "fn push(item) { this = [item]; }",
    "fn range(first, end, step) { [end] }",
    "fn sort() { this.reverse(); }",
];

const WORDS: [&str; 3] = ["up", "down", "stay"];
const INTS: [i64; 14] = [0, 1, -1, 2, 3, -7, 5, 63, 64, -64, 1 << 32, 3_037_000_500, i64::MAX, i64::MIN];
const FLOATS: [f64; 12] =
    [0.0, 1.0, -1.5, 0.1, 0.2, 0.3, 2.5, 1e-17, 7.0, 1e300, -1e30, 9.223_372_036_854_776e18];

pub fn interface() -> Json {
    json!({
        "observation": { "i": "int", "x": "float", "b": "bool", "w": "Word", "maybe": "int?", "p": "Point", "q": "Point?", "items": "int[4]", "name": "text",
            "mixed": "(Small | float | Word)?", "others": "Point[3]", "long": "int[24]", "anything": "any",
            "deep": { "n": "int in -2..2", "at": "Point?", "words": "Word[2]" } },
        "command": { "by": "int", "value": "(bool | int | float | Word | Point | int[64])?" },
        "types": { "Word": WORDS, "Small": "int in 0..3", "Point": { "x": "int", "y": "int" } },
    })
}

pub fn blackboard() -> Json {
    json!({ "total": 0, "level": 0.5, "trail": [1, 2] })
}

pub fn observation(dice: &mut Dice) -> Value {
    let int = |dice: &mut Dice| {
        Value::from(if dice.below(4) == 0 { INTS[dice.below(INTS.len())] } else { dice.below(9) as i64 - 3 })
    };
    let point = |dice: &mut Dice| Value::map([("x", int(dice)), ("y", int(dice))]);
    let floats = [&FLOATS[..], &[f64::INFINITY, f64::NAN]].concat();
    Value::map([
        ("i", int(dice)),
        ("x", floats[dice.below(floats.len())].into()),
        ("b", (dice.below(2) == 0).into()),
        ("w", WORDS[dice.below(3)].into()),
        ("name", ["up", "other", "", "über", "p", "😀up"][dice.below(6)].into()),
        ("maybe", (dice.below(3) > 0).then(|| int(dice)).into()),
        ("p", point(dice)),
        ("q", (dice.below(3) > 0).then(|| point(dice)).into()),
        ("items", Value::list(Vec::from_iter((0..dice.below(5)).map(|_| int(dice))))),
        (
            "mixed",
            [Value::Unit, 0.into(), 2.into(), (-0.0).into(), 2.0.into(), 0.5.into(), "up".into()]
                [dice.below(7)]
            .clone(),
        ),
        ("others", Value::list(Vec::from_iter((0..dice.below(4)).map(|_| point(dice))))),
        ("long", Value::list(Vec::from_iter((0..18 + dice.below(7)).map(|_| dice.below(30) as i64)))),
        ("anything", int(dice)),
        ("undeclared", int(dice)),
        (
            "deep",
            Value::map([
                ("n", Value::Int(dice.below(5) as i64 - 2)),
                ("at", (dice.below(2) > 0).then(|| point(dice)).into()),
                ("words", Value::list(Vec::from_iter((0..dice.below(3)).map(|_| WORDS[dice.below(3)])))),
            ]),
        ),
    ])
}

/// For each letter of the grammar: how many of its patterns end a nesting, and all of them.
static GRAMMAR: LazyLock<HashMap<char, (usize, Vec<&str>)>> = LazyLock::new(|| {
    let sections = include_str!("grammar.txt").split("\n\n[").skip(1);
    let section = |text: &'static str| {
        let lines = || text.lines().skip(1);
        let plain = lines().take_while(|line| !line.is_empty()).count();
        (text.chars().next().unwrap(), (plain, lines().filter(|line| !line.is_empty()).collect()))
    };
    sections.map(section).collect()
});

fn expand(kind: char, depth: usize, dice: &mut Dice) -> String {
    let variable = [('I', "i"), ('F', "x"), ('P', "p"), ('L', "l"), ('A', "a")]
        .into_iter()
        .find(|known| known.0 == kind);
    let (plain, all) = &GRAMMAR[&kind];
    let pattern = match (kind, dice.below(if depth == 0 { 4 } else { 12 }), variable) {
        (_, 0, Some((_, name))) => return name.into(),
        ('I', 1 | 2, _) => {
            return format!("({})", INTS[dice.below(INTS.len() - 1).min(dice.below(INTS.len() + 6))]);
        }
        ('F', 1 | 2, _) => return format!("({:?})", FLOATS[dice.below(FLOATS.len())]),
        _ => all[dice.below(if depth == 0 { *plain } else { all.len() })],
    };
    let mut text = String::new();
    for (index, piece) in pattern.replace("<E>(", "send(ctx, ").split('<').enumerate() {
        match piece.as_bytes() {
            [kind @ b'A'..=b'Z', b'>', ..] if index > 0 => {
                text += &(expand(*kind as char, depth.saturating_sub(1), dice) + &piece[2..]);
            }
            _ => text.extend([if index > 0 { "<" } else { "" }, piece]),
        }
    }
    text
}

/// An action with its parameters. Each of its commands has `by` as that field.
pub fn random_action(by: usize, dice: &mut Dice) -> (String, Json) {
    let statements =
        String::from_iter((0..1 + dice.below(3)).map(|_| format!("    {}\n", expand('S', 3, dice))));
    let clash = if dice.below(4) == 0 { CLASHES[dice.below(CLASHES.len())] } else { "" };
    let functions = format!(
        "{HELPERS}{clash}
fn send(ctx, value) {{ ctx.emit(#{{ by: {by}, value: value }}); }}
fn tick(ctx) {{
    let i = ctx.world.i; let x = 0.5; let a = (); let p = #{{ x: 1, y: 2 }}; let l = [4, 5];
{statements}    send(ctx, [i, p.y, m::sum(l) % 1000]); send(ctx, x); send(ctx, a == ()); send(ctx, this.n); send(ctx, this.spot);
    Status::Success
}}\n"
    );
    // A script without a top level runs as bytecode, and any other as a tree.
    let script = if dice.below(2) == 0 {
        format!("import \"m\" as m;\n{}\n{functions}", TOP_LEVELS[dice.below(TOP_LEVELS.len())])
    } else {
        let own = functions
            .replace("m::LIMIT", "7")
            .replace("m::TABLE", "[3, -1, 14]")
            .replace("global::GAIN", "0.25");
        format!("{}\n{}", &MODULE[MODULE.find("fn ").unwrap()..], own.replace("m::", ""))
    };
    let params = json!({
        "n": 2, "gain": 1.5, "word": "stay", "home": { "x": 0, "y": -4 }, "steps": [2, 0, 9],
        "table": { "down": 4 }, "mixed": [2.5, "up", true, 1], "total": { "$board": "total" },
    });
    (script, params)
}

/// A graph that ticks each of these scripts with its parameters.
pub fn actions(scripts: &[(String, Json)]) -> arbitree_graph::Project {
    let names = |word: &str| Vec::from_iter((0..scripts.len()).map(|number| format!("{word}{number}")));
    let mut nodes = json!({ "top": { "type": "parallel_all", "children": names("s") } });
    let mut files = vec![("m.rhai".to_owned(), MODULE)];
    for (name, (script, params)) in names("s").into_iter().zip(scripts) {
        nodes[&name] = json!({ "type": "action", "script": format!("{name}.rhai"), "params": params });
        files.push((format!("{name}.rhai"), script));
    }
    let mut graph = crate::support::graph(nodes);
    graph["on_finish"] = "restart".into();
    (graph["interface"], graph["blackboard"]) = (interface(), blackboard());
    crate::support::project(&graph, &Vec::from_iter(files.iter().map(|(name, text)| (&**name, *text))))
}
