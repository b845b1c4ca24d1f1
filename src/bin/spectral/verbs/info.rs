//! `spectral info`

use spectral_gcn::io::{Cell, Table};
use spectral_gcn::nn::{Features, Task};
use spectral_gcn::plot::Panel;

use crate::Result;
use crate::context::Context;
use crate::flags::{DrawingArgs, GraphArgs};

/// Count a graph's nodes, edges and components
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

impl Args {
    pub fn run(&self, context: &Context) -> Result {
        context.check_output()?;
        let dataset = self.graph.read_dataset(context)?;
        let graph = dataset.graph();
        self.drawing
            .draw(graph, &self.graph, context, |scene| Ok(vec![Panel::graph(&self.graph.name(), scene)]))?;
        let (n, degrees) = (graph.node_count(), graph.degrees());
        if self.degrees {
            let in_degrees = graph.in_degrees();
            return context.emit(&Table::new(["node", "out_degree", "in_degree"], n, |i, row| {
                row.extend([
                    Cell::Text(graph.nodes().name(i).into()),
                    Cell::Number(degrees[i]),
                    Cell::Number(in_degrees[i]),
                ]);
            }));
        }
        let components = graph.components();
        let mut properties = vec![
            ("nodes", Cell::Integer(n)),
            ("edges", Cell::Integer(graph.edge_count())),
            ("self_loops", Cell::Integer(graph.self_loop_count())),
            ("components", Cell::Integer(components.len())),
            ("isolated", Cell::Integer(components.iter().filter(|nodes| nodes.len() == 1).count())),
            ("directed", Cell::Bool(graph.is_directed())),
            ("weighted", Cell::Bool(graph.is_weighted())),
            ("signed", Cell::Bool(graph.is_signed())),
            ("largest_component", Cell::Integer(components[0].len())),
            ("min_degree", Cell::Number(degrees.iter().copied().fold(f64::MAX, f64::min))),
            ("mean_degree", Cell::Number(degrees.iter().sum::<f64>() / n as f64)),
            ("max_degree", Cell::Number(degrees.iter().copied().fold(0.0, f64::max))),
        ];
        dataset.incomplete().into_iter().for_each(|fault| context.warn(fault));
        let classes =
            dataset.labels().map(|labels| labels.classes().len()).or(dataset.tags().map(Features::width));
        if classes.is_some() || dataset.features().is_some() || dataset.graph_count() > 1 {
            let signals = usize::from(dataset.task() == Task::Signals);
            properties.extend([
                ("graphs", Cell::Integer(dataset.graph_count())),
                ("features", Cell::Integer(dataset.features().map_or(signals, Features::width))),
                ("classes", Cell::Integer(classes.unwrap_or(0))),
                ("splits", Cell::Integer(dataset.splits().len())),
                ("task", Cell::Text(dataset.task().name().into())),
                ("examples", Cell::Integer(dataset.examples().len())),
            ]);
        }
        if let count @ 1.. = dataset.relations().len() {
            properties.push(("relations", Cell::Integer(count)));
        }
        let mut attributes: Vec<&str> = dataset
            .attributes()
            .names()
            .map(|name| name.trim_end_matches(char::is_numeric).strip_suffix('.').unwrap_or(name))
            .collect();
        attributes.dedup();
        if !attributes.is_empty() {
            context.remark(format_args!(
                "the nodes' attributes can stand in place of a file: {}",
                attributes.join(", ").escape_debug()
            ));
        }
        context.emit(&Table::new(["property", "value"], properties.len(), |i, row| {
            row.extend([Cell::Text(properties[i].0.into()), properties[i].1.clone()]);
        }))
    }
}
