//! The documented items of `arbitree::exchange`.

use std::error::Error;
use std::fmt::{Debug, Display};
use std::path::Path;

use arbitree::agent::script::ScriptLanguage;
use arbitree::agent::{Compiled, Query};
use arbitree::exchange;
use arbitree::exchange::{Export, Import, Options, Refusal};
use arbitree::graph::{Document, Problem, Project};

fn import_type() {
    fn fields(value: Import) {
        let _: Project = value.project;
        let _: Vec<Problem> = value.warnings;
    }
    implements!(Import: Send + Sync + Clone + Debug);
    let _: fn(&Import) -> Vec<&str> = Import::stubs;
    let _: fn(&Import, &Path, bool) -> Result<(), String> = Import::write;
}

fn export_type() {
    fn fields(value: Export) {
        let _: Vec<(String, String)> = value.generated;
        let _: Vec<(String, String)> = value.starters;
        let _: String = value.report;
    }
    implements!(Export: Send + Sync + Clone + Debug);
    let _: fn(&Export, &Path) -> Result<(), String> = Export::write;
}

fn options_type() {
    fn fields(value: Options) {
        let _: usize = value.commands;
        let _: Option<String> = value.role;
    }
    implements!(Options: Send + Sync + Clone + Debug + Default);
}

fn refusal_type() {
    let _: fn(Vec<Problem>) -> Refusal = Refusal;
    implements!(Refusal: Send + Sync + Clone + Debug + Display + Error + From<Problem>);
}

fn functions_constants_and_aliases() {
    let _: fn(&Project, &dyn ScriptLanguage, &[Query], &Options) -> Result<(Vec<u8>, String), Refusal> =
        exchange::bundle;
    let _: fn(&Project, &dyn ScriptLanguage, &Options) -> Result<Export, Refusal> = exchange::c;
    let _: fn(&Project, &dyn ScriptLanguage, &Options) -> Result<Export, Refusal> = exchange::rust;
    let _: fn(&Project, &dyn ScriptLanguage, &Options) -> Result<String, Refusal> = exchange::rust_module;
    let _: fn(&Path, &[&Path], &dyn ScriptLanguage) -> Result<Import, Refusal> = exchange::import;
    let _: fn(&Document) -> String = exchange::dot;
    let _: fn(&Document) -> String = exchange::mermaid;
    let _: fn(&Document, Option<(&Compiled, &[_])>) -> String = exchange::svg;
    let _: fn(&Project) -> Result<(String, String), Refusal> = exchange::xml;
}
