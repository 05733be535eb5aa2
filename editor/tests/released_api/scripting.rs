//! The documented items of `arbitree_scripting`.

use std::sync::Arc;

use arbitree::agent::Compiled;
use arbitree::agent::bundle::BundleError;
use arbitree::agent::leaf::Leaf;
use arbitree::agent::script::ScriptLanguage;
use arbitree_scripting::{Rhai, STACK_BYTES};

fn rhai_type() {
    implements!(Rhai: Send + Sync + Default + ScriptLanguage);
}

fn functions_constants_and_aliases() {
    fn load_bundle(
        bytes: &[u8],
        native: impl FnMut(&str) -> Option<Arc<dyn Leaf>>,
    ) -> Result<Arc<Compiled>, BundleError> {
        arbitree_scripting::load_bundle(bytes, native)
    }
    let _: usize = STACK_BYTES;
}
