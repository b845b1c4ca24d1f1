//! `spectral generations`

use std::io::{self, Write};
use std::path::PathBuf;

use clap::builder::{OsStringValueParser, TypedValueParser};
use spectral_gcn::io::Table;
use spectral_gcn::nn::lesson::Lesson;
use spectral_gcn::plot::{Panel, Scene};

use crate::context::Context;
use crate::flags::{GraphArgs, PlotArgs};
use crate::timings::Phase;
use crate::{Result, findings};

/// Measure how the generations of GCN differ: parameters, time, reach, and a change of graph
///
/// The first generation learns a gain for each of the Laplacian's eigenvectors (bruna), or a spline through those
/// gains. The second learns a polynomial of the Laplacian, and the third (gcn) fixes that at degree 1. One layer of
/// each learns to take the noise off a made-up pattern, and is then tried on other graphs.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  spectral generations")]
#[command(mut_arg("graph", optional))]
pub struct Args {
    #[command(flatten)]
    plot: PlotArgs,
    #[command(flatten)]
    graph: GraphArgs,
}

/// Lets the `graph` be left out, which gives it an empty name.
fn optional(graph: clap::Arg) -> clap::Arg {
    graph
        .required(false)
        .default_value("")
        .hide_default_value(true)
        .value_parser(OsStringValueParser::new().map(PathBuf::from))
        .help("A graph file or a data set, of which at most 2000 nodes are used [default: 1000 made-up sensors]")
}

impl Args {
    pub fn run(&self, context: &Context) -> Result {
        context.check_output_of_text()?;
        self.graph.real_only()?;
        let given = if self.graph.name().is_empty() { None } else { Some(self.graph.read(context)?) };
        context.enter(Phase::Compute);
        let lesson = context.noted(match &given {
            Some(graph) => Lesson::of(graph, context.seed(), &context.resources())?,
            None => Lesson::built_in(context.seed(), &context.resources())?,
        });
        let graph = given.as_ref().unwrap_or(&lesson.graph);
        let colouring = self.plot.nodes.colouring(graph, &self.graph, context)?;
        self.plot.draw_charts(graph, colouring, context, || {
            let scene = match &lesson.coordinates {
                Some(coordinates) if !self.plot.nodes.has_layout() => {
                    Scene::at(&lesson.graph, coordinates.as_ref())?
                }
                _ => self.plot.nodes.laid_out(&lesson.graph),
            };
            Ok(Panel::lesson(&lesson, &scene))
        })?;
        if context.is_for_reading() {
            context.begin_writing();
            return Ok(io::stdout().write_all(findings::page(&lesson).as_bytes())?);
        }
        context.emit(&Table::of_lesson(&lesson))?;
        for sentence in findings::sentences(&lesson) {
            context.remark(sentence);
        }
        Ok(())
    }
}
