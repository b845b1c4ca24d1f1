//! Laplacian eigenmaps (Belkin and Niyogi 2003): each node's entries in the lowest eigenvectors.

use faer::Mat;
use rayon::prelude::*;

use super::options::SpectrumOptions;
use super::spectrum::Spectrum;
use crate::error::{Error, Result, counted};
use crate::graph::LaplacianMatrix;
use crate::note::Note;
use crate::option::COUNT;

/// The dimensions of a map whose options give no count.
const DEFAULT_DIMENSIONS: usize = 2;

/// Coordinates for the nodes, in which neighbours lie close together.
///
/// Each component has its own eigenvectors past the constant one, so that stray components use up no
/// dimension. The largest one's have unit length, and the others' are scaled to the same spread. A component
/// that is too small for them all has zeros.
///
/// ```
/// use spectral_gcn::{Eigenmap, Laplacian, io};
///
/// let map = Eigenmap::new(&io::read_graph("karate")?.laplacian(Laplacian::Normalized), 2)?;
/// assert_eq!(map.coordinates.shape(), (34, 2));
/// # Ok::<(), spectral_gcn::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Eigenmap {
    /// A row per node and a column per dimension.
    pub coordinates: Mat<f64>,
    /// The largest component's eigenvalue for each dimension that it fills.
    pub eigenvalues: Vec<f64>,
    /// What was done about components, and a warning if a repeated eigenvalue is split.
    pub notes: Vec<Note>,
}

impl Eigenmap {
    /// The map into this many dimensions.
    pub fn new(laplacian: &LaplacianMatrix, dimensions: usize) -> Result<Self> {
        Self::with(laplacian, &SpectrumOptions { count: Some(dimensions), ..SpectrumOptions::default() })
    }

    /// The map into `options.count` dimensions, or else two.
    pub fn with(laplacian: &LaplacianMatrix, options: &SpectrumOptions) -> Result<Self> {
        let graph = laplacian.graph().to_undirected();
        let n = laplacian.size();
        let dimensions = options.count.unwrap_or(DEFAULT_DIMENSIONS);
        if dimensions == 0 {
            return Err(Error::Invalid("a map needs at least one dimension".into()));
        }
        // The eigenvectors and the coordinates are held together.
        let bytes = 2.0 * size_of::<f64>() as f64 * n as f64 * dimensions as f64;
        let work = format!("a map into {dimensions} dimensions");
        options.resources.admit(bytes, &work, &format!("choose a smaller {COUNT}"))?;

        // The constant vector is skipped. With negative weights the lowest vector is not constant, and tells the most.
        let skipped = if graph.is_signed() { 0 } else { 1 };
        let components = graph.components();
        let lowest_of = |nodes: &Vec<usize>| {
            let count = (skipped + dimensions).min(nodes.len());
            let options = SpectrumOptions { count: Some(count), ..options.clone() };
            Spectrum::with(&graph.subgraph(nodes).laplacian(laplacian.kind()), &options)
        };
        // Components come largest first, so leaving out the single nodes keeps the two lists aligned.
        let spectra: Vec<Spectrum> =
            components.par_iter().filter(|nodes| nodes.len() > 1).map(lowest_of).collect::<Result<_>>()?;

        let mut coordinates = Mat::zeros(n, dimensions);
        for (nodes, spectrum) in components.iter().zip(&spectra) {
            // A unit vector on m nodes has entries of about 1/√m.
            let scale = (nodes.len() as f64 / components[0].len() as f64).sqrt();
            for (j, vector) in spectrum.eigenvectors().col_iter().skip(skipped).enumerate() {
                for (&i, entry) in nodes.iter().zip(vector.iter()) {
                    coordinates[(i, j)] = scale * entry;
                }
            }
        }
        let largest = spectra.first();
        let eigenvalues = largest.map_or(Vec::new(), |spectrum| spectrum.eigenvalues()[skipped..].to_vec());
        let mut map = Self { coordinates, eigenvalues, notes: Vec::new() };
        map.add_notes(&components, largest, skipped);
        Ok(map)
    }

    /// Notes a split eigenvalue of the `largest` component, and coordinates that were left as zeros.
    fn add_notes(&mut self, components: &[Vec<usize>], largest: Option<&Spectrum>, skipped: usize) {
        let (n, dimensions) = self.coordinates.shape();
        // A spectrum's only warning is that of a split eigenvalue.
        if largest.is_some_and(|spectrum| spectrum.notes().iter().any(Note::is_warning)) {
            self.notes.push(Note::warning(format!(
                "{dimensions} dimensions hold only a part of a repeated eigenvalue's vectors; choose another {COUNT}"
            )));
        }
        if components.len() > 1 {
            let too_small = components.iter().filter(|nodes| nodes.len() < skipped + dimensions).count();
            self.notes.push(Note::remark(format!(
                "each of the {} components is embedded on its own, so distances between them mean nothing; {} too small for every dimension got zeros",
                components.len(),
                counted(too_small, "component")
            )));
        } else if self.eigenvalues.len() < dimensions {
            self.notes.push(Note::warning(format!(
                "{n} nodes fill only {} dimensions, and the rest are zeros",
                self.eigenvalues.len()
            )));
        }
    }
}
