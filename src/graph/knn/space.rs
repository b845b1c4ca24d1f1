//! The points, in coordinates where the nearest ones by Euclidean distance are the ones that are wanted.

use faer::{Mat, MatRef};

use super::{METRIC, Metric};
use crate::error::{Error, Result, quoted};
use crate::graph::Nodes;
use crate::linalg::power_of_two;
use crate::option::SIGNAL_COLUMNS;

/// The Earth's mean radius.
const EARTH_RADIUS_KM: f64 = 6371.0088;

pub(super) struct Space {
    /// A column per point.
    pub points: Mat<f64>,
    /// What a distance of 1 is in the user's units.
    pub unit: f64,
    geometry: Geometry,
}

/// How a distance follows from the straight line between two points. Each rises with the line's length.
enum Geometry {
    Flat,
    /// The points are unit vectors, and the distance is the angle θ between them.
    Earth,
    /// The points are unit vectors, and the distance is 1 − cos θ.
    Cosine,
}

impl Space {
    /// The points in the `rows`, scaled to a size near 1 so that squared distances neither overflow nor vanish.
    pub fn euclidean(rows: MatRef<'_, f64>) -> Self {
        let unit = power_of_two(rows.norm_max());
        let points = Mat::from_fn(rows.ncols(), rows.nrows(), |axis, i| rows[(i, axis)] / unit);
        Self { points, unit, geometry: Geometry::Flat }
    }

    /// The directions of the points in the `rows`, as unit vectors.
    pub fn cosine(nodes: &Nodes, rows: MatRef<'_, f64>) -> Result<Self> {
        let mut points = rows.transpose().to_owned();
        for i in 0..nodes.len() {
            let point = points.col_as_slice_mut(i);
            let largest = point.iter().fold(0.0, |largest, x| x.abs().max(largest));
            if largest == 0.0 {
                return Err(Error::Invalid(format!(
                    "{} lies at the origin, so it has no direction and no cosine; leave it out, or give {}",
                    quoted(nodes.name(i)),
                    METRIC.set_to(Metric::Euclidean)
                )));
            }
            // Dividing by the largest entry first keeps the squares in range.
            let length = point.iter().map(|x| (x / largest).powi(2)).sum::<f64>().sqrt();
            for x in point {
                *x = *x / largest / length;
            }
        }
        Ok(Self { points, unit: 1.0, geometry: Geometry::Cosine })
    }

    /// Latitudes and longitudes as unit vectors. A shorter chord between two of them means a shorter arc.
    pub fn earth(nodes: &Nodes, degrees: MatRef<'_, f64>) -> Result<Self> {
        if degrees.ncols() != 2 {
            return Err(Error::Invalid(format!(
                "a place has a latitude and a longitude, and not {} coordinates; choose them with {SIGNAL_COLUMNS}",
                degrees.ncols()
            )));
        }
        let mut points = Mat::zeros(3, nodes.len());
        for i in 0..nodes.len() {
            let latitude = degrees[(i, 0)];
            let longitude = degrees[(i, 1)];
            // Longitudes may run from −180 to 180, or from 0 to 360.
            if latitude.abs() > 90.0 || longitude.abs() > 360.0 {
                return Err(Error::Invalid(format!(
                    "{} has the latitude {latitude} and the longitude {longitude}; \
                     order the columns with {SIGNAL_COLUMNS}",
                    quoted(nodes.name(i))
                )));
            }
            let latitude = latitude.to_radians();
            let longitude = longitude.to_radians();
            points[(0, i)] = latitude.cos() * longitude.cos();
            points[(1, i)] = latitude.cos() * longitude.sin();
            points[(2, i)] = latitude.sin();
        }
        Ok(Self { points, unit: EARTH_RADIUS_KM, geometry: Geometry::Earth })
    }

    /// The distance between two points, in this space's unit.
    pub fn distance(&self, i: usize, j: usize) -> f64 {
        let squared = squared_distance(&self.points, i, j);
        match self.geometry {
            Geometry::Flat => squared.sqrt(),
            Geometry::Earth => 2.0 * (squared.sqrt() / 2.0).min(1.0).asin(),
            // ‖a − b‖² = 2 − 2 cos θ, and this side of it keeps its digits for a small θ.
            Geometry::Cosine => squared / 2.0,
        }
    }
}

/// The squared Euclidean distance between two columns.
pub(super) fn squared_distance(points: &Mat<f64>, i: usize, j: usize) -> f64 {
    points.col_as_slice(i).iter().zip(points.col_as_slice(j)).map(|(a, b)| (a - b) * (a - b)).sum()
}
