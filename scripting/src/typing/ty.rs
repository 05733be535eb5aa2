//! All that a value may be at some point in a script: its cases, and for messages where each comes from.

use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;

use arbitree_agent::Text;
use arbitree_agent::cases::{Case, Cases};
use arbitree_agent::types::{Choice, Field, Record, Type};
use arbitree_agent::typing::Site;

/// A type with more parts than this counts as unknown, so that no script can make one grow without end.
const MOST_PARTS: usize = 500;

/// The paths of the values that are known not to be `()`.
pub(super) type Facts = BTreeSet<Text>;

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Unit {
    #[default]
    Never,
    /// The script's own doing. Whether it can really happen is not known, so reads are left alone.
    Possible,
    /// The interface or a parameter says so.
    Declared,
}

/// One thing that a value may be, other than `()` or a bool.
#[derive(Clone, PartialEq)]
pub(super) enum Shape {
    Unknown,
    /// A case of which nothing more is known.
    Plain(Case),
    Choice(Arc<Choice>),
    /// A string that the script or its node writes out.
    Literal(Text, Site),
    Record(Arc<Record>),
    /// A map that the script writes out.
    Map(Rc<[MapField]>, Site),
    List(Rc<Ty>),
}

impl Shape {
    pub(super) fn case(&self) -> Option<Case> {
        Some(match self {
            Self::Unknown => return None,
            Self::Plain(case) => *case,
            Self::Choice(_) | Self::Literal(..) => Case::Choice,
            Self::Record(_) | Self::Map(..) => Case::Record,
            Self::List(_) => Case::List,
        })
    }
}

#[derive(Clone, PartialEq)]
pub(super) struct MapField {
    pub(super) name: Text,
    pub(super) site: Site,
    pub(super) holds: Ty,
}

/// The default is the type of what never gives a value, such as a `return`.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Ty {
    pub(super) unit: Unit,
    /// What is known if it is false, and if it is true. `None` if it cannot be that.
    pub(super) truth: [Option<Facts>; 2],
    pub(super) shapes: Vec<Shape>,
    /// What names this value wherever it is read, such as `ctx.world.enemy`.
    pub(super) path: Option<Text>,
    /// It is one whole number divided by another, and so has lost its fraction.
    pub(super) is_whole_quotient: bool,
}

impl From<Shape> for Ty {
    fn from(shape: Shape) -> Self {
        Self { shapes: vec![shape], ..Self::default() }.limited()
    }
}

impl From<Case> for Ty {
    fn from(case: Case) -> Self {
        match case {
            Case::Unit => Self::unit(),
            Case::Bool => Self::bool(),
            _ => Shape::Plain(case).into(),
        }
    }
}

impl From<&Type> for Ty {
    fn from(declared: &Type) -> Self {
        match declared {
            Type::Any => Self::unknown(),
            Type::Unit => Self { unit: Unit::Declared, ..Self::default() },
            Type::Bool => Self::bool(),
            Type::Int(_) => Case::Int.into(),
            Type::Float(_) => Case::Float.into(),
            Type::Text => Case::Text.into(),
            Type::Choice(choice) => Shape::Choice(choice.clone()).into(),
            Type::Record(record) => Shape::Record(record.clone()).into(),
            Type::List(item, _) => Self::list(Self::from(&**item)),
            Type::Either(all) => all.iter().map(Self::from).fold(Self::default(), Self::or),
        }
    }
}

/// What is known on both of two ways. A way that cannot be taken is `None`.
pub(super) fn common(one: Option<Facts>, other: Option<Facts>) -> Option<Facts> {
    match (one, other) {
        (Some(one), Some(other)) => Some(&one & &other),
        (one, other) => one.or(other),
    }
}

impl Ty {
    pub(super) fn unknown() -> Self {
        Self { shapes: vec![Shape::Unknown], ..Self::default() }
    }

    pub(super) fn unit() -> Self {
        Self { unit: Unit::Possible, ..Self::default() }
    }

    pub(super) fn bool() -> Self {
        Self { truth: [Some(Facts::new()), Some(Facts::new())], ..Self::default() }
    }

    pub(super) fn exactly(value: bool) -> Self {
        Self { truth: [!value, value].map(|can_be| can_be.then(Facts::new)), ..Self::default() }
    }

    pub(super) fn list(item: Self) -> Self {
        Shape::List(Rc::new(item.at(None))).into()
    }

    pub(super) fn at(self, path: Option<Text>) -> Self {
        Self { path, ..self }
    }

    pub(super) fn has(&self, case: Case) -> bool {
        self.shapes.iter().any(|shape| shape.case() == Some(case))
    }

    pub(super) fn is_unknown(&self) -> bool {
        self.shapes.contains(&Shape::Unknown)
    }

    pub(super) fn may_be_bool(&self) -> bool {
        self.truth.iter().any(Option::is_some)
    }

    pub(super) fn is_only_unit(&self) -> bool {
        self.unit != Unit::Never && self.shapes.is_empty() && !self.may_be_bool()
    }

    /// The string, if it can only be one that is written out.
    pub(super) fn literal(&self) -> Option<(&Text, &Site)> {
        match &self.shapes[..] {
            [Shape::Literal(text, site)] if self.unit == Unit::Never && !self.may_be_bool() => {
                Some((text, site))
            }
            _ => None,
        }
    }

    /// What its items may be, if it may be an array.
    pub(super) fn item(&self) -> Option<&Self> {
        self.shapes.iter().find_map(|shape| if let Shape::List(item) = shape { Some(&**item) } else { None })
    }

    /// A value that is this or `other`.
    pub(super) fn or(mut self, other: Self) -> Self {
        if self == Self::default() || other == Self::default() {
            return if self == Self::default() { other } else { self };
        }
        for shape in other.shapes {
            match (self.shapes.iter_mut().find(|own| matches!(own, Shape::List(_))), shape) {
                (Some(Shape::List(own)), Shape::List(item)) => {
                    *own = Rc::new(Self::clone(own).or(Self::clone(&item)))
                }
                (_, shape) => {
                    if !self.shapes.contains(&shape) {
                        self.shapes.push(shape);
                    }
                }
            }
        }
        let ([own_false, own_true], [other_false, other_true]) = (self.truth, other.truth);
        let truth = [common(own_false, other_false), common(own_true, other_true)];
        Self {
            unit: self.unit.max(other.unit),
            truth,
            shapes: self.shapes,
            path: self.path.filter(|path| Some(path) == other.path.as_ref()),
            is_whole_quotient: self.is_whole_quotient && other.is_whole_quotient,
        }
        .limited()
    }

    fn parts(&self) -> usize {
        let within = |shape: &Shape| match shape {
            Shape::Map(entries, _) => entries.iter().map(|entry| entry.holds.parts()).sum(),
            Shape::List(item) => item.parts(),
            _ => 0,
        };
        1 + self.shapes.iter().map(|shape| 1 + within(shape)).sum::<usize>()
    }

    fn limited(self) -> Self {
        if self.parts() > MOST_PARTS { Self::unknown() } else { self }
    }

    /// The cases that it may be, other than `()`. `None` if that is not known, or it may be `ctx`.
    pub(super) fn cases(&self) -> Option<Cases> {
        let start = if self.may_be_bool() { Cases::BOOL } else { Cases::default() };
        let cases =
            self.shapes.iter().try_fold(start, |all, shape| Some(all.or(Cases::of(&[shape.case()?]))));
        cases.filter(|cases| !cases.has(Case::Context))
    }

    /// Whether it is known, and all its cases are of one family, such as numbers.
    pub(super) fn is_of_one_family(&self) -> bool {
        self.cases().is_some_and(|cases| cases.iter().all(|case| cases.is_within(case.family())))
    }

    pub(super) fn described(&self) -> String {
        self.cases().unwrap_or_default().in_words()
    }

    /// What is known of it, as a type. What is not known is left out.
    pub(super) fn known(&self) -> Type {
        let of_shapes = self.shapes.iter().map(|shape| match shape {
            Shape::Plain(Case::Int) => Type::Int(None),
            Shape::Plain(Case::Float) => Type::Float(None),
            Shape::Literal(text, _) => {
                Type::Choice(Arc::new(Choice { name: None, values: vec![text.clone()] }))
            }
            Shape::Map(entries, _) => Type::record(
                entries.iter().map(|entry| Field::new(entry.name.clone(), entry.holds.known())).collect(),
            ),
            Shape::List(item) => Type::List(Arc::new(item.known()), Some(0)),
            _ => Type::never(),
        });
        Type::either(of_shapes.chain(self.may_be_bool().then_some(Type::Bool)))
    }
}
