//! Results as JUnit's XML.

use std::collections::HashSet;
use std::fmt::Write;

use arbitree_graph::display::printable;

use crate::output::counts;
use crate::runner::{Outcome, Results};

const DECLARATION: &str = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>";

fn escaped(text: &str) -> String {
    quick_xml::escape::escape(Vec::from_iter(text.lines().map(printable)).join("\n")).into_owned()
}

fn totals(outcomes: &[Outcome]) -> String {
    let [_, failed, skipped] = counts(outcomes);
    let time: f64 = outcomes.iter().map(|outcome| outcome.time.as_secs_f64()).sum();
    format!(
        "tests=\"{}\" failures=\"{failed}\" errors=\"0\" skipped=\"{skipped}\" time=\"{time:.6}\"",
        outcomes.len()
    )
}

/// CI servers keep only one of the tests with the same class and name, so a repeated name gets a number.
fn unique_name(file: &str, name: &str, taken: &mut HashSet<(String, String)>) -> String {
    // A reader of XML takes each line end or tab in an attribute for a space.
    let name = escaped(name).replace(['\n', '\t'], " ");
    let mut names = std::iter::once(name.clone()).chain((2..).map(|number| format!("{name} ({number})")));
    names.find(|name| taken.insert((file.into(), name.clone()))).unwrap_or_default()
}

pub fn junit(results: &Results) -> String {
    let mut xml = format!("{DECLARATION}\n<testsuites {}>\n", totals(&results.outcomes));
    let mut taken = HashSet::new();
    for outcomes in results.outcomes.chunk_by(|one, other| one.file == other.file) {
        let file = escaped(&outcomes[0].file);
        let _ = writeln!(xml, "  <testsuite name=\"{file}\" {}>", totals(outcomes));
        for Outcome { name, line, failure, skipped, time, .. } in outcomes {
            let failure = failure.as_ref().map(|it| {
                format!(
                    "<failure message=\"{}\">{}</failure>",
                    escaped(&it.message),
                    escaped(&it.to_string())
                )
            });
            let inner = failure
                .or(skipped.as_ref().map(|cause| format!("<skipped message=\"{}\"/>", escaped(cause))))
                .unwrap_or_default();
            let (name, time) = (unique_name(&file, name, &mut taken), time.as_secs_f64());
            let _ = writeln!(
                xml,
                "    <testcase name=\"{name}\" classname=\"{file}\" file=\"{file}\" line=\"{line}\" time=\"{time:.6}\">{inner}</testcase>"
            );
        }
        xml += "  </testsuite>\n";
    }
    xml + "</testsuites>\n"
}

/// One error, in place of the results of tests that could not be run.
pub fn junit_of_error(cause: &str) -> String {
    let totals = "tests=\"1\" failures=\"0\" errors=\"1\" skipped=\"0\" time=\"0\"";
    format!(
        "{DECLARATION}\n<testsuites {totals}>\n  <testsuite name=\"arbitree test\" {totals}>\n    \
         <testcase name=\"the tests can be run\" classname=\"arbitree test\" time=\"0\"><error message=\"{}\"/></testcase>\n  \
         </testsuite>\n</testsuites>\n",
        escaped(cause)
    )
}
