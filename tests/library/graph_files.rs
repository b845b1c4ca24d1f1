//! `.sgraph`: the released format opens, and no change to a file goes unnoticed or reaches a kernel.

use spectral_gcn::io::read_graph;
use spectral_gcn::{Graph, Operator, Result};

/// `a,b,2`, `b,c,0.5` and `c,c,3`, and the isolated node `d`.
const FIXTURE: &str = "tests/fixtures/graph-v1.sgraph";

fn read_bytes(bytes: &[u8]) -> Result<Graph> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("g.sgraph"), bytes).unwrap();
    read_graph(folder.path().join("g.sgraph"))
}

#[test]
fn version_1_opens() {
    let graph = read_graph(FIXTURE).unwrap();
    assert!(graph.is_mapped() && !graph.is_directed());
    assert_eq!(Vec::from_iter((0..4).map(|node| graph.nodes().name(node).to_string())), ["a", "b", "c", "d"]);
    let expected = spectral_gcn::faer::mat![
        [0.0, 2.0, 0.0, 0.0],
        [2.0, 0.0, 0.5, 0.0],
        [0.0, 0.5, 3.0, 0.0],
        [0.0, 0.0, 0.0, 0.0]
    ];
    assert_eq!(graph.matrix_with(Operator::Adjacency, 0.0).unwrap().to_dense(), expected);
}

#[test]
fn every_changed_byte_and_every_cut_is_refused() {
    let bytes = std::fs::read(FIXTURE).unwrap();
    // Without its first 8 bytes it would be taken for some other format.
    for place in 8..bytes.len() {
        let mut changed = bytes.clone();
        changed[place] ^= 0x10;
        for damaged in [&changed[..], &bytes[..place]] {
            let message = read_bytes(damaged).expect_err("it is damaged").to_string();
            assert!(message.contains("damaged") || message.contains("has the format"), "{place}: {message}");
        }
    }
}

/// The fixture with the start of one `array` overwritten, and all checksums made to fit.
fn with_valid_checksums(array: &str, replacement: &[u8]) -> Vec<u8> {
    let mut bytes = std::fs::read(FIXTURE).unwrap();
    let trailer = bytes.split_off(bytes.len() - 16);
    let json = bytes.split_off(bytes.len() - u64::from_le_bytes(*trailer.first_chunk().unwrap()) as usize);
    let mut directory: serde_json::Value = serde_json::from_slice(&json).unwrap();
    let extent = &mut directory["arrays"][array];
    let [start, length] = ["start", "bytes"].map(|key| extent[key].as_u64().unwrap() as usize);
    bytes[start..start + replacement.len()].copy_from_slice(replacement);
    extent["checksum"] = crc32fast::hash(&bytes[start..start + length.next_multiple_of(8)]).into();
    let json = serde_json::to_vec(&directory).unwrap();
    let trailer = [json.len() as u64, crc32fast::hash(&json).into()].map(u64::to_le_bytes).concat();
    [bytes, json, trailer].concat()
}

#[test]
fn arrays_that_lead_out_of_bounds_are_refused_though_their_checksums_fit() {
    read_bytes(&with_valid_checksums("columns", &[])).unwrap();
    let words = |numbers: [u64; 2]| numbers.map(u64::to_le_bytes).concat();
    for (array, replacement) in [
        ("columns", 4u32.to_le_bytes().to_vec()),
        ("columns", u32::MAX.to_le_bytes().to_vec()),
        ("offsets", words([0, 99])),
        ("offsets", words([1, 0])),
        ("name_ends", words([99, 2])),
        ("names", vec![0xff]),
        ("loop_nodes", 4u32.to_le_bytes().to_vec()),
        ("weights", f64::NAN.to_le_bytes().to_vec()),
    ] {
        let error = read_bytes(&with_valid_checksums(array, &replacement)).expect_err(array);
        assert!(error.to_string().contains("damaged"), "{array}: {error}");
    }
}
