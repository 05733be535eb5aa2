//! The names in a script, from its syntax tree.

use std::collections::BTreeSet;

use arbitree_agent::script::Outline;
use rhai::{AST, ASTNode, Expr, Position, Stmt};

use crate::analysis::visit_all;

pub(crate) fn outline(ast: &AST) -> Outline {
    let mut outline = Outline {
        functions: ast.iter_functions().map(|function| function.name.into()).collect(),
        ..Outline::default()
    };
    let (mut params, mut fields_of_context) = (Vec::new(), BTreeSet::new());
    visit_all(ast, |path| match path.last() {
        Some(ASTNode::Expr(access @ Expr::Dot(..))) => {
            let Some(("params", field, at)) = field_of_context(access) else { return };
            params.push((at, field.to_owned()));
            fields_of_context.insert(at);
        }
        Some(ASTNode::Expr(Expr::Property(property, at))) if !fields_of_context.contains(at) => {
            outline.uses_world |= property.2 == "world";
            outline.names.insert(property.2.to_string());
        }
        Some(ASTNode::Expr(Expr::Variable(variable, ..))) => outline.names.extend([variable.1.to_string()]),
        Some(ASTNode::Expr(Expr::Map(map, _))) => {
            outline.names.extend(map.0.iter().map(|(key, _)| key.name.to_string()))
        }
        Some(
            ASTNode::Expr(Expr::FnCall(call, _) | Expr::MethodCall(call, _))
            | ASTNode::Stmt(Stmt::FnCall(call, _)),
        ) => {
            outline.names.insert(call.name.to_string());
        }
        Some(ASTNode::Stmt(Stmt::Import(import, _))) => {
            if let Expr::StringConstant(name, _) = &import.0 {
                outline.imports.push(name.to_string());
            }
        }
        Some(ASTNode::Expr(Expr::StringConstant(text, _))) => outline.texts.extend([text.to_string()]),
        _ => {}
    });
    // The tree has its functions in no fixed order.
    params.sort();

    let mut seen = BTreeSet::new();
    outline.params =
        params.into_iter().map(|(_, name)| name).filter(|name| seen.insert(name.clone())).collect();
    outline
}

/// `a`, `b` and the place of `b` in `ctx.a.b`, whatever follows.
fn field_of_context(expression: &Expr) -> Option<(&str, &str, Position)> {
    let Expr::Dot(access, ..) = expression else { return None };
    let (Expr::Variable(variable, ..), Expr::Dot(rest, ..)) = (&access.lhs, &access.rhs) else { return None };
    let ((part, _), (field, at)) = (first_field(&rest.lhs)?, first_field(&rest.rhs)?);
    (variable.1 == "ctx").then_some((part, field, at))
}

/// `b` of the chain `b.c[0]` in `a.b.c[0]`.
pub(crate) fn first_field(chain: &Expr) -> Option<(&str, Position)> {
    match chain {
        Expr::Property(property, at) => Some((&property.2, *at)),
        Expr::Dot(rest, ..) | Expr::Index(rest, ..) => first_field(&rest.lhs),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use arbitree_agent::script::{ScriptLanguage, Snippet};

    use crate::Rhai;

    #[test]
    fn comments_and_strings_are_not_taken_for_code() {
        let script = r#"
            // fn check(ctx) { ctx.world.old }
            fn   tick (ctx) {
                ctx.note("ctx.params.none fn verify(");
                ctx.emit(#{ speed: ctx.params.top * ctx
                    .world.gap[0] + ctx.params.base + ctx.params.top + ctx.world.distance(1) });
            }"#;
        let outline = Rhai::default().outline(Snippet::File(script)).unwrap();
        assert_eq!(Vec::from_iter(&outline.functions), ["tick"]);
        assert_eq!(outline.params, ["top", "base"]);

        assert!(outline.uses_world && outline.names.contains("speed") && !outline.names.contains("top"));
    }

    #[test]
    fn an_expression_has_an_outline_unless_it_is_broken() {
        let outline = |body| Rhai::default().outline(Snippet::Body(body));
        let found = outline(r#"this.n > ctx.get("limit") // ctx.world.x"#).unwrap();
        assert!(found.texts.contains("limit") && !found.uses_world);
        assert!(outline("ctx.world.x >").is_none());
    }
}
