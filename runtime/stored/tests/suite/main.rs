//! What released versions have stored goes through the live types and comes back the same.

#![allow(clippy::unwrap_used)]

use std::io::Read;

use arbitree_stored::bundle::Bundle;
use arbitree_stored::trace;
use ciborium::Value as Cbor;

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/../../editor/tests/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

#[test]
fn a_bundle_of_version_2_is_written_again_byte_for_byte() {
    let stored = fixture("version_2/graph.bundle");
    assert!(Bundle::from_bytes(&stored).unwrap().to_bytes() == stored);
}

#[test]
fn a_bundle_of_version_1_keeps_its_program() {
    for name in ["version_1/graph.bundle", "version_1/infinity.bundle"] {
        let old = Bundle::from_bytes(&fixture(name)).unwrap();
        let new = Bundle::from_bytes(&old.to_bytes()).unwrap();
        assert_eq!((old.version, old.program.nodes.len()), (1, old.leaves.len()));
        assert_eq!((old.program.nodes, old.program.instances), (new.program.nodes, new.program.instances));
    }
}

/// Every item of a list that is under `key`, at any depth.
fn items_under(key: &str, value: &Cbor) -> Vec<Cbor> {
    let of_entry = |(name, part): &(Cbor, Cbor)| match part.as_array() {
        Some(items) if name.as_text() == Some(key) => items.clone(),
        _ => items_under(key, part),
    };
    match value {
        Cbor::Map(entries) => entries.iter().flat_map(of_entry).collect(),
        Cbor::Array(items) => items.iter().flat_map(|item| items_under(key, item)).collect(),
        _ => Vec::new(),
    }
}

#[test]
fn the_traces_of_a_hosts_recording_are_written_again_the_same() {
    let (mut unpacked, mut steps) = (Vec::new(), Vec::new());
    flate2::read::GzDecoder::new(&fixture("version_1/host.rec")[..]).read_to_end(&mut unpacked).unwrap();
    let mut rest = &unpacked[unpacked.iter().position(|byte| *byte == b'\n').unwrap() + 1..];
    while let Some((_length, message)) = rest.split_first_chunk::<4>() {
        rest = message;
        steps.extend(items_under("trace", &ciborium::from_reader(&mut rest).unwrap()));
    }
    assert!(steps.len() > 10);
    for step in steps {
        let live = arbitree_agent::Entry::from(step.deserialized::<trace::Entry>().unwrap());
        assert_eq!(Cbor::serialized(&trace::Entry::from(live)).unwrap(), step);
    }
}
