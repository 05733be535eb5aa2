//! From what a script's `draw` returns to a drawing.

use arbitree_agent::{LeafError, Value};

use crate::drawing::{Color, Drawing, Point};

const BACKGROUND: Color = Color::hex(0x11151f);

/// `[x, y]` or `#{ x, y }`.
pub(super) fn point(value: &Value) -> Option<Point> {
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

/// Adds a shape, and returns how far right and down it reaches.
fn add(drawing: &mut Drawing, shape: &Value) -> Result<Point, LeafError> {
    let unfit = || {
        LeafError::new(format!(
            "{} is no shape that rect, circle, line, polygon or text made of numbers",
            shape.brief(60)
        ))
    };
    let kind = shape.get("shape").and_then(Value::as_str).ok_or_else(unfit)?;
    let number =
        |name: &str| shape.get(name).and_then(Value::as_float).map(|number| number as f32).ok_or_else(unfit);
    let color = color(shape.get("color"))?;
    if let Some(points) = shape.get("points").and_then(Value::as_list) {
        let points = points.iter().map(point).collect::<Option<Vec<Point>>>().ok_or_else(unfit)?;
        let reach = points.iter().copied().fold([0.0; 2], furthest);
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
    Ok([x + right, y + down])
}

fn furthest(one: Point, other: Point) -> Point {
    [one[0].max(other[0]), one[1].max(other[1])]
}

/// Takes an array of shapes, or `#{ shapes, size, background }`.
pub(super) fn drawing(value: &Value) -> Result<Drawing, LeafError> {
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
    for shape in shapes {
        drawing.size = furthest(add(&mut drawing, shape)?, drawing.size);
    }
    drawing.size = value.get("size").and_then(point).unwrap_or(drawing.size);
    Ok(drawing)
}

/// A picture is only made for the window, so its error must not touch the run: it is shown in its place.
pub(super) fn notice(error: &LeafError) -> Drawing {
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
