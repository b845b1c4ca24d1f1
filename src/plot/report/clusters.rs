//! The page's table of the clusters and their leaders.

use super::Study;
use super::words::paragraph;
use crate::analysis::summarize_clusters;
use crate::error::{Result, counted};
use crate::plot::colour::{class_colour, hex};
use crate::plot::svg::escaped;

/// As many as are ever chosen. There are more only where each component is a cluster.
const MAX_ROWS: usize = 48;

impl Study<'_> {
    /// A paragraph on the clusters, and their table.
    pub(super) fn about_clusters(&self) -> Result<String> {
        let clusters = &self.clusters;
        let summaries = summarize_clusters(&self.graph.positive_part(), &clusters.labels, None)?;
        let mut rows = String::new();
        for (label, summary) in summaries[..clusters.count].iter().enumerate().take(MAX_ROWS) {
            let leaders: Vec<String> = summary.leaders.iter().map(|&node| self.link_to(node)).collect();
            rows += &format!(
                r#"<tr><td><i style="background:{}"></i>{label}</td><td>{}</td><td>{}</td></tr>"#,
                hex(class_colour(label)),
                summary.size,
                leaders.join(" ")
            );
        }

        let edges = if self.graph.is_signed() { "the positive edges" } else { "the edges" };
        let mut sentences = vec![format!(
            "By modularity, {edges} make {}. The modularity is {:.2}: the share of the weight that lies inside clusters, \
             less what chance would put there.",
            counted(clusters.count, "cluster"),
            clusters.modularity
        )];
        // Rewiring keeps each node's number of edges but not its weight, so it is a fair baseline only without weights.
        if let Some(chance) = clusters.chance_modularity.filter(|_| !self.graph.is_weighted()) {
            sentences
                .push(format!("The same search reaches {chance:.2} if the edges are rewired at random."));
        }
        let strays: usize = clusters.sizes[clusters.count..].iter().sum();
        if strays > 0 {
            sentences.push(format!(
                "Components of {edges} that are too small to count, with {} in all, are grey.",
                counted(strays, "node")
            ));
        }
        sentences.push("A cluster's leaders are the nodes with the most weight inside it.".into());
        if clusters.count > MAX_ROWS {
            sentences.push(format!("The table has the {MAX_ROWS} largest."));
        }
        Ok(format!(
            r#"{}<div class="scroll" tabindex="0" role="region" aria-label="The clusters"><table><thead><tr><th>Cluster</th><th>Nodes</th><th>Leaders</th></tr></thead><tbody>{rows}</tbody></table></div>"#,
            paragraph(&sentences)
        ))
    }

    /// A node's name, which selects the node if it is on the page.
    pub(super) fn link_to(&self, node: usize) -> String {
        let name = escaped(self.scene.name(node));
        match self.drawn.index(node) {
            Some(index) => format!(r#"<button class="node" data-node="{index}">{name}</button>"#),
            None => format!(r#"<span class="node">{name}</span>"#),
        }
    }
}
