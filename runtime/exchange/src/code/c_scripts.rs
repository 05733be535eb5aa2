//! The C that an export with its scripts has besides: types, the stream, skeletons and the check.

use super::c::Code;
use super::c_visitors::Visit;
use super::template::{Part, lines};
use crate::print::{c_string, items};
use arbitree_ir::names::c_member;
use arbitree_ir::{Case, Definitions, LeafCall, Literal, Op, Query, Type};

impl Code<'_> {
    pub(super) fn query_signature(&self, query: &Query) -> String {
        self.query_head(query, &self.named(&format!("$_query_{}", query.name)))
    }

    fn query_head(&self, query: &Query, name: &str) -> String {
        let arguments = query
            .arguments
            .iter()
            .map(|argument| format!(", {}", self.printer.declaration(&argument.holds, &argument.name)));
        self.printer.declaration(
            &query.result,
            &format!("{name}({}_context *ctx{})", self.interface.name, String::from_iter(arguments)),
        )
    }

    fn setters(&self) -> impl Iterator<Item = (String, &arbitree_ir::interface::Key)> {
        let rich = self.interface.keys.values().filter(|key| key.holds.form().is_some());
        rich.map(|key| {
            let value = self.printer.declaration(&key.holds, "value");
            (self.named(&format!("bool $_set_{}($_context *ctx, {value})", key.name)), key)
        })
    }

    fn zero(&self, holds: &Type) -> String {
        self.printer.expr(&Literal::zero(holds).into())
    }

    /// The parts of the header.
    pub(super) fn declarations(&self, scripts: &Definitions) -> Vec<Part> {
        let (printer, name) = (&self.printer, &self.interface.name);
        let aliases = scripts.aliases.iter().map(|(alias, holds)| {
            format!("typedef {};\n", printer.declaration(holds, &format!("{name}_{alias}")))
        });
        let types = scripts.data.iter().map(|data| printer.typedef(data)).chain(aliases);
        vec![
            (
                "choices",
                lines(1, scripts.choices.keys(), |choice| {
                    printer.literal(&Literal::Choice(choice.clone())) + ","
                }),
            ),
            ("kinds", items(Case::ALL.map(|case| printer.kind(case)), 0)),
            ("types", Vec::from_iter(types).join("\n")),
            ("setters", lines(0, self.setters(), |(head, _)| head + ";")),
            ("queries", lines(0, scripts.declared_queries(), |(_, query)| self.query_signature(query) + ";")),
        ]
    }

    /// The parts of the source.
    pub(super) fn definitions(&self, scripts: &Definitions) -> Vec<Part> {
        let (printer, module) = (&self.printer, &self.rules.module);
        let ops = module.ops();
        let asked = || scripts.declared_queries().filter(|(index, _)| ops.contains(&Op::Query(*index)));
        let state = module.streamed_fields().map(|(name, field)| (format!("g->state.{name}"), &field.holds));
        let board = self
            .interface
            .keys
            .values()
            .map(|key| (format!("g->ctx.now.board.{}", c_member(&key.name)), &key.holds));
        let (state, params) =
            (Vec::from_iter(state.chain(board)), scripts.params.as_ref().map(|params| params.holds()));
        let of_queries = asked().flat_map(|(_, query)| {
            query.arguments.iter().map(|argument| &argument.holds).chain([&query.result])
        });
        let streamed = state
            .iter()
            .map(|part| part.1)
            .chain([&scripts.world, &scripts.command])
            .chain(&params)
            .chain(of_queries);
        let stream = [
            ("writers", self.visitors(Visit::Put, &scripts.data_within(streamed))),
            ("put_state", lines(2, &state, |(index, holds)| self.visit(Visit::Put, holds, index))),
            ("put_command", self.visit(Visit::Put, &scripts.command, "g->ctx.commands[index]")),
            ("put_holders", lines(1, module.holders(), |name| format!("put_number(to, g->state.{name});"))),
        ];
        let operations = [
            ("dt", printer.expr(&self.lowered.dt.into())),
            ("choice_count", scripts.choices.len().to_string()),
        ];
        let setter = |(head, key): (String, &arbitree_ir::interface::Key)| {
            let (name, constant) = (c_member(&key.name), printer.literal(&key.constant()));
            let keep = self.keep_in_setter(key);
            format!(
                "{head} {{\n    if (is_question(ctx)) {{\n        ctx->raised = true;\n        return false;\n    }}\n{keep}    ctx->now.board.{name} = value;\n    return ctx->now.written[{constant}] = true;\n}}"
            )
        };
        vec![
            (
                "first_params",
                scripts.params.as_ref().map(|params| printer.initializer(params)).unwrap_or_default(),
            ),
            (
                "stream",
                self.fill(
                    include_str!("templates/stream.c.in"),
                    &[&stream[..], &self.lowered.stream_parts()].concat(),
                ),
            ),
            ("operations", self.fill(include_str!("templates/scripts.c.in"), &operations)),
            ("asks", String::from_iter(asked().map(|(index, query)| self.ask(index, query)))),
            ("choice_names", items(scripts.choices.keys().map(|choice| c_string(choice)), 1)),
            ("setter_bodies", Vec::from_iter(self.setters().map(setter)).join("\n\n")),
        ]
    }

    /// Calls the user's query, unless the call has failed, and tells the stream of it.
    fn ask(&self, index: usize, query: &Query) -> String {
        let names = String::from_iter(query.arguments.iter().map(|argument| format!(", {}", argument.name)));
        let parts = [
            ("head", self.query_head(query, &format!("ask_{}", query.name))),
            ("zero", self.zero(&query.result)),
            ("answer", self.printer.declaration(&query.result, "answer_")),
            ("call", format!("{}_query_{}(ctx{names})", self.interface.name, query.name)),
            ("index", index.to_string()),
            (
                "put_arguments",
                lines(2, &query.arguments, |argument| {
                    self.visit(Visit::Put, &argument.holds, &argument.name).replace("(to, ", "(to_, ")
                }),
            ),
            ("put_answer", self.visit(Visit::Put, &query.result, "answer_").replace("(to, ", "(to_, ")),
        ];
        format!("\n{}", self.fill(include_str!("templates/query.c.in"), &parts))
    }

    /// Files for the user to fill in. Until then, each of their functions fails.
    pub(super) fn skeletons(&self, scripts: &Definitions) -> Vec<(String, String)> {
        let name = &self.interface.name;
        let function = |head: String, result: &Type, arguments: Vec<String>| {
            let unused =
                String::from_iter(arguments.iter().map(|argument| format!("    (void){argument};\n")));
            let result = if *result == Type::Unit {
                String::new()
            } else {
                format!("    return {};\n", self.zero(result))
            };
            format!("\n{head} {{\n{unused}    {name}_fail(ctx);\n{result}}}\n")
        };
        let leaves = self.interface.methods().map(|(leaf, call)| {
            let own =
                arbitree_agent::script::arguments(call)[1..].iter().map(|argument| argument.to_string());
            let parameters = leaf
                .parameters
                .iter()
                .flat_map(|parameter| [parameter.name.clone()].into_iter().chain(parameter.length.clone()));
            let parameters =
                if leaf.takes_struct() { vec!["params".into()] } else { Vec::from_iter(parameters) };
            let result = Some(LeafCall::result_of(call))
                .filter(|result| *result != Type::Command)
                .unwrap_or(scripts.command.clone());
            function(self.signature(leaf, call), &result, own.chain(parameters).collect())
        });
        let queries = scripts.declared_queries().map(|(_, query)| {
            function(
                self.query_signature(query),
                &query.result,
                query.arguments.iter().map(|argument| argument.name.to_string()).collect(),
            )
        });
        let files = [("leaves", String::from_iter(leaves)), ("queries", String::from_iter(queries))];
        let file = |(what, functions): (&str, String)| {
            let text = format!(
                "/* Your {what}. Each fails until you write it. */\n\n#include \"{name}.h\"\n{functions}"
            );
            (format!("{name}_{what}.c"), text)
        };
        files.into_iter().filter(|(_, functions)| !functions.is_empty()).map(file).collect()
    }

    pub(super) fn check(&self, scripts: &Definitions, recorded: &[u8]) -> String {
        let query = |(index, query): (usize, &Query)| {
            let compare = lines(2, &query.arguments, |argument| {
                self.visit(Visit::Walk, &argument.holds, &argument.name)
            });
            format!(
                "\n{} {{\n    {} = {};\n    for (begin_query(); next_answer({index});) {{\n{compare}        if (is_answer()) {{\n            {}\n            return answer_;\n        }}\n    }}\n    end_query(ctx, {});\n    return answer_;\n}}\n",
                self.query_signature(query),
                self.printer.declaration(&query.result, "answer_"),
                self.zero(&query.result),
                self.visit(Visit::Walk, &query.result, "answer_"),
                c_string(&query.key),
            )
        };
        let parts = [
            (
                "sends",
                lines(2, self.lowered.senders(), |sender| {
                    format!(
                        "for (uint64_t left = read_number(); left > 0; left--) {}_{sender}(&graph);",
                        self.lowered.interface.name
                    )
                }),
            ),
            ("recorded", items(recorded, 0)),
            ("tolerance", super::tolerance(scripts, &self.needs).into()),
            ("walkers", self.visitors(Visit::Walk, &scripts.data_within(scripts.exchanged()))),
            ("queries", String::from_iter(scripts.declared_queries().map(query))),
            ("walk_command", self.visit(Visit::Walk, &scripts.command, "command")),
        ];
        self.fill(include_str!("templates/check.c.in"), &parts)
    }
}
