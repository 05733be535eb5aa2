//! Lines that may be too many for memory. They are packed in blocks, in a temporary file.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};

use flate2::Compression;
use flate2::read::DeflateDecoder;
use flate2::write::DeflateEncoder;

const BLOCK_BYTES: usize = 4 << 20;

/// Lines that follow each other, unpacked.
#[derive(Default)]
struct Block {
    first: usize,
    text: String,
    starts: Vec<usize>,
}

impl Block {
    fn push(&mut self, line: &str) {
        self.starts.push(self.text.len());
        self.text.extend([line, "\n"]);
    }

    fn line(&self, number: usize) -> Option<&str> {
        let index = number.checked_sub(self.first)?;
        let end = self.starts.get(index + 1).copied().unwrap_or(self.text.len());
        Some(&self.text[*self.starts.get(index)?..end - 1])
    }
}

/// A spool of less than one block needs no file.
#[derive(Default)]
pub struct Spool {
    file: Option<File>,
    /// For each block in the file, the number of its first line, and where it starts.
    index: Vec<(usize, u64)>,
    newest: Block,
    last_read: Block,
}

impl Spool {
    pub fn lines(&self) -> usize {
        self.newest.first + self.newest.starts.len()
    }

    /// `line` has no line break.
    pub fn push(&mut self, line: &str) -> io::Result<()> {
        self.newest.push(line);
        if self.newest.text.len() < BLOCK_BYTES {
            return Ok(());
        }
        self.pack().map_err(|cause| {
            let folder = std::env::temp_dir();
            io::Error::other(format!("cannot keep a temporary file in {}: {cause}", folder.display()))
        })
    }

    fn pack(&mut self) -> io::Result<()> {
        let file = match &mut self.file {
            Some(file) => file,
            none => none.insert(tempfile::tempfile()?),
        };
        let start = file.seek(SeekFrom::End(0))?;
        let mut packer = DeflateEncoder::new(file, Compression::fast());
        packer.write_all(self.newest.text.as_bytes())?;
        packer.finish()?;
        self.index.push((self.newest.first, start));
        self.newest = Block { first: self.lines(), ..Block::default() };
        Ok(())
    }

    /// Counts from 0. `None` past the end.
    pub fn line(&mut self, number: usize) -> io::Result<Option<&str>> {
        let Some(file) = self.file.as_mut().filter(|_| number < self.newest.first) else {
            return Ok(self.newest.line(number));
        };
        if self.last_read.line(number).is_none() {
            let (first, start) = self.index[self.index.partition_point(|block| block.0 <= number) - 1];
            let mut text = String::new();
            file.seek(SeekFrom::Start(start))?;
            DeflateDecoder::new(file).read_to_string(&mut text)?;
            let starts = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1));
            let starts = starts.filter(|start| *start < text.len()).collect();
            self.last_read = Block { first, text, starts };
        }
        Ok(self.last_read.line(number))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_comes_back_in_any_order_while_little_stays_in_memory() {
        let line = |number: usize| format!("{number}é").repeat(number % 7 * 3_000);
        let mut spool = Spool::default();
        (0..400).for_each(|number| spool.push(&line(number)).unwrap());
        assert!(spool.index.len() > 2 && spool.newest.text.len() < BLOCK_BYTES);
        for number in (0..400).rev().chain([399, 0, 200]) {
            assert_eq!(spool.line(number).unwrap(), Some(&*line(number)));
        }
        assert_eq!((spool.lines(), spool.line(400).unwrap()), (400, None));
    }
}
