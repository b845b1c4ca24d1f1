//! Heat flow and vibration of a rod, from a matrix that is never stored.

use spectral_gcn::operator::{self, FnOperator};
use spectral_gcn::{Response, Result, faer::Mat};

const N: usize = 2000;

fn main() -> Result<()> {
    // The second difference, with both ends held at 0. No eigenvalue is above 4.
    let rod = FnOperator::new(N, 4.0, |x: &[f64], y: &mut [f64]| {
        for i in 0..N {
            let left = if i > 0 { x[i - 1] } else { 0.0 };
            let right = if i + 1 < N { x[i + 1] } else { 0.0 };
            y[i] = 2.0 * x[i] - left - right;
        }
    });

    let heat = Response::heat(50.0).prepare_operator(&rod)?;
    let hot_spot = Mat::from_fn(N, 1, |i, _| if i == N / 2 { 1.0 } else { 0.0 });
    let spread = heat.apply(hot_spot.as_ref())?;
    println!("the hot spot has cooled to {:.5}", spread[(N / 2, 0)]);

    let modes = operator::lowest(&rod, 4)?;
    for (k, value) in (1..).zip(&modes.values) {
        let exact = 2.0 - 2.0 * (std::f64::consts::PI * k as f64 / (N + 1) as f64).cos();
        println!("mode {k}: {value:.6e}, and in theory {exact:.6e}");
        assert!((value - exact).abs() < 1e-12);
    }
    Ok(())
}
