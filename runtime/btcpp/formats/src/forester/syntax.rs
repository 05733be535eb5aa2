//! The syntax of Forester's `.tree` files.

use winnow::ascii::{digit0, digit1, hex_digit1, multispace1};
use winnow::combinator::{
    alt, cut_err, delimited, eof, fail, not, opt, preceded, repeat, repeat_till, separated, terminated,
};
use winnow::error::{ContextError, ErrMode, ParserError, StrContext};
use winnow::prelude::*;
use winnow::token::{any, none_of, one_of, take_till, take_until, take_while};

use arbitree_graph::{Json, Kind};

const DEEPEST: usize = 100;

pub(super) const FLOWS: [(&str, Kind); 6] = [
    ("sequence", Kind::Sequence),
    ("m_sequence", Kind::SequenceWithMemory),
    ("r_sequence", Kind::ReactiveSequence),
    ("fallback", Kind::Fallback),
    ("r_fallback", Kind::ReactiveFallback),
    ("parallel", Kind::ParallelAll),
];

/// Each with the name of its parameter, if it has one.
pub(super) const DECORATORS: [(&str, Kind, &[&str]); 7] = [
    ("inverter", Kind::Inverter, &[]),
    ("force_success", Kind::ForceSuccess, &[]),
    ("force_fail", Kind::ForceFailure, &[]),
    ("repeat", Kind::Repeat, &["count"]),
    ("retry", Kind::Retry, &["attempt"]),
    ("timeout", Kind::Timeout, &["limit"]),
    ("delay", Kind::Delay, &["wait"]),
];

/// A place, as the number of bytes from there to the end of the file.
pub(super) type FromEnd = usize;

pub(super) enum Item {
    /// With the names to take and what they are called here; all, if there are none.
    Import(String, Vec<(String, Option<String>)>, FromEnd),
    Definition(Definition),
}

pub(super) struct Definition {
    /// `root`, `impl`, `cond`, or that of a flow.
    pub(super) keyword: String,
    pub(super) name: String,
    /// With their types.
    pub(super) parameters: Vec<(String, String)>,
    pub(super) body: Vec<Call>,
    pub(super) at: FromEnd,
}

pub(super) struct Call {
    /// A definition, a parameter, or the keyword of a lambda or decorator.
    pub(super) name: String,
    /// `None` for `name(..)`, which runs a parameter.
    pub(super) arguments: Option<Vec<Argument>>,
    pub(super) body: Vec<Call>,
    pub(super) at: FromEnd,
}

pub(super) type Argument = (Option<String>, Term);

pub(super) enum Term {
    Plain(Json),
    /// A parameter, or else a key of the blackboard.
    Name(String),
    List(Vec<Term>),
    Map(Vec<(String, Term)>),
    Tree(Call),
}

type Parsed<T> = ModalResult<T>;

/// An error is a place, and what was expected there.
pub(super) fn parse(text: &str) -> Result<Vec<Item>, (FromEnd, String)> {
    let items = repeat_till(
        0..,
        expect("`import`, `root`, `impl`, `cond`, or a flow such as `sequence`", alt((import, definition))),
        (gap, eof),
    );
    items.map(|(items, _)| items).parse(text).map_err(|error| {
        let expected = error
            .inner()
            .context()
            .find_map(|context| if let StrContext::Label(label) = context { Some(*label) } else { None });
        (text.len() - error.offset(), expected.unwrap_or("something else").into())
    })
}

fn name<'a, E: ParserError<&'a str>>(input: &mut &'a str) -> Result<&'a str, E> {
    (
        one_of(|first: char| first.is_alphabetic() || first == '_'),
        take_while(0.., |letter: char| letter.is_alphanumeric() || letter == '_'),
    )
        .take()
        .parse_next(input)
}

fn gap(input: &mut &str) -> Parsed<()> {
    repeat(
        0..,
        alt((
            multispace1.void(),
            ("//", take_till(0.., '\n')).void(),
            ("/*", take_until(0.., "*/"), "*/").void(),
        )),
    )
    .parse_next(input)
}

fn symbol<'a>(text: &'static str) -> impl Parser<&'a str, &'a str, ErrMode<ContextError>> {
    preceded(gap, text)
}

fn word(input: &mut &str) -> Parsed<String> {
    preceded(gap, name).map(String::from).parse_next(input)
}

fn expect<'a, T>(
    what: &'static str,
    mut parser: impl Parser<&'a str, T, ErrMode<ContextError>>,
) -> impl Parser<&'a str, T, ErrMode<ContextError>> {
    move |input: &mut &'a str| {
        gap(input)?;
        alt((parser.by_ref(), cut_err(fail.context(StrContext::Label(what))))).parse_next(input)
    }
}

/// Items with commas between them, and perhaps one behind them.
fn list<'a, T>(
    open: &'static str,
    item: impl Parser<&'a str, T, ErrMode<ContextError>>,
    close: &'static str,
) -> impl Parser<&'a str, Vec<T>, ErrMode<ContextError>> {
    delimited(
        symbol(open),
        terminated(separated(0.., item, symbol(",")), opt(symbol(","))),
        expect("a comma or the closing bracket", close),
    )
}

fn string(input: &mut &str) -> Parsed<String> {
    let escaped = preceded('\\', any).map(|letter| {
        [('n', '\n'), ('t', '\t'), ('r', '\r')]
            .into_iter()
            .find(|pair| pair.0 == letter)
            .map_or(letter, |pair| pair.1)
    });
    delimited(
        symbol("\""),
        repeat(0.., alt((escaped, none_of(['"', '\\'])))),
        expect("a closing quote", "\""),
    )
    .parse_next(input)
}

fn import(input: &mut &str) -> Parsed<Item> {
    word.verify(|word: &String| word == "import").parse_next(input)?;
    let at = input.len();
    let names = list("{", (word, opt(preceded(symbol("=>"), expect("a name", word)))), "}");
    let (path, names, _) =
        (expect("a path in quotes", string), opt(names), opt(symbol(";"))).parse_next(input)?;
    Ok(Item::Import(path, names.unwrap_or_default(), at))
}

fn definition(input: &mut &str) -> Parsed<Item> {
    let keyword = word
        .verify(|word: &String| {
            ["root", "impl", "cond"].contains(&word.as_str()) || FLOWS.iter().any(|flow| flow.0 == word)
        })
        .parse_next(input)?;
    let (at, name) = (input.len(), expect("a name", word).parse_next(input)?);
    let parameter = (word, preceded(expect("`:` and a type", ":"), expect("a type", word)));
    let parameters = opt(list("(", parameter, ")")).parse_next(input)?.unwrap_or_default();
    let body = match keyword.as_str() {
        "impl" | "cond" => opt(alt((symbol(";").void(), (symbol("{"), expect("`}`", "}")).void())))
            .map(|_| Vec::new())
            .parse_next(input)?,
        _ => calls(input, 0)?,
    };
    Ok(Item::Definition(Definition { keyword, name, parameters, body, at }))
}

/// Some in braces, or one without.
fn calls(input: &mut &str, depth: usize) -> Parsed<Vec<Call>> {
    let one = move |input: &mut &str| call(input, depth + 1);
    expect(
        "a call, or calls in braces",
        alt((delimited("{", repeat(0.., one), expect("a call or `}`", "}")), one.map(|call| vec![call]))),
    )
    .parse_next(input)
}

fn within_depth(input: &mut &str, depth: usize) -> Parsed<()> {
    if depth > DEEPEST {
        expect("no more than 100 levels of nesting", fail).parse_next(input)
    } else {
        Ok(())
    }
}

fn call(input: &mut &str, depth: usize) -> Parsed<Call> {
    within_depth(input, depth)?;
    let (name, at) = (word(input)?, input.len());
    let argument = (opt(terminated(word, symbol("="))), move |input: &mut &str| term(input, depth + 1));
    let mut given =
        alt(((symbol("("), symbol(".."), symbol(")")).map(|_| None), list("(", argument, ")").map(Some)));
    if FLOWS.iter().any(|flow| flow.0 == name) || DECORATORS.iter().any(|decorator| decorator.0 == name) {
        let arguments = Some(opt(given).parse_next(input)?.flatten().unwrap_or_default());
        return Ok(Call { name, arguments, body: calls(input, depth)?, at });
    }
    Ok(Call { name, arguments: given.parse_next(input)?, body: Vec::new(), at })
}

fn number(input: &mut &str) -> Parsed<Json> {
    let based = |prefix: &'static str, base: u32| {
        preceded(prefix, hex_digit1)
            .verify_map(move |digits| i64::from_str_radix(digits, base).ok().map(Json::from))
    };
    let decimal = (
        opt(one_of(['+', '-'])),
        alt(((digit1, opt(('.', digit0))).void(), ('.', digit1).void())),
        opt((one_of(['e', 'E']), opt(one_of(['+', '-'])), digit1)),
    )
        .take();
    let value = |text: &str| {
        text.parse::<i64>().map(Json::from).ok().or(text
            .parse::<f64>()
            .ok()
            .filter(|number| number.is_finite())
            .map(Json::from))
    };
    preceded(gap, alt((based("0x", 16), based("0b", 2), decimal.verify_map(value)))).parse_next(input)
}

fn term(input: &mut &str, depth: usize) -> Parsed<Term> {
    within_depth(input, depth)?;
    let inner = move |input: &mut &str| term(input, depth + 1);
    alt((
        number.map(Term::Plain),
        string.map(|text| Term::Plain(text.into())),
        list("[", inner, "]").map(Term::List),
        list("{", (string, preceded(expect("`:`", ":"), expect("a value", inner))), "}").map(Term::Map),
        // A parameter may have a keyword's name, such as `delay`.
        preceded(not((word, gap, one_of([',', ')', ']', '}']))), move |input: &mut &str| call(input, depth))
            .map(Term::Tree),
        word.map(|word| word.parse::<bool>().map_or(Term::Name(word), |flag| Term::Plain(flag.into()))),
    ))
    .parse_next(input)
}
