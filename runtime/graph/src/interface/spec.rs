//! The line that declares a field or a parameter: `float in 0..100 (%) = 40 -- Charge left.`

use std::sync::Arc;

use arbitree_agent::numbers::as_declared;
use arbitree_agent::types::{Bounds, Choice, ExtraFields, Field, Type};

use crate::document::{Json, to_value};
use crate::problem::choose_from;

const LONGEST_LINE: usize = 4_000;
const DEEPEST: usize = 16;
pub const BUILT_IN_TYPES: [&str; 5] = ["bool", "int", "float", "text", "any"];

/// What is wrong with a declaration.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}; {fix}")]
pub struct SpecError {
    pub message: String,
    pub fix: String,
}

impl SpecError {
    pub(super) fn new(message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { message: message.into(), fix: fix.into() }
    }

    pub(crate) fn unknown_type<'a>(name: &str, declared: impl Iterator<Item = &'a str>) -> Self {
        let alias = match name.to_lowercase().as_str() {
            "string" | "str" => Some("text"),
            "number" | "double" | "real" | "f64" | "f32" => Some("float"),
            "integer" | "i64" | "i32" => Some("int"),
            _ => None,
        };
        let names = Vec::from_iter(BUILT_IN_TYPES.into_iter().chain(declared.take(50)));
        Self::new(format!("there is no type `{name}`"), choose_from(alias.unwrap_or(name), &names))
    }
}

/// Finds a type that the interface names.
pub(crate) type Names<'a> = &'a mut dyn FnMut(&str) -> Result<Type, SpecError>;

pub(crate) fn parse(name: &str, line: &str, names: Names<'_>) -> Result<Field, SpecError> {
    if line.len() > LONGEST_LINE {
        return Err(SpecError::new(
            "the declaration is longer than 4,000 bytes",
            "name its parts in `types`",
        ));
    }
    let mut parser = Parser { rest: line, names };
    let mut field = Field::new(name, parser.alternatives(0)?);
    if parser.take("in ") {
        field.holds = parser.bounded(&field.holds)?;
    }
    if parser.take("(") {
        let declaration =
            parser.rest.split("--").next().and_then(|rest| rest.split('=').next()).unwrap_or_default();
        let end = declaration.rfind(')').ok_or_else(|| parser.expected("`)` after the unit"))?;
        (field.unit, parser.rest) = (parser.rest[..end].trim().into(), &parser.rest[end + 1..]);
    }
    if parser.take("=") {
        let default =
            as_declared(to_value(&parser.json("a value in JSON, such as 40 or \"left\"")?), &field.holds);
        if let Some(mismatch) = field.holds.mismatch(&default, ExtraFields::Refused) {
            return Err(SpecError::new(
                format!("the default{} {}", mismatch.path, mismatch.cause),
                "correct the default or the type",
            ));
        }
        field.default = Some(default);
    }
    if !parser.take("--") && !parser.rest.is_empty() {
        return Err(parser.expected("`--` before a description"));
    }
    Ok(Field { help: parser.rest.trim().into(), ..field })
}

struct Parser<'a, 'n> {
    rest: &'a str,
    names: Names<'n>,
}

impl Parser<'_, '_> {
    fn take(&mut self, token: &str) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn take_while(&mut self, belongs: impl Fn(char) -> bool) -> &str {
        let rest = self.rest.trim_start();
        self.rest = rest.trim_start_matches(belongs);
        &rest[..rest.len() - self.rest.len()]
    }

    fn expected(&self, what: &str) -> SpecError {
        let found = if self.rest.trim().is_empty() {
            "nothing".into()
        } else {
            format!("`{}`", String::from_iter(self.rest.trim().chars().take(20)))
        };
        SpecError::new(
            format!("expected {what}, but found {found}"),
            "write it as in `float in 0..100 (unit) = 40 -- description`, where only the type is required",
        )
    }

    fn json(&mut self, what: &str) -> Result<Json, SpecError> {
        let mut values = serde_json::Deserializer::from_str(self.rest).into_iter::<Json>();
        let value = values.next().and_then(Result::ok).ok_or_else(|| self.expected(what))?;
        self.rest = &self.rest[values.byte_offset()..];
        Ok(value)
    }

    fn alternatives(&mut self, depth: usize) -> Result<Type, SpecError> {
        let (mut all, mut choice) = (Vec::new(), Choice::default());
        loop {
            match self.with_suffixes(depth)? {
                Type::Choice(one) if one.name.is_none() => choice.values.extend(one.values.iter().cloned()),
                other => all.push(other),
            }
            if !self.take("|") {
                return Ok(Type::either(
                    (!choice.values.is_empty()).then(|| Type::Choice(choice.into())).into_iter().chain(all),
                ));
            }
        }
    }

    fn with_suffixes(&mut self, depth: usize) -> Result<Type, SpecError> {
        let too_deep = || SpecError::new("the type is nested too deeply", "make it simpler");
        let mut found = if depth < DEEPEST { self.atom(depth)? } else { return Err(too_deep()) };
        for _ in depth..DEEPEST {
            if self.take("?") {
                found = Type::either([found, Type::Unit]);
            } else if self.take("[") {
                let most = Some(self.take_while(|letter| letter.is_ascii_digit()))
                    .filter(|digits| !digits.is_empty())
                    .map(str::parse::<u32>);
                let most = most
                    .transpose()
                    .ok()
                    .filter(|_| self.take("]"))
                    .ok_or_else(|| self.expected("the most items and `]`"))?;
                found = Type::List(Arc::new(found), most.map(|most| most as usize));
            } else {
                return Ok(found);
            }
        }
        Err(too_deep())
    }

    fn atom(&mut self, depth: usize) -> Result<Type, SpecError> {
        if self.take("(") {
            let inner = self.alternatives(depth + 1)?;
            return if self.take(")") { Ok(inner) } else { Err(self.expected("`)`")) };
        }
        if self.rest.starts_with('"') {
            let value = self.json("a closing quote")?;
            return Ok(Type::Choice(
                Choice { name: None, values: Vec::from_iter(value.as_str().map(Into::into)) }.into(),
            ));
        }
        Ok(match &*self.take_while(|letter| letter.is_alphanumeric() || letter == '_').to_owned() {
            "" => return Err(self.expected("a type")),
            "bool" => Type::Bool,
            "int" => Type::Int(None),
            "float" => Type::Float(None),
            "text" => Type::Text,
            "any" => Type::Any,
            name => (self.names)(name)?,
        })
    }

    fn bounded(&mut self, numbers: &Type) -> Result<Type, SpecError> {
        let wrong = self.expected("a range such as `0..100`");
        let (low, rest) = self.rest.split_once("..").ok_or(wrong.clone())?;
        self.rest = rest.strip_prefix('=').unwrap_or(rest);
        let high =
            self.take_while(|letter| letter.is_alphanumeric() || "+-.".contains(letter)).parse::<f64>().ok();
        let (low, high) =
            low.trim().parse::<f64>().ok().zip(high).filter(|(low, high)| low <= high).ok_or(wrong)?;
        let bounded = with_bounds(numbers, Some([low, high]));
        if bounded == *numbers && *numbers != Type::Any {
            return Err(SpecError::new(
                format!("`{numbers}` is no number, and cannot have a range"),
                "remove the range",
            ));
        }
        Ok(bounded)
    }
}

fn with_bounds(numbers: &Type, bounds: Bounds) -> Type {
    match numbers {
        Type::Int(_) => Type::Int(bounds),
        Type::Float(_) => Type::Float(bounds),
        Type::List(item, most) => Type::List(with_bounds(item, bounds).into(), *most),
        Type::Either(all) => Type::either(all.iter().map(|each| with_bounds(each, bounds))),
        other => other.clone(),
    }
}
