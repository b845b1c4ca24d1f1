//! Points, which name their own nodes because there is no graph yet.

use std::path::Path;

use faer::Mat;

use super::{SignalOptions, Signals, frame, from_array, matrix};
use crate::error::{Error, Result};
use crate::graph::{Graph, KnnOptions, Nodes};
use crate::io::array::npy;
use crate::io::files::input::Input;
use crate::io::text::formula::unguard;
use crate::io::text::{Grid, Row, Source, TableLayout, find_column, folded, is_text};
use crate::note::{Note, Noted};

const NODE: [&str; 4] = ["node", "id", "name", "nodeid"];

/// Reads a row of coordinates for each point. The points are named by the column `node`, `id` or `name`, or by
/// a first column of text or of stations, sensors, sites or points, and are otherwise numbered from 0.
pub fn read_points(path: impl AsRef<Path>) -> Result<(Nodes, Signals)> {
    Ok(read_points_with(path, &SignalOptions::default())?.value)
}

/// [`read_points`] with options, and with what was assumed about the file.
pub fn read_points_with(path: impl AsRef<Path>, options: &SignalOptions) -> Result<Noted<(Nodes, Signals)>> {
    let (path, mut notes) = (path.as_ref(), Vec::new());
    let mut input = Input::open(path)?;
    if input.starts_with(npy::MAGIC)? {
        let bytes = input.into_bytes()?;
        let array: Mat<f64> = npy::from_bytes(path, &bytes, &Default::default())?;
        let nodes = Nodes::numbered(if options.transpose { array.ncols() } else { array.nrows() })?;
        return Ok(Noted {
            value: (nodes.clone(), from_array(path, &bytes, &nodes, options, &mut Vec::new())?),
            notes,
        });
    }
    let source = Source::decode(input)?;
    let named = |row: &Row<'_>| match &options.node_column {
        Some(name) => find_column(&row.cells, name),
        None => NODE.iter().find_map(|name| row.cells.iter().position(|cell| folded(cell) == *name)),
    };
    let layout = TableLayout::find(
        &source,
        TableLayout::separator(&source),
        |row| named(row).is_some(),
        |_, _| Ok(false),
        &mut Vec::new(),
    )?;
    let (first, second) = (&layout.sample[0], layout.sample.get(1).unwrap_or(&layout.sample[0]));
    let worded = |row: &Row<'_>| row.cells.iter().skip(1).any(|cell| is_text(cell));
    let like_pandas = first.cells.len() > 1
        && first.cells.iter().zip(0..).all(|(cell, j)| *cell == j.to_string())
        && second.cell(0).contains('.');
    let corner = first.cell(0).is_empty() || is_text(first.cell(0)) && !is_text(second.cell(0));
    let headed = options.header.unwrap_or(named(first).is_some() || worded(first) || corner || like_pandas);
    // pandas and R number the rows in an unnamed column.
    let index = headed && first.cell(0).is_empty();
    let text = (0..=usize::from(index)).rev().find(|&column| is_text(second.cell(column)));
    let identifies = headed
        && ["station", "sensor", "site", "point"].contains(&folded(first.cell(0)).trim_end_matches("id"));
    let key = named(first).filter(|_| headed).or(identifies.then_some(0)).or(text).or(index.then_some(0));

    let grid = Grid::read(&layout, key.unwrap_or(0))?;
    let name = |row, column| unguard(&grid.text(row, column), options.raw_names).to_owned();
    let nodes = match (options.transpose, key) {
        (false, Some(key)) => Nodes::new((usize::from(headed)..grid.height()).map(|row| name(row, key))),
        (false, None) => Nodes::numbered(grid.height() - usize::from(headed)),
        (true, _) if headed => {
            Nodes::new((usize::from(key.is_some())..grid.width).map(|column| name(0, column)))
        }
        (true, _) => Nodes::numbered(grid.width - usize::from(key.is_some())),
    };
    let nodes =
        nodes.map_err(|error| Error::input(path, format!("{error}; give each point a name of its own")))?;
    let node_column = key.filter(|_| headed && !options.transpose).map(|key| first.cell(key).to_owned());
    let options = SignalOptions {
        header: Some(headed),
        node_column: options.node_column.clone().or(node_column),
        ..options.clone()
    };
    let points =
        frame::read(&source, &nodes, &options, &mut notes, |names, value| matrix(nodes.len(), names, value))?;
    Ok(Noted { value: (nodes, points), notes })
}

impl Signals {
    /// The columns of latitude and of longitude, if their names say so.
    pub fn geographic(&self) -> Option<[usize; 2]> {
        let find = |names: &[&str]| self.names.iter().position(|name| names.contains(&folded(name).as_str()));
        Some([find(&["lat", "latitude"])?, find(&["lon", "lng", "long", "longitude"])?])
    }

    /// [`Graph::knn_with`] for these coordinates. If they are [`geographic`](Self::geographic), only those two count.
    pub fn knn(&self, nodes: Nodes, options: &KnnOptions) -> Result<Noted<Graph>> {
        let Some(columns) = self.geographic() else {
            return Graph::knn_with(nodes, self.values.as_ref(), options);
        };
        let places = Mat::from_fn(self.values.nrows(), 2, |i, j| self.values[(i, columns[j])]);
        let mut graph =
            Graph::knn_with(nodes, places.as_ref(), &KnnOptions { geographic: true, ..options.clone() })?;
        let remark = "distances are along the Earth, from the columns of latitude and longitude alone";
        graph.notes.insert(0, Note::remark(remark));
        Ok(graph)
    }

    /// The first two columns, or a map if they are [`geographic`](Self::geographic).
    pub fn plane(&self) -> Mat<f64> {
        let Some([latitude, longitude]) =
            self.geographic().map(|columns| columns.map(|j| self.values.col(j)))
        else {
            return self.values.subcols(0, self.names.len().min(2)).to_owned();
        };
        let squeeze = (latitude.sum() / latitude.nrows() as f64).to_radians().cos();
        Mat::from_fn(latitude.nrows(), 2, |i, axis| [squeeze * longitude[i], latitude[i]][axis])
    }
}
