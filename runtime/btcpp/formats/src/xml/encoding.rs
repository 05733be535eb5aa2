//! A file's text, in the encoding that it has or declares.

use std::collections::BTreeSet;

use arbitree_graph::text::{ReadError, encoding_of};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use quick_xml::events::Event;
use serde::{Deserialize, Serialize};

const LATIN_1: [&str; 5] = ["iso-8859-1", "iso8859-1", "iso_8859-1", "latin1", "l1"];

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct FileEncoding {
    /// `None` for UTF-8.
    name: Option<String>,
    has_mark: bool,
    /// The letters that the file has, though its declared encoding may lack them. They stay as they were written.
    #[serde(skip_serializing_if = "String::is_empty")]
    other_letters: String,
}

fn label(bytes: &[u8]) -> Option<String> {
    match quick_xml::Reader::from_reader(bytes).read_event().ok()? {
        Event::Decl(declaration) if bytes.starts_with(b"<") => {
            Some(String::from_utf8_lossy(&declaration.encoding()?.ok()?).trim().to_lowercase())
        }
        _ => None,
    }
}

/// The last letter that is safe to write as it is, in a file with this label.
///
/// `encoding_rs` follows the web, where many labels stand for a wider encoding: US-ASCII and ISO-8859-1 are both
/// windows-1252 there. A reader of XML takes the label at its word.
fn last_safe_letter(label: &str) -> char {
    let Some(encoding) = Encoding::for_label(label.as_bytes()) else { return '\x7f' };
    let is_exact = encoding.is_single_byte() && encoding.name().eq_ignore_ascii_case(label);
    if is_exact || encoding.output_encoding() == UTF_8 {
        char::MAX
    } else if LATIN_1.contains(&label) {
        '\u{ff}'
    } else {
        '\x7f'
    }
}

/// Line ends stay as they are.
pub(super) fn decode(bytes: &[u8]) -> Result<(String, FileEncoding), ReadError> {
    let label = label(bytes);
    let declared = label.as_ref().and_then(|label| Encoding::for_label(label.as_bytes()));
    let (encoding, mark) = declared
        .filter(|found| found.is_ascii_compatible())
        .map_or_else(|| encoding_of(bytes), |found| (found, 0));
    let (text, is_damaged) = encoding.decode_without_bom_handling(&bytes[mark..]);
    if is_damaged {
        return Err(ReadError::Encoding {
            line: text
                .split(char::REPLACEMENT_CHARACTER)
                .take(1)
                .flat_map(|before| before.split('\n'))
                .count(),
        });
    }
    let last = label.as_deref().map_or(char::MAX, last_safe_letter);
    let other_letters =
        BTreeSet::from_iter(text.chars().filter(|letter| *letter > last)).into_iter().collect();
    let name = (encoding != UTF_8).then(|| encoding.name().into());
    Ok((text.into(), FileEncoding { name, has_mark: mark > 0, other_letters }))
}

impl FileEncoding {
    pub(super) fn is_plain(&self) -> bool {
        *self == Self::default()
    }

    fn encoding(&self) -> &'static Encoding {
        self.name.as_ref().and_then(|name| Encoding::for_label(name.as_bytes())).unwrap_or(UTF_8)
    }

    /// The letters of a file's text that only a character reference can stand for.
    pub(super) fn lacks(&self, text: &str) -> BTreeSet<char> {
        let (encoding, label) = (self.encoding(), label(text.as_bytes()));
        let Some(label) = label.filter(|_| !self.has_mark && encoding.is_ascii_compatible()) else {
            return BTreeSet::new();
        };
        let mut letters = BTreeSet::from_iter(text.chars().filter(|letter| !letter.is_ascii()));
        let last = last_safe_letter(&label);
        letters.retain(|&letter| {
            (letter > last && !self.other_letters.contains(letter)) || encoding.encode(&letter.to_string()).2
        });
        letters
    }

    /// A letter that the encoding lacks becomes a character reference.
    pub(super) fn encode(&self, text: &str) -> Vec<u8> {
        let (lacked, mut safe) =
            (self.lacks(text), String::from(if self.has_mark { "\u{feff}" } else { "" }));
        for letter in text.chars() {
            if lacked.contains(&letter) {
                safe += &format!("&#{};", letter as u32)
            } else {
                safe.push(letter)
            }
        }
        match self.encoding() {
            wide if wide == UTF_16LE => safe.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            wide if wide == UTF_16BE => safe.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            narrow => narrow.encode(&safe).0.into(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn new_letters_are_written_as_the_declared_encoding_has_them() {
        for (label, old, written) in [
            ("US-ASCII", &b""[..], &b"&#252;&#8364;"[..]),
            ("ISO-8859-1", b"", b"\xfc&#8364;"),
            ("ISO-8859-15", b"", b"\xfc\xa4"),
            ("windows-1252", b"", b"\xfc\x80"),
            ("ISO-8859-9", b"\xfc", b"\xfc&#8364;"),
            ("GB2312", b"", b"&#252;&#8364;"),
            ("IBM437", b"", b"&#252;&#8364;"),
            ("utf-8", b"", "ü€".as_bytes()),
            // Its UTF-8 is wrong already, and stays as it is.
            ("US-ASCII", "é".as_bytes(), b"&#252;&#8364;"),
        ] {
            let file = [format!("<?xml version=\"1.0\" encoding=\"{label}\"?>").as_bytes(), old].concat();
            let (text, encoding) = decode(&file).unwrap();
            assert_eq!(encoding.encode(&(text + "ü€")), [&file, written].concat(), "{label}");
        }
    }
}
