//! A picture as pixels, for PNG files and the clipboard.

use std::io::BufReader;
use std::path::Path;

use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg::{Options, Tree};

/// Pixels for each unit of the canvas, unless the graph is too large for that.
const SCALE: f32 = 2.0;
const LONGEST_SIDE: f32 = 16_000.0;
const MOST_PIXELS: f32 = 40e6;
/// The keyword of a text with the checksum of the pixels, by which an unedited picture is known again.
const SEAL: &str = "Arbitree seal";

/// The picture is opaque.
pub(crate) fn pixels(svg: &str) -> Result<Pixmap, String> {
    let mut options = Options::default();
    options.fontdb_mut().load_font_data(arbitree_picture::text::FONT.into());
    // The system's fonts have the letters that ours lacks.
    options.fontdb_mut().load_system_fonts();
    let tree =
        Tree::from_str(svg, &options).map_err(|error| format!("the picture cannot be drawn: {error}"))?;
    let (width, height) = (tree.size().width(), tree.size().height());
    let scale = SCALE.min(LONGEST_SIDE / width.max(height)).min((MOST_PIXELS / (width * height)).sqrt());
    let mut pixels = Pixmap::new((width * scale) as u32, (height * scale) as u32)
        .filter(|_| scale >= 0.5)
        .ok_or("the graph is too large to be legible in pixels; export it as SVG")?;
    resvg::render(&tree, Transform::from_scale(scale, scale), &mut pixels.as_mut());
    Ok(pixels)
}

pub(crate) fn png(svg: &str) -> Result<Vec<u8>, String> {
    let (pixels, mut bytes) = (pixels(svg)?, Vec::new());
    let mut encoder = png::Encoder::new(&mut bytes, pixels.width(), pixels.height());
    encoder.set_color(png::ColorType::Rgba);
    encoder
        .add_text_chunk(SEAL.into(), seal_of(pixels.data()))
        .and_then(|()| encoder.write_header()?.write_image_data(pixels.data()))
        .map_err(|error| format!("the picture cannot be encoded: {error}"))?;
    Ok(bytes)
}

fn seal_of(pixels: &[u8]) -> String {
    let mut checksum = flate2::Crc::new();
    checksum.update(pixels);
    format!("{:08x}", checksum.sum())
}

pub(crate) fn is_unedited_png(path: &Path) -> bool {
    let is_intact = || {
        let mut reader =
            png::Decoder::new(BufReader::new(std::fs::File::open(path).ok()?)).read_info().ok()?;
        let seal =
            reader.info().uncompressed_latin1_text.iter().find(|chunk| chunk.keyword == SEAL)?.text.clone();
        let mut pixels =
            vec![0; reader.output_buffer_size().filter(|size| *size <= 4 * MOST_PIXELS as usize)?];
        reader.next_frame(&mut pixels).ok()?;
        Some(seal == seal_of(&pixels))
    };
    is_intact() == Some(true)
}
