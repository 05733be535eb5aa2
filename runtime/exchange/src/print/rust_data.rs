//! The Rust for the values and operations of compiled scripts.

use heck::ToUpperCamelCase;

use super::rust::RustPrinter;
use arbitree_ir::names::rust_member;
use arbitree_ir::{Case, Data, Expr, Form, Op, Type};

impl RustPrinter<'_> {
    pub(super) fn data_name(&self, data: &Data) -> String {
        match &data.form {
            Form::Optional(inner) => format!("Option<{}>", self.type_name(inner)),
            Form::List(item, room) => format!("List<{}, {room}>", self.type_name(item)),
            Form::Record(_) | Form::Either(_) => data.name.to_upper_camel_case(),
        }
    }

    pub(super) fn operation(&self, op: &Op, holds: &Type, operands: &[Expr]) -> String {
        let (operand, name) = (|index: usize| self.expr(&operands[index]), || self.type_name(holds));
        let tight = || super::tightly(&operands[0], operand(0));
        let is_optional = |holds: &Type| matches!(holds.form(), Some(Form::Optional(_)));
        match op {
            Op::World => "(*self.world)".into(),
            Op::Params => "self.params".into(),
            Op::Constant(index) => format!("TABLE_{index}"),
            Op::Record => {
                let fields = holds.members().iter().zip(operands);
                let fields = fields
                    .map(|(member, part)| format!("{}: {}", rust_member(&member.name), self.expr(part)));
                format!("{} {{ {} }}", name(), Vec::from_iter(fields).join(", "))
            }
            Op::Items => format!("<{}>::of(&[{}])", name(), self.list(operands)),
            Op::Wrap(Case::Unit) if is_optional(holds) => format!("<{}>::None", name()),
            Op::Wrap(_) if is_optional(holds) => format!("<{}>::Some({})", name(), operand(0)),
            Op::Wrap(case) if operands.is_empty() => format!("{}::{}", name(), case.name()),
            Op::Wrap(case) => format!("{}::{}({})", name(), case.name(), operand(0)),
            Op::Is(case) if is_optional(&operands[0].holds()) => {
                format!("{}.{}()", operand(0), if *case == Case::Unit { "is_none" } else { "is_some" })
            }
            Op::Is(case) => {
                let payload = if case.has_payload() { "(_)" } else { "" };
                format!(
                    "matches!({}, {}::{}{payload})",
                    operand(0),
                    self.type_name(&operands[0].holds()),
                    case.name()
                )
            }
            Op::As(_) if is_optional(&operands[0].holds()) => format!("{}.unwrap_or(Data::ZERO)", operand(0)),
            Op::As(case) => format!("{}.{}()", operand(0), case.name().to_lowercase()),
            Op::Length => format!("({}.length as {})", operand(0), name()),
            // A negative index is behind a test that fails, but `-1 as usize` does not compile.
            Op::Cast
                if *holds == Type::Index
                    && operand(0).starts_with('-')
                    && let Some(index) = signed_literal(&operands[0]) =>
            {
                index.max(0).to_string()
            }
            Op::Cast => format!("({} as {})", tight(), name()),
            Op::Negate => format!("-{}", tight()),
            Op::Select => format!("(if {} {{ {} }} else {{ {} }})", operand(0), operand(1), operand(2)),
            Op::Math("fabs") => format!("{}::abs({})", name(), operand(0)),
            Op::Math("fmod") => format!("({} % {})", tight(), super::tightly(&operands[1], operand(1))),
            Op::Math(function) => format!(
                "libm::{function}{}({})",
                if self.module.is_32_bit() { "f" } else { "" },
                self.list(operands)
            ),
            Op::Query(index) => format!("self.ask_{}({})", self.module.query(*index), self.list(operands)),
            Op::Failed => format!("self.ctx.failed::<{}>()", name()),
            Op::Send => format!("self.ctx.send({})", operand(0)),
            Op::CommandCopy => format!("self.ctx.command_copy({})", operand(0)),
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
            Op::Result => format!("to_result({}, self.ctx.raised.take())", operand(0)),
        }
    }

    /// A record or a union, with what the template's `Data` asks of it.
    pub(crate) fn definition(&self, data: &Data) -> String {
        let name = self.data_name(data);
        let each = |lines: &mut dyn Iterator<Item = String>| String::from_iter(lines);
        let (declared, zero, walk, accessors) = match &data.form {
            Form::Record(members) => {
                let fields = || members.iter().map(|member| (rust_member(&member.name), member));
                (
                    format!(
                        "struct {name} {{\n{}}}",
                        each(&mut fields().map(|(field, member)| format!(
                            "    pub {field}: {},\n",
                            self.type_name(&member.holds)
                        )))
                    ),
                    format!(
                        "Self {{{} }}",
                        each(&mut fields().map(|(field, _)| format!(" {field}: Data::ZERO,")))
                    ),
                    each(&mut fields().map(|(field, member)| {
                        format!("        walker.field({:?}, &mut self.{field});\n", member.key)
                    })),
                    String::new(),
                )
            }
            Form::Either(cases) => {
                let with = |case: Case, payload: &str| {
                    if case.has_payload() { format!("{}({payload})", case.name()) } else { case.name() }
                };
                let arms = |arm: &dyn Fn(Case) -> String| {
                    each(&mut cases.iter().map(|(case, _)| format!("            {},\n", arm(*case))))
                };
                let walk = format!(
                    "        let own = match self {{\n{}        }};\n        *self = match walker.number(own) {{\n            found if found == own => *self,\n{}            _ => *self,\n        }};\n        match self {{\n{}        }}\n",
                    arms(&|case| format!("Self::{} => {}", with(case, "_"), case as u8)),
                    arms(&|case| format!("{} => Self::{}", case as u8, with(case, "Data::ZERO"))),
                    arms(&|case| format!(
                        "Self::{} => {}",
                        with(case, "value"),
                        if case.has_payload() { "value.walk(walker)" } else { "()" }
                    )),
                );
                let payloads = cases.iter().filter(|(case, _)| case.has_payload());
                let accessors = payloads.map(|(case, inner)| {
                    format!("{}: {}({}), ", case.name().to_lowercase(), case.name(), self.type_name(inner))
                });
                (
                    format!(
                        "enum {name} {{\n{}}}",
                        each(
                            &mut cases.iter().map(|(case, inner)| format!(
                                "    {},\n",
                                with(*case, &self.type_name(inner))
                            ))
                        )
                    ),
                    format!("Self::{}", with(cases[0].0, "Data::ZERO")),
                    walk,
                    format!("\naccessors!({name}, {});\n", String::from_iter(accessors)),
                )
            }
            Form::Optional(_) | Form::List(..) => return String::new(),
        };
        let walker = if walk.is_empty() { "_" } else { "walker" };
        format!(
            "#[derive(Clone, Copy, Debug, PartialEq)]\npub {declared}\n\nimpl Data for {name} {{\n    const ZERO: Self = {zero};\n\n    fn walk(&mut self, {walker}: &mut dyn Walker) {{\n{walk}    }}\n}}\n{accessors}\n"
        )
    }
}

/// The value of a whole number that is written out, with any minus signs before it.
fn signed_literal(expr: &Expr) -> Option<i64> {
    match expr {
        Expr::Literal(arbitree_ir::Literal::Int(whole)) => Some(*whole),
        Expr::Op(Op::Negate, _, operands) => signed_literal(&operands[0])?.checked_neg(),
        _ => None,
    }
}
