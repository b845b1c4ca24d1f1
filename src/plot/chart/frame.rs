//! What stands around a plotting area: the axes with their ticks and titles, and a legend above.

use super::axis::Axis;
use crate::plot::svg::{BASELINE_DROP, FONT_SIZE, INK, Point, Rect, Svg};
use crate::plot::text::{fitted, text_width, told_apart};

const GRID_COLOUR: &str = "#e6e6e6";
/// The space beside the plotting area. On the left the ticks' labels may need more.
const MIN_LEFT_MARGIN: f64 = 56.0;
const RIGHT_MARGIN: f64 = 16.0;
const BOTTOM_MARGIN: f64 = 44.0;
/// What the title of the y axis takes of the left margin.
const Y_TITLE_WIDTH: f64 = 27.0;
/// The least gap between two labels on the x axis.
const LABEL_GAP: f64 = 6.0;

/// The length of the line that stands for a series in the legend.
pub(super) const LEGEND_SAMPLE: f64 = 20.0;
const LEGEND_ROW_HEIGHT: f64 = 15.0;
const MAX_LEGEND_LETTERS: usize = 26;

/// A plotting area, and the map from the units of the data to its pixels.
pub(in crate::plot) struct Frame {
    pub area: Rect,
    x_axis: Axis,
    y_axis: Axis,
}

impl Frame {
    /// The frame that fills this `room`.
    pub fn new(room: Rect, x_axis: Axis, y_axis: Axis) -> Self {
        Self::around(Self::area_within(room, &y_axis), x_axis, y_axis)
    }

    /// The frame around this `area`.
    pub fn around(area: Rect, x_axis: Axis, y_axis: Axis) -> Self {
        Self { area, x_axis, y_axis }
    }

    /// What is left of the `room` for plotting.
    pub fn area_within(room: Rect, y_axis: &Axis) -> Rect {
        let widest =
            y_axis.ticks(false).iter().map(|tick| text_width(&tick.label, FONT_SIZE)).fold(0.0, f64::max);
        Rect {
            left: room.left + MIN_LEFT_MARGIN.max(Y_TITLE_WIDTH + widest),
            top: room.top + 4.0,
            right: room.right - RIGHT_MARGIN,
            bottom: room.bottom - BOTTOM_MARGIN,
        }
    }

    pub fn x(&self, value: f64) -> f64 {
        self.area.left + self.x_axis.fraction(value) * self.area.width()
    }

    pub fn y(&self, value: f64) -> f64 {
        self.area.bottom - self.y_axis.fraction(value) * self.area.height()
    }

    pub fn pixel(&self, [x, y]: Point) -> Point {
        [self.x(x), self.y(y)]
    }

    /// Draws the upright lines of the grid, as many of their labels as fit, and the title.
    pub fn draw_x_axis(&self, svg: &mut Svg, title: &str, whole_numbers_only: bool) {
        let Rect { top, bottom, right, .. } = self.area;
        let mut written_up_to = f64::MIN;
        for tick in self.x_axis.ticks(whole_numbers_only) {
            let x = self.x(tick.value);
            svg.polyline(&[[x, top], [x, bottom]], GRID_COLOUR, "");
            let half_width = text_width(&tick.label, FONT_SIZE) / 2.0;
            if x - half_width >= written_up_to + LABEL_GAP && x + half_width <= right + RIGHT_MARGIN {
                svg.text([x, bottom + 15.0], "middle", "", &tick.label);
                written_up_to = x + half_width;
            }
        }
        svg.text(
            [self.area.centre()[0], bottom + 33.0],
            "middle",
            "",
            &fitted(title, FONT_SIZE, self.area.width()),
        );
    }

    /// Draws the level lines of the grid, their labels, the title, and the lines of both axes.
    pub fn draw_y_axis(&self, svg: &mut Svg, title: &str) {
        let Rect { left, top, right, bottom } = self.area;
        for tick in self.y_axis.ticks(false) {
            let y = self.y(tick.value);
            svg.polyline(&[[left, y], [right, y]], GRID_COLOUR, "");
            svg.text([left - 5.0, y + BASELINE_DROP], "end", "", &tick.label);
        }
        svg.polyline(&[[left, top], [left, bottom], [right, bottom]], INK, "");
        // The rotation turns the coordinates too, so (x, y) on the page is (−y, x) here.
        let title = fitted(title, FONT_SIZE, self.area.height() + BOTTOM_MARGIN);
        svg.text([-self.area.centre()[1], 14.0], "middle", r#"transform="rotate(-90)""#, &title);
    }
}

/// Draws a table of `names` at the top of the `room`, and returns what is left. `draw_sample` gets the index of each,
/// and the point where its sample starts.
pub(super) fn draw_legend(
    svg: &mut Svg,
    room: Rect,
    names: &[&str],
    draw_sample: &dyn Fn(&mut Svg, usize, Point),
) -> Rect {
    let names = told_apart(names, MAX_LEGEND_LETTERS);
    let widest = names.iter().map(|name| text_width(name, FONT_SIZE)).fold(0.0, f64::max);
    let column_width = LEGEND_SAMPLE + widest + 16.0;
    let columns = (((room.width() - MIN_LEFT_MARGIN) / column_width) as usize).max(1);
    for (index, name) in names.iter().enumerate() {
        let x = room.left + MIN_LEFT_MARGIN + column_width * (index % columns) as f64;
        let y = room.top + 7.0 + LEGEND_ROW_HEIGHT * (index / columns) as f64;
        draw_sample(svg, index, [x, y]);
        svg.text([x + LEGEND_SAMPLE + 5.0, y + BASELINE_DROP], "start", "", name);
    }
    Rect { top: room.top + LEGEND_ROW_HEIGHT * names.len().div_ceil(columns) as f64, ..room }
}
