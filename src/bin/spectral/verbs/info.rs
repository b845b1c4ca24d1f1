//! `spectral info`

use spectral_gcn::Graph;
use spectral_gcn::io::{Cell, Table};
use spectral_gcn::nn::{Dataset, Features, Task};

use crate::Result;
use crate::context::Context;
use crate::flags::{DrawingArgs, GraphArgs};

/// Count a graph's nodes, edges and components, and name its attributes
#[derive(clap::Args)]
#[command(after_help = "Example:\n  spectral info data/karate.csv")]
pub struct Args {
    /// List each node's out-degree and in-degree instead
    #[arg(long)]
    degrees: bool,
    #[command(flatten)]
    drawing: DrawingArgs,
    #[command(flatten)]
    graph: GraphArgs,
}

/// A row of the table: a name and its value.
type Property = (&'static str, Cell<'static>);

impl Args {
    pub fn run(&self, context: &Context) -> Result {
        context.check_output()?;
        let dataset = self.graph.read_dataset(context)?;
        let graph = dataset.graph();
        self.drawing.draw(graph, &self.graph, context, |_| Ok(Vec::new()))?;
        self.explain_degrees(graph, context);
        if self.degrees {
            return print_degrees(graph, context);
        }
        if let Some(fault) = dataset.incomplete() {
            context.warn(fault);
        }
        context.notes(&dataset.describe_attributes());

        let mut properties = graph_properties(graph);
        properties.extend(dataset_properties(&dataset));
        context.emit(&Table::new(["property", "value"], properties.len(), |i, row| {
            let (name, value) = &properties[i];
            row.push(Cell::Text((*name).into()));
            row.push(value.clone());
        }))
    }

    /// Says what the degrees are, if they are not simply numbers of neighbours.
    fn explain_degrees(&self, graph: &Graph, context: &Context) {
        if graph.is_weighted() {
            let term = if graph.is_signed() { "|weight|" } else { "weight" };
            context.remark(format_args!(
                "the degrees are weighted: they add up each edge's {term}; --unweighted counts the edges"
            ));
        }
        if graph.is_directed() && !self.degrees {
            context.remark("the degrees are out-degrees; --degrees lists the in-degrees too");
        }
    }
}

fn print_degrees(graph: &Graph, context: &Context) -> Result {
    let out_degrees = graph.degrees();
    let in_degrees = graph.in_degrees();
    context.emit(&Table::new(["node", "out_degree", "in_degree"], graph.node_count(), |i, row| {
        row.push(Cell::Text(graph.nodes().name(i).into()));
        row.push(Cell::Number(out_degrees[i]));
        row.push(Cell::Number(in_degrees[i]));
    }))
}

/// The rows that every graph has.
fn graph_properties(graph: &Graph) -> Vec<Property> {
    let components = graph.components();
    let isolated = components.iter().filter(|nodes| nodes.len() == 1).count();
    let degrees = graph.degrees();
    vec![
        ("nodes", Cell::Integer(graph.node_count())),
        ("edges", Cell::Integer(graph.edge_count())),
        ("self_loops", Cell::Integer(graph.self_loop_count())),
        ("components", Cell::Integer(components.len())),
        ("isolated", Cell::Integer(isolated)),
        ("directed", Cell::Bool(graph.is_directed())),
        ("weighted", Cell::Bool(graph.is_weighted())),
        ("signed", Cell::Bool(graph.is_signed())),
        ("largest_component", Cell::Integer(components[0].len())),
        ("min_degree", Cell::Number(degrees.iter().copied().fold(f64::MAX, f64::min))),
        ("mean_degree", Cell::Number(degrees.iter().sum::<f64>() / degrees.len() as f64)),
        ("max_degree", Cell::Number(degrees.iter().copied().fold(0.0, f64::max))),
    ]
}

/// The rows about what comes with the graph, if anything does.
fn dataset_properties(dataset: &Dataset) -> Vec<Property> {
    let mut properties = Vec::new();
    let classes =
        dataset.labels().map(|labels| labels.classes().len()).or(dataset.tags().map(Features::width));
    if classes.is_some() || dataset.features().is_some() || dataset.graph_count() > 1 {
        // A signal that is classified is the one feature of its nodes.
        let implicit_features = usize::from(dataset.task() == Task::Signals);
        let columns_of = |features: &Features| features.width() + features.categories().len();
        properties.extend([
            ("graphs", Cell::Integer(dataset.graph_count())),
            ("features", Cell::Integer(dataset.features().map_or(implicit_features, columns_of))),
            ("classes", Cell::Integer(classes.unwrap_or(0))),
            ("splits", Cell::Integer(dataset.splits().len())),
            ("task", Cell::Text(dataset.task().name().into())),
            ("examples", Cell::Integer(dataset.examples().len())),
        ]);
    }
    if let Some(targets) = dataset.targets() {
        properties.push(("targets", Cell::Integer(targets.names().len())));
    }
    if !dataset.relations().is_empty() {
        properties.push(("relations", Cell::Integer(dataset.relations().len())));
    }
    properties
}
