//! A last line by which Arbitree knows its own output again, for as long as nobody has edited it.

use crate::saving::{Replaces, digest};
use crate::text;

const WORDS: &str = "Written by Arbitree as";

/// A kind of text that Arbitree writes, and how a comment starts and ends in it.
#[derive(Clone, Copy)]
pub struct Seal {
    pub kind: &'static str,
    pub comment: [&'static str; 2],
}

impl Seal {
    /// For XML and HTML.
    pub const fn of_markup(kind: &'static str) -> Self {
        Self { kind, comment: ["<!--", " -->"] }
    }

    fn start(self) -> String {
        format!("{} {WORDS} {}. Seal: ", self.comment[0], self.kind)
    }

    /// A checkout on Windows may change line ends, which is no edit.
    fn line_for(self, body: &str) -> String {
        let digest = digest(body.trim_end().replace("\r\n", "\n").as_bytes());
        format!("{}{digest:016x}{}", self.start(), self.comment[1])
    }

    /// The text before the seal, and the seal if there is one.
    fn split(self, text: &str) -> (&str, Option<&str>) {
        match text.trim_end().rsplit_once('\n') {
            Some((body, last))
                if last.starts_with(&self.start()) && last.len() == self.line_for("").len() =>
            {
                (&text[..=body.len()], Some(last))
            }
            _ => (text, None),
        }
    }

    /// The text with this seal, in place of any older one.
    pub fn on(self, text: &str) -> String {
        let body = self.split(text).0;
        let newline = if body.contains("\r\n") { "\r\n" } else { "\n" };
        let ending = if body.ends_with('\n') { "" } else { newline };
        format!("{body}{ending}{}{newline}", self.line_for(body))
    }

    pub fn is_intact(self, text: &str) -> bool {
        let (body, seal) = self.split(text);
        seal.is_some_and(|seal| seal == self.line_for(body))
    }

    /// `otherwise` is the rest of a sentence about a file without an intact seal.
    pub fn replaces(self, otherwise: &'static str) -> Replaces {
        // A picture or a report may be larger than the files that Arbitree reads.
        const LARGEST: u64 = 1 << 30;
        Replaces::output(otherwise, move |path| {
            path.metadata().is_ok_and(|found| found.len() <= LARGEST)
                && std::fs::read(path)
                    .is_ok_and(|old| text::decode(&old).is_ok_and(|old| self.is_intact(&old)))
        })
    }
}
