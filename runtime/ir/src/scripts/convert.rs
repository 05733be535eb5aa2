//! Turning a value into one of another layout. Each conversion is an expression, and the long ones are functions.

use arbitree_agent::Text;

use super::ty::Ty;
use super::values::Val;
use super::{Frame, Outcome, Stop, Translator};
use crate::form::{Case, Expr, Helper, Literal, Op, Origin, Stmt, Type, Variable, assign, give};

/// What to do about a value that cannot be of the wanted type.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Misfit {
    /// It is an error of the call.
    Fails,
    /// The script is not compiled, unless the value is `()` or has another case that fits. This names what the
    /// value is for.
    IsRefused(&'static str),
}

impl Translator<'_> {
    /// The same value, with this type.
    pub(super) fn as_type(&mut self, value: Val, ty: Ty) -> Outcome<Val> {
        Ok(Val { expr: self.widen(value, &ty)?, ty })
    }

    /// For a type that includes the value's.
    pub(super) fn widen(&mut self, value: Val, to: &Ty) -> Outcome<Expr> {
        self.convert(value, to, Misfit::Fails)
    }

    pub(super) fn convert(&mut self, value: Val, to: &Ty, misfit: Misfit) -> Outcome<Expr> {
        let holds = self.pass.layouts.of(to);
        if self.pass.layouts.of(&value.ty) == holds && value.ty.cases() == to.cases() {
            return Ok(value.expr);
        }
        let case = match (value.ty.case(), &value.expr) {
            (Some(case), _) => case,
            (None, Expr::Op(Op::Wrap(case), ..)) if value.ty.has(*case) => {
                let payload = self.payload(&value, *case);
                return self.convert(payload, to, misfit);
            }
            (None, _) => return self.conversion(value, to, misfit),
        };
        let (target, payload) = match case {
            Case::Record | Case::List if to.has(case) => {
                (case, self.convert_parts(value, &to.only(case), misfit)?)
            }
            _ if to.has(case) && (case.has_payload() || !value.expr.has_effects()) => (case, value.expr),
            Case::Cleared if !to.has(case) => {
                return self.convert(Val { ty: Case::Unit.into(), ..value }, to, misfit);
            }
            Case::Time if !to.has(case) => {
                let seconds = self.in_seconds(value)?;
                return self.convert(seconds, to, misfit);
            }
            Case::Int if to.has(Case::Float) => (Case::Float, to_float(value.expr)),
            Case::Choice if to.has(Case::Text) => (Case::Text, to_text(value.expr)),
            Case::Text if to.has(Case::Choice) => (Case::Choice, Helper::ToChoice.of([value.expr])),
            _ if to.has(case) => return self.conversion(value, to, misfit),
            _ => {
                if let (Misfit::IsRefused(what), false) = (misfit, case == Case::Unit) {
                    let message =
                        format!("{what} may hold {}, where the interface has none", case.in_words());
                    return self.refuse(message, "correct the script, or the interface");
                }
                return Ok(Op::Failed.of(holds, []));
            }
        };
        Ok(self.wrap(target, payload, to))
    }

    /// Of a record into a record, or of a list into a list.
    fn convert_parts(&mut self, value: Val, to: &Ty, misfit: Misfit) -> Outcome<Expr> {
        let holds = self.pass.layouts.of(to);
        if let (Misfit::IsRefused(what), Some(name)) =
            (misfit, value.ty.fields.keys().find(|name| !to.fields.contains_key(*name)))
        {
            return self.refuse(
                format!("{what} has the field `{name}`, which the interface lacks"),
                "correct the name, or add it to the interface",
            );
        }
        let is_lacking =
            |(name, field): &(&Text, &Ty)| !field.has(Case::Unit) && !value.ty.fields.contains_key(*name);
        if let (Misfit::IsRefused(what), Some((name, _))) = (misfit, to.fields.iter().find(is_lacking)) {
            return self.refuse(
                format!("{what} lacks the field `{name}`"),
                "add it, or make it optional in the interface",
            );
        }
        match &value.expr {
            _ if self.pass.layouts.of(&value.ty) == holds => Ok(value.expr),
            Expr::Op(Op::Items, _, items) if items.len() <= to.room(self.pass.layouts.spare) => {
                let item = |expr: &Expr| {
                    self.convert(Val { ty: value.ty.item(), expr: expr.clone() }, &to.item(), misfit)
                };
                Ok(Op::Items.of(holds, items.iter().map(item).collect::<Outcome<Vec<_>>>()?))
            }
            Expr::Op(Op::Record, _, parts)
                if value.ty.fields.keys().all(|name| to.fields.contains_key(name)) =>
            {
                let own = self.pass.layouts.of(&value.ty);
                let field = |member: &crate::form::Member| {
                    let part = own.members().iter().zip(parts).find(|(own, _)| own.key == member.key);
                    let expr = part.map_or(Val::unit().expr, |(_, part)| part.clone());
                    self.convert(
                        Val { ty: value.ty.field(&member.key), expr },
                        &to.field(&member.key),
                        misfit,
                    )
                };
                let parts = holds.members().iter().map(field).collect::<Outcome<Vec<_>>>()?;
                Ok(Op::Record.of(holds, parts))
            }
            _ => self.conversion(value, to, misfit),
        }
    }

    /// A call of a function that converts.
    fn conversion(&mut self, value: Val, to: &Ty, misfit: Misfit) -> Outcome<Expr> {
        let (from, holds) = (self.pass.layouts.of(&value.ty), self.pass.layouts.of(to));
        let key = (value.ty.clone(), to.clone(), misfit);
        if !self.pass.conversions.contains_key(&key) {
            let parameter = Variable { name: "value".into(), holds: from };
            let mut frame = Frame { result: holds.clone(), ..self.frame.inner() };
            frame.names.fragment("value", "local");
            let given = Val { ty: value.ty.clone(), expr: Expr::Local(parameter.clone()) };
            let fits = |case: Case| {
                to.has(case)
                    || [
                        (Case::Int, Case::Float),
                        (Case::Time, Case::Float),
                        (Case::Text, Case::Choice),
                        (Case::Choice, Case::Text),
                    ]
                    .iter()
                    .any(|pair| pair.0 == case && to.has(pair.1))
            };
            let may_fit = value.ty.cases().into_iter().any(|case| case != Case::Unit && fits(case));
            let name = format!("to_{}", holds.word());
            let function = self.write_function(frame, &name, Origin::Conversion, String::new(), |this| {
                this.frame.parameters.push(parameter);
                this.split(given, &mut |this, one| {
                    let converted = match one.case() {
                        case @ (Case::Record | Case::List) if to.has(case) => {
                            let copy = this.copy_parts(&one, &to.only(case), misfit)?;
                            this.wrap(case, copy, to)
                        }
                        _ => this.convert(one, to, if may_fit { Misfit::Fails } else { misfit })?,
                    };
                    this.push(give(converted));
                    Err(Stop::Left)
                })
            })?;
            self.pass.conversions.insert(key.clone(), function);
        }
        Ok(Expr::Call(self.pass.conversions[&key], holds, vec![value.expr]))
    }

    fn copy_parts(&mut self, value: &Val, to: &Ty, misfit: Misfit) -> Outcome<Expr> {
        let holds = self.pass.layouts.of(to);
        if self.pass.layouts.of(&value.ty) == holds {
            return Ok(value.expr.clone());
        }
        if value.case() == Case::Record {
            let fields =
                Vec::from_iter(value.ty.fields.keys().map(|name| (name.clone(), self.member(value, name))));
            let kept = fields
                .into_iter()
                .filter(|(name, _)| misfit != Misfit::Fails || to.fields.contains_key(name));
            let parts = self.plain_record(kept.collect())?;
            return self.convert_parts(parts, to, misfit);
        }
        let (room, length) = (to.room(self.pass.layouts.spare), self.length(value));
        if value.ty.room(self.pass.layouts.spare) > room {
            self.fail_unless(length.clone().at_most(whole(room)))?;
        }
        let copy = Val { ty: to.clone(), expr: self.new_local("copy", Literal::zero(&holds).into()) };
        self.each_item(value, |this, item, index| {
            let (converted, target) = (this.convert(item, &to.item(), misfit)?, this.item(&copy, index));
            this.store(target.expr, converted);
            Ok(Val::unit())
        })?;
        self.set_length(&copy, length);
        Ok(copy.expr)
    }

    /// Assigns. What is kept beyond the call is evaluated first, so that an error can prevent the write.
    pub(super) fn store(&mut self, target: Expr, value: Expr) {
        if value.holds() == Type::Nothing {
            return self.push(Stmt::Do(value));
        }
        let is_lasting = matches!(target.root(), Expr::Field(_) | Expr::Board(_));
        let value = if is_lasting && value.has_effects() { self.new_local("value", value) } else { value };
        self.push(assign(target, value));
    }
}

pub(super) fn whole(number: usize) -> Expr {
    Literal::Int(number as i64).into()
}

pub(super) fn to_float(whole: Expr) -> Expr {
    match whole {
        Expr::Literal(Literal::Int(whole)) => (whole as f64).into(),
        whole => Op::Cast.of(Type::Float, [whole]),
    }
}

pub(super) fn to_text(choice: Expr) -> Expr {
    match choice {
        Expr::Literal(Literal::Choice(text)) => Literal::Text(text).into(),
        choice => Helper::ToText.of([choice]),
    }
}
