//! Reading text files as people and Windows save them.

use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};

/// The largest file that is read.
pub const MOST_BYTES: u64 = 64 << 20;

/// Why a text file cannot be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ReadError {
    #[error("there is no such file")]
    Missing,
    #[error("{0}")]
    Unreadable(String),
    #[error("the file is larger than the limit of 64 MiB")]
    TooLarge,
    #[error("line {line} is not UTF-8 or UTF-16 text; save the file as UTF-8")]
    Encoding { line: usize },
}

/// The text of a file, without a byte-order mark and with `\n` for every line end.
pub fn read(path: &Path) -> Result<String, ReadError> {
    decode(&read_bytes(path)?)
}

pub fn read_bytes(path: &Path) -> Result<Vec<u8>, ReadError> {
    let unreadable = |error: std::io::Error| match error.kind() {
        ErrorKind::NotFound => ReadError::Missing,
        _ => ReadError::Unreadable(error.to_string()),
    };
    let metadata = path.metadata().map_err(unreadable)?;
    // Opening a pipe or a device could wait for ever.
    if !metadata.is_file() {
        let what = if metadata.is_dir() { "it is a folder, not a file" } else { "it is not a regular file" };
        return Err(ReadError::Unreadable(what.into()));
    }
    if metadata.len() > MOST_BYTES {
        return Err(ReadError::TooLarge);
    }
    let mut bytes = Vec::new();
    File::open(path).and_then(|file| file.take(MOST_BYTES).read_to_end(&mut bytes)).map_err(unreadable)?;
    Ok(bytes)
}

/// With the length of the byte-order mark.
pub fn encoding_of(bytes: &[u8]) -> (&'static Encoding, usize) {
    Encoding::for_bom(bytes).unwrap_or((UTF_8, 0))
}

pub fn decode(bytes: &[u8]) -> Result<String, ReadError> {
    let (encoding, mark) = encoding_of(bytes);
    let (text, damaged) = encoding.decode_without_bom_handling(&bytes[mark..]);
    let text =
        if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.into_owned() };
    if damaged {
        let before = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default();
        return Err(ReadError::Encoding { line: before.matches('\n').count() + 1 });
    }
    Ok(text)
}

/// Finds the line of a place in a text.
pub struct Lines {
    starts: Vec<usize>,
}

impl Lines {
    pub fn of(text: &str) -> Self {
        Self { starts: std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect() }
    }

    /// Counts from 1.
    pub fn line_at(&self, offset: usize) -> usize {
        self.starts.partition_point(|&start| start <= offset)
    }
}
