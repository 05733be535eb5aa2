//! Keeping a simulator's arguments, which may hold a password, out of the messages that recordings and reports keep.

use std::path::Path;

use super::child::Program;

/// Hiding shorter values would make holes in ordinary sentences.
const SHORTEST_HIDDEN: usize = 4;

/// The first item of a command, without the arguments that may have been written into it.
pub(super) fn path_of_program(command: &[String]) -> &str {
    let first = command.first().map_or("", String::as_str);
    if Path::new(first).is_file() { first } else { first.split_whitespace().next().unwrap_or_default() }
}

pub(crate) fn name_of_program(command: &[String]) -> &str {
    path_of_program(command).rsplit(['/', '\\']).next().unwrap_or_default()
}

/// `text` without the values among the program's arguments. The names of flags and of files stay.
pub(super) fn without_arguments(text: &str, program: &Program) -> String {
    let mut values = Vec::new();
    for argument in program.command.iter().skip(1) {
        values.extend(argument.split_once('=').map(|(_, value)| value));
        if !argument.starts_with('-') {
            values.push(argument);
        }
    }
    values.retain(|value| value.len() >= SHORTEST_HIDDEN && !program.folder.join(value).exists());
    values.sort_by_key(|value| std::cmp::Reverse(value.len()));
    values.into_iter().fold(text.into(), |text, value| hide(&text, value))
}

/// Hides `value` wherever it is no part of a longer word.
fn hide(text: &str, value: &str) -> String {
    let (mut hidden, mut done) = (String::new(), 0);
    for (start, _) in text.match_indices(value) {
        let end = start + value.len();
        if !text[..start].ends_with(char::is_alphanumeric) && !text[end..].starts_with(char::is_alphanumeric)
        {
            hidden.extend([&text[done..start], "(argument)"]);
            done = end;
        }
    }
    hidden + &text[done..]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_hidden_and_flags_and_files_are_not() {
        let command = ["sim", "Cargo.toml", "--key", "hunter2", "--url=a://b:c@d", "fast", "-n", "2"];
        let program =
            Program { folder: env!("CARGO_MANIFEST_DIR").into(), command: command.map(Into::into).into() };
        assert_eq!(
            without_arguments("Cargo.toml, line 2: --key hunter2 and 'a://b:c@d' are faster", &program),
            "Cargo.toml, line 2: --key (argument) and '(argument)' are faster"
        );
    }

    #[test]
    fn arguments_in_the_first_item_are_no_part_of_the_name() {
        assert_eq!(name_of_program(&["bin/sim --url a://b/hunter2".into()]), "sim");
    }
}
