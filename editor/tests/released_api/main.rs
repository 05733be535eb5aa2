//! Programs written against release 0565b3d must keep compiling. Never edit these files to make them compile.
//!
//! Each module uses every documented item of one crate by its released path: functions with their
//! signatures, structs as literals, enums in exhaustive matches, and traits by implementing them. The
//! compiler is the judge, so most of this is never called.
#![allow(dead_code, clippy::all, clippy::unwrap_used)]

macro_rules! implements {
    ($checked:ty: $($bounds:tt)+) => {{
        fn check<T: $($bounds)+>() {}
        check::<$checked>();
    }};
}

mod agent;
mod behavior;
mod engine;
mod exchange;
mod graph;
mod samples;
mod scripting;
mod sim;

/// The release's examples, as they were.
mod examples {
    mod build_script;
    mod own_loop;
    mod own_world;
}

fn has_type<T>(_: T) {}

fn editor() {
    let _: fn() -> arbitree::sim::Registry = arbitree::registry;
    let _: fn(arbitree::sim::Registry) -> std::process::ExitCode = arbitree::main;
}
