//! The documented items of `arbitree_samples`.

use std::fmt::Debug;

use arbitree::graph::{OpenError, Project};
use arbitree::sim::Registry;
use arbitree_samples::{SAMPLES, Sample};

fn sample_type() {
    fn fields(value: Sample) {
        let _: &'static str = value.name;
        let _: &'static str = value.title;
        let _: &'static str = value.help;
        let _: &'static [(&'static str, &'static str)] = value.files;
    }
    implements!(Sample: Send + Sync + Clone + Copy + Debug);
    let _: fn(&str) -> Option<&'static Sample> = Sample::find;
    let _: fn(&Sample) -> String = Sample::graph;
    let _: fn(&Sample) -> Result<Project, OpenError> = Sample::open;
}

fn functions_constants_and_aliases() {
    let _: &[Sample] = SAMPLES;
    let _: fn(Registry) -> Registry = arbitree_samples::register;
}
