//! Events that a program sends to its host.

use arbitree_host::HostOptions;
use arbitree_testkit::hosts::host_of;
use arbitree_testkit::support::{graph, usual_registry};
use serde_json::json;

#[test]
fn a_mode_and_a_waiting_event_outlast_a_save_and_a_reload() {
    let says = |text: &str| json!({ "type": "action", "expr": format!("ctx.emit({text}); Status::Running") });
    let mut graph = graph(json!({
        "mode": { "type": "state_machine", "children": [
            { "node": "calm", "transitions": [{ "on": "hit", "data_to": "hurt", "to": "angry" }] },
            { "node": "angry", "transitions": [{ "after": 0.3, "to": "calm" }] },
        ] },
        "calm": says("0.0"),
        "angry": says("ctx.get(\"hurt\").damage / 2"),
    }));
    graph["interface"] = json!({ "events": { "hit": { "damage": "float" } } });
    let (mut host, folder) = host_of(&graph, usual_registry(), HostOptions::default().dt(0.1));
    assert_eq!(host.tick::<f64>(&()).unwrap(), [0.0]);
    host.send(0, "hit", &json!({ "damage": 3 })).unwrap();
    assert!(host.send(0, "hit", &()).unwrap_err().to_string().contains("in the event `hit`"));
    let saved = host.save(0).unwrap();
    host.remove_agent(0).unwrap();
    host.load(&saved).unwrap();
    assert_eq!(host.tick::<f64>(&()).unwrap(), [1.5]);
    folder.replace("g.json", "/ 2", "/ 3");
    host.reload();
    assert_eq!([0; 3].map(|_| host.tick::<f64>(&()).unwrap()[0]), [1.0, 1.0, 0.0]);
}
