//! What one pass of a network works on. A loss on a few examples needs only the nodes within reach of them.

use std::sync::Arc;

use crate::linalg::{Csr, Real};
use crate::nn::prepare::domain::Domain;
use crate::nn::prepare::inputs::Inputs;
use crate::nn::prepare::stage::Stage;
use crate::nn::tape::{Propagator, Tape, Var};

pub(crate) struct Batch<T> {
    pub domain: Arc<Domain<T>>,
    pub inputs: Arc<Inputs<T>>,
    pub positions: Option<Arc<Inputs<T>>>,
    reading: Option<Propagator<T>>,
    maximizes: bool,
    /// What is to be classified, by its place in the data set.
    pub items: Vec<usize>,
}

impl<T: Real> Batch<T> {
    /// From the rows of the nodes to a row per item.
    pub fn read_out<'a>(&'a self, tape: &mut Tape<'a, T>, x: Var) -> Var {
        let ((rows, width), count) = (tape.shape(x), self.items.len());
        let Some(reading) = &self.reading else { return tape.swap(x, rows / count, width) };
        let y = if self.maximizes { tape.maximum(&reading.matrix, x) } else { tape.propagate(reading, x) };
        match reading.matrix.height() / count {
            1 => y,
            parts => tape.reshape(y, count, parts * width),
        }
    }
}

impl<T: Real> Stage<T> {
    /// Runs of `size` items, or of `size` groups of them, where 0 is all. A group's items must lie together.
    pub fn cut<'i>(&self, mut items: &'i [usize], size: usize) -> Vec<&'i [usize]> {
        let size = if size == 0 { usize::MAX } else { size };
        let Some(groups) = &self.groups else { return items.chunks(size).collect() };
        let next = || {
            let length = items.chunk_by(|&a, &b| groups[a] == groups[b]).take(size).map(<[_]>::len).sum();
            items.split_off(..length).filter(|run| !run.is_empty())
        };
        std::iter::from_fn(next).collect()
    }

    /// The batch for a network that reaches `hops` far, or without end.
    pub fn batch(&self, items: &[usize], hops: Option<usize>) -> Batch<T> {
        let whole = Batch {
            domain: self.domain.clone(),
            inputs: self.inputs.clone(),
            positions: self.positions.clone(),
            reading: None,
            maximizes: self.maximizes,
            items: items.to_vec(),
        };
        let Some(reading) = &self.reading else {
            return Batch { inputs: Arc::new(self.inputs.stacked(items)), ..whole };
        };
        let parts = self.rows_read();
        let rows =
            || items.iter().flat_map(|item| item * parts..(item + 1) * parts).map(|row| reading.row(row));
        let ball =
            self.domain.basis.is_none().then(|| self.ball(rows().flatten().map(|entry| entry.0), hops));
        // With an end to the reach, the nodes outside change nothing, and few are not worth leaving out.
        let Some(nodes) = ball.filter(|nodes| hops.is_none() || 10 * nodes.len() < 9 * self.domain.nodes)
        else {
            return Batch {
                reading: Some(Propagator::general(Csr::from_rows(self.domain.nodes, rows()))),
                ..whole
            };
        };
        let mut after = vec![0u32; self.domain.nodes];
        nodes.iter().zip(1..).for_each(|(&i, count)| after[i] = count);
        let moved = rows().map(|row| row.map(|(j, weight)| (after[j] as usize - 1, weight)));
        Batch {
            domain: Arc::new(self.domain.restricted(&nodes, |i| (after[i] as usize).checked_sub(1))),
            inputs: Arc::new(self.inputs.select(&nodes)),
            positions: self.positions.as_ref().map(|own| Arc::new(own.select(&nodes))),
            reading: Some(Propagator::general(Csr::from_rows(nodes.len(), moved))),
            ..whole
        }
    }

    /// The nodes within `hops` of the `centres`, in ascending order.
    fn ball(&self, centres: impl Iterator<Item = usize>, hops: Option<usize>) -> Vec<usize> {
        let (mut inside, fan) = (vec![false; self.domain.nodes], self.domain.relations);
        let mut enters = |i: &usize| !std::mem::replace(&mut inside[*i], true);
        let (mut nodes, mut rim) = (Vec::from_iter(centres.filter(&mut enters)), 0);
        for operator in
            self.domain.operator.iter().flat_map(|own| std::iter::repeat_n(own, hops.unwrap_or(usize::MAX)))
        {
            if rim == nodes.len() {
                break;
            }
            for at in std::mem::replace(&mut rim, nodes.len())..nodes.len() {
                let neighbors =
                    operator.matrix.row(nodes[at]).map(|(j, _)| if fan == 1 { j } else { j / fan });
                nodes.extend(neighbors.filter(&mut enters));
            }
        }
        // Whole graphs arrive as sorted runs, which this sort only merges.
        nodes.sort();
        nodes
    }
}
