//! Bars in named groups, in the frame of a chart.

use super::axis::Axis;
use super::frame::{Frame, LEGEND_SAMPLE, draw_legend};
use crate::plot::figure::{Content, Room};
use crate::plot::svg::{FONT_SIZE, Svg, palette_colour};
use crate::plot::text::text_width;

/// The share of a group's width that its bars take. The rest sets it apart from the next.
const FILLED_SHARE: f64 = 0.88;
/// The axis goes this factor past the highest bar, to leave room for its value.
const HEADROOM: f64 = 1.1;

/// One bar in each group.
#[derive(Debug)]
struct Series {
    name: String,
    colour: usize,
    heights: Vec<f64>,
}

/// Groups side by side, each with a bar of every series. The bars stand on 0, and are about 1 high or less.
#[derive(Debug)]
pub(in crate::plot) struct GroupedBars {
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
}

impl Content for GroupedBars {
    /// Draws the legend, the axis, the bars with their values, and the groups' names.
    fn draw(&self, svg: &mut Svg, room: Room) {
        let names: Vec<&str> = self.series.iter().map(|series| series.name.as_str()).collect();
        let below = draw_legend(svg, room.rect, &names, &|svg, index, [x, y]| {
            let colour = &palette_colour(self.series[index].colour);
            svg.polyline(&[[x, y], [x + LEGEND_SAMPLE, y]], colour, r#"stroke-width="8""#);
        });
        let highest = self.series.iter().flat_map(|series| &series.heights).copied().fold(0.0, f64::max);
        let frame = Frame::new(below, Axis::up_to(self.groups.len() as f64), Axis::up_to(HEADROOM * highest));
        frame.draw_y_axis(svg, self.y_title);

        let bottom = frame.area.bottom;
        let group_width = frame.area.width() / self.groups.len() as f64;
        let bar_width = FILLED_SHARE * group_width / self.series.len() as f64;
        let font_for = |text: &str, width: f64| {
            format!(r#"font-size="{:.1}""#, FONT_SIZE.min(width / text_width(text, 1.0)))
        };
        for (group, name) in self.groups.iter().enumerate() {
            let middle = frame.x(group as f64 + 0.5);
            let first_bar = middle - (FILLED_SHARE * group_width - bar_width) / 2.0;
            for (index, series) in self.series.iter().enumerate() {
                let x = first_bar + bar_width * index as f64;
                let y = frame.y(series.heights[group]);
                let style = format!(r#"stroke-width="{:.1}""#, bar_width - 1.0);
                svg.polyline(&[[x, bottom], [x, y]], &palette_colour(series.colour), &style);
                // Without its leading 0 a value can be written larger.
                let value = format!("{:.2}", series.heights[group]);
                let value = value.trim_start_matches('0');
                svg.text([x, y - 3.0], "middle", &font_for(value, bar_width), value);
            }
            // The last word has a line of its own.
            let (first_line, second_line) = name.rsplit_once(' ').unwrap_or((name, ""));
            svg.text([middle, bottom + 15.0], "middle", &font_for(first_line, group_width), first_line);
            svg.text([middle, bottom + 29.0], "middle", &font_for(second_line, group_width), second_line);
        }
    }
}
