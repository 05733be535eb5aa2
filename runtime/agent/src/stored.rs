//! Values on the blackboard.

use alloc::sync::Arc;

use arbitree_core::BoardValue;

use crate::compiled::SlotInfo;
use crate::types::{ExtraFields, Mismatch, Type};
use crate::value::Value;

/// A value with its size, so that the size of a blackboard is found without walking its data.
#[derive(Clone)]
pub(crate) struct Stored {
    pub(crate) value: Value,
    pub(crate) bytes: usize,
    /// How often a leaf has written the key.
    pub(crate) writes: u32,
    /// The type that the interface gives the key.
    pub(crate) holds: Option<Arc<Type>>,
}

impl Stored {
    pub(crate) fn first_of(slot: &SlotInfo) -> Self {
        Self {
            holds: (slot.holds != Type::Any).then(|| slot.holds.clone().into()),
            ..slot.first.clone().into()
        }
    }

    /// Why `value` cannot take this one's place.
    pub(crate) fn mismatch(&self, value: &Value) -> Option<Mismatch> {
        self.holds.as_ref()?.mismatch(value, ExtraFields::Refused)
    }
}

impl From<Value> for Stored {
    fn from(value: Value) -> Self {
        Self { bytes: value.bytes(), value, writes: 0, holds: None }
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
        let value =
            self.value.fitted_to(&declared.value).filter(|value| declared.mismatch(value).is_none())?;
        Some(Self { value, holds: declared.holds.clone(), ..self })
    }

    fn untyped(self) -> Self {
        Self { holds: None, ..self }
    }
}
