//! The Rust that an export with its scripts has besides: types, the stream, skeletons and the check.

use heck::ToUpperCamelCase;

use super::rust::Code;
use super::template::{Part, lines};
use crate::output::sealed;
use crate::print::items;
use arbitree_ir::{Definitions, Op, Query};

impl Code<'_> {
    fn query_parameters(&self, query: &Query) -> String {
        let parameters = query.arguments.iter();
        parameters
            .map(|argument| format!(", {}: {}", argument.name, self.printer.type_name(&argument.holds)))
            .collect()
    }

    pub(super) fn query_signature(&self, query: &Query) -> String {
        let result = self.printer.type_name(&query.result);
        format!(
            "fn {}(&self, world: &World{}) -> Result<{result}, Error>",
            query.name,
            self.query_parameters(query)
        )
    }

    /// The parts of the module.
    pub(super) fn definitions(&self, scripts: &Definitions) -> Vec<Part> {
        let (printer, module) = (&self.printer, &self.lowered.rules.module);
        let choices = || scripts.choices.values().map(|name| name.to_upper_camel_case());
        let aliases = scripts.aliases.iter().map(|(alias, holds)| {
            format!("pub type {} = {};\n", alias.to_upper_camel_case(), printer.type_name(holds))
        });
        let types =
            String::from_iter(scripts.data.iter().map(|data| printer.definition(data)).chain(aliases));
        let state = module.streamed_fields().map(|(name, _)| format!("graph.state.{name}"));
        let board =
            self.lowered.interface.keys.values().map(|key| format!("graph.ctx.now.board.{}", key.name));
        let ops = module.ops();
        let asked = scripts.declared_queries().filter(|(index, _)| ops.contains(&Op::Query(*index)));
        let own = [
            ("choices", lines(1, choices(), |name| name + ",")),
            ("choice_count", scripts.choices.len().to_string()),
            ("all_choices", items(choices().map(|name| format!("Self::{name}")), 1)),
            ("choice_names", items(scripts.choices.keys().map(|choice| format!("{choice:?}")), 2)),
            ("node_count", self.lowered.interface.nodes.len().to_string()),
            ("types", lines(1, [types.trim_end()], String::from)),
            ("put_state", lines(3, state.chain(board), |index| format!("self.put({index});"))),
            ("put_holders", lines(2, module.holders(), |name| format!("self.put(graph.state.{name});"))),
            ("dt", printer.expr(&self.lowered.dt.into())),
            ("asks", lines(1, asked, |(index, query)| self.ask(index, query))),
        ];
        vec![
            (
                "scripts",
                self.fill(
                    include_str!("templates/scripts.rs.in"),
                    &[&own[..], &self.lowered.stream_parts()].concat(),
                ),
            ),
            ("first_params", scripts.params.as_ref().map(|params| printer.expr(params)).unwrap_or_default()),
            ("queries", lines(1, scripts.declared_queries(), |(_, query)| self.query_signature(query) + ";")),
            ("queries_parameter", if self.needs["queries"] { ", queries: &dyn Queries" } else { "" }.into()),
        ]
    }

    /// Calls the user's query, unless the call has failed.
    fn ask(&self, index: usize, query: &Query) -> String {
        let each = |text: fn(&str) -> String| {
            String::from_iter(query.arguments.iter().map(|argument| text(&argument.name)))
        };
        format!(
            "\nfn ask_{name}(&mut self{}) -> {} {{\n    if self.ctx.has_failed() {{\n        return Data::ZERO;\n    }}\n    self.answer({index}, |_writer| {{{} }}, self.queries.{name}(self.world{}))\n}}",
            self.query_parameters(query),
            self.printer.type_name(&query.result),
            each(|name| format!(" _writer.put({name});")),
            each(|name| format!(", {name}")),
            name = query.name,
        )
    }

    /// Files for the user to fill in. Until then, each of their functions fails.
    pub(super) fn skeletons(&self, scripts: &Definitions) -> Vec<(String, String)> {
        let leaves =
            Vec::from_iter(self.lowered.interface.methods().map(|(leaf, call)| self.signature(leaf, call)));
        let queries =
            Vec::from_iter(scripts.declared_queries().map(|(_, query)| self.query_signature(query)));
        let file = |(implemented, signatures): (&str, Vec<String>)| {
            let methods = Vec::from_iter(
                signatures.iter().map(|head| format!("    {head} {{\n        Err(Error)\n    }}\n")),
            )
            .join("\n");
            let what = implemented.to_lowercase();
            let text = format!(
                "//! Your {what}. Each fails until you write it.\n\nuse crate::graph::*;\n\n#[derive(Default)]\npub struct Own{implemented} {{}}\n\n#[allow(unused_variables)]\nimpl {implemented} for Own{implemented} {{\n{methods}}}\n"
            );
            (format!("src/{what}.rs"), text)
        };
        [("Leaves", leaves), ("Queries", queries)]
            .into_iter()
            .filter(|(_, signatures)| !signatures.is_empty())
            .map(file)
            .collect()
    }

    pub(super) fn check(&self, recorded: &[u8]) -> Vec<(String, String)> {
        let Some(scripts) = &self.lowered.rules.module.scripts else { return Vec::new() };
        let query = |(index, query): (usize, &Query)| {
            let tests = Vec::from_iter(
                query.arguments.iter().map(|argument| format!("_reader.is_same({})", argument.name)),
            );
            let test = if tests.is_empty() { "true".into() } else { tests.join(" && ") };
            let head = self.query_signature(query).replacen("world: &World", "_: &World", 1);
            format!("{head} {{\n    self.find({index}, {:?}, |_reader| {test})\n}}", query.key)
        };
        let parts = [
            (
                "sends",
                lines(2, self.lowered.senders(), |sender| {
                    format!("(0..reader.next_number()).for_each(|_| assert!(graph.{sender}()));")
                }),
            ),
            ("recorded", items(recorded, 0)),
            ("tolerance", super::tolerance(scripts, &self.needs).into()),
            ("queries", lines(1, scripts.declared_queries(), query)),
        ];
        let main = [
            ("crate", format!("{}_graph", self.lowered.interface.name)),
            ("leaves", if self.needs["methods"] { "graph::OwnLeaves::default()" } else { "()" }.into()),
        ];
        vec![
            (
                "examples/check/recorded.rs".into(),
                sealed(&self.fill(include_str!("templates/check.rs.in"), &parts)),
            ),
            (
                "examples/check/main.rs".into(),
                sealed(&self.fill(include_str!("templates/check_main.rs.in"), &main)),
            ),
        ]
    }
}
