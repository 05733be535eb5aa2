//! Where values are, and moving them.

use std::sync::Arc;

use arbitree_agent::{Status, Text};
use arbitree_ir::live::{self, Shape};
use arbitree_ir::{Case, Expr, Form, Literal, Op, Type, Variable};

use super::{Callee, Lowering, conditions};
use crate::doors::{Door, Key};
use crate::layout::{self, Register};
use crate::program::{Instruction, Question, Slot};

/// A register, moved on by the value of another if the way to it has an index.
#[derive(Clone, Copy)]
pub(super) struct Place {
    first: Register,
    offset: Option<Register>,
}

impl Place {
    fn at(first: Register) -> Self {
        Self { first, offset: None }
    }

    fn after(self, count: u32) -> Self {
        Self { first: self.first.saturating_add(count), ..self }
    }
}

pub(super) fn is_place(expr: &Expr) -> bool {
    matches!(
        expr,
        Expr::Local(_)
            | Expr::Field(_)
            | Expr::Member(..)
            | Expr::Item(..)
            | Expr::Op(
                Op::World | Op::Params | Op::Constant(_) | Op::As(_) | Op::Length | Op::CommandCopy,
                ..
            )
    ) || matches!(expr, Expr::Op(Op::Cast, to, from) if (*to == Type::Float) == (from[0].holds() == Type::Float))
}

impl Lowering<'_> {
    /// A register that always holds these bits.
    pub(super) fn literal(&mut self, bits: u64) -> Register {
        if let Some(&known) = self.literals.get(&bits) {
            return known;
        }
        self.registers.push(bits);
        *self.literals.entry(bits).or_insert(self.registers.len() as Register - 1)
    }

    /// `None` for one that takes more or less than one register.
    fn bits_of(&mut self, literal: &Literal) -> Option<u64> {
        Some(match literal {
            Literal::Bool(flag) => u64::from(*flag),
            Literal::U32(count) => u64::from(*count),
            Literal::U64(bits) | Literal::Float(bits) => *bits,
            Literal::Int(whole) | Literal::Time(whole) => *whole as u64,
            Literal::Text(text) | Literal::Choice(text) => self.texts.insert_full(text.clone()).0 as u64,
            Literal::Named(Type::Status, name) => {
                Status::ALL.iter().position(|it| it.name().eq_ignore_ascii_case(name))? as u64
            }
            _ => return None,
        })
    }

    pub(super) fn place(&mut self, expr: &Expr) -> Place {
        match expr {
            _ if !is_place(expr) => Place::at(self.register(expr)),
            Expr::Local(variable) if let Some(place) = self.aliases.get(variable) => *place,
            Expr::Local(variable) => {
                let register =
                    self.locals.get(variable).copied().unwrap_or_else(|| self.room_for(&variable.holds));
                Place::at(*self.locals.entry(variable.clone()).or_insert(register))
            }
            Expr::Field(field) => Place::at(self.memory(&field.name, &field.holds)),
            Expr::Member(owner, member) => {
                let holds = if matches!(**owner, Expr::Op(Op::Params, ..)) {
                    self.params.1.clone()
                } else {
                    owner.holds()
                };
                self.place(owner).after(self.layouts.offset(&holds, &member.name))
            }
            Expr::Item(array, index) => {
                let (array, size, index) =
                    (self.place(array), self.layouts.size(&expr.holds()), self.register(index));
                if size == 1 && array.offset.is_none() {
                    return Place { offset: Some(index), ..array };
                }
                let (to, earlier) = (self.reserve(1), array.offset.unwrap_or_else(|| self.literal(0)));
                self.push(Instruction::Offset { to, index, size, earlier });
                Place { offset: Some(to), ..array }
            }
            Expr::Op(Op::World, ..) => Place::at(self.world),
            Expr::Op(Op::Params, ..) => Place::at(self.params.0),
            Expr::Op(Op::Constant(index), ..) => Place::at(self.constants[*index]),
            Expr::Op(Op::CommandCopy, holds, _) => Place::at(self.command(holds)),
            Expr::Op(op, _, operands) => self.place(&operands[0]).after(u32::from(matches!(op, Op::As(_)))),
            _ => unreachable!("{expr:?} is no place"),
        }
    }

    /// Lets a variable stand for the place of its value.
    pub(super) fn alias(&mut self, variable: &Variable, value: &Expr) {
        let (place, size) = (self.place(value), self.layouts.size(&value.holds()));
        // The offset of a single register may be a variable, which can change. That of more is worked out for this place alone.
        let place = if size > 1 { place } else { Place::at(self.register_at(place, size)) };
        self.aliases.insert(variable.clone(), place);
    }

    /// The first of the registers that hold its value. They must not be written.
    pub(super) fn register(&mut self, expr: &Expr) -> Register {
        match expr {
            Expr::Literal(literal) if let Some(bits) = self.bits_of(literal) => self.literal(bits),
            _ if is_place(expr) => {
                let (place, size) = (self.place(expr), self.layouts.size(&expr.holds()));
                self.register_at(place, size)
            }
            _ => self.temporary(expr),
        }
    }

    pub(super) fn register_at(&mut self, place: Place, size: u32) -> Register {
        if place.offset.is_none() {
            return place.first;
        }
        let to = self.reserve(size);
        self.copy(to, place, size);
        to
    }

    pub(super) fn temporary(&mut self, expr: &Expr) -> Register {
        let to = self.room_for(&expr.holds());
        self.write(to, expr);
        to
    }

    fn copy(&mut self, to: Register, Place { first: from, offset }: Place, count: u32) {
        self.code.extend(match (offset, count) {
            (_, 0) => None,
            (Some(offset), _) => Some(Instruction::Load { to, from, offset, count }),
            (None, _) if to == from => None,
            (None, 1) => Some(Instruction::Move(to, from)),
            (None, _) => Some(Instruction::Copy { to, from, count }),
        });
    }

    pub(super) fn copy_register(&mut self, to: Register, from: Register, holds: &Type) {
        let size = self.layouts.size(holds);
        self.copy(to, Place::at(from), size);
    }

    pub(super) fn set(&mut self, to: Register, bits: u64) {
        let from = self.literal(bits);
        self.push(Instruction::Move(to, from));
    }

    pub(super) fn assign(&mut self, target: &Expr, value: &Expr) {
        let (holds, mut is_read, mut has_index) = (value.holds(), false, false);
        let size = self.layouts.size(&holds);
        let mut root = target;
        while let Some(owner) = root.operands().next() {
            has_index |= matches!(root, Expr::Item(..));
            root = owner;
        }
        // A value of several registers is written part by part, and a function may read `this` meanwhile.
        value.visit(&mut |part| {
            is_read |= part == root || matches!((part, root), (Expr::Call(..), Expr::Field(_)))
        });
        if !has_index && (size <= 1 || !is_read) {
            let to = self.place(target).first;
            return self.write(to, value);
        }
        let (from, Place { first: to, offset }) = (self.register(value), self.place(target));
        match offset {
            Some(offset) => {
                self.code.extend((size > 0).then_some(Instruction::Store { to, offset, from, count: size }))
            }
            None => self.copy_register(to, from, &holds),
        }
    }

    /// Returns where the result is, until the function is called again.
    pub(super) fn call(&mut self, callee: Callee, arguments: &[Register]) -> Register {
        let (head, function) = (self.head_of(callee), self.source_of(callee));
        for ((to, from), parameter) in head.parameters.iter().zip(arguments).zip(&function.parameters) {
            self.copy_register(*to, *from, &parameter.holds);
        }
        self.push(Instruction::Call { to: head.start, link: head.link });
        head.result
    }

    pub(super) fn write_call(&mut self, to: Register, callee: Callee, arguments: &[Expr]) {
        let arguments = Vec::from_iter(arguments.iter().map(|argument| self.register(argument)));
        let result = self.call(callee, &arguments);
        self.copy_register(to, result, &self.source_of(callee).result);
    }

    fn write_zero(&mut self, to: Register, holds: &Type) {
        match holds.form() {
            Some(Form::Record(members)) => {
                for member in members {
                    let offset = self.layouts.offset(holds, &member.name);
                    self.write_zero(to + offset, &member.holds);
                }
            }
            Some(Form::Either(cases)) => {
                self.set(to, layout::tag(holds, cases[0].0));
                self.write_zero(to + 1, &cases[0].1);
            }
            _ if self.layouts.size(holds) == 0 => {}
            _ => self.set(to, 0),
        }
    }

    fn write_row(&mut self, mut to: Register, parts: &[Expr]) {
        for part in parts {
            self.write(to, part);
            to = to.saturating_add(self.layouts.size(&part.holds()));
        }
    }

    /// Works the value out into the registers from `to` on.
    pub(super) fn write(&mut self, to: Register, expr: &Expr) {
        match expr {
            _ if is_place(expr) => {
                let (place, size) = (self.place(expr), self.layouts.size(&expr.holds()));
                self.copy(to, place, size);
            }
            _ if conditions::is_condition(expr) => {
                self.either(expr, |this| this.set(to, 1), Some(|this: &mut Self| this.set(to, 0)))
            }
            Expr::Literal(literal) => match self.bits_of(literal) {
                Some(bits) => self.set(to, bits),
                None => self.write_zero(to, &literal.holds()),
            },
            Expr::Op(Op::Record, holds, parts) if parts.is_empty() => self.write_zero(to, holds),
            Expr::Op(Op::Record, _, parts) => self.write_row(to, parts),
            Expr::Op(Op::Items, _, items) => {
                self.write_row(to + 1, items);
                self.set(to, items.len() as u64);
            }
            Expr::Op(Op::Wrap(case), holds, payload) => {
                self.write_row(to + 1, payload);
                self.set(to, layout::tag(holds, *case));
            }
            Expr::Dynamic(value) => {
                let case = Case::SCALARS
                    .into_iter()
                    .find(|case| Type::scalar(*case) == value.holds())
                    .unwrap_or(Case::Unit);
                self.write(
                    to,
                    &Op::Wrap(case).of(Type::Value, (case != Case::Unit).then(|| (**value).clone())),
                );
            }
            Expr::Op(Op::Select, _, parts) => self.either(
                &parts[0],
                |this| this.write(to, &parts[1]),
                Some(|this: &mut Self| this.write(to, &parts[2])),
            ),
            Expr::Op(Op::Door(door), _, operands) => self.door(to, *door, operands),
            Expr::Op(Op::Operations(count), ..) => {
                self.push(Instruction::Spend(u32::try_from(*count).unwrap_or(u32::MAX)))
            }
            Expr::Op(Op::Parts(_), ..) => {}
            Expr::Context(member) if member.name == "agent" => {
                self.push(Instruction::Ask(to, Question::Agent))
            }
            Expr::Context(member) if member.name == "tick" => self.push(Instruction::Ask(to, Question::Tick)),
            Expr::Call(callee, _, arguments) => self.write_call(to, Callee::Script(*callee), arguments),
            Expr::Helper(helper, operands) => self.write_helper(to, *helper, operands),
            _ => self.write_arithmetic(to, expr),
        }
    }

    fn key(&self, listed: &Text) -> Key {
        let (scope, name) = self.compiled.scope_of(listed);
        Key {
            listed: listed.clone(),
            scope,
            name: name.into(),
            slot: self.compiled.resolve(scope, name).ok(),
        }
    }

    fn door(&mut self, to: Register, door: usize, operands: &[Expr]) {
        let (live, registers) =
            (self.live, Vec::from_iter(operands.iter().map(|operand| self.register(operand))));
        let slots = |this: &mut Self, shapes: &[Arc<Shape>]| -> Vec<Slot> {
            registers.iter().zip(shapes).map(|(at, shape)| this.slot(*at, shape)).collect()
        };
        let door = match &live.doors[door] {
            live::Door::Read(key, shape) => Door::Read(self.key(key), self.slot(to, shape)),
            live::Door::Write(key, shape) => Door::Write(self.key(key), self.slot(registers[0], shape)),
            live::Door::Emit(shape) => Door::Emit(self.slot(registers[0], shape)),
            live::Door::Answer(shape) => Door::Answer(self.slot(registers[0], shape)),
            live::Door::Query { name, arguments, result } => Door::Query {
                name: name.clone(),
                arguments: slots(self, arguments),
                result: self.slot(to, result),
            },
            live::Door::Note(parts) => Door::Note(parts.as_ref().map(|parts| slots(self, parts))),
            live::Door::Reason(parts) => Door::Reason(parts.as_ref().map(|parts| slots(self, parts))),
            live::Door::Status(name, shape) => {
                Door::Status(self.compiled.nodes_named(name).collect(), self.slot(to, shape))
            }
            live::Door::Event { name, reads_all, data } => {
                Door::Event { name: name.clone(), reads_all: *reads_all, data: self.slot(to, data) }
            }
            live::Door::Raise(name, shape) => Door::Raise(name.clone(), self.slot(registers[0], shape)),
            live::Door::Print => Door::Print,
        };
        self.push(Instruction::Door(self.doors.len() as u32));
        self.doors.push(door);
    }
}
