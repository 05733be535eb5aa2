//! Messages in a stream of bytes: each is its length as a little-endian `u32`, then CBOR.

use std::io::{self, ErrorKind, Read, Write};

use serde::Serialize;
use serde::de::DeserializeOwned;

pub(crate) const LONGEST_MESSAGE: u32 = 256 << 20;

pub(crate) fn send(out: &mut impl Write, message: &impl Serialize) -> io::Result<()> {
    let mut bytes = vec![0; 4];
    ciborium::into_writer(message, &mut bytes).map_err(io::Error::other)?;
    let length = u32::try_from(bytes.len() - 4).ok().filter(|&length| length <= LONGEST_MESSAGE);
    bytes[..4].copy_from_slice(&length.ok_or_else(|| malformed("a message is over 256 MiB"))?.to_le_bytes());
    out.write_all(&bytes)
}

fn malformed(cause: impl ToString) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, cause.to_string())
}

/// Memory is taken as the bytes arrive, not as the length promises.
pub(crate) fn receive(source: &mut impl Read, longest: u32) -> io::Result<Vec<u8>> {
    let (mut length, mut bytes) = ([0; 4], Vec::new());
    source.read_exact(&mut length)?;
    let length = u32::from_le_bytes(length);
    if length > longest {
        return Err(malformed(format!("a message of {length} bytes is past the limit of {longest}")));
    }
    source.take(length.into()).read_to_end(&mut bytes)?;
    if bytes.len() == length as usize { Ok(bytes) } else { Err(ErrorKind::UnexpectedEof.into()) }
}

pub(crate) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> io::Result<T> {
    ciborium::from_reader(bytes).map_err(|_| malformed("a message is malformed"))
}
