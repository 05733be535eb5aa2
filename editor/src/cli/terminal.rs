//! Output that cannot steer a terminal, whatever names and messages are in it.

use std::io::{self, Write};

use arbitree_graph::display::escape_controls;

pub(super) const LAYOUT: [char; 2] = ['\n', '\t'];

/// Escapes control characters as JSON does, so that a line of JSON keeps its meaning.
pub(super) struct Escaping<W> {
    out: W,
    /// The first bytes of a character that the last write has cut.
    unfinished: Vec<u8>,
}

impl<W: Write> Escaping<W> {
    pub(super) fn new(out: W) -> Self {
        Self { out, unfinished: Vec::new() }
    }
}

impl<W: Write> Write for Escaping<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.unfinished.extend(bytes);
        let whole = match std::str::from_utf8(&self.unfinished) {
            Err(error) if error.error_len().is_none() => error.valid_up_to(),
            _ => self.unfinished.len(),
        };
        let text = String::from_utf8_lossy(&self.unfinished[..whole]);
        let written = self.out.write_all(escape_controls(&text, &LAYOUT).as_bytes());
        self.unfinished.drain(..whole);
        written.map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn controls_are_escaped_wherever_the_writes_are_cut() {
        let text = "é\u{1b}[2J\u{9b}\r\u{7f}\t€\n";
        for size in 1..text.len() {
            let mut out = Escaping::new(Vec::new());
            text.as_bytes().chunks(size).for_each(|chunk| out.write_all(chunk).unwrap());
            assert_eq!(String::from_utf8(out.out).unwrap(), "é\\u001b[2J\\u009b\\u000d\\u007f\t€\n");
        }
    }
}
