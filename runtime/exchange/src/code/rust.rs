//! The Rust around the rules: the user's trait, the blackboard, and the helpers.

use arbitree_agent::{Call, MOST_EVENTS};

use super::template::{Part, fill, lines};
use crate::lowered::Lowered;
use crate::print::{RustPrinter, items};
use arbitree_agent::types::Type as Declared;
use arbitree_ir::interface::{Key, Leaf, Parameter};
use arbitree_ir::{Expr, LeafCall, Literal, Needs, Type};

/// Clippy objects to more.
const FEW_ARGUMENTS: usize = 7;

pub(super) struct Code<'a> {
    pub(super) lowered: &'a Lowered,
    pub(super) printer: RustPrinter<'a>,
    pub(super) needs: Needs,
}

impl<'a> Code<'a> {
    pub(super) fn new(lowered: &'a Lowered) -> Self {
        let (interface, module) = (&lowered.interface, &lowered.rules.module);
        let mut code = Self { lowered, printer: RustPrinter::new(module), needs: super::needs(lowered) };
        let mut has_float = false;
        interface.keys.values().for_each(|key| {
            key.first.visit(&mut |part| has_float |= matches!(part, Expr::Literal(Literal::Float(_))))
        });
        let facts = [
            ("float_key", has_float || code.needs["float_key"]),
            (
                "many_arguments",
                interface.methods().any(|(leaf, call)| code.parameters(leaf, call).len() > FEW_ARGUMENTS),
            ),
            ("tables", !module.tables.is_empty() || !module.constants().is_empty()),
        ];
        code.needs.extend(facts.map(|(name, holds)| (name.into(), holds)));
        code
    }

    /// Fills in a template, with the names of the number types too. With scripts, the command's type is known.
    pub(super) fn fill(&self, template: &str, parts: &[Part]) -> String {
        let numbers = if self.lowered.rules.module.is_32_bit() {
            ["i32", "f32", "32", "24"]
        } else {
            ["i64", "f64", "64", "53"]
        };
        let commands = if self.needs["scripts"] {
            ["", "Command", "", "Command"]
        } else {
            ["<C>", "C", "<L::Command>", "L::Command"]
        };
        let names = ["int", "float", "bits", "digits", "of_c", "c", "of_command", "command"];
        let common = names.into_iter().zip(numbers.into_iter().chain(commands).map(String::from));
        let common = Vec::from_iter(common);
        fill(template, &self.needs, &common, parts)
    }

    /// The names of the world's and the command's types start with this.
    fn owner(&self) -> &'static str {
        if self.needs["scripts"] { "" } else { "Self::" }
    }

    fn parameters(&self, leaf: &Leaf, call: Call) -> Vec<String> {
        let (access, owner) = (if call.is_question() { "&" } else { "&mut " }, self.owner());
        let of_command = if owner.is_empty() { "" } else { "<Self::Command>" };
        let mut all = vec![
            format!("{access}self"),
            format!("ctx: {access}Context{of_command}"),
            format!("world: &{owner}World"),
        ];
        if self.needs["queries"] {
            all.push("queries: &dyn Queries".into());
        }
        match call {
            Call::Verify => all.push(format!("command: &{owner}Command")),
            Call::Cost => all.extend([format!("command: Option<&{owner}Command>"), "active: bool".into()]),
            Call::Next => all.push("last: Option<(usize, Status)>".into()),
            _ => {}
        }
        if leaf.takes_struct() {
            all.push(format!("params: {}", RustPrinter::arguments_type(&leaf.name)));
        } else {
            all.extend(leaf.parameters.iter().map(|parameter| self.declaration(parameter)));
        }
        all
    }

    fn declaration(&self, parameter: &Parameter) -> String {
        format!("{}: {}", parameter.name, self.printer.type_name(&parameter.whole_type()))
    }

    fn arguments_struct(&self, leaf: &Leaf) -> String {
        let fields = lines(1, &leaf.parameters, |it| {
            format!("pub {},", self.declaration(it).replace("&[", "&'static ["))
        });
        format!(
            "/// The parameters of `{}`.\n#[derive(Clone, Copy, Debug)]\n#[allow(dead_code, non_camel_case_types)]\npub struct {} {{\n{fields}}}\n",
            leaf.name,
            RustPrinter::arguments_type(&leaf.name),
        )
    }

    pub(super) fn signature(&self, leaf: &Leaf, call: Call) -> String {
        let result = if call == Call::Command {
            format!("{}Command", self.owner())
        } else {
            self.printer.type_name(&LeafCall::result_of(call))
        };
        format!(
            "fn {}_{}({}) -> Result<{result}, Error>",
            leaf.name,
            call.name(),
            self.parameters(leaf, call).join(", ")
        )
    }

    fn put(&self, key: &Key, constant: &str) -> String {
        let arm = |pattern: &str, guard: &str, value: &str| {
            format!("({constant}, {pattern}){guard} => self.now.board.{} = {value},", key.name)
        };
        let literal = |literal: Literal| self.printer.expr(&literal.into());
        let guard = |number: &str| match key.declared {
            Declared::Int(Some([low, high])) | Declared::Float(Some([low, high])) => {
                format!(
                    " if ({}..={}).contains(&{number})",
                    literal(Literal::Float(low.to_bits())),
                    literal(Literal::Float(high.to_bits()))
                )
            }
            _ => String::new(),
        };
        let float = self.printer.type_name(&Type::Float);
        let [of_float, of_int] = [guard("value"), guard(&format!("(value as {float})"))];
        match (&key.holds, &key.declared) {
            (Type::Value, _) => arm("value", "", "value"),
            (Type::Float, _) => [
                arm("Value::Float(value)", &of_float, "value"),
                arm("Value::Int(value)", &of_int, "value as _"),
            ]
            .join("\n"),
            (holds, Declared::Choice(choice)) => {
                let arms = choice.values.iter().map(|text| {
                    let kept = if *holds == Type::Choice { Literal::Choice } else { Literal::Text };
                    arm(&format!("Value::Text({text:?})"), "", &literal(kept(text.clone())))
                });
                Vec::from_iter(arms).join("\n")
            }
            (holds, _) => arm(&format!("Value::{holds:?}(value)"), &of_int, "value"),
        }
    }

    fn get(&self, key: &Key, constant: &str) -> String {
        format!(
            "{constant} => self.now.board.{}{},",
            key.name,
            match key.holds {
                Type::Value => "",
                Type::Choice => ".name().into()",
                _ => ".into()",
            }
        )
    }

    fn setter(&self, key: &Key, constant: &str) -> String {
        let (name, holds) = (&key.name, self.printer.type_name(&key.holds));
        let write = match key.holds {
            Type::Data(_) => format!("self.now.board.{name} = value;\n    self.mark_written({constant});"),
            Type::Value => format!("self.put({constant}, value);"),
            Type::Choice => format!("self.put({constant}, value.name().into());"),
            _ => format!("self.put({constant}, value.into());"),
        };
        format!("\npub fn set_{name}(&mut self, value: {holds}) {{\n    {write}\n}}")
    }

    pub(super) fn module(&self) -> String {
        let (Lowered { interface, rules, .. }, needs) = (self.lowered, &self.needs);
        let (compiled, keys, fields) =
            (interface.compiled(), || interface.keys.values(), &rules.module.fields);
        let of_some =
            |depth: usize, keys: &mut dyn Iterator<Item = &Key>, text: &dyn Fn(&Key, &str) -> String| {
                lines(depth, keys, |key| text(key, &self.printer.expr(&key.constant().into())))
            };
        let of_keys = |depth: usize, text: &dyn Fn(&Key, &str) -> String| of_some(depth, &mut keys(), text);
        let constants = |names: &mut dyn Iterator<Item = &String>| {
            lines(1, names.enumerate(), |(index, name)| {
                format!("pub const {}: Self = Self({index});", name.to_uppercase())
            })
        };
        let methods = interface.own_leaves().map(|leaf| {
            format!(
                "    // {}\n{}",
                leaf.remark,
                lines(1, &leaf.calls, |&call| self.signature(leaf, call) + ";")
            )
        });
        let calls = Call::ALL.into_iter().filter(|call| needs[&*format!("Call::{call:?}")]);
        let printer = RustPrinter::new(&rules.module);
        let mut parts = vec![
            ("tick_micros", interface.tick_micros.to_string()),
            ("capacity", self.lowered.capacity.to_string()),
            (
                "arguments",
                lines(0, interface.own_leaves().filter(|leaf| leaf.takes_struct()), |leaf| {
                    self.arguments_struct(leaf)
                }),
            ),
            ("methods", Vec::from_iter(methods).join("\n")),
            (
                "board_fields",
                of_keys(1, &|key, _| format!("pub {}: {},", key.name, self.printer.type_name(&key.holds))),
            ),
            ("keys", constants(&mut keys().map(|key| &key.name))),
            ("gets", of_some(3, &mut interface.plain_keys(), &|key, constant| self.get(key, constant))),
            ("setters", of_keys(1, &|key, constant| self.setter(key, constant))),
            ("puts", of_some(3, &mut interface.plain_keys(), &|key, constant| self.put(key, constant))),
            (
                "first_values",
                of_keys(1, &|key, _| format!("{}: {},", key.name, self.printer.expr(&key.first))),
            ),
            (
                "copies",
                of_keys(2, &|key, constant| {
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
            ("most_events", MOST_EVENTS.to_string()),
            (
                "senders",
                lines(1, self.lowered.senders().iter().enumerate(), |(event, sender)| {
                    format!(
                        "\n/// Gives the graph this event for its next tick, unless {MOST_EVENTS} are waiting.\npub fn {sender}(&mut self) -> bool {{\n    self.send({event})\n}}"
                    )
                }),
            ),
            ("action_indices", items(&rules.action_indices, 2)),
            (
                "fields",
                lines(1, fields, |(name, field)| {
                    format!("{name}: {},", self.printer.type_name(&field.holds))
                }),
            ),
            (
                "first_fields",
                lines(1, fields, |(name, field)| {
                    format!("{name}: {},", self.printer.expr(&field.first.clone().into()))
                }),
            ),
            ("calls", lines(2, calls, |call| format!("{call:?} = {},", call as u32))),
            ("tables", printer.tables()),
            ("helpers", RustPrinter::new(&rules.module).free_functions()),
            ("rules", printer.methods()),
        ];
        parts.extend(rules.module.scripts.iter().flat_map(|scripts| self.definitions(scripts)));
        self.fill(include_str!("templates/graph.rs.in"), &parts)
    }
}
