//! Every figure of docs/performance.md. `cargo bench -- NAME` runs the parts whose name has NAME in it.

#![allow(clippy::unwrap_used)]

mod exported;
mod history;
mod lua;
mod many;
mod measure;
mod monitor;
mod proofs;
mod scale;
mod scripts;
mod testing;
mod ticks;
mod window;

const PARTS: &[(&str, fn())] = &[
    ("ticks", ticks::run),
    ("exported", exported::run),
    ("warehouse", exported::warehouse),
    ("scripts", scripts::run),
    ("lua", lua::run),
    ("scale", scale::run),
    ("agents", many::agents),
    ("serving", many::serving),
    ("sweeps", many::sweeps),
    ("tests", testing::run),
    ("proofs", proofs::run),
    ("largest", exported::large),
    ("canvas", window::canvas),
    ("timeline", window::timeline),
    ("history", history::run),
    ("logs", monitor::logs),
    ("publisher", monitor::publisher),
];

fn main() {
    let filter = std::env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    let run = move || {
        for (name, part) in PARTS.iter().filter(|(name, _)| name.contains(&filter)) {
            println!("\n{name}");
            part();
        }
    };
    arbitree_agent::threads::with_large_stack("benchmark").spawn(run).unwrap().join().unwrap();
}
