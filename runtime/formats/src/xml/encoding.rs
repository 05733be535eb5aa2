//! A file's text, in the encoding that it has or declares.

use arbitree_graph::internal::text::{ReadError, encoding_of};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use quick_xml::events::Event;
use serde::{Deserialize, Serialize};

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct FileEncoding {
    /// `None` for UTF-8.
    name: Option<String>,
    has_mark: bool,
}

fn declared(bytes: &[u8]) -> Option<&'static Encoding> {
    match quick_xml::Reader::from_reader(bytes).read_event().ok()? {
        Event::Decl(declaration) => {
            Encoding::for_label(&declaration.encoding()?.ok()?).filter(|found| found.is_ascii_compatible())
        }
        _ => None,
    }
}

/// Line ends stay as they are.
pub(super) fn decode(bytes: &[u8]) -> Result<(String, FileEncoding), ReadError> {
    let (encoding, mark) = declared(bytes)
        .filter(|_| bytes.starts_with(b"<"))
        .map_or_else(|| encoding_of(bytes), |declared| (declared, 0));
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
    Ok((
        text.into(),
        FileEncoding { name: (encoding != UTF_8).then(|| encoding.name().into()), has_mark: mark > 0 },
    ))
}

impl FileEncoding {
    pub(super) fn is_plain(&self) -> bool {
        *self == Self::default()
    }

    /// A letter that the encoding lacks becomes a character reference.
    pub(super) fn encode(&self, text: &str) -> Vec<u8> {
        let text = format!("{}{text}", if self.has_mark { "\u{feff}" } else { "" });
        match self.name.as_ref().and_then(|name| Encoding::for_label(name.as_bytes())).unwrap_or(UTF_8) {
            wide if wide == UTF_16LE => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            wide if wide == UTF_16BE => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            narrow => narrow.encode(&text).0.into(),
        }
    }
}
