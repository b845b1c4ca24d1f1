//! Signals seen the other way round: one time series for each sensor.

use faer::{Mat, MatRef};

/// A value for each sensor and time step, with NaN in the gaps. Each sensor's values lie side by side.
#[derive(Clone)]
pub(super) struct Series {
    /// The number of time steps, which is at least 1.
    pub steps: usize,
    pub values: Vec<f64>,
}

impl Series {
    /// The `signals`, which have a row per sensor and a column per time step.
    pub fn of(signals: MatRef<'_, f64>) -> Self {
        Self::from_fn(signals.nrows(), signals.ncols(), |i, t| signals[(i, t)])
    }

    pub fn from_fn(sensors: usize, steps: usize, value: impl Fn(usize, usize) -> f64) -> Self {
        let mut values = Vec::with_capacity(sensors * steps);
        for i in 0..sensors {
            values.extend((0..steps).map(|t| value(i, t)));
        }
        Self { steps, values }
    }

    pub fn to_mat(&self) -> Mat<f64> {
        Mat::from_fn(self.sensors(), self.steps, |i, t| self.row(i)[t])
    }

    pub fn sensors(&self) -> usize {
        self.values.len() / self.steps
    }

    pub fn row(&self, sensor: usize) -> &[f64] {
        &self.values[sensor * self.steps..][..self.steps]
    }

    pub fn rows(&self) -> impl Iterator<Item = &[f64]> {
        self.values.chunks(self.steps)
    }

    /// The number of values that are not gaps.
    pub fn reading_count(&self) -> usize {
        self.values.iter().filter(|x| !x.is_nan()).count()
    }

    /// Fills each gap with a straight line, and one at either end with the nearest reading. A sensor without
    /// readings stays empty.
    pub fn interpolated(&self) -> Self {
        let mut filled = self.clone();
        for row in filled.values.chunks_mut(self.steps) {
            let times = times_of_readings(row);
            let (Some(&first), Some(&last)) = (times.first(), times.last()) else { continue };
            let (earliest, latest) = (row[first], row[last]);
            row[..first].fill(earliest);
            row[last..].fill(latest);
            for pair in times.windows(2) {
                let (from, to) = (pair[0], pair[1]);
                for t in from + 1..to {
                    let share = (t - from) as f64 / (to - from) as f64;
                    row[t] = row[from] + share * (row[to] - row[from]);
                }
            }
        }
        filled
    }
}

/// The time steps at which one sensor has a reading.
pub(super) fn times_of_readings(row: &[f64]) -> Vec<usize> {
    (0..row.len()).filter(|&t| !row[t].is_nan()).collect()
}

/// The mean of the `values` that are not NaN, or NaN if there is none. That of a constant is exact.
pub(super) fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values = values.into_iter().filter(|x| !x.is_nan());
    let Some(first) = values.next() else { return f64::NAN };
    let (sum, count) = values.fold((0.0, 1.0), |(sum, count), x| (sum + (x - first), count + 1.0));
    first + sum / count
}

/// The `value`, or 0 in place of NaN.
pub(super) fn or_zero(value: f64) -> f64 {
    if value.is_nan() { 0.0 } else { value }
}
