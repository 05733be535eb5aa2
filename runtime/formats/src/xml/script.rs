//! From BehaviorTree.CPP's scripting language to Rhai, over the helpers in `btcpp.rhai`.

use winnow::ascii::{digit1, hex_digit1, multispace0};
use winnow::combinator::{alt, delimited, fail, not, opt, preceded, repeat, separated, terminated};
use winnow::prelude::*;
use winnow::token::{one_of, take_till, take_while};

use crate::forester::name;

pub(super) const HELPERS: (&str, &str) = ("btcpp.rhai", include_str!("scripts/btcpp.rhai"));
pub(super) const IMPORT: &str = "import \"btcpp\" as bt;";

/// Rhai limits how deep an expression may be, and each operator adds to that.
const MOST_OPERATORS: usize = 40;
/// From the loosest to the tightest.
const LEVELS: [&[&str]; 8] = [
    &["||"],
    &["&&"],
    &["==", "!=", "<=", ">=", "<", ">"],
    &["|", "^"],
    &["&"],
    &["+", "-"],
    &["*", "/"],
    &[".."],
];

/// Statements whose last one gives the value, or `None` if there is anything in it that does not translate.
pub(super) fn to_rhai(code: &str) -> Option<String> {
    let is_plain = |statement: &str| {
        statement.matches(|letter| "(?!~+-*/&|^<>=".contains(letter)).count() <= MOST_OPERATORS
    };
    let mut statements = terminated(separated(1.., statement, symbol(";")), (opt(symbol(";")), multispace0));
    code.split(';')
        .all(is_plain)
        .then(|| statements.parse(code).ok())
        .flatten()
        .map(|all: Vec<String>| all.join("; "))
}

/// As [`to_rhai`], but true or false, and only if it changes nothing.
pub(super) fn to_test(code: &str) -> Option<String> {
    to_rhai(code).filter(|rhai| !rhai.contains("bt::set(")).map(|rhai| format!("bt::truth({{ {rhai} }})"))
}

fn symbol<'a>(text: &'static str) -> impl Parser<&'a str, &'a str, winnow::error::ContextError> {
    preceded(multispace0, text)
}

fn quoted(text: &str) -> String {
    serde_json::json!(text).to_string()
}

fn statement(input: &mut &str) -> winnow::Result<String> {
    let assignment = preceded(multispace0, alt((":=", "+=", "-=", "*=", "/=", terminated("=", not("=")))));
    let target = opt((preceded(multispace0, name), assignment)).parse_next(input)?;
    let value = choice(input)?;
    Ok(match target.map(|(key, operator)| (quoted(key), operator)) {
        None => value,
        Some((key, ":=" | "=")) => format!("bt::set(ctx, {key}, {value})"),
        Some((key, operator)) => format!(
            "bt::set(ctx, {key}, {})",
            combine(&format!("bt::get(ctx, {key})"), &operator[..1], &value)
        ),
    })
}

fn choice(input: &mut &str) -> winnow::Result<String> {
    let test = binary(input, 0)?;
    let branches = opt((preceded(symbol("?"), choice), preceded(symbol(":"), choice))).parse_next(input)?;
    Ok(branches.map_or(test.clone(), |(then, otherwise)| {
        format!("(if bt::truth({test}) {{ {then} }} else {{ {otherwise} }})")
    }))
}

fn combine(left: &str, operator: &str, right: &str) -> String {
    match operator {
        "||" | "&&" => format!("(bt::truth({left}) {operator} bt::truth({right}))"),
        "|" | "^" | "&" => format!("(bt::number({left}).to_int() {operator} bt::number({right}).to_int())"),
        "+" => format!("bt::add({left}, {right})"),
        "-" | "*" | "/" => format!("(bt::number({left}) {operator} bt::number({right}))"),
        ".." => format!("(({left}).to_string() + ({right}).to_string())"),
        _ => format!("(bt::order({left}, {right}) {operator} 0)"),
    }
}

fn binary(input: &mut &str, level: usize) -> winnow::Result<String> {
    let Some(operators) = LEVELS.get(level) else { return unary(input) };
    let (mut left, mut count) = (binary(input, level + 1)?, 0);
    let is_next = |rest: &str, operator: &str| {
        rest.strip_prefix(operator).is_some_and(|after| !after.starts_with(['&', '|']))
    };
    while let Some(operator) = operators.iter().find(|operator| is_next(input.trim_start(), operator)) {
        count += 1;
        // `a < b < c` compares each pair there.
        if operators.contains(&"==") && count > 1 {
            return fail.parse_next(input);
        }
        symbol(operator).parse_next(input)?;
        left = combine(&left, operator, &binary(input, level + 1)?);
    }
    Ok(left)
}

fn unary(input: &mut &str) -> winnow::Result<String> {
    let text = |quote: char| {
        delimited(quote, take_till(0.., move |letter: char| letter == quote || letter == ';'), quote)
            .map(quoted)
    };
    let digits =
        (digit1, opt(('.', digit1)), opt((one_of(['e', 'E']), opt(one_of(['+', '-'])), digit1))).take();
    let variable = |word: &str| {
        if ["true", "false"].contains(&word) {
            word.into()
        } else {
            format!("bt::get(ctx, {})", quoted(word))
        }
    };
    let signs: Vec<char> = repeat(0.., preceded(multispace0, one_of(['!', '-', '~']))).parse_next(input)?;
    let atom = alt((
        delimited('(', choice, symbol(")")),
        text('\''),
        text('"'),
        preceded("0x", hex_digit1)
            .verify_map(|digits| i64::from_str_radix(digits, 16).ok().map(|number| number.to_string())),
        digits.verify_map(|digits: &str| {
            serde_json::from_str::<serde_json::Number>(digits)
                .ok()
                .map(|number| arbitree_graph::to_value(&number.into()).to_string())
        }),
        name.map(variable),
    ));
    let value =
        delimited(multispace0, atom, not(take_while(1.., char::is_alphanumeric))).parse_next(input)?;
    Ok(signs.into_iter().rev().fold(value, |value, sign| match sign {
        '!' => format!("!bt::truth({value})"),
        '-' => format!("(0.0 - bt::number({value}))"),
        _ => format!("(-1 ^ bt::number({value}).to_int())"),
    }))
}
