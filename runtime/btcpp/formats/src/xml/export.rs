//! The file that an export to XML writes, and which files it may replace.

use arbitree_graph::Document;
use arbitree_graph::saving::Replaces;
use arbitree_graph::seal::Seal;
use arbitree_graph::text::read_bytes;

use super::encoding::decode;
use super::origin::{Origin, seal_of_text};

const SEAL: Seal = Seal::of_markup("XML");

/// `text` is from [`xml`](super::xml). It is written in the encoding of the file that the graph came from, and is
/// sealed unless it is that file's own text. It may replace that text too.
pub fn exported_file(document: &Document, text: &str) -> (Vec<u8>, Replaces) {
    let source = Origin::of(document).files.swap_remove(0);
    let mut bytes = source.encoding.encode(text);
    if seal_of_text(text) != source.seal {
        // Encoding may have put references in place of letters.
        let encoded = decode(&bytes).map_or_else(|_| text.into(), |(text, _)| text);
        bytes = source.encoding.encode(&SEAL.on(&encoded));
    }
    let is_source = move |old: &str| {
        let unix = old.replace("\r\n", "\n");
        [old, &unix, &unix.replace('\n', "\r\n")].into_iter().any(|text| seal_of_text(text) == source.seal)
    };
    let otherwise =
        "would be replaced, and is neither the XML that the graph was imported from nor an unedited export";
    let replaces = Replaces::output(otherwise, move |path| {
        let old = read_bytes(path).and_then(|bytes| decode(&bytes));
        old.is_ok_and(|(old, _)| SEAL.is_intact(&old) || is_source(&old))
    });
    (bytes, replaces)
}
