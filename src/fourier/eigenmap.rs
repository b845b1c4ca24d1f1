//! Laplacian eigenmaps (Belkin and Niyogi 2003): each node's entries in the lowest eigenvectors.

use faer::Mat;
use num_complex::Complex64;
use rayon::prelude::*;

use super::decompose::SMALL_COMPONENT;
use super::options::SpectrumOptions;
use super::spectrum::Spectrum;
use crate::error::{Error, Result, counted};
use crate::graph::{Components, LaplacianMatrix};
use crate::linalg::Scalar;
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
pub struct Eigenmap<T = f64> {
    /// A row per node and a column per dimension.
    pub coordinates: Mat<T>,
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
        let laplacian_of = |nodes: &[usize]| Ok(graph.subgraph(nodes).laplacian(laplacian.kind()));
        // The constant vector is skipped. With negative weights the lowest vector is not constant, and tells the most.
        Self::by_component(
            laplacian,
            &laplacian_of,
            |component| usize::from(!component.graph().is_signed()),
            options,
        )
    }
}

impl Eigenmap<Complex64> {
    /// The map of a directed graph into this many complex dimensions, by its magnetic Laplacian.
    ///
    /// The lowest eigenvector is kept, because its phase carries the direction: for a charge q it falls by about
    /// 2πq along each one-way edge. So groups that pass a flow round a cycle lie round a circle in the first
    /// dimension. Each dimension's common phase is arbitrary.
    ///
    /// ```
    /// use spectral_gcn::{Eigenmap, GraphBuilder, Laplacian, Nodes};
    ///
    /// let edges = [(0, 1, 1.0), (1, 2, 1.0), (2, 0, 1.0)];
    /// let cycle = GraphBuilder::new(Nodes::numbered(3)?).directed(true).edges(edges).build()?.value;
    /// let u = Eigenmap::magnetic(&cycle.magnetic_laplacian(Laplacian::Normalized, 0.25)?, 1)?.coordinates;
    /// assert!(((u[(1, 0)] / u[(0, 0)]).arg().to_degrees() + 120.0).abs() < 1e-9);
    /// # Ok::<(), spectral_gcn::Error>(())
    /// ```
    pub fn magnetic(laplacian: &LaplacianMatrix<Complex64>, dimensions: usize) -> Result<Self> {
        Self::magnetic_with(
            laplacian,
            &SpectrumOptions { count: Some(dimensions), ..SpectrumOptions::default() },
        )
    }

    /// The same into `options.count` dimensions, or else two.
    pub fn magnetic_with(laplacian: &LaplacianMatrix<Complex64>, options: &SpectrumOptions) -> Result<Self> {
        let charge = laplacian.charge().unwrap_or(0.0);
        let laplacian_of =
            |nodes: &[usize]| laplacian.graph().subgraph(nodes).magnetic_laplacian(laplacian.kind(), charge);
        let mut map = Self::by_component(laplacian, &laplacian_of, |_| 0, options)?;
        map.notes.push(Note::remark("the lowest eigenvector is kept, since its phase carries the direction"));
        Ok(map)
    }
}

impl<T: Scalar> Eigenmap<T> {
    /// Embeds each component by the eigenvectors of its own Laplacian, past as many of the lowest as `skipped` says.
    fn by_component(
        laplacian: &LaplacianMatrix<T>,
        laplacian_of: &(dyn Fn(&[usize]) -> Result<LaplacianMatrix<T>> + Sync),
        skipped: fn(&LaplacianMatrix<T>) -> usize,
        options: &SpectrumOptions,
    ) -> Result<Self> {
        let n = laplacian.size();
        let dimensions = options.count.unwrap_or(DEFAULT_DIMENSIONS);
        if dimensions == 0 {
            return Err(Error::Invalid("a map needs at least one dimension".into()));
        }
        // The eigenvectors and the coordinates are held together.
        let bytes = 2.0 * size_of::<T>() as f64 * n as f64 * dimensions as f64;
        let work = format!("a map into {dimensions} dimensions");
        options.resources.admit(bytes, &work, &format!("choose a smaller {COUNT}"))?;

        // These are the matrix's components, and not the graph's, because opposite weights can cancel in it.
        let components: Vec<Vec<usize>> = Components::new(laplacian.edges(), laplacian.nodes())
            .iter()
            .map(|members| members.iter().map(|&i| i as usize).collect())
            .collect();
        let embed = |nodes: &Vec<usize>| {
            let own_laplacian = laplacian_of(nodes)?;
            let skipped = skipped(&own_laplacian);
            let count = (skipped + dimensions).min(nodes.len());
            let spectrum =
                Spectrum::with(&own_laplacian, &SpectrumOptions { count: Some(count), ..options.clone() })?;
            Ok(Embedded::new(&spectrum, skipped))
        };
        // Components come largest first, so leaving out the single nodes keeps the two lists aligned.
        let with_edges = &components[..components.partition_point(|nodes| nodes.len() > 1)];
        // Each large one may need all the memory that there is, so those go one after another.
        let (large, small) =
            with_edges.split_at(with_edges.partition_point(|nodes| nodes.len() > SMALL_COMPONENT));
        let mut parts: Vec<Embedded<T>> = large.iter().map(embed).collect::<Result<_>>()?;
        parts.extend(small.par_iter().map(embed).collect::<Result<Vec<_>>>()?);

        let mut coordinates = Mat::zeros(n, dimensions);
        for (nodes, part) in components.iter().zip(&parts) {
            // A unit vector on m nodes has entries of about 1/√m.
            let scale = (nodes.len() as f64 / components[0].len() as f64).sqrt();
            for (j, vector) in part.vectors.col_iter().enumerate() {
                for (&i, entry) in nodes.iter().zip(vector.iter()) {
                    coordinates[(i, j)] = entry.scaled(scale);
                }
            }
        }
        let eigenvalues = parts.first().map_or(Vec::new(), |largest| largest.values.clone());
        let mut map = Self { coordinates, eigenvalues, notes: Vec::new() };
        map.add_notes(components.len(), &parts);
        Ok(map)
    }

    /// Notes a split eigenvalue of the largest component, vectors that are not resolved, and coordinates that were left as
    /// zeros. Of the `components`, those with edges have `parts`.
    fn add_notes(&mut self, components: usize, parts: &[Embedded<T>]) {
        let (n, dimensions) = self.coordinates.shape();
        if parts.first().is_some_and(|largest| largest.splits_eigenvalue) {
            self.notes.push(Note::warning(format!(
                "{dimensions} dimensions hold only a part of a repeated eigenvalue's vectors; choose another {COUNT}"
            )));
        }
        self.notes.extend(parts.iter().flat_map(|part| part.doubts.clone()));
        if components > 1 {
            let too_small = components - parts.iter().filter(|part| part.values.len() == dimensions).count();
            self.notes.push(Note::remark(format!(
                "each of the {components} components is embedded on its own, so distances between them mean nothing; {} too small for every dimension got zeros",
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

/// What is kept of one component's spectrum.
struct Embedded<T> {
    values: Vec<f64>,
    vectors: Mat<T>,
    splits_eigenvalue: bool,
    doubts: Vec<Note>,
}

impl<T: Scalar> Embedded<T> {
    fn new(spectrum: &Spectrum<T>, skipped: usize) -> Self {
        Self {
            values: spectrum.eigenvalues()[skipped..].to_vec(),
            vectors: spectrum.eigenvectors().get(.., skipped..).to_owned(),
            // A spectrum has no other warning.
            splits_eigenvalue: spectrum
                .notes()
                .iter()
                .any(|note| note.is_warning() && !spectrum.doubts.contains(note)),
            doubts: spectrum.doubts.clone(),
        }
    }
}
