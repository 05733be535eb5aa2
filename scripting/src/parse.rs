//! From a script's text to the syntax tree that runs.

use rhai::{
    AST, ASTNode, Engine, Expr, OptimizationLevel, ParseError, ParseErrorType, Position, Stmt, Token,
};

use crate::closures::LOCKED;
use crate::compare::Comparison;
use crate::locks::{Lock, self_locking_calls};
use crate::{analysis, syntax};

/// How many steps a walk of the tree may take beyond one for each byte of the script.
const MOST_REPEATED_STEPS: usize = 5_000_000;

pub(crate) fn configure(engine: &mut Engine) {
    // Curried values escape the size limits, and can double with each step.
    engine.set_max_expr_depths(128, 128).disable_symbol("eval").disable_symbol("curry");
    // The optimizer changes what scripts mean: it drops type errors, skips arms of a `switch`, and makes `() ?? ()` false.
    engine.set_optimization_level(OptimizationLevel::None);
    for comparison in Comparison::ALL {
        let precedence = token_of(comparison).precedence().map_or(0, |precedence| precedence.get());
        // This only refuses Rhai's own keywords and a precedence of 0.
        let _ = engine.register_custom_operator(comparison.function(), precedence);
    }
    // Rhai marks its unstable functions as deprecated.
    #[allow(deprecated)]
    engine.on_parse_token(|token, _, _| {
        let comparison = Comparison::ALL.into_iter().find(|&comparison| token_of(comparison) == token);
        comparison.map_or(token, |comparison| Token::Custom(Box::new(comparison.function().into())))
    });
}

fn token_of(comparison: Comparison) -> Token {
    match comparison {
        Comparison::Equal => Token::EqualsTo,
        Comparison::NotEqual => Token::NotEqualsTo,
        Comparison::Less => Token::LessThan,
        Comparison::LessOrEqual => Token::LessThanEqualsTo,
        Comparison::Greater => Token::GreaterThan,
        Comparison::GreaterOrEqual => Token::GreaterThanEqualsTo,
    }
}

/// A syntax error's message, with the operators as the script has them.
pub(crate) fn describe(error: &ParseError) -> String {
    let restore =
        |message: String, comparison: Comparison| message.replace(comparison.function(), comparison.symbol());
    Comparison::ALL.into_iter().fold(error.err_type().to_string(), restore)
}

pub(crate) fn as_written(engine: &Engine, text: &str) -> Result<AST, ParseError> {
    let written = engine.compile(text)?;
    if analysis::can_be_walked(&written, text.len() + MOST_REPEATED_STEPS) {
        Ok(written)
    } else {
        Err(ParseError(Box::new(ParseErrorType::ExprTooDeep), Position::START))
    }
}

/// The tree as it is written, for analysis, and the tree to run.
pub(crate) fn parse(engine: &Engine, text: &str) -> Result<(AST, AST), ParseError> {
    let written = as_written(engine, text)?;
    let runnable = match &capturing_closures(&written)[..] {
        [] => written.clone(),
        closures => engine.compile(with_marks(text, closures, &self_locking_calls(&written)))?,
    };
    Ok((written, runnable))
}

/// The line and column of each closure that captures variables, in order.
fn capturing_closures(ast: &AST) -> Vec<(usize, usize)> {
    let mut found: Vec<Position> = Vec::new();
    analysis::visit_all(ast, |path| {
        if let Some(ASTNode::Expr(Expr::Stmt(block))) = path.last()
            && matches!(block.statements(), [Stmt::Share(_), _])
        {
            found.push(block.position());
        }
    });
    let mut places = Vec::from_iter(found.into_iter().filter_map(|at| at.line().zip(at.position())));
    places.sort_unstable();
    places
}

/// Puts the `!` of [`crate::closures`] before each closure, and keeps each variable from waiting for its own
/// lock. Rhai has no way to change a function's tree.
fn with_marks(text: &str, closures: &[(usize, usize)], locked: &[(syntax::Position, Lock)]) -> String {
    let (mut marked, mut copy_ends_at) = (String::new(), None);
    for (line, letters) in (1..).zip(text.split_inclusive('\n')) {
        for (column, letter) in (1..).zip(letters.chars()) {
            if letter == '|' && closures.binary_search(&(line, column)).is_ok() {
                marked.push('!');
            }
            if copy_ends_at.take_if(|end| *end == column).is_some() {
                marked += "][0]";
            }
            let at = syntax::Position(line as u32, column as u32);
            match locked.binary_search_by_key(&at, |it| it.0).map(|place| &locked[place].1) {
                Ok(Lock::Variable(name)) => marked += &format!("{LOCKED}(\"{name}\")."),
                // `[ctx][0]` is a copy, which no closure has captured.
                Ok(Lock::Needless(letters)) => {
                    marked.push('[');
                    copy_ends_at = Some(column + letters);
                }
                Err(_) => {}
            }
            marked.push(letter);
        }
    }
    marked
}

/// The line and the cause of a file's syntax error, if it has one.
pub fn syntax_error(text: &str) -> Option<(Option<usize>, String)> {
    let parse = || as_written(crate::engines::SHARED.get(&[]), text).err();
    let error =
        crate::budget::within(crate::budget::LEAF_OPERATIONS, arbitree_agent::Deadline::Applies, parse)?;
    Some((error.position().line(), describe(&error)))
}
