//! The bands of the wavelet banks, as functions of x = λ/b in 0…1. Band 0 is the low-pass one.

use std::f64::consts::{E, FRAC_PI_2};

/// The ratio of the coarsest wavelet's scale to the finest's.
const SCALE_RANGE: f64 = 40.0;
/// The low-pass band ends at about b over this, just below the coarsest wavelet's peak.
const LOWPASS_SCALE: f64 = 50.0;
/// The low-pass band starts a fifth above the wavelets' peaks, which are 1/e.
const LOWPASS_HEIGHT: f64 = 1.2 / E;

/// The scales of Hammond, Vandergheynst and Gribonval (2011): the wavelets peak from b/40 up to b.
pub(super) fn mexican_hat(band: usize, bands: usize, x: f64) -> f64 {
    if band == 0 {
        return LOWPASS_HEIGHT * (-(LOWPASS_SCALE * x).powi(4)).exp();
    }
    let scale = SCALE_RANGE.powf(1.0 - (band - 1) as f64 / (bands - 2).max(1) as f64);
    scale * x * (-scale * x).exp()
}

/// The tight frame of Leonardi and Van De Ville (2011). Each band rises as a sine over one octave and
/// falls as a cosine over the next, while its successor rises. The last peaks at b.
pub(super) fn meyer(band: usize, bands: usize, x: f64) -> f64 {
    let angle = |band: usize| {
        let t = (x * 2f64.powi((bands - band) as i32) - 1.0).clamp(0.0, 1.0);
        // Meyer's polynomial rises from 0 to 1, with three derivatives that vanish at both ends.
        FRAC_PI_2 * t.powi(4) * (35.0 - 84.0 * t + 70.0 * t * t - 20.0 * t.powi(3))
    };
    let rising = if band == 0 { 1.0 } else { angle(band).sin() };
    rising * (FRAC_PI_2 - angle(band + 1)).sin()
}
