//! Random scripts of the kind that can be compiled, with overflows, bad indexes and values of the wrong type.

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

const HEAD: &str = "import \"m\" as m;
const GAIN = 0.25;
fn count() { this.n = (this.n ?? 0) + 1; this.n }
fn norm() { this.x.abs() + this.y.abs() }
fn roll(ctx) { (ctx.random() * 10.0).to_int() }
";
const WORDS: [&str; 3] = ["up", "down", "stay"];
const INTS: [i64; 14] = [0, 1, -1, 2, 3, -7, 5, 63, 64, -64, 1 << 32, 3_037_000_500, i64::MAX, i64::MIN];
const FLOATS: [f64; 12] =
    [0.0, 1.0, -1.5, 0.1, 0.2, 0.3, 2.5, 1e-17, 7.0, 1e300, -1e30, 9.223_372_036_854_776e18];

pub fn interface() -> Json {
    json!({
        "observation": { "i": "int", "x": "float", "b": "bool", "w": "Word", "maybe": "int?", "p": "Point", "q": "Point?", "items": "int[4]", "name": "text" },
        "command": { "by": "int", "value": "(bool | int | float | Word | Point | int[64])?" },
        "types": { "Word": WORDS, "Point": { "x": "int", "y": "int" } },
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
        ("name", ["up", "other", ""][dice.below(3)].into()),
        ("maybe", (dice.below(3) > 0).then(|| int(dice)).into()),
        ("p", point(dice)),
        ("q", (dice.below(3) > 0).then(|| point(dice)).into()),
        ("items", Value::list(Vec::from_iter((0..dice.below(5)).map(|_| int(dice))))),
    ])
}

/// In a pattern, these stand for an expression: an int, a float, a bool, a word, an int or `()`, a point, a list,
/// and any plain value.
const KINDS: &str = "IFBWMPLA";

/// The first few of each kind have no parts.
fn patterns(kind: char) -> (usize, &'static [&'static str]) {
    match kind {
        'I' => (
            9,
            &[
                "ctx.world.i",
                "ctx.params.n",
                "ctx.tick",
                "m::LIMIT",
                "ctx.get(\"total\")",
                "ctx.world.p.x",
                "roll(ctx)",
                "this.count()",
                "ctx.agent",
                "(<I> + <I>)",
                "(<I> - <I>)",
                "(<I> * <I>)",
                "(<I> / <I>)",
                "(<I> % <I>)",
                "(<I> ** <I>)",
                "(<I> << <I>)",
                "(<I> >> <I>)",
                "(<I> & <I>)",
                "(<I> | <I>)",
                "(<I> ^ <I>)",
                "(-(<I>))",
                "abs(<I>)",
                "sign(<F>)",
                "min(<I>, <I>)",
                "max(<I>, <I>)",
                "(<F>).to_int()",
                "(<M> ?? <I>)",
                "(<P>).y",
                "(<P>).norm()",
                "(<L>)[<I> % 3]",
                "(<L>).len()",
                "m::sum(<L>)",
                "m::twice(<I>)",
                "m::positive(<I>)",
                "m::pick(<B>, <I>, <I>)",
                "(if <B> { <I> } else { <I> })",
                "(switch <I> { 0 | 1 => <I>, 2 if <B> => <I>, 2..100 => <I>, _ => <I> })",
                "(switch <W> { \"up\" => <I>, _ => <I> })",
                "(#{ up: 1, down: <I>, stay: 3 })[<W>]",
                "(<L>).index_of(<I>)",
                "(<M> + 1)",
                "({ <S> <I> })",
            ],
        ),
        'F' => (
            6,
            &[
                "ctx.world.x",
                "ctx.params.gain",
                "ctx.time",
                "ctx.random()",
                "global::GAIN",
                "ctx.get(\"level\")",
                "(<F> + <F>)",
                "(<F> - <I>)",
                "(<I> * <F>)",
                "(<F> / <F>)",
                "(<F> % <F>)",
                "(<F> ** <I>)",
                "(-(<F>))",
                "(<F>).abs()",
                "min(<F>, <F>)",
                "max(<I>, <F>)",
                "(<I>).to_float()",
                "sqrt(<F>)",
                "(<F>).floor()",
                "(<F>).round",
                "(<F>).ceiling()",
                "(<F>).fraction()",
                "(<F>).int()",
                "(<F>).to_radians()",
                "(<F>).to_degrees()",
                "m::twice(<F>)",
                "(if <B> { <F> } else { <F> })",
                "(PI() * <F>)",
            ],
        ),
        'B' => (
            4,
            &[
                "ctx.world.b",
                "true",
                "false",
                "(ctx.world.name == \"up\")",
                "(<I> < <I>)",
                "(<I> >= <I>)",
                "(<I> == <I>)",
                "(<F> < <F>)",
                "(<F> <= <F>)",
                "(<F> == <F>)",
                "(<F> != <I>)",
                "(<I> > <F>)",
                "(<F> >= <F>)",
                "(<B> && <B>)",
                "(<B> || <B>)",
                "(!(<B>))",
                "(<B> ^ <B>)",
                "(<B> & <B>)",
                "(<B> == <B>)",
                "(<M> == ())",
                "(<M> < <I>)",
                "(<M> != <M>)",
                "(<A> == <A>)",
                "(<W> == <W>)",
                "(<W> != ctx.world.name)",
                "(<I> in <L>)",
                "(<I> in <I>..<I>)",
                "(<I> !in 0..=3)",
                "(<L>).is_empty()",
                "(<L> == <L>)",
                "(<P> == <P>)",
                "(<I>).is_odd()",
                "(<F>).is_nan()",
                "(<F>).is_finite",
                "(<F>).is_infinite()",
                "(<F>).is_zero()",
            ],
        ),
        'W' => (
            4,
            &[
                "ctx.world.w",
                "\"up\"",
                "\"down\"",
                "ctx.params.word",
                "(if <B> { <W> } else { \"stay\" })",
                "[\"up\", \"down\", \"stay\"][<I> % 4]",
                "(this.word ?? <W>)",
                "(ctx.get(\"word\") ?? <W>)",
            ],
        ),
        'M' => (
            7,
            &[
                "ctx.world.maybe",
                "()",
                "this.n",
                "ctx.world.q?.x",
                "ctx.get(\"loose\")",
                "this.spot?.y",
                "ctx.params.absent",
                "<I>",
                "(if <B> { <I> })",
                "l.get(<I>)",
                "(switch <A> { () => 0, 1 => <I>, 2.5 => 2, true => 3, \"up\" => 4, 3..90 => 5 })",
            ],
        ),
        'P' => (
            2,
            &[
                "ctx.world.p",
                "ctx.params.home",
                "(#{ x: <I>, y: <I> })",
                "(ctx.world.q ?? <P>)",
                "(this.spot ?? <P>)",
                "(ctx.get(\"spot\") ?? <P>)",
                "m::pick(<B>, <P>, <P>)",
            ],
        ),
        'L' => (
            5,
            &[
                "ctx.world.items",
                "m::TABLE",
                "ctx.params.steps",
                "ctx.get(\"trail\")",
                "[]",
                "[<I>]",
                "[<I>, <I>, <I>]",
                "(this.seen ?? <L>)",
                "(if <B> { <L> } else { <L> })",
            ],
        ),
        'A' => (
            0,
            &[
                "<I>",
                "<F>",
                "<B>",
                "<W>",
                "<M>",
                "m::pick(<B>, <A>, <A>)",
                "(if <B> { <I> } else { <F> })",
                "(<A> - <I>)",
                "(<M> ?? <A>)",
            ],
        ),
        _ => (
            12,
            &[
                "<E>(<A>);",
                "<E>(<I>);",
                "<E>(<F>);",
                "<E>(<B>);",
                "<E>(<P>);",
                "<E>(<L>);",
                "<E>(<W>);",
                "i = <I>;",
                "x += <F>;",
                "i -= <I>;",
                "a = <A>;",
                "ctx.note(`${<A>} and ${<M>}`);",
                "this.word = <W>;",
                "this.spot = <P>;",
                "this.spot.x += <I>;",
                "this.seen = <L>;",
                "this.seen[<I> % 2] = <I>;",
                "if (this.seen ?? []).len() < 9 { this.seen.push(<I>); }",
                "<E>(this.seen.shift());",
                "p.y = <I>;",
                "p = <P>;",
                "l = <L>;",
                "if l.len() < 9 { l.push(<I>); }",
                "l[<I> % 3] *= <I>;",
                "<E>(l.pop());",
                "<E>(l.remove(<I>));",
                "l.truncate(<I>);",
                "l.pad(4, <I>);",
                "ctx.set(\"total\", <A>);",
                "ctx.set(\"level\", <I>);",
                "ctx.set(\"loose\", <M>);",
                "ctx.set(\"word\", <W>);",
                "ctx.set(\"spot\", <P>);",
                "ctx.set(\"trail\", <L>);",
                "if <B> { <S> } else if <B> { <S> <S> }",
                "if <B> { <S> return Status::Success; }",
                "if <B> && <B> { throw \"no\"; }",
                "for (item, place) in <L> { let i = item; <E>(place); <S> }",
                "for i in <I> % 2..<I> % 5 { if <B> { continue; } <S> if <B> { break; } }",
                "for i in range(4, -1, -2) { <S> }",
                "{ let n = 0; while n < 3 && <B> { n += 1; <S> } }",
                "{ let n = 0; do { n += 1; if n < 4 && <B> { continue; } <S> } until n > 2 || <B>; }",
                "{ let n = 0; loop { n += 1; if n > 2 { break; } <S> } }",
                "{ let i = <I>; <S> <E>(i); }",
                "switch <W> { \"up\" => { <S> } \"down\" if <B> => { <S> } }",
            ],
        ),
    }
}

fn expand(kind: char, depth: usize, dice: &mut Dice, by: usize) -> String {
    let (plain, all) = patterns(kind);
    let variable = [('I', "i"), ('F', "x"), ('P', "p"), ('L', "l"), ('A', "a")]
        .into_iter()
        .find(|known| known.0 == kind);
    let pattern = match (kind, dice.below(if depth == 0 { 4 } else { 12 }), variable) {
        ('E', ..) => return format!("send{by}"),
        (_, 0, Some((_, name))) => return name.into(),
        ('I', 1 | 2, _) => {
            return format!("({})", INTS[dice.below(INTS.len() - 1).min(dice.below(INTS.len() + 6))]);
        }
        ('F', 1 | 2, _) => return format!("({:?})", FLOATS[dice.below(FLOATS.len())]),
        _ if depth == 0 => all[dice.below(if plain == 0 { 5 } else { plain })],
        _ => all[dice.below(all.len())],
    };
    let mut text = String::new();
    for (index, piece) in pattern.split('<').enumerate() {
        match piece.as_bytes() {
            [kind, b'>', ..] if index > 0 && (KINDS.contains(*kind as char) || b"SE".contains(kind)) => {
                text += &(expand(*kind as char, depth.saturating_sub(1), dice, by) + &piece[2..]);
            }
            _ => text.extend([if index > 0 { "<" } else { "" }, piece]),
        }
    }
    text
}

/// An action with its parameters. Each of its commands has `by` as that field.
pub fn random_action(by: usize, dice: &mut Dice) -> (String, Json) {
    let statements =
        String::from_iter((0..1 + dice.below(4)).map(|_| format!("    {}\n", expand('S', 3, dice, by))));
    let statements = statements.replace(&format!("send{by}("), "send(ctx, ");
    let script = format!(
        "{HEAD}fn send(ctx, value) {{ ctx.emit(#{{ by: {by}, value: value }}); }}
fn tick(ctx) {{
    let i = ctx.world.i; let x = 0.5; let a = (); let p = #{{ x: 1, y: 2 }}; let l = [4, 5];
{statements}    send(ctx, [i, p.y, m::sum(l) % 1000]); send(ctx, x); send(ctx, a); send(ctx, this.n); send(ctx, this.spot);
    Status::Success
}}\n"
    );
    (script, json!({ "n": 2, "gain": 1.5, "word": "stay", "home": { "x": 0, "y": -4 }, "steps": [2, 0, 9] }))
}
