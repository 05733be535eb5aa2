//! Arbitrators, their options, and verifiers.
//!
//! Asking an option opens a layer of writes to the blackboard. It is still open if the option has passed.

use arbitree_agent::{Call, NodeIndex};
use arbitree_core::{Kind, Policy, Setting};

use super::{Job, Writer};

impl Writer<'_> {
    pub(super) fn applicable(&mut self, node: NodeIndex) -> String {
        let itself = match self.node(node).kind {
            _ if !self.is_live(node) => return "false".into(),
            Kind::Behavior if self.has(node, Call::Applicable) => self.call(node, Call::Applicable, ""),
            Kind::Arbitrator { .. } => self.run(Job::Any, node, ""),
            Kind::Subtree => self.applicable(node + 1),
            _ => "true".into(),
        };
        match self.node(node).option.and_then(|option| option.when).filter(|&when| self.is_live(when)) {
            Some(when) => format!("{} && {itself}", self.call(when, Call::Check, "")),
            None => itself,
        }
    }

    pub(super) fn write_any(&mut self, node: NodeIndex) -> String {
        let options = self.live_children(node).into_iter();
        options
            .map(|(_, option)| format!("if {} {{\nreturn true;\n}}\n", self.applicable(option)))
            .collect::<String>()
            + "return false;"
    }

    pub(super) fn committed(&mut self, node: NodeIndex) -> String {
        match self.node(node).kind {
            _ if !self.is_live(node) => "false".into(),
            Kind::Behavior if self.has(node, Call::Committed) => self.call(node, Call::Committed, ""),
            Kind::Behavior => "false".into(),
            Kind::Arbitrator { .. } => {
                let holder = self.field(node, "holder", "u32");
                format!(
                    "{holder} != 0 && ({} || {})",
                    self.run(Job::Commits, node, &holder),
                    self.run(Job::Any, node, "")
                )
            }
            Kind::Subtree if self.program.arbitrates(node) => self.committed(node + 1),
            _ => self.running(node),
        }
    }

    pub(super) fn weight(&mut self, option: NodeIndex) -> String {
        match self.node(option).option.map_or(Setting::Fixed(1.0), |option| option.weight) {
            Setting::Fixed(weight) => format!("{weight:?}"),
            Setting::Board(slot) => format!("to_weight({})", self.number(option, slot)),
        }
    }

    /// Asks the option `which`, and runs `passed` or `otherwise`.
    fn asking(&mut self, node: NodeIndex, which: &str, passed: &str, otherwise: &str) -> String {
        format!(
            "let outcome: Outcome = {};
            if outcome == Outcome::Passed {{
                {passed}
            }} else {{
                rejected |= outcome == Outcome::Rejected;
                empty |= outcome == Outcome::Empty;
                {otherwise}
            }}",
            self.run(Job::Asks, node, which)
        )
    }

    fn wins(&self, which: &str) -> String {
        format!("winner = {which};\n{}", self.with_board("writes = self.ctx.hide();"))
    }

    pub(super) fn write_decide(&mut self, node: NodeIndex) -> String {
        let Kind::Arbitrator { policy, .. } = self.node(node).kind else { return String::new() };
        let (options, count) = (self.live_children(node), self.program.children(node).count());
        let numbers = |name: &str, counts: fn(arbitree_core::OptionSettings) -> bool| {
            let found = options.iter().filter(|(_, option)| self.node(*option).option.is_some_and(counts));
            Vec::from_iter(found.map(|(place, _)| format!("{name} == {}", place + 1)))
        };
        let steadfast = numbers("incumbent", |option| !option.interruptible).join(" || ");
        let fell_back =
            [vec!["rejected".into()], numbers("winner", |option| option.last_resort)].concat().join(" || ");
        let (holder, commits) =
            (self.field(node, "holder", "u32"), self.run(Job::Commits, node, "incumbent"));
        let (release, release_loser) =
            (self.run(Job::Releases, node, "incumbent"), self.run(Job::Releases, node, "loser"));
        let first = match steadfast.is_empty() {
            true => String::new(),
            false => {
                let dismiss = format!("{release};\ndismissed = incumbent;\nincumbent = 0;");
                format!(
                    "if {steadfast} {{\n{}\n}}",
                    self.asking(node, "incumbent", &self.wins("incumbent"), &dismiss)
                )
            }
        };
        let candidate = format!(
            "which == incumbent || (which != dismissed && {})",
            self.run(Job::Applies, node, "which")
        );
        let choice = match policy {
            Policy::Priority => {
                let ask = self.asking(node, "which", &(self.wins("which") + "\nbreak;"), "");
                format!("for which in 1..={count} {{\nif {candidate} {{\n{ask}\n}}\n}}")
            }
            Policy::Cost => self.cheapest(node, count, &candidate),
            Policy::Random => self.drawn(node, count, &candidate),
        };
        let (writes, reveal) = (
            self.with_board("let mut writes: Layer = self.ctx.now;"),
            self.with_board("self.ctx.reveal(&writes);"),
        );
        format!(
            "let mut incumbent: u32 = {holder};
            if incumbent != 0 && !{commits} {{
                {release};
                incumbent = 0;
            }}
            let mut winner: u32 = 0;
            let mut dismissed: u32 = 0;
            let mut rejected: bool = false;
            let mut empty: bool = false;
            {writes}
            {first}
            if winner == 0 {{
                {choice}
            }}
            {holder} = winner;
            for loser in 1..={count} {{
                if loser != winner {{
                    {release_loser};
                }}
            }}
            if winner != 0 {{
                {reveal}
                if {fell_back} {{
                    {}
                }}
                return Outcome::Passed;
            }}
            if rejected && !empty {{
                return Outcome::Rejected;
            }}
            return Outcome::Empty;",
            self.trace(node, "FallbackTaken")
        )
    }

    fn cheapest(&mut self, node: NodeIndex, count: usize, candidate: &str) -> String {
        let passed = format!(
            "let cost: f64 = {};
            if !is_nan(cost) && (winner == 0 || cost < lowest) {{
                lowest = cost;
                {}
                self.ctx.drop_between(start, mark);
            }} else {{
                rejected |= is_nan(cost);
                self.ctx.drop_since(mark);
                {}
            }}",
            self.run(Job::Costs, node, "which, mark, which == incumbent"),
            self.wins("which"),
            self.with_board("self.ctx.undo();")
        );
        format!(
            "let start: u32 = self.ctx.mark();
            let mut lowest: f64 = 0.0;
            for which in 1..={count} {{
                if {candidate} {{
                    let mark: u32 = self.ctx.mark();
                    {}
                }}
            }}",
            self.asking(node, "which", &passed, "")
        )
    }

    /// The summed cost of an option's commands; NaN after an error.
    pub(super) fn write_costs(&mut self, node: NodeIndex) -> String {
        let mut arms = String::new();
        for (place, option) in self.live_children(node) {
            if let Some(estimator) = self
                .node(option)
                .option
                .and_then(|option| option.estimator)
                .filter(|&found| self.is_live(found))
            {
                arms += &format!(
                    "{} => cost += {},\n",
                    place + 1,
                    self.call(estimator, Call::Cost, "place, active")
                );
            }
        }
        format!(
            "let mut cost: f64 = 0.0;
            let mut place: u32 = mark;
            while (place == mark || place < self.ctx.mark()) && !is_nan(cost) {{
                match which {{
                    {arms}_ => {{}}
                }}
                place += 1;
            }}
            return cost;"
        )
    }

    fn drawn(&mut self, node: NodeIndex, count: usize, candidate: &str) -> String {
        let (weight, name) = (self.run(Job::Weighs, node, "which"), self.constant(node));
        let ask = self.asking(node, "drawn", &(self.wins("drawn") + "\nbreak;"), "");
        format!(
            "let mut waiting: [bool; {count}] = [false; {count}];
            for which in 1..={count} {{
                waiting[to_index(which - 1)] = {candidate};
            }}
            for round in 1..={count} {{
                let mut total: f64 = 0.0;
                let mut drawn: u32 = 0;
                for which in 1..={count} {{
                    if waiting[to_index(which - 1)] {{
                        total += {weight};
                        if drawn == 0 {{
                            drawn = which;
                        }}
                    }}
                }}
                if drawn == 0 {{
                    break;
                }}
                let mut left: f64 = total * self.ctx.draw({name}, Call::Rule, round - 1);
                for which in 1..={count} {{
                    if waiting[to_index(which - 1)] && {weight} > 0.0 {{
                        drawn = which;
                        left -= {weight};
                        if left < 0.0 {{
                            break;
                        }}
                    }}
                }}
                waiting[to_index(drawn - 1)] = false;
                {ask}
            }}"
        )
    }

    pub(super) fn write_ask(&mut self, option: NodeIndex) -> String {
        let (propose, verified) =
            (self.run(Job::Propose, option, ""), self.run(Job::Verified, self.node(option).parent, "mark"));
        let silence = match self.interface.compiled().requires_command(self.node(option).parent) {
            true => format!(
                "if outcome == Outcome::Passed && self.ctx.mark() == mark {{\n{}\noutcome = Outcome::Rejected;\n}}",
                self.trace(option, "Rejected")
            ),
            false => String::new(),
        };
        let objection = match self.is_last_resort(option) {
            true => self.trace(option, "Waived"),
            false => self.trace(option, "Rejected") + "\noutcome = Outcome::Rejected;",
        };
        format!(
            "let mark: u32 = self.ctx.mark();
            {}
            let mut outcome: Outcome = {propose};
            {silence}
            if outcome == Outcome::Passed && !{verified} {{
                {objection}
            }}
            if outcome != Outcome::Passed {{
                self.ctx.drop_since(mark);
                {}
            }}
            return outcome;",
            self.with_board("self.ctx.begin();"),
            self.with_board("self.ctx.undo();")
        )
    }

    fn is_last_resort(&self, node: NodeIndex) -> bool {
        self.node(node).option.is_some_and(|option| option.last_resort)
    }

    /// The calls of a node's verifiers on the command at `place`.
    fn verdicts(&mut self, node: NodeIndex) -> Vec<String> {
        let (Kind::Arbitrator { verifiers, .. } | Kind::Verify { verifiers }) = self.node(node).kind else {
            return Vec::new();
        };
        let live = Vec::from_iter(
            self.program.list(verifiers).iter().copied().filter(|&verifier| self.is_live(verifier)),
        );
        live.into_iter().map(|verifier| self.call(verifier, Call::Verify, "place")).collect()
    }

    pub(super) fn write_verified(&mut self, node: NodeIndex) -> String {
        let verdicts = self.verdicts(node);
        if verdicts.is_empty() {
            return "return true;".into();
        }
        format!(
            "let mut place: u32 = mark;\nwhile place < self.ctx.mark() && {} {{\nplace += 1;\n}}\nreturn place == self.ctx.mark();",
            verdicts.join(" && ")
        )
    }

    pub(super) fn write_propose(&mut self, node: NodeIndex) -> String {
        const OUT_IF_FAILED: &str = "if self.ctx.failed {\nreturn Outcome::Rejected;\n}";
        let control = self.field(node, "control", "bool");
        let mut gain = self.trace(node, "Gained");
        if self.has(node, Call::LoseControl) {
            gain += &format!("\n{} = self.ctx.tick;", self.field(node, "started", "u64"));
        }
        if self.has(node, Call::GainControl) {
            gain += &format!("\n{};\n{OUT_IF_FAILED}", self.call(node, Call::GainControl, ""));
        }
        let proposal = match self.node(node).kind {
            _ if !self.is_live(node) => "return Outcome::Empty;".into(),
            Kind::Behavior => {
                format!("{};\n{OUT_IF_FAILED}\nreturn Outcome::Passed;", self.call(node, Call::Command, ""))
            }
            Kind::Arbitrator { .. } => format!("return {};", self.run(Job::Decide, node, "")),
            Kind::Subtree if self.program.arbitrates(node) => {
                format!("return {};", self.run(Job::Propose, node + 1, ""))
            }
            _ => format!(
                "let mark: u32 = self.ctx.mark();
                let status: Status = {};
                if status == Status::Failure {{
                    return Outcome::Rejected;
                }}
                if status == Status::Running || self.ctx.mark() > mark {{
                    return Outcome::Passed;
                }}
                return Outcome::Empty;",
                self.tick(node)
            ),
        };
        format!("if !{control} {{\n{control} = true;\n{gain}\n}}\n{proposal}")
    }

    pub(super) fn write_release(&mut self, node: NodeIndex) -> String {
        let control = self.field(node, "control", "bool");
        let below = match self.node(node).kind {
            _ if !self.is_live(node) => String::new(),
            Kind::Behavior if self.has(node, Call::LoseControl) => self.run(Job::Part, node, "") + ";",
            Kind::Behavior => String::new(),
            Kind::Arbitrator { .. } => {
                let holder = self.field(node, "holder", "u32");
                format!("{};\n{holder} = 0;", self.run(Job::Releases, node, &holder))
            }
            Kind::Subtree if self.program.arbitrates(node) => self.run(Job::Release, node + 1, "") + ";",
            _ => self.halt(node),
        };
        format!("if {control} {{\n{control} = false;\n{}\n{below}\n}}", self.trace(node, "Lost"))
    }

    pub(super) fn write_part(&mut self, node: NodeIndex) -> String {
        let call = if self.node(node).kind == Kind::Behavior { Call::LoseControl } else { Call::Halt };
        let (mut passes, mut below) =
            (vec![format!("{} != self.ctx.tick", self.field(node, "started", "u64"))], node);
        while let Some(above) = self.program.parent(below) {
            if !self.is_last_resort(below) {
                passes.extend(self.verdicts(above));
            }
            below = above;
        }
        format!(
            "let mark: u32 = self.ctx.mark();
            {}
            {};
            {}
            let mut place: u32 = mark;
            while place < self.ctx.mark() {{
                if {} {{
                    place += 1;
                }} else {{
                    self.ctx.drop_between(place, place + 1);
                }}
            }}
            self.ctx.put_first(mark);",
            self.with_board("self.ctx.begin();"),
            self.call(node, call, ""),
            self.with_board("self.ctx.keep();"),
            passes.join(" && ")
        )
    }

    pub(super) fn arbitrate_in_tree(&mut self, node: NodeIndex) -> String {
        let (propose, running) = (self.run(Job::Propose, node, ""), self.running(node));
        if self.node(node).kind != Kind::Behavior {
            return format!(
                "let outcome: Outcome = {propose};
                if outcome == Outcome::Passed {{
                    return Status::Running;
                }}
                return to_status(outcome == Outcome::Empty && {running});"
            );
        }
        let (control, release) = (self.field(node, "control", "bool"), self.run(Job::Release, node, ""));
        let (committed, applicable) = (self.committed(node), self.applicable(node));
        let [begin, commit, undo] =
            ["self.ctx.begin();", "self.ctx.commit();", "self.ctx.undo();"].map(|code| self.with_board(code));
        format!(
            "if {control} && !{committed} {{
                {release};
            }}
            if !{control} && !{applicable} {{
                return to_status({running});
            }}
            let mark: u32 = self.ctx.mark();
            {begin}
            if {propose} == Outcome::Passed {{
                {commit}
                return Status::Running;
            }}
            self.ctx.drop_since(mark);
            {undo}
            return Status::Failure;"
        )
    }
}
