//! What a script's syntax tree tells without running it.

use std::collections::{BTreeSet, HashMap};

use rhai::{AST, ASTFlags, ASTNode, Expr, Position, Stmt};

use crate::outline::first_field;

/// Calls `visit` on each node of the top level and of every function, with the nodes that lead to it.
pub(crate) fn visit_all(ast: &AST, mut visit: impl FnMut(&[ASTNode<'_>])) {
    walk(ast, &mut |path| {
        visit(path);
        true
    });
}

/// Returns false if `visit` has ended the walk by returning that.
fn walk(ast: &AST, visit: &mut dyn FnMut(&[ASTNode<'_>]) -> bool) -> bool {
    // Rhai's walk leaves out the value of a `break`.
    fn with_break_value(path: &[ASTNode<'_>], visit: &mut dyn FnMut(&[ASTNode<'_>]) -> bool) -> bool {
        visit(path)
            && match path.last() {
                Some(ASTNode::Stmt(Stmt::BreakLoop(Some(value), ..))) => {
                    value.walk(&mut path.to_vec(), &mut |path: &[ASTNode<'_>]| with_break_value(path, visit))
                }
                _ => true,
            }
    }
    ast.walk(&mut |path| with_break_value(path, visit))
}

/// Whether a walk ends within `most` steps. It takes the arm of a `switch` once for each of its values,
/// which multiplies where they are nested.
pub(crate) fn can_be_walked(ast: &AST, mut most: usize) -> bool {
    walk(ast, &mut |_| {
        most = most.saturating_sub(1);
        most > 0
    })
}

/// Some functions of `ast` alone, since a body can only be reached by a walk.
fn functions(ast: &AST, keep: impl Fn(&str, usize) -> bool) -> AST {
    // `clone_functions_only_filtered` ignores its filter.
    let mut functions = ast.clone_functions_only();
    functions.retain_functions(|_, _, name, arguments| keep(name, arguments));
    functions
}

fn function(ast: &AST, name: &str, arguments: usize) -> AST {
    functions(ast, |found, count| found == name && count == arguments)
}

/// Each place where a function names a variable of the top level, which it cannot see: the message and a fix.
pub(crate) fn unreachable_variables(ast: &AST) -> Vec<(Position, String, String)> {
    let is_constant: HashMap<&str, bool> = (ast.statements().iter())
        .filter_map(|statement| match statement {
            Stmt::Var(variable, flags, _) => {
                Some((variable.0.name.as_str(), flags.contains(ASTFlags::CONSTANT)))
            }
            _ => None,
        })
        .collect();
    let mut found = Vec::new();
    if is_constant.is_empty() {
        return found;
    }
    // What a closure captures is a variable of the function around it, and is found there.
    visit_all(&functions(ast, |name, _| rhai::is_valid_function_name(name)), |path| {
        if let Some(ASTNode::Expr(Expr::Variable(variable, _, at))) = path.last()
            && let (None, name, namespace, _) = &**variable
            && namespace.is_empty()
            && let Some(&is_constant) = is_constant.get(name.as_str())
        {
            let fix = if is_constant {
                format!("write `global::{name}`")
            } else {
                format!("make it a `const` and write `global::{name}`, or keep it in `this`")
            };
            found.push((*at, format!("a function cannot see `{name}` of the top level by that name"), fix));
        }
    });
    found
}

/// Those of `names` whose function of one argument is just `true`.
pub(crate) fn always_true(ast: &AST, names: &[&str]) -> Vec<String> {
    let is_always_true = |name: &&&str| {
        let (mut is_true, mut has_more) = (false, false);
        visit_all(&function(ast, name, 1), |path| match path.last() {
            Some(ASTNode::Expr(Expr::BoolConstant(true, _))) => is_true = true,
            Some(ASTNode::Stmt(Stmt::Expr(_) | Stmt::Return(..))) => {}
            _ => has_more = true,
        });
        is_true && !has_more
    };
    names.iter().filter(is_always_true).map(|name| name.to_string()).collect()
}

/// The fields that a function reads from its first argument. `None` if it also uses that in another way.
pub(crate) fn fields_read(ast: &AST, name: &str, arguments: usize) -> Option<Vec<String>> {
    let function = function(ast, name, arguments);
    let argument = function.iter_functions().next()?.params.first()?.to_string();
    let (mut fields, mut is_used_whole) = (BTreeSet::new(), false);
    visit_all(&function, |path| {
        let [.., parent, ASTNode::Expr(used @ Expr::Variable(variable, ..))] = path else { return };
        if variable.1 != argument {
            return;
        }
        let field = match parent {
            ASTNode::Expr(Expr::Dot(access, ..)) if std::ptr::eq(&access.lhs, *used) => {
                first_field(&access.rhs).map(|(field, _)| field.to_owned())
            }
            _ => None,
        };
        is_used_whole |= field.is_none();
        fields.extend(field);
    });
    (!is_used_whole).then(|| fields.into_iter().collect())
}

/// Where one of the script's functions is used as a value, and whether as the argument of a method.
pub(crate) fn functions_as_values(ast: &AST) -> Vec<(Position, bool)> {
    let mut found = Vec::new();
    visit_all(ast, |path| {
        if let [.., parent, ASTNode::Expr(Expr::Variable(variable, None, at))] = path
            && let (None, name, ..) = &**variable
            && ast.iter_functions().any(|function| function.name == name.as_str())
        {
            found.push((*at, matches!(parent, ASTNode::Expr(Expr::MethodCall(..)))));
        }
    });
    found
}

pub(crate) fn uses_this(ast: &AST) -> bool {
    !walk(ast, &mut |path| !matches!(path.last(), Some(ASTNode::Expr(Expr::ThisPtr(_)))))
}

pub(crate) fn catches(ast: &AST) -> bool {
    !walk(ast, &mut |path| !matches!(path.last(), Some(ASTNode::Stmt(Stmt::TryCatch(..)))))
}

/// The line on which the first function of this name opens its body.
pub(crate) fn line_of(ast: &AST, name: &str) -> Option<usize> {
    ast.iter_fn_def()
        .filter(|function| function.name == name)
        .filter_map(|function| function.body.start_position().line())
        .min()
}
