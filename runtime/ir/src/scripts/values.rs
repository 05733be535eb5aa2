//! Values of scripts as generated code: making them, keeping them, and branching on what they hold.

use arbitree_agent::script::MOST_ITEMS;
use arbitree_agent::{Text, Value};

use super::ty::Ty;
use super::{Outcome, Stop, Translator};
use crate::form::{
    Block, Case, Expr, Helper, Literal, Op, Stmt, Type, Variable, all, any, assign, define, either, not, when,
};

pub(super) const DEEPEST: usize = 12;

/// An expression with the values that it can have. Its type is their layout.
#[derive(Clone)]
pub(super) struct Val {
    pub(super) ty: Ty,
    pub(super) expr: Expr,
}

impl Val {
    pub(super) fn new(case: Case, expr: impl Into<Expr>) -> Self {
        Self { ty: case.into(), expr: expr.into() }
    }

    /// Of a case that holds nothing.
    pub(super) fn empty(case: Case) -> Self {
        Self::new(case, Literal::Zero(Type::Nothing))
    }

    pub(super) fn unit() -> Self {
        Self::empty(Case::Unit)
    }

    pub(super) fn flag(expr: impl Into<Expr>) -> Self {
        Self::new(Case::Bool, expr)
    }

    pub(super) fn letter(letter: char) -> Self {
        Self::new(Case::Letter, Literal::Int(u32::from(letter).into()))
    }

    pub(super) fn text(text: Text) -> Self {
        Self { ty: Ty::choice([text.clone()]), expr: Literal::Choice(text).into() }
    }

    /// After a split, its one case.
    pub(super) fn case(&self) -> Case {
        self.ty.case().unwrap_or(Case::Unit)
    }
}

/// Code with its value, unless it always leaves.
pub(super) struct Branch {
    pub(super) code: Block,
    pub(super) value: Option<Val>,
}

pub(super) type Step<'s, 'a> = &'s mut dyn FnMut(&mut Translator<'a>, Val) -> Outcome<Val>;

impl<'a> Translator<'a> {
    pub(super) fn push(&mut self, stmt: Stmt) {
        self.frame.code.push(stmt);
    }

    /// Evaluates it just for its errors.
    pub(super) fn discard(&mut self, value: Val) {
        if value.expr.has_effects() {
            self.frame.code.push(Stmt::Do(value.expr));
        }
    }

    pub(super) fn new_local(&mut self, name: &str, value: Expr) -> Expr {
        let local = Expr::Local(Variable { name: self.local_name(name).into(), holds: value.holds() });
        self.push(define(local.clone(), value));
        local
    }

    /// The value as it is now, whatever is assigned later.
    pub(super) fn copied(&mut self, name: &str, value: Val) -> Val {
        if value.expr.holds() == Type::Nothing {
            self.discard(value.clone());
            return Val { ty: value.ty, ..Val::unit() };
        }
        if value.expr.is_constant() || value.expr.is_read_only() {
            value
        } else {
            Val { expr: self.new_local(name, value.expr), ty: value.ty }
        }
    }

    /// The value in a form that can be read several times. A constant list becomes a table.
    pub(super) fn stable(&mut self, value: Val) -> Val {
        if value.expr.is_constant() && !value.expr.is_literal() && value.ty.any(&|part| part.has(Case::List))
        {
            let (holds, index) = (value.expr.holds(), self.pass.constants.insert_full(value.expr).0);
            return Val { ty: value.ty, expr: Op::Constant(index).of(holds, []) };
        }
        if value.expr.is_name() { value } else { self.copied("value", value) }
    }

    pub(super) fn check_size(&self, ty: &Ty) -> Outcome<()> {
        if ty.depth() > DEEPEST {
            return self
                .refuse(format!("a value may be nested more than {DEEPEST} deep"), "give it a fixed shape");
        }
        if ty.size(self.pass.layouts.spare) > MOST_ITEMS {
            self.refuse(
                "a value may have more than 50,000 parts, which is the interpreter's limit",
                "make it smaller",
            )
        } else {
            Ok(())
        }
    }

    pub(super) fn constant(&mut self, value: &Value) -> Outcome<Val> {
        let too_large = |this: &Self| {
            this.refuse(
                format!("{value} does not fit into 32 bits"),
                "use a smaller number, or export with 64 bits",
            )
        };
        Ok(match value {
            Value::Unit => Val::unit(),
            Value::Bool(flag) => Val::flag(*flag),
            Value::Int(whole) if self.is_32_bit && i32::try_from(*whole).is_err() => return too_large(self),
            Value::Int(whole) => Val::new(Case::Int, Literal::Int(*whole)),
            Value::Float(number) if !number.is_finite() => {
                let sign = if number.is_nan() { 0.0 } else { number.signum() };
                Val::new(Case::Float, Expr::from(sign).over(0.0))
            }
            Value::Float(number) if self.is_32_bit && !(*number as f32).is_finite() => {
                return too_large(self);
            }
            Value::Float(number) => Val::new(Case::Float, *number),
            Value::Text(text) if text.contains('\0') || text.len() > crate::names::LONGEST_TEXT => {
                return self.refuse("a string has a NUL or is longer than 4,095 bytes", "shorten it");
            }
            Value::Text(text) => Val::text(text.clone()),
            Value::List(items) => {
                let items = items.iter().map(|item| self.constant(item)).collect::<Outcome<_>>()?;
                self.list(items)?
            }
            Value::Map(map) => {
                let fields = map.iter().map(|(name, part)| Ok((name.clone(), self.constant(part)?)));
                let fields = fields.collect::<Outcome<_>>()?;
                self.record(fields)?
            }
        })
    }

    pub(super) fn list(&mut self, items: Vec<Val>) -> Outcome<Val> {
        let ty = Ty::list(Ty::union(items.iter().map(|item| item.ty.clone())), items.len(), false);
        self.check_size(&ty)?;
        let items =
            items.into_iter().map(|item| self.widen(item, &ty.item())).collect::<Outcome<Vec<_>>>()?;
        Ok(Val { expr: Op::Items.of(self.pass.layouts.of(&ty), items), ty })
    }

    /// A map as a script writes it.
    pub(super) fn record(&mut self, fields: Vec<(Text, Val)>) -> Outcome<Val> {
        let kept = fields.into_iter().map(|(name, part)| Ok((name.clone(), self.for_field(&name, part)?)));
        let kept = kept.collect::<Outcome<_>>()?;
        self.plain_record(kept)
    }

    /// A `()` among these stands for a field that is absent.
    pub(super) fn plain_record(&mut self, fields: Vec<(Text, Val)>) -> Outcome<Val> {
        let ty = Ty::record(fields.iter().map(|(name, part)| (name.clone(), part.ty.clone())));
        self.check_size(&ty)?;
        let holds = self.pass.layouts.of(&ty);
        let part = |key: &Text| fields.iter().find(|field| field.0 == *key).map(|field| field.1.expr.clone());
        let parts = Vec::from_iter(holds.members().iter().filter_map(|member| part(&member.key)));
        Ok(Val { expr: Op::Record.of(holds, parts), ty })
    }

    /// A field of a record, or `()` if it has none of that name.
    pub(super) fn member(&mut self, record: &Val, key: &str) -> Val {
        let holds = self.pass.layouts.of(&record.ty);
        let found = holds.members().iter().enumerate().find(|(_, member)| &*member.key == key);
        let record =
            if record.expr.has_effects() { self.copied("record", record.clone()) } else { record.clone() };
        let expr = match (found, record.expr) {
            (Some((_, member)), _) if member.holds == Type::Nothing => Val::unit().expr,
            (Some((index, _)), Expr::Op(Op::Record, _, mut parts)) if index < parts.len() => {
                parts.swap_remove(index)
            }
            (Some((_, member)), whole) => Expr::Member(
                whole.into(),
                Variable { name: member.name.clone().into(), holds: member.holds.clone() },
            ),
            (None, _) => Val::unit().expr,
        };
        Val { ty: record.ty.field(key), expr }
    }

    /// A value of one case as one of `ty`, which has that case.
    pub(super) fn wrap(&mut self, case: Case, payload: Expr, ty: &Ty) -> Expr {
        match ty.case() {
            Some(_) => payload,
            None => Op::Wrap(case).of(self.pass.layouts.of(ty), case.has_payload().then_some(payload)),
        }
    }

    pub(super) fn is(&self, value: &Val, case: Case) -> Expr {
        match &value.expr {
            _ if !value.ty.has(case) || value.ty.case().is_some() => value.ty.has(case).into(),
            Expr::Op(Op::Wrap(known), ..) => (*known == case).into(),
            union => Op::Is(case).of(Type::Bool, [union.clone()]),
        }
    }

    /// What a value holds, where it is known to be of this case.
    pub(super) fn payload(&mut self, value: &Val, case: Case) -> Val {
        let ty = value.ty.only(case);
        let expr = match &value.expr {
            expr if value.ty.case().is_some() => expr.clone(),
            _ if !case.has_payload() => Val::unit().expr,
            Expr::Op(Op::Wrap(known), _, payload) if *known == case => payload[0].clone(),
            union => Op::As(case).of(self.pass.layouts.of(&ty), [union.clone()]),
        };
        Val { ty, expr }
    }

    /// Goes on with `step` for each case that the value can have.
    pub(super) fn split(&mut self, value: Val, step: Step<'_, 'a>) -> Outcome<Val> {
        let cases = value.ty.cases();
        let value = if cases.len() > 1 { self.stable(value) } else { value };
        self.split_among(&value, &cases, step)
    }

    fn split_among(&mut self, value: &Val, cases: &[Case], step: Step<'_, 'a>) -> Outcome<Val> {
        let Some((&case, others)) = cases.split_first() else { return self.fail() };
        let test = if others.is_empty() { true.into() } else { self.is(value, case) };
        self.choose(test, &mut |this, is_it| {
            if is_it {
                let payload = this.payload(value, case);
                step(this, payload)
            } else {
                this.split_among(value, others, step)
            }
        })
    }

    /// Splits several values, with a branch for each combination of cases.
    pub(super) fn split_all(
        &mut self,
        mut values: Vec<Val>,
        step: &mut dyn FnMut(&mut Self, Vec<Val>) -> Outcome<Val>,
    ) -> Outcome<Val> {
        self.count_work()?;
        let Some(index) = values.iter().position(|value| value.ty.case().is_none()) else {
            return step(self, values);
        };
        values = values.into_iter().map(|value| self.stable(value)).collect();
        self.split(values[index].clone(), &mut |this, one| {
            let mut values = values.clone();
            values[index] = one;
            this.split_all(values, step)
        })
    }

    /// The value if it is of this case. Any other is an error.
    pub(super) fn expect(&mut self, value: Val, case: Case) -> Outcome<Val> {
        if case == Case::Int && value.ty.may_be_whole {
            return self.refuse_whole();
        }
        let value = if value.ty.case().is_some() { value } else { self.stable(value) };
        self.fail_unless(self.is(&value, case))?;
        Ok(self.payload(&value, case))
    }

    pub(super) fn fail_unless(&mut self, test: Expr) -> Outcome<()> {
        self.choose(test, &mut |this, holds| if holds { Ok(Val::unit()) } else { this.fail() }).map(drop)
    }

    /// Makes the call an error, and leaves the function.
    pub(super) fn fail<T>(&mut self) -> Outcome<T> {
        self.push(Stmt::Do(Helper::Fail.of([])));
        self.push(self.frame.exit());
        Err(Stop::Left)
    }

    /// What `write` declares or imports ends with it.
    pub(super) fn in_scope(&mut self, write: impl FnOnce(&mut Self) -> Outcome<Val>) -> Outcome<Val> {
        let (variables, imports) = (self.frame.variables.len(), self.frame.imports.len());
        let value = write(self);
        self.frame.variables.truncate(variables);
        self.frame.imports.truncate(imports);
        value
    }

    pub(super) fn branch(&mut self, write: impl FnOnce(&mut Self) -> Outcome<Val>) -> Outcome<Branch> {
        let outer = std::mem::take(&mut self.frame.code);
        let value = self.in_scope(write);
        let code = std::mem::replace(&mut self.frame.code, outer);
        match value {
            Err(refused @ Stop::Refused(_)) => Err(refused),
            value => Ok(Branch { code, value: value.ok() }),
        }
    }

    /// An `if` with a value. `side` writes either branch, and is told which.
    pub(super) fn choose(
        &mut self,
        test: Expr,
        side: &mut dyn FnMut(&mut Self, bool) -> Outcome<Val>,
    ) -> Outcome<Val> {
        if let Expr::Literal(Literal::Bool(known)) = test {
            return side(self, known);
        }
        let before = self.frame.cost.operations;
        let mut then = self.branch(|this| side(this, true))?;
        let mut after_then = std::mem::replace(&mut self.frame.cost.operations, before);
        // A way out of a round is seldom taken, so a live run counts it only then.
        if self.is_live() && then.value.is_none() && !self.frame.loops.is_empty() {
            let operations = std::mem::replace(&mut after_then, before).saturating_sub(before);
            then.code.insert(0, Stmt::Do(Op::Operations(operations).of(Type::Unit, [])));
        }
        let mut otherwise = self.branch(|this| side(this, false))?;
        self.frame.cost.operations = self.frame.cost.operations.max(after_then);
        let (one, other) = match (then.value, otherwise.value) {
            (Some(one), Some(other)) => (one, other),
            (None, None) => {
                self.push(either(test, then.code, otherwise.code));
                return Err(Stop::Left);
            }
            (None, Some(value)) => {
                self.frame.code.extend(when(test, then.code).into_iter().chain(otherwise.code));
                return Ok(value);
            }
            (Some(value), None) => {
                self.frame.code.extend(when(not(test), otherwise.code).into_iter().chain(then.code));
                return Ok(value);
            }
        };
        let ty = one.ty.join(&other.ty);
        let (one, other, holds) = (self.widen(one, &ty)?, self.widen(other, &ty)?, self.pass.layouts.of(&ty));
        if holds == Type::Nothing {
            self.push(either(
                test,
                then.code.into_iter().chain(Stmt::Do(one)),
                otherwise.code.into_iter().chain(Stmt::Do(other)),
            ));
            return Ok(Val { ty, ..Val::unit() });
        }
        if then.code.iter().chain(&otherwise.code).all(Stmt::is_remark) {
            return Ok(Val { ty, expr: select(test, one, other) });
        }
        let result = self.new_local("result", Literal::zero(&holds).into());
        then.code.push(assign(result.clone(), one));
        otherwise.code.push(assign(result.clone(), other));
        self.push(either(test, then.code, otherwise.code));
        Ok(Val { ty, expr: result })
    }
}

fn select(test: Expr, one: Expr, other: Expr) -> Expr {
    let known = |flag: &Expr| if let Expr::Literal(Literal::Bool(flag)) = flag { Some(*flag) } else { None };
    match (known(&one), known(&other)) {
        _ if one == other && !test.has_effects() => one,
        (Some(true), _) => any([test, other]),
        (Some(false), _) => all([not(test), other]),
        (_, Some(true)) => any([not(test), one]),
        (_, Some(false)) => all([test, one]),
        _ => Op::Select.of(one.holds(), [test, one, other]),
    }
}
