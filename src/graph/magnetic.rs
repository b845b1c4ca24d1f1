//! A directed graph as a Hermitian matrix: weight in the modulus, direction in the phase.
//!
//! H = ½(A + Aᵀ) ⊙ exp(iΘ), with Θ[i][j] = 2πq (|A[i][j]| − |A[j][i]|) / max(|A[i][j]|, |A[j][i]|).

use std::f64::consts::FRAC_PI_2;
use std::sync::Arc;

use num_complex::Complex64;

use super::{Graph, Weights};
use crate::error::{Error, Result, counted};
use crate::note::{Note, Noted};

/// H for the charge q, with a warning if some A[i][j] + A[j][i] is 0, since that edge is lost.
pub(super) fn hermitian(graph: &Graph, charge: f64) -> Result<Noted<Weights<Complex64>>> {
    if !charge.is_finite() {
        return Err(Error::Invalid(format!("the charge is {charge}; the usual ones lie between 0 and 0.25")));
    }
    let mut cancelled_entries = 0;
    let between = graph.weights.between.with_transpose(|forward, backward| {
        if forward == -backward {
            cancelled_entries += 1;
        }
        let imbalance = (forward.abs() - backward.abs()) / forward.abs().max(backward.abs());
        phase_factor(charge * imbalance) * (0.5 * (forward + backward))
    });
    let mut notes = Vec::new();
    if cancelled_entries > 0 {
        let pairs = counted(cancelled_entries / 2, "pair");
        notes.push(Note::warning(format!(
            "opposite weights cancel on {pairs}, leaving no edge in the magnetic matrix"
        )));
    }
    Ok(Noted {
        value: Weights {
            between: Arc::new(between),
            loops: graph.weights.loops.clone(),
            areas: graph.weights.areas.clone(),
        },
        notes,
    })
}

/// exp(2πi·`turns`), exact at quarter turns, and exactly conjugate for −`turns`.
fn phase_factor(turns: f64) -> Complex64 {
    let quarters = 4.0 * turns.abs().fract();
    // Each whole quarter turn is a factor of i, which rounds nothing.
    let z = Complex64::cis(FRAC_PI_2 * quarters.fract()) * Complex64::I.powu(quarters as u32);
    if turns < 0.0 { z.conj() } else { z }
}
