//! Looking inside a call. A copy of the script, with a probe on each statement and value, runs before the
//! real call and leaves no effects. Ordinary calls and bundles have no probes.

mod probes;
mod reason;
mod recorder;

use std::sync::{Arc, OnceLock};

use arbitree_agent::inspection::CallDetails;
use arbitree_agent::script::arguments;
use arbitree_agent::{Call, Context, Deadline, Query, guarded};
use rhai::Dynamic;

use crate::api::Ctx;
use crate::budget::{self, LEAF_OPERATIONS};
use crate::leaf::{Arguments, Callable, this_of};
use crate::syntax::Program;
use crate::thread;
use probes::Probed;
use recorder::Recorder;

/// The probes are operations too.
const OPERATIONS_WITH_PROBES: u32 = 4 * LEAF_OPERATIONS;

pub(crate) struct Inspector {
    program: Arc<Program>,
    queries: &'static [Query],
    /// Made on first use. `None` if the script is too large to take probes.
    probed: OnceLock<Option<Probed>>,
}

impl Inspector {
    pub(crate) fn new(program: Arc<Program>, queries: &'static [Query]) -> Self {
        Self { program, queries, probed: OnceLock::new() }
    }

    /// `extra` are the arguments after `ctx`.
    pub(crate) fn inspect(&self, ctx: &mut Context, call: Call, extra: &[Dynamic]) {
        ctx.inspect_call(|ctx, wanted, node, allowance| {
            let has_file = |(path, _): &(_, u32)| self.program.files.iter().any(|file| file.path == *path);
            let (keeps_lines, may_hit) =
                (wanted.focus == Some(node), wanted.breakpoints.iter().any(has_file));
            let wants_reason = wanted.wants_reasons && call.is_question() && (*allowance > 0 || keeps_lines);
            if !(keeps_lines || may_hit || wants_reason) || ctx.deadline() == Deadline::WasMissed {
                return CallDetails::default();
            }
            let Some(probed) = self.probed.get_or_init(|| Probed::of(&self.program, self.queries)) else {
                return CallDetails::default();
            };
            let most_values = if keeps_lines || may_hit { usize::MAX } else { *allowance };
            let recorder =
                Recorder::new(probed.probes.clone(), keeps_lines, &wanted.breakpoints, most_values);
            let mut has_answered = false;
            let recorder =
                recorder.record(|| ctx.without_effects(|ctx| has_answered = run(probed, ctx, call, extra)));
            *allowance = allowance.saturating_sub(recorder.count);
            let function =
                self.program.files[self.program.main()].function(call.name(), arguments(call).len());
            let reason = function.filter(|_| wants_reason && has_answered).and_then(|function| {
                budget::within(0, Deadline::WasMet, || {
                    reason::reason(&self.program, function, &recorder.latest)
                })
            });
            CallDetails { reason, lines: recorder.lines, hit: recorder.hit, reached: recorder.reached }
        });
    }
}

/// Returns whether the call ended without an error.
fn run(probed: &Probed, ctx: &mut Context, call: Call, extra: &[Dynamic]) -> bool {
    let arguments = Arguments(std::iter::once(Dynamic::from(Ctx::default())).chain(extra.iter().cloned()));
    budget::within(OPERATIONS_WITH_PROBES, Deadline::Applies, || {
        let mut this = this_of(ctx);
        guarded(|| {
            Ok(thread::lend(ctx, || probed.code.call(call.name(), Some(&mut this), arguments).is_ok()))
        }) == Ok(true)
    })
}
