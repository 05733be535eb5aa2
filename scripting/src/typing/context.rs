//! `ctx`: its fields, the parameters, the blackboard and the world's queries.

use std::sync::Arc;

use arbitree_agent::Text;
use arbitree_agent::builtins::{ContextField, ContextMethod, Gives, context_reference};
use arbitree_agent::cases::Case;
use arbitree_agent::types::{Record, Type};
use arbitree_agent::typing::{Candidate, FindingKind, Site};

use super::Checker;
use super::ty::{Shape, Ty};
use crate::syntax::{Expr, Name};

fn result(gives: Gives) -> Ty {
    if let Gives::Always(case) = gives { case.into() } else { Ty::unknown() }
}

impl<'a> Checker<'a> {
    pub(super) fn context_field(&mut self, name: &Text, site: &Site) -> Ty {
        self.checked.reads_time |= matches!(ContextField::named(name), Some(ContextField::Time));
        match ContextField::named(name) {
            Some(ContextField::World) if self.setting.interface.observation == Type::Any => {
                Shape::Record(Arc::new(Record { is_open: true, ..Record::default() })).into()
            }
            Some(ContextField::World) => Ty::from(&self.setting.interface.observation),
            Some(ContextField::Params) => Case::Params.into(),
            Some(field) => result(field.gives()),
            None => {
                let is_observed = matches!(&self.setting.interface.observation, Type::Record(record) if record.field(name).is_some());
                let fix = if is_observed { format!("write `ctx.world.{name}`") } else { String::new() };
                let mut members = Vec::from_iter(context_reference().filter(|_| !is_observed));
                members.dedup_by_key(|query| query.name);
                let candidates = members.into_iter().map(|query| Candidate {
                    name: query.name.into(),
                    description: query.help.into(),
                    arguments: query.arguments.map(<[_]>::len),
                });
                self.report_unknown(
                    site.clone(),
                    name,
                    format!("`ctx` has no field `{name}`"),
                    &fix,
                    candidates.collect(),
                );
                Ty::unknown()
            }
        }
    }

    pub(super) fn param(&mut self, name: &Text, site: &Site) -> Ty {
        self.note_param(name);
        let params = self.setting.params;
        if let Some(param) = params.iter().find(|param| param.name == *name) {
            let text = param.default.as_ref().and_then(|value| value.as_str());
            return text.map_or_else(
                || Ty::from(&param.holds),
                |text| Shape::Literal(text.into(), site.clone()).into(),
            );
        }
        if !self.may_not_run || &**name == super::CURSOR {
            let message = format!("the node lacks the parameter `{name}`, so it reads as ()");
            let fix = format!(
                "add it to the node, or give it a default with a line such as `// @param {name}: float = 1.0`"
            );
            self.report_unknown(
                site.clone(),
                name,
                message,
                &fix,
                params.iter().map(Candidate::from).collect(),
            )
            .kind = FindingKind::MissingParam;
        }
        Ty::unknown()
    }

    /// `None` if `ctx` has no such function.
    pub(super) fn context_method(&mut self, name: &Name, arguments: &'a [Expr]) -> Option<Ty> {
        let method = ContextMethod::called(&name.text, arguments.len())?;
        match method {
            ContextMethod::Random => {}
            ContextMethod::Note => drop(self.value(&arguments[0])),
            ContextMethod::Emit => {
                let value = self.value(&arguments[0]);
                self.check_command(&value, &self.site(arguments[0].at));
            }
            ContextMethod::Event | ContextMethod::Events => {
                return Some(self.read_event(&arguments[0], method == ContextMethod::Events));
            }
            ContextMethod::Raise | ContextMethod::RaiseWithData => {
                self.raise_event(&arguments[0], arguments.get(1))
            }
            ContextMethod::Get => return Some(self.read_key(&arguments[0])),
            ContextMethod::Set => self.write_key(&arguments[0], &arguments[1]),
        }
        Some(result(method.gives()))
    }

    /// The event's name if that is written out, and the type of its data if the interface declares that.
    fn event(&mut self, name: &'a Expr) -> (Option<Text>, Option<&'a Type>) {
        let (name, events) = (self.value(name), &self.setting.interface.events);
        let Some((name, site)) = name.literal() else { return (None, None) };
        let declared = events.iter().find(|event| event.name == *name);
        if declared.is_none() && !events.is_empty() {
            let message = format!("the interface declares no event `{name}`");
            self.report_unknown(
                site.clone(),
                name,
                message,
                "declare it under `events`",
                events.iter().map(Candidate::from).collect(),
            );
        }
        (Some(name.clone()), declared.map(|event| &event.holds))
    }

    fn read_event(&mut self, name: &'a Expr, reads_all: bool) -> Ty {
        let (name, holds) = self.event(name);
        self.checked.events_read.insert(name.clone());
        let data = holds
            .map_or_else(Ty::unknown, |holds| if *holds == Type::Unit { Ty::bool() } else { holds.into() });
        if reads_all {
            Ty::list(data)
        } else {
            data.or(Ty::unit()).at(name.map(|name| format!("ctx.event({name:?})").into()))
        }
    }

    fn raise_event(&mut self, name: &'a Expr, data: Option<&'a Expr>) {
        let (site, (event, holds)) = (self.site(data.unwrap_or(name).at), self.event(name));
        let given = data.map_or_else(Ty::unit, |data| self.value(data));
        if let Some((event, holds)) = event.as_ref().zip(holds) {
            self.fit(&given, holds, &site, &format!("the data of the event `{event}`"));
        }
        self.checked.events_raised.insert(event);
    }

    fn read_key(&mut self, key: &'a Expr) -> Ty {
        let (key, keys) = (self.value(key), self.setting.keys);
        let Some((name, site)) = key.literal() else { return Ty::unknown() };
        self.checked.keys_read.insert(name.clone());
        let holds = keys.iter().find(|known| known.name == *name).map_or_else(
            || {
                let message = format!("nothing in the graph sets the key `{name}`, so it reads as ()");
                self.report_unknown(
                    site.clone(),
                    name,
                    message,
                    "",
                    keys.iter().take(1_000).map(Candidate::from).collect(),
                )
                .kind = FindingKind::UnknownKey;
                Ty::unknown()
            },
            |known| Ty::from(&known.holds),
        );
        holds.at(Some(format!("ctx.get({name:?})").into()))
    }

    fn write_key(&mut self, key: &'a Expr, value: &'a Expr) {
        if key.as_text().is_some_and(|name| &**name == super::CURSOR) {
            self.read_key(key);
        }
        let (key, given) = (self.value(key), self.value(value));
        let Some((name, _)) = key.literal() else { return };
        self.checked.keys_written.insert(name.clone());
        if let Some(known) = self.setting.keys.iter().find(|known| known.name == *name) {
            self.fit(&given, &known.holds, &self.site(value.at), &format!("the key `{name}`"));
        }
    }

    pub(super) fn queries(&self) -> Vec<Candidate> {
        let queries = self.setting.interface.queries.iter().map(|query| {
            let arguments = Vec::from_iter(query.arguments.iter().map(|argument| &*argument.name));
            let description = format!("({}) gives {}", arguments.join(", "), query.result.description());
            Candidate { name: query.result.name.clone(), description, arguments: Some(arguments.len()) }
        });
        queries.collect()
    }

    /// `None` if the world declares no such query.
    pub(super) fn query(&mut self, name: &Name, arguments: &'a [Expr]) -> Option<Ty> {
        let query = self.setting.interface.queries.iter().find(|query| query.result.name == name.text)?;
        if query.arguments.len() != arguments.len() {
            let names = Vec::from_iter(query.arguments.iter().map(|argument| &*argument.name)).join(", ");
            let message = format!(
                "the query `{}` is called with {} arguments, but takes {}",
                name.text,
                arguments.len(),
                query.arguments.len()
            );
            self.report(self.site(name.at), message, format!("write `{}({names})`", name.text));
        }
        let given = Vec::from_iter(arguments.iter().map(|argument| self.value(argument)));
        for ((argument, value), wanted) in arguments.iter().zip(&given).zip(&query.arguments) {
            // Whether one query's answer is there often follows from another's, which types cannot show.
            let wanted_or_unit = Type::either([wanted.holds.clone(), Type::Unit]);
            self.fit(
                value,
                &wanted_or_unit,
                &self.site(argument.at),
                &format!("the argument `{}`", wanted.name),
            );
        }
        Some(Ty::from(&query.result.holds).at(Some(super::calls::path_of_call(
            &format!("ctx.world.{}", name.text),
            arguments,
            &given,
        ))))
    }
}
