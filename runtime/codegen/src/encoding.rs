//! Values as the bytes that devices stream and that checks hold. The templates have the other half.
//!
//! Everything is a number of 7 bits a byte, low bits first, but for strings, which end in a NUL.

use arbitree_agent::Value;

use crate::ir::{Case, Definitions, Form, Type};

pub(crate) struct Writer<'a> {
    pub(crate) scripts: &'a Definitions,
    pub(crate) bytes: Vec<u8>,
}

fn cases_of(holds: &Type) -> Option<Vec<(Case, Type)>> {
    match holds.form() {
        Some(Form::Either(cases)) => Some(cases.clone()),
        _ => (*holds == Type::Value).then(|| Case::SCALARS.map(|case| (case, case.scalar())).into()),
    }
}

impl Writer<'_> {
    pub(crate) fn number(&mut self, mut number: u64) {
        while number >= 0x80 {
            self.bytes.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.bytes.push(number as u8);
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
            (Type::Float, ..) if let Some(number) = value.as_float() => self.number(match is_32_bit {
                true => (number as f32).to_bits().swap_bytes().into(),
                false => number.to_bits().swap_bytes(),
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
                for (place, each) in items.iter().enumerate() {
                    self.value(item, each).map_err(|cause| format!("[{place}]{cause}"))?;
                }
            }
            (_, Some(Form::Record(members)), _) if members.is_empty() || value.as_map().is_some() => {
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
pub(crate) struct Reader<'a>(pub(crate) &'a [u8]);

impl Reader<'_> {
    pub(crate) fn number(&mut self) -> Option<u64> {
        let length = self.0.iter().take(10).position(|byte| *byte < 0x80)? + 1;
        let bytes = self.0.split_off(..length)?;
        Some(bytes.iter().rev().fold(0, |number, byte| (number << 7) | u64::from(byte & 0x7f)))
    }

    /// A field that holds `()` is left out of its map. The state's counts, statuses and nodes are whole numbers.
    pub(crate) fn value(&mut self, holds: &Type, scripts: &Definitions) -> Option<Value> {
        if let Some(cases) = cases_of(holds) {
            let number = self.number()?;
            return self.value(&cases.iter().find(|(case, _)| *case as u64 == number)?.1, scripts);
        }
        Some(match (holds, holds.form()) {
            (Type::Nothing, _) => Value::Unit,
            (Type::Bool, _) => (self.number()? != 0).into(),
            (Type::Int, _) => self.number().map(|bits| (bits >> 1) as i64 ^ -((bits & 1) as i64))?.into(),
            // The shortest decimal of the narrow number reads as the device's user would write it.
            (Type::Float, _) if scripts.is_32_bit => {
                f32::from_bits((self.number()? as u32).swap_bytes()).to_string().parse::<f64>().ok()?.into()
            }
            (Type::Float, _) => f64::from_bits(self.number()?.swap_bytes()).into(),
            (Type::Text, _) => {
                let text = self.0.split_off(..self.0.iter().position(|byte| *byte == 0)? + 1)?;
                String::from_utf8_lossy(&text[..text.len() - 1]).into_owned().into()
            }
            // A device may hold a number that is no choice, and then has the empty string for its name.
            (Type::Choice, _) => {
                scripts.choices.keys().nth(self.number()? as usize).cloned().unwrap_or_default().into()
            }
            (Type::Array(item, length), _) => {
                (0..*length).map(|_| self.value(item, scripts)).collect::<Option<Vec<_>>>()?.into()
            }
            (_, Some(Form::Optional(inner))) => {
                if self.number()? == 0 {
                    Value::Unit
                } else {
                    self.value(inner, scripts)?
                }
            }
            (_, Some(Form::List(item, room))) => {
                let length = Some(self.number()? as usize).filter(|length| length <= room)?;
                (0..length).map(|_| self.value(item, scripts)).collect::<Option<Vec<_>>>()?.into()
            }
            (_, Some(Form::Record(members))) => {
                let parts = members
                    .iter()
                    .map(|member| Some((member.key.clone(), self.value(&member.holds, scripts)?)));
                Value::map(parts.collect::<Option<Vec<_>>>()?.into_iter().filter(|(_, part)| !part.is_unit()))
            }
            _ => Value::Int(self.number()? as i64),
        })
    }
}
