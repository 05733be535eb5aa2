//! Testing on the device that a value has a declared type, as the engine does for commands and keys.

use arbitree_agent::types::{Bounds, Choice, Record, Type as Declared};
use arbitree_agent::{Call, Text};

use super::convert::{to_float, whole};
use super::values::Val;
use super::{Frame, Outcome, Stop, Translator};
use crate::form::{
    Case, Expr, Helper, Literal, Origin, Stmt, Type, Variable, all, any, assign, give, not, when,
};

impl Translator<'_> {
    /// Makes the call an error unless the value has the type, and all its numbers are finite. It must be stable.
    pub(super) fn require_fit(&mut self, value: &Val, declared: &Declared) -> Outcome<()> {
        let fits = self.fits(value.clone(), declared)?;
        self.fail_unless(fits)
    }

    /// Writes the function that tests a hand-written leaf's command.
    pub(super) fn command_test(&mut self) -> Outcome<usize> {
        let parameters = vec![Variable { name: "position".into(), holds: Type::U32 }];
        let frame = Frame {
            parameters,
            result: Type::Bool,
            is_for_own_leaves: true,
            ..Frame::new(0, Call::Rule, None)
        };
        self.write_function(frame, "command_fits", Origin::Script, "What a command must be".into(), |this| {
            let command = this.command_at_position();
            let fits = this.fits(command, &this.interface.compiled().command.clone())?;
            this.push(give(fits));
            Err(Stop::Left)
        })
    }

    fn fits(&mut self, value: Val, declared: &Declared) -> Outcome<Expr> {
        // The items of a list that is always empty have no case.
        if value.ty.cases().is_empty() {
            return Ok(true.into());
        }
        let test = self.split(value, &mut |this, one| {
            let one = this.in_seconds(one)?;
            let one = this.stable(one);
            let tests = declared.alternatives().iter().map(|alternative| this.fits_one(&one, alternative));
            Ok(Val::flag(any(tests.collect::<Outcome<Vec<_>>>()?)))
        });
        Ok(test?.expr)
    }

    fn fits_one(&mut self, value: &Val, declared: &Declared) -> Outcome<Expr> {
        Ok(match (declared, value.case()) {
            (Declared::Any, Case::Float) => self.is_within(value.expr.clone(), None),
            (Declared::Float(bounds), Case::Float) => self.is_within(value.expr.clone(), *bounds),
            (Declared::Int(bounds @ Some(_)) | Declared::Float(bounds @ Some(_)), Case::Int) => {
                self.is_within(to_float(value.expr.clone()), *bounds)
            }
            (Declared::Choice(choice), Case::Choice) if self.frame.is_for_own_leaves => {
                any(choice.values.iter().map(|text| value.expr.clone().equals(Literal::Choice(text.clone()))))
            }
            (Declared::Choice(choice), Case::Choice | Case::Text) => is_among(value, choice),
            (Declared::Any, Case::Record) => {
                self.fields_fit(value, &Record { is_open: true, ..Record::default() })?
            }
            (Declared::Record(record), Case::Record) => self.fields_fit(value, record)?,
            (Declared::Any, Case::List) => self.items_fit(value, &Declared::Any, None)?,
            (Declared::List(item, most), Case::List) => self.items_fit(value, item, *most)?,
            (Declared::Any, _)
            | (Declared::Unit, Case::Unit | Case::Cleared)
            | (Declared::Bool, Case::Bool)
            | (Declared::Int(_) | Declared::Float(_), Case::Int)
            | (Declared::Text, Case::Choice | Case::Text) => true.into(),
            _ => false.into(),
        })
    }

    fn is_within(&self, number: Expr, bounds: Bounds) -> Expr {
        let largest = if self.is_32_bit { f32::MAX.into() } else { f64::MAX };
        let [low, high] = bounds.unwrap_or([-largest, largest]).map(|bound| bound.clamp(-largest, largest));
        match number {
            Expr::Literal(Literal::Float(known)) => (low..=high).contains(&f64::from_bits(known)).into(),
            _ if bounds.is_none() => Helper::IsFinite.of([number]),
            _ => all([number.clone().at_least(low), number.at_most(high)]),
        }
    }

    fn fields_fit(&mut self, value: &Val, record: &Record) -> Outcome<Expr> {
        let others = value.ty.fields.keys().filter(|name| record.field(name).is_none());
        let mut is_closed = Vec::from_iter(self.has_no_further_fields(&[value])?);
        for name in others.clone().filter(|_| !record.is_open) {
            is_closed.push(not(self.has_field(value, name)?));
        }
        let of_others = if record.is_open { Declared::Any } else { Declared::Unit };
        let fields = record.fields.iter().map(|field| (&field.name, &field.holds));
        let tests = fields.chain(others.map(|name| (name, &of_others))).map(|(name, holds)| {
            let part = self.member(value, name);
            self.fits(part, holds)
        });
        Ok(all([tests.collect::<Outcome<Vec<_>>>()?, is_closed].concat()))
    }

    fn items_fit(&mut self, list: &Val, item: &Declared, most: Option<usize>) -> Outcome<Expr> {
        let length = self.length(list);
        let room = list.ty.room(self.pass.layouts.spare);
        let is_short =
            most.filter(|&most| most < room).map_or(true.into(), |most| length.at_most(whole(most)));
        let all_fit = self.new_local("fits", is_short);
        self.each_item(list, |this, one, _| {
            let fits = this.fits(one, item)?;
            this.push(when(not(fits), [assign(all_fit.clone(), false), Stmt::Break]));
            Ok(Val::unit())
        })?;
        Ok(all_fit)
    }
}

fn is_among(text: &Val, choice: &Choice) -> Expr {
    let is_allowed = |value: &&Text| choice.values.contains(value);
    if text.case() == Case::Text {
        let is_same =
            |value: &Text| Helper::IsSameText.of([text.expr.clone(), Literal::Text(value.clone()).into()]);
        return any(choice.values.iter().map(is_same));
    }
    if let Some(only) = text.ty.only_text() {
        return is_allowed(&only).into();
    }
    let wrong = text.ty.choices.iter().filter(|value| !is_allowed(value));
    all(wrong.map(|value| text.expr.clone().differs_from(Literal::Choice(value.clone()))))
}
