//! The room in which the C keeps its own copies of strings.

use arbitree_agent::types::Type as Declared;
use arbitree_ir::interface::Key;
use arbitree_ir::names::c_member;
use arbitree_ir::{Expr, Form, Literal, Type};

use super::c::Code;
use super::c_visitors::Visit;
use super::template::lines;
use crate::lowered::Lowered;
use crate::print::items;

/// The most strings that a value of this type can point to.
pub(super) fn texts_in(holds: &Type) -> usize {
    match (holds, holds.form()) {
        (Type::Text | Type::Value, _) => 1,
        (_, Some(Form::Record(members))) => members.iter().map(|member| texts_in(&member.holds)).sum(),
        (_, Some(Form::Optional(inner))) => texts_in(inner),
        (_, Some(Form::List(item, room))) => texts_in(item) * room,
        (_, Some(Form::Either(cases))) => cases.iter().map(|case| texts_in(&case.1)).max().unwrap_or(0),
        _ => 0,
    }
}

/// A key or a node's `this` that may hold strings.
struct Holder {
    /// Within the graph's struct.
    path: String,
    holds: Type,
    /// The place of its first string.
    first: usize,
}

pub(super) struct KeptTexts {
    holders: Vec<Holder>,
    pub(super) count: usize,
    pub(super) bytes: usize,
}

fn path_of(key: &Key) -> String {
    format!("g->ctx.now.board.{}", c_member(&key.name))
}

impl KeptTexts {
    pub(super) fn of(lowered: &Lowered) -> Self {
        let (keys, module) = (lowered.interface.keys.values(), &lowered.rules.module);
        let mut texts = Self { holders: Vec::new(), count: 0, bytes: lowered.text_bytes };
        let of_keys = keys.clone().filter(|key| key.takes_text).map(|key| (path_of(key), &key.holds));
        let of_nodes = module.fields.iter().map(|(name, field)| (format!("g->state.{name}"), &field.holds));
        for (path, holds) in of_keys.chain(of_nodes).filter(|(_, holds)| texts_in(holds) > 0) {
            texts.holders.push(Holder { path, holds: holds.clone(), first: texts.count });
            texts.count += texts_in(holds);
        }
        let mut lengths =
            Vec::from_iter(module.scripts.iter().flat_map(|it| it.choices.keys()).map(|it| it.len()));
        let mut note = |expr: &Expr| {
            if let Expr::Literal(Literal::Text(text)) = expr {
                lengths.push(text.len());
            }
        };
        if texts.count > 0 {
            module.visit(&mut note);
            keys.clone().for_each(|key| key.first.visit(&mut note));
        }
        for key in keys {
            if let Declared::Choice(choice) = &key.declared {
                lengths.extend(choice.values.iter().map(|it| it.len()));
            }
        }
        texts.bytes = lengths.into_iter().fold(texts.bytes, usize::max);
        texts
    }

    fn first_of(&self, key: &Key) -> Option<usize> {
        self.holders.iter().find(|holder| holder.path == path_of(key)).map(|holder| holder.first)
    }

    /// What they add to the state.
    pub(super) fn size(&self) -> usize {
        2 * self.count * (self.bytes + 1)
    }
}

impl Code<'_> {
    pub(super) fn text_keeping(&self) -> String {
        let holders = &self.texts.holders;
        let within = self
            .rules
            .module
            .scripts
            .iter()
            .flat_map(|it| it.data_within(holders.iter().map(|it| &it.holds)));
        let with_texts = Vec::from_iter(within.filter(|data| texts_in(&Type::Data(data.clone())) > 0));
        let keep = |Holder { path, holds, first }: &Holder| {
            format!("to->next = half ? half + {first} : NULL;\n{}", self.visit(Visit::Keep, holds, path))
        };
        // -1 is a key that takes no string, and -2 one that holds it as a choice.
        let place = |key: &Key| match self.texts.first_of(key).filter(|_| key.holds.form().is_none()) {
            Some(first) => first as i64,
            None if key.holds == Type::Choice => -2,
            None => -1,
        };
        let parts = [
            ("keepers", self.visitors(Visit::Keep, &with_texts)),
            ("keep_all", lines(1, holders, keep)),
            ("places", items(self.interface.keys.values().map(place).chain([-1]), 1)),
        ];
        self.fill(include_str!("templates/texts.c.in"), &parts)
    }

    /// Where no string is kept: whether `key` takes one all the same, as a choice.
    pub(super) fn takes_text(&self) -> String {
        let choices = self.interface.keys.values().filter(|key| key.holds == Type::Choice);
        let tests =
            Vec::from_iter(choices.map(|key| format!("key == {}", self.printer.literal(&key.constant()))));
        if tests.is_empty() { "false".into() } else { tests.join(" || ") }
    }

    /// For the setter of a key with parts. The first copy tests the lengths, and frees the key's own places.
    pub(super) fn keep_in_setter(&self, key: &Key) -> String {
        let Some(first) = self.texts.first_of(key) else { return String::new() };
        let (count, keep) = (texts_in(&key.holds), self.visit(Visit::Keep, &key.holds, "copy"));
        let code = format!(
            "kept_text copies[{count}];
text_keeper keeper = {{ctx, copies, false}}, *to = &keeper;
{} = value;
{keep}
if (keeper.is_cut) {{
    ctx->raised = true;
    return false;
}}
if (ctx->site == {}) {{
    find_texts(({}_graph *)ctx);
    keeper.next = ctx->texts[ctx->half] + {first};
    {keep}
    value = copy;
}}",
            self.printer.declaration(&key.holds, "copy"),
            self.printer.expr(&arbitree_agent::Call::Rule.into()),
            self.interface.name,
        );
        lines(1, [code], |code| code)
    }
}
