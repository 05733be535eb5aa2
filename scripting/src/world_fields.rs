//! What a script reads of the observation. The interpreter copies `ctx.world` for each access, and leaves out the rest.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use arbitree_agent::builtins::FUNCTIONS_OF_MAPS;
use arbitree_agent::syntax::{Expr, Kind, Program};
use arbitree_agent::{Query, Text};

fn is_world(expr: &Expr) -> bool {
    matches!(&expr.kind, Kind::Field { name, .. } if &*name.text == "world")
}

/// For `ctx.world.grid[y].len()`: the id of `ctx.world`, and the number of indexes and lengths that are taken of its field.
fn levels_of(expr: &Expr) -> Option<(usize, usize)> {
    let deeper = |of| levels_of(of).map(|(world, levels)| (world, levels + 1));
    match &expr.kind {
        Kind::Field { of, .. } if is_world(of) => Some((of.id, 0)),
        Kind::Index { of, .. } => deeper(of),
        Kind::Field { of, name, .. } if name.text == "len" => deeper(of),
        Kind::Method { of, name, arguments, .. } if name.text == "len" && arguments.is_empty() => deeper(of),
        _ => None,
    }
}

/// Each field, with the number of its levels of arrays that are only indexed or measured. `None` if the script may use the
/// observation as a whole.
pub(crate) fn read_by(program: &Program, queries: &[Query]) -> Option<Arc<[(Text, usize)]>> {
    let functions = || program.files.iter().flat_map(|file| &file.functions);
    let defines = |name: &str| functions().any(|function| function.name == name);
    let is_query = |name: &str, count: usize| {
        queries
            .iter()
            .any(|query| query.name == name && query.arguments.is_some_and(|all| all.len() == count))
            && !FUNCTIONS_OF_MAPS.contains(&name)
            && !defines(name)
    };
    let (mut uses, mut parts, mut levels, mut needs_arrays) = (0, Vec::new(), HashMap::new(), defines("len"));
    for code in functions()
        .map(|function| &function.body)
        .chain(program.files.iter().flat_map(|file| &file.top_level))
    {
        code.walk(&mut |part| {
            uses += usize::from(is_world(part));
            // The walk comes to the longest chain first.
            if let Some((world, count)) = levels_of(part) {
                levels.entry(world).or_insert(count);
            }
            match &part.kind {
                Kind::Field { of, name, .. } if is_world(of) => parts.push((name.text.clone(), of.id)),
                // A field of that name would be called in its place.
                Kind::Method { of, name, arguments, .. }
                    if is_world(of) && is_query(&name.text, arguments.len()) =>
                {
                    parts.push((name.text.clone(), of.id))
                }
                Kind::Assign { target, .. } => needs_arrays |= target.has(&is_world),
                _ => {}
            }
            true
        });
    }
    let mut fields = BTreeMap::new();
    for (name, world) in &parts {
        let own = levels.get(world).copied().filter(|_| !needs_arrays).unwrap_or(0);
        fields.entry(name.clone()).and_modify(|least| *least = own.min(*least)).or_insert(own);
    }
    (uses == parts.len()).then(|| fields.into_iter().collect())
}
