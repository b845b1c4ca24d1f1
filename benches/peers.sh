#!/usr/bin/env bash
# Installs the peers into a virtual environment, builds the release binary, and prints the ratios.
# Usage: benches/peers.sh SUITE [GRAPH...]; --help lists the suites.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
venv=${SPECTRAL_VENV:-$root/.venv}
[ -x "$venv/bin/python" ] || python3 -m venv "$venv"
"$venv/bin/pip" install --quiet --disable-pip-version-check -r "$root/benches/peers/requirements.txt"
cargo build --release --quiet --manifest-path "$root/Cargo.toml"
case ${1:-} in
    package | layers | workers | migrating) "$venv/bin/pip" install --quiet --disable-pip-version-check "$root" ;;
esac
# These would hold OpenBLAS to a kernel that is not the best for this processor.
unset OPENBLAS_CORETYPE OPENBLAS_L2_SIZE
PYTHONPATH=$root/benches exec "$venv/bin/python" -m peers "$@"
