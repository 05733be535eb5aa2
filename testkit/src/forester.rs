//! What the tests of forester share.

pub const RICH: &str = r#"import "std::actions" { store => keep, equal, fail, lock }
/* All the kinds of flow. */
impl fail(why:string, data:any);
cond ready();
r_sequence twice(job:tree, delay:num) { job(..) delay(delay) job(..) }
root main parallel {
    m_sequence { keep("größe", 0x10) equal(größe, 16) }
    r_fallback { inverter ready() force_fail lock("k") retry { fail(data = {"a": [1, -2.5e1, key,], "b": true}, why = "no") } }
    twice(delay = 100, job = fallback { timeout repeat(count = 2) force_success ready() }) // a lambda
}
"#;
