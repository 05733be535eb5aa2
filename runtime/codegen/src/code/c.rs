//! The C around the rules: the header, the blackboard, and the calls of leaves.

use arbitree_agent::{Call, NodeIndex, Value};
use arbitree_graph::Project;
use arbitree_graph::internal::refusal::refuse_if_any;

use super::interface::{Argument, Interface, Key, Leaf, Type};
use super::logic::{Logic, bytes_of, wrapper, wrapper_signature};
use super::{fill, indented, lines, table, translate};
use crate::Refusal;

/// What C99 asks every compiler to take.
const LONGEST_TEXT: usize = 4_095;

/// The type, ready for a name to follow; the word for it in function names; and its member of a value.
fn words(holds: Type) -> [&'static str; 3] {
    match holds {
        Type::Bool => ["bool ", "bool", "flag"],
        Type::Int => ["int64_t ", "int", "whole"],
        Type::Float => ["double ", "float", "number"],
        Type::Text => ["const char *", "text", "text"],
        Type::Value => ["$_value ", "unset", ""],
        Type::Key => ["$_key ", "", ""],
    }
}

fn string(text: &str) -> String {
    let escaped = text.bytes().map(|byte| match byte {
        b' '..=b'~' if !b"\"\\?".contains(&byte) => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    });
    format!("\"{}\"", String::from_iter(escaped))
}

fn literal(value: &Value) -> String {
    match value {
        Value::Text(text) => string(text),
        Value::Int(i64::MIN) => "INT64_MIN".into(),
        Value::Unit => String::new(),
        _ => value.to_string(),
    }
}

pub(super) fn value(value: &Value) -> String {
    format!("$_{}({})", words(Type::of(value))[1], literal(value))
}

fn constant(holds: Type, constant: &Value) -> String {
    if holds == Type::Value { value(constant) } else { literal(constant) }
}

/// A pointer and a length.
fn list(holds: Type, items: &[String]) -> String {
    match items.len() {
        0 => "NULL, 0".into(),
        length => format!("({}const[]){{{}}}, {length}", words(holds)[0], items.join(", ")),
    }
}

/// Refuses the texts that a C string cannot hold.
pub(super) fn check_texts(project: &Project, interface: &Interface) -> Result<(), Refusal> {
    const FLAW: &str = "a text has a NUL or is longer than 4,095 bytes, which a string in C99 cannot be";
    let is_unfit = |text: &str| text.len() > LONGEST_TEXT || text.contains('\0');
    let holds_unfit = |value: &Value| value.as_str().is_some_and(is_unfit);
    let compiled = interface.compiled();
    let has_unfit = |&node: &NodeIndex| {
        let mut arguments = interface.leaf_at(node).into_iter().flat_map(|leaf| &leaf.instances[&node]);
        is_unfit(compiled.key(node))
            || interface.operands(node).iter().any(|&slot| holds_unfit(&compiled.slots[slot as usize].first))
            || arguments.any(|argument| match argument {
                Argument::Constant(value) => holds_unfit(value),
                Argument::List(items) => items.iter().any(holds_unfit),
                _ => false,
            })
    };
    let of_nodes = (0..compiled.nodes.len() as NodeIndex)
        .filter(has_unfit)
        .map(|node| interface.problem(node, FLAW, "shorten it"));
    let of_keys = interface.keys.values().filter(|key| holds_unfit(&key.first));
    let of_keys = of_keys.map(|key| {
        arbitree_graph::Problem::error(
            &project.name,
            format!("in the key `{}`, {FLAW}", key.name),
            "shorten it",
        )
    });
    refuse_if_any(project, of_nodes.chain(of_keys).collect())
}

pub(super) fn signature(leaf: &Leaf, call: Call) -> String {
    let (result, extra) = match call {
        Call::Applicable | Call::Committed | Call::Check => ("bool", ""),
        Call::Verify => ("bool", ", const $_command *command"),
        Call::Cost => ("double", ", const $_command *command, bool active"),
        Call::Command => ("$_command", ""),
        Call::Tick => ("$_status", ""),
        Call::Next => ("$_step", ", $_step last"),
        _ => ("void", ""),
    };
    let parameters = String::from_iter(leaf.parameters.iter().map(|parameter| match &parameter.length {
        Some(length) => format!(", {}const *{}, size_t {length}", words(parameter.holds)[0], parameter.name),
        None => format!(", {}{}", words(parameter.holds)[0], parameter.name),
    }));
    format!("{result} $_{}_{}($_context *ctx{extra}{parameters})", leaf.name, call.name())
}

/// Written for [`translate`], with C's own literals.
fn call_of_leaf(interface: &Interface, leaf: &Leaf, node: NodeIndex, call: Call) -> String {
    let arguments = interface.arguments(leaf, node, constant, list);
    let extra = match call {
        Call::Verify => ", self.ctx.command(place)",
        Call::Cost => ", self.ctx.command(place), active",
        Call::Next => ", last",
        _ => "",
    };
    let (name, called) =
        (interface.constant(node), format!("$_{}_{}(&self.ctx{extra}{arguments})", leaf.name, call.name()));
    let (erred, judge) =
        (format!("self.is_error({name})"), format!("self.ctx.failed = self.is_error({name});"));
    let rest = match call {
        Call::Applicable => format!(
            "let answer: bool = {called};\nanswer = !{erred} && answer;\nself.trace({name}, answer ? Event::Applicable : Event::NotApplicable);\nreturn answer;"
        ),
        Call::Committed | Call::Check | Call::Verify => {
            format!("let answer: bool = {called};\nreturn !{erred} && answer;")
        }
        Call::Cost => format!(
            "let cost: f64 = {called};\nself.ctx.raised |= is_nan(cost);\nreturn {erred} ? to_nan() : cost;"
        ),
        Call::Command => format!("$_emit(&self.ctx, {called});\n{judge}"),
        Call::Tick => format!("let status: Status = {called};\n{judge}\nreturn status;"),
        Call::Next => format!("let next: Step = {called};\n{judge}\nreturn next;"),
        _ => format!("{called};\n{judge}"),
    };
    format!("self.ctx.enter({name}, Call::{call:?});\n{rest}")
}

fn template(text: &str, interface: &Interface) -> String {
    text.replace('\r', "")
        .replace('$', &interface.name)
        .replace("%_", &format!("{}_", interface.name.to_uppercase()))
}

/// A line of C for each key.
fn of_keys(interface: &Interface, depth: usize, line: impl Fn(&Key) -> String) -> String {
    indented(&lines(interface.keys.values(), |key| translate::expression(&line(key), &interface.name)), depth)
}

/// C has no empty struct.
fn or_filler(members: String, depth: usize) -> String {
    if members.is_empty() { indented("char nothing;", depth) } else { members }
}

pub(super) fn header(interface: &Interface, logic: &Logic) -> String {
    let c = |code: &str| translate::expression(code, &interface.name);
    let mut fields = Vec::from_iter(logic.fields.values());
    fields.sort_by_key(|field| std::cmp::Reverse(bytes_of(field.holds)));
    let fields = lines(fields, |field| c(&format!("{} {};", translate::type_name(field.holds), field.name)));
    let methods = interface.leaves.iter().map(|leaf| {
        format!("/* {} */\n{}", leaf.remark, lines(&leaf.calls, |&call| c(&signature(leaf, call)) + ";"))
    });
    let parts = [
        ("tick_micros", interface.tick_micros.to_string()),
        ("capacity", interface.commands.to_string()),
        (
            "nodes",
            indented(
                &lines(0..interface.nodes.len() as NodeIndex, |node| c(&interface.constant(node)) + ","),
                1,
            ),
        ),
        ("keys", of_keys(interface, 1, |key| key.constant() + ",")),
        (
            "board_fields",
            or_filler(of_keys(interface, 1, |key| format!("{}{};", words(key.holds)[0], key.name)), 1),
        ),
        ("layers", logic.layers.to_string()),
        ("fields", or_filler(indented(&fields, 2), 2)),
        ("methods", Vec::from_iter(methods).join("\n")),
    ];
    fill(&template(include_str!("templates/graph.h.in"), interface), &parts)
}

fn put(key: &Key) -> String {
    let (case, field, [_, word, member]) =
        (key.constant(), format!("ctx->now.board.{}", key.name), words(key.holds));
    let (test, value) = match key.holds {
        Type::Value => return format!("case {case}: {field} = value; break;"),
        Type::Float => ("value.type != %_INT && value.type != %_FLOAT".into(), "to_double(value)".into()),
        _ => (format!("value.type != %_{}", word.to_uppercase()), format!("value.as.{member}")),
    };
    format!("case {case}: if ({test}) {{ return false; }} {field} = {value}; break;")
}

/// The helpers that `code` needs. Each stands before those that use it, and an unused one would be a warning.
fn helpers(interface: &Interface, code: &str) -> String {
    let get = |key: &Key| match key.holds {
        Type::Value => format!("case {}: return ctx->now.board.{};", key.constant(), key.name),
        holds => {
            format!("case {}: return $_{}(ctx->now.board.{});", key.constant(), words(holds)[1], key.name)
        }
    };
    let copy = |key: &Key| {
        format!("if (writes->written[{}]) {{\nboard->{1} = writes->board.{1};\n}}", key.constant(), key.name)
    };
    let parts = [
        (
            "streams",
            table(interface.compiled().nodes.iter().map(|node| format!("UINT64_C({:#x})", node.stream))),
        ),
        ("gets", of_keys(interface, 2, get)),
        ("puts", template(&of_keys(interface, 2, put), interface)),
        ("copies", of_keys(interface, 1, copy)),
    ];
    let all = fill(&template(include_str!("templates/helpers.c.in"), interface), &parts);
    let mut needed: Vec<&str> = Vec::new();
    for helper in all.trim_end().rsplit("}\n\n") {
        let name =
            helper.split('(').next().and_then(|head| head.rsplit([' ', '*']).next()).unwrap_or_default();
        if [code].iter().chain(&needed).any(|user| user.contains(&format!("{name}("))) {
            needed.push(helper);
        }
    }
    needed.reverse();
    Vec::from_iter(needed.iter().map(|helper| helper.trim_end_matches('}'))).join("}\n\n") + "}"
}

pub(super) fn source(interface: &Interface, logic: &Logic) -> String {
    let prefix = &interface.name;
    let mut functions = vec![(None, "root".to_owned(), "() -> Status", logic.root.clone())];
    functions.extend(
        logic
            .functions(interface)
            .map(|(remark, found)| (remark, found.name.clone(), found.signature, found.body.clone())),
    );
    functions.extend(logic.calls(interface).map(|(leaf, node, call)| {
        (
            None,
            wrapper(interface, node, call),
            wrapper_signature(call),
            call_of_leaf(interface, leaf, node, call),
        )
    }));
    let rules = lines(&functions, |(remark, name, signature, body)| {
        remark.as_ref().map(|remark| format!("/* {remark} */\n")).unwrap_or_default()
            + &translate::function(name, signature, body, prefix)
    });
    let frame = template(include_str!("templates/graph.c.in"), interface);
    let parts = [
        ("calls", table(Call::ALL.map(|call| translate::expression(&format!("Call::{call:?}"), prefix)))),
        ("helpers", helpers(interface, &format!("{rules}{frame}"))),
        (
            "prototypes",
            lines(&functions, |(_, name, signature, _)| translate::prototype(name, signature, prefix) + ";"),
        ),
        ("rules", indented(&rules, 0)),
        (
            "first_values",
            of_keys(interface, 1, |key| {
                format!("g->ctx.now.board.{} = {};", key.name, constant(key.holds, &key.first))
            }),
        ),
        ("names", table(interface.compiled().instances.iter().map(|instance| string(&instance.key)))),
        ("children", table(interface.child_counts())),
        ("instances", table(interface.instance_numbers())),
    ];
    fill(&frame, &parts)
}
