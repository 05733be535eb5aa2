//! Cutting a stream of bytes into frames: SLIP, with a CRC-32 at the end of each.

const END: u8 = 0xC0;
const ESCAPE: u8 = 0xDB;
const LONGEST_FRAME: usize = 16 << 20;

/// A frame without its checksum, or else bytes that are no frame.
pub(crate) type Stretch = Result<Vec<u8>, Vec<u8>>;

#[derive(Default)]
pub(crate) struct Frames {
    bytes: Vec<u8>,
    is_escaped: bool,
}

impl Frames {
    /// Returns what this byte completes.
    pub(crate) fn push(&mut self, byte: u8) -> Option<Stretch> {
        let is_escaped = std::mem::replace(&mut self.is_escaped, byte == ESCAPE);
        match byte {
            END => return self.finish(),
            ESCAPE => {}
            _ if self.bytes.len() == LONGEST_FRAME => {}
            _ if is_escaped => self.bytes.push(if byte == 0xDC { END } else { ESCAPE }),
            _ => self.bytes.push(byte),
        }
        None
    }

    pub(crate) fn finish(&mut self) -> Option<Stretch> {
        let bytes = std::mem::take(&mut self.bytes);
        let is_whole = |(frame, sum): &(&[u8], &[u8; 4])| {
            !frame.is_empty() && crc32fast::hash(frame).to_le_bytes() == **sum
        };
        let frame = bytes.split_last_chunk().filter(is_whole).map(|(frame, _)| frame.to_vec());
        (!bytes.is_empty()).then(|| frame.ok_or(bytes))
    }
}
