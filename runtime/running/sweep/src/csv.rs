//! A sweep's lines as a table for a spreadsheet.

use std::io::{self, Write};

use arbitree_agent::Value;
use arbitree_graph::Json;
use serde_json::json;

use crate::Line;

/// The columns of metrics are those of the first run. Any others go into the last column, as JSON.
pub struct CsvWriter<W: Write> {
    out: csv::Writer<W>,
    metrics: Option<Vec<String>>,
}

/// A spreadsheet may start a cell after each of these. One that splits at them does not heed the quotes.
const SEPARATORS: [char; 4] = [';', '\t', '\r', '\n'];

/// A spreadsheet would take some texts for formulas, unless they start with an apostrophe.
fn text(text: impl ToString) -> String {
    let harmless = |part: &str| {
        let start = part.trim_start_matches(|letter: char| letter.is_whitespace() || letter == '"');
        format!("{}{part}", if start.starts_with(['=', '+', '-', '@']) { "'" } else { "" })
    };
    let text = String::from_iter(text.to_string().split_inclusive(SEPARATORS).map(harmless));
    if text.starts_with(['\t', '\r']) { format!("'{text}") } else { text }
}

/// In JSON, a `;` can only stand in a string, where its escape means the same.
fn json_cell(json: Json) -> String {
    json.to_string().replace(';', "\\u003b")
}

fn cell(value: Option<&Value>) -> String {
    match value {
        None | Some(Value::Unit) => String::new(),
        Some(Value::Text(found)) => text(found),
        Some(other) => json_cell(json!(other)),
    }
}

impl<W: Write> CsvWriter<W> {
    pub fn new(out: W) -> Self {
        Self { out: csv::Writer::from_writer(out), metrics: None }
    }

    pub fn write(&mut self, Line { label, seed, summary, timing, .. }: &Line) -> io::Result<()> {
        let is_first = self.metrics.is_none();
        let names =
            self.metrics.get_or_insert_with(|| summary.metrics.keys().map(|name| name.to_string()).collect());
        if is_first {
            let fixed = [
                "graph",
                "scenario",
                "params",
                "fault",
                "seed",
                "outcome",
                "ticks",
                "health",
                "flags",
                "decision_micros",
            ];
            let column = |name: &String| {
                let is_taken = |other: &String| {
                    fixed.contains(&&**other)
                        || other == "other_metrics"
                        || (other != name && names.contains(other))
                };
                let mut longer =
                    std::iter::successors(Some(name.clone()), |shorter| Some(format!("metric_{shorter}")));
                text(longer.find(|name| !is_taken(name)).unwrap_or_default())
            };
            self.out.write_record(
                fixed
                    .map(String::from)
                    .into_iter()
                    .chain(names.iter().map(column))
                    .chain(["other_metrics".into()]),
            )?;
        }
        let object = |entries: arbitree_graph::JsonMap| {
            if entries.is_empty() { String::new() } else { json_cell(json!(entries)) }
        };
        let others = summary.metrics.iter().filter(|(name, _)| !names.iter().any(|known| known == *name));
        let others = object(others.map(|(name, value)| (name.to_string(), json!(value))).collect());
        let flags =
            indexmap::IndexSet::<&str>::from_iter(summary.health.flags().iter().map(|flag| flag.flag.name()));
        let fixed = [
            text(&label.graph),
            label.scenario.as_ref().map(text).unwrap_or_default(),
            object(label.params.clone()),
            text(label.faults_in_words()),
            seed.to_string(),
            summary.outcome.name().into(),
            summary.ticks.to_string(),
            summary.health.severity().name().into(),
            Vec::from_iter(flags).join(" "),
            format!("{:.2}", timing.decision_micros),
        ];
        self.out.write_record(
            fixed
                .into_iter()
                .chain(names.iter().map(|name| cell(summary.metrics.get(name.as_str()))))
                .chain([others]),
        )?;
        self.out.flush()
    }
}
