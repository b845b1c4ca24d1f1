//! Panels side by side in one picture.

use super::svg::{HEIGHT, INK, Svg, WIDTH, escaped, shortened};

/// The letters of a title that fit across a panel.
const MAX_TITLE_LETTERS: usize = 56;
/// The most panels in a row.
const MAX_COLUMNS: usize = 3;

/// One chart, or one drawing of a graph.
#[derive(Clone, Debug)]
pub struct Panel {
    title: String,
    /// Its SVG elements, with the origin at its top left corner.
    svg: String,
}

impl Panel {
    /// A panel with a title above its `content`.
    pub(super) fn new(title: &str, content: Svg) -> Self {
        let mut heading = Svg::default();
        heading.text(
            [WIDTH / 2.0, 20.0],
            "middle",
            r#"font-size="13""#,
            &shortened(title, MAX_TITLE_LETTERS),
        );
        Self { title: title.into(), svg: heading.0 + &content.0 }
    }
}

/// A picture of some panels. [`write_figure`](crate::io::write_figure) saves it.
#[derive(Clone, Debug)]
pub struct Figure(Vec<Panel>);

impl Figure {
    /// The panels in rows of two or three.
    pub fn new(panels: impl IntoIterator<Item = Panel>) -> Self {
        Self(panels.into_iter().collect())
    }

    /// The picture as an SVG document.
    pub fn to_svg(&self) -> String {
        let panels = &self.0;
        // Four panels make a square, and not a row of three with one left over.
        let columns = if panels.len() == 4 { 2 } else { panels.len().clamp(1, MAX_COLUMNS) };
        let rows = panels.len().div_ceil(columns).max(1);
        let width = WIDTH * columns as f64;
        let height = HEIGHT * rows as f64;
        let titles: Vec<&str> = panels.iter().map(|panel| panel.title.as_str()).collect();

        let mut svg = Svg::default();
        svg.add(format_args!(
            r##"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" role="img" font-family="DejaVu Sans, Verdana, sans-serif" font-size="11" fill="{INK}">
<title>{}</title><rect width="{width}" height="{height}" fill="#fff"/>"##,
            escaped(&titles.join("; "))
        ));
        for (index, panel) in panels.iter().enumerate() {
            let x = WIDTH * (index % columns) as f64;
            let y = HEIGHT * (index / columns) as f64;
            svg.add(format_args!(r#"<g transform="translate({x} {y})">{}</g>"#, panel.svg));
        }
        svg.0 + "</svg>\n"
    }

    /// The picture as PNG, at twice its size and in a font that is built in.
    #[cfg(feature = "png")]
    pub fn to_png(&self) -> crate::Result<Vec<u8>> {
        use resvg::{tiny_skia, usvg};
        const ZOOM: u32 = 2;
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
        let mut pixels = tiny_skia::Pixmap::new(ZOOM * size.width(), ZOOM * size.height())
            .ok_or_else(|| failed("it is too large".into()))?;
        resvg::render(
            &tree,
            tiny_skia::Transform::from_scale(ZOOM as f32, ZOOM as f32),
            &mut pixels.as_mut(),
        );
        pixels.encode_png().map_err(|error| failed(error.to_string()))
    }
}
