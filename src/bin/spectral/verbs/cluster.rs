//! `spectral cluster`

use std::path::PathBuf;

use spectral_gcn::Graph;
use spectral_gcn::analysis::{
    Agreement, ClusterOptions, Clusters, Objective, cluster_with, summarize_clusters,
};
use spectral_gcn::io::{Cell, Table, TableFormat, read_labels_with};
use spectral_gcn::nn::{Labels, Task};
use spectral_gcn::plot::Panel;

use crate::arguments::{self, one_of};
use crate::context::Context;
use crate::flags::{DrawingArgs, GraphArgs};
use crate::outputs::OutputPath;
use crate::{Failure, Result, terminal};

/// With more classes than this, a table of clusters by classes would be too wide to read.
const MAX_TABULATED_CLASSES: usize = 40;

/// Split a graph into clusters with few edges between them
///
/// Several spectral and multilevel methods compete, and the clusters of the highest modularity win.
/// Stray small components do not count: each gets a label of its own, after the clusters'.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  spectral cluster data/karate.csv -k 2 --labels data/karate-factions.csv")]
pub struct Args {
    /// The number of clusters [default: that of the highest modularity, up to 48]
    #[arg(short = 'k', value_name = "N", value_parser = arguments::positive)]
    count: Option<usize>,
    /// What to optimise; cut is plain spectral clustering, with -k from the widest gap in the spectrum
    #[arg(long, value_name = "NAME", default_value_t, value_parser = one_of(Objective::ALL, Objective::name))]
    objective: Objective,
    /// Below 1, modularity prefers fewer clusters, or cleaner cuts to even sizes [default: 1]
    #[arg(long, value_name = "GAMMA", value_parser = arguments::finite)]
    resolution: Option<f64>,
    /// Make -k parts with the least weight between them, none above 1 + EPS times the mean size
    #[arg(long, value_name = "EPS", value_parser = arguments::finite, allow_negative_numbers = true)]
    balance: Option<f64>,
    /// Write each cluster's size, volume, conductance, leading nodes and main class to a .csv, .tsv or .json file
    #[arg(long, value_name = "FILE")]
    summary: Option<OutputPath>,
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
        context.check_output()?;
        self.check_summary()?;
        let dataset = self.graph.read_dataset(context)?;
        let graph = dataset.graph();
        let given = self.read_labels(graph, context)?;
        let known = given.as_ref().or(dataset.labels().filter(|_| dataset.task() == Task::Nodes));

        let clusters = cluster_with(graph, &self.options(context))?;
        context.notes(&clusters.notes);
        self.draw(graph, &clusters, context)?;
        context.emit(&Table::new(["node", "cluster"], graph.node_count(), |i, row| {
            row.extend([Cell::Text(graph.nodes().name(i).into()), Cell::Integer(clusters.labels[i])]);
        }))?;

        context.remark(scores_in_words(&clusters));
        if let Some(known) = known {
            let agreement = agreement_in_words(&clusters, known);
            if given.is_some() { context.report(agreement) } else { context.remark(agreement) }
        }
        if self.summary.is_none() && given.is_none() {
            return Ok(());
        }
        let summaries = summarize_clusters(graph, &clusters.labels, known)?;
        match &given {
            Some(given) if given.classes().len() <= MAX_TABULATED_CLASSES => {
                let table = Table::of_clusters_by_classes(&summaries[..clusters.count], given);
                context.report(format_args!("clusters by classes\n{}", terminal::whole(&table)));
            }
            Some(_) => {
                context.remark("the classes are too many for a table; --summary has each cluster's main one")
            }
            None => {}
        }
        if let Some(path) = &self.summary {
            context.notes(
                &Table::of_clusters(&summaries, graph.nodes(), known).save(path, &context.table_options())?,
            );
        }
        Ok(())
    }

    /// Fails now, and not after the work, if the summary's file has no format for it.
    fn check_summary(&self) -> Result {
        let Some(path) = &self.summary else { return Ok(()) };
        if !matches!(TableFormat::of(path), Ok(TableFormat::Csv | TableFormat::Tsv | TableFormat::Json)) {
            return Err(Failure::Usage(format!(
                "--summary {} must end in .csv, .tsv or .json",
                path.display()
            )));
        }
        Ok(())
    }

    fn read_labels(&self, graph: &Graph, context: &Context) -> Result<Option<Labels>> {
        let Some(path) = &self.labels else { return Ok(None) };
        let mut options = self.graph.signal_options(context);
        options.columns.extend(self.label_column.clone());
        let labels = context.read(path, |path| read_labels_with(path, graph.nodes(), &options))?;
        Ok(Some(context.noted(labels)))
    }

    fn options(&self, context: &Context) -> ClusterOptions {
        let mut options = ClusterOptions::default();
        options.count = self.count;
        options.objective = self.objective;
        options.resolution = self.resolution;
        options.balance = self.balance;
        options.charge = self.graph.charge;
        options.seed = context.seed();
        options.resources = context.resources();
        options
    }

    fn draw(&self, graph: &Graph, clusters: &Clusters, context: &Context) -> Result {
        self.drawing.draw(graph, &self.graph, context, |scene| {
            let names: Vec<String> = (0..clusters.count).map(|label| format!("cluster {label}")).collect();
            let mut panels = vec![Panel::classes("Clusters", scene, &clusters.labels, &names)?];
            if clusters.eigenvalues.len() > clusters.count {
                panels.push(Panel::spectrum(&clusters.eigenvalues));
            }
            Ok(panels)
        })
    }
}

fn scores_in_words(clusters: &Clusters) -> String {
    let conductances = &clusters.conductances[..clusters.count];
    let mean = conductances.iter().sum::<f64>() / conductances.len() as f64;
    let worst = conductances.iter().copied().fold(0.0, f64::max);
    let Clusters { modularity, normalized_cut, cut, .. } = clusters;
    let chance = clusters
        .chance_modularity
        .map_or(String::new(), |chance| format!(" ({chance:.4} if rewired at random)"));
    format!(
        "conductance {mean:.4} on average and {worst:.4} at worst; modularity {modularity:.4}{chance}; normalized cut \
         {normalized_cut:.4}; weight between clusters {}",
        terminal::number(*cut)
    )
}

fn agreement_in_words(clusters: &Clusters, known: &Labels) -> String {
    let pairs =
        clusters.labels.iter().enumerate().filter_map(|(i, &cluster)| Some((cluster, known.class(i)?)));
    let Agreement { adjusted_rand, mutual_information, misplaced, count, .. } = Agreement::of(pairs);
    format!(
        "against the labels, the adjusted Rand index is {adjusted_rand:.4} and the normalized mutual information \
         {mutual_information:.4}; {misplaced} of {count} nodes are misplaced"
    )
}
