//! The Rust around the rules: the user's trait, the blackboard, and the calls of leaves.

use arbitree_agent::{Call, NodeIndex, Value};

use super::interface::{Interface, Key, Leaf, Type};
use super::logic::{Logic, wrapper, wrapper_signature};
use super::{fill, indented, lines};

fn type_name(holds: Type) -> &'static str {
    match holds {
        Type::Bool => "bool",
        Type::Int => "i64",
        Type::Float => "f64",
        Type::Text => "&'static str",
        Type::Value => "Value",
        Type::Key => "Key",
    }
}

pub(super) fn value(value: &Value) -> String {
    match Type::of(value) {
        Type::Value | Type::Key => "Value::Unset".into(),
        holds => format!("Value::{holds:?}({value})"),
    }
}

fn constant(holds: Type, constant: &Value) -> String {
    if holds == Type::Value { value(constant) } else { constant.to_string() }
}

pub(super) fn signature(leaf: &Leaf, call: Call) -> String {
    let (extra, result) = match call {
        Call::Applicable | Call::Committed | Call::Check => ("", "bool"),
        Call::Verify => (", command: &Self::Command", "bool"),
        Call::Cost => (", command: Option<&Self::Command>, active: bool", "f64"),
        Call::Command => ("", "Self::Command"),
        Call::Tick => ("", "Status"),
        Call::Next => (", last: Option<(usize, Status)>", "Next"),
        _ => ("", "()"),
    };
    let parameters = String::from_iter(leaf.parameters.iter().map(|parameter| match parameter.length {
        Some(_) => format!(", {}: &[{}]", parameter.name, type_name(parameter.holds)),
        None => format!(", {}: {}", parameter.name, type_name(parameter.holds)),
    }));
    let access = if call.is_question() { "&" } else { "&mut " };
    format!(
        "fn {}_{}({access}self, ctx: {access}Context<Self::Command>, world: &Self::World{extra}{parameters}) -> Result<{result}, Error>",
        leaf.name,
        call.name()
    )
}

fn call_of_leaf(interface: &Interface, leaf: &Leaf, node: NodeIndex, call: Call) -> String {
    let arguments = interface.arguments(leaf, node, constant, |_, items| format!("&[{}]", items.join(", ")));
    let (before, extra, after, otherwise) = match call {
        Call::Verify => ("let Some(command) = self.ctx.command(place) else { return true };\n", ", command", "", "false"),
        Call::Cost => ("", ", self.ctx.command(place), active", "\n.and_then(|cost| if cost.is_nan() { Err(Error) } else { Ok(cost) })", "f64::NAN"),
        Call::Command => ("", "", "\n.and_then(|command| self.ctx.emit(command))", "()"),
        Call::Tick => ("", "", "", "Status::Failure"),
        Call::Next => (
            "let last = last.has_status.then_some((last.child as usize, last.status));\n",
            ", last",
            "\n.map(|next| match next {
                Next::Child(child) => to_step(false, u32::try_from(child).unwrap_or(u32::MAX), Status::Skipped),
                Next::Return(status) => to_step(true, 0, status),
            })",
            "to_step(true, 0, Status::Failure)",
        ),
        _ => ("", "", "", if call.is_question() { "false" } else { "()" }),
    };
    let name = interface.constant(node);
    let judged =
        format!("self.{}({name}, result, {otherwise})", if call.is_question() { "answer" } else { "effect" });
    let end = match call {
        Call::Applicable => format!(
            "let answer = {judged};\nself.trace({name}, if answer {{ Event::Applicable }} else {{ Event::NotApplicable }});\nanswer"
        ),
        _ => judged,
    };
    let method = format!("{}_{}", leaf.name, call.name());
    format!(
        "self.ctx.enter({name}, Call::{call:?});\n{before}let result = self.leaves.{method}(self.ctx, self.world{extra}{arguments}){after};\n{end}"
    )
}

fn function(name: &str, signature: &str, body: &str) -> String {
    let signature =
        signature.replacen('(', if signature.starts_with("()") { "(&mut self" } else { "(&mut self, " }, 1);
    let (start, last) =
        body.rsplit_once('\n').map_or((String::new(), body), |(start, last)| (format!("{start}\n"), last));
    let last = last.strip_prefix("return ").and_then(|value| value.strip_suffix(';')).unwrap_or(last);
    format!("fn {name}{signature} {{\n{start}{last}\n}}\n")
}

fn rules(interface: &Interface, logic: &Logic) -> String {
    let nodes = lines(logic.functions(interface), |(remark, found)| {
        remark.map(|remark| format!("// {remark}\n")).unwrap_or_default()
            + &function(&found.name, found.signature, &found.body)
    });
    let calls = lines(logic.calls(interface), |(leaf, node, call)| {
        let body = call_of_leaf(interface, leaf, node, call);
        format!("#[inline]\n{}", function(&wrapper(interface, node, call), wrapper_signature(call), &body))
    });
    indented(&format!("pub(super) {}\n{nodes}{calls}", function("root", "() -> Status", &logic.root)), 2)
}

fn put(key: &Key) -> String {
    let arm = |pattern: &str, value: &str| {
        format!("({}, {pattern}) => self.now.board.{} = {value},", key.constant(), key.name)
    };
    match key.holds {
        Type::Value => arm("value", "value"),
        Type::Float => {
            format!("{}\n{}", arm("Value::Float(value)", "value"), arm("Value::Int(value)", "value as f64"))
        }
        holds => arm(&format!("Value::{holds:?}(value)"), "value"),
    }
}

pub(super) fn module(interface: &Interface, logic: &Logic) -> String {
    let (compiled, keys) = (interface.compiled(), || interface.keys.values());
    let of_keys = |depth: usize, line: &dyn Fn(usize, &Key) -> String| {
        indented(&lines(keys().enumerate(), |(index, key)| line(index, key)), depth)
    };
    let methods = interface.leaves.iter().map(|leaf| {
        format!("// {}\n{}", leaf.remark, lines(&leaf.calls, |&call| signature(leaf, call) + ";"))
    });
    let setter = |_, key: &Key| {
        let (name, holds) = (&key.name, type_name(key.holds));
        format!(
            "\npub fn set_{name}(&mut self, value: {holds}) {{\nself.put({}, value.into());\n}}",
            key.constant()
        )
    };
    let nodes = lines(interface.nodes.iter().enumerate(), |(index, name)| {
        format!("pub const {}: Self = Self({index});", name.to_uppercase())
    });
    let parts = [
        ("tick_micros", interface.tick_micros.to_string()),
        ("capacity", interface.commands.to_string()),
        ("methods", indented(&Vec::from_iter(methods).join("\n"), 1)),
        ("board_fields", of_keys(1, &|_, key| format!("pub {}: {},", key.name, type_name(key.holds)))),
        (
            "keys",
            of_keys(1, &|index, key| format!("pub const {}: Self = Self({index});", key.name.to_uppercase())),
        ),
        ("gets", of_keys(3, &|_, key| format!("{} => self.now.board.{}.into(),", key.constant(), key.name))),
        ("setters", of_keys(1, &setter)),
        ("puts", of_keys(3, &|_, key| put(key))),
        ("first_values", of_keys(1, &|_, key| format!("{}: {},", key.name, constant(key.holds, &key.first)))),
        (
            "copies",
            of_keys(2, &|index, key| {
                format!("if self.written[{index}] {{\nboard.{0} = self.board.{0};\n}}", key.name)
            }),
        ),
        ("key_count", keys().len().to_string()),
        ("layers", logic.layers.to_string()),
        ("nodes", indented(&nodes, 1)),
        ("node_count", interface.nodes.len().to_string()),
        ("names", super::table(compiled.instances.iter().map(|instance| format!("{:?}", instance.key)))),
        ("children", super::table(interface.child_counts())),
        ("instances", super::table(interface.instance_numbers())),
        ("streams", super::table(compiled.nodes.iter().map(|node| format!("{:#x}", node.stream)))),
        (
            "fields",
            indented(&lines(logic.fields.values(), |field| format!("{}: {},", field.name, field.holds)), 1),
        ),
        ("calls", indented(&lines(Call::ALL, |call| format!("const {call:?}: u32 = {};", call as u32)), 2)),
        ("rules", rules(interface, logic)),
    ];
    fill(include_str!("templates/graph.rs.in"), &parts)
}
