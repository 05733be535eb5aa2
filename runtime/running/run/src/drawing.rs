//! A world's picture, as plain shapes.

/// In the world's own units, with y growing downwards.
pub type Point = [f32; 2];

/// Red, green, blue and opacity.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Color(pub [u8; 4]);

impl Color {
    /// From `0xRRGGBB`.
    pub const fn hex(rgb: u32) -> Self {
        Self([(rgb >> 16) as u8, (rgb >> 8) as u8, rgb as u8, 255])
    }

    pub const fn with_opacity(self, opacity: u8) -> Self {
        Self([self.0[0], self.0[1], self.0[2], opacity])
    }
}

impl From<[u8; 4]> for Color {
    fn from(channels: [u8; 4]) -> Self {
        Self(channels)
    }
}

impl From<Color> for [u8; 4] {
    fn from(color: Color) -> Self {
        color.0
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    Rect {
        corner: Point,
        size: Point,
        rounding: f32,
        color: Color,
    },
    Circle {
        centre: Point,
        radius: f32,
        color: Color,
    },
    Line {
        points: Vec<Point>,
        width: f32,
        color: Color,
    },
    /// Filled as a fan: every corner must be visible from the first.
    Polygon {
        points: Vec<Point>,
        color: Color,
    },
    /// Centred on `at`.
    Text {
        at: Point,
        text: String,
        height: f32,
        color: Color,
    },
    /// An image in the PNG format, stretched over a rectangle.
    Picture {
        corner: Point,
        size: Point,
        png: std::sync::Arc<[u8]>,
    },
}

/// Shapes from back to front, in a frame of `size` whose top left corner is `origin`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Drawing {
    pub origin: Point,
    pub size: Point,
    pub background: Color,
    pub shapes: Vec<Shape>,
}

impl Drawing {
    pub fn new(size: Point, background: Color) -> Self {
        Self { origin: [0.0; 2], size, background, shapes: Vec::new() }
    }

    pub fn rect(&mut self, corner: Point, size: Point, rounding: f32, color: Color) {
        self.shapes.push(Shape::Rect { corner, size, rounding, color });
    }

    pub fn circle(&mut self, centre: Point, radius: f32, color: Color) {
        self.shapes.push(Shape::Circle { centre, radius, color });
    }

    pub fn line(&mut self, points: impl IntoIterator<Item = Point>, width: f32, color: Color) {
        self.shapes.push(Shape::Line { points: points.into_iter().collect(), width, color });
    }

    pub fn polygon(&mut self, points: impl IntoIterator<Item = Point>, color: Color) {
        self.shapes.push(Shape::Polygon { points: points.into_iter().collect(), color });
    }

    pub fn text(&mut self, at: Point, text: impl Into<String>, height: f32, color: Color) {
        self.shapes.push(Shape::Text { at, text: text.into(), height, color });
    }
}
