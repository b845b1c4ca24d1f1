//! The Fourier basis as layers use it.

use crate::error::{Error, Result};
use crate::fourier::{Spectrum, SpectrumOptions};
use crate::graph::{Graph, Laplacian};
use crate::linalg::recurrence::Block;
use crate::linalg::{Csr, Real};
use crate::nn::config::settings::Recipe;
use crate::nn::tape::{Propagator, Tape, Var};
use crate::note::Note;
use crate::resources::Resources;

/// The canonical basis U in the precision of training.
pub(crate) struct Basis<T> {
    pub eigenvalues: Vec<f64>,
    /// A row per frequency.
    pub vectors: Block<T>,
    /// The D in the random-walk Laplacian's transform UᵀDx.
    mass: Option<Propagator<T>>,
    pub bound: f64,
    pub notes: Vec<Note>,
}

impl<T: Real> Basis<T> {
    pub fn new(graph: &Graph, recipe: &Recipe, resources: &Resources) -> Result<Self> {
        let (laplacian, n) = (graph.laplacian(recipe.laplacian), graph.node_count());
        let count = Some(recipe.frequencies).filter(|&count| count > 0);
        let options = SpectrumOptions { count, resources: resources.clone(), ..SpectrumOptions::default() };
        let spectrum = Spectrum::with(&laplacian, &options).map_err(|error| match error {
            Error::Memory { work, needed, available, .. } => {
                let advice = "use only the lowest --frequencies, or a model that needs no basis".into();
                Error::Memory { work, needed, available, advice }
            }
            other => other,
        })?;
        let (u, mass) = (spectrum.eigenvectors(), laplacian.mass());
        let mut vectors = Block::zeros(u.ncols(), n);
        for (row, column) in vectors.as_mut_slice().chunks_exact_mut(n).zip(u.col_iter()) {
            // Entries that would be subnormal in single precision slow every product down.
            row.iter_mut()
                .zip(column.iter())
                .for_each(|(to, &u)| *to = T::of(if u.abs() < 1e-20 { 0.0 } else { u }));
        }
        let diagonal = || Csr::from_rows(n, (0..n).map(|i| [(i, T::of(mass[i]))]));
        let split = || {
            Note::warning(format!(
                "the lowest {} frequencies hold only a part of a repeated eigenvalue's vectors; choose other --frequencies",
                u.ncols()
            ))
        };
        Ok(Self {
            eigenvalues: spectrum.eigenvalues().to_vec(),
            vectors,
            mass: (recipe.laplacian == Laplacian::RandomWalk)
                .then(|| Propagator { matrix: diagonal(), symmetric: true }),
            bound: laplacian.bound(),
            notes: spectrum
                .notes()
                .iter()
                .map(|note| if note.is_warning() { split() } else { note.clone() })
                .collect(),
        })
    }

    /// Uᵀx.
    pub fn analyze<'a>(&'a self, tape: &mut Tape<'a, T>, x: Var) -> Var {
        let x = self.mass.as_ref().map_or(x, |mass| tape.propagate(mass, x));
        tape.transform(self.vectors.as_mat(), x)
    }

    /// Ux̂.
    pub fn synthesize<'a>(&'a self, tape: &mut Tape<'a, T>, coefficients: Var) -> Var {
        tape.transform(self.vectors.as_mat().transpose(), coefficients)
    }
}
