#!/usr/bin/env bash
# Fuzzes each reader for SECONDS (default 600), two at a time. Needs `cargo install --locked cargo-fuzz`.
# Usage: tests/fuzz/run.sh [SECONDS]. Findings and logs go to tests/fuzz/target/runs.
set -euo pipefail
cd "$(dirname "$0")/../.."
# Under its usual name, the manifest would make `cargo install --git` ask which package is meant.
cp tests/fuzz/manifest.toml tests/fuzz/Cargo.toml
cargo fuzz build --fuzz-dir tests/fuzz --sanitizer none --codegen-units 16 readers
binary=$(ls tests/fuzz/target/*/release/readers)
fuzz() {
    run=tests/fuzz/target/runs/$(basename "$3")
    mkdir -p "$run/corpus" && cp "tests/fixtures/$3" "$run/corpus"
    RAYON_NUM_THREADS=1 FUZZ_FILE=tests/fixtures/$3 "$1" "$run/corpus" -max_total_time="$2" -timeout=5 \
        -artifact_prefix="$run/" >"$run/log" 2>&1 || echo "FINDING in $3"
    echo "$3: $(tail -n 1 "$run/log")"
}
export -f fuzz
printf '%s\n' formats/g.{gml,net,mtx,graph,csv,adjlist,graphml,gexf,json} planetoid/ind.tiny.tx \
    linqs/tiny.content tu/TINY_node_labels.txt mnist/t10k-images-idx3-ubyte ppi/valid_feats.npy |
    xargs -P 2 -n 1 bash -c 'fuzz "$@"' fuzz "$binary" "${1:-600}"
