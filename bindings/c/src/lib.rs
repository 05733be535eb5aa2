//! Arbitree graphs inside programs in C and C++.
//!
//! # Safety
//!
//! A pointer is null or valid. Text ends in a zero, and an array has the length that is passed with it.
#![allow(clippy::missing_safety_doc, reason = "the rule above holds for every function")]

mod agents;
mod boundary;
mod call;
mod data;
mod host;
mod leaf;
mod observation;
mod path;
mod results;
mod types;

pub use agents::*;
pub use boundary::*;
pub use call::*;
pub use host::*;
pub use leaf::*;
pub use path::*;
pub use results::*;
pub use types::*;

#[cfg(test)]
mod tests {
    #[test]
    fn the_generated_header_is_up_to_date() {
        let config = cbindgen::Config::from_file("cbindgen.toml").unwrap();
        let mut header = Vec::new();
        cbindgen::Builder::new()
            .with_config(config)
            .with_src("src/lib.rs")
            .generate()
            .unwrap()
            .write(&mut header);
        if std::env::var_os("UPDATE").is_some() {
            std::fs::write("include/arbitree.h", &header).unwrap();
        }
        assert!(
            std::fs::read("include/arbitree.h").unwrap() == header,
            "run `UPDATE=1 cargo test generated`"
        );
    }
}
