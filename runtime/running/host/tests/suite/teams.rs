//! Keys that the agents of a host share.

use arbitree_host::{Host, HostOptions};
use arbitree_testkit::support::{TestFolder, graph, usual_registry};
use serde_json::json;

fn counting(agents: usize) -> (Host, TestFolder) {
    let mut graph = graph(json!({ "count": { "type": "action", "script": "count.rhai" } }));
    (graph["blackboard"], graph["team"]) = (json!({ "k": 0 }), json!({ "keys": { "k": "sum" } }));
    let folder = TestFolder::empty();
    folder.write("g.json", graph.to_string());
    folder.write(
        "count.rhai",
        "fn tick(ctx) { ctx.emit(ctx.get(\"k\")); ctx.set(\"k\", ctx.get(\"k\") + 1); Status::Running }
        fn halt(ctx) { ctx.set(\"k\", ctx.get(\"k\") + 100); }",
    );
    let options = HostOptions::default().agents(vec![""; agents]);
    (Host::open(folder.path("g.json"), usual_registry(), options).unwrap(), folder)
}

fn seen(host: &mut Host, order: &[usize]) -> Vec<i64> {
    order.iter().map(|&agent| host.tick_agent::<i64>(agent, &(), None).unwrap()[0]).collect()
}

#[test]
fn the_order_of_the_ticks_in_a_round_does_not_count() {
    let (mut host, _folder) = counting(3);
    assert_eq!(seen(&mut host, &[0, 1, 2, 2, 0, 1, 1, 2, 0]), [0, 0, 0, 3, 3, 3, 6, 6, 6]);
    host.remove_agent(2).unwrap();
    host.set(1, "k", 1007).unwrap();
    assert_eq!(seen(&mut host, &[0, 1, 0, 1]), [109, 1007, 1009, 1009]);
    host.reset_agent(0).unwrap();
    assert_eq!(seen(&mut host, &[0, 1]), [1111, 1111]);
}

#[test]
fn a_team_that_is_saved_within_a_round_goes_on_as_if_it_was_not() {
    let ((mut host, _folder), (mut loaded, _other)) = (counting(3), counting(0));
    seen(&mut host, &[0, 1, 2, 0, 2]);
    host.remove_agent(2).unwrap();
    for agent in [1, 0] {
        loaded.load(&host.save(agent).unwrap()).unwrap();
    }
    let order = [1, 0, 1, 0];
    assert_eq!([seen(&mut host, &order), seen(&mut loaded, &order)], [[3, 106, 106, 108]; 2]);
}
