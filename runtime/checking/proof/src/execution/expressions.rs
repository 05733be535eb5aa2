//! Expressions, and calls of the module's functions.

use arbitree_agent::Call;
use arbitree_agent::script::MOST_OPERATIONS;
use arbitree_core::Kind;
use arbitree_ir::model::Job;
use arbitree_ir::{self as ir, Case, Expr, Form, Function, Helper, Literal, Op, Type};

use super::{Executor, FAILURE, Frame, REJECTED};
use crate::limit::Limited;
use crate::logic::{FALSE, Operator, Sort, TRUE, Term, Value};

/// Their functions divide, which solvers are slow at. `logic::tolerance` gives the same answers without that.
const COMPARISONS: [Helper; 5] =
    [Helper::IsEqual, Helper::IsLess, Helper::IsAtMost, Helper::IsGreater, Helper::IsAtLeast];

impl<'m> Executor<'m> {
    pub(super) fn values(&mut self, all: &'m [Expr]) -> Limited<Vec<Value>> {
        all.iter().map(|each| self.value(each)).collect()
    }

    pub(super) fn value(&mut self, expr: &'m Expr) -> Limited<Value> {
        self.spend()?;
        self.reads.agent |= matches!(expr, Expr::Field(_) | Expr::Board(_) | Expr::Context(_));
        Ok(match expr {
            Expr::Literal(literal) => self.literal(literal),
            Expr::Local(local) => {
                // Each claim starts by copying the commands into this variable, whether it reads them or not.
                self.reads.agent |= local.name == "commands";
                self.local(&local.name)
            }
            Expr::Field(field) => self.fields[&*field.name].clone(),
            Expr::Table(table) => {
                self.model.module.tables[&table.name].1.iter().map(|item| self.literal(item)).collect()
            }
            Expr::Board(key) => self.read_in_script(self.board.index_of(&key.name)),
            Expr::Context(member) if member.name == "now" => self.board.layer(),
            // The rules keep times as ages in ticks, and so the present is 0.
            Expr::Context(_) => self.terms.whole(0),
            Expr::Dynamic(plain) => {
                let value = self.value(plain)?;
                self.dynamic(&plain.holds(), value)
            }
            Expr::List(_, items) => self.values(items)?.into_iter().collect(),
            Expr::Item(array, index) => {
                let (items, index) = (self.value(array)?, self.value(index)?);
                let indices = self.indices_in(&index, items.parts().len());
                let item = self.terms.merge(&Vec::from_iter(
                    indices.iter().map(|&(position, condition)| (condition, &items.parts()[position])),
                ));
                self.or_zero(item, &expr.holds())
            }
            Expr::Member(owner, member) => self.value(owner)?.part(self.index_of_member(owner, &member.name)),
            Expr::Not(flag) => Value::Flag(!self.value(flag)?.flag()),
            Expr::All(flags) | Expr::Any(flags) => {
                let (is_any, mut goes_on) = (matches!(expr, Expr::Any(_)), TRUE);
                for flag in flags {
                    let flag = self.value_if(goes_on, flag)?.flag();
                    goes_on = self.terms.and(goes_on, flag.negated_if(is_any));
                }
                Value::Flag(goes_on.negated_if(is_any))
            }
            Expr::Binary(operator, left, right) => {
                let (one, other) = (self.value(left)?, self.value(right)?);
                self.binary(*operator, &left.holds(), &one, &other)
            }
            Expr::OneOf(..) => unreachable!("the module is not simplified"),
            Expr::Call(function, _, arguments) => {
                let arguments = self.values(arguments)?;
                self.call(*function, arguments)?
            }
            Expr::Helper(helper, arguments) => {
                let arguments = self.values(arguments)?;
                match helper.function(false).filter(|_| !COMPARISONS.contains(helper)) {
                    Some(function) => self.call_helper(function, arguments)?,
                    None => self.helper(*helper, &arguments),
                }
            }
            Expr::Leaf(leaf) => self.unknown_result(leaf.call),
            Expr::Op(op, holds, operands) => self.operation(op, holds, operands)?,
        })
    }

    /// Runs something only if `test` holds. Its value means nothing otherwise.
    pub(super) fn only_if(
        &mut self,
        test: Term,
        run: impl FnOnce(&mut Self) -> Limited<Value>,
    ) -> Limited<Value> {
        let outer = self.frame.way.condition;
        self.frame.way.condition = self.terms.and(outer, test);
        let value = if self.here() == FALSE { Ok(Value::Nothing) } else { run(self) };
        self.frame.way.condition = outer;
        value
    }

    fn value_if(&mut self, test: Term, expr: &'m Expr) -> Limited<Value> {
        self.only_if(test, |this| this.value(expr))
    }

    /// Runs a function's body as the module's function `index`.
    fn run_body(&mut self, index: usize, function: &'m Function, arguments: Vec<Value>) -> Limited<Value> {
        let locals = function.parameters.iter().map(|parameter| &*parameter.name).zip(arguments).collect();
        let frame = Frame::new(index, self.here(), locals);
        let outer = std::mem::replace(&mut self.frame, frame);
        self.block(&function.body)?;
        let returns = std::mem::replace(&mut self.frame, outer).returns;
        Ok(self.terms.merge(&Vec::from_iter(returns.iter().map(|(condition, value)| (*condition, value)))))
    }

    /// The interpreter counts a helper as one operation. It runs as the root, which has no job and converts nothing.
    fn call_helper(&mut self, function: &'m Function, arguments: Vec<Value>) -> Limited<Value> {
        let work = self.entered.work;
        let result = self.run_body(0, function, arguments)?;
        self.entered.work = work;
        Ok(self.or_zero(result, &function.result))
    }

    pub(super) fn call(&mut self, index: usize, arguments: Vec<Value>) -> Limited<Value> {
        let (function, job) = (&self.model.module.functions[index], self.model.jobs.get(&index).copied());
        if let Some((Job::Rule, node)) = job
            && self.program.node(node).kind == Kind::Control
            && !self.is_compiled(node)
        {
            return Ok(self.unknown_control(node));
        }
        let option = arguments.first().cloned().unwrap_or_default();
        let result = self.run_body(index, function, arguments)?;
        // To a rule, an option that is rejected has failed.
        let is_rejected = match job {
            Some((Job::Ask, _)) => self.terms.is(&result, REJECTED),
            Some((Job::OptionCost, _)) => self.terms.operate(Operator::IsNan, &result, &result).flag(),
            _ => FALSE,
        };
        for (option, condition) in
            self.terms.wholes(&option).into_iter().filter(|(option, _)| is_rejected != FALSE && *option >= 0)
        {
            let (condition, failure) = (self.terms.and(condition, is_rejected), self.terms.whole(FAILURE));
            self.note_status(option as u32, condition, &failure);
        }
        Ok(self.or_zero(result, &function.result))
    }

    pub(super) fn literal(&mut self, literal: &Literal) -> Value {
        match literal {
            Literal::Bool(flag) => Value::Flag((*flag).into()),
            Literal::Float(bits) => Value::number(self.terms.float(f64::from_bits(*bits))),
            Literal::Unset => self.wrapped(Case::Unit, Value::Nothing),
            Literal::Zeros(item, length) => std::iter::repeat_n(self.zero(item), *length).collect(),
            Literal::Done => Value::from_iter([Value::Flag(FALSE)]),
            Literal::Zero(holds) => self.zero(holds),
            other => {
                let number = self.number_of(other);
                self.terms.whole(number)
            }
        }
    }

    pub(super) fn binary(
        &mut self,
        operator: ir::Operator,
        holds: &Type,
        one: &Value,
        other: &Value,
    ) -> Value {
        use ir::Operator as Ir;
        let is_float = *holds == Type::Float;
        let pick = |of_floats, of_wholes| if is_float { of_floats } else { of_wholes };
        let operator = match (operator, one) {
            (Ir::Or, _) => return Value::Flag(self.terms.or(one.flag(), other.flag())),
            (Ir::NotEqual, _) => return Value::Flag(!self.binary(Ir::Equal, holds, one, other).flag()),
            (Ir::Greater, _) => return self.binary(Ir::Less, holds, other, one),
            (Ir::AtLeast, _) => return self.binary(Ir::AtMost, holds, other, one),
            (Ir::AtMost, _) if !is_float => {
                return Value::Flag(!self.binary(Ir::Less, holds, other, one).flag());
            }
            (Ir::Equal, Value::Flag(_)) => return Value::Flag(self.terms.are_same(one, other)),
            (_, Value::Position(_)) => return self.of_positions(operator, one, other),
            (Ir::Equal, _) => pick(Operator::FloatEqual, Operator::Equal),
            (Ir::Less, _) => pick(Operator::FloatLess, Operator::Less),
            (Ir::AtMost, _) => Operator::FloatAtMost,
            (Ir::Plus, _) => pick(Operator::FloatAdd, Operator::Add),
            (Ir::Minus, _) => pick(Operator::FloatSubtract, Operator::Subtract),
            (Ir::Times, _) => pick(Operator::FloatMultiply, Operator::Multiply),
            (Ir::Over, _) => pick(Operator::FloatDivide, Operator::Divide),
            (Ir::Remainder, _) => Operator::Remainder,
        };
        self.terms.operate(operator, one, other)
    }

    fn constant(&mut self, index: Option<usize>) -> Limited<Value> {
        if !self.constants.contains_key(&index) {
            let expr =
                index.map_or(self.definitions.params.as_ref(), |index| self.definitions.constants.get(index));
            // It must not depend on the way on which it is first needed.
            let outer = std::mem::replace(&mut self.frame, Frame::new(0, TRUE, Vec::new()));
            let value = expr.map(|expr| self.value(expr)).transpose()?.unwrap_or_default();
            self.frame = outer;
            self.constants.insert(index, value);
        }
        Ok(self.constants[&index].clone())
    }

    /// Evaluates what is to be fitted to the interface.
    fn fitted(&mut self, operands: &'m [Expr]) -> Limited<Vec<Value>> {
        let outer = std::mem::replace(&mut self.entered.is_fitting, true);
        let values = self.values(operands);
        self.entered.is_fitting = outer;
        values
    }

    fn operation(&mut self, op: &'m Op, holds: &Type, operands: &'m [Expr]) -> Limited<Value> {
        // All but `()` are one case of an optional value.
        let own = |case: Case, union: &Type| {
            if case != Case::Unit && matches!(union.form(), Some(Form::Optional(_))) {
                Case::Record
            } else {
                case
            }
        };
        let values = match op {
            Op::Select | Op::Result => Vec::new(),
            Op::Query(_) => self.fitted(operands)?,
            _ => self.values(operands)?,
        };
        let first = values.first().cloned().unwrap_or_default();
        self.reads.agent |= matches!(op, Op::IsActive(_) | Op::StatusOf(_));
        self.reads.world |= matches!(op, Op::World | Op::Query(_));
        Ok(match op {
            Op::World => self.observation.world.clone(),
            Op::Query(index) => self.query(*index, values),
            Op::Params => self.constant(None)?,
            Op::Constant(index) => self.constant(Some(*index))?,
            Op::Record => values.into_iter().collect(),
            Op::Items => {
                Value::from_iter([self.terms.whole(values.len() as i64), values.into_iter().collect()])
            }
            Op::Length => first.part(0),
            Op::Wrap(case) => self.wrapped(own(*case, holds), first),
            Op::Is(case) => {
                Value::Flag(self.terms.is(&first.part(0), own(*case, &operands[0].holds()) as i64))
            }
            Op::As(case) => self.or_zero(first.part(1 + own(*case, &operands[0].holds()) as usize), holds),
            Op::Cast => match &operands[0] {
                Expr::Context(member) if member.name == "tick" => self.tick_number(),
                Expr::Context(_) => self.constant_input(),
                operand if *holds == Type::Float && operand.holds() != Type::Float => {
                    self.terms.operate(Operator::ToFloat, &first, &first)
                }
                operand if *holds != Type::Float && operand.holds() == Type::Float => {
                    self.terms.operate(Operator::ToInt, &first, &first)
                }
                _ => first,
            },
            Op::Negate => self.terms.operate(Operator::Negate, &first, &first),
            Op::Math(name) => {
                self.terms.operate(Operator::Math(name), &first, values.get(1).unwrap_or(&first))
            }
            Op::Select => {
                let test = self.value(&operands[0])?.flag();
                let (one, other) = (self.value_if(test, &operands[1])?, self.value_if(!test, &operands[2])?);
                self.terms.select(test, &one, &other)
            }
            Op::Failed => {
                self.fail_to_fit(TRUE);
                self.zero(holds)
            }
            Op::OutOfRoom => {
                self.past_model(TRUE);
                Value::Nothing
            }
            Op::Operations(count) => {
                self.entered.operations = self.entered.operations.saturating_add(*count);
                self.past_model((self.entered.operations > MOST_OPERATIONS as usize).into());
                Value::Nothing
            }
            Op::Door(_) | Op::Parts(_) => unreachable!("only live runs have {op:?}"),
            Op::Undeclared => {
                let (is_declared, here) = (self.terms.flag(), self.here());
                let is_loose = self.terms.and(here, !is_declared);
                self.is_loose = self.terms.or(self.is_loose, is_loose);
                Value::Flag(is_declared)
            }
            Op::Send => {
                self.send(!self.entered.has_failed, Some(first), FALSE);
                Value::Nothing
            }
            Op::CommandCopy => {
                let command = self.commands.at(self.known(&first) as usize).cloned();
                self.or_zero(command.unwrap_or_default(), holds)
            }
            Op::Result
                if matches!(self.entered.call, Call::Verify | Call::Cost)
                    && self.commands.is_unknown(self.known(&self.local("position")) as usize) =>
            {
                self.unknown_result(self.entered.call)
            }
            Op::Result => self.compiled_result(|this| this.value(&operands[0]))?,
            Op::Commands => self.commands.list.clone(),
            Op::IsActive(name) => Value::Flag(self.is_active_by_name(name)),
            Op::StatusOf(name) => self.status_by_name(name),
        })
    }

    /// The agent's number, which is the same wherever it is read in the tick.
    fn constant_input(&mut self) -> Value {
        let range = [self.terms.int(0), self.terms.int(u32::MAX.into())];
        self.constants
            .entry(Some(usize::MAX))
            .or_insert_with(|| Value::number(self.terms.variable(Sort::Int, Some(range))))
            .clone()
    }
}
