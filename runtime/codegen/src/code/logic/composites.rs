//! The rules of nodes with several children.

use arbitree_agent::{Call, NodeIndex};
use arbitree_core::{STEPS_OF_ALL_CONTROLS, STEPS_OF_ONE_CONTROL, Setting, Slot, Span};

use super::{Job, Writer};

impl Writer<'_> {
    /// Sequences and fallbacks: goes on while children return `go_on`. One that `resumes` is not reactive.
    pub(super) fn in_order(&mut self, node: NodeIndex, go_on: &str, resumes: bool) -> String {
        let (children, can_run) = (self.live_children(node), self.can_run[node as usize]);
        if children.is_empty() {
            return "return Status::Skipped;".into();
        }
        let memory = (resumes && can_run)
            .then(|| (self.fleeting(node, "cursor", "u32"), self.fleeting(node, "result", "Status")));
        let first = memory.as_ref().map_or("Status::Skipped", |(_, result)| result);
        let mut code = format!("let mut result: Status = {first};\nlet mut status: Status;\n");
        for (place, child) in children {
            let fell_back = match go_on {
                "Failure" if place > 0 => {
                    format!(
                        "if result == Status::Failure && status != Status::Skipped {{\n{}\n}}",
                        self.trace(node, "FallbackTaken")
                    )
                }
                _ => String::new(),
            };
            let pause = match &memory {
                _ if !self.can_run[child as usize] => String::new(),
                Some((cursor, result)) => format!("{cursor} = {place};\n{result} = result;"),
                None => format!(
                    "if status == Status::Running {{\n{};\n}}",
                    self.run(Job::Only, node, &place.to_string())
                ),
            };
            let step = format!(
                "status = {};
                {fell_back}
                if status == Status::{go_on} {{
                    result = status;
                }} else if status != Status::Skipped {{
                    {pause}
                    return status;
                }}\n",
                self.tick(child)
            );
            code += &memory
                .as_ref()
                .map_or(step.clone(), |(cursor, _)| format!("if {cursor} < {} {{\n{step}}}\n", place + 1));
        }
        code + "return result;"
    }

    pub(super) fn write_only(&mut self, node: NodeIndex) -> String {
        let halts = Vec::from_iter(
            self.live_children(node).into_iter().map(|(place, child)| (place, self.halt(child))),
        );
        let halts = halts.into_iter().filter(|(_, halt)| !halt.is_empty());
        halts.map(|(place, halt)| format!("if which != {place} {{\n{halt}\n}}\n")).collect()
    }

    pub(super) fn sequence_with_memory(&mut self, node: NodeIndex) -> String {
        let (cursor, succeeded) = (self.field(node, "cursor", "u32"), self.field(node, "succeeded", "bool"));
        let (mut code, count) = (String::new(), self.program.children(node).count() as u32);
        for (place, child) in self.live_children(node) {
            let (next, tick) = (place + 1, self.tick(child));
            let (before, after) = match next < count {
                true => (
                    format!("let resumed: bool = {};", self.running(child)),
                    format!("if !resumed {{\n{cursor} = {next};\nreturn Status::Running;\n}}"),
                ),
                false => Default::default(),
            };
            code += &format!(
                "if {cursor} < {next} {{
                    {cursor} = {place};
                    {before}
                    let status: Status = {tick};
                    if status == Status::Success {{
                        {succeeded} = true;
                        {after}
                    }} else if status != Status::Skipped {{
                        return status;
                    }}
                }}\n"
            );
        }
        format!(
            "{code}{cursor} = 0;\nif !{succeeded} {{\nreturn Status::Skipped;\n}}\n{succeeded} = false;\nreturn Status::Success;"
        )
    }

    /// Ticks a child of a parallel node unless it has ended, and counts what it returns.
    fn tick_unfinished(&mut self, node: NodeIndex, place: u32, child: NodeIndex) -> String {
        let (succeeded, failed) =
            (self.fleeting(node, "succeeded", "u32"), self.fleeting(node, "failed", "u32"));
        let (ended, tick) = (self.fleeting(node, &format!("ended{place}"), "bool"), self.tick(child));
        format!(
            "if !{ended} {{
                let status: Status = {tick};
                {ended} = is_finished(status);
                if status == Status::Success {{
                    {succeeded} += 1;
                }} else if status == Status::Failure {{
                    {failed} += 1;
                }} else if status == Status::Skipped {{
                    skipped += 1;
                }}
            }}\n"
        )
    }

    pub(super) fn parallel(&mut self, node: NodeIndex, successes: Setting, failures: Setting) -> String {
        let all = self.program.children(node).count();
        let (succeeded, failed) =
            (self.fleeting(node, "succeeded", "u32"), self.fleeting(node, "failed", "u32"));
        let mut code = format!(
            "{}\n{}\nlet mut skipped: u32 = 0;\nlet mut needed: u32;\n",
            self.count(node, "successes", successes, 0, "UNLIMITED"),
            self.count(node, "failures", failures, 1, &all.to_string())
        );
        for (place, child) in (0..).zip(self.program.children(node)) {
            code += &format!(
                "{}if skipped != {} {{
                    needed = successes;
                    if needed == UNLIMITED {{
                        needed = {all} - skipped;
                    }}
                    if {succeeded} >= needed {{
                        return Status::Success;
                    }}
                    if {failed} >= failures || {all} - skipped - {failed} < needed {{
                        return Status::Failure;
                    }}
                }}\n",
                self.tick_unfinished(node, place, child),
                place + 1
            );
        }
        format!("{code}if skipped == {all} {{\nreturn Status::Skipped;\n}}\nreturn Status::Running;")
    }

    pub(super) fn parallel_all(&mut self, node: NodeIndex, failures: Setting) -> String {
        let all = self.program.children(node).count();
        let ticks: String = (0..)
            .zip(self.program.children(node))
            .map(|(place, child)| self.tick_unfinished(node, place, child))
            .collect();
        let (succeeded, failed) =
            (self.fleeting(node, "succeeded", "u32"), self.fleeting(node, "failed", "u32"));
        format!(
            "let mut skipped: u32 = 0;
            {ticks}{}
            if {succeeded} + {failed} + skipped < {all} {{
                return Status::Running;
            }}
            if skipped == {all} {{
                return Status::Skipped;
            }}
            return to_status({failed} < failures);",
            self.count(node, "failures", failures, 1, &all.to_string())
        )
    }

    /// Ticks the test, and declares the `branch` that it leads to, or returns.
    fn test(&mut self, node: NodeIndex) -> String {
        let otherwise = match self.program.children(node).count() {
            3 => "if test == Status::Failure {\nbranch = 2;\n} else if test != Status::Success {",
            _ => "if test != Status::Success {",
        };
        format!(
            "let test: Status = {};\nlet mut branch: u32 = 1;\n{otherwise}\nreturn test;\n}}",
            self.tick(node + 1)
        )
    }

    pub(super) fn if_then_else(&mut self, node: NodeIndex) -> String {
        if !self.can_run[node as usize] {
            return format!("{}\n{}", self.test(node), self.take_branch(node));
        }
        let (chosen, test) = (self.fleeting(node, "branch", "u32"), self.test(node));
        format!(
            "if {chosen} == 0 {{\n{test}\n{chosen} = branch;\n}}\nreturn {};",
            self.run(Job::Child, node, &chosen)
        )
    }

    pub(super) fn while_do_else(&mut self, node: NodeIndex) -> String {
        format!("{}\n{}", self.test(node), self.take_branch(node))
    }

    fn take_branch(&mut self, node: NodeIndex) -> String {
        let only = if self.can_run[node as usize] {
            self.run(Job::Only, node, "branch") + ";"
        } else {
            String::new()
        };
        format!("{only}\nreturn {};", self.run(Job::Child, node, "branch"))
    }

    pub(super) fn switch(&mut self, node: NodeIndex, variable: Slot, cases: Span) -> String {
        let (cases, variable) = (self.program.list(cases), self.operand(variable));
        let case = |(place, &case): (usize, &Slot)| {
            format!("if is_match({variable}, {}) {{\nbranch = {place};\n}}", self.operand(case))
        };
        let choice = Vec::from_iter(cases.iter().enumerate().map(case)).join(" else ");
        format!("let mut branch: u32 = {};\n{choice}\n{}", cases.len(), self.take_branch(node))
    }

    pub(super) fn control(&mut self, node: NodeIndex) -> String {
        let children = self.program.children(node).count();
        let (of_one, of_all) =
            (STEPS_OF_ONE_CONTROL + children, STEPS_OF_ALL_CONTROLS + 2 * self.node(0).end);
        let (start, begin) = (self.note_start(node), self.with_board("self.ctx.begin();"));
        let (next, child) = (self.effect(node, Call::Next, "last"), self.run(Job::Child, node, "next.child"));
        format!(
            "{start}
            let mut last: Step = to_step(false, 0, Status::Skipped);
            let mut steps: u32 = 0;
            while steps < {of_one} && self.ctx.control_steps < {of_all} {{
                steps += 1;
                self.ctx.control_steps += 1;
                let mark: u32 = self.ctx.mark();
                {begin}
                let next: Step = {next}
                if next.has_status {{
                    return next.status;
                }}
                if next.child >= {children} {{
                    break;
                }}
                last = to_step(true, next.child, {child});
            }}
            self.blame({});
            return Status::Failure;",
            self.constant(node)
        )
    }
}
