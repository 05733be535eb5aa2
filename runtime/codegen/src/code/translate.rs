//! From the subset of Rust in which the rules are written to C99. `$` stands for the graph's name.

use heck::ToShoutySnakeCase;

pub(super) fn type_name(rust: &str) -> &'static str {
    match rust {
        "bool" => "bool",
        "u32" => "uint32_t",
        "u64" => "uint64_t",
        "f64" => "double",
        "Status" => "$_status",
        "Outcome" => "enum outcome",
        "Layer" => "$_layer",
        "Step" => "$_step",
        _ => "void",
    }
}

fn is_word(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

fn word_at(text: &str) -> &str {
    &text[..text.find(|letter| !is_word(letter)).unwrap_or(text.len())]
}

/// The length of the string literal at the start of `text`, in which every quote is an octal escape.
fn literal_length(text: &str) -> usize {
    text[1..].find('"').map_or(text.len(), |end| end + 2)
}

/// Rewrites `self`, paths and `$`, and leaves strings alone.
pub(super) fn expression(mut rest: &str, prefix: &str) -> String {
    let mut code = String::new();
    while let Some(first) = rest.chars().next() {
        let word = word_at(rest);
        let (length, translated) = if first == '"' {
            (literal_length(rest), None)
        } else if word == "self" {
            let (path, owner, argument) =
                if rest.starts_with("self.ctx.") { (9, "ctx_", "&g->ctx") } else { (5, "", "g") };
            let name = word_at(&rest[path..]);
            match &rest[path + name.len()..] {
                after if after.starts_with("()") => {
                    (path + name.len() + 1, Some(format!("{owner}{name}({argument}")))
                }
                after if after.starts_with('(') => {
                    (path + name.len() + 1, Some(format!("{owner}{name}({argument}, ")))
                }
                _ => (5, Some("g->".into())),
            }
        } else if let Some(member) = rest[word.len()..].strip_prefix("::").map(word_at) {
            let constant =
                if matches!(word, "Node" | "Key") { member.into() } else { member.to_shouty_snake_case() };
            (
                word.len() + 2 + member.len(),
                Some(format!("{}_{}_{constant}", prefix.to_uppercase(), word.to_uppercase())),
            )
        } else {
            (word.len().max(first.len_utf8()), (first == '$').then(|| prefix.to_owned()))
        };
        code += translated.as_deref().unwrap_or(&rest[..length]);
        rest = &rest[length..];
    }
    code
}

/// Whether `body` uses the variable other than to declare or assign it.
fn is_read(name: &str, body: &str) -> bool {
    body.match_indices(name).any(|(at, _)| {
        let (before, after) = (&body[..at], &body[at + name.len()..]);
        !before.ends_with(|letter| is_word(letter) || letter == '.')
            && !after.starts_with(|letter| is_word(letter) || letter == ':')
            && !after.starts_with(" = ")
    })
}

fn statement(line: &str, body: &str) -> String {
    let head = line.strip_suffix(" {");
    let condition = ["if", "} else if", "while", "match"]
        .into_iter()
        .find_map(|keyword| Some((keyword, head?.strip_prefix(keyword)?.strip_prefix(' ')?)));
    if let Some((keyword, condition)) = condition {
        return format!("{} ({condition}) {{", keyword.replace("match", "switch"));
    }
    if let Some((name, last)) = head.and_then(|head| head.strip_prefix("for ")?.split_once(" in 1..=")) {
        return format!("for (uint32_t {name} = 1; {name} <= {last}; {name}++) {{");
    }
    if let Some((name, rest)) =
        line.strip_prefix("let mut ").or(line.strip_prefix("let ")).and_then(|rest| rest.split_once(": "))
    {
        let declaration = match rest.strip_prefix("[bool; ") {
            Some(length) => format!("bool {name}[{}] = {{false}};", word_at(length)),
            None => format!("{} {name}{}", type_name(word_at(rest)), &rest[word_at(rest).len()..]),
        };
        return if is_read(name, body) { declaration } else { format!("{declaration}\n(void){name};") };
    }
    match line
        .strip_prefix(word_at(line))
        .and_then(|rest| rest.strip_prefix(" => "))
        .map(|arm| arm.trim_end_matches(','))
    {
        Some("{}") => "default: break;".into(),
        Some(arm) if arm.starts_with("return ") => format!("case {}: {arm};", word_at(line)),
        Some(arm) => format!("case {}: {arm}; break;", word_at(line)),
        None => line.into(),
    }
}

fn parameters(signature: &str) -> impl Iterator<Item = (&str, &str)> {
    signature[1..]
        .split(')')
        .next()
        .unwrap_or_default()
        .split(", ")
        .filter_map(|parameter| parameter.split_once(": "))
}

pub(super) fn prototype(name: &str, signature: &str, prefix: &str) -> String {
    let parameters = String::from_iter(
        parameters(signature).map(|(name, holds)| format!(", {} {name}", type_name(holds))),
    );
    let result = type_name(signature.split_once("-> ").map_or("", |split| split.1));
    format!("static inline {result} {name}($_graph *g{parameters})").replace('$', prefix)
}

pub(super) fn function(name: &str, signature: &str, body: &str, prefix: &str) -> String {
    let unused = parameters(signature).map(|(name, _)| name).filter(|name| !is_read(name, body));
    let is_used = body.contains("self.");
    let unused = super::lines(unused.chain((!is_used).then_some("g")), |name| format!("(void){name};"));
    let statements = super::lines(body.lines(), |line| expression(&statement(line.trim(), body), prefix));
    format!("{} {{\n{unused}{statements}}}\n", prototype(name, signature, prefix))
}
