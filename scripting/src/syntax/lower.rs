//! From Rhai's syntax tree to the plain one.

use std::collections::{BTreeMap, HashMap};
use std::ops::{Range, RangeInclusive};

use arbitree_agent::{Text, Value};
use rhai::{
    AST, ASTFlags, ASTNode, Dynamic, FnCallExpr, FnPtr, INT, Module, RangeCase, ScriptFuncDef, Shared, Stmt,
    StmtBlock, SwitchCasesCollection,
};

use super::{Arm, Expr, File, Function, Kind, Label, Name, Position, Program};
use crate::compare::Comparison;
use crate::convert::to_value;

/// Each file comes with its path and the files that its imports stand for.
pub(crate) fn lower<'a>(
    files: impl Iterator<Item = (&'a Text, &'a BTreeMap<String, Text>, &'a AST)>,
) -> Program {
    let mut lowering = Lowering { size: 0, closures: HashMap::new() };
    let files = Vec::from_iter(files.map(|(path, imports, ast)| {
        let (named, closures): (Vec<_>, Vec<_>) =
            ast.iter_fn_def().partition(|function| rhai::is_valid_function_name(&function.name));
        lowering.closures =
            closures.into_iter().map(|closure| (closure.name.to_string(), closure.clone())).collect();
        let mut functions = Vec::from_iter(named.into_iter().map(|function| Function {
            name: function.name.as_str().into(),
            params: function.params.iter().map(|param| param.as_str().into()).collect(),
            is_private: function.access.is_private(),
            this_type: function.this_type.as_deref().map(Into::into),
            body: lowering.body(function),
        }));
        functions.sort_by_key(|function| function.body.at);
        File {
            path: path.clone(),
            imports: imports.clone(),
            top_level: lowering.statements(ast.statements()),
            functions,
        }
    }));
    Program { files, size: lowering.size, indent: 0 }
}

struct Lowering {
    size: usize,
    closures: HashMap<String, Shared<ScriptFuncDef>>,
}

fn position(at: rhai::Position) -> Position {
    Position(at.line().unwrap_or(1) as u32, at.position().unwrap_or(1) as u32)
}

fn name(text: &str, at: rhai::Position) -> Name {
    Name { text: text.into(), at: position(at) }
}

fn module(namespace: &rhai::Namespace) -> Option<Text> {
    (!namespace.is_empty()).then(|| namespace.to_string().into())
}

impl Lowering {
    fn make(&mut self, at: Position, kind: Kind) -> Expr {
        self.size += 1;
        Expr { id: self.size - 1, at, kind }
    }

    fn body(&mut self, function: &Shared<ScriptFuncDef>) -> Expr {
        // Rhai shows a function's statements only to a walk.
        let (mut alone, mut statements) = (Module::new(), Vec::new());
        alone.set_script_fn(function.clone());
        AST::new_from_module(alone).walk(&mut |path| {
            if let [ASTNode::Stmt(statement)] = path {
                statements.extend(self.statement(statement));
            }
            true
        });
        self.make(position(function.body.start_position()), Kind::Block(statements))
    }

    fn statements(&mut self, statements: &[Stmt]) -> Vec<Expr> {
        statements.iter().filter_map(|statement| self.statement(statement)).collect()
    }

    fn block(&mut self, block: &StmtBlock) -> Box<Expr> {
        let statements = self.statements(block.statements());
        self.make(position(block.position()), Kind::Block(statements)).into()
    }

    fn boxed(&mut self, expression: &rhai::Expr) -> Box<Expr> {
        self.expression(expression).into()
    }

    fn all(&mut self, expressions: &[rhai::Expr]) -> Vec<Expr> {
        expressions.iter().map(|each| self.expression(each)).collect()
    }

    fn statement(&mut self, statement: &Stmt) -> Option<Expr> {
        let kind = match statement {
            Stmt::Expr(expression) => return Some(self.expression(expression)),
            Stmt::FnCall(call, at) => return Some(self.call(call, *at)),
            Stmt::Block(block) => return Some(*self.block(block)),
            Stmt::Assignment(assignment) => {
                let (target, value) = (self.boxed(&assignment.1.lhs), self.boxed(&assignment.1.rhs));
                let operator = assignment.0.get_op_assignment_info().map(|info| info.5.into());
                return Some(self.make(target.at, Kind::Assign { target, operator, value }));
            }
            Stmt::If(flow, _) => Kind::If {
                condition: self.boxed(&flow.expr),
                then: self.block(&flow.body),
                otherwise: (!flow.branch.is_empty()).then(|| self.block(&flow.branch)),
            },
            Stmt::Switch(switch, _) => Kind::Switch(self.boxed(&switch.0), self.arms(&switch.1)),
            Stmt::While(flow, _) => Kind::While {
                condition: (!flow.expr.is_unit()).then(|| self.boxed(&flow.expr)),
                body: self.block(&flow.body),
            },
            Stmt::Do(flow, flags, _) => Kind::Do {
                body: self.block(&flow.body),
                condition: self.boxed(&flow.expr),
                is_until: flags.contains(ASTFlags::NEGATED),
            },
            Stmt::For(each, _) => Kind::For {
                item: each.0.name.as_str().into(),
                counter: each.1.as_ref().map(|counter| counter.name.as_str().into()),
                over: self.boxed(&each.2.expr),
                body: self.block(&each.2.body),
            },
            Stmt::TryCatch(flow, _) => Kind::Try {
                body: self.block(&flow.body),
                error: if let rhai::Expr::Variable(variable, ..) = &flow.expr {
                    Some(variable.1.as_str().into())
                } else {
                    None
                },
                handler: self.block(&flow.branch),
            },
            Stmt::Var(variable, flags, _) => Kind::Let {
                name: variable.0.name.as_str().into(),
                value: self.boxed(&variable.1),
                is_const: flags.contains(ASTFlags::CONSTANT),
                is_exported: flags.contains(ASTFlags::EXPORTED),
            },
            Stmt::BreakLoop(_, flags, _) if !flags.contains(ASTFlags::BREAK) => Kind::Continue,
            Stmt::BreakLoop(value, ..) => Kind::Break(value.as_ref().map(|value| self.boxed(value))),
            Stmt::Return(value, flags, _) => {
                let value = value.as_ref().map(|value| self.boxed(value));
                if flags.contains(ASTFlags::BREAK) { Kind::Throw(value) } else { Kind::Return(value) }
            }
            Stmt::Import(import, _) => Kind::Import {
                path: self.expression(&import.0).as_text()?.clone(),
                alias: import.1.name.as_str().into(),
            },
            Stmt::Export(export, _) => {
                Kind::Export { name: export.0.name.as_str().into(), alias: export.1.name.as_str().into() }
            }
            _ => return None,
        };
        Some(self.make(position(statement.position()), kind))
    }

    fn arms(&mut self, switch: &SwitchCasesCollection) -> Vec<Arm> {
        let mut arms = Vec::from_iter(switch.expressions.iter().map(|arm| {
            let is_plain = matches!(arm.lhs, rhai::Expr::BoolConstant(true, _));
            let body = match self.expression(&arm.rhs) {
                block @ Expr { kind: Kind::Block(_), .. } => block,
                value => self.make(value.at, Kind::Block(vec![value])),
            };
            Arm { cases: Vec::new(), guard: (!is_plain).then(|| self.expression(&arm.lhs)), body }
        }));
        // Rhai lists each range among the cases too, where it only matches a value that is that very range.
        let is_range = |value: &Dynamic| value.is::<Range<INT>>() || value.is::<RangeInclusive<INT>>();
        let mut cases = Vec::from_iter(switch.cases.values().filter(|case| !is_range(&case.value)));
        cases.sort_by_cached_key(|case| case.value.to_string());
        for case in cases {
            let value = || {
                case.value
                    .as_char()
                    .map_or_else(|_| Label::Value(to_value(&case.value).unwrap_or_default()), Label::Char)
            };
            case.blocks.iter().for_each(|&arm| arms[arm].cases.push(value()));
        }
        for range in &switch.ranges {
            match range {
                RangeCase::ExclusiveInt(range, arm) => {
                    arms[*arm].cases.push(Label::Range(range.start, range.end, false))
                }
                RangeCase::InclusiveInt(range, arm) => {
                    arms[*arm].cases.push(Label::Range(*range.start(), *range.end(), true))
                }
            }
        }
        // An arm whose range is empty has no cases either.
        let is_kept = |(index, arm): &(usize, Arm)| !arm.cases.is_empty() || switch.def_case == Some(*index);
        arms.into_iter().enumerate().filter(is_kept).map(|(_, arm)| arm).collect()
    }

    fn expression(&mut self, expression: &rhai::Expr) -> Expr {
        use rhai::Expr as E;
        let mut at = position(expression.start_position());
        let kind = match expression {
            E::BoolConstant(value, _) => Kind::Literal((*value).into()),
            E::IntegerConstant(value, _) => Kind::Literal((*value).into()),
            E::FloatConstant(value, _) => Kind::Literal((**value).into()),
            E::StringConstant(text, _) => Kind::Literal(text.as_str().into()),
            E::CharConstant(letter, _) => Kind::Char(*letter),
            E::DynamicConstant(value, _) => self.constant(value, 0),
            E::InterpolatedString(parts, _) => Kind::Interpolation(self.all(parts)),
            E::Array(items, _) => Kind::Array(self.all(items)),
            E::Map(map, _) => Kind::Map(
                map.0.iter().map(|(key, value)| (name(&key.name, key.pos), self.expression(value))).collect(),
            ),
            E::Variable(variable, ..) => {
                Kind::Variable { module: module(&variable.2), name: variable.1.as_str().into() }
            }
            E::ThisPtr(_) => Kind::This,
            E::And(operands, _) | E::Or(operands, _) | E::Coalesce(operands, _) => {
                let operands = self.all(operands);
                at = operands.first().map_or(at, |first| first.at);
                match expression {
                    E::And(..) => Kind::And(operands),
                    E::Or(..) => Kind::Or(operands),
                    _ => Kind::Coalesce(operands),
                }
            }
            E::FnCall(call, at) => return self.call(call, *at),
            E::Dot(link, ..) | E::Index(link, ..) => {
                let mut start = self.expression(&link.lhs);
                // A chain in brackets gives a copy, and its `?.` does not skip what follows.
                if matches!(link.lhs, E::Dot(..) | E::Index(..)) {
                    start = self.make(start.at, Kind::Block(vec![start]));
                }
                return self.chain(start, expression);
            }
            E::Stmt(block) => {
                let mut statements = self.statements(block.statements());
                // Rhai wraps `if`, closures and the like in a block where they are values.
                let is_plain = |only: &mut Expr| {
                    !matches!(
                        only.kind,
                        Kind::Let { .. }
                            | Kind::Variable { .. }
                            | Kind::This
                            | Kind::Field { .. }
                            | Kind::Index { .. }
                            | Kind::Method { .. }
                            | Kind::Assign { .. }
                            | Kind::Try { .. }
                            | Kind::Return(_)
                            | Kind::Throw(_)
                            | Kind::Break(_)
                            | Kind::Continue
                            | Kind::Import { .. }
                    )
                };
                if statements.len() == 1
                    && let Some(only) = statements.pop_if(is_plain)
                {
                    return only;
                }
                Kind::Block(statements)
            }
            _ => Kind::Literal(Value::Unit),
        };
        self.make(at, kind)
    }

    /// A closure's function takes the `captured` variables before its own parameters.
    fn constant(&mut self, value: &Dynamic, captured: usize) -> Kind {
        let closure =
            value.read_lock::<FnPtr>().and_then(|pointer| self.closures.get(pointer.fn_name()).cloned());
        let Some(closure) = closure else { return Kind::Literal(to_value(value).unwrap_or_default()) };
        let params = closure.params.iter().skip(captured).map(|param| param.as_str().into()).collect();
        Kind::Closure { params, body: self.body(&closure).into() }
    }

    fn call(&mut self, call: &FnCallExpr, at: rhai::Position) -> Expr {
        let comparison = Comparison::ALL.into_iter().find(|comparison| comparison.function() == call.name);
        let symbol: Text =
            comparison.map_or_else(|| call.name.as_str().into(), |comparison| comparison.symbol().into());
        let is_operator = !rhai::is_valid_identifier(&symbol);
        let mut start = position(at);
        let kind = match &call.args[..] {
            [rhai::Expr::DynamicConstant(closure, _), captured @ ..] if &*symbol == "curry" => {
                self.constant(closure, captured.len())
            }
            [operand] if is_operator => Kind::Unary(symbol, self.boxed(operand)),
            [left, right] if is_operator => {
                let left = self.boxed(left);
                start = left.at;
                Kind::Binary(symbol, left, self.boxed(right))
            }
            // `a in b` is a call of `contains(b, a)`.
            [all, one] if &*symbol == "contains" && position(one.start_position()) < start => {
                let one = self.boxed(one);
                start = one.at;
                Kind::Binary("in".into(), one, self.boxed(all))
            }
            arguments => {
                start = if call.is_qualified() { position(call.namespace.position()) } else { start };
                let (module, shares_scope) = (module(&call.namespace), call.capture_parent_scope);
                Kind::Call {
                    module,
                    name: name(&call.name, at),
                    arguments: self.all(arguments),
                    shares_scope,
                }
            }
        };
        self.make(start, kind)
    }

    /// Goes on from `of`, which stands for the left side of `link`.
    fn chain(&mut self, of: Expr, link: &rhai::Expr) -> Expr {
        use rhai::Expr as E;
        let (E::Dot(sides, flags, _) | E::Index(sides, flags, _)) = link else { return of };
        let is_index = matches!(link, E::Index(..));
        let (step, rest) = match &sides.rhs {
            E::Dot(next, ..) | E::Index(next, ..) if !(is_index && flags.contains(ASTFlags::BREAK)) => {
                (&next.lhs, Some(&sides.rhs))
            }
            last => (last, None),
        };
        let (at, of, is_optional) = (of.at, Box::new(of), flags.contains(ASTFlags::NEGATED));
        let kind = match step {
            E::Property(property, at) if !is_index => {
                Kind::Field { of, name: name(&property.2, *at), is_optional }
            }
            E::MethodCall(call, at) if !is_index => {
                Kind::Method { of, name: name(&call.name, *at), arguments: self.all(&call.args), is_optional }
            }
            index => Kind::Index { of, index: self.boxed(index), is_optional },
        };
        let longer = self.make(at, kind);
        match rest {
            Some(rest) => self.chain(longer, rest),
            None => longer,
        }
    }
}
