//! Decomposes a whole graph: shares the work among its components, admits it by its memory, and assembles the answer.

use std::sync::atomic::{AtomicU64, Ordering};

use faer::Mat;
use num_complex::Complex64;
use rayon::prelude::*;

use super::canonical::CLUSTER_WIDTH;
use super::options::SpectrumOptions;
use super::plan::{FoldedComponent, Plan};
use super::solve::{Subproblem, Wanted};
use super::{assemble, gaps};
use crate::error::{Error, Result};
use crate::graph::LaplacianMatrix;
use crate::linalg::dense::Eigenpairs;
use crate::linalg::lowest::Found;
use crate::linalg::{Precompiled, Scalar, reuse_freed_pages};
use crate::note::Note;
use crate::option::{COUNT, OptionName, SAVE_BASIS};
use crate::resources::Resources;

const DENSITY: OptionName = OptionName("density");

/// Components of up to this size are too small to share among threads, by judgement. They are solved side by side and
/// report no progress. A larger one has all threads to itself.
pub(super) const SMALL_COMPONENT: usize = 256;
/// The cap on a component's cost, low enough that the sum of 2¹⁶ such costs does not overflow.
const MAX_COST: u64 = u64::MAX >> 16;

/// The lowest eigenpairs of a graph, not yet checked.
pub(super) struct Decomposition<T> {
    /// Those of the Hermitian form of L.
    pub pairs: Eigenpairs<T>,
    pub notes: Vec<Note>,
    /// False if the last eigenvalue may have more eigenvectors than were found.
    pub canonical: bool,
    /// The places of the pairs whose eigenvalues are too close to others for their vectors to be told apart.
    pub unresolved: Vec<usize>,
}

/// The eigenvalues that the `options` ask for, with their vectors if those are `wanted`.
pub(super) fn decompose<T: Scalar>(
    laplacian: &LaplacianMatrix<T>,
    options: &SpectrumOptions,
    wanted: Wanted,
) -> Result<Decomposition<T>> {
    reuse_freed_pages();
    DECOMPOSE.get::<Decompose<T>>()(laplacian, options, wanted)
}

type Decompose<T> = fn(&LaplacianMatrix<T>, &SpectrumOptions, Wanted) -> Result<Decomposition<T>>;
static DECOMPOSE: Precompiled =
    Precompiled(&[&(plan_and_solve as Decompose<f64>), &(plan_and_solve as Decompose<Complex64>)]);

fn plan_and_solve<T: Scalar>(
    laplacian: &LaplacianMatrix<T>,
    options: &SpectrumOptions,
    wanted: Wanted,
) -> Result<Decomposition<T>> {
    let n = laplacian.size();
    let mut notes = Vec::new();
    let count = frequency_count(options.count, n, &mut notes)?;
    let plan = Plan::new(laplacian);
    let components = plan.components();
    let subproblems = subproblems(&components, count, wanted);
    let columns = if wanted == Wanted::Pairs { count } else { 0 };
    admit(peak_bytes(&subproblems, n, columns), n, columns, &options.resources)?;
    let solved = solve_all(&subproblems, options)?;
    // The largest component's method is the one that matters.
    notes.extend(solved.first().and_then(|largest| largest.note.clone()));

    let modes = assemble::modes(&components, &solved);
    let last = modes[count - 1].value;
    let canonical = has_whole_eigenspaces(&solved, last + CLUSTER_WIDTH * laplacian.norm());
    if !canonical || modes.get(count).is_some_and(|next| next.value == last) {
        notes.push(split_warning(count, last));
    }
    let mut unresolved = Vec::new();
    if wanted == Wanted::Pairs && laplacian.is_graded() {
        unresolved = gaps::unresolved(&modes, &subproblems, laplacian.weight_spread());
        unresolved.retain(|&place| place < count);
    }
    let modes = &modes[..count];
    let values = modes.iter().map(|mode| mode.value).collect();
    let vectors = match wanted {
        Wanted::Pairs => assemble::vectors(n, modes, &components, &solved),
        Wanted::Values => Mat::zeros(n, 0),
    };
    Ok(Decomposition { pairs: Eigenpairs { values, vectors }, notes, canonical, unresolved })
}

/// The warning that the lowest `count` frequencies end inside the eigenspace of `value`.
pub(super) fn split_warning(count: usize, value: f64) -> Note {
    Note::warning(format!(
        "the lowest {count} frequencies split the repeated eigenvalue {value:.6}, so they hold only a part of its \
         eigenspace; choose another {COUNT}, or keep this basis with {SAVE_BASIS}"
    ))
}

/// How many frequencies to compute on `n` nodes, with a note if more were `asked` for than there are.
pub(super) fn frequency_count(asked: Option<usize>, n: usize, notes: &mut Vec<Note>) -> Result<usize> {
    let Some(count) = asked else { return Ok(n) };
    if count == 0 {
        return Err(Error::Invalid("the number of frequencies must be at least 1".into()));
    }
    if count > n {
        notes.push(Note::remark(format!("{count} frequencies were asked for, but the graph has only {n}")));
    }
    Ok(count.min(n))
}

/// What each component must supply, so that the `count` lowest pairs of the graph are among the results.
fn subproblems<'a, T: Scalar>(
    components: &'a [FoldedComponent<'a, T>],
    count: usize,
    wanted: Wanted,
) -> Vec<Subproblem<'a, T>> {
    let nulls: Vec<Option<Vec<f64>>> = components.iter().map(FoldedComponent::null_vector).collect();
    // The null vectors come first, and any one component might supply all the rest.
    let rest = count.saturating_sub(nulls.iter().flatten().count());
    let mut subproblems = Vec::with_capacity(components.len());
    for (component, null) in components.iter().zip(nulls) {
        // A component without a known null vector may still have the eigenvalue 0.
        let count = if null.is_some() { rest } else { rest.max(1) };
        subproblems.push(Subproblem { component, null, count, wanted });
    }
    subproblems
}

/// The most bytes held at once, when the components are solved in turn and then assembled into n × `columns`.
fn peak_bytes<T: Scalar>(subproblems: &[Subproblem<'_, T>], n: usize, columns: usize) -> f64 {
    let bytes = |rows: usize, columns: usize| rows as f64 * columns as f64 * size_of::<T>() as f64;
    let mut results = 0.0;
    let mut peak = 0.0f64;
    for subproblem in subproblems {
        peak = peak.max(results + subproblem.peak_bytes());
        let size = subproblem.component.size();
        results += bytes(size, size.min(columns));
    }
    peak.max(results + bytes(n, columns))
}

/// Fails unless the `bytes` for a basis of n × `columns` are free, and names the cheaper route.
fn admit(bytes: f64, n: usize, columns: usize, resources: &Resources) -> Result<()> {
    if columns == 0 {
        let advice = format!("ask for the lowest frequencies with {COUNT}, or for {DENSITY}");
        resources.admit(bytes, &format!("the spectrum of {n} nodes"), &advice)
    } else if columns == n {
        let advice = format!("ask for the lowest frequencies only, with {COUNT}");
        resources.admit(bytes, &format!("the basis of {n} nodes"), &advice)
    } else {
        let advice = format!("choose a smaller {COUNT}");
        resources.admit(bytes, &format!("a basis of {columns} frequencies on {n} nodes"), &advice)
    }
}

/// Solves the large components one after another, and then the small ones in parallel.
fn solve_all<T: Scalar>(
    subproblems: &[Subproblem<'_, T>],
    options: &SpectrumOptions,
) -> Result<Vec<Found<T>>> {
    // A component's share of the progress is that of the dense solver's n³.
    let cost =
        |subproblem: &Subproblem<'_, T>| (subproblem.component.size() as u64).saturating_pow(3).min(MAX_COST);
    let total_cost: f64 = subproblems.iter().map(|subproblem| cost(subproblem) as f64).sum();
    let started_cost = AtomicU64::new(0);
    let solve = |subproblem: &Subproblem<'_, T>| {
        let before = started_cost.fetch_add(cost(subproblem), Ordering::Relaxed) as f64;
        subproblem.solve(options, &|done| {
            if subproblem.component.size() <= SMALL_COMPONENT {
                return Ok(());
            }
            options.resources.report("decomposing", (before + done * cost(subproblem) as f64) / total_cost)
        })
    };
    let large_count =
        subproblems.partition_point(|subproblem| subproblem.component.node_count > SMALL_COMPONENT);
    let (large, small) = subproblems.split_at(large_count);
    let mut solved = large.iter().map(solve).collect::<Result<Vec<_>>>()?;
    solved.extend(small.par_iter().map(solve).collect::<Result<Vec<_>>>()?);
    Ok(solved)
}

/// Whether every eigenvalue up to `limit` has all its eigenvectors. Only a component's last one can lack some.
fn has_whole_eigenspaces<T>(solved: &[Found<T>], limit: f64) -> bool {
    solved.iter().all(|part| {
        let ends_within_limit = part.pairs.values.last().is_some_and(|&last| last <= limit);
        part.is_complete || !ends_within_limit
    })
}
