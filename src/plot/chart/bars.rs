//! Bars in named groups, in the frame of a chart.

use super::axis::Axis;
use super::chart::{
    BASELINE_DROP, BOTTOM, GRID_COLOUR, LEFT, LEGEND_COLUMNS, LEGEND_ROW_HEIGHT, RIGHT, TOP, legend_place,
};
use super::svg::{INK, Svg, palette_colour};

/// The share of a group's width that its bars take. The rest sets it apart from the next.
const FILLED_SHARE: f64 = 0.88;
/// The axis goes this factor past the highest bar, to leave room for its value.
const HEADROOM: f64 = 1.1;

/// One bar in each group.
struct Series {
    name: String,
    colour: usize,
    heights: Vec<f64>,
}

/// Groups side by side, each with a bar of every series. The bars stand on 0, and are about 1 high or less.
pub(super) struct GroupedBars {
    groups: Vec<String>,
    y_title: &'static str,
    series: Vec<Series>,
}

impl GroupedBars {
    pub fn new(groups: Vec<String>, y_title: &'static str) -> Self {
        Self { groups, y_title, series: Vec::new() }
    }

    /// Adds a series, with a height for each group.
    pub fn add(&mut self, name: &str, colour: usize, heights: &[f64]) {
        self.series.push(Series { name: name.into(), colour, heights: heights.to_vec() });
    }

    /// Draws the axis, the bars with their values, the groups' names and the legend.
    pub fn draw(&self) -> Svg {
        let top = TOP + LEGEND_ROW_HEIGHT * self.series.len().div_ceil(LEGEND_COLUMNS) as f64;
        let highest = self.series.iter().flat_map(|series| &series.heights).copied().fold(0.0, f64::max);
        let axis = Axis::up_to(HEADROOM * highest);
        let y = |height: f64| BOTTOM - axis.fraction(height) * (BOTTOM - top);

        let mut svg = Svg::default();
        for tick in axis.ticks(false) {
            svg.polyline(&[[LEFT, y(tick.value)], [RIGHT, y(tick.value)]], GRID_COLOUR, "");
            svg.text([LEFT - 5.0, y(tick.value) + BASELINE_DROP], "end", "", &tick.label);
        }
        let group_width = (RIGHT - LEFT) / self.groups.len() as f64;
        let bar_width = FILLED_SHARE * group_width / self.series.len() as f64;
        for (group, name) in self.groups.iter().enumerate() {
            let middle = LEFT + group_width * (group as f64 + 0.5);
            let first_bar = middle - (FILLED_SHARE * group_width - bar_width) / 2.0;
            for (index, series) in self.series.iter().enumerate() {
                let x = first_bar + bar_width * index as f64;
                let height = series.heights[group];
                let style = format!(r#"stroke-width="{:.1}""#, bar_width - 1.0);
                svg.polyline(&[[x, BOTTOM], [x, y(height)]], palette_colour(series.colour), &style);
                // Without its leading 0 a value is no wider than its bar.
                let value = format!("{height:.2}");
                svg.text([x, y(height) - 3.0], "middle", r#"font-size="10""#, value.trim_start_matches('0'));
            }
            // The last word has a line of its own.
            let (first_line, second_line) = name.rsplit_once(' ').unwrap_or((name, ""));
            svg.text([middle, BOTTOM + 15.0], "middle", "", first_line);
            svg.text([middle, BOTTOM + 29.0], "middle", "", second_line);
        }
        svg.polyline(&[[LEFT, top], [LEFT, BOTTOM], [RIGHT, BOTTOM]], INK, "");
        // The rotation turns the coordinates too, so (x, y) on the page is (−y, x) here.
        svg.text([-(top + BOTTOM) / 2.0, 14.0], "middle", r#"transform="rotate(-90)""#, self.y_title);
        self.draw_legend(&mut svg);
        svg
    }

    fn draw_legend(&self, svg: &mut Svg) {
        for (index, series) in self.series.iter().enumerate() {
            let [x, y] = legend_place(index);
            svg.polyline(&[[x, y], [x + 20.0, y]], palette_colour(series.colour), r#"stroke-width="8""#);
            svg.text([x + 25.0, y + BASELINE_DROP], "start", "", &series.name);
        }
    }
}
