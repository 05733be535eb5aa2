//! Git's conflict marks: writing them, and explaining those in a file.

use similar::{DiffTag, TextDiff};

use crate::problem::Problem;

/// One text, with marks around the lines in which the two differ.
pub(super) fn marked(ours: &str, theirs: &str) -> String {
    let newline = if ours.contains("\r\n") { "\r\n" } else { "\n" };
    let diff = TextDiff::from_lines(ours, theirs);
    let whole = |lines: &[&str]| {
        let text = lines.concat();
        if text.is_empty() || text.ends_with('\n') { text } else { text + newline }
    };
    let part = |op: &similar::DiffOp| match op.as_tag_tuple() {
        (DiffTag::Equal, old, _) => diff.old_slices()[old].concat(),
        (_, old, new) => {
            let (old, new) = (whole(&diff.old_slices()[old]), whole(&diff.new_slices()[new]));
            format!("<<<<<<< ours{newline}{old}======={newline}{new}>>>>>>> theirs{newline}")
        }
    };
    diff.ops().iter().map(part).collect()
}

/// For a file that cannot be read: the error that its conflict marks are, if it has any.
pub fn conflict_marks(file: &str, text: &str) -> Option<Problem> {
    let marks = |mark: &'static str| (1..).zip(text.lines()).filter(move |(_, line)| line.starts_with(mark));
    let (first, _) = ["<<<<<<<", "=======", ">>>>>>>"].into_iter().find_map(|mark| marks(mark).next())?;
    let place = match (marks("<<<<<<<").count(), marks(">>>>>>>").find(|(line, _)| *line > first)) {
        (2.., _) => format!("{} places were changed on both sides", marks("<<<<<<<").count()),
        (_, Some((last, _))) => format!("lines {first} to {last} were changed on both sides"),
        _ => "one of them is left here".into(),
    };
    let fix = format!(
        "keep the lines above or below `=======`, and remove the marks; or run `arbitree git-setup`, and then `git checkout --merge {file}` to merge by nodes"
    );
    Some(
        Problem::error(file, format!("the file has the conflict marks of an unfinished merge: {place}"), fix)
            .at_line(first),
    )
}
