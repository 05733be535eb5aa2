//! What the tests of failures share.

use arbitree_graph::Json;
use serde_json::json;

pub fn action(body: &str) -> Json {
    json!({ "type": "action", "expr": body })
}
