//! What the rule of a `best_of` needs to know of its list, whose type only the scripts' compiler has.

use arbitree_agent::best_of::{ITEMS, OBSERVED, SAME_BY};
use arbitree_agent::{Call, NodeIndex, Param, Text, Value};
use arbitree_core::Slot;

use super::values::Val;
use super::{Frame, Outcome, Stop, Translator};
use crate::form::{Case, Expr, Op, Origin, Type, Variable, give};

/// Each function takes an item's position.
#[derive(Clone, Copy)]
pub struct ListFunctions {
    pub has_item: usize,
    /// Whether that item is the one in the node's key.
    pub is_present: usize,
    /// Writes the item to the key.
    pub put_item: usize,
    pub most_items: usize,
}

impl Translator<'_> {
    pub(super) fn translate_list(&mut self, node: NodeIndex, to: Slot) -> Outcome<ListFunctions> {
        let put_item = self.list_function(node, "put_item", Type::Unit, &mut |this, list, position| {
            let item = this.checked_item(list, position)?;
            let item = this.kept(item)?;
            this.write_key(to, item)
        })?;
        let mut most_items = 0;
        let has_item = self.list_function(node, "has_item", Type::Bool, &mut |this, list, position| {
            most_items = most_items.max(this.most_items(&list).unwrap_or(0));
            Ok(Val::flag(position.below(this.length(&list))))
        })?;
        let is_present =
            self.list_function(node, "is_present", Type::Bool, &mut |this, list, position| {
                let (item, last) = (this.checked_item(list, position)?, this.read_key(to)?);
                let (item, last) = (this.identity(item)?, this.identity(last)?);
                this.split(last, &mut |this, last| match last.case() {
                    Case::Unit | Case::Cleared => Ok(Val::flag(false)),
                    _ => this.binary("==", vec![item.clone(), last]),
                })
            })?;
        Ok(ListFunctions { has_item, is_present, put_item, most_items })
    }

    fn setting(&self, name: &str) -> Option<Text> {
        let entries = super::params::entries(self.interface, self.frame.node);
        entries.into_iter().find_map(|entry| match entry {
            (key, Param::Fixed(Value::Text(text))) if key == name => Some(text),
            _ => None,
        })
    }

    /// A field of a map, and `()` of anything else.
    fn part(&mut self, owner: Val, name: &Text) -> Outcome<Val> {
        self.split(owner, &mut |this, owner| match owner.case() {
            Case::Record | Case::World => this.field(owner, name),
            _ => Ok(Val::unit()),
        })
    }

    fn identity(&mut self, item: Val) -> Outcome<Val> {
        let identity = self.setting(SAME_BY).map_or(Ok(item.clone()), |name| self.part(item, &name))?;
        Ok(self.stable(identity))
    }

    /// `body` gets the list and the position. Where `()` stands for the list, a question is false.
    fn list_function(
        &mut self,
        node: NodeIndex,
        word: &str,
        result: Type,
        body: &mut dyn FnMut(&mut Self, Val, Expr) -> Outcome<Val>,
    ) -> Outcome<usize> {
        let (position, is_question) =
            (Variable { name: "position".into(), holds: Type::U32 }, result == Type::Bool);
        let mut frame = Frame {
            is_entry: true,
            result,
            parameters: vec![position.clone()],
            ..Frame::new(node, Call::Rule, None)
        };
        frame.names.fragment("position", "local");
        let name = format!("{}_{word}", self.interface.nodes[node as usize]);
        let remark = self.interface.remark(node, self.interface.compiled().key(node));
        self.write_function(frame, &name, Origin::Script, remark, |this| {
            let list = match this.setting(OBSERVED) {
                Some(_) if this.contract.observation.is_none() => {
                    return this.refuse(
                        "a `best_of` reads the observation, and the interface has no fields for it",
                        "declare them",
                    );
                }
                Some(path) => path
                    .split('.')
                    .try_fold(Val::empty(Case::World), |owner, name| this.part(owner, &name.into()))?,
                None => this.param(&ITEMS.into())?,
            };
            let answer = this.split(list, &mut |this, list| match list.case() {
                Case::List => {
                    let list = this.stable(list);
                    // As a variable, or C compilers would warn of a comparison with a negative number.
                    let index =
                        this.new_local("index", Op::Cast.of(Type::Int, [Expr::Local(position.clone())]));
                    body(this, list, index)
                }
                Case::Unit | Case::Cleared if is_question => Ok(Val::flag(false)),
                _ => this.fail(),
            })?;
            if is_question {
                this.push(give(answer.expr));
                return Err(Stop::Left);
            }
            Ok(answer)
        })
    }
}
