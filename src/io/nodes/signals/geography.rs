//! Signals that are the coordinates of points, on a plane or on the Earth.

use faer::Mat;

use super::Signals;
use crate::data::table::headings::folded;
use crate::error::{Result, bare_choices};
use crate::graph::{Graph, KnnOptions, Nodes};
use crate::note::{Note, Noted};
use crate::plot::Scene;

const LATITUDES: &[&str] = &["lat", "latitude"];
const LONGITUDES: &[&str] = &["lon", "lng", "long", "longitude"];

impl Signals {
    /// The columns of latitude and of longitude, if their names say so.
    pub fn geographic(&self) -> Option<[usize; 2]> {
        let find = |usual: &[&str]| self.names.iter().position(|name| usual.contains(&folded(name).as_str()));
        Some([find(LATITUDES)?, find(LONGITUDES)?])
    }

    /// [`Graph::knn_with`] for these coordinates. If they are [`geographic`](Self::geographic), only those two count,
    /// unless the options ask for standardised columns or for the cosine.
    pub fn knn(&self, nodes: Nodes, options: &KnnOptions) -> Result<Noted<Graph>> {
        let Some(columns) = self.geographic().filter(|_| !options.rescales_points()) else {
            let mut graph = Graph::knn_of_columns(nodes, self.values.as_ref(), &self.names, options)?;
            // A column of classes or of row numbers is easily taken along by mistake.
            if !self.names.is_empty() {
                let remark =
                    format!("the {} coordinates are {}", self.names.len(), bare_choices(&self.names));
                graph.notes.insert(0, Note::remark(remark));
            }
            return Ok(graph);
        };
        let places = Mat::from_fn(self.values.nrows(), 2, |i, j| self.values[(i, columns[j])]);
        let options = KnnOptions { geographic: true, ..options.clone() };
        let mut graph = Graph::knn_with(nodes, places.as_ref(), &options)?;
        let remark = "distances are along the Earth, from the columns of latitude and longitude alone";
        graph.notes.insert(0, Note::remark(remark));
        Ok(graph)
    }

    /// The first two columns, or a map if they are [`geographic`](Self::geographic).
    pub fn plane(&self) -> Mat<f64> {
        let Some([latitude, longitude]) = self.geographic() else {
            return self.values.subcols(0, self.names.len().min(2)).to_owned();
        };
        let latitudes = self.values.col(latitude);
        let longitudes = self.values.col(longitude);
        let scale = self.longitude_scale(latitude);
        Mat::from_fn(
            latitudes.nrows(),
            2,
            |i, axis| if axis == 0 { scale * longitudes[i] } else { latitudes[i] },
        )
    }

    /// A `graph` with its nodes in that [`plane`](Self::plane), between axes that have the columns' names and units.
    pub fn scene(&self, graph: &Graph) -> Result<Scene> {
        let scene = Scene::at(graph, self.plane().as_ref())?;
        Ok(match self.geographic() {
            Some([latitude, longitude]) => scene
                .with_x_scaled_by(self.longitude_scale(latitude))
                .with_axis_titles(&self.names[longitude], &self.names[latitude]),
            None => scene.with_axis_titles(&self.names[0], &self.names[1]),
        })
    }

    /// The equirectangular projection: a degree of longitude is shorter than one of latitude by the cosine of the mean of
    /// the column `latitude`.
    fn longitude_scale(&self, latitude: usize) -> f64 {
        (self.values.col(latitude).sum() / self.values.nrows() as f64).to_radians().cos()
    }
}
