//! Values as the bytes that devices stream and that checks hold. The templates have the other half.
//!
//! Everything is a number of 7 bits a byte, low bits first, but for strings, which end in a NUL.

use arbitree_agent::{Text, Value};

use arbitree_ir::{Case, Definitions, Form, Type};

pub(crate) struct Writer<'a> {
    pub(crate) scripts: &'a Definitions,
    pub(crate) bytes: Vec<u8>,
}

pub(crate) fn cases_of(holds: &Type) -> Option<Vec<(Case, Type)>> {
    match holds.form() {
        Some(Form::Either(cases)) => Some(cases.clone()),
        _ => (*holds == Type::Value).then(|| Case::SCALARS.map(|case| (case, Type::scalar(case))).into()),
    }
}

pub(crate) fn put_number(bytes: &mut Vec<u8>, mut number: u64) {
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}

impl Writer<'_> {
    pub(crate) fn number(&mut self, number: u64) {
        put_number(&mut self.bytes, number);
    }

    /// The error says which part does not fit, as the rest of a sentence that names the whole.
    pub(crate) fn value(&mut self, holds: &Type, value: &Value) -> Result<(), String> {
        let (is_32_bit, misfit) = (self.scripts.is_32_bit, || {
            format!(" is {}, which its type in the export cannot hold", value.brief(40))
        });
        if let Some(cases) = cases_of(holds) {
            let fitting: &[Case] = match value {
                Value::Unit => &[Case::Unit],
                Value::Bool(_) => &[Case::Bool],
                Value::Int(_) => &[Case::Int, Case::Float],
                Value::Float(_) => &[Case::Float],
                Value::Text(_) => &[Case::Choice, Case::Text],
                Value::List(_) => &[Case::List],
                Value::Map(_) => &[Case::Record],
            };
            let (case, inner) = cases.iter().find(|(case, _)| fitting.contains(case)).ok_or_else(misfit)?;
            self.number(*case as u64);
            return self.value(inner, value);
        }
        match (holds, holds.form(), value) {
            (Type::Nothing, ..) => {}
            (Type::Bool, _, Value::Bool(flag)) => self.number(u64::from(*flag)),
            (Type::Int, _, Value::Int(whole)) if !is_32_bit || i32::try_from(*whole).is_ok() => {
                self.number(((whole << 1) ^ (whole >> 63)) as u64);
            }
            (Type::Float, ..) if let Some(number) = value.as_float() => self.number(if is_32_bit {
                (number as f32).to_bits().swap_bytes().into()
            } else {
                number.to_bits().swap_bytes()
            }),
            (Type::Text, _, Value::Text(text)) if !text.contains('\0') => {
                self.bytes.extend(text.bytes().chain([0]))
            }
            (Type::Choice, _, Value::Text(text)) => {
                self.number(
                    self.scripts.choices.keys().position(|choice| choice == text).ok_or_else(misfit)? as u64,
                );
            }
            (_, Some(Form::Optional(inner)), _) => {
                self.number(u64::from(!value.is_unit()));
                if !value.is_unit() {
                    self.value(inner, value)?;
                }
            }
            (_, Some(Form::List(_, room)), Value::List(items)) if items.len() > *room => {
                return Err(format!(" has {} items, and the export has room for {room}", items.len()));
            }
            (_, Some(Form::List(item, _)), Value::List(items)) => {
                self.number(items.len() as u64);
                for (index, each) in items.iter().enumerate() {
                    self.value(item, each).map_err(|cause| format!("[{index}]{cause}"))?;
                }
            }
            (_, Some(Form::Record(members)), _) if members.is_empty() || value.as_map().is_some() => {
                let is_declared = |name: &&Text| members.iter().any(|member| member.key == **name);
                let further =
                    value.as_map().into_iter().flat_map(|map| map.keys()).find(|name| !is_declared(name));
                if let Some(name) = further.filter(|_| self.scripts.whole_records.contains(holds)) {
                    return Err(format!(
                        " has the field `{name}`, which the interface lacks, and a script uses that map as a whole"
                    ));
                }
                for member in members {
                    let part = value.get(&member.key).unwrap_or(&Value::Unit);
                    self.value(&member.holds, part).map_err(|cause| format!(".{}{cause}", member.key))?;
                }
            }
            _ => return Err(misfit()),
        }
        Ok(())
    }
}

/// Each method gives `None` for bytes that are not what it reads.
pub(crate) struct Reader<'a> {
    pub(crate) rest: &'a [u8],
    /// How many more values it may give. Some take no bytes, and a description may ask for any number of those.
    values_left: usize,
    /// It refuses a flag or a choice that a sound device would not send, which helps to find where a value starts.
    pub(crate) is_strict: bool,
}

impl<'a> Reader<'a> {
    pub(crate) fn new(bytes: &'a [u8]) -> Self {
        Self { rest: bytes, values_left: 100_000 + 8 * bytes.len(), is_strict: false }
    }

    pub(crate) fn spend(&mut self) -> Option<()> {
        self.values_left.checked_sub(1).map(|left| self.values_left = left)
    }

    pub(crate) fn number(&mut self) -> Option<u64> {
        let length = self.rest.iter().take(10).position(|byte| *byte < 0x80)? + 1;
        let bytes = self.rest.split_off(..length)?;
        Some(bytes.iter().rev().fold(0, |number, byte| (number << 7) | u64::from(byte & 0x7f)))
    }

    pub(crate) fn flag(&mut self) -> Option<bool> {
        self.number().filter(|number| *number <= 1 || !self.is_strict).map(|number| number != 0)
    }

    pub(crate) fn text(&mut self) -> Option<String> {
        let text = self.rest.split_off(..self.rest.iter().position(|byte| *byte == 0)? + 1)?;
        Some(String::from_utf8_lossy(&text[..text.len() - 1]).into_owned())
    }
}
