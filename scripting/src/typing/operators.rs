//! Operators and comparisons.

use super::access::word;
use super::ty::{Facts, Shape, Ty, Unit};
use super::{Checker, quoted};
use crate::syntax::{Expr, Kind};
use arbitree_agent::Value;
use arbitree_agent::cases::{Case, Cases};

/// The result of arithmetic on these.
pub(super) fn number_from<'t>(operands: impl Iterator<Item = &'t Ty> + Clone) -> Ty {
    let is_number = |operand: &Ty| {
        !operand.shapes.is_empty()
            && operand.shapes.iter().all(|shape| shape.case().is_some_and(|case| Cases::NUMBER.has(case)))
    };
    if !operands.clone().all(is_number) {
        return Ty::unknown();
    }
    let int = operands.clone().all(|operand| operand.has(Case::Int)).then_some(Shape::Plain(Case::Int));
    let float = operands.clone().any(|operand| operand.has(Case::Float)).then_some(Shape::Plain(Case::Float));
    Ty { shapes: int.into_iter().chain(float).collect(), ..Ty::default() }
}

fn negated(mut test: Ty) -> Ty {
    test.truth.reverse();
    test.at(None)
}

impl<'a> Checker<'a> {
    pub(super) fn unary(&mut self, operator: &str, operand: &'a Expr) -> Ty {
        if operator == "!" {
            negated(self.condition(operand))
        } else {
            number_from([&self.present(operand)].into_iter())
        }
    }

    pub(super) fn binary(&mut self, operator: &str, left: &'a Expr, right: &'a Expr) -> Ty {
        let one = self.value(left);
        let other = if operator == "in" { self.receiver(right, false) } else { self.value(right) };
        let is_text = |value: &Ty| value.cases().is_none_or(|cases| cases.overlaps(Cases::STRING));
        match operator {
            "in" => return self.contains(&other, &one, left),
            "==" | "!=" => self.require_fractions([(&one, left), (&other, right)]),
            _ => {}
        }
        match operator {
            "==" => return self.equality(&one, &other, left),
            "!=" => return negated(self.equality(&one, &other, left)),
            // Anything can be added to a string.
            "+" if is_text(&one) || is_text(&other) => {
                return if one.is_unknown() || other.is_unknown() {
                    Ty::unknown()
                } else {
                    Case::Text.into()
                };
            }
            _ => {}
        }
        if let ("+", Some(item)) = (operator, one.item()) {
            return Ty::list(item.clone().or(other.item().cloned().unwrap_or(other.clone())));
        }
        for (value, expr) in [(&one, left), (&other, right)] {
            self.require_present(value, expr);
            if operator != "+"
                && value
                    .cases()
                    .is_some_and(|cases| !cases.is_empty() && cases.is_within(Cases::MAP.or(Cases::LIST)))
            {
                let message =
                    format!("{} is {}, which `{operator}` does not take", quoted(expr), value.described());
                self.report(self.site(expr.at), message, "use one of its parts");
                return Ty::unknown();
            }
        }
        match operator {
            "<" | "<=" | ">" | ">=" => {
                self.require_comparable(&one, &other, left);
                self.require_fractions([(&one, left), (&other, right)]);
                // Each of these throws for `()`.
                let present = Facts::from_iter(one.path.into_iter().chain(other.path));
                Ty { truth: [Some(present.clone()), Some(present)], ..Ty::default() }
            }
            ".." | "..=" => Ty::list(Case::Int.into()),
            _ => {
                let result = number_from([&one, &other].into_iter());
                let is_whole_quotient = operator == "/" && result.shapes == [Shape::Plain(Case::Int)];
                Ty { is_whole_quotient, ..result }
            }
        }
    }

    fn require_fractions(&mut self, operands: [(&Ty, &Expr); 2]) {
        for ((quotient, expr), (other, written)) in operands.into_iter().zip(operands.into_iter().rev()) {
            let is_whole =
                matches!(&written.kind, Kind::Literal(Value::Float(number)) if number.fract() == 0.0);
            if quotient.is_whole_quotient && other.shapes == [Shape::Plain(Case::Float)] && !is_whole {
                let message = format!(
                    "{} is a quotient of whole numbers, which has no fraction, and is compared with {}",
                    quoted(expr),
                    quoted(written)
                );
                self.report(self.site(expr.at), message, "divide by a decimal, as in `a / b.to_float()`");
            }
        }
    }

    fn require_comparable(&mut self, one: &Ty, other: &Ty, left: &Expr) {
        if let Some((cases, others)) = one.cases().zip(other.cases())
            && !cases.is_empty()
            && !others.is_empty()
            && !cases.iter().any(|case| case.family().overlaps(others))
            && !self.may_not_run
        {
            let message = format!(
                "{} is {}, and is compared with {}",
                quoted(left),
                one.described(),
                other.described()
            );
            self.report(
                self.site(left.at),
                message,
                "compare values of the same type; these are never equal, and asking which is less throws",
            );
        }
    }

    /// The type of `one == other`.
    pub(super) fn equality(&mut self, one: &Ty, other: &Ty, left: &Expr) -> Ty {
        let mut truth = [Facts::new(), Facts::new()];
        for (value, against) in [(one, other), (other, one)] {
            if against.is_only_unit() {
                self.note_test(value);
                truth[0].extend(value.path.clone());
            } else if against.unit == Unit::Never && !against.is_unknown() {
                truth[1].extend(value.path.clone());
                // A flag that is compared with `true` may well be left out.
                if against.may_be_bool() {
                    self.note_test(value);
                }
            }
            self.compare_strings(value, against);
            self.compare_parts(value, against, left);
        }
        self.require_comparable(one, other, left);
        match one.literal().zip(other.literal()) {
            Some(((one, _), (other, _))) => Ty::exactly(one == other),
            None => Ty { truth: truth.map(Some), ..Ty::default() },
        }
    }

    /// Checks an array or a map that is written out against the declared one that it is compared with.
    fn compare_parts(&mut self, value: &Ty, written: &Ty, expr: &Expr) {
        let ([shape], false) = (&written.shapes[..], value.is_unknown()) else { return };
        let compare = |this: &mut Self, value: &Ty, written: &Ty| {
            this.compare_strings(value, written);
            this.compare_parts(value, written, expr);
        };
        match shape {
            Shape::List(item) => value.item().into_iter().for_each(|declared| compare(self, declared, item)),
            Shape::Map(entries, _) if value.shapes.iter().all(|it| matches!(it, Shape::Record(_))) => {
                for entry in entries.iter().filter(|_| !value.shapes.is_empty()) {
                    let declared = self.member(value, expr, &entry.name, entry.site.clone());
                    compare(self, &declared, &entry.holds);
                }
            }
            _ => {}
        }
    }

    fn compare_strings(&mut self, value: &Ty, against: &Ty) {
        let choices = Vec::from_iter(
            value
                .shapes
                .iter()
                .filter_map(|shape| if let Shape::Choice(choice) = shape { Some(choice) } else { None }),
        );
        let is_open = value
            .shapes
            .iter()
            .any(|shape| matches!(shape, Shape::Unknown | Shape::Plain(Case::Text) | Shape::Literal(..)));
        for shape in &against.shapes {
            let Shape::Literal(text, site) = shape else { continue };
            let same = value.shapes.iter().filter_map(|shape| match shape {
                Shape::Literal(own, site) if own == text && value.shapes.len() > 1 => Some(site.clone()),
                _ => None,
            });
            self.markers.extend(same);
            if let Some(first) = choices
                .first()
                .filter(|_| !is_open && choices.iter().all(|choice| !choice.values.contains(text)))
            {
                let message = format!("{text:?} is compared with a value that is always {}", first.listed());
                let candidates =
                    choices.iter().flat_map(|choice| &choice.values).map(|value| word(value)).collect();
                self.report_unknown(site.clone(), text, message, "", candidates);
            }
        }
    }

    /// The type of `one in all`.
    pub(super) fn contains(&mut self, all: &Ty, one: &Ty, expr: &Expr) -> Ty {
        // A script may be ready for more than a world has, but commands are the graph's own.
        let is_command = all.path.as_ref().is_some_and(|path| path.starts_with("command"));
        if let Some(item) = all.item().filter(|_| all.shapes.len() == 1) {
            self.compare_strings(one, item);
            self.compare_strings(item, one);
            self.compare_parts(item, one, expr);
            if is_command {
                self.require_comparable(one, item, expr);
            }
        }
        let Some((key, site)) = one.literal() else {
            self.hand_over(all);
            return Ty::bool();
        };
        if is_command && all.has(Case::Record) && all.item().is_none() {
            self.member(all, expr, key, site.clone());
        }
        if all.has(Case::Params) {
            self.note_param(key);
        }
        let field = Ty::unknown().at(all.path.as_ref().map(|path| format!("{path}.{key}").into()));
        negated(self.equality(&field, &Ty::unit(), expr))
    }
}
