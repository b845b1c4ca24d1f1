//! An order of the nodes in which neighbours lie close together.

use rayon::prelude::*;

use super::{Element, Stencil};
use crate::hash;
use crate::linalg::tabulate;

/// The most rounds of label propagation.
const ROUNDS: usize = 10;

impl<T: Element> Stencil<'_, T> {
    pub(super) fn neighbors(&self, i: usize) -> &[u32] {
        &self.columns[self.offsets[i]..self.offsets[i + 1]]
    }

    pub fn is_banded(&self) -> bool {
        self.band < self.size() / 32
    }

    /// The same matrix, with its nodes reordered if that pays over this many passes. Each row keeps the
    /// order of its entries, so no signal changes by a bit.
    pub fn tuned(self, passes: usize, width: usize) -> Self {
        let (n, bytes) = (self.size(), width * size_of::<T>());
        if width == 1 || n * bytes < 8 << 20 || passes * bytes.min(64) < 1000 || self.is_banded() {
            return self;
        }
        match self.by_levels().or_else(|| self.scattered.then(|| self.by_communities())?) {
            Some(order) => self.reordered(order),
            None => self,
        }
    }

    /// Breadth first, which makes a band of meshes and roads, unless a level is too wide for that.
    fn by_levels(&self) -> Option<Vec<u32>> {
        let (mut seen, mut order) = (vec![false; self.size()], Vec::with_capacity(self.size()));
        let mut enters = |i: &u32| !std::mem::replace(&mut seen[*i as usize], true);
        for root in 0..self.size() as u32 {
            let mut at = order.len();
            order.extend(Some(root).filter(&mut enters));
            while let Some(&i) = order.get(at) {
                order.extend(self.neighbors(i as usize).iter().copied().filter(&mut enters));
                at += 1;
                if order.len() - at > self.size() / 32 {
                    return None;
                }
            }
        }
        Some(order)
    }

    /// By community, if the graph has some. Labels spread from 255 nodes, and in each round a node takes
    /// the label that most of its neighbours have (Raghavan, Albert and Kumara 2007).
    fn by_communities(&self) -> Option<Vec<u32>> {
        let (n, mut labels) = (self.size(), vec![0u8; self.size()]);
        (1..=255).for_each(|label| labels[hash::mix(label.into()) as usize % n] = label);
        for _ in 0..ROUNDS {
            let mut next = vec![0; n];
            next.par_chunks_mut(4096).enumerate().for_each(|(part, next)| {
                let mut votes = [0u16; 256];
                for (i, next) in (part * 4096..).zip(next) {
                    let (voters, mut best) =
                        (self.neighbors(i).iter().take(32), 1 << 8 | u16::from(labels[i]));
                    best *= u16::from(labels[i] != 0);
                    for label in voters.map(|&j| labels[j as usize]) {
                        votes[usize::from(label)] += u16::from(label != 0);
                        best = best.max(votes[usize::from(label)] << 8 | u16::from(label));
                    }
                    (votes, *next) = ([0; 256], best as u8);
                }
            });
            let settled = labels.iter().zip(&next).filter(|(old, new)| old == new && **new != 0).count();
            labels = next;
            if settled > n - n / 20 {
                break;
            }
        }
        let mut members = vec![Vec::new(); 256];
        labels.iter().zip(0..).for_each(|(&label, i)| members[usize::from(label)].push(i));
        // An edge is served from the cache if it stays within a community, and that is a small one.
        let sample = (0..n)
            .step_by(1 + n / 1000)
            .flat_map(|i| self.neighbors(i).iter().map(move |&j| (i, j as usize)));
        let near = |&(i, j): &(usize, usize)| {
            labels[i] == labels[j] && members[usize::from(labels[i])].len() < n / 3
        };
        (3 * sample.clone().filter(near).count() > sample.count()).then(|| members.concat())
    }

    fn reordered(self, order: Vec<u32>) -> Self {
        let (mut position, mut offsets) = (vec![0; order.len()], vec![0]);
        for (&node, place) in order.iter().zip(0..) {
            position[node as usize] = place;
            offsets.push(offsets[place as usize] + self.neighbors(node as usize).len());
        }
        let columns = self.moved(&self.columns, &order, &offsets, |j| position[j as usize]);
        let spread = |(row, i): (&[usize], u32)| columns[row[0]..row[1]].iter().map(|j| j.abs_diff(i)).max();
        Self {
            band: offsets.par_windows(2).zip(0..order.len() as u32).filter_map(spread).max().unwrap_or(0)
                as usize,
            scattered: super::is_scattered(&offsets, &columns),
            values: self
                .values
                .as_ref()
                .map(|values| self.moved(values, &order, &offsets, |value| value).into()),
            factors: tabulate(order.len(), |i| self.factors[order[i] as usize]),
            inputs: self.inputs,
            offsets: offsets.into(),
            columns: columns.into(),
            single: Default::default(),
            reordering: Some([order, position]),
        }
    }

    /// The entries with their rows in a new order.
    fn moved<V: bytemuck::Pod + Send + Sync>(
        &self,
        entries: &[V],
        order: &[u32],
        offsets: &[usize],
        change: impl Fn(V) -> V + Sync,
    ) -> Vec<V> {
        let (mut moved, share) = (crate::linalg::zeroed(entries.len()), order.len().div_ceil(64));
        let mut rest = moved.as_mut_slice();
        let cut = |(part, nodes): (usize, &'_ [u32])| {
            let length = offsets[part * share + nodes.len()] - offsets[part * share];
            rest.split_off_mut(..length).unwrap_or_default()
        };
        let parts: Vec<&mut [V]> = order.chunks(share).enumerate().map(cut).collect();
        parts.into_par_iter().zip(order.par_chunks(share)).for_each(|(mut to, nodes)| {
            for row in nodes.iter().map(|&i| &entries[self.offsets[i as usize]..self.offsets[i as usize + 1]])
            {
                let to = to.split_off_mut(..row.len()).unwrap_or_default();
                to.iter_mut().zip(row).for_each(|(to, &entry)| *to = change(entry));
            }
        });
        moved
    }
}
