//! The effective resistances between all nodes that share an entry of a Laplacian's factor, which includes every edge.
//!
//! When node k is eliminated, it has the pivot d, and its remaining neighbours i have the shares pᵢ = −Lᵢₖ, which sum to 1.
//! A current into k spreads to them in those shares, so for any later node j
//!
//! R(k, j) = 1/d + Σᵢ pᵢR(i, j) − ½ Σᵢ Σₗ pᵢpₗR(i, l).
//!
//! Going through the columns backwards gives them all, in twice the factor's multiplications. This is Takahashi's
//! recurrence for the inverse (1973), written for resistances. No term is much larger than R(k, j), so the result keeps its
//! digits whatever the weights. Differences of the inverse's entries would not.

use rayon::prelude::*;

use super::numeric::Factor;
use super::symbolic::{STRIP, Segment, Supernode};
use crate::error::Result;
use crate::linalg::pages::zeroed;
use crate::linalg::real::dot;
use crate::linalg::simd::vectorized;
use crate::linalg::sparse::Csr;
use crate::resources::Resources;

/// The resistances among one supernode's rows: the lower triangle, column after column.
struct Table {
    /// The supernode's rows, as numbered in the whole factor.
    rows: Vec<u32>,
    /// How many of the supernode's children have still to copy from it.
    children_left: u32,
    resistances: Vec<f64>,
}

impl Table {
    fn place(&self, row: u32) -> usize {
        self.rows.partition_point(|&other| other < row)
    }

    /// The table on these `rows`, of which those from `width` on are taken from this one.
    fn for_child(&self, rows: Vec<u32>, width: usize) -> Self {
        let height = rows.len();
        let places: Vec<usize> = rows[width..].iter().map(|&row| self.place(row)).collect();
        let mut resistances = vec![0.0; height * height];
        for (j, &place) in places.iter().enumerate() {
            let source = &self.resistances[place * self.rows.len()..];
            let target = &mut resistances[(width + j) * height + width + j..];
            for (entry, &i) in target.iter_mut().zip(&places[j..]) {
                *entry = source[i];
            }
        }
        Self { rows, children_left: 0, resistances }
    }

    /// Fills in column `k` from the later ones.
    fn add_column(&mut self, k: usize, inverse_pivot: f64, shares: &[f64]) {
        let height = self.rows.len();
        let (column, later) = self.resistances[k * height..].split_at_mut(height);
        let means = &mut column[k + 1..];
        vectorized(
            #[inline(always)]
            || {
                for (j, &share) in shares.iter().enumerate() {
                    let below = &later[j * height..][k + j + 2..height];
                    means[j] += dot(below, &shares[j + 1..]);
                    for (mean, resistance) in means[j + 1..].iter_mut().zip(below) {
                        *mean += share * resistance;
                    }
                }
                let common = inverse_pivot - 0.5 * dot(means, shares);
                for mean in means {
                    *mean += common;
                }
            },
        );
    }
}

impl Factor {
    /// For each entry of the `pairs` above its diagonal, the resistance between its row and its column, and 0 for the others.
    /// The rows are in the order of elimination, and the entries must be among those that were surveyed.
    pub fn resistances(&self, pairs: &Csr<f64>, resources: &Resources) -> Result<Vec<f64>> {
        let offsets = pairs.pattern().offsets();
        let mut resistances = zeroed(pairs.pattern().columns().len());
        let mut rest = resistances.as_mut_slice();
        let descent = Descent { factor: self, pairs, children: self.children(), resources };
        // The tables of those ancestors of the present supernode that have children left.
        let mut ancestors: Vec<Table> = Vec::new();
        let mut subtrees = Vec::new();
        for segment in self.pattern.segments.iter().rev() {
            let answers =
                rest.split_off_mut(offsets[segment.columns.start]..).expect("the segments tile the rows");
            match &segment.halo {
                None => descent.through(segment, &mut ancestors, answers)?,
                Some(halo) if halo.is_empty() => subtrees.push((segment, Vec::new(), answers)),
                Some(halo) => {
                    let of_halo = Table { children_left: 1, ..from_parent(&mut ancestors, halo.clone(), 0) };
                    subtrees.push((segment, vec![of_halo], answers));
                }
            }
        }
        subtrees.into_par_iter().with_max_len(1).try_for_each(|(segment, mut ancestors, answers)| {
            descent.through(segment, &mut ancestors, answers)
        })?;
        Ok(resistances)
    }

    /// For each column, the number of supernodes whose parent it is.
    fn children(&self) -> Vec<u32> {
        let mut children = vec![0; self.pattern.order.nodes.len()];
        for segment in &self.pattern.segments {
            let mut start = segment.rows.start;
            for node in &self.pattern.supernodes[segment.supernodes.clone()] {
                if node.height > node.width {
                    children[segment.whole_row(self.pattern.rows[start + node.width as usize]) as usize] += 1;
                }
                start += node.height as usize;
            }
        }
        children
    }
}

/// The way down the elimination tree.
struct Descent<'a> {
    factor: &'a Factor,
    pairs: &'a Csr<f64>,
    children: Vec<u32>,
    resources: &'a Resources,
}

impl Descent<'_> {
    /// Goes through a segment's supernodes from the last to the first.
    fn through(&self, segment: &Segment, ancestors: &mut Vec<Table>, answers: &mut [f64]) -> Result<()> {
        let Self { factor, resources, .. } = *self;
        let pairs = self.pairs.pattern();
        let first_answer = pairs.offsets()[segment.columns.start];
        let mut all_rows = &factor.pattern.rows[segment.rows.clone()];
        let mut values = &factor.values[segment.values.clone()];
        for &node in factor.pattern.supernodes[segment.supernodes.clone()].iter().rev() {
            resources.check_cancelled()?;
            let (width, height) = (node.width as usize, node.height as usize);
            let stored = all_rows.split_off(all_rows.len() - height..).expect("each supernode has its rows");
            let strips =
                values.split_off(values.len() - node.entries()..).expect("each supernode has its values");
            let rows: Vec<u32> = stored.iter().map(|&row| segment.whole_row(row)).collect();
            let children_left = rows[..width].iter().map(|&column| self.children[column as usize]).sum();
            let mut table = if height > width {
                Table { children_left, ..from_parent(ancestors, rows, width) }
            } else {
                Table { rows, children_left, resistances: vec![0.0; height * height] }
            };
            for k in (0..width).rev() {
                let (inverse_pivot, shares) = column_of(node, strips, k);
                table.add_column(k, inverse_pivot, &shares);
                let own = table.rows[k];
                for at in pairs.span(own as usize).filter(|&at| pairs.columns()[at] > own) {
                    answers[at - first_answer] =
                        table.resistances[k * height + table.place(pairs.columns()[at])];
                }
            }
            if children_left > 0 {
                ancestors.push(table);
            }
        }
        Ok(())
    }
}

/// [`Table::for_child`] of the last of the `ancestors`, which is dropped if that was its last child.
fn from_parent(ancestors: &mut Vec<Table>, rows: Vec<u32>, width: usize) -> Table {
    let parent = ancestors.last_mut().expect("a parent comes after its children");
    parent.children_left -= 1;
    let table = parent.for_child(rows, width);
    ancestors.pop_if(|parent| parent.children_left == 0);
    table
}

/// The inverse pivot of a supernode's column `k`, and the negated entries below it.
fn column_of(node: Supernode, strips: &[f64], k: usize) -> (f64, Vec<f64>) {
    let first = k / STRIP * STRIP;
    let width = STRIP.min(node.width as usize - first);
    let strip = &strips[Supernode { width: first as u32, ..node }.entries()..]
        [..width * (node.height as usize - first)];
    let mut column = strip.chunks_exact(width).skip(k - first).map(|row| row[k - first]);
    let inverse_pivot = column.next().expect("a column has its diagonal");
    (inverse_pivot, column.map(|entry| -entry).collect())
}
