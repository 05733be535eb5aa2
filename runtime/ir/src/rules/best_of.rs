//! The rule of a `best_of`.

use arbitree_agent::Call;
use arbitree_core::Kind;

use super::vocabulary::*;
use super::{Job, Subject, Writer};
use crate::form::Operator::{Minus, Times};
use crate::form::{
    Block, Expr, Helper, Op, Stmt, Type, all, any, assign, block, define, give, local, not, update, when,
};

const ITEM: Expr = local("item", Type::U32);
const PRESENT: Expr = local("present", Type::U32);
const BEST: Expr = local("best", Type::U32);

impl Writer<'_> {
    pub(super) fn best_of(&mut self, it: &Subject) -> Block {
        let (Kind::BestOf { ranking, estimator, filter, once, .. }, Some(&list)) =
            (self.node(it.index).kind, self.lists.get(&it.index))
        else {
            return block![give(FAILURE)];
        };
        let enter = || Helper::Enter.run([it.name.clone(), Call::Rule.into()]);
        let call = |name: &'static str, function: usize, result: Type, position: Expr| {
            let returned = local(name, result.clone().or_error());
            let called =
                Op::Result.of(result.clone().or_error(), [Expr::Call(function, result, vec![position])]);
            (block![enter(), define(returned.clone(), called)], returned)
        };
        let leave_unless = |name, function, position, leave: Block| {
            let (called, answer) = call(name, function, Type::Bool, position);
            block![called, when(not(Helper::AnswerOf.of([answer])), leave)]
        };
        let put = |name, position, take_back: Option<Stmt>| {
            let (called, returned) = call(name, list.put_item, Type::Unit, position);
            block![called, when(not(Helper::FinishCall.of([returned])), block![take_back, give(FAILURE)])]
        };
        // `UNLIMITED` stands for no item.
        let each_item = |body: Block| {
            let has_item = leave_unless("has_item", list.has_item, ITEM, block![Stmt::Break]);
            Stmt::For(ITEM, list.most_items.max(1) as u32, block![has_item, body])
        };
        let find = block![
            leave_unless("is_present", list.is_present, ITEM, block![Stmt::Continue]),
            assign(PRESENT, ITEM),
            Stmt::Break,
        ];
        let is_left_out =
            filter.filter(|&filter| self.is_live(filter)).map(|filter| not(self.ask(filter, Call::Check)));
        let cost = if self.is_live(estimator) {
            self.call(
                Job::Call(Call::Cost as usize),
                &self.subject(estimator),
                [mark(), ITEM.equals(PRESENT)],
            )
        } else {
            0.0.into()
        };
        let rate = block![
            put("offered", ITEM, self.layer(Helper::Undo)),
            is_left_out.map(|is_left_out| when(is_left_out, Stmt::Continue)),
            define(COST, cost),
            ranking.highest.then(|| update(COST, Times, -1.0)),
            (ranking.margin > 0.0).then(|| when(ITEM.equals(PRESENT), update(COST, Minus, ranking.margin))),
            when(
                all([not(Helper::IsNan.of([COST])), any([BEST.equals(UNLIMITED), COST.below(LOWEST)])]),
                [assign(BEST, ITEM), assign(LOWEST, COST)]
            ),
        ];
        let child = self.first_child(it);
        let pick = block![
            define(PRESENT, UNLIMITED),
            define(BEST, UNLIMITED),
            define(LOWEST, 0.0),
            each_item(find),
            self.layer(Helper::Begin),
            each_item(rate),
            self.layer(Helper::Undo),
            when(BEST.equals(UNLIMITED), give(FAILURE)),
            when(BEST.differs_from(PRESENT), self.abandon(&child)),
            put("taken", BEST, None),
        ];
        block![when(if once { not(self.running(it)) } else { true.into() }, pick), give(self.tick_child(it))]
    }
}
