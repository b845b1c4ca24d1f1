//! `spectral report`

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use spectral_gcn::Laplacian;
use spectral_gcn::io::write_report;
use spectral_gcn::plot::{Report, ReportOptions, Size};

use crate::arguments::one_of;
use crate::context::Context;
use crate::flags::{CoordinateArgs, GraphArgs, NodeArgs, SignalArgs, read_signals};
use crate::paths::has_extension;
use crate::timings::Phase;
use crate::{Failure, Result};

/// Explain a graph and its spectrum on one HTML page, which works offline
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  spectral report data/karate.csv --signal data/karate-signal.csv -o karate.html"
)]
pub struct Args {
    /// Signals, of which the first is filtered on the page [default: a made-up one]
    #[arg(long, value_name = "FILE")]
    signal: Option<PathBuf>,
    /// The page's heading [default: the graph's name]
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
    /// Which Laplacian [default: random-walk, which has the eigenvalues of normalized and keeps a constant signal]
    #[arg(long, value_name = "NAME", value_parser = one_of(Laplacian::ALL, Laplacian::name))]
    laplacian: Option<Laplacian>,
    /// The largest that a drawing gets, in pixels [default: 860x640]
    #[arg(long, value_name = "WxH", help_heading = "Drawing")]
    size: Option<Size>,
    #[command(flatten)]
    nodes: NodeArgs,
    #[command(flatten)]
    coordinates: CoordinateArgs,
    #[command(flatten)]
    graph: GraphArgs,
    #[command(flatten)]
    reading: SignalArgs,
}

impl Args {
    pub fn run(&self, context: &Context) -> Result {
        match context.output() {
            Some(path) if has_extension(path, "html") || has_extension(path, "htm") => {}
            None if !io::stdout().is_terminal() => {}
            _ => return Err(Failure::Usage("a report is a page; give -o FILE.html".into())),
        }
        self.graph.real_only()?;
        let graph = self.graph.read(context)?;
        let mut options = ReportOptions::default();
        if let Some(path) = &self.signal {
            let reading = self.reading.options(&self.graph, context);
            let signals = read_signals::<f64>(path, graph.nodes(), &reading, context)?;
            options.signal = Some((signals.names[0].clone(), signals.values.col(0).to_owned()));
        }
        options.title = self.title.clone().unwrap_or_else(|| self.graph.name());
        options.laplacian = self.laplacian.unwrap_or(options.laplacian);
        options.colouring = self.nodes.colouring(&graph, &self.graph, context)?;
        options.size = self.size;
        options.seed = context.seed();
        options.resources = context.resources();
        let scene = self.coordinates.scene(&graph, &self.graph, &self.nodes, context)?;
        let report = Report::new(&graph, &scene, &options)?;
        context.notes(&report.notes);
        context.enter(Phase::Write);
        match context.output() {
            Some(path) => Ok(write_report(path, &report)?),
            None => Ok(io::stdout().write_all(report.html.as_bytes())?),
        }
    }
}
