//! The dense engine against the number of nodes: decomposition, transform and convolution.
#![allow(missing_docs)]

mod support;

use criterion::{BenchmarkId, Criterion, criterion_group, criterion_main};
use spectral_gcn::{Eigenvalues, Laplacian, Spectrum};

fn fourier(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("fourier");
    group.sample_size(10);
    for n in [250, 500, 1000, 2000] {
        let laplacian = support::random_graph(n, 8 * n).laplacian(Laplacian::Normalized);
        let (spectrum, x) = (Spectrum::full(&laplacian).unwrap(), support::signals(n, 16));
        let id = |name| BenchmarkId::new(name, n);
        group.bench_function(id("eigenvalues"), |b| b.iter(|| Eigenvalues::full(&laplacian)));
        group.bench_function(id("basis"), |b| b.iter(|| Spectrum::full(&laplacian)));
        group.bench_function(id("transform"), |b| b.iter(|| spectrum.transform(x.as_ref())));
        group.bench_function(id("convolve"), |b| b.iter(|| spectrum.convolve(x.col(0), x.as_ref())));
    }
    group.finish();
}

criterion_group!(benches, fourier);
criterion_main!(benches);
