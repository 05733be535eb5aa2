//! From the plain tree back to Rhai text.

use arbitree_agent::Value;

use super::{Arm, Expr, Kind, Label};

/// Changes how parts are printed.
pub(crate) trait Style {
    /// Text that stands for the whole of an expression whose value is used.
    fn replace(&mut self, _expr: &Expr) -> Option<String> {
        None
    }

    /// The text of an expression, given its usual text. It is not asked about what may be changed in place, such as the
    /// `list` of `list.push(1)`.
    fn value(&mut self, _expr: &Expr, text: String) -> String {
        text
    }

    fn statement(&mut self, _statement: &Expr, text: String) -> String {
        text
    }
}

struct Plain;

impl Style for Plain {}

pub(crate) fn plain(expr: &Expr) -> String {
    styled(expr, &mut Plain)
}

pub(crate) fn styled(expr: &Expr, style: &mut dyn Style) -> String {
    Printer(style).value(expr, 0)
}

const UNARY: u8 = 250;
const TIGHTEST: u8 = u8::MAX;

/// How tightly an expression binds, in Rhai's own numbers.
fn precedence(expr: &Expr) -> u8 {
    match &expr.kind {
        Kind::Binary(operator, ..) => match &**operator {
            "|" | "^" => 30,
            "&" => 60,
            "==" | "!=" => 90,
            "in" => 110,
            "<" | "<=" | ">" | ">=" => 130,
            ".." | "..=" => 140,
            "+" | "-" => 150,
            "**" => 190,
            "<<" | ">>" => 210,
            _ => 180,
        },
        Kind::Or(_) => 30,
        Kind::And(_) => 60,
        Kind::Coalesce(_) => 135,
        Kind::Unary(..) => UNARY,
        Kind::Literal(value) if value.as_float().is_some_and(f64::is_sign_negative) => UNARY,
        Kind::Closure { .. }
        | Kind::Block(_)
        | Kind::If { .. }
        | Kind::Switch(..)
        | Kind::While { .. }
        | Kind::Do { .. }
        | Kind::For { .. } => 0,
        _ => TIGHTEST,
    }
}

fn quoted(text: &str, quote: char) -> String {
    let escape = |letter: char| match letter {
        '\\' => "\\\\".into(),
        '\n' => "\\n".into(),
        _ if letter == quote => format!("\\{quote}"),
        _ if letter.is_control() => format!("\\u{:04x}", letter as u32),
        _ => letter.to_string(),
    };
    format!("{quote}{}{quote}", String::from_iter(text.chars().map(escape)))
}

fn key(name: &str) -> String {
    if rhai::is_valid_function_name(name) { name.into() } else { quoted(name, '"') }
}

fn literal(value: &Value) -> String {
    match value {
        Value::Text(text) => quoted(text, '"'),
        Value::List(items) => format!("[{}]", Vec::from_iter(items.iter().map(literal)).join(", ")),
        Value::Map(map) => {
            format!(
                "#{{ {} }}",
                Vec::from_iter(map.iter().map(|(name, value)| format!("{}: {}", key(name), literal(value))))
                    .join(", ")
            )
        }
        _ => value.to_string(),
    }
}

struct Printer<'a>(&'a mut dyn Style);

impl Printer<'_> {
    /// In brackets, if it binds less tightly than `least`.
    fn value(&mut self, expr: &Expr, least: u8) -> String {
        let text = self.0.replace(expr).unwrap_or_else(|| {
            let text = self.bare(expr);
            self.0.value(expr, text)
        });
        if precedence(expr) < least { format!("({text})") } else { text }
    }

    /// What a chain goes on from, or what may be changed in place.
    fn target(&mut self, expr: &Expr) -> String {
        if precedence(expr) == TIGHTEST { self.bare(expr) } else { self.value(expr, TIGHTEST) }
    }

    fn joined(&mut self, all: &[Expr], separator: &str, least: u8) -> String {
        Vec::from_iter(all.iter().map(|each| self.value(each, least))).join(separator)
    }

    fn with_value(&mut self, keyword: &str, value: Option<&Expr>) -> String {
        value.map_or(keyword.into(), |value| format!("{keyword} {}", self.value(value, 0)))
    }

    fn arm(&mut self, arm: &Arm) -> String {
        let cases = Vec::from_iter(arm.cases.iter().map(|case| match case {
            Label::Value(value) => literal(value),
            Label::Char(letter) => quoted(&letter.to_string(), '\''),
            Label::Range(first, last, is_included) => {
                format!("{first}..{}{last}", if *is_included { "=" } else { "" })
            }
        }));
        let guard =
            arm.guard.as_ref().map(|guard| format!(" if {}", self.value(guard, 1))).unwrap_or_default();
        format!(
            "{}{guard} => {}",
            if cases.is_empty() { "_".into() } else { cases.join(" | ") },
            self.bare(&arm.body)
        )
    }

    fn bare(&mut self, expr: &Expr) -> String {
        let mark = |is_set: &bool, mark: &'static str| if *is_set { mark } else { "" };
        let prefix =
            |module: &Option<_>| module.as_ref().map(|module| format!("{module}::")).unwrap_or_default();
        let own = precedence(expr);
        match &expr.kind {
            Kind::Literal(value) => literal(value),
            Kind::Char(letter) => quoted(&letter.to_string(), '\''),
            Kind::Interpolation(parts) => {
                let part = |part: &Expr| match part.as_text() {
                    Some(text) if !text.contains(['`', '$', '\\', '\n']) => text.to_string(),
                    _ => format!("${{{}}}", self.value(part, 0)),
                };
                format!("`{}`", String::from_iter(parts.iter().map(part)))
            }
            Kind::Array(items) => format!("[{}]", self.joined(items, ", ", 0)),
            Kind::Map(entries) => {
                let entries = entries
                    .iter()
                    .map(|(name, value)| format!("{}: {}", key(&name.text), self.value(value, 0)));
                format!("#{{ {} }}", Vec::from_iter(entries).join(", "))
            }
            Kind::Variable { module, name } => format!("{}{name}", prefix(module)),
            Kind::This => "this".into(),
            Kind::Field { of, name, is_optional } => {
                format!("{}{}.{}", self.target(of), mark(is_optional, "?"), name.text)
            }
            Kind::Index { of, index, is_optional } => {
                format!("{}{}[{}]", self.target(of), mark(is_optional, "?"), self.value(index, 0))
            }
            Kind::Method { of, name, arguments, is_optional } => {
                format!(
                    "{}{}.{}({})",
                    self.target(of),
                    mark(is_optional, "?"),
                    name.text,
                    self.joined(arguments, ", ", 0)
                )
            }
            Kind::Call { module, name, arguments, shares_scope } => {
                // A built-in function may change a variable that is its first argument.
                let argument = |(index, argument): (usize, &Expr)| match argument.kind {
                    Kind::Variable { .. } | Kind::This if index == 0 => self.target(argument),
                    _ => self.value(argument, 0),
                };
                let arguments = Vec::from_iter(arguments.iter().enumerate().map(argument)).join(", ");
                format!("{}{}{}({arguments})", prefix(module), name.text, mark(shares_scope, "!"))
            }
            Kind::Unary(operator, operand) => format!("{operator}{}", self.value(operand, TIGHTEST)),
            Kind::Binary(operator, left, right) => {
                let left = self.value(left, own + u8::from(&**operator == "**"));
                match &**operator {
                    // Passing the variable on would copy a collection for each look into it.
                    "in" if matches!(right.kind, Kind::Variable { .. }) => {
                        format!("{left} in {}", self.target(right))
                    }
                    ".." | "..=" => format!("{left}{operator}{}", self.value(right, TIGHTEST)),
                    _ => format!("{left} {operator} {}", self.value(right, own + 1)),
                }
            }
            Kind::And(operands) => self.joined(operands, " && ", own + 1),
            Kind::Or(operands) => self.joined(operands, " || ", own + 1),
            Kind::Coalesce(operands) => self.joined(operands, " ?? ", own + 1),
            Kind::Closure { params, body } => match body.statements() {
                [only] if precedence(only) > 0 => {
                    let text = self.value(only, 0);
                    let styled = self.0.statement(only, text.clone());
                    format!(
                        "|{}| {}",
                        params.join(", "),
                        if styled == text { text } else { format!("{{ {styled} }}") }
                    )
                }
                _ => format!("|{}| {}", params.join(", "), self.bare(body)),
            },
            Kind::Block(statements) => {
                let statement = |statement: &Expr| {
                    let text = self.value(statement, 0);
                    self.0.statement(statement, text)
                };
                format!("{{ {} }}", Vec::from_iter(statements.iter().map(statement)).join("; "))
            }
            Kind::If { condition, then, otherwise } => {
                let start = format!("if {} {}", self.value(condition, 1), self.bare(then));
                otherwise
                    .iter()
                    .fold(start, |start, otherwise| format!("{start} else {}", self.bare(otherwise)))
            }
            Kind::Switch(value, arms) => {
                format!(
                    "switch {} {{ {} }}",
                    self.value(value, 1),
                    Vec::from_iter(arms.iter().map(|arm| self.arm(arm))).join(", ")
                )
            }
            Kind::While { condition: None, body } => format!("loop {}", self.bare(body)),
            Kind::While { condition: Some(condition), body } => {
                format!("while {} {}", self.value(condition, 1), self.bare(body))
            }
            Kind::Do { body, condition, is_until } => {
                format!(
                    "do {} {} {}",
                    self.bare(body),
                    if *is_until { "until" } else { "while" },
                    self.value(condition, 1)
                )
            }
            Kind::For { item, counter, over, body } => {
                let names =
                    counter.as_ref().map_or(item.to_string(), |counter| format!("({item}, {counter})"));
                format!("for {names} in {} {}", self.value(over, 1), self.bare(body))
            }
            Kind::Try { body, error, handler } => {
                let error = error.as_ref().map(|error| format!("({error}) ")).unwrap_or_default();
                format!("try {} catch {error}{}", self.bare(body), self.bare(handler))
            }
            Kind::Let { name, value, is_const, is_exported } => {
                format!(
                    "{}{} {name} = {}",
                    mark(is_exported, "export "),
                    if *is_const { "const" } else { "let" },
                    self.value(value, 0)
                )
            }
            Kind::Assign { target, operator, value } => {
                format!(
                    "{} {}= {}",
                    self.target(target),
                    operator.as_deref().unwrap_or_default(),
                    self.value(value, 0)
                )
            }
            Kind::Break(value) => self.with_value("break", value.as_deref()),
            Kind::Continue => "continue".into(),
            Kind::Return(value) => self.with_value("return", value.as_deref()),
            Kind::Throw(value) => self.with_value("throw", value.as_deref()),
            Kind::Import { path, alias } => {
                format!("import {}{}{alias}", quoted(path, '"'), mark(&!alias.is_empty(), " as "))
            }
            Kind::Export { name, alias } => {
                format!("export {name}{}{alias}", mark(&!alias.is_empty(), " as "))
            }
        }
    }
}
