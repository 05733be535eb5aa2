//! Whether every value in a module has the type that its place asks for.

use super::Module;
use super::expr::{Expr, Literal};
use super::helper::Helper;
use super::stmt::{Stmt, visit};
use super::types::Type;

impl Module {
    /// The name of the first function with a type error.
    pub fn ill_typed(&self) -> Option<&str> {
        let mut functions = self.callees_first().into_iter().map(|function| &self.functions[function]);
        let wrong = functions.find(|function| {
            let mut is_wrong =
                function.body.iter().any(|stmt| stmt.has(&|stmt| !fits(stmt, &function.result)));
            visit(&function.body, &mut |expr| is_wrong |= !self.is_well_typed(expr));
            is_wrong || (function.result != Type::Unit && !function.body.last().is_some_and(Stmt::leaves))
        });
        wrong.map(|function| function.name.as_str())
    }

    fn is_well_typed(&self, expr: &Expr) -> bool {
        let operands = Vec::from_iter(expr.operands().map(Expr::holds));
        match expr {
            Expr::Not(_) | Expr::All(_) | Expr::Any(_) => {
                operands.iter().all(|operand| *operand == Type::Bool)
            }
            Expr::Binary(..) => operands[0] == operands[1],
            Expr::OneOf(_, labels) => labels.iter().all(|label| label.holds() == operands[0]),
            Expr::List(item, _) => operands.iter().all(|operand| operand == item),
            Expr::Item(..) => matches!(operands[..], [Type::Array(..), Type::U32 | Type::Index]),
            Expr::Helper(Helper::FinishCall, _) => matches!(operands[..], [Type::Result(_)]),
            Expr::Helper(helper, _) => operands == helper.signature().0,
            Expr::Call(callee, result, _) => {
                let callee = &self.functions[*callee];
                callee.result == *result
                    && callee.parameters.iter().map(|parameter| &parameter.holds).eq(&operands)
            }
            _ => true,
        }
    }
}

fn fits(stmt: &Stmt, result: &Type) -> bool {
    match stmt {
        Stmt::Let(target, value) | Stmt::Assign(target, _, value) => target.holds() == value.holds(),
        Stmt::If(condition, ..) | Stmt::While(condition, _) => condition.holds() == Type::Bool,
        Stmt::For(counter, ..) => counter.holds() == Type::U32,
        Stmt::ForEach(item, table, _) => {
            matches!(table.holds(), Type::Array(holds, _) if *holds == item.holds())
        }
        Stmt::Switch(value, arms) => {
            arms.iter().flat_map(|arm| &arm.labels).map(Literal::holds).all(|holds| holds == value.holds())
        }
        Stmt::Return(value) => value.as_ref().map_or(Type::Unit, Expr::holds) == *result,
        Stmt::Do(_) | Stmt::Break | Stmt::Continue | Stmt::Remark(_) => true,
    }
}

#[cfg(test)]
mod tests {
    use super::super::{Function, Origin, give};
    use super::*;

    #[test]
    fn a_wrong_argument_or_result_is_found() {
        let check = |value: Expr| {
            let function = Function {
                name: "f".into(),
                remark: String::new(),
                origin: Origin::Rule,
                parameters: Vec::new(),
                result: Type::Status,
                body: vec![give(value)],
            };
            Module { functions: vec![function], ..Module::default() }.ill_typed().is_some()
        };
        let values = [Helper::ToStatus.of([true.into()]), Helper::ToStatus.of([1.into()]), true.into()];
        assert_eq!(values.map(check), [false, true, true]);
    }
}
