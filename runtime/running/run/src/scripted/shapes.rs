//! From the plain data of a script or another program to a drawing.

use arbitree_agent::{LeafError, Value};
use base64::prelude::{BASE64_STANDARD, Engine};

use crate::drawing::{Color, Drawing, Point, Shape};

const BACKGROUND: Color = Color::hex(0x11151f);

/// `[x, y]` or `#{ x, y }`.
pub(crate) fn point(value: &Value) -> Option<Point> {
    let [x, y] = match value.as_list() {
        Some([x, y]) => [x, y],
        _ => [value.get("x")?, value.get("y")?],
    };
    Some([x.as_float()? as f32, y.as_float()? as f32])
}

fn color(value: Option<&Value>) -> Result<Color, LeafError> {
    let digits = value.and_then(Value::as_str).and_then(|text| text.strip_prefix('#')).unwrap_or_default();
    match (digits.len(), u32::from_str_radix(digits, 16)) {
        (6, Ok(rgb)) => Ok(Color::hex(rgb)),
        (8, Ok(rgba)) => Ok(Color(rgba.to_be_bytes())),
        _ => Err(LeafError::new(format!(
            "{} is no colour such as \"#ff8800\" or \"#ff880080\"",
            value.unwrap_or(&Value::Unit).brief(30)
        ))),
    }
}

/// Adds a shape, and returns the points that a frame around it must hold.
fn add(drawing: &mut Drawing, shape: &Value) -> Result<Vec<Point>, LeafError> {
    let unfit = || {
        LeafError::new(format!(
            "{} is no shape that rect, circle, line, polygon or text made of numbers",
            shape.brief(60)
        ))
    };
    let kind = shape.get("shape").and_then(Value::as_str).ok_or_else(unfit)?;
    let number =
        |name: &str| shape.get(name).and_then(Value::as_float).map(|number| number as f32).ok_or_else(unfit);
    if kind == "picture" {
        let png = shape.get("png").and_then(Value::as_str).and_then(|text| BASE64_STANDARD.decode(text).ok());
        let (corner, size) = (point(shape).ok_or_else(unfit)?, [number("width")?, number("height")?]);
        drawing.shapes.push(Shape::Picture {
            corner,
            size,
            png: png.ok_or("a picture needs `png`, in Base64")?.into(),
        });
        return Ok(vec![corner, [corner[0] + size[0], corner[1] + size[1]]]);
    }
    let color = color(shape.get("color"))?;
    if let Some(points) = shape.get("points").and_then(Value::as_list) {
        let points = points.iter().map(point).collect::<Option<Vec<Point>>>().ok_or_else(unfit)?;
        let reach = points.clone();
        if kind == "line" {
            drawing.line(points, number("width")?, color)
        } else {
            drawing.polygon(points, color)
        }
        return Ok(reach);
    }
    let [x, y] = point(shape).ok_or_else(unfit)?;
    let [right, down] = match kind {
        "rect" => [number("width")?, number("height")?],
        "circle" => [number("radius")?; 2],
        "text" => [number("height")?; 2],
        _ => return Err(unfit()),
    };
    match kind {
        "rect" => drawing.rect([x, y], [right, down], 0.0, color),
        "circle" => drawing.circle([x, y], right, color),
        _ => drawing.text([x, y], shape.get("text").and_then(Value::as_str).unwrap_or_default(), down, color),
    }
    // A shape that only overlaps the edge at 0 leaves that edge where it is.
    let margin = |at: f32, reach: f32| if kind == "rect" || at >= 0.0 { at } else { at - reach };
    Ok(vec![[margin(x, right), margin(y, down)], [x + right, y + down]])
}

/// Takes an array of shapes, or `#{ shapes, origin, size, background }`. Without a size, the frame holds (0, 0)
/// and every shape.
pub fn drawing(value: &Value) -> Result<Drawing, LeafError> {
    if value.is_unit() {
        return Ok(Drawing::default());
    }
    let shapes = value
        .get("shapes")
        .unwrap_or(value)
        .as_list()
        .ok_or("a drawing is an array of shapes, or #{ shapes, size, background }")?;
    let mut drawing =
        Drawing::new([0.0; 2], value.get("background").map_or(Ok(BACKGROUND), |found| color(Some(found)))?);
    let (mut least, mut most) = ([0.0_f32; 2], [0.0_f32; 2]);
    for shape in shapes {
        for [x, y] in add(&mut drawing, shape)? {
            (least, most) = ([least[0].min(x), least[1].min(y)], [most[0].max(x), most[1].max(y)]);
        }
    }
    let size = value.get("size").and_then(point);
    drawing.origin =
        value.get("origin").and_then(point).unwrap_or(if size.is_some() { [0.0; 2] } else { least });
    drawing.size = size.unwrap_or([most[0] - drawing.origin[0], most[1] - drawing.origin[1]]);
    Ok(drawing)
}

/// A picture is only made for the window, so its error must not touch the run: it is shown in its place.
pub(crate) fn notice(error: &LeafError) -> Drawing {
    const COLUMNS: usize = 40;
    let mut drawing = Drawing::new([22.0, 16.0], BACKGROUND);
    let mut lines = vec!["The world cannot be drawn.".to_owned(), String::new()];
    for word in error.to_string().split_whitespace() {
        match lines.last_mut().filter(|line| line.len() + word.len() < COLUMNS) {
            Some(line) => line.extend([" ", word]),
            None => lines.push(word.into()),
        }
    }
    for (row, line) in lines.into_iter().take(9).enumerate() {
        drawing.text([11.0, 2.5 + 1.5 * row as f32], line, 1.0, Color::hex(0xff6b7d));
    }
    drawing
}
