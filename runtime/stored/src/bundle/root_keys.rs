//! Before version 3, a bundle had a slot for `@key` apart from the root's `key`.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use arbitree_agent::{Compiled, Param, Text};
use arbitree_core::{Kind, Setting, Slot};

/// Makes all that uses such a slot use the root's. The program must be sound.
pub(super) fn join(compiled: &mut Compiled) {
    let keys = compiled.scopes.iter().flat_map(|scope| &scope.keys);
    let marked =
        Vec::from_iter(keys.filter_map(|(key, &slot)| Some((Text::from(key.strip_prefix('@')?), slot))));
    let mut joined = BTreeMap::new();
    for (key, slot) in marked {
        let of_root = *compiled.scopes[0].keys.entry(key.clone()).or_insert(slot);
        compiled.slots[slot as usize].name = (of_root == slot).then_some(key);
        joined.insert(slot, of_root);
    }
    let join = |slot: &mut Slot| *slot = joined.get(slot).copied().unwrap_or(*slot);
    let join_setting = |setting: &mut Setting| {
        if let Setting::Board(slot) = setting {
            join(slot);
        }
    };
    for scope in &mut compiled.scopes {
        scope.keys.retain(|key, _| !key.starts_with('@'));
        scope.keys.values_mut().for_each(join);
    }
    for node in &mut compiled.nodes {
        node.option.iter_mut().for_each(|option| join_setting(&mut option.weight));
        match &mut node.kind {
            Kind::Set { from, to } => [from, to].into_iter().for_each(join),
            Kind::Switch { variable, cases } => {
                join(variable);
                compiled.links[cases.start as usize..cases.end as usize].iter_mut().for_each(join);
            }
            Kind::Parallel { successes, failures } => {
                [successes, failures].into_iter().for_each(join_setting)
            }
            Kind::ParallelAll { failures: number }
            | Kind::Retry { times: number }
            | Kind::Repeat { times: number }
            | Kind::Timeout { seconds: number }
            | Kind::Delay { seconds: number }
            | Kind::Cooldown { seconds: number }
            | Kind::Wait { seconds: number } => join_setting(number),
            // No other kind of those versions reads the blackboard.
            _ => {}
        }
    }
    let mut params = Vec::from_iter(compiled.instances.iter_mut().map(|instance| &mut instance.params));
    while let Some(param) = params.pop() {
        match param {
            Param::Fixed(_) => {}
            Param::Board(slot) => join(slot),
            Param::List(items) => params.extend(items),
            Param::Map(entries) => params.extend(entries.iter_mut().map(|(_, item)| item)),
        }
    }
}
