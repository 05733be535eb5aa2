//! The helpers that have no function in the intermediate form. An export gets these from its template.

use arbitree_agent::Call;
use arbitree_ir::{Case, Helper, Origin, Type};

use super::data::Domain;
use super::{Executor, FAILURE, RUNNING, SKIPPED};
use crate::logic::{FALSE, Operator, TRUE, Term, Value};

impl Executor<'_> {
    pub(super) fn helper(&mut self, helper: Helper, arguments: &[Value]) -> Value {
        let [first, second] = [0, 1].map(|index| arguments.get(index).cloned().unwrap_or_default());
        let (has_failed, returned) = (first.part(0).flag(), first.part(1));
        let [zero, skipped, failure] = [0, SKIPPED, FAILURE].map(|whole| self.terms.whole(whole));
        match helper {
            Helper::ToEvent | Helper::ToText => first,
            Helper::StepOf => returned,
            Helper::ToStep => arguments.iter().cloned().collect(),
            Helper::ToReturn => Value::from_iter([Value::Flag(TRUE), zero, first]),
            Helper::ToChild => {
                let is_negative = self.terms.is_below(&first, &zero);
                self.fail(is_negative);
                let most = self.terms.whole(u32::MAX.into());
                let fits = self.terms.is_below(&first, &most);
                Value::from_iter([Value::Flag(FALSE), self.terms.select(fits, &first, &most), skipped])
            }
            Helper::StatusOf => self.terms.select(has_failed, &failure, &returned),
            Helper::ReadNumber => {
                let ((is_number, number), nan) = (self.as_number(&second), self.float(f64::NAN));
                let is_finite = self.terms.lift(&number, &number, |terms, number, _| terms.is_finite(number));
                let is_usable = self.terms.and(is_number, is_finite.flag());
                self.terms.select(is_usable, &number, &nan)
            }
            Helper::ActionIndex => self
                .terms
                .whole(self.model.actions.binary_search(&(self.known(&first) as u32)).unwrap_or(0) as i64),
            Helper::HasElapsed => self.has_elapsed(&first, &second),
            Helper::Draw | Helper::Random => {
                self.reads.agent = true;
                self.input(Domain::Float(Some([0.0, 1.0_f64.next_down()])))
            }
            Helper::Time => {
                self.reads.agent = true;
                let (tick, dt) = (self.tick_number(), self.float(self.setting.dt));
                let tick = self.terms.operate(Operator::ToFloat, &tick, &tick);
                self.terms.operate(Operator::FloatMultiply, &tick, &dt)
            }
            Helper::Get => {
                let index = self.known(&first) as usize;
                let value = self.read_key(index);
                self.dynamic(&self.model.keys[index].holds, value)
            }
            Helper::Begin | Helper::Undo | Helper::Commit | Helper::Keep | Helper::Hide | Helper::Reveal => {
                self.change_layers(helper, arguments)
            }
            Helper::Mark => self.position(self.commands.end()),
            Helper::AnswerOf | Helper::ApplicabilityOf => {
                Value::Flag(self.terms.and(!has_failed, returned.flag()))
            }
            Helper::CostOf => {
                let nan = self.float(f64::NAN);
                self.terms.select(has_failed, &nan, &returned)
            }
            Helper::EmitResult => {
                self.send(!has_failed, None, FALSE);
                Value::Flag(!has_failed)
            }
            Helper::FinishCall => Value::Flag(!has_failed),
            Helper::HasFailed => Value::Flag(self.entered.has_failed),
            Helper::Spend => Value::Flag(!self.entered.has_failed),
            _ if helper.signature().1 == Type::Unit => {
                self.act(helper, &first, &second);
                Value::Nothing
            }
            _ => self.of_numbers(helper, &first, &second),
        }
    }

    /// Carries out a helper that has no result.
    fn act(&mut self, helper: Helper, first: &Value, second: &Value) {
        match helper {
            Helper::Enter => self.enter(self.known(first) as u32, Call::ALL[self.known(second) as usize]),
            Helper::MarkWritten => self.mark_written(self.known(first) as usize),
            Helper::DropSince => self.drop_between(self.known(first) as usize, usize::MAX),
            Helper::DropBetween => self.drop_between(self.known(first) as usize, self.known(second) as usize),
            Helper::PutFirst => self.put_first(self.known(first) as usize),
            Helper::Fail if self.model.module.functions[self.frame.function].origin == Origin::Conversion => {
                self.fail_to_fit(TRUE)
            }
            Helper::Fail => self.fail(TRUE),
            Helper::Trace => {
                let is_status =
                    self.terms.wholes(second).iter().all(|(event, _)| (SKIPPED..=RUNNING).contains(event));
                for (node, condition) in self.terms.wholes(first).into_iter().filter(|(node, _)| *node >= 0) {
                    self.note(node as u32, condition, |fate| &mut fate.runs);
                    if is_status {
                        self.note_status(node as u32, condition, second);
                    }
                }
            }
            Helper::Blame => {}
            other => unreachable!("{other:?} has a result"),
        }
    }

    pub(super) fn float(&mut self, number: f64) -> Value {
        Value::number(self.terms.float(number))
    }

    /// Whether a key's value is of this case, and what it then is.
    fn payload(&mut self, value: &Value, case: Case) -> (Term, Value) {
        (
            self.terms.is(&value.part(0), case as i64),
            self.or_zero(value.part(1 + case as usize), &Type::scalar(case)),
        )
    }

    fn as_number(&mut self, value: &Value) -> (Term, Value) {
        let ((is_whole, whole), (is_float, float)) =
            (self.payload(value, Case::Int), self.payload(value, Case::Float));
        let whole = self.terms.operate(Operator::ToFloat, &whole, &whole);
        (self.terms.or(is_whole, is_float), self.terms.select(is_whole, &whole, &float))
    }
}
