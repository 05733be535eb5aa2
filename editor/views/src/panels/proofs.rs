//! The graph's claims with their verdicts, and what else the proofs have found.

use arbitree_model::Editor;
use arbitree_model::requests::{Action, FolderAction};
use arbitree_proof::{Finding, HOW_TO_GET_Z3, Proof, Verdict};
use eframe::egui::{Button, Label, RichText, Ui};

use super::lists;
use crate::outbox::Outbox;
use crate::theme::palette;
use crate::{icons, widgets};

const MOST_LISTED: usize = 200;

pub(crate) fn proofs(ui: &mut Ui, editor: &Editor, out: &mut Outbox) {
    let state = &editor.proofs;
    ui.horizontal(|ui| {
        widgets::from_right(ui, |ui| {
            let write = Button::new(if state.is_writing_tests { "Writing tests…" } else { "Write tests" });
            let write = ui.add_enabled(!state.is_writing_tests && editor.state.setup.is_some(), write);
            out.push_if(
                write
                    .on_hover_text("Adds situations in which each option wins and each verifier rejects.")
                    .clicked(),
                Action::GenerateTests,
            );
            out.push_if(
                ui.checkbox(&mut state.includes_leaves.clone(), "Claim that no leaf throws").changed(),
                Action::ToggleClaimsOfLeaves,
            );
            let proved = state.proofs.iter().filter(|proof| proof.verdict == Verdict::Proved).count();
            let words = if state.is_running {
                "Proving…".into()
            } else {
                format!("{proved} of {} proved", state.proofs.len())
            };
            widgets::the_rest(ui, |ui| drop(ui.add(Label::new(words).truncate())));
        });
    });
    lists::scrolling(ui, |ui| {
        if state.proofs.is_empty() && !state.is_running {
            let has_errors = editor.state.problems.iter().any(|problem| problem.is_error());
            widgets::empty(
                ui,
                if has_errors {
                    "Mend the graph's errors first."
                } else {
                    "There is nothing to prove yet. Select nothing, and add a rule in the inspector."
                },
            );
        }
        state.proofs.iter().take(MOST_LISTED).for_each(|proof| claim(ui, proof, out));
        if state.lacks_solver
            && state.proofs.iter().any(|proof| proof.verdict != Verdict::Proved || !proof.assumes.is_empty())
        {
            widgets::remark(
                ui,
                icons::ICON_INFO,
                palette(ui).weak,
                &format!("These go by the structure alone; {HOW_TO_GET_Z3}."),
            );
        }
        state.findings.iter().for_each(|found| finding(ui, found, out));
    });
}

pub(super) fn glyph(ui: &Ui, verdict: Verdict) -> RichText {
    let (icon, color) = match verdict {
        Verdict::Proved => (icons::ICON_CHECK, palette(ui).control),
        Verdict::Unknown => (icons::ICON_HELP, palette(ui).weak),
        Verdict::Possible => (icons::ICON_WARNING, palette(ui).fallback),
        Verdict::Vacuous => (icons::ICON_BLOCK, palette(ui).rejected),
        Verdict::Broken => (icons::ICON_CLOSE, palette(ui).rejected),
    };
    icon.rich_text().color(color)
}

fn claim(ui: &mut Ui, proof: &Proof, out: &mut Outbox) {
    ui.horizontal_wrapped(|ui| {
        ui.label(glyph(ui, proof.verdict));
        ui.label(format!("{}: {}", proof.claim, proof.verdict.name()));
        if proof.counterexample.is_some() {
            out.push_if(ui.link("Open the run").clicked(), Action::OpenCounterexample(proof.claim.clone()));
            out.push_if(
                ui.link("Save as a test").clicked(),
                FolderAction::SaveCounterexample(proof.claim.clone()),
            );
        } else if proof.verdict == Verdict::Proved {
            ui.weak(&proof.reason);
        }
    });
    let reason = (proof.verdict != Verdict::Proved).then(|| proof.reason.clone());
    let assumes = (!proof.assumes.is_empty()).then(|| format!("assumes: {}", proof.assumes.join("; ")));
    ui.indent(&proof.claim, |ui| {
        for line in reason.into_iter().chain(assumes) {
            ui.add(Label::new(RichText::new(widgets::plain(&line)).weak()).wrap().selectable(true));
        }
    });
}

fn finding(ui: &mut Ui, finding: &Finding, out: &mut Outbox) {
    widgets::section(ui, finding.kind.title());
    ui.horizontal_wrapped(|ui| {
        for key in finding.nodes.iter().take(MOST_LISTED) {
            out.push_if(ui.link(key).clicked(), Action::RevealInstance(key.as_str().into()));
        }
    });
    ui.add(Label::new(RichText::new(widgets::plain(&finding.reason)).weak()).wrap());
}
