//! What the agent's `Stub` does, as a script. Both keep the same `this`, which a device's stream carries.

use arbitree_agent::stub::{Duration, SLACK, Stub};
use arbitree_agent::{Call, Status, Value};
use arbitree_graph::{Kind, Node};

/// The body of one function, if the stub has it.
pub(super) fn body(call: Call, stub: &Stub, node: &Node) -> Option<String> {
    let (now, length) = match stub.duration {
        Some(Duration::Seconds(seconds)) => ("ctx.time", seconds),
        Some(Duration::Ticks(ticks)) => ("ctx.tick.to_float()", ticks.into()),
        None => ("ctx.tick.to_float()", 1.0),
    };
    let answer = |text: fn(Status) -> String| {
        choice(stub, |index| format!("{now} < {:?}", (index + 1) as f64 * length - SLACK), text)
    };
    Some(match call {
        Call::Applicable | Call::Verify | Call::Check => {
            answer(|result| (result != Status::Failure).to_string())
        }
        Call::Committed => answer(|result| (result == Status::Running).to_string()),
        Call::Command if node.params.contains_key("command") => "ctx.params.command".into(),
        Call::Command => "ctx.node".into(),
        Call::Cost => {
            "let cost = ctx.params.cost; if type_of(cost) == \"i64\" || type_of(cost) == \"f64\" { cost } else { 0.0 }".into()
        }
        Call::Tick => tick(stub, now, length),
        Call::Next => format!(
            "if last?.status == Status::Failure || last?.status == Status::Running {{ return last.status; }}
            let next = (last?.index ?? -1) + 1;
            if next < ctx.children {{ next }} else {{ {} }}",
            answer(status)
        ),
        Call::Halt if node.kind == Kind::Action && stub.duration.is_some() => "this.start = ();".into(),
        Call::GainControl | Call::LoseControl | Call::Halt | Call::Rule => return None,
    })
}

fn status(result: Status) -> String {
    format!("Status::{result:?}")
}

/// Returns the text of the first result for whose place `test` holds, or else that of the last.
fn choice(stub: &Stub, test: impl Fn(usize) -> String, text: impl Fn(Status) -> String) -> String {
    let earlier = (0..stub.results.len() - 1)
        .map(|index| format!("if {} {{ return {}; }}\n", test(index), text(stub.result(index))));
    String::from_iter(earlier) + &text(stub.result(usize::MAX))
}

fn tick(stub: &Stub, now: &str, length: f64) -> String {
    let mut body = String::new();
    if stub.duration.is_some() || stub.results.len() > 1 {
        body += "let runs = this.runs ?? 0;\n";
        if stub.duration.is_some() {
            body += &format!(
                "let start = this.start ?? {now};
                if {now} - start < {:?} {{ this.runs = runs; this.start = start; return Status::Running; }}
                this.start = ();\n",
                length - SLACK
            );
        }
        body += &format!("this.runs = min(runs + 1, {});\n", stub.results.len() - 1);
    }
    let writes = String::from_iter(
        stub.outputs.iter().map(|(key, value)| format!("ctx.set({}, {}); ", quoted(key), literal(value))),
    );
    let result = |result: Status| match result {
        Status::Success if !writes.is_empty() => format!("{{ {writes}Status::Success }}"),
        _ => status(result),
    };
    body + &choice(stub, |index| format!("runs == {index}"), result)
}

fn quoted(text: &str) -> String {
    let letter = |letter: char| match letter {
        _ if letter.is_control() || "\"\\".contains(letter) => format!("\\u{:04x}", u32::from(letter)),
        _ => letter.into(),
    };
    format!("\"{}\"", String::from_iter(text.chars().map(letter)))
}

fn literal(value: &Value) -> String {
    match value {
        Value::Bool(value) => value.to_string(),
        Value::Int(value) => value.to_string(),
        Value::Float(value) => format!("{value:?}"),
        Value::Text(text) => quoted(text),
        Value::List(items) => format!("[{}]", Vec::from_iter(items.iter().map(literal)).join(", ")),
        Value::Map(entries) => {
            let entries = entries.iter().map(|(key, value)| format!("{}: {}", quoted(key), literal(value)));
            format!("#{{{}}}", Vec::from_iter(entries).join(", "))
        }
        _ => "()".into(),
    }
}
