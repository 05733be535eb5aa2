//! What could be typed at a place in a script. A name that nothing has is put there, and the type check
//! says what it would have accepted.

use arbitree_agent::script::{Code, ScriptFiles};
use arbitree_agent::typing::{Candidate, Checkable, Setting};
use arbitree_agent::{Deadline, LeafError, Text, guarded};
use rhai::{Engine, ParseErrorType};

use crate::compile::Units;
use crate::typing::CURSOR;
use crate::{budget, engines};

const MOST_CLOSERS: usize = 24;

/// What could be typed at the byte `cursor` of `text`, which stands in for the file `path`.
pub fn complete(
    path: &str,
    text: &str,
    cursor: usize,
    setting: &Setting<'_>,
    files: &mut dyn ScriptFiles,
) -> Vec<Candidate> {
    let is_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    let Some((before, after)) = text.split_at_checked(cursor) else { return Vec::new() };
    let (start, after) = (before.trim_end_matches(is_word), after.trim_start_matches(is_word));
    let (typed, is_string) = (before[start.len()..].to_lowercase(), start.ends_with('"'));
    let end = if is_string {
        "\""
    } else if start.ends_with("::") && !start.ends_with("Status::") {
        "()"
    } else if start.ends_with(['.', ':']) {
        ""
    } else {
        return Vec::new();
    };
    let (engine, marked) = (engines::SHARED.get(&[]), format!("{start}{CURSOR}{end}"));
    // The key of `set` needs a value after it.
    let cut = if start.ends_with("set(\"") { format!("{marked}, 0") } else { marked.clone() };
    let whole = marked + after.strip_prefix(end).unwrap_or(after);
    let parsable = || Ok(if engine.compile(&whole).is_ok() { Some(whole) } else { closed(engine, cut) });
    let Ok(Some(text)) = budget::within(0, Deadline::Applies, || guarded(parsable)) else {
        return Vec::new();
    };
    let mut load = |ignores_imports| {
        let mut files = WithText { text: text.as_str().into(), others: files, ignores_imports };
        Units::load(engine, Code::File(path), "", &mut files).and_then(|units| units.program())
    };
    // A module may be missing or broken while its user is written.
    let Ok(program) = load(false).or_else(|_| load(true)) else { return Vec::new() };
    let finding = crate::typing::Source(program.into())
        .check(setting)
        .findings
        .into_iter()
        .find(|finding| &*finding.subject == CURSOR);
    let mut candidates = finding.map(|finding| finding.candidates).unwrap_or_default();
    candidates.retain(|candidate| candidate.name.to_lowercase().contains(&typed));
    candidates.sort_by_key(|candidate| !candidate.name.to_lowercase().starts_with(&typed));
    candidates
}

/// Ends a script that stops in the middle with what the parser misses.
fn closed(engine: &Engine, mut text: String) -> Option<String> {
    for _ in 0..MOST_CLOSERS {
        let Err(error) = engine.compile(&text) else { return Some(text) };
        match error.err_type() {
            // Rhai would ask for the wrong bracket to end a `switch`.
            ParseErrorType::MissingToken(token, _) if token == "=>" => text += "=> 0 }",
            ParseErrorType::MissingToken(token, _) => text += token,
            ParseErrorType::UnexpectedEOF => text += "()",
            _ => return None,
        }
    }
    None
}

struct WithText<'a> {
    text: Text,
    others: &'a mut dyn ScriptFiles,
    ignores_imports: bool,
}

impl ScriptFiles for WithText<'_> {
    fn read_script(&mut self, _: &str) -> Result<Text, LeafError> {
        Ok(self.text.clone())
    }

    fn read_import(&mut self, path: &str, folder: &str) -> Result<Text, LeafError> {
        if self.ignores_imports { Ok("".into()) } else { self.others.read_import(path, folder) }
    }
}
