//! Calls of Rhai's functions, and those for numbers.

use arbitree_agent::builtins::{BUILTINS, Builtin, ContextMethod, Function};
use arbitree_agent::cases::Cases;

use super::convert::whole;
use super::operators::{as_float, is_text, may_be_whole};
use super::ty::Ty;
use super::values::Val;
use super::{Outcome, Translator};
use crate::form::{Case, Expr, Helper, Op, Type, not};

/// Whether a variable of this name would hide a function of C's maths library.
pub(super) fn is_maths(name: &str) -> bool {
    let is_known = |name: &str| {
        ["fabs", "fmod", "pow"].contains(&name)
            || BUILTINS
                .iter()
                .any(|row| matches!(row.function, Some(Function::Maths(known)) if known == name))
    };
    is_known(name) || name.strip_suffix('f').is_some_and(is_known)
}

impl Translator<'_> {
    pub(super) fn property(&mut self, name: &str, owner: Val) -> Outcome<Val> {
        let is_known = Builtin::named(name).is_some_and(|builtin| builtin.is_property);
        match owner.case() {
            _ if is_known => self.call_library(name, vec![owner]),
            // Rhai has further properties for these.
            Case::Choice | Case::Text | Case::Message | Case::Letter if name.starts_with("is_") => {
                self.refuse_function(name)
            }
            _ => self.fail(),
        }
    }

    /// A call of a function that the script does not define. A method's owner is the first argument.
    pub(super) fn call_library(&mut self, name: &str, mut arguments: Vec<Val>) -> Outcome<Val> {
        match arguments.first().and_then(|first| first.ty.case()) {
            Some(Case::Context) if ContextMethod::named(name).is_some() => {
                return self.context_method(name, arguments.split_off(1));
            }
            Some(Case::World) if self.has_query(name) => return self.query(name, arguments.split_off(1)),
            _ => {}
        }
        if let Some(result) = self.call_global(name, arguments.len()) {
            return result;
        }
        if matches!(name, "active" | "status") && self.frame.claim.is_some() && arguments.len() == 1 {
            return self.ask_of_node(name, arguments.remove(0));
        }
        let called = Builtin::called(name, arguments.len()).and_then(|row| Some((row, row.function?)));
        if let Some((_, function @ (Function::Print | Function::ToText))) = called {
            arguments.into_iter().for_each(|argument| self.print(argument));
            if function == Function::Print && self.is_live() {
                self.pass_through(crate::live::Door::Print, Vec::new());
            }
            return Ok(if function == Function::ToText { Val::empty(Case::Message) } else { Val::unit() });
        }
        let Some((builtin, function)) = called else { return self.refuse_function(name) };
        self.split_all(arguments, &mut |this, mut arguments| {
            if let [one, other] = &arguments[..]
                && let Some(result) = this.of_times(name, one, other)?
            {
                return Ok(result);
            }
            if builtin.is_of_numbers() && arguments.iter().any(|argument| argument.case() == Case::Time) {
                this.note_rounded_time();
            }
            arguments =
                arguments.into_iter().map(|argument| this.in_seconds(argument)).collect::<Outcome<_>>()?;
            let Some(owner) = arguments.first().map(Val::case) else {
                return this.of_numbers(builtin, function, &[]);
            };
            match (owner, function) {
                (_, Function::TypeOf) => this.type_of(arguments.remove(0)),
                (Case::Letter, Function::ToInt) => Ok(Val::new(Case::Int, arguments.remove(0).expr)),
                (Case::Letter | Case::Context, _) => this.refuse_function(name),
                _ if is_text(owner) => this.read_text(name, function, arguments.remove(0), &arguments),
                _ if builtin.is_of_numbers() => this.of_numbers(builtin, function, &arguments),
                _ if !builtin.owners.has(owner) => this.fail(),
                (_, Function::Get) if arguments[0].ty.may_be_constant => this.refuse(
                    "it calls `get` on a constant, which Rhai may not allow",
                    "use an index, or copy it into a variable",
                ),
                _ => {
                    let collection = this.data(arguments.remove(0))?;
                    let collection = this.stable(collection);
                    let read = if owner == Case::List { Self::read_list } else { Self::read_map };
                    read(this, name, function, collection, &arguments)
                }
            }
        })
    }

    fn type_of(&mut self, value: Val) -> Outcome<Val> {
        let name = match value.case() {
            Case::Float if value.ty.may_be_whole => return self.refuse_whole(),
            Case::Unit => "()",
            Case::Bool => "bool",
            Case::Int => "i64",
            Case::Float => "f64",
            Case::Letter => "char",
            Case::Choice | Case::Text | Case::Message => "string",
            Case::List => "array",
            Case::Record | Case::Params => "map",
            _ => return self.refuse_function("type_of"),
        };
        self.discard(value);
        Ok(Val::text(name.into()))
    }

    pub(super) fn refuse_function<T>(&self, name: &str) -> Outcome<T> {
        let has_other_forms = Builtin::named(name).is_some_and(|builtin| builtin.function.is_some());
        self.refuse(
            format!("`{name}` is not compiled{}", if has_other_forms { " for these arguments" } else { "" }),
            "write it as a function of the script",
        )
    }

    fn of_numbers(&mut self, builtin: &Builtin, function: Function, arguments: &[Val]) -> Outcome<Val> {
        let fits = arguments.iter().all(|argument| builtin.owners.has(argument.case()));
        let takes_both = fits && builtin.owners == Cases::NUMBER;
        if !takes_both && arguments.iter().any(|argument| argument.ty.may_be_whole) {
            return self.refuse_whole();
        }
        if !fits {
            return self.fail();
        }
        let are_whole = arguments.iter().all(|argument| argument.case() == Case::Int);
        let exprs = Vec::from_iter(arguments.iter().map(|argument| argument.expr.clone()));
        let (first, floats) = (|| exprs[0].clone(), Vec::from_iter(arguments.iter().filter_map(as_float)));
        let maths = |name, operands: Vec<Expr>| Op::Math(name).of(Type::Float, operands);
        let (int, float) = (|expr| Val::new(Case::Int, expr), |expr| Val::new(Case::Float, expr));
        let either = |expr| Val { ty: Ty::float(may_be_whole(arguments)), expr };
        let is_odd = || Helper::BitsAnd.of([first(), whole(1)]).equals(whole(1));
        Ok(match function {
            Function::Abs if are_whole => int(Helper::Absolute.of(exprs)),
            Function::Abs => either(maths("fabs", floats)),
            Function::Min if are_whole => int(Helper::MinInt.of(exprs)),
            Function::Min => either(Helper::MinFloat.of(floats)),
            Function::Max if are_whole => int(Helper::MaxInt.of(exprs)),
            Function::Max => either(Helper::MaxFloat.of(floats)),
            Function::Sign => int(Helper::Sign.of(floats)),
            Function::ToFloat => float(floats[0].clone()),
            Function::ToInt if are_whole => int(first()),
            Function::ToInt => int(Helper::ToInt.of(floats)),
            Function::IsZero => Val::flag(first().equals(if are_whole { whole(0) } else { 0.0.into() })),
            Function::IsOdd => Val::flag(is_odd()),
            Function::IsEven => Val::flag(not(is_odd())),
            Function::Constant(number) => float(number.into()),
            Function::Scale(factor) => float(first().times(factor)),
            Function::LogToBase => float(maths("log", vec![first()]).over(maths("log", floats[1..].into()))),
            Function::IsNan => Val::flag(Helper::IsNan.of(floats)),
            Function::IsFinite => Val::flag(Helper::IsFinite.of(floats)),
            Function::IsInfinite => Val::flag(maths("fabs", floats).equals(Expr::from(1.0).over(0.0))),
            Function::Fraction => {
                let number = self.stable(arguments[0].clone()).expr;
                float(number.clone().minus(maths("trunc", vec![number])))
            }
            Function::Maths(name) => float(maths(name, floats)),
            _ => return self.refuse_function(builtin.name),
        })
    }
}
