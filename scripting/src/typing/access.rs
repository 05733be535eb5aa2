//! Reading and writing fields and items.

use arbitree_agent::builtins::Builtin;
use arbitree_agent::cases::Case;
use arbitree_agent::types::Record;
use arbitree_agent::typing::{Candidate, FindingKind, Site};
use arbitree_agent::{Status, Text};

use super::ty::{MapField, Shape, Ty, Unit};
use super::{CURSOR, Checker, quoted};
use crate::syntax::{Expr, Kind, Name};

pub(super) const WORLD: &str = "ctx.world";

impl<'a> Checker<'a> {
    /// The type of a value that must not be `()`.
    pub(super) fn present(&mut self, expr: &'a Expr) -> Ty {
        let value = self.value(expr);
        self.require_present(&value, expr);
        value
    }

    pub(super) fn require_present(&mut self, value: &Ty, expr: &Expr) {
        if value.unit != Unit::Declared || self.may_not_run {
            return;
        }
        let name = quoted(expr);
        let origin = value.path.as_ref().filter(|path| path.starts_with("ctx.") && !name.contains(&***path));
        let origin = origin.map(|path| format!(", which is `{path}`,")).unwrap_or_default();
        let fix = "test it with `!= ()` first, or give a default with `??`";
        let finding = self.report(self.site(expr.at), format!("{name}{origin} may be () here"), fix);
        (finding.kind, finding.subject) = (FindingKind::MayBeUnit, value.path.clone().unwrap_or(name.into()));
    }

    /// What a chain goes on from. After `?.`, a `()` ends the chain and is no mistake.
    pub(super) fn receiver(&mut self, of: &'a Expr, is_optional: bool) -> Ty {
        let value = self.followed(of);
        if is_optional {
            self.note_test(&value)
        } else {
            self.require_present(&value, of)
        }
        value
    }

    pub(super) fn field(&mut self, of: &'a Expr, name: &Name, is_optional: bool) -> Ty {
        let owner = self.receiver(of, is_optional);
        let value = self.member(&owner, of, &name.text, self.site(name.at));
        Ty { unit: value.unit.max(if is_optional { Unit::Possible } else { Unit::Never }), ..value }
    }

    pub(super) fn member(&mut self, owner: &Ty, of: &Expr, name: &Text, site: Site) -> Ty {
        let of_shape = |shape: &Shape| match shape {
            Shape::Plain(Case::Context) => Some(self.context_field(name, &site)),
            Shape::Plain(Case::Params) => Some(self.param(name, &site)),
            Shape::Record(record) => {
                record.field(name).map(|field| Ty::from(&field.holds)).or(record.is_open.then(Ty::unknown))
            }
            Shape::Map(entries, _) => Some(
                entries
                    .iter()
                    .find(|entry| entry.name == *name)
                    .map_or_else(Ty::unknown, |entry| entry.holds.clone()),
            ),
            Shape::Unknown => Some(Ty::unknown()),
            _ => Builtin::named(name).is_some_and(|builtin| builtin.is_property).then(Ty::unknown),
        };
        let found = owner.shapes.iter().filter_map(of_shape).reduce(Ty::or).filter(|_| &**name != CURSOR);
        let value = found.unwrap_or_else(|| {
            self.report_missing_field(owner, of, name, site);
            Ty::unknown()
        });
        value.at(owner.path.as_ref().map(|path| format!("{path}.{name}").into()))
    }

    fn report_missing_field(&mut self, owner: &Ty, of: &Expr, name: &Text, site: Site) {
        let mut candidates = Vec::new();
        for shape in &owner.shapes {
            match shape {
                Shape::Record(record) => candidates.extend(record.fields.iter().map(Candidate::from)),
                Shape::Map(entries, _) => candidates.extend(entries.iter().map(|entry| word(&entry.name))),
                _ => {}
            }
        }
        if owner.path.as_deref() == Some(WORLD) {
            let queries = self.queries();
            let fix = if queries.iter().any(|query| query.name == *name) {
                format!("it is a query: write `{name}(…)`")
            } else {
                "add it to the world's observation and to the interface".into()
            };
            candidates.extend(queries.into_iter().filter(|query| query.name != *name));
            self.report_unknown(
                site,
                name,
                format!("the observation has no field `{name}`"),
                &fix,
                candidates,
            );
        } else if let Some(Shape::Record(record)) =
            owner.shapes.iter().find(|shape| matches!(shape, Shape::Record(_)))
        {
            let message = format!("{}{} has no field `{name}`", quoted(of), of_type(record));
            self.report_unknown(site, name, message, "add it to the interface", candidates);
        } else if owner.cases().is_some_and(|cases| !cases.is_empty()) {
            let message = format!("{} is {}, which has no field `{name}`", quoted(of), owner.described());
            let fix = if owner.item().is_some() {
                "take an item first, as with `[0]`"
            } else {
                "use the value itself"
            };
            self.report_unknown(site, name, message, fix, candidates);
        }
    }

    pub(super) fn index(&mut self, of: &'a Expr, index: &'a Expr, is_optional: bool) -> Ty {
        let (owner, key) = (self.receiver(of, is_optional), self.present(index));
        if let Some((name, site)) = key.literal().filter(|_| owner.item().is_none()) {
            let value = self.member(&owner, of, name, site.clone());
            // A script that takes the name from elsewhere serves several fields, and may expect any of their types.
            return if index.as_text().is_some() && !is_optional { value } else { Ty::unknown() };
        }
        self.hand_over(&owner);
        let of_shape = |shape: &Shape| match shape {
            // A fixed index picks just one of the values that an array was written with.
            Shape::List(item) if matches!(index.kind, Kind::Literal(_)) && item.shapes.len() > 1 => {
                Ty::unknown()
            }
            Shape::List(item) if key.item().is_none() => Ty::clone(item),
            Shape::Map(entries, _) if !entries.is_empty() => {
                entries.iter().map(|entry| entry.holds.clone()).fold(Ty::unit(), Ty::or)
            }
            _ => Ty::unknown(),
        };
        let value = owner.shapes.iter().map(of_shape).fold(Ty::default(), Ty::or);
        let path =
            owner.path.as_ref().map(|path| format!("{path}[{}]", crate::syntax::print::plain(index)).into());
        if value == Ty::default() { Ty::unknown() } else { value }.at(path)
    }

    /// `Status::Success`, `global::LIMIT` or a constant of an imported file.
    pub(super) fn constant(&mut self, module: &Text, name: &Text, expr: &'a Expr) -> Ty {
        const STATUSES: [&str; 4] = ["Success", "Failure", "Running", "Skipped"];
        if &**module == "Status" {
            let Some((_, status)) =
                STATUSES.into_iter().zip(Status::ALL).find(|(known, _)| *known == &**name)
            else {
                self.report_unknown(
                    self.site(expr.at),
                    name,
                    format!("there is no `Status::{name}`"),
                    "",
                    STATUSES.map(word).into(),
                );
                return Ty::unknown();
            };
            return Shape::Literal(status.name().into(), self.site(expr.at)).into();
        }
        let Some(file) =
            (&**module == "global").then_some(self.file).or_else(|| self.program.module(self.file, module))
        else {
            return Ty::unknown();
        };
        let definition =
            self.program.files[file].top_level.iter().rev().find_map(|statement| match &statement.kind {
                Kind::Let { name: known, value, is_const: true, .. } if known == name => Some(&**value),
                _ => None,
            });
        definition.map_or_else(Ty::unknown, |value| self.in_function(file, value, Vec::new()))
    }

    pub(super) fn assign(&mut self, target: &'a Expr, value: Ty) {
        let (of, key) = match &target.kind {
            Kind::Variable { name, .. } => {
                let value = self.with_path(value, name, target);
                return self.state.variable(name).into_iter().for_each(|holds| *holds = value.clone());
            }
            Kind::Field { of, name, .. } => (of, Some((name.text.clone(), self.site(name.at)))),
            Kind::Index { of, index, .. } => {
                (of, self.value(index).literal().map(|(name, site)| (name.clone(), site.clone())))
            }
            _ => return,
        };
        let owner = self.receiver(of, false);
        let changed = owner.shapes.iter().map(|shape| match (shape, &key) {
            (Shape::List(item), None) => Ty::list(Ty::clone(item).or(value.clone())),
            (Shape::Map(entries, origin), Some((name, site))) => {
                let others = entries.iter().filter(|entry| entry.name != *name).cloned();
                let entry = MapField { name: name.clone(), site: site.clone(), holds: value.clone() };
                Shape::Map(others.chain([entry]).collect(), origin.clone()).into()
            }
            _ => Ty::unknown(),
        });
        let changed = changed.reduce(Ty::or).unwrap_or_else(Ty::unknown);
        self.assign(of, changed);
    }
}

pub(super) fn word(name: &str) -> Candidate {
    Candidate { name: name.into(), description: String::new(), arguments: None }
}

fn of_type(record: &Record) -> String {
    record.name.as_ref().map(|name| format!(", of type {name},")).unwrap_or_default()
}
