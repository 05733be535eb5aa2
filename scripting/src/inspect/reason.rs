//! Finding the expression that decided a function's answer, from the last value of each of its parts.

use arbitree_agent::inspection::Reason;

use super::probes::{is_read, short_name};
use super::recorder::{Latest, cut};
use crate::syntax::print::{self, Style};
use crate::syntax::{Expr, Function, Kind, Program};

const LONGEST_REASON: usize = 400;
/// How many helper functions and variables are followed.
const DEEPEST: usize = 8;

pub(super) fn reason(program: &Program, function: &Function, latest: &[Latest]) -> Option<Reason> {
    Search { program, latest, file: program.main(), function, depth: 0 }.of_function()
}

#[derive(Clone, Copy)]
struct Search<'a> {
    program: &'a Program,
    latest: &'a [Latest],
    file: usize,
    function: &'a Function,
    depth: usize,
}

impl<'a> Search<'a> {
    fn value(self, expr: &Expr) -> Option<&'a str> {
        Some(&self.latest[expr.id]).filter(|latest| latest.ended > 0).map(|latest| &*latest.value)
    }

    /// What `pick` finds in the function, outside closures, that has the latest time before `limit`.
    fn last<T>(self, limit: usize, pick: impl Fn(&'a Expr) -> Option<(usize, T)>) -> Option<T> {
        let mut best: Option<(usize, T)> = None;
        self.function.body.walk(&mut |expr| {
            let since = best.as_ref().map_or(0, |(time, _)| *time);
            best = pick(expr).filter(|(time, _)| since < *time && *time < limit).or(best.take());
            !matches!(expr.kind, Kind::Closure { .. })
        });
        best.map(|(_, found)| found)
    }

    /// The statement that gave the value of a block or branch.
    fn result_of(self, expr: &'a Expr) -> &'a Expr {
        let blocks: Vec<&Expr> = match &expr.kind {
            Kind::Block(_) => vec![expr],
            Kind::If { then, otherwise, .. } => [&**then].into_iter().chain(otherwise.as_deref()).collect(),
            Kind::Switch(_, arms) => arms.iter().map(|arm| &arm.body).collect(),
            _ => Vec::new(),
        };
        let started = |statement: &&Expr| self.latest[statement.id].started;
        let ends = blocks.into_iter().filter_map(|block| block.statements().last());
        ends.filter(|end| started(end) > started(&expr))
            .max_by_key(started)
            .map_or(expr, |end| self.result_of(end))
    }

    fn of_function(self) -> Option<Reason> {
        let entered = self.latest[self.function.body.statements().first()?.id].started;
        let returned = self.last(usize::MAX, |expr| match &expr.kind {
            Kind::Return(value) => Some((self.latest[expr.id].started, value.as_deref().unwrap_or(expr)))
                .filter(|(time, _)| *time >= entered),
            _ => None,
        });
        let result = self.result_of(returned.unwrap_or(&self.function.body));
        // A fixed answer, or a verifier's words, were chosen by the last test on the way to them.
        let is_computed =
            self.value(result).is_some_and(|value| !value.starts_with('"') || self.callee(result).is_some());
        let test = self.last(usize::MAX, |expr| match &expr.kind {
            Kind::If { condition: test, .. } | Kind::Switch(test, _) => {
                Some((self.latest[test.id].ended, &**test)).filter(|(time, _)| *time >= entered)
            }
            _ => None,
        });
        Some(match test {
            Some(test) if !is_computed => self.of_value(test),
            _ => self.of_value(result),
        })
    }

    /// The search within the function that `call` ran, unless another call has run it since.
    fn callee(self, call: &Expr) -> Option<Self> {
        let (file, function) = self.program.callee(self.file, call).filter(|_| self.depth < DEEPEST)?;
        let entered = self.latest[function.body.statements().first()?.id].started;
        (entered < self.latest[call.id].ended).then_some(Self {
            file,
            function,
            depth: self.depth + 1,
            ..self
        })
    }

    /// What a variable was last set to before it was read.
    fn definition(self, variable: &Expr) -> Option<&'a Expr> {
        let is_it = |expr: &Expr| matches!((&expr.kind, &variable.kind), (Kind::Variable { name, .. }, Kind::Variable { name: wanted, .. }) if name == wanted);
        let set = self.last(self.latest[variable.id].ended, |expr| {
            let value = match (&expr.kind, &variable.kind) {
                (Kind::Let { name, value, .. }, Kind::Variable { name: wanted, .. }) if name == wanted => {
                    Some(&**value)
                }
                (Kind::Assign { target, operator, value }, _) if is_it(target) => {
                    operator.is_none().then_some(&**value)
                }
                _ => return None,
            };
            Some((self.latest[expr.id].started, value))
        });
        set?.filter(|value| {
            self.depth < DEEPEST && self.value(value).is_some() && self.value(value) == self.value(variable)
        })
    }

    fn of_value(self, expr: &'a Expr) -> Reason {
        let value = self.value(expr);
        let is_truth = matches!(value, Some("true" | "false"));
        let deeper = match &expr.kind {
            Kind::And(operands) | Kind::Or(operands) => {
                self.of_operands(operands, (value == Some("true")) == matches!(expr.kind, Kind::And(_)))
            }
            Kind::Unary(operator, operand) if &**operator == "!" => Some(self.of_value(operand)),
            Kind::Variable { .. } if is_truth => {
                self.definition(expr).map(|value| Self { depth: self.depth + 1, ..self }.of_value(value))
            }
            _ if is_truth || value.is_some_and(|value| value.starts_with('"')) => {
                self.callee(expr).and_then(Self::of_function)
            }
            _ => None,
        };
        deeper.unwrap_or_else(|| self.stated(expr))
    }

    /// Unless all of them were needed for the result, the last that ran has decided it.
    fn of_operands(self, operands: &'a [Expr], were_all_needed: bool) -> Option<Reason> {
        let ran = operands.iter().filter(|operand| self.value(operand).is_some());
        if !were_all_needed {
            return ran
                .max_by_key(|operand| self.latest[operand.id].ended)
                .map(|operand| self.of_value(operand));
        }
        let join = |first: Reason, second: Reason| Reason {
            text: cut(format!("{}, and {}", first.text, second.text), LONGEST_REASON),
            ..second
        };
        ran.map(|operand| self.of_value(operand)).reduce(join)
    }

    /// For a comparison with `()`: what is compared, and whether that is there.
    fn presence(self, expr: &Expr) -> Option<(&Expr, bool)> {
        let Kind::Binary(operator, left, right) = &expr.kind else { return None };
        let is_nothing = |side: &Expr| matches!(&side.kind, Kind::Literal(value) if value.is_unit());
        let tested = if is_nothing(right) { left } else { Some(right).filter(|_| is_nothing(left))? };
        let is_there = self.value(tested)? != "()";
        (["==", "!="].contains(&&**operator) && is_read(tested)).then_some((tested, is_there))
    }

    /// A comparison in words, such as "hp 12 is not below 30".
    fn compared(self, expr: &Expr, holds: bool) -> Option<String> {
        let Kind::Binary(operator, left, right) = &expr.kind else { return None };
        let words = match (&**operator, holds) {
            ("<", true) | (">=", false) => "is below",
            ("<", false) => "is not below",
            (">", true) | ("<=", false) => "is above",
            (">", false) => "is not above",
            ("<=", true) => "is at most",
            (">=", true) => "is at least",
            ("==", true) | ("!=", false) => "is",
            ("==", false) | ("!=", true) => "is not",
            _ => return None,
        };
        let [one, other] =
            [left, right].map(|side| print::styled(side, &mut WithValues { search: self, is_short: true }));
        let is_told = words == "is" && is_read(left) && matches!(right.kind, Kind::Literal(_));
        Some(format!("{} {words} {other}", if is_told { short_name(left) } else { one }))
    }

    fn stated(self, expr: &Expr) -> Reason {
        let (text, short) = match self.value(expr) {
            Some(_) if let Some((tested, is_there)) = self.presence(expr) => {
                let name = short_name(tested)
                    .trim_end_matches("(…)")
                    .trim_end_matches("()")
                    .trim_start_matches('@')
                    .replace('_', " ");
                let words = if is_there { format!("{name} is there") } else { format!("there is no {name}") };
                (
                    format!(
                        "{words}: {} is {}",
                        print::plain(tested),
                        self.value(tested).unwrap_or_default()
                    ),
                    words,
                )
            }
            Some(truth @ ("true" | "false")) if is_read(expr) => (
                format!("{} is {truth}", print::plain(expr)),
                format!("{}{}", if truth == "true" { "" } else { "not " }, short_name(expr)),
            ),
            Some(value) if is_read(expr) => (
                format!("{} is {value}", print::plain(expr)),
                format!("{}: {}", short_name(expr), rounded(value)),
            ),
            Some(value) => {
                let with_values = |is_short| print::styled(expr, &mut WithValues { search: self, is_short });
                let short = self.compared(expr, value == "true");
                (
                    format!("{} is {value}", with_values(false)),
                    short.unwrap_or_else(|| format!("{}: {}", with_values(true), rounded(value))),
                )
            }
            None if matches!(expr.kind, Kind::Literal(_)) => {
                (format!("it returns {}", print::plain(expr)), String::new())
            }
            None => ("it reaches its end".into(), String::new()),
        };
        Reason {
            text: cut(text, LONGEST_REASON),
            short: cut(short, LONGEST_REASON),
            file: self.program.files[self.file].path.clone(),
            line: expr.at.0,
        }
    }
}

/// A long decimal with at most three digits after the point.
fn rounded(value: &str) -> String {
    match (value.parse::<f64>(), value.split_once('.')) {
        (Ok(number), Some((_, digits))) if digits.len() > 3 && !digits.contains('e') => {
            format!("{number:.3}").parse::<f64>().map_or(value.into(), |short| format!("{short:?}"))
        }
        _ => value.into(),
    }
}

struct WithValues<'a> {
    search: Search<'a>,
    is_short: bool,
}

impl Style for WithValues<'_> {
    fn replace(&mut self, expr: &Expr) -> Option<String> {
        let value = self.search.value(expr).filter(|_| is_read(expr))?;
        let value = if value == "()" { "nothing" } else { value };
        Some(match self.is_short {
            true if value.starts_with(['[', '{']) => short_name(expr),
            true if value == "nothing" => format!("{} (nothing)", short_name(expr)),
            true => format!("{} {}", short_name(expr), rounded(value)),
            false => format!("{} ({value})", print::plain(expr)),
        })
    }
}
