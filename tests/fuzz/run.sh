#!/usr/bin/env bash
# Fuzzes each case of cases.txt for SECONDS (default 600), JOBS at a time (default 2). PATTERN picks some of the cases.
# Usage: tests/fuzz/run.sh [SECONDS [JOBS [PATTERN]]]. Needs a C++ compiler and `cargo install --locked cargo-fuzz`.
# Findings and logs go to tests/fuzz/target/runs, where a later run takes up the inputs that this one found.
set -euo pipefail
cd "$(dirname "$0")/../.."
# Under its usual name, the manifest would make `cargo install --git` ask which package is meant.
cp tests/fuzz/manifest.toml tests/fuzz/Cargo.toml
cp Cargo.lock tests/fuzz/Cargo.lock
CARGO_TARGET_DIR=tests/fuzz/target cargo fuzz build --fuzz-dir tests/fuzz --sanitizer none --codegen-units 16 readers
binary=$(ls tests/fuzz/target/*/release/readers)
fuzz() {
    local binary=$1 seconds=$2 reader=$3 seed=$4
    local run=tests/fuzz/target/runs/$reader-${seed//\//-}
    mkdir -p "$run/corpus" && cp "tests/fixtures/$seed" "$run/corpus"
    # The readers are given 16 MiB, so a process of 512 has got round that limit.
    if RAYON_NUM_THREADS=1 FUZZ_READER=$reader FUZZ_FILE=tests/fixtures/$seed "$binary" "$run/corpus" \
        -max_total_time="$seconds" -timeout=5 -rss_limit_mb=512 -artifact_prefix="$run/" >"$run/log" 2>&1; then
        echo "$reader $seed: $(tail -n 1 "$run/log")"
    else
        echo "$reader $seed: FINDING, see $run/log"
        return 1
    fi
}
export -f fuzz
grep -E "${3:-.}" tests/fuzz/cases.txt | xargs -P "${2:-2}" -L 1 bash -c 'fuzz "$@"' fuzz "$binary" "${1:-600}"
