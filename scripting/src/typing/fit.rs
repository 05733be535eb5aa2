//! Whether what a script gives is what it should.

use arbitree_agent::cases::{Case, Cases};
use arbitree_agent::types::{Record, Type};
use arbitree_agent::typing::{Candidate, FindingKind, Site};
use arbitree_agent::{Call, Status};

use super::Checker;
use super::access::word;
use super::ty::{MapField, Shape, Ty, Unit};
use crate::syntax::Function;

impl Checker<'_> {
    pub(super) fn check_result(&mut self, call: Call, function: &Function, result: &Ty) {
        let site = self.site(function.body.statements().last().unwrap_or(&function.body).at);
        let (cases, wanted) = match call {
            Call::Command => return self.check_command(result, &site),
            Call::Applicable | Call::Committed | Call::Check => (Cases::BOOL, "true or false"),
            Call::Verify => (Cases::BOOL.or(Cases::STRING), "true, false or a reason"),
            Call::Cost => (Cases::NUMBER, "a number"),
            Call::Tick => (Cases::STRING, "Status::Success, Status::Failure or Status::Running"),
            Call::Next => (Cases::NUMBER.or(Cases::STRING), "a child's index or a Status"),
            _ => return,
        };
        let must = format!("`{}` must return {wanted}", call.name());
        if *result != Ty::default() && result.cases().is_some_and(|found| !found.overlaps(cases)) {
            self.report(
                site,
                format!("{must}, but returns {}", result.described()),
                "end the function with such a value",
            );
        } else if result.unit == Unit::Declared {
            self.report_may_be_unit(result, &site, &format!("what `{}` returns", call.name()));
        }
        for shape in result.shapes.iter().filter(|_| matches!(call, Call::Tick | Call::Next)) {
            if let Shape::Literal(text, site) = shape
                && Status::from_name(text).is_none()
            {
                self.report(
                    site.clone(),
                    format!("{must}, but returns {text:?}"),
                    "send a command with `ctx.emit`, and then return a Status",
                );
            }
        }
    }

    pub(super) fn check_command(&mut self, command: &Ty, site: &Site) {
        self.checked.commands.push(command.known());
        self.fit(command, &self.setting.interface.command, site, "the command");
    }

    fn report_may_be_unit(&mut self, value: &Ty, site: &Site, what: &str) {
        if !self.may_not_run {
            let origin = value
                .path
                .as_ref()
                .filter(|path| path.starts_with("ctx."))
                .map(|path| format!(", as it is `{path}`"))
                .unwrap_or_default();
            let finding = self.report(
                site.clone(),
                format!("{what} may be (){origin}"),
                "test it with `!= ()` first, or give a default with `??`",
            );
            (finding.kind, finding.subject) =
                (FindingKind::MayBeUnit, value.path.clone().unwrap_or(what.into()));
        }
    }

    /// `what` names the value for a message, and `site` is where it is used.
    pub(super) fn fit(&mut self, value: &Ty, wanted: &Type, site: &Site, what: &str) {
        if *wanted == Type::Any {
            return;
        }
        if value.unit == Unit::Declared && !wanted.may_be_unit() {
            self.report_may_be_unit(value, site, what);
        }
        let alternatives = wanted.alternatives();
        let mut may_fit = value.may_be_bool() && alternatives.contains(&Type::Bool);
        for shape in &value.shapes {
            let is_alike = |each: &&Type| shape.case().is_none_or(|case| Cases::fitting(each).has(case));
            let alike = Vec::from_iter(alternatives.iter().filter(is_alike));
            may_fit |= !alike.is_empty();
            match (shape, &alike[..]) {
                (Shape::Literal(text, site), [Type::Choice(first), ..]) => {
                    let has =
                        |each: &&Type| !matches!(each, Type::Choice(choice) if !choice.values.contains(text));
                    if !alike.iter().any(has) {
                        let message = format!("{what} cannot be {text:?}: it is {}", first.listed());
                        self.report_unknown(
                            site.clone(),
                            text,
                            message,
                            "",
                            first.values.iter().map(|value| word(value)).collect(),
                        );
                    }
                }
                (Shape::Map(entries, site), [Type::Record(record)]) => {
                    self.fit_record(entries, record, site, what)
                }
                (Shape::List(item), [Type::List(wanted, _)]) => {
                    self.fit(item, wanted, site, &format!("an item of {what}"))
                }
                _ => {}
            }
        }
        if !may_fit && value.cases().is_some_and(|cases| !cases.is_empty()) {
            let fix =
                if value.has(Case::Float) && alternatives.iter().any(|each| matches!(each, Type::Int(_))) {
                    "convert it with `.to_int()`"
                } else {
                    "correct the value, or the declared type"
                };
            self.report(
                site.clone(),
                format!("{what} must be {}, but is {}", wanted.without_unit(), value.described()),
                fix,
            );
        }
    }

    fn fit_record(&mut self, entries: &[MapField], record: &Record, site: &Site, what: &str) {
        let mut is_misspelled = false;
        for MapField { name, site, holds } in entries {
            if let Some(field) = record.field(name) {
                self.fit(holds, &field.holds, site, &format!("`{name}` of {what}"));
            } else if !record.is_open {
                is_misspelled = true;
                let candidates = record.fields.iter().map(Candidate::from).collect();
                self.report_unknown(
                    site.clone(),
                    name,
                    format!("{what} has no field `{name}`"),
                    "remove it",
                    candidates,
                );
            }
        }
        let lacking = record
            .fields
            .iter()
            .find(|field| !field.holds.may_be_unit() && entries.iter().all(|entry| entry.name != field.name));
        if let Some(field) = lacking.filter(|_| !is_misspelled) {
            self.report(
                site.clone(),
                format!("{what} lacks the field `{}`", field.name),
                format!("add `{}: {}`", field.name, field.holds.example()),
            );
        }
    }
}
