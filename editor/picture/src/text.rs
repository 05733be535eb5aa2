//! The width of text in the window's font, so that cards have one size on the canvas and in pictures.

use std::sync::LazyLock;

use skrifa::instance::{LocationRef, Size};
use skrifa::{FontRef, MetadataProvider};

pub const FONT: &[u8] = epaint_default_fonts::UBUNTU_LIGHT;

/// Latin, Greek and Cyrillic letters, and punctuation. All others count as square.
const MEASURED: char = '\u{2100}';

fn advance(letter: char) -> f32 {
    static ADVANCES: LazyLock<Vec<f32>> = LazyLock::new(|| {
        let Ok(font) = FontRef::new(FONT) else { return Vec::new() };
        let (glyphs, metrics) =
            (font.charmap(), font.glyph_metrics(Size::unscaled(), LocationRef::default()));
        let em = f32::from(font.metrics(Size::unscaled(), LocationRef::default()).units_per_em);
        let advance = |letter: char| Some(metrics.advance_width(glyphs.map(letter)?)? / em);
        ('\0'..MEASURED).map(|letter| advance(letter).unwrap_or(1.0)).collect()
    });
    ADVANCES.get(letter as usize).copied().unwrap_or(1.0)
}

pub fn width(text: &str, size: f32) -> f32 {
    text.chars().map(advance).sum::<f32>() * size
}

/// The length in bytes of the longest start of `text` that fits.
fn fitting(text: &str, size: f32, room: f32) -> usize {
    let mut used = 0.0;
    let overflows = |(_, letter): &(usize, char)| {
        used += advance(*letter) * size;
        used > room
    };
    text.char_indices().find(overflows).map_or(text.len(), |(end, _)| end)
}

/// `text` as one line, cut with an ellipsis if need be.
pub fn clipped(text: &str, size: f32, room: f32) -> String {
    let line = text[..text.floor_char_boundary(1_000)].replace(char::is_control, " ");
    if fitting(&line, size, room) == line.len() {
        return line;
    }
    format!("{}…", line[..fitting(&line, size, room - width("…", size))].trim_end())
}

/// `text` broken at spaces into `most` lines or fewer.
pub fn wrapped(text: &str, size: f32, room: f32, most: usize) -> Vec<String> {
    let (mut lines, mut rest) = (Vec::new(), text.trim());
    while !rest.is_empty() && lines.len() + 1 < most {
        let fits = &rest[..fitting(rest, size, room)];
        let cuts_word = rest[fits.len()..].starts_with(|next: char| !next.is_whitespace());
        let at_space = fits.rfind(' ').filter(|_| cuts_word);
        let end = fits.find('\n').or(at_space).unwrap_or(fits.len());
        lines.push(rest[..end].replace(char::is_control, " "));
        rest = rest[end..].trim_start();
    }
    if !rest.is_empty() {
        lines.push(clipped(rest, size, room));
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_cut_or_wrapped_only_where_it_does_not_fit() {
        assert!(width("illicit", 14.0) < 0.6 * width("mammoth", 14.0));
        let room = width("walks between", 12.0) + 1.0;
        assert_eq!(clipped("walks between", 12.0, room), "walks between");
        assert_eq!(clipped("walks between posts", 12.0, room), "walks betwe…");
        assert_eq!(
            wrapped("walks between posts\nat night\n", 12.0, room, 4),
            ["walks between", "posts", "at night"].map(String::from)
        );
        assert_eq!(wrapped(&"é".repeat(500), 12.0, room, 2).len(), 2);
    }
}
