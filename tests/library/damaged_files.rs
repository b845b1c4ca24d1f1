//! The fuzzer's cases, on their seeds and on a few damaged copies of those.

#[path = "../fuzz/readers.rs"]
mod readers;

use std::path::Path;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use readers::Case;

#[test]
fn every_reader_takes_its_seed_and_survives_damage() {
    let mut random = ChaCha8Rng::seed_from_u64(0);
    for line in include_str!("../fuzz/cases.txt").lines() {
        let (reader, seed) = line.split_once(' ').unwrap();
        let seed = Path::new("tests/fixtures").join(seed);
        let bytes = std::fs::read(&seed).unwrap();
        let case = Case::new(reader, &seed);
        case.read(&bytes, 0).unwrap_or_else(|error| panic!("{line}: {error}"));
        for variant in 0..32 {
            let mut damaged = bytes.clone();
            damaged[random.random_range(0..bytes.len())] = bytes[random.random_range(0..bytes.len())];
            if variant % 3 == 0 {
                damaged.truncate(random.random_range(0..bytes.len()));
            }
            // It may be read or refused, but must not panic.
            let _ = case.read(&damaged, variant);
        }
    }
}
