//! Printing the intermediate form as Rust and as C.

mod c;
mod c_data;
mod rust;
mod rust_data;

pub(crate) use c::{CPrinter, string as c_string};
pub(crate) use c_data::member_of as c_member_of;
pub(crate) use rust::RustPrinter;

use arbitree_ir::{Expr, Operator};

/// Lines of code that indent themselves.
#[derive(Clone, Default)]
struct Lines {
    text: String,
    depth: usize,
}

impl Lines {
    fn line(&mut self, line: &str) {
        self.text.extend(std::iter::repeat_n("    ", if line.is_empty() { 0 } else { self.depth }));
        self.text.extend([line, "\n"]);
    }

    fn open(&mut self, head: &str) {
        self.line(&format!("{head} {{"));
        self.depth += 1;
    }

    /// Closes a block and opens the next, as for `else`.
    fn reopen(&mut self, head: &str) {
        self.depth -= 1;
        self.open(&format!("}} {head}"));
    }

    fn close(&mut self) {
        self.depth -= 1;
        self.line("}");
    }
}

/// How tightly an expression binds, as far as Rust and C agree.
fn precedence(expr: &Expr) -> u8 {
    match expr {
        Expr::All(_) | Expr::Any(_) | Expr::Binary(Operator::Or, ..) => 0,
        Expr::Binary(operator, ..) if operator.compares() => 1,
        Expr::Binary(Operator::Times | Operator::Over | Operator::Remainder, ..) => 3,
        Expr::Binary(..) => 2,
        _ => 4,
    }
}

/// `text` as the operand of a cast or a sign.
fn tightly(expr: &Expr, text: String) -> String {
    if precedence(expr) < 4 || text.starts_with('-') { format!("({text})") } else { text }
}

fn float(bits: u64, is_32_bit: bool) -> String {
    let number = f64::from_bits(bits);
    if is_32_bit { format!("{:?}", number as f32) } else { format!("{number:?}") }
}

/// Prints the operators, which are the same in both languages. `None` for any other expression.
fn operation(expr: &Expr, print: impl Fn(&Expr) -> String) -> Option<String> {
    let operand = |operand: &Expr, least: u8| {
        if precedence(operand) < least { format!("({})", print(operand)) } else { print(operand) }
    };
    let joined = |flags: &[Expr], operator: &str| {
        Vec::from_iter(flags.iter().map(|flag| operand(flag, 1))).join(operator)
    };
    Some(match expr {
        Expr::Not(flag) => format!("!{}", operand(flag, 4)),
        Expr::All(flags) => joined(flags, " && "),
        Expr::Any(flags) => joined(flags, " || "),
        Expr::Binary(operator, left, right) => {
            let own = precedence(expr);
            format!("{} {} {}", operand(left, own.max(2)), operator.symbol(), operand(right, own + 1))
        }
        _ => return None,
    })
}

/// The items of an array, on one line if they are few, and else several to a line.
pub(crate) fn items<T: ToString>(items: impl IntoIterator<Item = T>, depth: usize) -> String {
    let items = Vec::from_iter(items.into_iter().map(|item| item.to_string()));
    if items.iter().map(|item| item.len() + 2).sum::<usize>() <= 60 {
        return items.join(", ");
    }
    let (indent, mut text, mut width) = ("    ".repeat(depth), String::new(), usize::MAX / 2);
    for item in items {
        if width + item.len() > 100 {
            text.extend(["\n", &indent, "   "]);
            width = 0;
        }
        width += item.len() + 2;
        text.extend([" ", &item, ","]);
    }
    text + "\n" + &indent
}
