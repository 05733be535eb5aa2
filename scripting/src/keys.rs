//! Where a script names blackboard keys.

use arbitree_agent::Call;
use arbitree_agent::script::Snippet;
use rhai::{ASTNode, Expr, Position};

use crate::analysis::visit_all;
use crate::compile::function_head;
use crate::{engines, parse};

/// A string as it is written in a script.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Quoted {
    /// Of its first letter, in bytes.
    pub start: usize,
    pub text: String,
    /// For the key of `ctx.get` or `ctx.set`, whether it is the latter.
    pub writes: Option<bool>,
}

/// The strings of some code, in order. `None` if it has a syntax error.
pub fn strings(code: Snippet<'_>) -> Option<Vec<Quoted>> {
    let (head, text) = match code {
        Snippet::File(text) => (String::new(), text.to_owned()),
        Snippet::Body(body) => {
            (function_head(Call::Check), format!("{}{body}\n}}", function_head(Call::Check)))
        }
    };
    let lines = Vec::from_iter([0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)));
    let offset = |at: Position| {
        let line = *lines.get(at.line()? - 1)?;
        Some(line + text[line..].char_indices().nth(at.position()? - 1)?.0)
    };
    let mut found = Vec::new();
    let mut note = |node: Option<&ASTNode<'_>>| {
        let ASTNode::Expr(Expr::StringConstant(string, at)) = node? else { return None };
        let quote = offset(*at)
            .filter(|&quote| text.get(quote + 1..).is_some_and(|rest| rest.starts_with(&**string)))?;
        let call = text[..quote].trim_end().strip_suffix('(').unwrap_or_default().trim_end();
        let is_method = |name: &str| {
            let before = call
                .strip_suffix(name)
                .and_then(|it| it.trim_end().strip_suffix('.')?.trim_end().strip_suffix("ctx"));
            let is_whole = text[quote + 1 + string.len()..]
                .get(1..)
                .is_some_and(|rest| rest.trim_start().starts_with([')', ',']));
            is_whole
                && before.is_some_and(|it| !it.ends_with(|last: char| last.is_alphanumeric() || last == '_'))
        };
        let writes = [false, true].into_iter().find(|&writes| is_method(if writes { "set" } else { "get" }));
        found.push(Quoted { start: (quote + 1).checked_sub(head.len())?, text: string.to_string(), writes });
        Some(())
    };
    let read = || {
        parse::as_written(engines::SHARED.get(&[]), &text)
            .ok()
            .map(|ast| visit_all(&ast, |path| note(path.last()).unwrap_or_default()))
    };
    crate::budget::within(crate::budget::LEAF_OPERATIONS, arbitree_agent::Deadline::Applies, read)?;
    found.sort();
    found.dedup();
    Some(found)
}

/// The keys of `ctx.get` and `ctx.set`, each with whether it is written.
pub fn keys(code: Snippet<'_>) -> Vec<(String, bool)> {
    let (Snippet::File(text) | Snippet::Body(text)) = code;
    let strings = Some(code).filter(|_| text.contains('"') && text.contains("ctx")).and_then(strings);
    strings.into_iter().flatten().filter_map(|it| Some((it.text, it.writes?))).collect()
}

/// The code with the keys of `ctx.get` and `ctx.set` as `renamed` gives them. `None` if that changes nothing.
pub fn with_keys_renamed(code: Snippet<'_>, renamed: &dyn Fn(&str) -> Option<String>) -> Option<String> {
    let (Snippet::File(old) | Snippet::Body(old)) = code;
    let mut new = old.to_owned();
    for key in strings(code)?.into_iter().rev().filter(|it| it.writes.is_some()) {
        renamed(&key.text)
            .into_iter()
            .for_each(|name| new.replace_range(key.start..key.start + key.text.len(), &name));
    }
    (new != old).then_some(new)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_keys_of_the_context_are_renamed() {
        let code = "let m = #{ k: \"k\", l: \"é\" }; ctx.get(\"k\"); // ctx.get(\"k\")\r\nctx.set( \"k\", ctx.get(\"k\").x + m.get(\"k\")); `${ctx.get(\"k\")}`; ctx.get(\"k\" + 1)";
        let renamed = with_keys_renamed(Snippet::Body(code), &|key| (key == "k").then(|| "new".into()));
        assert_eq!(
            renamed.unwrap(),
            "let m = #{ k: \"k\", l: \"é\" }; ctx.get(\"new\"); // ctx.get(\"k\")\r\nctx.set( \"new\", ctx.get(\"new\").x + m.get(\"k\")); `${ctx.get(\"new\")}`; ctx.get(\"k\" + 1)"
        );
    }
}
