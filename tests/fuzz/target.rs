//! The fuzzer's entry. `FUZZ_READER` and `FUZZ_FILE` name the case, and `run.sh` goes through all of them.
#![cfg_attr(fuzzing, no_main)]

mod readers;

use std::env;
use std::path::Path;
use std::sync::LazyLock;

use readers::Case;

static CASE: LazyLock<Case> = LazyLock::new(|| {
    Case::new(&env::var("FUZZ_READER").unwrap(), Path::new(&env::var("FUZZ_FILE").unwrap()))
});

/// Reads an input with the defaults, and with options that depend on its length. Only a panic or an abort is a finding.
pub fn fuzz(bytes: &[u8]) {
    let _ = CASE.read(bytes, 0);
    let _ = CASE.read(bytes, bytes.len());
}

#[cfg(fuzzing)]
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| fuzz(bytes));
