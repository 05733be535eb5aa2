//! Values on the blackboard.

use arbitree_core::BoardValue;

use crate::value::Value;

/// A value with its size, so that the size of a blackboard is found without walking its data.
#[derive(Clone)]
pub(crate) struct Stored {
    pub(crate) value: Value,
    pub(crate) bytes: usize,
    /// How often a leaf has written the key.
    pub(crate) writes: u32,
}

impl From<Value> for Stored {
    fn from(value: Value) -> Self {
        Self { bytes: value.bytes(), value, writes: 0 }
    }
}

impl BoardValue for Stored {
    fn as_number(&self) -> Option<f64> {
        self.value.as_number()
    }

    fn matches(&self, case: &Self) -> bool {
        self.value.matches(&case.value)
    }

    fn fitted_to(self, declared: &Self) -> Option<Self> {
        Some(Self { value: self.value.fitted_to(&declared.value)?, ..self })
    }
}
