//! Last resorts: which leaves are assumed not to throw, and the usual reason why there is always a command.

use arbitree_agent::{Call, NodeIndex, Status};
use arbitree_core::{Kind, Policy, Program, Silence};
use arbitree_ir::model::Model;

fn options_above(
    program: Program<'_>,
    node: NodeIndex,
) -> impl Iterator<Item = arbitree_core::OptionSettings> {
    program.upwards(node).filter_map(move |node| program.node(node).option)
}

fn is_within_last_resort(program: Program<'_>, node: NodeIndex) -> bool {
    options_above(program, node).any(|option| option.last_resort)
}

/// The leaves within last resorts: of the outermost arbitrators only, and of all.
pub(crate) fn leaves_of_last_resorts(model: &Model) -> [Vec<NodeIndex>; 2] {
    let program = model.plan.compiled.program();
    let leaves = || (0..program.node(0).end).filter(|&node| model.leaves[node as usize].is_some());
    [
        leaves()
            .filter(|&node| options_above(program, node).last().is_some_and(|option| option.last_resort))
            .collect(),
        leaves().filter(|&node| is_within_last_resort(program, node)).collect(),
    ]
}

/// Whether a behavior is applicable in every tick.
pub(crate) fn always_applies(model: &Model, node: NodeIndex) -> bool {
    let (source, program) = (&model.plan.sources[node as usize].node, model.plan.compiled.program());
    // A stub stands for any leaf, but one that is a last resort is meant to be always there.
    let is_ready_stub = source.is_stub()
        && is_within_last_resort(program, node)
        && !source.stub().results.contains(&Status::Failure);
    is_ready_stub
        || model.leaves[node as usize].as_ref().is_some_and(|leaf| !leaf.calls.contains(&Call::Applicable))
}

/// Whether the node has a command whenever it passes.
fn is_never_silent(model: &Model, node: NodeIndex) -> bool {
    let program = model.plan.compiled.program();
    let all_below =
        || program.children(node).all(|child| !model.live[child as usize] || is_never_silent(model, child));
    match program.node(node).kind {
        Kind::Behavior => true,
        Kind::Arbitrator { .. } => program.node(node).kind.requires_command() || all_below(),
        _ => program.arbitrates(node) && all_below(),
    }
}

/// A behavior thanks to which the node is always applicable, and passes with a command, unless it throws.
fn guarantor(model: &Model, node: NodeIndex) -> Option<NodeIndex> {
    let (program, is_live) = (model.plan.compiled.program(), |node: NodeIndex| model.live[node as usize]);
    let is_never_silent = is_never_silent(model, node);
    match program.node(node).kind {
        _ if !is_live(node) || !program.arbitrates(node) => None,
        Kind::Behavior => {
            (always_applies(model, node) && is_within_last_resort(program, node)).then_some(node)
        }
        Kind::Arbitrator { policy, verifiers, .. } => program.children(node).find_map(|child| {
            let option = program.node(child).option?;
            let may_be_rejected = !option.last_resort && program.list(verifiers).iter().copied().any(is_live);
            let may_be_out = option.conditions().any(is_live)
                || (matches!(policy, Policy::Cost(_)) && option.estimator.is_some_and(is_live));
            let stands_in = option.last_resort && program.silence_under(node) == Silence::Unsafe;
            if may_be_rejected || may_be_out || !(stands_in || is_never_silent) {
                None
            } else {
                guarantor(model, child)
            }
        }),
        _ => guarantor(model, node + 1),
    }
}

/// The last resort that gives the root a command in every tick, if it is that simple. This takes no search, and
/// so serves graphs of any size.
pub(crate) fn guarantor_of_root(model: &Model) -> Option<NodeIndex> {
    guarantor(model, 0)
}
