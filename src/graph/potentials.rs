//! Solves (sI + L)y = x. With s = 0 that is y = L⁺x, the potentials at which the currents x flow into the nodes.
//!
//! Each Laplacian is D − A over a diagonal mass M, in its own units. So the system is always (sM + D − A)z = Mu, where u
//! and z are x and y, divided by √M for the normalized one.
//!
//! On each component L maps one vector to 0. That part of x is taken out first, and the solution gets 1/s times it.

use faer::{Mat, MatRef};
use rayon::prelude::*;

use super::{Components, Laplacian, LaplacianMatrix};
use crate::error::{Result, counted};
use crate::linalg::solve::network::{Goal, Network, Solver};
use crate::linalg::solve::{Solution, SolveOptions};
use crate::linalg::sparse::BreadthFirst;
use crate::linalg::{Csr, SparseMatrix, check_signals, finite, tabulate, zeros};
use crate::note::Note;
use crate::option::TOLERANCE;
use crate::resources::Resources;

impl LaplacianMatrix {
    /// L⁺b for each column b, to a relative residual of 1e-8, in time about linear in the edges.
    ///
    /// L is singular, so the part of b that it cannot give is taken out first: for D − A, the mean on each component.
    /// The solution has no such part either.
    ///
    /// ```
    /// use spectral_gcn::{Graph, Laplacian, faer::mat};
    ///
    /// let path = Graph::from_edges(3, [(0, 1), (1, 2)])?.laplacian(Laplacian::Combinatorial);
    /// // A current of 1 through two resistors of 1.
    /// let potentials = path.solve(mat![[1.0], [0.0], [-1.0]].as_ref())?;
    /// assert!((potentials - mat![[1.0], [0.0], [-1.0]]).norm_max() < 1e-12);
    /// # Ok::<(), spectral_gcn::Error>(())
    /// ```
    pub fn solve(&self, right_sides: MatRef<'_, f64>) -> Result<Mat<f64>> {
        Ok(self.solve_with(right_sides, &SolveOptions::default())?.values)
    }

    /// [`solve`](Self::solve) with options, and with the residual and notes on the method and on what was taken out.
    pub fn solve_with(&self, right_sides: MatRef<'_, f64>, options: &SolveOptions) -> Result<Solution> {
        let (n, count) = right_sides.shape();
        check_signals(right_sides, self.size(), "nodes")?;
        options.check()?;
        let bytes =
            (n * count * size_of::<f64>()) as f64 + Network::peak_bytes(n, self.edges().nonzeros(), count);
        let work = format!("solving {} on {n} nodes", counted(count, "system"));
        options.resources.admit(bytes, &work, "solve fewer at a time")?;
        let system = ShiftedLaplacian::new(self, 0.0, count, &options.resources);
        system.solve(right_sides, options.tolerance, &options.resources)
    }
}

/// sI + L, prepared for solves.
pub(crate) struct ShiftedLaplacian {
    shift: f64,
    solver: Solver,
    /// x = scaling ⊙ u, and y = scaling ⊙ z. In a signed graph it also has the signs that make as many weights as possible positive.
    scaling: Vec<f64>,
    mass: Vec<f64>,
    /// The components on which L has a null vector, which is constant in the units of z.
    singular: Vec<Vec<u32>>,
}

impl ShiftedLaplacian {
    /// Prepares for about so many `columns` in all.
    pub fn new(laplacian: &LaplacianMatrix, shift: f64, columns: usize, resources: &Resources) -> Self {
        let n = laplacian.size();
        let mass = laplacian.mass().to_vec();
        let edges = laplacian.edges();
        let is_signed = laplacian.graph().is_signed();
        let signs = if is_signed { balancing_signs(edges) } else { vec![1.0; n] };
        let weights = if is_signed { switched(edges, &signs) } else { edges.csr().clone() };
        // The signed Laplacian has |w| on its diagonal, which for a negative weight is 2|w| more than w.
        let frustration = tabulate(n, |i| {
            let own = weights.row(i).map(|(_, weight)| weight).chain([laplacian.loops()[i]]);
            if is_signed { own.map(|weight| weight.abs() - weight).sum() } else { 0.0 }
        });

        let (network, components) = rayon::join(
            || Network::new(&weights, columns, resources),
            || Components::new(edges, laplacian.nodes()),
        );
        let is_singular = |members: &&[u32]| members.iter().all(|&i| frustration[i as usize] == 0.0);
        let singular: Vec<Vec<u32>> = components.iter().filter(is_singular).map(Vec::from).collect();
        let degree = |i: usize| laplacian.diagonal()[i] * mass[i];
        let best_connected = |members: &Vec<u32>| {
            members.iter().map(|&i| i as usize).max_by(|&a, &b| degree(a).total_cmp(&degree(b)))
        };
        let grounds: Vec<usize> =
            if shift == 0.0 { singular.iter().filter_map(best_connected).collect() } else { Vec::new() };
        let solver = network.solver(&tabulate(n, |i| frustration[i] + shift * mass[i]), &grounds);
        let is_normalized = laplacian.kind() == Laplacian::Normalized;
        let scaling = tabulate(n, |i| if is_normalized { signs[i] * mass[i].sqrt() } else { signs[i] });
        Self { shift, solver, scaling, mass, singular }
    }

    /// The y of each column x.
    pub fn solve(&self, signals: MatRef<'_, f64>, tolerance: f64, resources: &Resources) -> Result<Solution> {
        let (n, count) = signals.shape();
        let mut values = zeros::<f64>(n, count);
        let columns = values.par_col_iter_mut().zip(signals.par_col_iter());
        let null_parts: Vec<NullPart> = columns.map(|(b, x)| self.to_currents(x, b)).collect();

        let goal = Goal {
            tolerance,
            row_scale: &|i| self.scaling[i].abs() / self.mass[i],
            progress: &|done| resources.report("solving", done as f64 / count as f64),
        };
        let solved = self.solver.solve(values.as_mut(), goal, resources)?;
        values.par_col_iter_mut().zip(&null_parts).for_each(|(z, part)| self.to_solution(z, part));

        let residual = solved.residual;
        let mut notes =
            vec![Note::remark(format!("solved by {}, with a residual of {residual:.1e}", solved.method))];
        let share = null_parts.iter().map(|part| part.share).fold(0.0, f64::max);
        if self.shift == 0.0 && share > tolerance {
            notes.push(self.projection_note(share, tolerance));
        }
        if residual > tolerance {
            notes.push(Note::warning(format!(
                "rounding leaves a residual of {residual:.1e}, above the {TOLERANCE} of {tolerance:.0e}: the solution's \
                 values are too large beside their differences along edges"
            )));
        }
        Ok(Solution { values: finite(values)?, residual, notes })
    }

    /// Writes Mu to `b`, without u's part in the null space.
    fn to_currents(&self, x: faer::ColRef<'_, f64>, b: faer::ColMut<'_, f64>) -> NullPart {
        let b = b.try_as_col_major_mut().expect("the column is contiguous").as_slice_mut();
        for ((u, x), unit) in b.iter_mut().zip(x.iter()).zip(&self.scaling) {
            *u = x / unit;
        }
        let means: Vec<f64> = self.singular.iter().map(|members| self.remove_mean(members, b)).collect();
        for (u, mass) in b.iter_mut().zip(&self.mass) {
            *u *= mass;
        }
        let length = x.norm_l2().max(f64::MIN_POSITIVE);
        let unit_square =
            |members: &[u32]| members.iter().map(|&i| self.scaling[i as usize].powi(2)).sum::<f64>();
        let squares = self
            .singular
            .iter()
            .zip(&means)
            .map(|(members, mean)| (mean / length).powi(2) * unit_square(members));
        NullPart { share: squares.sum::<f64>().sqrt(), means }
    }

    /// Turns z into y.
    fn to_solution(&self, z: faer::ColMut<'_, f64>, null_part: &NullPart) {
        let z = z.try_as_col_major_mut().expect("the column is contiguous").as_slice_mut();
        for (members, mean) in self.singular.iter().zip(&null_part.means) {
            self.remove_mean(members, z);
            if self.shift > 0.0 {
                for &i in members {
                    z[i as usize] += mean / self.shift;
                }
            }
        }
        for (z, unit) in z.iter_mut().zip(&self.scaling) {
            *z *= unit;
        }
    }

    /// Subtracts the mean on these `members`, weighted by mass, and returns it.
    fn remove_mean(&self, members: &[u32], values: &mut [f64]) -> f64 {
        let nodes = || members.iter().map(|&i| i as usize);
        let total: f64 = nodes().map(|i| self.mass[i]).sum();
        let mut removed = 0.0;
        // The second round takes out the rounding of the first, which is not small beside what a large mean leaves.
        for _ in 0..2 {
            let mean: f64 = nodes().map(|i| self.mass[i] / total * values[i]).sum();
            nodes().for_each(|i| values[i] -= mean);
            removed += mean;
        }
        removed
    }

    /// Says what was taken out of the right-hand sides, and warns if that was all of one.
    fn projection_note(&self, share: f64, tolerance: f64) -> Note {
        let is_plain = self.scaling.iter().chain(&self.mass).all(|&factor| factor == 1.0);
        let part = if is_plain { "its mean" } else { "its part along the eigenvector of 0" };
        let place = match self.singular.len() {
            1 => String::new(),
            count => format!(" on each of the {count} components"),
        };
        let done = format!("L is singular, so each right-hand side had {part}{place} taken out");
        if share >= 1.0 - tolerance {
            return Note::warning(format!("{done}, which leaves next to nothing of at least one"));
        }
        Note::remark(format!("{done}, which was up to {share:.2e} of its length"))
    }
}

/// The part of one signal that lies in the null space.
struct NullPart {
    /// Its value on each singular component, in the units of u.
    means: Vec<f64>,
    /// Its length over the signal's.
    share: f64,
}

/// A sign for each node, with which all edges of a spanning forest become positive. If a component is *balanced*, all its
/// edges do.
fn balancing_signs(edges: &SparseMatrix) -> Vec<f64> {
    let mut signs = vec![0.0; edges.size()];
    let mut search = BreadthFirst::new(edges.pattern());
    for root in 0..edges.size() {
        search.discover(root);
        while let Some(visit) = search.visit_next() {
            let from_earlier = edges.row(visit.node).find(|&(j, _)| signs[j] != 0.0);
            signs[visit.node] = from_earlier.map_or(1.0, |(j, weight)| signs[j] * weight.signum());
        }
    }
    signs
}

/// The weights times the `signs` of both their ends.
fn switched(edges: &SparseMatrix, signs: &[f64]) -> Csr<f64> {
    Csr::par_from_rows(edges.size(), edges.size(), &|i, row| {
        row.extend(edges.row(i).map(|(j, weight)| (j as u32, signs[i] * signs[j] * weight)));
    })
}
