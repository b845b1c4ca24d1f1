//! A graph whose edges lie in a mapped file. Every method takes it, and those that only multiply never copy the edges.

use std::fmt;
use std::panic::RefUnwindSafe;
use std::sync::Arc;

use super::Graph;
use crate::error::Result;
use crate::linalg::sparse::order::Permutation;
use crate::linalg::{Csr, SparseMatrix};
use crate::resources::Resources;

/// The edges in an order in which neighbours lie close together.
pub(crate) struct Reordered {
    pub order: Permutation,
    pub edges: Csr<f64>,
}

/// Checks and returns a file's reordered edges, if it has them. That is put off until they are needed.
type LoadReordered = dyn Fn() -> Result<Option<Reordered>> + Send + Sync + RefUnwindSafe;

pub(super) struct Stored {
    /// The file's edges. A graph that is made from this one has others, unless it changes only self-loops.
    edges: Arc<SparseMatrix>,
    load_reordered: Box<LoadReordered>,
}

impl fmt::Debug for Stored {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Stored").finish_non_exhaustive()
    }
}

impl Graph {
    /// Whether its edges lie in a `.sgraph` file, and not in memory.
    pub fn is_mapped(&self) -> bool {
        self.stored().is_some()
    }

    fn stored(&self) -> Option<&Stored> {
        self.stored.as_deref().filter(|stored| Arc::ptr_eq(&stored.edges, &self.weights.between))
    }

    /// This graph, marked as lying in a file.
    pub(crate) fn in_file(self, load_reordered: Box<LoadReordered>) -> Self {
        let stored = Stored { edges: self.weights.between.clone(), load_reordered };
        Self { stored: Some(Arc::new(stored)), ..self }
    }

    /// The order for locality that its file holds, if there is one.
    pub(crate) fn stored_order(&self) -> Result<Option<Reordered>> {
        self.stored().map_or(Ok(None), |stored| (stored.load_reordered)())
    }

    /// Whether a kernel may keep a copy of the edges to gain a little speed.
    pub(crate) fn may_copy_edges(&self, resources: &Resources) -> bool {
        /// A mapped graph with more entries was put in a file to save memory. A judgement: their copy takes over 1 GB.
        const MAX_ENTRIES: usize = 1 << 28;
        /// The copy with its slack, and a filter's vectors beside it.
        const BYTES_PER_ENTRY: usize = 6;
        const BYTES_PER_NODE: usize = 128;

        let entries = self.links().nonzeros();
        let bytes = BYTES_PER_ENTRY * entries + BYTES_PER_NODE * self.node_count();
        !self.is_mapped() || (entries <= MAX_ENTRIES && resources.has_room_for(bytes as f64))
    }

    /// Fails if it is mapped and directed, and the copy that [`to_undirected`](Self::to_undirected) makes would not fit.
    pub fn admit_undirected(&self, resources: &Resources) -> Result<()> {
        /// The transpose, and both directions with their weights, in vectors that have just grown.
        const BYTES_PER_EDGE: f64 = 60.0;

        if !self.is_mapped() || !self.directed {
            return Ok(());
        }
        let advice =
            "allow more memory, or if the direction is not needed, convert the edges again without it";
        resources.admit(
            BYTES_PER_EDGE * self.edge_count() as f64,
            "joining the two directions of a graph on disk",
            advice,
        )
    }
}
