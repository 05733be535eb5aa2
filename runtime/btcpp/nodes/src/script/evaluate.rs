//! The values of expressions. Arithmetic and truth give decimals, and both sides of `&&` are evaluated.

use alloc::format;
use alloc::string::{String, ToString};
use core::cmp::Ordering;

use arbitree_agent::{Context, Value};

use super::syntax::Expr;
use crate::values::{TOLERANCE, to_bool, to_number, to_text};

/// Doubling a text in a loop must not use up the memory.
const LONGEST_TEXT: usize = 1 << 20;

type Evaluated = Result<Value, String>;

fn truth(holds: bool) -> Value {
    f64::from(holds).into()
}

/// Arithmetic takes no text.
fn number(value: &Value) -> Option<f64> {
    to_number(value).filter(|_| value.as_str().is_none())
}

/// Text counts as a number where it is compared with one, or assigned to one.
fn number_or_text(value: &Value) -> Result<f64, String> {
    to_number(value)
        .or(to_bool(value).map(f64::from))
        .ok_or_else(|| format!("{} is no number", value.brief(40)))
}

fn read(key: &str, ctx: &Context) -> Evaluated {
    Some(ctx.entry(&ctx.key_named(key)).0.clone())
        .filter(|value| !value.is_unit())
        .ok_or_else(|| format!("the key `{key}` is not set"))
}

pub(super) fn value(expr: &Expr<'_>, ctx: &mut Context) -> Evaluated {
    match expr {
        Expr::Literal(literal) => Ok(literal.clone()),
        Expr::Key(key) => read(key, ctx),
        Expr::Unary(sign, operand) => {
            let operand = number(&value(operand, ctx)?).ok_or_else(|| format!("`{sign}` takes a number"))?;
            Ok(match sign {
                '-' => (-operand).into(),
                '~' => (!(operand as i64) as f64).into(),
                _ => truth(operand == 0.0),
            })
        }
        Expr::Binary(left, symbol, right) => combine(&value(left, ctx)?, symbol, &value(right, ctx)?),
        Expr::Comparison(first, others) => {
            let mut left = value(first, ctx)?;
            for (symbol, right) in others {
                let right = value(right, ctx)?;
                if !compare(&core::mem::replace(&mut left, right.clone()), symbol, &right)? {
                    return Ok(truth(false));
                }
            }
            Ok(truth(true))
        }
        Expr::Choice(parts) => {
            let test = value(&parts[0], ctx)?;
            let holds = test
                .as_str()
                .map_or_else(|| number_or_text(&test).map(|test| test != 0.0), |text| Ok(!text.is_empty()))?;
            value(&parts[if holds { 1 } else { 2 }], ctx)
        }
        Expr::Assignment(key, symbol, right) => {
            let right = value(right, ctx)?;
            let new = if *symbol == ":=" || *symbol == "=" {
                right
            } else {
                combine(&read(key, ctx)?, &symbol[..1], &right)?
            };
            let new = match read(key, ctx) {
                Ok(old) => fitted(new, &old).map_err(|cause| format!("`{key}` cannot take that: {cause}"))?,
                Err(_) if *symbol == ":=" => new,
                Err(unset) => return Err(unset + "; `:=` makes a key"),
            };
            ctx.set_entry(&ctx.key_named(key), new.clone()).map_err(|error| error.message().to_string())?;
            Ok(new)
        }
    }
}

/// A key keeps the type that it has.
fn fitted(new: Value, old: &Value) -> Evaluated {
    let refuse = || format!("it holds {}, and {} is none", old.type_name(), new.brief(40));
    match (old, &new) {
        (Value::Int(_) | Value::Float(_), Value::Text(_)) | (Value::Float(_), _) => {
            number_or_text(&new).map(Value::from)
        }
        (Value::Int(_), _) => new.as_int().map(Value::from).ok_or_else(refuse),
        (Value::Bool(_), _) => to_bool(&new).map(Value::from).ok_or_else(refuse),
        (Value::Text(_), Value::Text(_)) | (Value::List(_) | Value::Map(_) | Value::Unit, _) => Ok(new),
        (Value::Text(_), _) => Err(refuse()),
    }
}

fn combine(left: &Value, symbol: &str, right: &Value) -> Evaluated {
    let refuse = || format!("`{symbol}` cannot take {} and {}", left.brief(40), right.brief(40));
    let texts = [left, right].iter().filter(|side| side.as_str().is_some()).count();
    if (symbol == ".." && texts > 0) || (symbol == "+" && texts == 2) {
        let joined =
            to_text(left).zip(to_text(right)).map(|(left, right)| left + &right).ok_or_else(refuse)?;
        return if joined.len() > LONGEST_TEXT {
            Err("a text is past the limit of 1 MiB".into())
        } else {
            Ok(joined.into())
        };
    }
    let (a, b) = number(left).zip(number(right)).ok_or_else(refuse)?;
    let bits = |combine: fn(i64, i64) -> i64| {
        let whole = Value::from(a).as_int().zip(Value::from(b).as_int());
        whole.map(|(a, b)| combine(a, b) as f64).ok_or_else(refuse)
    };
    Ok(Value::from(match symbol {
        "+" => a + b,
        "-" => a - b,
        "*" => a * b,
        "/" => a / b,
        "&" => bits(|a, b| a & b)?,
        "|" => bits(|a, b| a | b)?,
        "^" => bits(|a, b| a ^ b)?,
        "&&" => f64::from(a != 0.0 && b != 0.0),
        "||" => f64::from(a != 0.0 || b != 0.0),
        _ => return Err(refuse()),
    }))
}

/// Only `==` and `!=` have a tolerance.
fn compare(left: &Value, symbol: &str, right: &Value) -> Result<bool, String> {
    let (order, is_same) = match left.as_str().zip(right.as_str()) {
        Some((left, right)) => (Some(left.cmp(right)), left == right),
        None => {
            let (left, right) = (number_or_text(left)?, number_or_text(right)?);
            (left.partial_cmp(&right), (left - right).abs() <= TOLERANCE)
        }
    };
    Ok(match symbol {
        "==" => is_same,
        "!=" => !is_same,
        "<" => order.is_none_or(Ordering::is_lt),
        ">" => order.is_none_or(Ordering::is_gt),
        "<=" => order.is_none_or(Ordering::is_le),
        _ => order.is_none_or(Ordering::is_ge),
    })
}
