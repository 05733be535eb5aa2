//! Colouring Rhai source. It goes by the look of the text, so half-typed code is no trouble.

use eframe::egui::text::LayoutJob;
use eframe::egui::{FontId, TextFormat};

use crate::theme::Palette;

const KEYWORDS: [&str; 27] = [
    "as", "break", "catch", "const", "continue", "do", "else", "export", "false", "fn", "for", "global",
    "if", "import", "in", "let", "loop", "private", "return", "switch", "this", "throw", "true", "try",
    "until", "while", "Status",
];

pub(super) fn highlight(mut code: &str, font: &FontId, palette: &Palette) -> LayoutJob {
    let ([keyword, string, number], mut job) = (palette.code, LayoutJob::default());
    let is_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    while let Some(first) = code.chars().next() {
        let until = |ends: &dyn Fn(char) -> bool| {
            code.char_indices().skip(1).find(|(_, letter)| ends(*letter)).map_or(code.len(), |(at, _)| at)
        };
        let (length, color) = match first {
            '/' if code.starts_with("//") => (until(&|letter| letter == '\n'), palette.weak),
            '/' if code.starts_with("/*") => {
                (code[2..].find("*/").map_or(code.len(), |end| end + 4), palette.weak)
            }
            '"' | '`' | '\'' => (quoted(code, first), string),
            '0'..='9' => (until(&|letter| !is_word(letter)), number),
            _ if is_word(first) => {
                let length = until(&|letter| !is_word(letter));
                (length, if KEYWORDS.contains(&&code[..length]) { keyword } else { palette.text })
            }
            _ => (until(&|letter| is_word(letter) || "/\"`'".contains(letter)), palette.text),
        };
        job.append(&code[..length], 0.0, TextFormat::simple(font.clone(), color));
        code = &code[length..];
    }
    if job.is_empty() {
        job.append("", 0.0, TextFormat::simple(font.clone(), palette.text));
    }
    job
}

/// The length of the string that `code` starts with.
fn quoted(code: &str, quote: char) -> usize {
    let mut escaped = false;
    let mut ends = |letter: char| {
        let ends = !escaped && (letter == quote || (letter == '\n' && quote != '`'));
        escaped = !escaped && letter == '\\' && quote != '`';
        ends
    };
    code.char_indices().skip(1).find(|(_, letter)| ends(*letter)).map_or(code.len(), |(at, _)| at + 1)
}
