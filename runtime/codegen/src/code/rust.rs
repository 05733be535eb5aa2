//! The Rust around the rules: the user's trait, the blackboard, and the helpers.

use arbitree_agent::Call;

use super::template::{fill, lines};
use crate::interface::{Interface, Key, Leaf};
use crate::ir::{Expr, LeafCall, Type};
use crate::print::{RustPrinter, items, rust_constant, rust_type};
use crate::rules::Rules;

/// Clippy objects to more.
const FEW_ARGUMENTS: usize = 7;

fn parameters(leaf: &Leaf, call: Call) -> Vec<String> {
    let access = if call.is_question() { "&" } else { "&mut " };
    let own: &[&str] = match call {
        Call::Verify => &["command: &Self::Command"],
        Call::Cost => &["command: Option<&Self::Command>", "active: bool"],
        Call::Next => &["last: Option<(usize, Status)>"],
        _ => &[],
    };
    let first = [
        format!("{access}self"),
        format!("ctx: {access}Context<Self::Command>"),
        "world: &Self::World".into(),
    ];
    let last = leaf
        .parameters
        .iter()
        .map(|parameter| format!("{}: {}", parameter.name, rust_type(&parameter.whole_type())));
    first.into_iter().chain(own.iter().map(|own| own.to_string())).chain(last).collect()
}

pub(super) fn signature(leaf: &Leaf, call: Call) -> String {
    let result =
        if call == Call::Command { "Self::Command".into() } else { rust_type(&LeafCall::result_of(call)) };
    format!(
        "fn {}_{}({}) -> Result<{result}, Error>",
        leaf.name,
        call.name(),
        parameters(leaf, call).join(", ")
    )
}

fn put(key: &Key, constant: &str) -> String {
    let arm = |pattern: &str, value: &str| {
        format!("({constant}, {pattern}) => self.now.board.{} = {value},", key.name)
    };
    match &key.holds {
        Type::Value => arm("value", "value"),
        Type::Float => {
            format!("{}\n{}", arm("Value::Float(value)", "value"), arm("Value::Int(value)", "value as f64"))
        }
        holds => arm(&format!("Value::{holds:?}(value)"), "value"),
    }
}

fn get(key: &Key, constant: &str) -> String {
    format!(
        "{constant} => self.now.board.{}{},",
        key.name,
        if key.holds == Type::Value { "" } else { ".into()" }
    )
}

fn setter(key: &Key, constant: &str) -> String {
    let value = if key.holds == Type::Value { "value" } else { "value.into()" };
    format!(
        "\npub fn set_{}(&mut self, value: {}) {{\n    self.put({constant}, {value});\n}}",
        key.name,
        rust_type(&key.holds)
    )
}

pub(super) fn module(interface: &Interface, rules: &Rules) -> String {
    let (compiled, keys, fields) = (interface.compiled(), || interface.keys.values(), &rules.module.fields);
    let mut needs = rules.module.needs();
    let facts = [
        ("keys", keys().len() > 0),
        (
            "float_key",
            keys().any(|key| {
                key.first.as_float().is_some() && key.first.as_int().is_none() || key.holds == Type::Float
            }),
        ),
        (
            "many_arguments",
            interface.methods().any(|(leaf, call)| parameters(leaf, call).len() > FEW_ARGUMENTS),
        ),
        ("tables", !rules.module.tables.is_empty()),
    ];
    needs.extend(facts.into_iter().filter(|(_, holds)| *holds).map(|(name, _)| name.into()));
    let of_keys = |depth: usize, text: fn(&Key, &str) -> String| {
        lines(depth, keys(), |key| text(key, &rust_constant(&key.constant().into())))
    };
    let constants = |names: &mut dyn Iterator<Item = &String>| {
        lines(1, names.enumerate(), |(index, name)| {
            format!("pub const {}: Self = Self({index});", name.to_uppercase())
        })
    };
    let methods = interface.leaves.iter().map(|leaf| {
        format!("    // {}\n{}", leaf.remark, lines(1, &leaf.calls, |&call| signature(leaf, call) + ";"))
    });
    let calls = Call::ALL.into_iter().filter(|call| needs.contains(&*format!("Call::{call:?}")));
    let printer = RustPrinter::new(&rules.module);
    let parts = [
        ("tick_micros", interface.tick_micros.to_string()),
        ("capacity", interface.commands.to_string()),
        ("methods", Vec::from_iter(methods).join("\n")),
        ("board_fields", of_keys(1, |key, _| format!("pub {}: {},", key.name, rust_type(&key.holds)))),
        ("keys", constants(&mut keys().map(|key| &key.name))),
        ("gets", of_keys(3, get)),
        ("setters", of_keys(1, setter)),
        ("puts", of_keys(3, put)),
        (
            "first_values",
            of_keys(1, |key, _| {
                format!("{}: {},", key.name, rust_constant(&Expr::constant(&key.holds, &key.first)))
            }),
        ),
        (
            "copies",
            of_keys(2, |key, constant| {
                format!("if self.written[{constant}.0] {{\n    board.{0} = self.board.{0};\n}}", key.name)
            }),
        ),
        ("key_count", keys().len().to_string()),
        ("layers", rules.layers.to_string()),
        ("nodes", constants(&mut interface.nodes.iter())),
        ("node_count", interface.nodes.len().to_string()),
        ("names", items(compiled.instances.iter().map(|instance| format!("{:?}", instance.key)), 0)),
        ("children", items(interface.child_counts(), 0)),
        ("instances", items(interface.instance_numbers(), 0)),
        ("streams", items(compiled.nodes.iter().map(|node| format!("{:#x}", node.stream)), 0)),
        ("action_places", items(&rules.action_places, 2)),
        ("fields", lines(1, fields, |(name, field)| format!("{name}: {},", rust_type(&field.holds)))),
        (
            "first_fields",
            lines(1, fields, |(name, field)| {
                format!("{name}: {},", rust_constant(&field.first.clone().into()))
            }),
        ),
        ("calls", lines(2, calls, |call| format!("{call:?} = {},", call as u32))),
        ("tables", printer.tables()),
        ("rules", printer.functions()),
    ];
    fill(include_str!("templates/graph.rs.in"), &needs, &parts)
}
