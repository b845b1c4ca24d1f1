"""The GIL, Ctrl-C, forks and memory. A timeout here only turns a hang into a failure."""

import doctest
import gc
import multiprocessing
import os
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
import spectral_gcn as sg

# The signal comes from a Python thread, which can run only if the work has let go of the GIL.
INTERRUPTED = """
import os, signal, threading, numpy as np, spectral_gcn as sg
signal.signal(signal.SIGINT, signal.default_int_handler)
ring = sg.Graph.from_edge_index([np.arange(50_000), np.roll(np.arange(50_000), 1)])
threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT]).start()
try:
    {}
except KeyboardInterrupt:
    for thread in set(threading.enumerate()) - {{threading.current_thread()}}:
        thread.join()
    print(len(sg.Graph("karate").eigenvalues()))
"""


@pytest.mark.parametrize(
    "endless",
    [
        'sg.train("karate", epochs=10**9, runs=2)',
        'ring.filter(np.ones((50_000, 200)), "heat:1", degree=100_000)',
        "ring.propagate(np.ones(50_000), hops=10**12)",
    ],
)
def test_ctrl_c_ends_the_work_and_leaves_the_package_usable(endless):
    command = [sys.executable, "-c", INTERRUPTED.format(endless)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True)
    assert (done.stdout, done.stderr) == ("34\n", "")


@pytest.mark.skipif(not hasattr(os, "fork"), reason="there is no fork")
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_forked_child_can_compute(karate):
    expected = karate.eigenvalues()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert (pool.apply_async(karate.eigenvalues).get(120) == expected).all()


@pytest.mark.parametrize("order", "CF")
def test_signals_and_results_are_not_copied(karate, order):
    x = np.asarray(np.random.default_rng(0).normal(size=(34, 20_000)), order=order)
    # It sees what NumPy allocates, and not what Rust does.
    tracemalloc.start()
    y = karate.filter(x, "polynomial:2")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < x.nbytes / 10 and y.flags.writeable and np.allclose(y, 2 * x)


def test_eigenvectors_are_a_view_that_outlives_its_spectrum(karate):
    spectrum = karate.spectrum()
    u = spectrum.eigenvectors
    assert np.shares_memory(u, spectrum.eigenvectors) and not u.flags.writeable
    with pytest.raises(ValueError, match="WRITEABLE"):
        u.setflags(write=True)
    del spectrum
    gc.collect()
    karate.spectrum(laplacian="combinatorial")
    assert np.allclose(u.T @ karate.matrix("normalized") @ u, np.diag(karate.eigenvalues()))


def test_only_numpy_is_needed():
    code = "import sys, spectral_gcn as sg; sg.train('karate', epochs=1); sg.Graph([[1]]).filter([1], 'heat:1'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"pandas", "scipy", "networkx", "dask", "torch", "sklearn"} & set(loaded)


def test_the_examples_run():
    results = [doctest.testmod(sg), doctest.testfile("docs/python.md", module_relative=False)]
    runner = doctest.DocTestRunner()
    for documented in (*map(vars(sg).get, sg.__all__), sg.Graph.filter, sg.Graph.prepare):
        tests = doctest.DocTestFinder(recurse=False).find(documented, globs=dict(vars(sg)))
        results += map(runner.run, tests)
    assert sum(result.attempted for result in results) > 20 and not any(
        result.failed for result in results
    )
