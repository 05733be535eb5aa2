//! Values on the blackboard.

use alloc::format;
use alloc::string::String;

use arbitree_core::BoardValue;

use crate::compiled::SlotInfo;
use crate::types::ExtraFields;
use crate::value::Value;

/// A value with its size, so that the size of a blackboard is found without walking its data.
#[derive(Clone)]
pub(crate) struct Stored {
    pub(crate) value: Value,
    bytes: u32,
    /// How often a leaf has written the key.
    pub(crate) writes: u32,
}

impl Stored {
    /// For a value that no key gets.
    pub(crate) fn unmeasured(value: Value) -> Self {
        Self { value, bytes: 0, writes: 0 }
    }

    pub(crate) fn bytes(&self) -> usize {
        self.bytes as usize
    }

    pub(crate) fn with_writes(self, writes: u32) -> Self {
        Self { writes, ..self }
    }
}

impl From<Value> for Stored {
    fn from(value: Value) -> Self {
        Self { bytes: u32::try_from(value.bytes()).unwrap_or(u32::MAX), value, writes: 0 }
    }
}

impl BoardValue for Stored {
    fn as_number(&self) -> Option<f64> {
        self.value.as_number()
    }

    fn matches(&self, case: &Self) -> bool {
        self.value.matches(&case.value)
    }
}

impl SlotInfo {
    /// Makes a whole number a decimal, if the key holds those. An error says why the key takes no such value.
    pub fn fit(&self, key: &str, value: &mut Value) -> Result<(), String> {
        if let Some(mismatch) = self.holds.mismatch(value, ExtraFields::Refused) {
            return Err(format!("the new value of the key `{key}` {}", mismatch.cause));
        }
        match (&*value, &self.first) {
            _ if !self.typed => {}
            (&Value::Int(whole), Value::Float(_)) => *value = Value::Float(whole as f64),
            (given, first) if core::mem::discriminant(given) == core::mem::discriminant(first) => {}
            (given, first) => {
                let (declared, given) = (first.type_name(), given.type_name());
                return Err(format!("the key `{key}` is declared as {declared}, and cannot take {given}"));
            }
        }
        Ok(())
    }
}
