//! A drawing of a graph, with its nodes coloured by a signal or by their classes.
//!
//! `panels` chooses the colours. The graph is then drawn as `shapes`, or in an `image` if it is a `surface` or so large that
//! only its `density` can be seen. Over it go the `names`, and beside it the `key`.

mod density;
mod image;
mod key;
mod names;
mod panels;
mod shapes;
mod surface;

use colorous::Color;

use self::image::Image;
use self::key::Key;
use super::Scene;
use super::chart::{Axis, Frame};
use super::figure::{Content, Room};
use super::svg::{Point, Rect, Shape, Svg};
use super::text::fitted;

/// Beyond these counts single dots and edges cannot be made out, and would only make the file heavy.
const MAX_DOTS: usize = 5000;
const MAX_LINES: usize = 8000;
/// A graph of more nodes, or with more letters in its names, gains from a larger panel.
const MAX_NODES_OF_PLAIN_DRAWING: usize = 60;
const MAX_LETTERS_OF_PLAIN_DRAWING: usize = 150;
/// The usual radius is this share of the drawing's size over √n, at which the dots of a layout just miss each other.
const RADIUS_TIMES_ROOT_COUNT: f64 = 0.15;
/// Coordinates tend to fill their frame more evenly than a layout does, and so leave room for larger dots.
const ENLARGEMENT_AT_COORDINATES: f64 = 1.5;
/// The least radius of a dot, and the greatest as a share of the drawing's size.
const MIN_RADIUS: f64 = 0.45;
const MAX_RADIUS_SHARE: f64 = 0.036;
/// The space between the outermost nodes and whatever is around the drawing, as a share of its size.
const MARGIN_SHARE: f64 = 0.045;
const CAPTION_FONT: f64 = 9.0;
const CAPTION_LINE_HEIGHT: f64 = 12.0;

/// How a node looks.
#[derive(Clone, Copy, Debug)]
struct Mark {
    shape: Shape,
    colour: Color,
    /// From 0 to 1: how much it matters that other nodes do not hide this one.
    emphasis: f32,
}

impl Mark {
    fn disc(colour: Color) -> Self {
        Self { shape: Shape::Disc, colour, emphasis: 0.0 }
    }
}

#[derive(Debug)]
struct Drawing {
    scene: Scene,
    marks: Vec<Mark>,
    key: Key,
    caption: Option<String>,
    /// A node with a ring around it.
    ringed: Option<usize>,
}

/// The dots of a drawing, in the units of its panel.
struct Dots {
    area: Rect,
    centres: Vec<Point>,
    radii: Vec<f64>,
    /// The radius of a node of the mean degree.
    usual_radius: f64,
}

impl Drawing {
    fn new(scene: &Scene, marks: Vec<Mark>, key: Key) -> Self {
        Self { scene: scene.clone(), marks, key, caption: None, ringed: None }
    }

    fn shows_density(&self) -> bool {
        self.scene.surface.is_none() && self.marks.len() > MAX_DOTS
    }

    /// The lines below the drawing, which say how to read it.
    fn captions(&self) -> Vec<String> {
        let graph = &self.scene.graph;
        let mut captions = Vec::from_iter(self.caption.clone());
        if let Some(surface) = &self.scene.surface {
            captions.push(format!("the front of the surface, seen along {}", surface.line_of_sight));
        }
        if self.scene.beyond_axes > 0 {
            captions.push(format!(
                "{} of the nodes lie further out, and are drawn at the edge",
                self.scene.beyond_axes
            ));
        }
        if graph.is_signed() {
            captions.push("negative edges are red".into());
        }
        if graph.is_directed() && graph.edge_count() > shapes::MAX_ARROWS {
            captions.push("a sample of the edges have their arrows".into());
        }
        captions
    }

    /// Draws the axes if there are any, and returns the area for the graph.
    fn draw_axes(&self, svg: &mut Svg, room: Rect) -> Rect {
        let Some([x_ruler, y_ruler]) = &self.scene.rulers else { return room };
        let axes_of = |area: Rect| {
            let scale = self.scale_in(area);
            let [half_width, half_height] = [area.width(), area.height()].map(|length| length / scale / 2.0);
            let [x, y] = [self.scene.width / 2.0, self.scene.height / 2.0];
            [
                Axis::between(x_ruler.value_at(x - half_width), x_ruler.value_at(x + half_width)),
                Axis::between(y_ruler.value_at(y + half_height), y_ruler.value_at(y - half_height)),
            ]
        };
        // The labels set the area, and the area sets the range. The labels for the whole room are about as wide.
        let area = Frame::area_within(room, &axes_of(room)[1]);
        let [x_axis, y_axis] = axes_of(area);
        let frame = Frame::around(area, x_axis, y_axis);
        frame.draw_x_axis(svg, &x_ruler.title, false);
        frame.draw_y_axis(svg, &y_ruler.title);
        area
    }

    /// The length that the scene's unit gets, if it is as large as the `area` allows.
    fn scale_in(&self, area: Rect) -> f64 {
        let margins = 2.0 * MARGIN_SHARE * area.width().min(area.height());
        let scale = f64::min(
            (area.width() - margins) / self.scene.width,
            (area.height() - margins) / self.scene.height,
        );
        // Nodes that are all on one spot set no limit.
        if scale.is_finite() { scale } else { area.width() }
    }

    /// The dots, centred in the `area` and undistorted.
    fn dots_in(&self, area: Rect) -> Dots {
        let scale = self.scale_in(area);
        let [centre_x, centre_y] = area.centre();
        let to_panel = |&[x, y]: &Point| {
            [
                centre_x + scale * (x - self.scene.width / 2.0),
                centre_y + scale * (y - self.scene.height / 2.0),
            ]
        };
        let size = area.width().min(area.height());
        let max_radius = MAX_RADIUS_SHARE * size;
        let enlargement = if self.scene.rulers.is_some() { ENLARGEMENT_AT_COORDINATES } else { 1.0 };
        let by_count = enlargement * RADIUS_TIMES_ROOT_COUNT * size / (self.marks.len() as f64).sqrt();
        let usual_radius = by_count.min(0.7 * max_radius);
        let radii = self
            .scene
            .sizes()
            .iter()
            .map(|times| (times * usual_radius).min(max_radius).max(MIN_RADIUS))
            .collect();
        Dots { area, centres: self.scene.places.iter().map(to_panel).collect(), radii, usual_radius }
    }

    /// Draws the edges and the nodes, or the surface. An image has this `resolution`.
    fn draw_graph(&self, svg: &mut Svg, dots: &Dots, resolution: f64) {
        if let Some(surface) = &self.scene.surface {
            let mut image = Image::new(dots.area, resolution);
            surface::paint(&mut image, surface, dots, &self.marks);
            return image.embed(svg);
        }
        if self.shows_density() || self.scene.graph.edge_count() > MAX_LINES {
            let mut image = Image::new(dots.area, resolution);
            density::paint_edges(&mut image, &self.scene, dots);
            if self.shows_density() {
                density::paint_nodes(&mut image, dots, &self.marks);
            }
            image.embed(svg);
        } else {
            shapes::draw_edges(svg, &self.scene, dots);
        }
        shapes::draw_dots(svg, dots, &self.marks, self.shows_density());
        shapes::draw_arrows(svg, &self.scene, dots);
    }
}

impl Content for Drawing {
    fn draw(&self, svg: &mut Svg, room: Room) {
        let mut rest = room.rect;
        for caption in self.captions().iter().rev() {
            let style = format!(r##"font-size="{CAPTION_FONT}" fill="#555""##);
            svg.text(
                [rest.centre()[0], rest.bottom - 6.0],
                "middle",
                &style,
                &fitted(caption, CAPTION_FONT, rest.width()),
            );
            rest.bottom -= CAPTION_LINE_HEIGHT;
        }
        rest.right -= self.key.draw(svg, rest);
        let dots = self.dots_in(self.draw_axes(svg, rest));
        self.draw_graph(svg, &dots, room.resolution);
        if let Some(node) = self.ringed {
            shapes::draw_ring(svg, dots.centres[node], dots.radii[node]);
        }
        if self.scene.surface.is_none() {
            names::draw(svg, self, &dots);
        }
    }

    fn has_much_detail(&self) -> bool {
        let n = self.marks.len();
        n > MAX_NODES_OF_PLAIN_DRAWING
            || (0..n).map(|node| self.scene.name(node).len()).sum::<usize>() > MAX_LETTERS_OF_PLAIN_DRAWING
    }
}
