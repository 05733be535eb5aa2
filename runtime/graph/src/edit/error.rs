//! Why an edit cannot be made.

use crate::document::Id;
use crate::kinds::Kind;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum EditError {
    #[error("there is no node `{0}`")]
    NoSuchNode(Id),
    #[error("`{0}` has no parent")]
    NoParent(Id),
    #[error("`{0}` is not an arbitrator's option")]
    NotAnOption(Id),
    #[error("`{0}` is no state of a machine")]
    NotAState(Id),
    #[error("`{state}` is no state of `{machine}`, or of a machine inside it")]
    NoStateOf { state: Id, machine: Id },
    #[error("{} cannot be {role}", kind.with_article())]
    WrongKind { kind: Kind, role: &'static str },
    #[error("`{id}` is {role}, which {} cannot be", kind.with_article())]
    InUseAs { id: Id, role: &'static str, kind: Kind },
    #[error("{} takes no {port}", kind.with_article())]
    NoSuchPort { kind: Kind, port: &'static str },
    #[error("{} takes only {}", .0.with_article(), .0.spec().children_in_words())]
    TooManyChildren(Kind),
    #[error("that would be a cycle: `{from}` leads to `{to}`")]
    Cycle { from: Id, to: Id },
    #[error("`{0}` is its verifier already")]
    AlreadyVerifier(Id),
    #[error("`{child}` already has the parent `{parent}`")]
    HasParent { child: Id, parent: Id },
    #[error("an id cannot be empty")]
    EmptyId,
    #[error("there is already a node `{0}`")]
    IdTaken(Id),
    #[error("a name cannot be empty")]
    EmptyName,
    #[error("there is already an entry `{0}`")]
    NameTaken(String),
    #[error("select a node that can have a parent")]
    NothingToWrap,
    #[error("only nodes with the same parent can be wrapped together")]
    NotSiblings,
    #[error("only a subtree whose root is in this file can be inlined")]
    NotALocalSubtree,
    #[error("a subtree that replaces branches cannot be inlined; remove its `replace` first")]
    HasReplacements,
    #[error("`{0}` is part of its own subtree")]
    InOwnSubtree(Id),
    #[error("`{id}` may use the key `{key}`, which only the subtree gives it; remove the parameter first")]
    MayUseParam { id: Id, key: String },
    #[error("that part of the interface has no fields")]
    NotARecord,
}
