//! Runs the plan: gives each block a solver, admits the work by its memory, and assembles the answer.

use std::sync::atomic::{AtomicU64, Ordering};

use faer::Mat;
use rayon::prelude::*;

use super::canonical::{self, SAME};
use super::plan::{Block, Plan};
use super::{SpectrumOptions, assemble};
use crate::error::{Error, Result};
use crate::graph::LaplacianMatrix;
use crate::linalg::Scalar;
use crate::linalg::dense::{self, Eigenpairs};
use crate::linalg::lowest::{self, Problem};
use crate::note::Note;

/// Blocks up to this size are solved side by side; a larger one has all threads to itself.
const SMALL: usize = 256;

pub(super) struct Solution<T> {
    /// Of the Hermitian form of L.
    pub pairs: Eigenpairs<T>,
    pub notes: Vec<Note>,
    /// False if the last eigenvalue has more copies than were found.
    pub canonical: bool,
}

pub(super) fn solve<T: Scalar>(
    laplacian: &LaplacianMatrix<T>,
    options: &SpectrumOptions,
    vectors: bool,
) -> Result<Solution<T>> {
    let (n, mut notes) = (laplacian.size(), Vec::new());
    let count = match options.count {
        Some(0) => return Err(Error::Invalid("the number of frequencies must be at least 1".into())),
        Some(count) if count > n => {
            notes.push(Note::remark(format!(
                "{count} frequencies were asked for, but the graph has only {n}"
            )));
            n
        }
        count => count.unwrap_or(n),
    };
    let plan = Plan::new(laplacian);
    let blocks = plan.blocks();
    let nulls: Vec<_> = blocks.iter().map(Block::null_vector).collect();
    // The null vectors come first, and any one block might supply all the rest.
    let rest = count.saturating_sub(nulls.iter().flatten().count());
    let task = |(block, null): (_, Option<_>)| Task {
        block,
        count: if null.is_some() { rest } else { rest.max(1) },
        null,
        vectors,
    };
    let tasks: Vec<Task<'_, T>> = blocks.iter().zip(nulls).map(task).collect();
    admit(&tasks, n, if vectors { count } else { 0 }, options)?;

    let cost = |task: &Task<'_, T>| (task.block.size() as u64).saturating_pow(3).min(u64::MAX >> 16);
    let (total, finished) = (tasks.iter().map(|task| cost(task) as f64).sum::<f64>(), AtomicU64::new(0));
    let solve = |task: &Task<'_, T>| {
        let before = finished.fetch_add(cost(task), Ordering::Relaxed) as f64;
        let progress = |done: f64| {
            drop(options.resources.report("decomposing", (before + done * cost(task) as f64) / total))
        };
        task.solve(options, if task.block.size() > SMALL { &progress } else { &|_| () })
    };
    let (large, small) = tasks.split_at(tasks.partition_point(|task| task.block.nodes.len() > SMALL));
    let mut solved = large.iter().map(solve).collect::<Result<Vec<_>>>()?;
    solved.extend(small.par_iter().map(solve).collect::<Result<Vec<_>>>()?);
    let (solved, complete): (Vec<_>, Vec<_>) = solved.into_iter().unzip();

    let modes = assemble::modes(&blocks, &solved);
    let last = modes[count - 1].value;
    let reaches_last =
        |pairs: &Eigenpairs<T>| pairs.values.last().is_some_and(|&own| own <= last + SAME * laplacian.norm());
    let canonical = solved.iter().zip(complete).all(|(pairs, complete)| complete || !reaches_last(pairs));
    if !canonical || modes.get(count).is_some_and(|next| next.value == last) {
        notes.push(split_warning(count, last));
    }
    let modes = &modes[..count];
    let vectors = if vectors { assemble::vectors(n, modes, &blocks, &solved) } else { Mat::zeros(n, 0) };
    Ok(Solution {
        pairs: Eigenpairs { values: modes.iter().map(|mode| mode.value).collect(), vectors },
        notes,
        canonical,
    })
}

pub(super) fn split_warning(count: usize, value: f64) -> Note {
    Note::warning(format!(
        "the lowest {count} frequencies split the repeated eigenvalue {value:.6}, so they hold only a part of its \
         eigenspace; choose another -k, or keep this basis with --save-basis"
    ))
}

fn admit<T: Scalar>(
    tasks: &[Task<'_, T>],
    n: usize,
    columns: usize,
    options: &SpectrumOptions,
) -> Result<()> {
    let bytes = |rows: usize, columns: usize| rows as f64 * columns as f64 * size_of::<T>() as f64;
    let (mut held, mut peak) = (0.0, 0.0f64);
    for task in tasks {
        let size = task.block.size();
        peak = peak.max(
            held + match task.solver() {
                Solver::None => 0.0,
                Solver::Dense => dense::peak_bytes::<T>(size, task.vectors),
                Solver::Iterative => lowest::peak_bytes::<T>(size, task.block.entries(), task.count),
            },
        );
        held += bytes(size, size.min(columns));
    }
    let (work, advice) = match columns {
        0 => {
            (format!("the spectrum of {n} nodes"), "ask for the lowest frequencies with -k, or for --density")
        }
        _ if columns == n => {
            (format!("the basis of {n} nodes"), "ask for the lowest frequencies only, with -k")
        }
        _ => (format!("a basis of {columns} frequencies on {n} nodes"), "choose a smaller -k"),
    };
    options.resources.admit(peak.max(held + bytes(n, columns)), &work, advice)
}

/// What one block must supply.
struct Task<'a, T> {
    block: &'a Block<'a, T>,
    null: Option<Vec<f64>>,
    /// How many eigenpairs besides the null vector, if it has that many.
    count: usize,
    vectors: bool,
}

enum Solver {
    None,
    Dense,
    Iterative,
}

impl<T: Scalar> Task<'_, T> {
    fn solver(&self) -> Solver {
        match self.block.size() {
            size if self.null.is_some() && (self.count == 0 || size == 1) => Solver::None,
            size if size <= 200 + 6 * lowest::block_width(self.count) => Solver::Dense,
            _ => Solver::Iterative,
        }
    }

    /// The block's canonical eigenpairs, and whether the last eigenvalue has all its copies.
    fn solve(&self, options: &SpectrumOptions, progress: &dyn Fn(f64)) -> Result<(Eigenpairs<T>, bool)> {
        let (block, null, scale) = (self.block, self.null.as_deref(), self.block.scale());
        let (mut pairs, complete) = match self.solver() {
            Solver::None => (
                Eigenpairs {
                    values: vec![0.0],
                    vectors: Mat::zeros(block.size(), usize::from(self.vectors)),
                },
                true,
            ),
            Solver::Dense => (self.decompose(progress)?, true),
            Solver::Iterative => {
                // Half the tolerance leaves room for what the canonical rotation mixes.
                let (norm, count) = (block.norm / scale, self.count);
                let (bound, tolerance, same) = (2.0 * norm, 0.5 * options.tolerance * norm, SAME * norm);
                lowest::solve(
                    &Problem { matrix: &block.matrix(), bound, null, count, tolerance, same },
                    &options.resources,
                )?
            }
        };
        // Zeros are exact, so that they count components and no rounding decides their order.
        for (index, value) in pairs.values.iter_mut().enumerate() {
            *value = scale
                * match null {
                    Some(_) if index == 0 => 0.0,
                    Some(_) => value.max(f64::EPSILON / 4.0),
                    None if *value <= SAME => 0.0,
                    None => *value,
                };
        }
        if let Some(z) = null.filter(|_| self.vectors) {
            pairs.vectors.col_as_slice_mut(0).iter_mut().zip(z).for_each(|(entry, &zi)| *entry = T::from(zi));
        }
        let exact = usize::from(null.is_some());
        canonical::settle(block, &mut pairs, exact);
        // The values past the count stay, to tell whether it splits an eigenvalue. Their vectors can go.
        if exact + self.count < pairs.vectors.ncols() {
            pairs.vectors = pairs.vectors.get(.., ..exact + self.count).to_owned();
        }
        Ok((pairs, complete))
    }

    fn decompose(&self, progress: &dyn Fn(f64)) -> Result<Eigenpairs<T>> {
        let (matrix, null) = (self.block.matrix(), self.null.as_deref());
        if self.vectors {
            return dense::decompose(&matrix, null, progress);
        }
        Ok(Eigenpairs {
            values: dense::eigenvalues(&matrix, null, progress)?,
            vectors: Mat::zeros(matrix.size(), 0),
        })
    }
}
