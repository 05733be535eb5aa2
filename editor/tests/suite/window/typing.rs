//! What is typed into a field is what is stored, and never reaches the canvas.

use arbitree_testkit::support::{TestFolder, folder_with};
use eframe::egui::{Event, Key, Modifiers, PointerButton};
use serde_json::json;

use super::{CTRL, Window};

fn guard(node: &str) -> (TestFolder, Window) {
    let folder = folder_with("guard");
    let mut window = Window::open(&folder, Some("guard.json"));
    window.select(node);
    (folder, window)
}

/// The events of a keyboard on which `text` is typed, with `\n` for Enter and `\t` for Tab.
fn keystrokes(text: &str) -> Vec<Event> {
    let events = |letter: char| {
        let key = match letter {
            '\n' => Some(Key::Enter),
            '\t' => Some(Key::Tab),
            _ => Key::from_name(&letter.to_string()),
        };
        let event = |pressed| {
            Some(Event::Key {
                key: key?,
                physical_key: None,
                pressed,
                repeat: false,
                modifiers: Modifiers::NONE,
            })
        };
        [event(true), (!letter.is_control()).then(|| Event::Text(letter.into())), event(false)]
    };
    text.chars().flat_map(events).flatten().collect()
}

/// Clicks and types within one frame, as a quick typist does on a slow machine.
fn click_and_type(window: &mut Window, name: &str, text: &str) {
    let pos = window.at(name);
    window.point_at(pos);
    let click = [true, false].map(|pressed| Event::PointerButton {
        pos,
        button: PointerButton::Primary,
        pressed,
        modifiers: Modifiers::NONE,
    });
    window.0.input_mut().events.extend(click.into_iter().chain(keystrokes(text)));
    window.0.run_steps(16);
    window.settle();
}

#[test]
fn a_new_parameter_takes_its_name_and_value_from_the_keyboard() {
    let (folder, mut window) = guard("flee");
    let mut expected = window.saved(&folder, "guard.json");
    for (typed, name, value) in [
        ("margin\t0.5\n", "margin", json!(0.5)),
        ("limit\n-3\n", "limit", json!(-3)),
        ("way\tleft\n", "way", json!("left")),
        ("armed\ttrue\n", "armed", json!(true)),
        ("big\t9007199254740993\n", "big", json!(9_007_199_254_740_993_u64)),
    ] {
        click_and_type(&mut window, "Add to parameters", typed);
        expected["nodes"]["flee"]["params"][name] = value;
        assert_eq!(window.saved(&folder, "guard.json"), expected, "{typed:?}");
    }
}

#[test]
fn the_field_after_a_renamed_one_keeps_what_is_typed() {
    let (folder, mut window) = guard("flee");
    window.fill("Name of low", "weak");
    click_and_type(&mut window, "Value of low", "12.25\n");
    window.fill("id", "run_away");
    window.0.input_mut().events.extend(keystrokes("\tmild\n"));
    window.0.run_steps(10);
    let node = window.saved(&folder, "guard.json")["nodes"]["run_away"].take();
    assert_eq!(
        node,
        json!({ "type": "behavior", "name": "mild", "script": "flee.rhai", "params": { "weak": 12.25, "safe": 70 } })
    );
}

#[test]
fn keys_right_behind_a_shortcut_go_to_its_field() {
    let (folder, mut window) = guard("flee");
    let f2 = Event::Key {
        key: Key::F2,
        physical_key: None,
        pressed: true,
        repeat: false,
        modifiers: Modifiers::NONE,
    };
    window.0.input_mut().events.extend([f2].into_iter().chain(keystrokes("trim\nawait\n")));
    window.0.run_steps(20);
    let graph = window.saved(&folder, "guard.json");
    assert_eq!(graph["nodes"]["guard"]["children"][0], "trim");
    assert_eq!(graph["nodes"]["guard"]["children"][1], "wait_2");
}

#[test]
fn a_number_that_does_not_fit_is_refused_not_rounded() {
    let (folder, mut window) = guard("cooldown");
    for (field, typed, message) in [
        ("seconds", "-1", "below the least value"),
        ("seconds", "0,5", "write decimals with a point"),
        ("Seed", "2.5", "no whole number"),
    ] {
        window.fill(field, typed);
        window.key(Key::Enter);
        window.expect(message);
    }
    assert_eq!(window.saved(&folder, "guard.json")["nodes"]["cooldown"]["seconds"], 0.4);
    window.fill("seconds", "0.123456789");
    window.chord(CTRL, Key::Q);
    window.click("Save");
    assert!(folder.read("guard.json").contains("0.123456789"));
}

#[test]
fn a_name_that_is_taken_stays_refused_while_its_value_is_typed() {
    let (_desk, mut window) = guard("flee");
    click_and_type(&mut window, "Add to parameters", "low\t9\n");
    window.expect("already an entry “low”");
}
