//! The nodes and keys that the intermediate form has no room for.

use arbitree_agent::NodeIndex;
use arbitree_core::{Kind, Slot};
use arbitree_graph::Problem;

use crate::interface::{Interface, is_scalar};

impl Interface {
    /// The rules know how many events there are, and not their data.
    pub(crate) fn events_not_followed(&self, is_for_proof: bool) -> Vec<Problem> {
        let program = self.compiled().program();
        let (message, fix) = if is_for_proof {
            ("it has a `data_to`, and proofs do not follow the data of events", "test it instead")
        } else {
            (
                "it has a `data_to`, and in C and Rust an event has no data",
                "set the key from the firmware when it sends the event, or export a bundle",
            )
        };
        let problem = |node: NodeIndex| {
            let has_data = matches!(program.node(node).kind, Kind::WaitForEvent { data_to: Some(_), .. })
                || program.transitions_of(node).1.iter().any(|it| it.data_to.is_some());
            has_data.then(|| self.problem(node, message, fix))
        };
        self.live_nodes().filter_map(problem).collect()
    }

    /// With compiled scripts keys hold arrays and maps, but a `switch` still compares none.
    pub(crate) fn cases_too_rich(&self) -> Vec<Problem> {
        let is_switch =
            |node: &NodeIndex| matches!(self.compiled().program().node(*node).kind, Kind::Switch { .. });
        let is_rich = |slot: &Slot| !is_scalar(&self.compiled().slots[*slot as usize].first);
        let switches =
            self.live_nodes().filter(|node| is_switch(node) && self.operands(*node).iter().any(is_rich));
        switches
            .map(|node| self.problem(node, "it compares an array or a map", "switch on a number or a string"))
            .collect()
    }

    /// Without a heap, the blackboard holds neither arrays nor maps.
    pub(crate) fn values_too_rich(&self, file: &str) -> Vec<Problem> {
        const FIX: &str = "use a key for each part, or export a bundle";
        let (compiled, mut problems) = (self.compiled(), Vec::new());
        for node in self.live_nodes() {
            let source = &self.plan.sources[node as usize].node;
            if source.kind == arbitree_graph::Kind::BestOf {
                let message = "it picks from a list, and an export only has those with its scripts";
                problems.push(self.problem(node, message, "export with `--scripts`, or export a bundle"));
            }
            let passes_rich = source.kind == arbitree_graph::Kind::Subtree
                && source.params.values().any(|value| {
                    arbitree_graph::board_key(value).is_none() && (value.is_array() || value.is_object())
                });
            if passes_rich
                || self.operands(node).iter().any(|&slot| !is_scalar(&compiled.slots[slot as usize].first))
            {
                problems.push(self.problem(
                    node,
                    "it puts an array or a map on the blackboard, or reads one, which needs a heap",
                    FIX,
                ));
            }
        }
        for slot in compiled.slots.iter().filter(|slot| slot.typed && !is_scalar(&slot.first)) {
            let key = slot.name.as_deref().unwrap_or_default();
            let message = format!("the key `{key}` holds {}, which needs a heap", slot.first.type_name());
            problems.push(Problem::error(file, message, FIX).in_field(format!("blackboard/{key}")));
        }
        problems
    }
}
