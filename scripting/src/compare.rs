//! Comparisons that are right for infinities and NaN.
//!
//! Rhai compares decimals with a relative tolerance, which makes every comparison with an infinity false.
//! Its operators can only be replaced all together, at a cost to all arithmetic. So the parser turns just
//! the six comparisons into calls of the functions here.

use rhai::{Dynamic, Engine, FLOAT, INT, ImmutableString, NativeCallContext};

use crate::budget;
use crate::error::ScriptResult;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

impl Comparison {
    pub(crate) const ALL: [Self; 6] =
        [Self::Equal, Self::NotEqual, Self::Less, Self::LessOrEqual, Self::Greater, Self::GreaterOrEqual];

    pub(crate) fn symbol(self) -> &'static str {
        ["==", "!=", "<", "<=", ">", ">="][self as usize]
    }

    /// The function that a script's operator calls. Bundles hold these names, so they never change.
    pub(crate) fn function(self) -> &'static str {
        ["arbitree_eq", "arbitree_ne", "arbitree_lt", "arbitree_le", "arbitree_gt", "arbitree_ge"]
            [self as usize]
    }

    fn exactly<T: PartialOrd + ?Sized>(self, x: &T, y: &T) -> bool {
        match self {
            Self::Equal => x == y,
            Self::NotEqual => x != y,
            Self::Less => x < y,
            Self::LessOrEqual => x <= y,
            Self::Greater => x > y,
            Self::GreaterOrEqual => x >= y,
        }
    }

    /// Finite numbers get Rhai's own answer.
    fn of_decimals(self, x: FLOAT, y: FLOAT) -> bool {
        if !(x.is_finite() && y.is_finite()) {
            return self.exactly(&x, &y);
        }
        let difference = (x - y) / if x * y == 0.0 { 1.0 } else { x.abs().max(y.abs()) };
        match self {
            Self::Equal => difference.abs() <= FLOAT::EPSILON,
            Self::NotEqual => difference.abs() > FLOAT::EPSILON,
            Self::Less => difference < -FLOAT::EPSILON,
            Self::LessOrEqual => difference < FLOAT::EPSILON,
            Self::Greater => difference > FLOAT::EPSILON,
            Self::GreaterOrEqual => difference > -FLOAT::EPSILON,
        }
    }

    fn of_any(self, ctx: &NativeCallContext<'_>, x: &mut Dynamic, y: &mut Dynamic) -> ScriptResult<Dynamic> {
        let decimal =
            |value: &Dynamic| value.as_float().or_else(|_| value.as_int().map(|whole| whole as FLOAT));
        let is_equality = matches!(self, Self::Equal | Self::NotEqual);
        Ok(match (decimal(x), decimal(y)) {
            (Ok(x), Ok(y)) => self.of_decimals(x, y).into(),
            _ if is_equality && (x.is_unit() || y.is_unit()) => {
                self.exactly(&x.is_unit(), &y.is_unit()).into()
            }
            _ => {
                budget::refund();
                ctx.call_native_fn_raw(self.symbol(), false, &mut [x, y])?
            }
        })
    }
}

/// Rhai's operators cost no operation, so these functions give theirs back.
pub(crate) fn register(engine: &mut Engine) {
    for comparison in Comparison::ALL {
        let name = comparison.function();
        let free = |answer: bool| {
            budget::refund();
            answer
        };
        engine
            .register_fn(name, move |x: INT, y: INT| free(comparison.exactly(&x, &y)))
            .register_fn(name, move |x: FLOAT, y: FLOAT| free(comparison.of_decimals(x, y)))
            .register_fn(name, move |x: ImmutableString, y: ImmutableString| free(comparison.exactly(&x, &y)))
            .register_fn(name, move |ctx: NativeCallContext<'_>, mut x: Dynamic, mut y: Dynamic| {
                budget::refund();
                comparison.of_any(&ctx, &mut x, &mut y)
            });
    }
    // Arrays and maps compare their items with this one.
    replace_operator(engine, Comparison::Equal);
}

/// For a bundle of version 1, whose bytecode holds Rhai's own operators.
pub(crate) fn replace_operators(engine: &mut Engine) {
    engine.set_fast_operators(false);
    Comparison::ALL.into_iter().for_each(|comparison| replace_operator(engine, comparison));
}

fn replace_operator(engine: &mut Engine, comparison: Comparison) {
    engine
        .register_fn(comparison.symbol(), move |x: FLOAT, y: FLOAT| comparison.of_decimals(x, y))
        .register_fn(comparison.symbol(), move |x: FLOAT, y: INT| comparison.of_decimals(x, y as FLOAT))
        .register_fn(comparison.symbol(), move |x: INT, y: FLOAT| comparison.of_decimals(x as FLOAT, y));
}
