//! The fields of the observation that a script reads. The interpreter copies `ctx.world` for each access, and leaves out the others.

use std::collections::BTreeSet;
use std::sync::Arc;

use arbitree_agent::builtins::FUNCTIONS_OF_MAPS;
use arbitree_agent::syntax::{Expr, Kind, Program};
use arbitree_agent::{Query, Text};

fn is_world(expr: &Expr) -> bool {
    matches!(&expr.kind, Kind::Field { name, .. } if &*name.text == "world")
}

/// `None` if it may use the observation as a whole.
pub(crate) fn read_by(program: &Program, queries: &[Query]) -> Option<Arc<[Text]>> {
    let functions = || program.files.iter().flat_map(|file| &file.functions);
    let is_query = |name: &str, count: usize| {
        queries
            .iter()
            .any(|query| query.name == name && query.arguments.is_some_and(|all| all.len() == count))
            && !FUNCTIONS_OF_MAPS.contains(&name)
            && functions().all(|function| &*function.name != name)
    };
    let (mut fields, mut uses, mut uses_of_parts) = (BTreeSet::new(), 0, 0);
    for code in functions()
        .map(|function| &function.body)
        .chain(program.files.iter().flat_map(|file| &file.top_level))
    {
        code.walk(&mut |part| {
            uses += usize::from(is_world(part));
            match &part.kind {
                Kind::Field { of, name, .. } if is_world(of) => fields.insert(name.text.clone()),
                // A field of that name would be called in its place.
                Kind::Method { of, name, arguments, .. }
                    if is_world(of) && is_query(&name.text, arguments.len()) =>
                {
                    fields.insert(name.text.clone())
                }
                _ => return true,
            };
            uses_of_parts += 1;
            true
        });
    }
    (uses == uses_of_parts).then(|| fields.into_iter().collect())
}
