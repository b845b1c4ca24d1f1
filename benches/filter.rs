//! The sparse engine against the number of edges: filters, the lowest frequencies and the density.
#![allow(missing_docs)]

mod support;

use criterion::{BenchmarkId, Criterion, criterion_group, criterion_main};
use spectral_gcn::{Density, FilterOptions, Laplacian, Response, Spectrum};

fn filter(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("filter");
    group.sample_size(10);
    let mut options = FilterOptions::default();
    options.degree = Some(30);
    for edges in [10_000, 100_000, 1_000_000] {
        let laplacian = support::random_graph(edges / 8, edges).laplacian(Laplacian::Normalized);
        let id = |name: &str| BenchmarkId::new(name, edges);
        for count in [1, 16] {
            let x = support::signals(edges / 8, count);
            group.bench_function(id(&format!("signals-{count}")), |b| {
                b.iter(|| Response::heat(10.0).apply_with(&laplacian, x.as_ref(), &options))
            });
        }
        group.bench_function(id("density"), |b| b.iter(|| Density::new(&laplacian)));
        if edges <= 100_000 {
            group.bench_function(id("lowest-32"), |b| b.iter(|| Spectrum::lowest(&laplacian, 32)));
        }
    }
    group.finish();
}

criterion_group!(benches, filter);
criterion_main!(benches);
