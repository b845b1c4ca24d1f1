//! What each way of clustering returns.

/// The clusters of a graph's nodes, numbered in no particular order.
pub(super) struct Partition {
    pub labels: Vec<usize>,
    /// The lowest eigenvalues of the normalized Laplacian, if they were computed on the way.
    pub eigenvalues: Vec<f64>,
    /// The modularity that the same search finds by chance, if that was tried.
    pub chance_modularity: Option<f64>,
}

impl Partition {
    pub fn new(labels: Vec<usize>) -> Self {
        Self { labels, eigenvalues: Vec::new(), chance_modularity: None }
    }
}
