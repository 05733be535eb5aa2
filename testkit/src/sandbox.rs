//! What the tests of sandbox share.

use arbitree_graph::Json;
use serde_json::json;

use crate::support::graph;

pub fn guarded_by_a_fallback() -> Json {
    graph(json!({
        "top": { "type": "priority", "children": ["bad", "good"] },
        "bad": { "type": "behavior", "script": "bad.rhai" },
        "good": { "type": "behavior", "expr": "\"safe\"" },
    }))
}
