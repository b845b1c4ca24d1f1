//! Effective resistances: R(u, v) = (eᵤ − eᵥ)ᵀL⁺(eᵤ − eᵥ), for L = D − A.
//!
//! That is the voltage between u and v when a current of 1 flows from one to the other, and each edge conducts as much as
//! it weighs. An edge's weight times its resistance is 1 for a bridge, and small where there are many ways round it.
//!
//! | Route | When | Error |
//! |---|---|---|
//! | Read off a factor of L | If that costs less than the others | Rounding |
//! | One solve for each pair | If the pairs are few | That of the solves |
//! | `projection` | Otherwise | The tolerance |

mod projection;

use faer::Mat;

use self::projection::Projection;
use super::{Components, Graph};
use crate::error::{Error, Result, counted};
use crate::linalg::factor::Survey;
use crate::linalg::solve::network::{Goal, Network, Solver};
use crate::linalg::{Csr, SparseMatrix, power_of_two, zeros};
use crate::note::Note;
use crate::option::{MAX_MEMORY, TOLERANCE, UNWEIGHTED};
use crate::resources::Resources;

/// A factor of this many multiplications gives all resistances within seconds, and is taken whatever a solve costs.
const QUICK_MULTIPLICATIONS: f64 = 5e9;
/// One solve in a panel takes about as long as this many of the factor's multiplications for each entry of L, with the
/// reading of the resistances counted in.
const MULTIPLICATIONS_PER_SOLVE: f64 = 30.0;
/// The residual of a solve for one pair. The error of the resistance is of the order of its square.
const PAIR_TOLERANCE: f64 = 1e-8;
/// The right-hand sides that are solved in one call, so that multigrid's set-up is shared.
const BATCH: usize = 32;
const STAGE: &str = "finding resistances";

/// Which resistances to find, and how exactly.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ResistanceOptions {
    /// The pairs of nodes; every edge by default.
    pub pairs: Option<Vec<(usize, usize)>>,
    /// The largest relative error allowed where exact values cost more; 0.2 by default. The time grows with its inverse
    /// square, and a typical error is a seventh of it.
    pub tolerance: f64,
    /// The seed of an estimate's random projections.
    pub seed: u64,
    /// The memory limit, the progress callback and the way to cancel.
    pub resources: Resources,
}

impl Default for ResistanceOptions {
    fn default() -> Self {
        Self { pairs: None, tolerance: 0.2, seed: 0, resources: Resources::default() }
    }
}

/// Effective resistances, and how exact they are.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Resistances {
    /// The pairs of nodes.
    pub pairs: Vec<(usize, usize)>,
    /// The resistance of each. It is infinite between components.
    pub values: Vec<f64>,
    /// For an estimate, the relative error that all values keep to with a probability of 99%.
    pub error: Option<f64>,
    /// How they were found, and what was assumed.
    pub notes: Vec<Note>,
}

impl Graph {
    /// The effective resistance of every edge.
    ///
    /// ```
    /// let triangle = spectral_gcn::Graph::from_edges(3, [(0, 1), (1, 2), (0, 2)])?;
    /// // A resistor of 1 beside two in a row.
    /// assert!((triangle.resistances()?.values[0] - 2.0 / 3.0).abs() < 1e-12);
    /// # Ok::<(), spectral_gcn::Error>(())
    /// ```
    pub fn resistances(&self) -> Result<Resistances> {
        self.resistances_with(&ResistanceOptions::default())
    }

    /// [`resistances`](Self::resistances) with options.
    pub fn resistances_with(&self, options: &ResistanceOptions) -> Result<Resistances> {
        let graph = self.to_undirected();
        check(&graph, options)?;
        let mut notes = Vec::new();
        if self.is_directed() {
            notes.push(Note::remark("a current flows both ways along an edge, so direction is dropped"));
        }
        let edges = || graph.links().entries().filter(|&(i, j, _)| i < j).map(|(i, j, _)| (i, j)).collect();
        let pairs: Vec<(usize, usize)> = options.pairs.clone().unwrap_or_else(edges);

        let circuit = Circuit::new(&graph, &options.resources);
        let is_apart = |&(u, v): &(usize, usize)| circuit.component_of[u] != circuit.component_of[v];
        let joined: Vec<(usize, usize)> =
            pairs.iter().copied().filter(|pair| pair.0 != pair.1 && !is_apart(pair)).collect();
        let (found, error) = circuit.resistances(&joined, options, &mut notes)?;
        let mut found = found.into_iter();
        let value = |pair: &(usize, usize)| match pair {
            (u, v) if u == v => 0.0,
            _ if is_apart(pair) => f64::INFINITY,
            _ => found.next().expect("each joined pair has a value"),
        };
        let values = pairs.iter().map(value).collect();
        let apart = pairs.iter().filter(|pair| is_apart(pair)).count();
        if apart > 0 {
            notes.push(Note::warning(format!(
                "no path joins {}, so the resistance there is infinite",
                counted(apart, "pair")
            )));
        }
        Ok(Resistances { pairs, values, error, notes })
    }
}

fn check(graph: &Graph, options: &ResistanceOptions) -> Result<()> {
    let n = graph.node_count();
    if !(options.tolerance > 0.0 && options.tolerance < 1.0) {
        return Err(Error::Invalid(format!(
            "{TOLERANCE} is {}, and must lie between 0 and 1",
            options.tolerance
        )));
    }
    if let Some((u, v)) = options.pairs.iter().flatten().find(|&&(u, v)| u.max(v) >= n) {
        return Err(Error::Invalid(format!(
            "the pair ({u}, {v}) is outside a graph of {}",
            counted(n, "node")
        )));
    }
    if graph.is_signed() {
        return Err(Error::Invalid(format!(
            "some weights are negative, and a resistance needs positive ones; {UNWEIGHTED} treats all edges alike"
        )));
    }
    Ok(())
}

/// A graph as a network of resistors.
struct Circuit<'a> {
    graph: &'a Graph,
    component_of: Vec<u32>,
    degrees: Vec<f64>,
    /// The best connected node of each component.
    grounds: Vec<usize>,
    resources: &'a Resources,
}

impl<'a> Circuit<'a> {
    fn new(graph: &'a Graph, resources: &'a Resources) -> Self {
        let degrees: Vec<f64> = (0..graph.node_count()).map(|i| graph.weights.outflow(i)).collect();
        let mut component_of = vec![0; graph.node_count()];
        let mut grounds = Vec::new();
        for (index, members) in Components::new(graph.links(), graph.nodes()).iter().enumerate() {
            let nodes = || members.iter().map(|&i| i as usize);
            nodes().for_each(|i| component_of[i] = index as u32);
            grounds.extend(nodes().max_by(|&a, &b| degrees[a].total_cmp(&degrees[b])));
        }
        Self { graph, component_of, degrees, grounds, resources }
    }

    /// Those of `pairs` that each lie in one component, by the cheapest route, and their error if they are estimates.
    fn resistances(
        &self,
        pairs: &[(usize, usize)],
        options: &ResistanceOptions,
        notes: &mut Vec<Note>,
    ) -> Result<(Vec<f64>, Option<f64>)> {
        let projection = Projection::within(options.tolerance, pairs.len(), options.seed);
        // A projection takes the roots of the weights, of which a mesh has negative ones.
        let can_project = self.graph.links().values().iter().all(|&weight| weight > 0.0);
        let solves = if can_project { pairs.len().min(projection.count) } else { pairs.len() };
        if let Some(values) = self.by_factor(pairs, solves)? {
            notes.push(Note::remark("the resistances are exact, from a sparse factor"));
            return Ok((values, None));
        }
        let (n, entries) = (self.degrees.len(), self.graph.links().nonzeros());
        let bytes =
            Network::peak_bytes(n, entries, solves) + (n * BATCH.min(solves) * size_of::<f64>()) as f64;
        self.resources.admit(
            bytes,
            &format!("finding resistances on {n} nodes"),
            &format!("raise {MAX_MEMORY}"),
        )?;
        let solver = Network::new(self.graph.links().csr(), solves, self.resources)
            .solver(&vec![0.0; n], &self.grounds);
        if solves == pairs.len() {
            notes.push(Note::remark("the resistances are exact, from one solve for each pair"));
            return Ok((self.by_solves(&solver, pairs, notes)?, None));
        }
        notes.push(projection.note());
        let values = projection.estimate(self, &solver, pairs, options.pairs.is_none(), notes)?;
        Ok((values, Some(options.tolerance)))
    }

    /// Reads them off a factor that has an entry for each pair, if that costs less than so many `solves`.
    fn by_factor(&self, pairs: &[(usize, usize)], solves: usize) -> Result<Option<Vec<f64>>> {
        let weights = with_zeros_at(self.graph.links(), pairs);
        let entries = weights.values().len() as f64;
        let budget = QUICK_MULTIPLICATIONS + MULTIPLICATIONS_PER_SOLVE * solves as f64 * entries;
        // The tables of resistances take the place of the fronts, and the answers take a number for each entry.
        let Some(pattern) = Survey::of(&weights).factor_within(budget, 2.0 * entries, self.resources) else {
            return Ok(None);
        };
        self.resources.report(STAGE, 0.0)?;
        let order = &pattern.order;
        let unit = power_of_two(self.degrees.iter().copied().fold(0.0, f64::max));
        let weights = order.reorder(&weights);
        let factor =
            pattern.of_network(&weights, unit.recip(), &vec![0.0; self.degrees.len()], self.resources)?;
        let resistances = factor.resistances(&weights, self.resources)?;
        let of_pair = |&(u, v): &(usize, usize)| {
            let (earlier, later) = if order.position(u) < order.position(v) { (u, v) } else { (v, u) };
            // A row keeps the order of its entries, so their nodes still ascend.
            let row = order.position(earlier);
            let place =
                weights.pattern().row(row).partition_point(|&column| order.node(column as usize) < later);
            resistances[weights.pattern().span(row).start + place] / unit
        };
        Ok(Some(pairs.iter().map(of_pair).collect()))
    }

    fn by_solves(
        &self,
        solver: &Solver,
        pairs: &[(usize, usize)],
        notes: &mut Vec<Note>,
    ) -> Result<Vec<f64>> {
        let mut values = Vec::new();
        let mut residual = 0.0f64;
        for batch in pairs.chunks(BATCH) {
            let mut columns = zeros(self.degrees.len(), batch.len());
            for (j, &(u, v)) in batch.iter().enumerate() {
                columns[(u, j)] = 1.0;
                columns[(v, j)] = -1.0;
            }
            residual =
                residual.max(self.solve(solver, &mut columns, PAIR_TOLERANCE, values.len()..pairs.len())?);
            values.extend(batch.iter().enumerate().map(|(j, &(u, v))| columns[(u, j)] - columns[(v, j)]));
        }
        notes.extend(rounding_warning(residual, PAIR_TOLERANCE.sqrt()));
        Ok(values)
    }

    /// Turns the `currents` into potentials, and returns the residual. They are the first of the solves that are `left`.
    fn solve(
        &self,
        solver: &Solver,
        currents: &mut Mat<f64>,
        tolerance: f64,
        left: std::ops::Range<usize>,
    ) -> Result<f64> {
        let goal = Goal {
            tolerance,
            // A residual then counts at each node by the energy that it would leave there.
            row_scale: &|i| if self.degrees[i] > 0.0 { self.degrees[i].sqrt().recip() } else { 1.0 },
            progress: &|done| self.resources.report(STAGE, (left.start + done) as f64 / left.end as f64),
        };
        Ok(solver.solve(currents.as_mut(), goal, self.resources)?.residual)
    }
}

/// Warns if the solves ended at a `residual` above the `limit`.
fn rounding_warning(residual: f64, limit: f64) -> Option<Note> {
    (residual > limit).then(|| {
        Note::warning(format!(
            "rounding leaves a residual of {residual:.1e}, so some resistances may be wrong; the weights differ too \
             much for double precision"
        ))
    })
}

/// The `weights`, with an entry of 0 for each of the `pairs` that is no edge. The columns of each row ascend.
fn with_zeros_at(weights: &SparseMatrix, pairs: &[(usize, usize)]) -> Csr<f64> {
    let missing = pairs.iter().filter(|&&(u, v)| weights.get(u, v) == 0.0);
    let mut added: Vec<(usize, usize)> = missing.flat_map(|&(u, v)| [(u, v), (v, u)]).collect();
    added.sort_unstable();
    added.dedup();
    Csr::par_from_rows(weights.size(), weights.size(), &|i, row| {
        row.extend(weights.row(i).map(|(j, weight)| (j as u32, weight)));
        let own = added[added.partition_point(|&(u, _)| u < i)..].iter().take_while(|&&(u, _)| u == i);
        row.extend(own.map(|&(_, j)| (j as u32, 0.0)));
        row.sort_unstable_by_key(|&(j, _)| j);
    })
}
