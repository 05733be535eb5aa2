//! Reading strings. What is asked of choices is worked out before the run.

use arbitree_agent::builtins::Function;

use super::convert::{to_text, whole};
use super::values::Val;
use super::{Outcome, Translator};
use crate::form::{Case, Expr, Helper, Literal, Op, Type, all};

pub(super) fn as_text(text: &Val) -> Expr {
    if text.case() == Case::Choice { to_text(text.expr.clone()) } else { text.expr.clone() }
}

fn known_letter(letter: &Val) -> Option<char> {
    let Expr::Literal(Literal::Int(code)) = letter.expr else { return None };
    char::from_u32(code as u32)
}

impl Translator<'_> {
    /// Looks at the letters of strings during the run.
    fn of_letters(&mut self, helper: Helper, operands: impl IntoIterator<Item = Expr>) -> Outcome<Expr> {
        if self.is_for_proof {
            return self.refuse("it reads the letters of a `text`", "declare that as a choice");
        }
        Ok(helper.of(operands))
    }

    pub(super) fn letter_of(&mut self, text: &Val, index: &Val) -> Outcome<Val> {
        let (text, index) = (self.stable(text.clone()), self.stable(index.clone()));
        if text.case() == Case::Choice {
            return self.for_each_choice(text, &mut |this, text| {
                let letters = this.list(text.chars().map(Val::letter).collect())?;
                this.checked_item(letters, index.expr.clone())
            });
        }
        let length = self.of_letters(Helper::TextLength, [text.expr.clone()])?;
        Ok(Val::new(
            Case::Letter,
            Helper::LetterAt.of([text.expr, Helper::CheckedIndex.of([index.expr, length])]),
        ))
    }

    /// Rhai takes a character for the string of just that letter.
    pub(super) fn is_letter(&mut self, text: &Val, letter: &Val) -> Outcome<Expr> {
        let (text, letter) = (self.stable(text.clone()), self.stable(letter.clone()));
        if text.case() == Case::Choice {
            let is_it = self.for_each_choice(text, &mut |_, text| {
                Ok(Val::flag(
                    text.parse()
                        .map_or(false.into(), |only| letter.expr.clone().equals(Val::letter(only).expr)),
                ))
            });
            return Ok(is_it?.expr);
        }
        let first = Helper::LetterAt.of([text.expr.clone(), Op::Cast.of(Type::Index, [whole(0)])]);
        Ok(all([
            self.of_letters(Helper::TextLength, [text.expr])?.equals(whole(1)),
            first.equals(letter.expr),
        ]))
    }

    /// Calls a function that does not change a string.
    pub(super) fn read_text(
        &mut self,
        name: &str,
        function: Function,
        text: Val,
        arguments: &[Val],
    ) -> Outcome<Val> {
        if [&text].into_iter().chain(arguments).any(|operand| operand.case() == Case::Message) {
            return self.refuse_message();
        }
        let (helper, test): (Helper, fn(&str, &str) -> bool) = match (function, arguments) {
            (Function::IsEmpty, []) => return self.binary("==", vec![text, Val::text("".into())]),
            (Function::Len, []) if text.case() == Case::Choice => {
                return self.for_each_choice(text, &mut |_, text| {
                    Ok(Val::new(Case::Int, whole(text.chars().count())))
                });
            }
            (Function::Len, []) => {
                return Ok(Val::new(Case::Int, self.of_letters(Helper::TextLength, [text.expr])?));
            }
            (Function::StartsWith, [_]) => (Helper::StartsWith, |text, part| text.starts_with(part)),
            (Function::EndsWith, [_]) => (Helper::EndsWith, |text, part| text.ends_with(part)),
            (Function::Contains, [_]) => (Helper::HasText, |text, part| text.contains(part)),
            _ => return self.refuse_function(name),
        };
        let part = match (arguments[0].case(), known_letter(&arguments[0])) {
            (Case::Choice | Case::Text, _) => self.stable(arguments[0].clone()),
            (Case::Letter, Some(letter)) if function == Function::Contains => {
                self.constant(&letter.to_string().into())?
            }
            (Case::Letter, _) => return self.refuse_function(name),
            _ => return self.fail(),
        };
        if text.case() == Case::Text || part.case() == Case::Text {
            return self.of_letters(helper, [as_text(&text), as_text(&part)]).map(Val::flag);
        }
        self.for_each_choice(text, &mut |this, text| {
            this.for_each_choice(part.clone(), &mut |_, part| Ok(Val::flag(test(text, part))))
        })
    }

    /// Makes the call an error if a string in the value is too long for a device to keep a copy of it.
    pub(super) fn require_room_for_texts(&mut self, value: Val) -> Outcome<Val> {
        if self.is_for_proof || self.is_live() || !value.ty.any(&|part| part.has(Case::Text)) {
            return Ok(value);
        }
        let message =
            "C keeps a copy of this string, and one that is longer than `--text-bytes` is the leaf's error";
        self.note(message.into(), "declare it as a choice, or export with enough room");
        let value = self.stable(value);
        self.split(value.clone(), &mut |this, one| {
            match one.case() {
                Case::Text => this.fail_unless(Helper::CanKeep.of([one.expr]))?,
                Case::List => this.each_item(&one, |this, item, _| this.require_room_for_texts(item))?,
                _ => {
                    for name in one.ty.fields.keys() {
                        let part = this.member(&one, name);
                        this.require_room_for_texts(part)?;
                    }
                }
            }
            Ok(Val::unit())
        })?;
        Ok(value)
    }
}
