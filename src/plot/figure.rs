//! Panels side by side in one picture.

use std::fmt::Debug;
use std::ops::RangeInclusive;
use std::panic::RefUnwindSafe;
use std::str::FromStr;
use std::sync::Arc;

use super::svg::{FONT_SIZE, INK, Point, Rect, Svg, escaped};
use super::text::{fitted, text_width};
use crate::error::{Error, Result, quoted};

/// The usual width and height of a panel.
const PANEL: Point = [420.0, 340.0];
/// A picture of one or two panels is this much larger if one of them has much detail.
const ENLARGEMENT: f64 = 1.75;
/// The most panels in a row, unless a size is given.
const MAX_COLUMNS: usize = 3;
/// A panel that gets less than this share of its usual size is drawn at that share and scaled down, text and all.
const MIN_PANEL_SHARE: f64 = 0.75;
/// Further room goes half to more detail and half to larger text, until a panel is this many times its usual size.
const MAX_PANEL_SHARE: f64 = 2.0;
/// The heights of the strips that hold the figure's title and a panel's.
const FIGURE_TITLE_HEIGHT: f64 = 32.0;
const PANEL_TITLE_HEIGHT: f64 = 28.0;
/// A title that is too long shrinks down to this size before it is broken.
const MIN_TITLE_FONT: f64 = 9.0;
/// The widths and heights that a picture may have. A PNG of the largest takes 256 MB to draw.
const SIDES: RangeInclusive<u32> = 100..=8000;

/// What a panel shows. It is drawn only once the figure knows how much room there is.
pub(super) trait Content: Debug + Send + Sync + RefUnwindSafe {
    fn draw(&self, svg: &mut Svg, room: Room);

    /// Whether it gains from more room than a chart has.
    fn has_much_detail(&self) -> bool {
        false
    }
}

/// The part of a panel below its title.
#[derive(Clone, Copy)]
pub(super) struct Room {
    pub rect: Rect,
    /// How many pixels an embedded image should have along one unit of length.
    pub resolution: f64,
}

/// One chart, or one drawing of a graph.
#[derive(Clone, Debug)]
pub struct Panel {
    title: String,
    content: Arc<dyn Content>,
}

impl Panel {
    /// A panel with a title above its `content`.
    pub(super) fn new(title: &str, content: impl Content + 'static) -> Self {
        Self { title: title.into(), content: Arc::new(content) }
    }
}

/// The width and the height of a picture in pixels, each from 100 to 8,000. As text it is `1200x800`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    pub(super) width: u32,
    pub(super) height: u32,
}

impl Size {
    /// That size, if it is within the limits.
    pub fn new(width: u32, height: u32) -> Result<Self> {
        if !SIDES.contains(&width) || !SIDES.contains(&height) {
            let (least, most) = SIDES.into_inner();
            return Err(Error::Invalid(format!(
                "a picture cannot be {width}x{height}; each side has from {least} to {most} pixels"
            )));
        }
        Ok(Self { width, height })
    }
}

impl FromStr for Size {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text
            .split_once(['x', 'X', '×'])
            .map(|(width, height)| (width.trim().parse(), height.trim().parse()))
        {
            Some((Ok(width), Ok(height))) => Self::new(width, height),
            _ => Err(Error::Invalid(format!("{} is no size in pixels, such as 1200x800", quoted(text)))),
        }
    }
}

/// A picture of some panels. [`write_figure`](crate::io::write_figure) saves it.
#[derive(Clone, Debug)]
pub struct Figure {
    panels: Vec<Panel>,
    title: Option<String>,
    size: Option<Size>,
}

/// How the panels share a picture.
struct Arrangement {
    columns: usize,
    /// The picture's width and height, in pixels.
    size: Point,
    /// The pixels along one of the units that panels and text are measured in.
    scale: f64,
}

impl Figure {
    /// The panels in rows of two or three.
    pub fn new(panels: impl IntoIterator<Item = Panel>) -> Self {
        Self { panels: panels.into_iter().collect(), title: None, size: None }
    }

    /// The same under a title. That of a lone panel is replaced.
    pub fn with_title(mut self, title: &str) -> Self {
        match &mut self.panels[..] {
            [only] => only.title = title.into(),
            _ => self.title = Some(title.into()).filter(|_| !title.is_empty()),
        }
        self
    }

    /// The same at a size, in as many rows as suit its shape.
    pub fn with_size(self, size: Size) -> Self {
        Self { size: Some(size), ..self }
    }

    /// The picture as an SVG document. A large graph or a surface is an image inside it.
    pub fn to_svg(&self) -> String {
        let Arrangement { columns, size: [pixels_across, pixels_down], scale } = self.arrangement();
        let width = pixels_across / scale;
        let height = pixels_down / scale;
        let titles: Vec<&str> = self
            .title
            .iter()
            .chain(self.panels.iter().map(|panel| &panel.title))
            .map(String::as_str)
            .collect();

        let mut svg = Svg::default();
        svg.add(format_args!(
            r##"<svg xmlns="http://www.w3.org/2000/svg" width="{pixels_across}" height="{pixels_down}" viewBox="0 0 {width:.2} {height:.2}" role="img" font-family="DejaVu Sans, Verdana, sans-serif" font-size="{FONT_SIZE}" fill="{INK}">
<title>{}</title><rect width="100%" height="100%" fill="#fff"/>"##,
            escaped(&titles.join("; "))
        ));
        if let Some(title) = &self.title {
            draw_title(&mut svg, title, width, 23.0, 16.0);
        }
        let panel_width = width / columns as f64;
        let panel_height = (height - self.title_height()) / self.rows(columns);
        let rect = Rect { left: 0.0, top: PANEL_TITLE_HEIGHT, right: panel_width, bottom: panel_height };
        let room = Room { rect, resolution: (scale * f64::from(self.png_zoom())).max(2.0) };
        for (index, panel) in self.panels.iter().enumerate() {
            let x = panel_width * (index % columns) as f64;
            let y = self.title_height() + panel_height * (index / columns) as f64;
            svg.add(format_args!(r#"<g transform="translate({x:.1} {y:.1})">"#));
            draw_title(&mut svg, &panel.title, panel_width, 20.0, 13.0);
            panel.content.draw(&mut svg, room);
            svg.add("</g>");
        }
        svg.0 + "</svg>\n"
    }

    fn title_height(&self) -> f64 {
        if self.title.is_some() { FIGURE_TITLE_HEIGHT } else { 0.0 }
    }

    fn rows(&self, columns: usize) -> f64 {
        self.panels.len().div_ceil(columns).max(1) as f64
    }

    /// The size of the picture with this many `columns` of panels, each this many `times` its usual size.
    fn natural_size(&self, columns: usize, times: f64) -> Point {
        [times * PANEL[0] * columns as f64, times * PANEL[1] * self.rows(columns) + self.title_height()]
    }

    fn arrangement(&self) -> Arrangement {
        let count = self.panels.len();
        let Some(Size { width, height }) = self.size else {
            // Four panels make a square, and not a row of three with one left over.
            let columns = if count == 4 { 2 } else { count.clamp(1, MAX_COLUMNS) };
            let is_enlarged = count <= 2 && self.panels.iter().any(|panel| panel.content.has_much_detail());
            let size = self.natural_size(columns, if is_enlarged { ENLARGEMENT } else { 1.0 });
            return Arrangement { columns, size, scale: 1.0 };
        };
        let size = [width, height].map(f64::from);
        let share_of_usual = |columns: usize| {
            let [usual_width, usual_height] = self.natural_size(columns, 1.0);
            f64::min(size[0] / usual_width, size[1] / usual_height)
        };
        let columns =
            (1..=count).max_by(|&a, &b| share_of_usual(a).total_cmp(&share_of_usual(b))).unwrap_or(1);
        let share = share_of_usual(columns);
        let drawn_share =
            if share > 1.0 { share.sqrt().min(MAX_PANEL_SHARE) } else { share.max(MIN_PANEL_SHARE) };
        Arrangement { columns, size, scale: share / drawn_share }
    }

    fn png_zoom(&self) -> u32 {
        if self.size.is_some() { 1 } else { 2 }
    }

    /// The picture as PNG, in a font that is built in. It has the size that was given, or else twice that of the SVG.
    #[cfg(feature = "png")]
    pub fn to_png(&self) -> crate::Result<Vec<u8>> {
        use resvg::{tiny_skia, usvg};
        let zoom = self.png_zoom();
        let failed = |cause: String| {
            crate::Error::Invalid(format!("the picture cannot be drawn as PNG ({cause}); write .svg"))
        };
        let font = usvg::FontdbResolver::new(|| {
            let mut fonts = usvg::fontdb::Database::new();
            fonts.load_font_data(dejavu::sans::regular().into());
            fonts
        });
        let resolvers = usvg::Resolvers { font: &font, ..usvg::Resolvers::default() };
        let tree = usvg::Tree::from_str(&self.to_svg(), &Default::default(), &resolvers)
            .map_err(|error| failed(error.to_string()))?;
        let size = tree.size().to_int_size();
        let mut pixels = tiny_skia::Pixmap::new(zoom * size.width(), zoom * size.height())
            .ok_or_else(|| failed("it is too large".into()))?;
        resvg::render(
            &tree,
            tiny_skia::Transform::from_scale(zoom as f32, zoom as f32),
            &mut pixels.as_mut(),
        );
        pixels.encode_png().map_err(|error| failed(error.to_string()))
    }
}

/// Writes a title in the middle of this `width`, with its baseline at `y`. A long one shrinks, and then takes two lines.
fn draw_title(svg: &mut Svg, title: &str, width: f64, y: f64, font_size: f64) {
    let room = width - 12.0;
    let fitting_size = room / text_width(title, 1.0);
    let font_size = fitting_size.clamp(MIN_TITLE_FONT, font_size);
    let style = format!(r#"font-size="{font_size:.1}""#);
    let mut line = |y: f64, text: &str| {
        svg.text([width / 2.0, y], "middle", &style, &fitted(text, font_size, room + 1.0))
    };
    let middle_space =
        title.match_indices(' ').map(|(at, _)| at).min_by_key(|at| at.abs_diff(title.len() / 2));
    match middle_space.filter(|_| fitting_size < MIN_TITLE_FONT) {
        Some(at) => {
            line(y - 7.0, &title[..at]);
            line(y + 4.0, &title[at + 1..]);
        }
        None => line(y, title),
    }
}
