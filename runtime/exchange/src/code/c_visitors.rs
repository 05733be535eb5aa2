//! The C that goes through each part of a value.

use super::c::Code;
use super::c_texts::texts_in;
use super::template::lines;
use crate::print::{c_member_of, c_string};
use arbitree_ir::names::c_member;
use arbitree_ir::{Data, Form, Type};

/// What is done with each part of a value.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Visit {
    /// It is written to the stream.
    Put,
    /// It is read from a recording, or compared with one.
    Walk,
    /// Its strings are copied into the state.
    Keep,
}

impl Code<'_> {
    /// A statement that visits the value in `target`.
    pub(super) fn visit(&self, visit: Visit, holds: &Type, target: &str) -> String {
        let start = |what: &str| match visit {
            Visit::Put => format!("put_{what}(to, "),
            Visit::Walk => format!("walk_{what}("),
            Visit::Keep => format!("keep_{what}(to, "),
        };
        let what = match holds {
            _ if visit == Visit::Keep && texts_in(holds) == 0 => return String::new(),
            Type::Nothing => return format!("(void){target};"),
            Type::Array(item, length) => {
                let each = self.visit(visit, item, &format!("{target}[index]"));
                return format!("for (size_t index = 0; index < {length}; index++) {{\n    {each}\n}}");
            }
            Type::Data(data) => return format!("{}&{target});", start(&format!("data_{}", data.name))),
            Type::Value => return format!("{}&{target});", start("value")),
            Type::Int | Type::Float | Type::Text => holds.word(),
            Type::Time => "int".into(),
            _ => "number".into(),
        };
        match visit {
            Visit::Put => format!("{}{target});", start(&what)),
            Visit::Walk | Visit::Keep => {
                format!("{target} = ({}){}{target});", self.printer.type_name(holds), start(&what))
            }
        }
    }

    pub(super) fn visitors(&self, visit: Visit, all: &[std::sync::Arc<Data>]) -> String {
        let visitor = |data: &std::sync::Arc<Data>| {
            let (holds, part) = (Type::Data(data.clone()), |holds: &Type, member: &str| {
                self.visit(visit, holds, &format!("data->{member}"))
            });
            let body = match &data.form {
                Form::Record(members) if members.is_empty() => {
                    if visit == Visit::Put { "(void)to, (void)data;" } else { "(void)data;" }.into()
                }
                Form::Record(members) => {
                    let name = |key: &str| {
                        if visit == Visit::Walk {
                            format!("check.field = {};\n", c_string(key))
                        } else {
                            "(void)to;\n".into()
                        }
                    };
                    let has_parts = members.iter().any(|member| member.holds != Type::Nothing);
                    let member = |member: &arbitree_ir::Member| {
                        if visit != Visit::Walk && has_parts {
                            part(&member.holds, &c_member(&member.name))
                        } else {
                            name(&member.key) + part(&member.holds, &c_member(&member.name)).as_str()
                        }
                    };
                    Vec::from_iter(members.iter().map(member).filter(|line| !line.is_empty())).join("\n")
                }
                Form::Optional(inner) => format!(
                    "{}\nif (data->present) {{\n    {}\n}}",
                    part(&Type::Bool, "present"),
                    part(inner, "value")
                ),
                Form::List(item, room) => {
                    let length = match visit {
                        Visit::Put => {
                            format!("put_number(to, data->length < {room} ? data->length : {room});")
                        }
                        Visit::Walk | Visit::Keep => part(&Type::Index, "length"),
                    };
                    format!(
                        "{length}\nfor (size_t index = 0; index < data->length && index < {room}; index++) {{\n    {}\n}}",
                        part(item, "items[index]")
                    )
                }
                Form::Either(cases) => {
                    let kind = match visit {
                        Visit::Put => "put_number(to, data->kind);".into(),
                        Visit::Walk => self.named("data->kind = ($_kind)walk_number(data->kind);"),
                        Visit::Keep => String::new(),
                    };
                    let payloads = cases
                        .iter()
                        .filter(|(case, inner)| {
                            case.has_payload() && (visit != Visit::Keep || texts_in(inner) > 0)
                        })
                        .map(|(case, inner)| {
                            format!(
                                "\nif (data->kind == {}) {{\n    {}\n}}",
                                self.printer.kind(*case),
                                part(inner, &c_member_of(&holds, *case))
                            )
                        });
                    kind + String::from_iter(payloads).as_str()
                }
            };
            let (name, data) = (&data.name, self.printer.declaration(&holds, "*data"));
            let head = match visit {
                Visit::Put => format!("put_data_{name}(stream_writer *to, const {data})"),
                Visit::Walk => format!("walk_data_{name}({data})"),
                Visit::Keep => format!("keep_data_{name}(text_keeper *to, {data})"),
            };
            format!("static void {head} {{\n{}}}\n", lines(1, [body.trim_start()], String::from))
        };
        Vec::from_iter(all.iter().map(visitor)).join("\n")
    }
}
