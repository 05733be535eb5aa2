//! What surrounds every rule of a tree, and the rules of leaves and decorators.

use arbitree_agent::{Call, NodeIndex};
use arbitree_core::{Kind, Setting};

use super::{Job, Writer};

impl Writer<'_> {
    pub(super) fn tick(&mut self, node: NodeIndex) -> String {
        if self.is_live(node) { self.run(Job::Tick, node, "") } else { "Status::Skipped".into() }
    }

    pub(super) fn write_tick(&mut self, node: NodeIndex) -> String {
        let (rule, name) = (self.rule(node), self.constant(node));
        if !self.can_run[node as usize] {
            return format!(
                "let status: Status = {rule};\nself.trace({name}, to_event(status));\nreturn status;"
            );
        }
        let (running, end) = (self.running(node), self.run(Job::End, node, ""));
        format!(
            "let status: Status = {rule};
            {running} = status == Status::Running;
            if status != Status::Running {{
                {end};
            }}
            self.trace({name}, to_event(status));
            return status;"
        )
    }

    fn rule(&mut self, node: NodeIndex) -> String {
        match self.node(node).kind {
            Kind::Condition => format!("to_status({})", self.call(node, Call::Check, "")),
            Kind::Subtree => self.tick(node + 1),
            Kind::Success => "Status::Success".into(),
            Kind::Failure => "Status::Failure".into(),
            _ => self.run(Job::Rule, node, ""),
        }
    }

    pub(super) fn write_rule(&mut self, node: NodeIndex) -> String {
        match self.node(node).kind {
            Kind::Arbitrator { .. } | Kind::Behavior => self.arbitrate_in_tree(node),
            Kind::Sequence => self.in_order(node, "Success", true),
            Kind::Fallback => self.in_order(node, "Failure", true),
            Kind::ReactiveSequence => self.in_order(node, "Success", false),
            Kind::ReactiveFallback => self.in_order(node, "Failure", false),
            Kind::SequenceWithMemory => self.sequence_with_memory(node),
            Kind::Parallel { successes, failures } => self.parallel(node, successes, failures),
            Kind::ParallelAll { failures } => self.parallel_all(node, failures),
            Kind::IfThenElse => self.if_then_else(node),
            Kind::WhileDoElse => self.while_do_else(node),
            Kind::Switch { variable, cases } => self.switch(node, variable, cases),
            Kind::Control => self.control(node),
            Kind::Retry { times } => self.again(node, times, "Failure"),
            Kind::Repeat { times } => self.again(node, times, "Success"),
            Kind::Inverter => self.map_result(node, "Failure", "Success"),
            Kind::ForceSuccess => self.map_result(node, "Success", "Success"),
            Kind::ForceFailure => self.map_result(node, "Failure", "Failure"),
            Kind::UntilFailure => self.map_result(node, "Running", "Failure"),
            Kind::Timeout { seconds } => {
                let (clock, running) = (self.clock(node, seconds), self.running(node));
                format!(
                    "{clock}\nif elapsed && {running} {{\nreturn Status::Failure;\n}}\nreturn {};",
                    self.tick(node + 1)
                )
            }
            Kind::Delay { seconds } => {
                let (clock, over) = (self.clock(node, seconds), self.fleeting(node, "over", "bool"));
                format!(
                    "if !{over} {{\n{clock}\nif !elapsed {{\nreturn Status::Running;\n}}\n}}\n{over} = true;\nreturn {};",
                    self.tick(node + 1)
                )
            }
            Kind::Wait { seconds } => {
                format!(
                    "{}\nif elapsed {{\nreturn Status::Success;\n}}\nreturn Status::Running;",
                    self.clock(node, seconds)
                )
            }
            Kind::Cooldown { seconds } => self.cooldown(node, seconds),
            Kind::RunOnce { then_skip } => self.run_once(node, then_skip),
            Kind::Verify { .. } => self.verify(node),
            Kind::Action => format!(
                "{}\nlet status: Status = {}\nreturn status;",
                self.before_call(node),
                self.effect(node, Call::Tick, "")
            ),
            Kind::Set { from, to } => format!(
                "if self.ctx.put({}, {}) {{\nreturn Status::Success;\n}}\nself.blame({});\nreturn Status::Failure;",
                self.key(to).unwrap_or_default(),
                self.operand(from),
                self.constant(node)
            ),
            Kind::Condition
            | Kind::Subtree
            | Kind::Success
            | Kind::Failure
            | Kind::Verifier
            | Kind::Estimator => "return Status::Failure;".into(),
        }
    }

    /// Notes the tick in which a node starts, if its `halt` will need that.
    pub(super) fn note_start(&mut self, node: NodeIndex) -> String {
        if !self.has(node, Call::Halt) {
            return String::new();
        }
        format!("if !{} {{\n{} = self.ctx.tick;\n}}", self.running(node), self.field(node, "started", "u64"))
    }

    fn before_call(&mut self, node: NodeIndex) -> String {
        format!(
            "{}\nlet mark: u32 = self.ctx.mark();\n{}",
            self.note_start(node),
            self.with_board("self.ctx.begin();")
        )
    }

    /// The rest of a statement that calls a leaf, and what takes back its effects if it fails.
    pub(super) fn effect(&mut self, node: NodeIndex, call: Call, arguments: &str) -> String {
        let (undo, commit) = (self.with_board("self.ctx.undo();"), self.with_board("self.ctx.commit();"));
        let call = self.call(node, call, arguments);
        format!(
            "{call};\nif self.ctx.failed {{\nself.ctx.drop_since(mark);\n{undo}\nreturn Status::Failure;\n}}\n{commit}"
        )
    }

    pub(super) fn halt(&mut self, node: NodeIndex) -> String {
        if self.can_run[node as usize] { self.run(Job::Halt, node, "") + ";" } else { String::new() }
    }

    pub(super) fn write_halt(&mut self, node: NodeIndex) -> String {
        let (running, end) = (self.running(node), self.run(Job::End, node, ""));
        let part =
            if self.has(node, Call::Halt) { self.run(Job::Part, node, "") + ";" } else { String::new() };
        format!("if {running} {{\n{running} = false;\n{}\n{end};\n{part}\n}}", self.trace(node, "Halted"))
    }

    pub(super) fn write_end(&mut self, node: NodeIndex) -> String {
        if matches!(self.node(node).kind, Kind::Arbitrator { .. } | Kind::Behavior) {
            return self.run(Job::Release, node, "") + ";";
        }
        let mut lines = Vec::from_iter(self.program.children(node).map(|child| self.halt(child)));
        let fields = self.logic.fields.range((node, String::new())..(node + 1, String::new()));
        for (_, field) in fields.filter(|(_, field)| field.fleeting) {
            let first = match field.holds {
                "bool" => "false",
                "Status" => "Status::Skipped",
                _ => "0",
            };
            lines.push(format!("self.state.{} = {first};", field.name));
        }
        lines.join("\n")
    }

    fn map_result(&mut self, node: NodeIndex, on_success: &str, on_failure: &str) -> String {
        format!(
            "let status: Status = {};
            if status == Status::Success {{
                return Status::{on_success};
            }}
            if status == Status::Failure {{
                return Status::{on_failure};
            }}
            return status;",
            self.tick(node + 1)
        )
    }

    fn again(&mut self, node: NodeIndex, times: Setting, go_on: &str) -> String {
        let (times, count) =
            (self.count(node, "times", times, 0, "UNLIMITED"), self.fleeting(node, "attempts", "u32"));
        let (resumed, tick) = (self.running(node + 1), self.tick(node + 1));
        format!(
            "{times}
            while {count} < times {{
                let resumed: bool = {resumed};
                let status: Status = {tick};
                if status != Status::{go_on} {{
                    return status;
                }}
                if times != UNLIMITED {{
                    {count} += 1;
                }}
                if !resumed && {count} < times {{
                    return Status::Running;
                }}
            }}
            return Status::{go_on};"
        )
    }

    /// Declares `elapsed`.
    fn elapsed(&mut self, node: NodeIndex, seconds: Setting) -> String {
        let (read, micros) = match seconds {
            Setting::Fixed(seconds) => (String::new(), ((seconds * 1e6 + 0.5) as i64).to_string()),
            Setting::Board(slot) => {
                (self.read_or_fail(node, "seconds", slot), "to_micros(seconds_read)".into())
            }
        };
        format!(
            "{read}let elapsed: bool = self.ctx.has_elapsed({}, {micros});",
            self.field(node, "since", "u64")
        )
    }

    fn clock(&mut self, node: NodeIndex, seconds: Setting) -> String {
        let (running, since) = (self.running(node), self.field(node, "since", "u64"));
        format!("if !{running} {{\n{since} = self.ctx.micros;\n}}\n{}", self.elapsed(node, seconds))
    }

    fn cooldown(&mut self, node: NodeIndex, seconds: Setting) -> String {
        let (cooling, since) = (self.field(node, "cooling", "bool"), self.field(node, "since", "u64"));
        let (elapsed, tick) = (self.elapsed(node, seconds), self.tick(node + 1));
        format!(
            "{elapsed}
            if !elapsed && {cooling} {{
                return Status::Failure;
            }}
            let status: Status = {tick};
            {cooling} = is_finished(status);
            {since} = self.ctx.micros;
            return status;"
        )
    }

    fn run_once(&mut self, node: NodeIndex, then_skip: bool) -> String {
        let (result, tick) = (self.field(node, "result", "Status"), self.tick(node + 1));
        let afterwards = if then_skip { "Status::Skipped" } else { &result };
        format!("if is_finished({result}) {{\nreturn {afterwards};\n}}\n{result} = {tick};\nreturn {result};")
    }

    fn verify(&mut self, node: NodeIndex) -> String {
        let (tick, verified) = (self.tick(node + 1), self.run(Job::Verified, node, "mark"));
        format!(
            "let mark: u32 = self.ctx.mark();
            let status: Status = {tick};
            if {verified} {{
                return status;
            }}
            {}
            self.ctx.drop_since(mark);
            return Status::Failure;",
            self.trace(node, "Rejected")
        )
    }
}
