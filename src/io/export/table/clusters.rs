//! The tables that describe clusters.

use super::{Cell, Table, name_in_list};
use crate::analysis::ClusterSummary;
use crate::data::Labels;
use crate::graph::Nodes;

impl<'a> Table<'a> {
    /// `cluster,size,volume,conductance,leaders`, and with `known` classes also `class,share`: the commonest one, and
    /// its share of the cluster's nodes that have a class. The leaders are listed as in
    /// [`of_neighbors`](Self::of_neighbors).
    ///
    /// # Panics
    /// When it is written, if the `summaries` were made for other nodes or classes.
    pub fn of_clusters(summaries: &'a [ClusterSummary], nodes: &'a Nodes, known: Option<&'a Labels>) -> Self {
        let mut header = vec!["cluster", "size", "volume", "conductance", "leaders"];
        if known.is_some() {
            header.extend(["class", "share"]);
        }
        Self::new(header, summaries.len(), move |cluster, row| {
            let summary = &summaries[cluster];
            let leaders: Vec<_> =
                summary.leaders.iter().map(|&node| name_in_list(nodes.name(node))).collect();
            row.extend([Cell::Integer(cluster), Cell::Integer(summary.size)]);
            row.extend([Cell::Number(summary.volume), Cell::Number(summary.conductance)]);
            row.push(Cell::Text(leaders.join(" ").into()));
            match (known, summary.main_class()) {
                (Some(known), Some((class, share))) => {
                    row.extend([Cell::text(&known.classes()[class]), Cell::Number(share)])
                }
                (Some(_), None) => row.extend([Cell::Empty, Cell::Empty]),
                (None, _) => {}
            }
        })
    }

    /// `cluster` and a column for each `known` class: how many of its nodes are in that cluster.
    pub fn of_clusters_by_classes(summaries: &'a [ClusterSummary], known: &Labels) -> Self {
        let class_count = known.classes().len();
        let header = ["cluster"].into_iter().chain(known.classes().iter().map(String::as_str));
        Self::new(header, summaries.len(), move |cluster, row| {
            let mut counts = vec![0; class_count];
            for &(class, nodes) in
                summaries[cluster].classes.iter().filter(|&&(class, _)| class < class_count)
            {
                counts[class] = nodes;
            }
            row.push(Cell::Integer(cluster));
            row.extend(counts.into_iter().map(Cell::Integer));
        })
    }
}
