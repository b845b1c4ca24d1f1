//! From a data set's features to what the first layer gets, in the same way for training and prediction.

use foldhash::HashMap;

use crate::data::Features;
use crate::error::{Error, Result, listed};
use crate::graph::{Graph, Nodes};
use crate::linalg::recurrence::Block;
use crate::linalg::{Csr, Real};
use crate::named::named_enum;
use crate::nn::tape::{Tape, Var};
use crate::nn::tasks::TaskGraph;
use crate::note::Note;
use crate::resources::Resources;

named_enum! {
    /// How features are scaled.
    pub enum Scaling {
        /// By rows if they are like a bag of words, with none negative and most zero; otherwise standard.
        Auto = "auto",
        /// Each node's features are divided by the sum of their absolute values.
        Rows = "rows",
        /// What is not 0 becomes 1.
        Binary = "binary",
        /// Each column gets the mean 0 and the standard deviation 1.
        Standard = "standard",
        /// They stay as they are.
        None = "none",
    }
}

/// Degrees from this one up share a feature.
const MAX_DEGREE: usize = 999;

/// What a model remembers about the features that it was trained on.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Encoding {
    /// There were none, so each node was a feature of its own.
    Identity(Nodes),
    /// There were none on many graphs, so each of this many degrees was a feature.
    Degrees(usize),
    Columns {
        width: usize,
        /// Empty if the columns had no names.
        names: Vec<String>,
        scaling: Scaling,
        /// For standard scaling, each column's mean and deviation. If empty, they are measured anew.
        moments: Vec<[f64; 2]>,
    },
}

impl Encoding {
    pub(crate) fn fit(layout: &TaskGraph<'_>, many_graphs: bool, scaling: Scaling) -> Self {
        let features = match &layout.features {
            Some(features) => features,
            None if many_graphs => {
                return Self::Degrees(degrees(&layout.graph, MAX_DEGREE).max().unwrap_or(0) + 1);
            }
            None => return Self::Identity(layout.graph.nodes().clone()),
        };
        let scaling =
            settled(if scaling == Scaling::Auto { layout.scaling } else { scaling }, &features.matrix);
        let moments = if scaling == Scaling::Standard {
            moments(&layout.sample.as_ref().unwrap_or(features).matrix)
        } else {
            Vec::new()
        };
        Self::Columns { width: features.width(), names: features.names().to_vec(), scaling, moments }
    }

    /// What was done to the features.
    pub(crate) fn note(&self) -> Note {
        Note::remark(match self {
            Self::Identity(_) => "there are no features, so each node is a feature of its own".into(),
            Self::Degrees(_) => "there are no features, so each degree is a feature".into(),
            Self::Columns { scaling: Scaling::None, .. } => "the features are not scaled".into(),
            Self::Columns { scaling, .. } => {
                format!("the features are scaled as by --scale-features {scaling}")
            }
        })
    }

    pub(crate) fn apply<T: Real>(&self, layout: &TaskGraph<'_>, resources: &Resources) -> Result<Inputs<T>> {
        let (width, names, scaling, stored) = match self {
            Self::Identity(_) | Self::Degrees(_) if layout.features.is_some() => {
                return Err(Error::Invalid(
                    "the model was trained without features; leave out --features".into(),
                ));
            }
            Self::Identity(known) => return identity(known, layout.graph.nodes()),
            &Self::Degrees(width) => {
                let rows = degrees(&layout.graph, width - 1).map(|degree| [(degree, T::ONE)]);
                return Ok(Inputs::Sparse(Csr::from_rows(width, rows)));
            }
            Self::Columns { width, names, scaling, moments } => (*width, names, *scaling, moments),
        };
        let features = layout.features.as_deref().filter(|features| features.width() == width).ok_or_else(|| {
            let given = layout.features.as_ref().map_or("none are".into(), |own| format!("{} are", own.width()));
            Error::Invalid(format!("the model takes {width} features, but {given} given; give --features like those it was trained on"))
        })?;
        let (x, place) = (&features.matrix, places(features, names)?);
        let scaling = settled(scaling, x);
        let row = |i: usize| {
            let sum: f64 =
                if scaling == Scaling::Rows { x.row(i).map(|entry| entry.1.abs()).sum() } else { 1.0 };
            let place = &place;
            x.row(i)
                .map(move |(j, value)| (place[j], if scaling == Scaling::Binary { 1.0 } else { value / sum }))
        };
        if scaling != Scaling::Standard && 4 * x.values().len() < x.height() * width {
            let rows = (0..x.height()).map(|i| row(i).map(|(j, value)| (j, T::of(value))));
            return Ok(Inputs::Sparse(Csr::from_rows(width, rows)));
        }
        let bytes = 3.0 * x.height() as f64 * width as f64 * size_of::<T>() as f64;
        resources.admit(
            bytes,
            "holding the features as a dense matrix",
            "give --scale-features rows, which keeps zeros",
        )?;
        let moments = match scaling {
            Scaling::Standard if stored.is_empty() => moments(x),
            Scaling::Standard => stored.clone(),
            _ => vec![[0.0, 1.0]; width],
        };
        let scaled = |j: usize, value: f64| T::of((value - moments[j][0]) / moments[j][1]);
        let (zeros, mut dense) =
            (Vec::from_iter((0..width).map(|j| scaled(j, 0.0))), Block::zeros(x.height(), width));
        for (i, to) in dense.as_mut_slice().chunks_exact_mut(width).enumerate() {
            to.copy_from_slice(&zeros);
            row(i).for_each(|(j, value)| to[j] = scaled(j, value));
        }
        Ok(Inputs::Dense(dense))
    }
}

fn settled(scaling: Scaling, x: &Csr<f64>) -> Scaling {
    let like_words =
        || 2 * x.values().len() < x.height() * x.width() && x.values().iter().all(|&value| value > 0.0);
    match scaling {
        Scaling::Auto if like_words() => Scaling::Rows,
        Scaling::Auto => Scaling::Standard,
        given => given,
    }
}

/// Each column's mean and standard deviation. A constant column is kept, and not made 0.
fn moments(x: &Csr<f64>) -> Vec<[f64; 2]> {
    let (n, entries) = (x.height() as f64, || x.rows().flatten());
    let (mut mean, mut zeros, mut squares) = (vec![0.0; x.width()], vec![n; x.width()], vec![0.0; x.width()]);
    entries().for_each(|(j, value)| (mean[j], zeros[j]) = (mean[j] + value / n, zeros[j] - 1.0));
    entries().for_each(|(j, value)| squares[j] += (value - mean[j]).powi(2));
    let column = |j: usize| match ((squares[j] + zeros[j] * mean[j].powi(2)) / n).sqrt() {
        deviation if deviation > 1e-10 * mean[j].abs() => [mean[j], deviation],
        _ => [0.0, if mean[j] == 0.0 { 1.0 } else { mean[j].abs() }],
    };
    (0..x.width()).map(column).collect()
}

/// For each column of `features`, its place among the model's. They are matched by name if they share any.
fn places(features: &Features, names: &[String]) -> Result<Vec<usize>> {
    let known: HashMap<&String, usize> = names.iter().zip(0..).collect();
    let own = features.names();
    if own == names || known.len() < names.len() || own.iter().all(|name| !known.contains_key(name)) {
        return Ok((0..features.width()).collect());
    }
    let absent = listed(names.iter().filter(|name| !own.contains(name)));
    if !absent.is_empty() {
        return Err(Error::Invalid(format!(
            "the model was trained on the features {absent}, which are not among those given"
        )));
    }
    Ok(own.iter().map(|name| known[name]).collect())
}

/// Each node's number of neighbours, up to `most`.
fn degrees(graph: &Graph, most: usize) -> impl Iterator<Item = usize> + use<> {
    let graph = graph.to_undirected();
    (0..graph.node_count()).map(move |i| graph.neighbors(i).len().min(most))
}

fn identity<T: Real>(known: &Nodes, nodes: &Nodes) -> Result<Inputs<T>> {
    let places = nodes.iter().enumerate().map(|(i, name)| Some([(known.position_near(name, i)?, T::ONE)]));
    let rows: Vec<_> = places.collect::<Option<_>>().ok_or_else(|| {
        let unknown = listed(nodes.iter().filter(|name| known.position(name).is_none()));
        Error::Invalid(format!(
            "the model belongs to another graph: it was trained without features, so it knows only its own nodes, and not {unknown}"
        ))
    })?;
    Ok(Inputs::Sparse(Csr::from_rows(known.len(), rows)))
}

/// A row per node.
pub(crate) enum Inputs<T> {
    Sparse(Csr<T>),
    Dense(Block<T>),
}

impl<T: Real> Inputs<T> {
    pub fn width(&self) -> usize {
        match self {
            Self::Sparse(x) => x.width(),
            Self::Dense(x) => x.width,
        }
    }

    /// The `rows` as one column, in which the entries of one former column lie together.
    pub fn stacked(&self, rows: &[usize]) -> Self {
        let mut column = Block::zeros(rows.len() * self.width(), 1);
        for (at, &i) in rows.iter().enumerate() {
            let mut set = |(j, value): (usize, T)| column.as_mut_slice()[j * rows.len() + at] = value;
            match self {
                Self::Sparse(x) => x.row(i).for_each(&mut set),
                Self::Dense(x) => x.row(i).iter().copied().enumerate().for_each(&mut set),
            }
        }
        Self::Dense(column)
    }

    pub fn select(&self, rows: &[usize]) -> Self {
        match self {
            Self::Sparse(x) => Self::Sparse(Csr::from_rows(x.width(), rows.iter().map(|&i| x.row(i)))),
            Self::Dense(x) => {
                let mut part = Block::zeros(rows.len(), x.width);
                part.as_mut_slice()
                    .chunks_exact_mut(x.width)
                    .zip(rows)
                    .for_each(|(to, &i)| to.copy_from_slice(x.row(i)));
                Self::Dense(part)
            }
        }
    }

    pub fn on<'a>(&'a self, tape: &mut Tape<'a, T>) -> Var {
        match self {
            Self::Sparse(x) => tape.sparse(x),
            Self::Dense(x) => tape.constant(x),
        }
    }
}
