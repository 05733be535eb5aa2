//! What is offered at the cursor.

use arbitree_agent::Call;
use arbitree_agent::types::{Field, Type};
use arbitree_agent::typing::Setting;
use arbitree_graph::{Folder, Reader, interface};
use arbitree_scripting::complete;

#[test]
fn fields_parameters_keys_and_choices_are_offered_in_unfinished_code() {
    let setting = Setting {
        interface: &interface::read(&crate::typing::interface()).unwrap(),
        calls: &[Call::Command, Call::Applicable],
        params: &[Field::new("low", Type::Int(None))],
        keys: &[Field::new("cruise", Type::Any)],
    };
    let folder = Folder::in_memory([("nav.rhai", "fn toward(a) { a } private fn inner() {}")]);
    // `^` is the cursor.
    for (text, expected) in [
        ("fn command(ctx) { ctx.world.^ }", "hp me enemy ghosts mode gap nearest"),
        ("fn command(ctx) { ctx.world.g^", "ghosts gap"),
        ("fn applicable(ctx) {\n  if max(1, ctx.params.^\n}", "low"),
        ("fn applicable(ctx) { ctx.params.^ != () }", "low"),
        ("fn command(ctx) { for g in ctx.world.ghosts { g.^", "x y"),
        ("fn new_helper(ctx) { ctx.world.enemy?.^ }", "x y"),
        ("fn far(p) { p.^ } fn command(ctx) { far(ctx.world.me) }", "x y"),
        ("fn command(ctx) { ctx.ra^ }", "raise random params"),
        ("fn command(ctx) { ctx.get(\"^", "cruise"),
        ("fn command(ctx) { ctx.set(\"c^", "cruise"),
        ("fn command(ctx) { #{ v: 1.0, op: \"b^\" } }", "brake"),
        ("fn command(ctx) { if ctx.world.mode == \"^", "none brake"),
        ("fn command(ctx) { switch ctx.world.mode { \"^", "none brake"),
        ("import \"nav\" as nav; fn command(ctx) { nav::^ }", "toward"),
        ("fn command(ctx) { Status::F^ }", "Failure"),
        ("fn command(ctx) { 1.^ }", ""),
        ("// ctx.world.^", ""),
        ("fn command(ctx) { ctx.note(\"ä\"^) }", ""),
    ] {
        let cursor = text.find('^').unwrap();
        let found = complete("s.rhai", &text.replace('^', ""), cursor, &setting, &mut Reader::new(&folder));
        assert_eq!(
            Vec::from_iter(found.iter().map(|candidate| &*candidate.name)).join(" "),
            expected,
            "{text}"
        );
    }
}
