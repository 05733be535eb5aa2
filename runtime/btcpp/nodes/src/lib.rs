//! The nodes of BehaviorTree.CPP and Nav2 that no node type of Arbitree matches exactly, as native leaves.
//! Their parameters are the ports of the XML. It needs a heap, but not `std`.
#![no_std]

extern crate alloc;

mod conditions;
mod controls;
mod decorators;
mod leaves;
mod nav2;
mod node;
pub mod script;
pub mod values;

use alloc::sync::Arc;

use arbitree_agent::Leaf;
use arbitree_agent::Status::{Failure, Running, Skipped, Success};
pub use conditions::{POSTCONDITIONS, PRECONDITIONS};
use node::{Node, Rule, Shape, Step};

/// What the name of each leaf starts with, by format.
pub const PREFIX: &str = "btcpp::";
pub const PREFIX_OF_FORMAT_3: &str = "btcpp3::";
/// The leaf that stands for the pre- and post-conditions of its child.
pub const CONDITIONS: &str = "btcpp::conditions";

/// The leaf with this name, such as `btcpp::TryCatch`.
pub fn leaf(name: &str) -> Option<Arc<dyn Leaf>> {
    let rule = match name.strip_prefix(PREFIX_OF_FORMAT_3) {
        Some(name) => of_format_3(name).or_else(|| of_format_4(name)),
        None => of_format_4(name.strip_prefix(PREFIX)?),
    };
    Some(Arc::new(rule?))
}

fn control(step: Step) -> Rule {
    Rule { shape: Shape::Control, step, halt: Node::forget_progress }
}

fn decorator(step: Step) -> Rule {
    Rule { shape: Shape::Decorator, ..control(step) }
}

/// For a node whose `halt` leaves its progress as it is.
fn lasting(rule: Rule) -> Rule {
    Rule { halt: |_| Ok(()), ..rule }
}

fn of_format_4(name: &str) -> Option<Rule> {
    Some(match name {
        "conditions" => Rule { halt: conditions::halt, ..control(conditions::step) },
        "AsyncSequence" => control(|node, last| controls::in_order(node, last, Success)),
        "AsyncFallback" => control(|node, last| controls::in_order(node, last, Failure)),
        "SequenceWithMemory" | "SequenceStar" => {
            lasting(control(|node, last| controls::with_memory(node, last, true)))
        }
        "Parallel" => {
            control(|node, last| controls::parallel(node, last, ["success_count", "failure_count"]))
        }
        "ParallelAll" => control(controls::parallel_all),
        "IfThenElse" => control(controls::if_then_else),
        "WhileDoElse" => control(controls::while_do_else),
        "TryCatch" => control(controls::try_catch),
        "Switch2" | "Switch3" | "Switch4" | "Switch5" | "Switch6" => {
            control(|node, last| controls::switch(node, last, values::is_same_case))
        }
        "Repeat" => decorator(|node, last| decorators::again(node, last, "num_cycles", Success, true)),
        "RetryUntilSuccessful" => {
            decorator(|node, last| decorators::again(node, last, "num_attempts", Failure, true))
        }
        "KeepRunningUntilFailure" => decorator(decorators::until_failure),
        "RunOnce" => lasting(decorator(decorators::run_once)),
        "Timeout" => decorator(decorators::timeout),
        "Delay" => decorator(decorators::delay),
        "Precondition" => lasting(decorator(decorators::precondition)),
        "LoopInt" => decorator(|node, last| decorators::each(node, last, values::ItemType::Int)),
        "LoopDouble" => decorator(|node, last| decorators::each(node, last, values::ItemType::Double)),
        "LoopBool" => decorator(|node, last| decorators::each(node, last, values::ItemType::Bool)),
        "LoopString" => decorator(|node, last| decorators::each(node, last, values::ItemType::String)),
        "SkipUnlessUpdated" => decorator(|node, last| decorators::if_updated(node, last, Skipped)),
        "WaitValueUpdate" => decorator(|node, last| decorators::if_updated(node, last, Running)),
        "Script" => control(leaves::script),
        "ScriptCondition" => control(leaves::script_condition),
        "SetBlackboard" => control(leaves::set),
        "UnsetBlackboard" => control(leaves::unset),
        "WasEntryUpdated" => control(leaves::was_updated),
        "Sleep" => control(leaves::sleep),
        "PipelineSequence" => control(nav2::pipeline),
        "RecoveryNode" => control(nav2::recovery),
        "RoundRobin" => control(|node, last| nav2::round_robin(node, last, false)),
        "NonblockingSequence" => control(nav2::nonblocking),
        "PersistentSequence" => control(nav2::persistent),
        "PauseResumeController" => control(nav2::never_paused),
        "RateController" => decorator(|node, last| nav2::at_rate(node, last, Some(("hz", 10.0)))),
        "SpeedController" => decorator(|node, last| nav2::at_rate(node, last, Some(("max_rate", 1.0)))),
        "DistanceController" => decorator(|node, last| nav2::at_rate(node, last, None)),
        "SingleTrigger" => decorator(nav2::single_trigger),
        "GoalUpdatedController" => decorator(nav2::on_new_goal),
        "GoalUpdater" => decorator(nav2::goal_updater),
        "PathLongerOnApproach" => decorator(|_, _| Ok(arbitree_agent::Next::Return(Success))),
        _ => return None,
    })
}

fn of_format_3(name: &str) -> Option<Rule> {
    use values::ItemType;
    Some(match name {
        "SequenceStar" => control(|node, last| controls::with_memory(node, last, false)),
        "Parallel" => {
            control(|node, last| controls::parallel(node, last, ["success_threshold", "failure_threshold"]))
        }
        "Switch2" | "Switch3" | "Switch4" | "Switch5" | "Switch6" => {
            control(|node, last| controls::switch(node, last, str::eq))
        }
        "ManualSelector" => control(|_, last| Ok(node::pass_on(last))),
        "Repeat" => decorator(|node, last| decorators::again(node, last, "num_cycles", Success, false)),
        "RetryUntilSuccessful" | "RetryUntilSuccesful" => {
            decorator(|node, last| decorators::again(node, last, "num_attempts", Failure, false))
        }
        "BlackboardCheckInt" => decorator(|node, last| decorators::if_equal(node, last, ItemType::Int)),
        "BlackboardCheckDouble" => decorator(|node, last| decorators::if_equal(node, last, ItemType::Double)),
        "BlackboardCheckBool" => decorator(|node, last| decorators::if_equal(node, last, ItemType::Bool)),
        "BlackboardCheckString" => decorator(|node, last| decorators::if_equal(node, last, ItemType::String)),
        "RoundRobin" => control(|node, last| nav2::round_robin(node, last, true)),
        _ => return None,
    })
}
