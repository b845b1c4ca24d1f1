//! Pixels that are painted in layers, and embedded in an SVG document as a PNG.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use colorous::Color;

use crate::plot::svg::{Point, Rect, Svg};

/// The most pixels along a side, which bounds the memory and the size of the file.
const MAX_SIDE: f64 = 3000.0;

/// Red, green and blue, from 0 to 255.
pub(super) type Channels = [f32; 3];

pub(super) fn channels(colour: Color) -> Channels {
    colour.as_array().map(f32::from)
}

/// A picture that covers a part of a panel, and is transparent at first.
pub(super) struct Image {
    area: Rect,
    /// The pixels along one unit of the panel.
    pub resolution: f64,
    pub width: usize,
    pub height: usize,
    /// Red, green, blue and opacity, row by row.
    pixels: Vec<[u8; 4]>,
}

impl Image {
    pub fn new(area: Rect, resolution: f64) -> Self {
        let resolution = resolution.min(MAX_SIDE / area.width().max(area.height()));
        let [width, height] =
            [area.width(), area.height()].map(|length| ((resolution * length).ceil() as usize).max(1));
        Self { area, resolution, width, height, pixels: vec![[0; 4]; width * height] }
    }

    /// A point of the panel in pixels, where the middle of the first is (0, 0).
    pub fn locate(&self, [x, y]: Point) -> [f32; 2] {
        [x - self.area.left, y - self.area.top].map(|length| (self.resolution * length - 0.5) as f32)
    }

    /// The index and the middle of each pixel between two corners.
    pub fn pixels_between(
        &self,
        low: [f32; 2],
        high: [f32; 2],
    ) -> impl Iterator<Item = (usize, [f32; 2])> + use<> {
        let width = self.width;
        let columns = low[0].ceil() as usize..((high[0] + 1.0) as usize).min(width);
        let rows = low[1].ceil() as usize..((high[1] + 1.0) as usize).min(self.height);
        rows.flat_map(move |y| columns.clone().map(move |x| (y * width + x, [x as f32, y as f32])))
    }

    /// Paints over the pixel of this `index`, with an `opacity` above 0 and up to 1.
    pub fn paint(&mut self, index: usize, colour: Channels, opacity: f32) {
        let pixel = &mut self.pixels[index];
        let showing_through = (1.0 - opacity) * f32::from(pixel[3]) / 255.0;
        let total = opacity + showing_through;
        for (below, above) in pixel.iter_mut().zip(colour) {
            *below = ((opacity * above + showing_through * f32::from(*below)) / total + 0.5) as u8;
        }
        pixel[3] = (255.0 * total + 0.5) as u8;
    }

    pub fn embed(&self, svg: &mut Svg) {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, self.width as u32, self.height as u32);
        encoder.set_color(png::ColorType::Rgba);
        encoder.set_compression(png::Compression::Fast);
        let written =
            encoder.write_header().and_then(|mut writer| writer.write_image_data(self.pixels.as_flattened()));
        written.expect("the pixels fit the header, and go to memory");
        svg.add(format_args!(
            r#"<image x="{:.2}" y="{:.2}" width="{:.2}" height="{:.2}" xmlns:xlink="http://www.w3.org/1999/xlink" xlink:href="data:image/png;base64,{}"/>"#,
            self.area.left,
            self.area.top,
            self.width as f64 / self.resolution,
            self.height as f64 / self.resolution,
            STANDARD.encode(bytes)
        ));
    }
}
