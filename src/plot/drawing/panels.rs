//! The panels that draw a graph, and the colours that each gives its nodes.

use faer::ColRef;
use num_complex::Complex64;

use super::key::{ColourBar, Entry, Key, Legend};
use super::{Drawing, MAX_DOTS, Mark};
use crate::error::Result;
use crate::linalg::Scalar;
use crate::plot::colour::{
    ColourScale, GAP_COLOUR, Palette, STRAY_COLOUR, class_colour, in_order_of_colours,
};
use crate::plot::colouring::{Values, numbered};
use crate::plot::svg::{BLUE, SKY_BLUE, Shape};
use crate::plot::{Colouring, Panel, Scene};

/// Up to this many nodes, the plain colour is a light one, on which names can be read.
const MAX_LIGHT_NODES: usize = 300;

impl Mark {
    /// The mark of a signal's value, or of a gap in it.
    fn of_value(value: f64, scale: ColourScale) -> Self {
        if value.is_nan() {
            return Self::disc(GAP_COLOUR);
        }
        let fraction = scale.fraction(value);
        // Values near 0 are pale, and must not cover the others. Nor must anything cover an outlier.
        let is_clipped = !(scale.low..=scale.high).contains(&value);
        let emphasis = if scale.palette == Palette::Diverging {
            (2.0 * fraction - 1.0).abs()
        } else {
            f64::from(is_clipped)
        };
        Self { emphasis: emphasis as f32, ..Self::disc(scale.colour_at(fraction)) }
    }
}

impl Panel {
    /// The graph alone. In every drawing a dot's size follows its degree, and the leading nodes have their names.
    pub fn graph(title: &str, scene: &Scene) -> Self {
        let n = scene.places.len();
        let is_light = n <= MAX_LIGHT_NODES || scene.surface.is_some();
        let mark = Mark::disc(class_colour(if is_light { SKY_BLUE } else { BLUE }));
        Self::new(title, Drawing::new(scene, vec![mark; n], Key::None))
    }

    /// A signal on the graph. Of a complex one the real part is shown, and a gap is an empty ring.
    pub fn signal<T: Scalar>(title: &str, scene: &Scene, values: ColRef<'_, T>) -> Result<Self> {
        Self::signal_like(title, scene, values, values)
    }

    /// A signal in the colours that `like` has, so that the two can be compared.
    pub fn signal_like<T: Scalar>(
        title: &str,
        scene: &Scene,
        values: ColRef<'_, T>,
        like: ColRef<'_, T>,
    ) -> Result<Self> {
        let real_parts = |column: ColRef<'_, T>| column.iter().map(|value| value.re()).collect::<Vec<f64>>();
        Self::real_signal(title, scene, &real_parts(values), ColourScale::of(&real_parts(like)))
    }

    fn real_signal(title: &str, scene: &Scene, values: &[f64], scale: ColourScale) -> Result<Self> {
        scene.check_length(values.len())?;
        let marks = values.iter().map(|&value| Mark::of_value(value, scale)).collect();
        Ok(Self::new(title, Drawing::new(scene, marks, Key::Bar(ColourBar::new(scale, values)))))
    }

    /// Where an impulse at the `source` has gone. Its `shares` of the peak are coloured by their logarithm, and grey
    /// below the `floor`.
    pub(in crate::plot) fn impulse(
        title: &str,
        caption: &str,
        scene: &Scene,
        shares: &[f64],
        source: usize,
        floor: f64,
    ) -> Self {
        let scale = ColourScale { low: floor.log10(), high: 0.0, palette: Palette::Sequential };
        let mark = |&share: &f64| {
            let colour =
                if share < floor { STRAY_COLOUR } else { scale.colour_at(scale.fraction(share.log10())) };
            Mark { emphasis: share as f32, ..Mark::disc(colour) }
        };
        let drawing =
            Drawing::new(scene, shares.iter().map(mark).collect(), Key::Bar(ColourBar::of_decades(scale)));
        Self::new(title, Drawing { caption: Some(caption.into()), ringed: Some(source), ..drawing })
    }

    /// The phases of a complex signal in degrees. A value of 0 has no phase, and is an empty ring.
    pub fn phases(title: &str, scene: &Scene, values: ColRef<'_, Complex64>) -> Result<Self> {
        let mut phases = unwrapped_phases(values);
        let low = phases.iter().copied().fold(f64::INFINITY, f64::min);
        let high = phases.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        // Within half a turn, a palette with two ends shows more.
        if (0.0..180.0).contains(&(high - low)) {
            return Self::real_signal(
                title,
                scene,
                &phases,
                ColourScale { low, high, palette: Palette::Sequential },
            );
        }
        phases.iter_mut().filter(|phase| **phase > 180.0).for_each(|phase| *phase -= 360.0);
        Self::real_signal(
            title,
            scene,
            &phases,
            ColourScale { low: -180.0, high: 180.0, palette: Palette::Cyclic },
        )
    }

    /// Classes on the graph, each with a colour and a shape, and with their sizes in the legend. A label past the `names`
    /// is grey.
    pub fn classes(title: &str, scene: &Scene, labels: &[usize], names: &[String]) -> Result<Self> {
        Self::classes_and_rest(title, scene, labels, names, "strays")
    }

    /// The graph in the classes or numbers of a `colouring`.
    pub fn coloured(title: &str, scene: &Scene, colouring: &Colouring) -> Result<Self> {
        match &colouring.values {
            Values::Classes(labels) => {
                Self::classes_and_rest(title, scene, &numbered(labels), labels.classes(), "unknown")
            }
            Values::Numbers(numbers) => Self::real_signal(title, scene, numbers, ColourScale::of(numbers)),
        }
    }

    /// The same, where the nodes with labels past the `names` are called the `rest`.
    fn classes_and_rest(
        title: &str,
        scene: &Scene,
        labels: &[usize],
        names: &[String],
        rest: &str,
    ) -> Result<Self> {
        scene.check_length(labels.len())?;
        let class_count = names.len();
        let mut sizes = vec![0usize; class_count + 1];
        for &label in labels {
            sizes[label.min(class_count)] += 1;
        }
        let order = in_order_of_colours(&sizes[..class_count]);
        let shapes_can_be_seen = labels.len() <= MAX_DOTS && scene.surface.is_none();
        let mut entries = Vec::new();
        let mut entry_of = vec![class_count; class_count + 1];
        for place in 0..class_count {
            let class = order.node(place);
            let shape = if shapes_can_be_seen { Shape::nth(place) } else { Shape::Disc };
            let mark = Mark { shape, ..Mark::disc(class_colour(place)) };
            entries.push(Entry { name: names[class].clone(), size: sizes[class], mark });
            entry_of[class] = place;
        }
        if sizes[class_count] > 0 {
            entries.push(Entry {
                name: rest.into(),
                size: sizes[class_count],
                mark: Mark::disc(STRAY_COLOUR),
            });
        }
        let of_node: Vec<usize> = labels.iter().map(|&label| entry_of[label.min(class_count)]).collect();
        // A few nodes with a class must show among many without.
        let most_have_no_class = 2 * sizes[class_count] > labels.len();
        let emphasis = |entry: usize| f32::from(most_have_no_class && entry < class_count);
        let marks =
            of_node.iter().map(|&entry| Mark { emphasis: emphasis(entry), ..entries[entry].mark }).collect();
        Ok(Self::new(
            title,
            Drawing::new(scene, marks, Key::Legend(Legend { entries, class_count, of_node })),
        ))
    }
}

/// Each value's phase in degrees, or NaN for 0. A palette has two ends and a circle has none, so the circle is cut
/// where the phases leave the widest gap, and those below the cut get a full turn more.
fn unwrapped_phases(values: ColRef<'_, Complex64>) -> Vec<f64> {
    let phase = |z: &Complex64| if *z == Complex64::ZERO { f64::NAN } else { z.arg().to_degrees() };
    let phases: Vec<f64> = values.iter().map(phase).collect();
    let mut sorted: Vec<f64> = phases.iter().copied().filter(|phase| !phase.is_nan()).collect();
    sorted.sort_unstable_by(f64::total_cmp);
    let gap_before = |i: usize| {
        if i == 0 { sorted[0] + 360.0 - sorted[sorted.len() - 1] } else { sorted[i] - sorted[i - 1] }
    };
    let after_widest = (0..sorted.len()).max_by(|&a, &b| gap_before(a).total_cmp(&gap_before(b)));
    let start = after_widest.map_or(0.0, |i| sorted[i]);
    phases.iter().map(|phase| if *phase < start { phase + 360.0 } else { *phase }).collect()
}
