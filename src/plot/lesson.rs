//! The picture of the lesson on the generations: a panel or two for each of their four differences.

use super::chart::{Chart, GroupedBars, Style};
use super::svg::{BLUE, GREEN, ORANGE, VERMILION};
use super::{Panel, Scene};
use crate::nn::lesson::{Change, Cost, Lesson, Measurements, REACHED_SHARE};

/// The colours of the lesson's layers. The first generation's are warm.
const COLOURS: [usize; 4] = [VERMILION, ORANGE, BLUE, GREEN];

impl Panel {
    /// Parameters, set-up and pass against n; the impulse responses of two generations; and the errors on other graphs.
    #[doc(hidden)]
    pub fn lesson(lesson: &Lesson, scene: &Scene) -> Vec<Self> {
        let [bruna, _, polynomial, _] = &lesson.layers;
        vec![
            against_nodes(lesson, "1. Parameters of one filter", "parameters", |cost| cost.parameters as f64),
            against_nodes(lesson, "2a. Time to set up", "milliseconds", |cost| 1e3 * cost.setup_seconds),
            against_nodes(lesson, "2b. Time of one pass", "milliseconds", |cost| 1e3 * cost.pass_seconds),
            impulse("3a", bruna, lesson.source, scene),
            impulse("3b", polynomial, lesson.source, scene),
            errors(lesson),
        ]
    }
}

fn name(layer: &Measurements) -> String {
    format!("{} gen.: {}", layer.generation, layer.kind)
}

/// A line for each layer, on logarithmic axes, where a slope is a power of n.
fn against_nodes(lesson: &Lesson, title: &str, unit: &'static str, figure: fn(&Cost) -> f64) -> Panel {
    let mut chart = Chart::new("nodes n", unit).with_logarithmic_x().with_logarithmic_y();
    for (layer, colour) in lesson.layers.iter().zip(COLOURS) {
        let points = layer.costs.iter().map(|cost| [cost.nodes as f64, figure(cost)]).collect();
        chart.add(&name(layer), Style::MarkedLine, colour, points);
    }
    Panel::new(title, chart)
}

fn impulse(number: &str, layer: &Measurements, source: usize, scene: &Scene) -> Panel {
    let hops = if layer.hops == 1 { "1 hop".into() } else { format!("{} hops", layer.hops) };
    let title = format!("{number}. An impulse, {} generation: {hops}", layer.generation);
    let caption = format!("{}: |output| over its peak; grey is below {REACHED_SHARE}", layer.kind);
    Panel::impulse(&title, &caption, scene, &layer.impulse, source, REACHED_SHARE)
}

fn errors(lesson: &Lesson) -> Panel {
    let mut bars =
        GroupedBars::new(Change::ALL.map(Change::label).to_vec(), "error (the noisy input's is 1)");
    for (layer, colour) in lesson.layers.iter().zip(COLOURS) {
        bars.add(&name(layer), colour, &layer.errors);
    }
    Panel::new("4. Trained on one graph, tested on others", bars)
}
