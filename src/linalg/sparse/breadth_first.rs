//! Breadth-first search over a pattern, whose rows are nodes and whose entries are edges.

use super::pattern::Pattern;

/// A search that its caller advances node by node.
pub(crate) struct BreadthFirst<'a> {
    pattern: &'a Pattern,
    is_discovered: Vec<bool>,
    /// The nodes in the order of their discovery. Those from `visited` on are the queue.
    order: Vec<u32>,
    visited: usize,
}

/// One step of the search.
pub(crate) struct Visit<'a> {
    pub node: usize,
    /// Its neighbours that were not known before. They are queued in this order, which the caller may change.
    pub discovered: &'a mut [u32],
}

impl<'a> BreadthFirst<'a> {
    pub fn new(pattern: &'a Pattern) -> Self {
        let size = pattern.height();
        Self { pattern, is_discovered: vec![false; size], order: Vec::with_capacity(size), visited: 0 }
    }

    /// Queues a node, unless it has been discovered before. This is how a search starts in a new component.
    #[inline]
    pub fn discover(&mut self, node: usize) {
        if !self.is_discovered[node] {
            self.is_discovered[node] = true;
            self.order.push(node as u32);
        }
    }

    /// Takes the next node from the queue and discovers its neighbours. `None` means that the queue is empty.
    #[inline]
    pub fn visit_next(&mut self) -> Option<Visit<'_>> {
        self.visit_next_by(|column| column)
    }

    /// [`Self::visit_next`] for a pattern with several columns for each node, such as one for each type of edge.
    #[inline]
    pub fn visit_next_by(&mut self, node_of_column: impl Fn(usize) -> usize) -> Option<Visit<'_>> {
        let node = *self.order.get(self.visited)? as usize;
        self.visited += 1;
        let known = self.order.len();
        for &column in self.pattern.row(node) {
            self.discover(node_of_column(column as usize));
        }
        Some(Visit { node, discovered: &mut self.order[known..] })
    }

    pub fn queue_length(&self) -> usize {
        self.order.len() - self.visited
    }

    /// The nodes in the order of their discovery.
    pub fn into_order(self) -> Vec<u32> {
        self.order
    }
}
