//! Rhai's standard functions.

use rhai::packages::{
    BasicArrayPackage, BasicBlobPackage, BasicMapPackage, BasicMathPackage, BitFieldPackage, CorePackage,
    LogicPackage, MoreStringPackage, Package,
};
use rhai::{Module, Shared};

#[cfg(feature = "std")]
pub(crate) fn whole() -> Shared<Module> {
    static LIBRARY: std::sync::OnceLock<Shared<Module>> = std::sync::OnceLock::new();
    LIBRARY.get_or_init(|| rhai::packages::StandardPackage::new().as_shared_module()).clone()
}

/// Spares a small device's heap the packages that no script can reach without a word that none has.
pub(crate) fn subset(has_word: impl Fn(&str) -> bool) -> Shared<Module> {
    let mut library = Module::new();
    CorePackage::init(&mut library);
    LogicPackage::init(&mut library);
    BasicMathPackage::init(&mut library);
    BasicArrayPackage::init(&mut library);
    BasicMapPackage::init(&mut library);
    MoreStringPackage::init(&mut library);
    if has_word("bit") {
        BitFieldPackage::init(&mut library);
    }
    if has_word("blob") {
        BasicBlobPackage::init(&mut library);
    }
    // Left lazy, they would take no heap, but each call would search them all.
    library.register_lazy_functions().build_index();
    library.into()
}
