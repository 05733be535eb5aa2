//! Rhai's errors in the user's terms, with file and line.

use alloc::boxed::Box;
use alloc::format;
use alloc::string::{String, ToString};

use arbitree_agent::{ErrorKind, LeafError, Text};
use rhai::{Dynamic, EvalAltResult, Position};

use crate::budget::Spent;
use crate::convert::to_value;

pub(crate) type ScriptResult<T> = Result<T, Box<EvalAltResult>>;

const LONGEST_MESSAGE: usize = 500;

/// Passes an error of Arbitree's through Rhai. A script can catch one that is thrown, and sees its message.
pub(crate) fn raise(error: LeafError) -> Box<EvalAltResult> {
    match error.kind() {
        ErrorKind::Thrown => error.message().into(),
        _ => EvalAltResult::ErrorTerminated(Dynamic::from(error), Position::NONE).into(),
    }
}

pub(crate) fn out_of_time() -> LeafError {
    LeafError::new("the call ran out of time or memory").of_kind(ErrorKind::Deadline)
}

pub(crate) fn line(position: Position) -> Option<u32> {
    position.line().map(|line| line as u32)
}

/// `error` arose in a call into `file`, perhaps deep inside an import.
pub(crate) fn explain(mut error: EvalAltResult, file: &Text, fallback_line: Option<u32>) -> LeafError {
    let (mut file, mut at) = (file.clone(), fallback_line);
    loop {
        at = line(error.take_position()).or(at);
        match error {
            EvalAltResult::ErrorInFunctionCall(_, source, inner, _) => {
                if !source.is_empty() && !inner.position().is_none() {
                    file = source.into();
                }
                error = *inner;
            }
            EvalAltResult::ErrorInModule(_, inner, _) => error = *inner,
            cause => return describe(cause).at(file, at),
        }
    }
}

fn describe(error: EvalAltResult) -> LeafError {
    let over_budget = |message: String| LeafError::new(message).of_kind(ErrorKind::OverBudget);
    match error {
        EvalAltResult::ErrorTerminated(token, _) => match token.clone().try_cast::<Spent>() {
            Some(Spent::Operations(most)) => over_budget(format!(
                "the call used up its budget of {most} operations; is there an endless loop?"
            )),
            Some(Spent::TimeOrMemory) => out_of_time(),
            None => token.try_cast::<LeafError>().unwrap_or_else(|| LeafError::new("the call was stopped")),
        },
        EvalAltResult::ErrorStackOverflow(_) => {
            over_budget("calls are nested too deeply; is there an endless recursion?".into())
        }
        EvalAltResult::ErrorDataTooLarge(what, _) => {
            over_budget(format!("{} is past the memory limit", what.to_lowercase()))
        }
        EvalAltResult::ErrorTooManyVariables(_) | EvalAltResult::ErrorTooManyModules(_) => {
            over_budget(error.to_string())
        }
        EvalAltResult::ErrorRuntime(thrown, _) => LeafError::new(match to_value(&thrown) {
            Ok(value) => {
                value.as_str().map_or_else(|| format!("threw {}", value.brief(LONGEST_MESSAGE)), shortened)
            }
            Err(unfit) => format!("threw a value that {unfit}"),
        }),
        other => LeafError::new(shortened(&other.to_string())),
    }
}

fn shortened(text: &str) -> String {
    text.chars().take(LONGEST_MESSAGE).collect()
}
