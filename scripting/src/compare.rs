//! Comparisons that are right for infinities and NaN, and that throw where values have no order.
//!
//! Rhai compares decimals with a relative tolerance, which makes every comparison with an infinity false. It also
//! says false when asked whether `()` or a text is less than a number.
//! Its operators can only be replaced all together, at a cost to all arithmetic. So the parser turns just
//! the six comparisons into calls of the functions here.

use alloc::boxed::Box;
use alloc::format;

use rhai::{Dynamic, Engine, EvalAltResult, FLOAT, INT, ImmutableString, NativeCallContext};

use crate::budget;
use crate::convert::to_value;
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
            _ if !is_equality && !have_an_order(x, y) => return Err(self.refusal(x, y)),
            _ => {
                budget::refund();
                ctx.call_native_fn_raw(self.symbol(), false, &mut [x, y])?
            }
        })
    }

    #[cold]
    fn refusal(self, x: &Dynamic, y: &Dynamic) -> Box<EvalAltResult> {
        let [x, y] = [x, y].map(|it| to_value(it).map_or_else(|_| it.type_name().into(), |it| it.brief(40)));
        format!("`{}` cannot compare {x} with {y}", self.symbol()).into()
    }
}

/// For values that are not both numbers.
fn have_an_order(x: &Dynamic, y: &Dynamic) -> bool {
    let is_text = |value: &Dynamic| value.is_string() || value.is_char();
    (is_text(x) && is_text(y)) || (x.type_id() == y.type_id() && !x.is_unit())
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
    for comparison in Comparison::ALL.into_iter().skip(2) {
        let refuse = move |x: Dynamic, y: Dynamic| ScriptResult::<bool>::Err(comparison.refusal(&x, &y));
        engine
            .register_fn(comparison.symbol(), move |(): (), y: Dynamic| refuse(Dynamic::UNIT, y))
            .register_fn(comparison.symbol(), move |x: Dynamic, (): ()| refuse(x, Dynamic::UNIT))
            .register_fn(comparison.symbol(), move |x: INT, y: ImmutableString| refuse(x.into(), y.into()))
            .register_fn(comparison.symbol(), move |x: FLOAT, y: ImmutableString| refuse(x.into(), y.into()))
            .register_fn(comparison.symbol(), move |x: ImmutableString, y: INT| refuse(x.into(), y.into()))
            .register_fn(comparison.symbol(), move |x: ImmutableString, y: FLOAT| refuse(x.into(), y.into()));
    }
}

fn replace_operator(engine: &mut Engine, comparison: Comparison) {
    engine
        .register_fn(comparison.symbol(), move |x: FLOAT, y: FLOAT| comparison.of_decimals(x, y))
        .register_fn(comparison.symbol(), move |x: FLOAT, y: INT| comparison.of_decimals(x, y as FLOAT))
        .register_fn(comparison.symbol(), move |x: INT, y: FLOAT| comparison.of_decimals(x as FLOAT, y));
}
