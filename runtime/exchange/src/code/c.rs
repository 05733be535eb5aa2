//! The C around the rules: the header, the blackboard, and the helpers.

use arbitree_agent::{Call, MOST_EVENTS, NodeIndex, Value};
use arbitree_graph::Project;
use arbitree_graph::refusal::{Refusal, refuse_if_any};

use super::c_texts::KeptTexts;
use super::template::{Part, fill, lines};
use crate::lowered::Lowered;
use crate::print::{CPrinter, c_string, items};
use arbitree_agent::Text;
use arbitree_agent::types::Type as Declared;
use arbitree_ir::interface::{Argument, Interface, Key, Leaf};
use arbitree_ir::names::{LONGEST_TEXT, c_member};
use arbitree_ir::rules::Rules;
use arbitree_ir::{LeafCall, Literal, Needs, Type};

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
    let of_keys =
        interface.keys.iter().filter(|(slot, _)| holds_unfit(&compiled.slots[**slot as usize].first));
    let of_keys = of_keys.map(|(_, key)| {
        arbitree_graph::Problem::error(
            &project.name,
            format!("in the key `{}`, {FLAW}", key.name),
            "shorten it",
        )
    });
    refuse_if_any(project, of_nodes.chain(of_keys).collect())
}

pub(super) struct Code<'a> {
    pub(super) lowered: &'a Lowered,
    pub(super) interface: &'a Interface,
    pub(super) rules: &'a Rules,
    pub(super) printer: CPrinter<'a>,
    pub(super) needs: Needs,
    pub(super) texts: KeptTexts,
}

impl<'a> Code<'a> {
    pub(super) fn new(lowered: &'a Lowered) -> Self {
        let Lowered { interface, rules, .. } = lowered;
        let (mut needs, texts) = (super::needs(lowered), KeptTexts::of(lowered));
        needs.insert("texts".into(), texts.count > 0);
        Self {
            lowered,
            interface,
            rules,
            printer: CPrinter::new(&rules.module, &interface.name),
            needs,
            texts,
        }
    }

    fn parameters(&self, leaf: &Leaf) -> impl Iterator<Item = String> {
        leaf.parameters.iter().flat_map(|parameter| {
            let length = parameter.length.iter().map(|length| format!("size_t {length}"));
            [self.printer.declaration(&parameter.whole_type(), &parameter.name)].into_iter().chain(length)
        })
    }

    pub(super) fn signature(&self, leaf: &Leaf, call: Call) -> String {
        let (printer, graph) = (&self.printer, &self.interface.name);
        let command = printer.declaration(&Type::CommandRef, "command");
        let mut parameters = vec![format!("{graph}_context *ctx")];
        match call {
            Call::Verify => parameters.push(command),
            Call::Cost => parameters.extend([command, "bool active".into()]),
            Call::Next => parameters.push(printer.declaration(&Type::Last, "last")),
            _ => {}
        }
        if leaf.takes_struct() {
            parameters.push(format!("{} params", printer.arguments_type(&leaf.name)));
        } else {
            parameters.extend(self.parameters(leaf));
        }
        printer.declaration(
            &LeafCall::result_of(call),
            &format!("{graph}_{}_{}({})", leaf.name, call.name(), parameters.join(", ")),
        )
    }

    /// In a template, `$` is the graph's name, and `%_` the same in upper case with its underscore.
    pub(super) fn named(&self, text: &str) -> String {
        text.replace('$', &self.interface.name)
            .replace("%_", &format!("{}_", self.interface.name.to_uppercase()))
    }

    /// Fills in a template, with the names of the number types too.
    pub(super) fn fill(&self, template: &str, parts: &[Part]) -> String {
        let numbers = if self.rules.module.is_32_bit() {
            ["int32_t", "INT32", "float", "f", "32", "24"]
        } else {
            ["int64_t", "INT64", "double", "", "64", "53"]
        };
        let names = ["int", "INT", "float", "f", "bits", "digits"];
        let numbers = Vec::from_iter(names.into_iter().zip(numbers.map(String::from)));
        fill(&self.named(template), &self.needs, &numbers, parts)
    }

    fn of_keys(&self, depth: usize, text: impl Fn(&Key, String) -> String) -> String {
        lines(depth, self.interface.keys.values(), |key| text(key, self.printer.literal(&key.constant())))
    }

    pub(super) fn header(&self) -> String {
        let Self { interface, rules, printer, .. } = self;
        let mut fields = Vec::from_iter(&rules.module.fields);
        fields.sort_by_key(|(_, field)| std::cmp::Reverse(field.holds.bytes().0));
        let methods = interface.own_leaves().map(|leaf| {
            let arguments = leaf.takes_struct().then(|| {
                let members = lines(1, self.parameters(leaf), |member| member + ";");
                format!("typedef struct {{\n{members}}} {};\n", printer.arguments_type(&leaf.name))
            });
            format!(
                "/* {} */\n{}{}",
                leaf.remark,
                arguments.unwrap_or_default(),
                lines(0, &leaf.calls, |&call| self.signature(leaf, call) + ";")
            )
        });
        let mut parts = vec![
            ("tick_micros", interface.tick_micros.to_string()),
            ("capacity", self.lowered.capacity.to_string()),
            (
                "nodes",
                lines(1, 0..interface.nodes.len() as NodeIndex, |node| {
                    printer.literal(&interface.node(node)) + ","
                }),
            ),
            ("keys", self.of_keys(1, |_, constant| constant + ",")),
            (
                "board_fields",
                self.of_keys(1, |key, _| printer.declaration(&key.holds, &c_member(&key.name)) + ";"),
            ),
            ("text_bytes", self.texts.bytes.to_string()),
            ("text_count", self.texts.count.to_string()),
            ("layers", rules.layers.to_string()),
            ("fields", lines(2, fields, |(name, field)| printer.declaration(&field.holds, name) + ";")),
            ("most_events", MOST_EVENTS.to_string()),
            (
                "senders",
                lines(0, self.lowered.senders(), |sender| {
                    format!("bool {0}_{sender}({0}_graph *graph);", interface.name)
                }),
            ),
            ("methods", Vec::from_iter(methods).join("\n")),
        ];
        parts.extend(rules.module.scripts.iter().flat_map(|scripts| self.declarations(scripts)));
        self.fill(include_str!("templates/graph.h.in"), &parts)
    }

    fn put(&self, key: &Key, case: &str) -> String {
        let (test, value) = match key.holds {
            Type::Bool => ("value.type != %_BOOL", "value.as.flag"),
            Type::Int => ("value.type != %_INT", "value.as.whole"),
            Type::Float => ("value.type != %_INT && value.type != %_FLOAT", "to_double(value)"),
            Type::Text | Type::Choice => ("value.type != %_TEXT", "value.as.text"),
            _ => return format!("case {case}: ctx->now.board.{} = value; break;", c_member(&key.name)),
        };
        let literal = |literal: Literal| self.printer.literal(&literal);
        let is = |text: &Text| format!("is_same_text({value}, {})", literal(Literal::Text(text.clone())));
        let (mut test, mut value) = (self.named(test), value.to_owned());
        match &key.declared {
            Declared::Int(Some([low, high])) | Declared::Float(Some([low, high])) => {
                let [low, high] = [low, high].map(|bound| literal(Literal::Float(bound.to_bits())));
                test += &format!(" || !(to_double(value) >= {low} && to_double(value) <= {high})");
            }
            Declared::Choice(choice) => {
                test += &format!(" || !({})", Vec::from_iter(choice.values.iter().map(is)).join(" || "));
                if let (Type::Choice, Some((last, others))) = (&key.holds, choice.values.split_last()) {
                    let constant = |text: &Text| literal(Literal::Choice(text.clone()));
                    let picks = others.iter().map(|text| format!("{} ? {} : ", is(text), constant(text)));
                    value = String::from_iter(picks) + &constant(last);
                }
            }
            _ => {}
        }
        format!(
            "case {case}:\n    if ({test}) {{\n        return false;\n    }}\n    ctx->now.board.{} = {value};\n    break;",
            c_member(&key.name)
        )
    }

    fn get(&self, key: &Key, case: &str) -> String {
        let field = format!("ctx->now.board.{}", c_member(&key.name));
        match &key.holds {
            Type::Value => format!("case {case}: return {field};"),
            Type::Choice => format!("case {case}: return {}({field}));", self.named("$_text($_choice_name")),
            holds => format!(
                "case {case}: return {}_{}({field});",
                self.interface.name,
                format!("{holds:?}").to_lowercase()
            ),
        }
    }

    pub(super) fn source(&self) -> String {
        let Self { interface, rules, printer, .. } = self;
        let compiled = interface.compiled();
        let first_keys = self.of_keys(1, |key, _| {
            format!("g->ctx.now.board.{} = {};", c_member(&key.name), printer.expr(&key.first))
        });
        // All other fields start as zeros.
        let holders = rules.module.fields.iter().filter(|(_, field)| field.first == Literal::NoNode);
        let copy = |key: &Key, constant| {
            format!(
                "if (writes->written[{constant}]) {{\n    board->{0} = writes->board.{0};\n}}",
                c_member(&key.name)
            )
        };
        let of_helpers = [
            ("streams", items(compiled.nodes.iter().map(|node| format!("UINT64_C({:#x})", node.stream)), 1)),
            ("action_indices", items(&rules.action_indices, 1)),
            (
                "gets",
                lines(2, interface.plain_keys(), |key| self.get(key, &printer.literal(&key.constant()))),
            ),
            (
                "puts",
                lines(2, interface.plain_keys(), |key| self.put(key, &printer.literal(&key.constant()))),
            ),
            ("copies", self.of_keys(1, copy)),
        ];
        let mut parts = vec![
            ("calls", items(Call::ALL.map(|call| printer.expr(&call.into())), 0)),
            ("helpers", self.fill(include_str!("templates/helpers.c.in"), &of_helpers)),
            ("texts", self.text_keeping()),
            ("most_events", MOST_EVENTS.to_string()),
            (
                "sender_bodies",
                lines(0, self.lowered.senders().iter().enumerate(), |(event, sender)| {
                    format!(
                        "bool {0}_{sender}({0}_graph *g) {{ return send_event(g, {event}); }}",
                        interface.name
                    )
                }),
            ),
            ("takes_text", self.takes_text()),
            ("rules", printer.clone().definitions()),
            (
                "first_values",
                first_keys
                    + &lines(1, holders, |(name, field)| {
                        format!("g->state.{name} = {};", printer.literal(&field.first))
                    }),
            ),
            ("names", items(compiled.instances.iter().map(|instance| c_string(&instance.key)), 1)),
            ("children", items(interface.child_counts(), 1)),
            ("instances", items(interface.instance_numbers(), 1)),
        ];
        parts.extend(rules.module.scripts.iter().flat_map(|scripts| self.definitions(scripts)));
        self.fill(include_str!("templates/graph.c.in"), &parts)
    }
}
