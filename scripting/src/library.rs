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

#[cfg(test)]
mod tests {
    use arbitree_agent::Value;
    use arbitree_agent::builtins::{BUILTINS, Builtin, Effect, Gives};
    use arbitree_agent::cases::Case;

    const SAMPLES: [&str; 7] = ["()", "true", "1", "0.5", "\"ab\"", "[2, 1, 1]", "#{ ab: 1 }"];
    const CLOSURES: [&str; 3] = ["|x| true", "|x, y| true", "|x, y| y"];

    fn run(engine: &rhai::Engine, script: &str) -> Option<Value> {
        Some(crate::convert::to_value(&engine.eval(script).ok()?).unwrap_or_default())
    }

    /// Every list of so many samples and closures.
    fn argument_lists(count: usize) -> Vec<Vec<&'static str>> {
        let longer = |list: &Vec<&'static str>| {
            Vec::from_iter(SAMPLES.iter().chain(&CLOSURES).map(|next| [&list[..], &[*next]].concat()))
        };
        (0..count).fold(vec![Vec::new()], |lists, _| lists.iter().flat_map(longer).collect())
    }

    /// Returns whether Rhai takes the call.
    fn check_call(engine: &rhai::Engine, builtin: &Builtin, owner: &str, others: &[&str]) -> bool {
        let call = format!("let it = {owner}; let result = {}(it, {});", builtin.name, others.join(", "));
        let before = run(engine, owner).unwrap();
        let is_of_numbers = builtin.is_of_numbers() && before.as_str().is_none();
        let fits = |text: &&str| run(engine, text).is_some_and(|value| builtin.owners.has(Case::of(&value)));
        let Some(result) = run(engine, &format!("{call} result")) else {
            assert!(!is_of_numbers || !fits(&owner) || !others.iter().all(fits), "Rhai refuses {call}");
            return false;
        };
        if !fits(&owner) {
            assert!(builtin.function.is_none() || before.as_str().is_some(), "Rhai takes {call}");
            return false;
        }
        assert!(!is_of_numbers || others.iter().all(fits), "Rhai takes {call}");
        if let Gives::Always(case) = builtin.gives {
            assert!(Case::of(&result) == case || (case == Case::Text && result.as_str().is_some()), "{call}");
        }
        if builtin.effect == Effect::Reads {
            assert_eq!(run(engine, &format!("{call} it")), Some(before), "{call}");
        }
        true
    }

    #[test]
    fn the_table_of_builtins_says_what_rhai_does() {
        let mut engine = rhai::Engine::new();
        engine.on_print(|_| {}).on_debug(|_, _, _| {});
        for builtin in BUILTINS {
            for &count in builtin.counts.iter().filter(|count| **count > 0) {
                let lists = argument_lists(count - 1);
                let calls = SAMPLES.iter().flat_map(|owner| lists.iter().map(move |others| (owner, others)));
                let taken =
                    calls.filter(|(owner, others)| check_call(&engine, builtin, owner, others)).count();
                assert!(taken > 0, "Rhai has no `{}` with {count} arguments", builtin.name);
            }
            let is_property =
                SAMPLES[2..6].iter().any(|it| run(&engine, &format!("({it}).{}", builtin.name)).is_some());
            assert_eq!(is_property, builtin.is_property, "{}", builtin.name);
        }
    }
}
