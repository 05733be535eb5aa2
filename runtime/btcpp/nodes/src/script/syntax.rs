//! From a script's text to its statements.

use alloc::boxed::Box;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use arbitree_agent::Value;

/// Each operand may nest the expression one deeper, and evaluating it takes stack for that.
const MOST_OPERANDS: usize = 128;

/// From the loosest to the tightest. Each is looked for before those that it starts with.
const LEVELS: [&[&str]; 9] = [
    &[":=", "+=", "-=", "*=", "/=", "="],
    &["?"],
    &["||"],
    &["&&"],
    &["==", "!=", "<=", ">=", "<", ">"],
    &["|", "^"],
    &["&"],
    &["+", "-", ".."],
    &["*", "/"],
];
const ASSIGNMENT: usize = 0;
const CHOICE: usize = 1;
const COMPARISON: usize = 4;

pub(super) enum Expr<'a> {
    Literal(Value),
    Key(&'a str),
    Unary(char, Box<Self>),
    Binary(Box<Self>, &'static str, Box<Self>),
    /// `a < b < c` compares each pair.
    Comparison(Box<Self>, Vec<(&'static str, Self)>),
    Choice(Box<[Self; 3]>),
    Assignment(&'a str, &'static str, Box<Self>),
}

pub struct Script<'a> {
    pub(super) statements: Vec<Expr<'a>>,
    /// The keys that must be set for it to run, and those that it sets.
    pub reads: Vec<&'a str>,
    pub writes: Vec<&'a str>,
    rest: &'a str,
    operands: usize,
}

impl<'a> Script<'a> {
    /// An error says what was expected, and where.
    pub fn parse(code: &'a str) -> Result<Self, String> {
        let mut script =
            Self { statements: Vec::new(), reads: Vec::new(), writes: Vec::new(), rest: code, operands: 0 };
        while script.statements.is_empty() || !script.rest.trim_start().is_empty() {
            script.operands = 0;
            let statement = script.expression(ASSIGNMENT)?;
            script.statements.push(statement);
            while script.take(";") {}
        }
        Ok(script)
    }

    fn expected(&self, what: &str) -> String {
        match self.rest.trim() {
            "" => format!("{what} is missing at the end"),
            rest => format!("{what} is expected at `{rest:.20}`"),
        }
    }

    fn take(&mut self, symbol: &str) -> bool {
        self.rest.trim_start().strip_prefix(symbol).map(|rest| self.rest = rest).is_some()
    }

    fn require(&mut self, symbol: &str) -> Result<(), String> {
        if self.take(symbol) { Ok(()) } else { Err(self.expected(&format!("`{symbol}`"))) }
    }

    /// The next operator, if it is of a level that `wanted` allows.
    fn operator(&mut self, wanted: impl Fn(usize) -> bool) -> Option<(usize, &'static str)> {
        let all = LEVELS
            .iter()
            .enumerate()
            .flat_map(|(level, symbols)| symbols.iter().map(move |symbol| (level, *symbol)));
        let longest = all
            .filter(|(_, symbol)| self.rest.trim_start().starts_with(symbol))
            .max_by_key(|(_, symbol)| symbol.len());
        longest.filter(|&(level, symbol)| wanted(level) && self.take(symbol))
    }

    fn expression(&mut self, loosest: usize) -> Result<Expr<'a>, String> {
        let mut left = self.operand()?;
        while let Some((level, symbol)) = self.operator(|level| level >= loosest) {
            left = match (level, left) {
                (ASSIGNMENT, Expr::Key(key)) => {
                    self.reads.pop_if(|_| symbol == ":=");
                    self.writes.push(key);
                    return Ok(Expr::Assignment(key, symbol, self.expression(ASSIGNMENT)?.into()));
                }
                (ASSIGNMENT, _) => return Err(format!("only a key can stand before `{symbol}`")),
                (CHOICE, test) => {
                    let then = self.expression(ASSIGNMENT)?;
                    self.require(":")?;
                    return Ok(Expr::Choice([test, then, self.expression(CHOICE)?].into()));
                }
                (COMPARISON, first) => {
                    let mut others = Vec::from([(symbol, self.expression(level + 1)?)]);
                    while let Some((_, symbol)) = self.operator(|level| level == COMPARISON) {
                        others.push((symbol, self.expression(level + 1)?));
                    }
                    Expr::Comparison(first.into(), others)
                }
                (_, left) => Expr::Binary(left.into(), symbol, self.expression(level + 1)?.into()),
            };
        }
        Ok(left)
    }

    fn operand(&mut self) -> Result<Expr<'a>, String> {
        self.operands += 1;
        if self.operands > MOST_OPERANDS {
            return Err(format!("a statement is past the limit of {MOST_OPERANDS} operands"));
        }
        let text = self.rest.trim_start();
        let mut letters = text.chars();
        let first =
            letters.next().filter(|first| first.is_ascii_alphanumeric() || "_@-~!('\"".contains(*first));
        let first = first.ok_or_else(|| self.expected("a value"))?;
        if first.is_ascii_digit() {
            return self.number(text).map(Expr::Literal).ok_or_else(|| self.expected("a number"));
        }
        self.rest = letters.as_str();
        Ok(match first {
            '-' | '~' | '!' => Expr::Unary(first, self.operand()?.into()),
            '(' => (self.expression(ASSIGNMENT)?, self.require(")")?).0,
            // Versions before 4.9 take double quotes too.
            '\'' | '"' => {
                let (content, rest) = self.rest.split_once(first).ok_or("a text has no closing quote")?;
                self.rest = rest;
                Expr::Literal(content.into())
            }
            _ => {
                self.rest = self.rest.trim_start_matches(is_in_word);
                match &text[..text.len() - self.rest.len()] {
                    "true" => Expr::Literal(1.0.into()),
                    "false" => Expr::Literal(0.0.into()),
                    key => (self.reads.push(key), Expr::Key(key)).1,
                }
            }
        })
    }

    fn number(&mut self, text: &'a str) -> Option<Value> {
        let is_hex = text.get(..2).is_some_and(|start| start.eq_ignore_ascii_case("0x"));
        let belongs = |&(at, letter): &(usize, char)| match letter {
            '.' => !text[at..].starts_with(".."),
            '+' | '-' => !is_hex && text[..at].ends_with(['e', 'E']),
            _ => is_in_word(letter),
        };
        let (digits, rest) = text.split_at(text.char_indices().take_while(belongs).count());
        let value = match digits.parse::<i64>() {
            _ if is_hex => i64::from_str_radix(&digits[2..], 16).ok()?.into(),
            Ok(whole) => whole.into(),
            Err(_) => digits.parse::<f64>().ok().filter(|_| !digits.ends_with('.'))?.into(),
        };
        self.rest = rest;
        Some(value)
    }
}

fn is_in_word(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_script_lists_its_keys_or_says_what_is_wrong() {
        let script = Script::parse("a := b + 1; c += @d  e := 'x;y'").unwrap_or_else(|_| unreachable!());
        assert_eq!((&script.reads[..], &script.writes[..]), (&["b", "c", "@d"][..], &["a", "c", "e"][..]));
        for (code, said) in [
            ("", "a value is missing at the end"),
            ("a := \"b'", "a text has no closing quote"),
            ("(1 + 2", "`)` is missing at the end"),
            ("1 := 2", "only a key can stand before `:=`"),
            ("a := 1.", "a number is expected at `1.`"),
            (&"(".repeat(100_000), "a statement is past the limit of 128 operands"),
        ] {
            assert_eq!(Script::parse(code).err().as_deref(), Some(said));
        }
    }
}
