//! The C for the values and operations of compiled scripts.

use super::c::CPrinter;
use arbitree_ir::names::c_member;
use arbitree_ir::{Case, Data, Expr, Form, Literal, Op, Type};

/// The member that holds a case, in a union of the scripts' or in the template's value.
pub(crate) fn member_of(holds: &Type, case: Case) -> String {
    let name = match case {
        Case::Bool => "flag".into(),
        Case::Int => "whole".into(),
        Case::Float => "number".into(),
        _ => case.name().to_lowercase(),
    };
    match holds.form() {
        Some(Form::Optional(_)) => "value".into(),
        Some(_) => name,
        None => format!("as.{name}"),
    }
}

impl CPrinter<'_> {
    pub(crate) fn type_name(&self, holds: &Type) -> String {
        self.declaration(holds, "").trim_end().into()
    }

    pub(crate) fn kind(&self, case: Case) -> String {
        format!("{}KIND_{}", self.upper, case.name().to_uppercase())
    }

    pub(crate) fn typedef(&self, data: &Data) -> String {
        let (holds, prefix) =
            (Type::Data(Data { name: data.name.clone(), form: data.form.clone() }.into()), &self.prefix);
        let members: Vec<String> = match &data.form {
            Form::Record(members) if members.is_empty() => vec!["bool nothing".into()],
            Form::Record(members) => members
                .iter()
                .map(|member| self.declaration(&member.holds, &c_member(&member.name)))
                .collect(),
            Form::Optional(inner) => vec!["bool present".into(), self.declaration(inner, "value")],
            Form::List(item, room) => {
                vec!["size_t length".into(), self.declaration(&item.clone().array(*room), "items")]
            }
            Form::Either(cases) => {
                let payloads = cases.iter().filter(|(case, _)| case.has_payload());
                let payloads =
                    payloads.map(|(case, inner)| self.declaration(inner, &member_of(&holds, *case)));
                [format!("{prefix}kind kind")].into_iter().chain(payloads).collect()
            }
        };
        let members = String::from_iter(members.iter().map(|member| format!("    {member};\n")));
        format!("typedef struct {prefix}{0} {{\n{members}}} {prefix}{0};\n", data.name)
    }

    /// All members are listed in order, as C++ has no designators and compilers warn of missing ones.
    fn zero(&self, holds: &Type) -> String {
        let parts = match (holds, holds.form()) {
            (_, Some(Form::Record(members))) if members.is_empty() => vec!["false".into()],
            (_, Some(Form::Record(members))) => {
                members.iter().map(|member| self.zero(&member.holds)).collect()
            }
            (_, Some(Form::Optional(inner))) => vec!["false".into(), self.zero(inner)],
            (_, Some(Form::List(item, _))) => vec!["0".into(), format!("{{{}}}", self.zero(item))],
            (_, Some(Form::Either(cases))) => return self.union(cases, cases[0].0, None),
            (Type::Value, _) => vec![format!("{}UNSET", self.upper), "{false}".into()],
            (Type::Next, _) => vec!["false".into(), "0".into(), format!("{}STATUS_SKIPPED", self.upper)],
            (Type::Choice, _) => return self.choice(None),
            (Type::Nothing, _) => return "false".into(),
            _ => return self.literal(&Literal::zero(holds)),
        };
        format!("{{{}}}", parts.join(", "))
    }

    fn union(&self, cases: &[(Case, Type)], chosen: Case, payload: Option<&Expr>) -> String {
        let members = cases.iter().filter(|(case, _)| case.has_payload()).map(|(case, inner)| {
            payload
                .filter(|_| *case == chosen)
                .map_or_else(|| self.zero(inner), |payload| self.initializer(payload))
        });
        format!("{{{}}}", Vec::from_iter([self.kind(chosen)].into_iter().chain(members)).join(", "))
    }

    /// Without a string, the first of all choices.
    pub(super) fn choice(&self, text: Option<&str>) -> String {
        let choices = self.module.scripts.iter().map(|scripts| &scripts.choices);
        let mut names =
            choices.filter_map(|choices| text.map_or(choices.values().next(), |text| choices.get(text)));
        format!("{}CHOICE_{}", self.upper, names.next().map_or(String::new(), |name| name.to_uppercase()))
    }

    /// A value as it stands after the `=` of a declaration.
    pub(crate) fn initializer(&self, expr: &Expr) -> String {
        let all = |parts: &[Expr]| Vec::from_iter(parts.iter().map(|part| self.initializer(part))).join(", ");
        match expr {
            Expr::Literal(Literal::Zero(holds)) => self.zero(holds),
            Expr::Op(Op::Record | Op::Items, holds, parts) if parts.is_empty() => self.zero(holds),
            Expr::Op(Op::Record, _, parts) => format!("{{{}}}", all(parts)),
            Expr::Op(Op::Items, _, items) => format!("{{{}, {{{}}}}}", items.len(), all(items)),
            Expr::Op(Op::Wrap(case), holds, payload) => match (holds.form(), payload.first()) {
                (Some(Form::Either(cases)), payload) => self.union(cases, *case, payload),
                (Some(_), Some(payload)) => format!("{{true, {}}}", self.initializer(payload)),
                (Some(_), None) => self.zero(holds),
                (None, _) => format!("{}{}({})", self.prefix, case.name().to_lowercase(), all(payload)),
            },
            other => self.expr(other),
        }
    }

    /// A value as an expression, which needs a compound literal.
    pub(super) fn made(&self, expr: &Expr) -> String {
        match self.initializer(expr) {
            braces if braces.starts_with('{') => {
                format!("{}MAKE({}){braces}", self.upper, self.type_name(&expr.holds()))
            }
            plain => plain,
        }
    }

    pub(super) fn operation(&self, expr: &Expr, op: &Op, holds: &Type, operands: &[Expr]) -> String {
        let operand = |index: usize| self.expr(&operands[index]);
        let tight = || super::tightly(&operands[0], operand(0));
        match op {
            Op::World => "(*g->ctx.world)".into(),
            Op::Params => "g->params".into(),
            Op::Constant(index) => format!("table_{index}"),
            Op::Record | Op::Items | Op::Wrap(_) => self.made(expr),
            Op::Is(case) => match operands[0].holds().form() {
                Some(Form::Optional(_)) => {
                    format!("{}{}.present", if *case == Case::Unit { "!" } else { "" }, operand(0))
                }
                Some(_) => format!("({}.kind == {})", operand(0), self.kind(*case)),
                None => format!("({}.type == {}{})", operand(0), self.upper, case.name().to_uppercase()),
            },
            Op::As(case) => format!("{}.{}", operand(0), member_of(&operands[0].holds(), *case)),
            Op::Length => {
                let room = if let Some(Form::List(_, room)) = operands[0].holds().form() { *room } else { 0 };
                format!("to_length({}.length, {room})", operand(0))
            }
            Op::Cast => format!("({}){}", self.type_name(holds), tight()),
            Op::Negate => format!("-{}", tight()),
            Op::Select => format!("({} ? {} : {})", operand(0), operand(1), operand(2)),
            Op::Math(name) => self.call(
                &format!("{name}{}", if self.module.is_32_bit() { "f" } else { "" }),
                None,
                operands,
            ),
            Op::Query(index) => {
                self.call(&format!("ask_{}", self.module.query(*index)), Some("&g->ctx"), operands)
            }
            Op::Failed => format!("(ctx_fail(&g->ctx), {})", self.expr(&Literal::zero(holds).into())),
            Op::Send => self.call("ctx_send", Some("&g->ctx"), operands),
            Op::CommandCopy => format!("g->ctx.commands[g->ctx.parting + {}]", operand(0)),
            Op::Commands
            | Op::IsActive(_)
            | Op::StatusOf(_)
            | Op::OutOfRoom
            | Op::Operations(_)
            | Op::Undeclared
            | Op::Door(_)
            | Op::Parts(_) => {
                unreachable!("only proofs and live runs have {op:?}")
            }
            Op::Result => operand(0),
        }
    }
}
