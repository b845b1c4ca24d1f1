//! The Fourier basis as layers use it.

use faer::MatRef;

use crate::error::{Error, Result};
use crate::fourier::{Spectrum, SpectrumOptions};
use crate::graph::{Graph, Laplacian};
use crate::linalg::Block;
use crate::linalg::{Csr, Real};
use crate::nn::tape::{Propagator, Tape, Var};
use crate::note::Note;
use crate::option::FREQUENCIES;
use crate::resources::Resources;

/// Smaller entries of the basis become 0. Their products could be subnormal in single precision (below 10⁻³⁸),
/// which slows arithmetic down, and they are far below its rounding error.
const NEGLIGIBLE: f64 = 1e-20;

/// The canonical basis U in the precision of training.
pub(crate) struct FourierBasis<T> {
    pub eigenvalues: Vec<f64>,
    /// Uᵀ, with a row per frequency.
    pub vectors: Block<T>,
    /// The D in the random-walk Laplacian's transform UᵀDx.
    mass: Option<Propagator<T>>,
    /// No eigenvalue of the Laplacian is larger.
    pub bound: f64,
    /// What the decomposition had to say.
    pub notes: Vec<Note>,
}

impl<T: Real> FourierBasis<T> {
    /// The lowest `frequencies` eigenvectors of a graph's Laplacian, or all of them if that is 0.
    pub fn new(graph: &Graph, kind: Laplacian, frequencies: usize, resources: &Resources) -> Result<Self> {
        let laplacian = graph.laplacian(kind);
        let count = if frequencies == 0 { None } else { Some(frequencies) };
        let options = SpectrumOptions { count, resources: resources.clone(), ..SpectrumOptions::default() };
        let spectrum = Spectrum::with(&laplacian, &options).map_err(with_advice_for_training)?;
        let mass = (kind == Laplacian::RandomWalk).then(|| diagonal(laplacian.mass()));
        Ok(Self {
            eigenvalues: spectrum.eigenvalues().to_vec(),
            vectors: transposed(spectrum.eigenvectors()),
            mass,
            bound: laplacian.bound(),
            notes: notes_for_training(&spectrum),
        })
    }

    /// The Fourier transform Uᵀx.
    pub fn analyze<'a>(&'a self, tape: &mut Tape<'a, T>, mut x: Var) -> Var {
        if let Some(mass) = &self.mass {
            x = tape.propagate(mass, x);
        }
        tape.transform(self.vectors.as_mat(), x)
    }

    /// The inverse transform Ux̂.
    pub fn synthesize<'a>(&'a self, tape: &mut Tape<'a, T>, coefficients: Var) -> Var {
        tape.transform(self.vectors.as_mat().transpose(), coefficients)
    }
}

/// Uᵀ in the precision of training.
fn transposed<T: Real>(u: MatRef<'_, f64>) -> Block<T> {
    let mut vectors = Block::zeros(u.ncols(), u.nrows());
    for (row, column) in vectors.as_mut_slice().chunks_exact_mut(u.nrows()).zip(u.col_iter()) {
        for (entry, &value) in row.iter_mut().zip(column.iter()) {
            *entry = T::of(if value.abs() < NEGLIGIBLE { 0.0 } else { value });
        }
    }
    vectors
}

fn diagonal<T: Real>(entries: &[f64]) -> Propagator<T> {
    let rows = entries.iter().enumerate().map(|(i, &entry)| [(i, T::of(entry))]);
    Propagator { matrix: Csr::from_rows(entries.len(), rows), symmetric: true }
}

/// The decomposition's advice on memory names options that training does not have, so it is replaced.
fn with_advice_for_training(error: Error) -> Error {
    let Error::Memory { work, needed, available, .. } = error else { return error };
    let advice = format!("use only the lowest {FREQUENCIES}, or a model that needs no basis");
    Error::Memory { work, needed, available, advice }
}

/// The spectrum's notes. Its warning, that the count splits an eigenspace, is reworded for training's options.
fn notes_for_training(spectrum: &Spectrum) -> Vec<Note> {
    let count = spectrum.eigenvectors().ncols();
    let mut notes = spectrum.notes().to_vec();
    for note in &mut notes {
        if note.is_warning() {
            *note = Note::warning(format!(
                "the lowest {count} frequencies hold only a part of a repeated eigenvalue's vectors; choose other {FREQUENCIES}"
            ));
        }
    }
    notes
}
