//! `spectral cluster`

use std::path::PathBuf;

use spectral_gcn::analysis::{Agreement, ClusterOptions, cluster_with};
use spectral_gcn::io::{Cell, Table, read_labels_with};
use spectral_gcn::nn::Task;
use spectral_gcn::plot::Panel;

use crate::context::Context;
use crate::flags::{DrawingArgs, GraphArgs};
use crate::{Result, arguments};

/// Split a graph into clusters with few edges between them
///
/// Two clusters are the best cut along the Fiedler vector. More come from k-means on the lowest eigenvectors.
/// Stray small components do not count: each gets a label of its own, after the clusters'.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  spectral cluster data/karate.csv -k 2 --labels data/karate-factions.csv")]
pub struct Args {
    /// The number of clusters [default: at the widest gap in the spectrum]
    #[arg(short = 'k', value_name = "N", value_parser = arguments::positive)]
    count: Option<usize>,
    /// Report the agreement with these classes: node,label [default: the data set's]
    #[arg(long, value_name = "FILE")]
    labels: Option<PathBuf>,
    /// The column of the labels, if their file has several
    #[arg(long, value_name = "NAME", requires = "labels")]
    label_column: Option<String>,
    #[command(flatten)]
    drawing: DrawingArgs,
    #[command(flatten)]
    graph: GraphArgs,
}

impl Args {
    pub fn run(&self, context: &Context) -> Result {
        context.check_output().and(self.graph.real_only())?;
        let dataset = self.graph.read_dataset(context)?;
        let (graph, mut reading) = (dataset.graph(), self.graph.signal_options(context));
        reading.columns.extend(self.label_column.clone());
        let given = self
            .labels
            .as_ref()
            .map(|path| context.read(path, |path| read_labels_with(path, graph.nodes(), &reading)));
        let given = given.transpose()?.map(|labels| context.noted(labels));

        let mut options = ClusterOptions::default();
        (options.count, options.seed, options.resources) = (self.count, context.seed(), context.resources());
        let clusters = cluster_with(graph, &options)?;
        context.notes(&clusters.notes);
        self.drawing.draw(graph, &self.graph, context, |scene| {
            let names = Vec::from_iter((0..clusters.count).map(|label| format!("cluster {label}")));
            let spectrum =
                (clusters.eigenvalues.len() > clusters.count).then(|| Panel::spectrum(&clusters.eigenvalues));
            Ok([Panel::classes("Clusters", scene, &clusters.labels, &names)?]
                .into_iter()
                .chain(spectrum)
                .collect())
        })?;
        context.emit(&Table::new(["node", "cluster"], graph.node_count(), |i, row| {
            row.extend([Cell::Text(graph.nodes().name(i).into()), Cell::Integer(clusters.labels[i])]);
        }))?;

        let (own, modularity, cut) =
            (&clusters.conductances[..clusters.count], clusters.modularity, clusters.normalized_cut);
        let (mean, worst) =
            (own.iter().sum::<f64>() / own.len() as f64, own.iter().copied().fold(0.0, f64::max));
        context.remark(format_args!("conductance {mean:.4} on average and {worst:.4} at worst; modularity {modularity:.4}; normalized cut {cut:.4}"));
        if let Some(labels) = given.as_ref().or(dataset.labels().filter(|_| dataset.task() == Task::Nodes)) {
            let pairs = clusters
                .labels
                .iter()
                .enumerate()
                .filter_map(|(i, &cluster)| Some((cluster, labels.class(i)?)));
            let Agreement { adjusted_rand, mutual_information, misplaced, count, .. } = Agreement::of(pairs);
            let text = format!(
                "against the labels, the adjusted Rand index is {adjusted_rand:.4} and the normalized mutual information \
                 {mutual_information:.4}; {misplaced} of {count} nodes are misplaced"
            );
            if given.is_some() { context.report(text) } else { context.remark(text) }
        }
        Ok(())
    }
}
