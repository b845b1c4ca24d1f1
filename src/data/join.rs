//! The one rule for joining a table's rows to nodes by name.
//!
//! Each row must name a node, and no node may have two rows. Where only a part of a graph is in use, rows that name
//! no node are skipped. Signals need a row for every node, and labels do not.
//!
//! A [`Join`] records every departure from this. The caller words the error, because only it knows whether a row is
//! a line of a file or a label of a DataFrame.

/// Which row belongs to which node.
pub(crate) struct Join {
    /// For each node, the first row that names it.
    pub row_of_node: Vec<Option<usize>>,
    /// The rows that name no node, in order.
    pub unknown_rows: Vec<usize>,
    /// The rows that name the same node as an earlier row, in order.
    pub repeated_rows: Vec<usize>,
    /// How many different nodes the rows name.
    pub named_nodes: usize,
}

impl Join {
    /// Joins rows to `node_count` nodes, given the node that each row names. Rows are counted from 0.
    pub fn new(node_of_row: impl Iterator<Item = Option<usize>>, node_count: usize) -> Self {
        let mut join = Self {
            row_of_node: vec![None; node_count],
            unknown_rows: Vec::new(),
            repeated_rows: Vec::new(),
            named_nodes: 0,
        };
        for (row, node) in node_of_row.enumerate() {
            match node {
                None => join.unknown_rows.push(row),
                Some(node) if join.row_of_node[node].is_some() => join.repeated_rows.push(row),
                Some(node) => {
                    join.row_of_node[node] = Some(row);
                    join.named_nodes += 1;
                }
            }
        }
        join
    }

    /// The number of rows that were joined.
    pub fn row_count(&self) -> usize {
        self.named_nodes + self.unknown_rows.len() + self.repeated_rows.len()
    }

    /// The nodes that no row names, in order.
    pub fn absent_nodes(&self) -> impl Iterator<Item = usize> {
        (0..self.row_of_node.len()).filter(|&node| self.row_of_node[node].is_none())
    }

    /// Whether every node has a row, and there is no other row unless others are to be skipped.
    pub fn is_exact(&self, skip_other_rows: bool) -> bool {
        let is_complete = self.named_nodes == self.row_of_node.len();
        is_complete && (skip_other_rows || self.named_nodes == self.row_count())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_departure_is_recorded() {
        let join = Join::new([Some(2), None, Some(0), Some(2)].into_iter(), 3);
        assert_eq!(join.row_of_node, [Some(2), None, Some(0)]);
        assert_eq!(join.unknown_rows, [1]);
        assert_eq!(join.repeated_rows, [3]);
        assert_eq!(join.absent_nodes().collect::<Vec<_>>(), [1]);
        assert!(!join.is_exact(true));
    }

    #[test]
    fn other_rows_are_allowed_only_if_they_are_skipped() {
        let join = Join::new([Some(1), None, Some(0)].into_iter(), 2);
        assert!(join.is_exact(true));
        assert!(!join.is_exact(false));
    }
}
