//! Running the graph many times, and opening any of those runs.

mod plot;
mod tuning;

use arbitree_model::Editor;
use arbitree_model::requests::{Effect, FileAction};
use arbitree_model::state::{SweepForm, SweepProgress};
use arbitree_run::RunInputs;
use arbitree_sweep::{Group, Row};
use eframe::egui::{self, ComboBox, Grid, Label, ProgressBar, RichText, TextEdit, Ui};

use crate::outbox::Outbox;
use crate::panels::lists;
use crate::theme::palette;
use crate::{icons, widgets};

const MOST_GROUPS: usize = 500;

#[derive(Default)]
pub(crate) struct SweepView {
    form: SweepForm,

    group: usize,
    /// The metric on the plot; without one, the ticks.
    plotted: Option<String>,
    tuning: tuning::TuningView,
}

impl SweepView {
    pub(crate) fn ui(&mut self, ui: &mut Ui, editor: &Editor, out: &mut Outbox) {
        self.form_ui(ui, editor, out);
        ui.separator();
        let Self { group, plotted, tuning, .. } = self;
        match &editor.sweep.progress {
            Some(Ok(progress)) if !progress.report.groups.is_empty() => lists::scrolling(ui, |ui| {
                tuning.ui(ui, progress, group, editor, out);
                results(ui, progress, group, plotted, out);
            }),
            Some(Err(cause)) => widgets::remark(ui, icons::ICON_ERROR, palette(ui).rejected, cause),
            _ => widgets::empty(
                ui,
                "One run proves little. Run the graph over many seeds, then click a bad one to debug it.",
            ),
        }
    }

    fn form_ui(&mut self, ui: &mut Ui, editor: &Editor, out: &mut Outbox) {
        let field = |ui: &mut Ui, name: &str, text: &mut String, hint: &str, width: f32| {
            ui.weak(name);
            ui.add(
                TextEdit::singleline(text)
                    .hint_text(hint.to_owned())
                    .margin(egui::vec2(4.0, 3.0))
                    .desired_width(width),
            )
            .accessible_name(name);
        };
        ui.horizontal(|ui| {
            field(ui, "Seeds", &mut self.form.seeds, "0..100", 72.0);
            field(ui, "Ticks at most", &mut self.form.ticks, "", 56.0);
            widgets::from_right(ui, |ui| self.start_or_cancel(ui, editor, out));
        });
        ui.horizontal(|ui| {
            let form = &mut self.form;
            ui.checkbox(&mut form.faults, "Break each leaf").on_hover_text("Each leaf in turn, in each way.");
            ui.checkbox(&mut form.observation_faults, "Break each observation")
                .on_hover_text("Each field in turn is stale, stuck, noisy, missing and NaN.");
            ui.add_enabled_ui(form.faults || form.observation_faults, |ui| {
                ui.checkbox(&mut form.pairs, "In pairs");
                field(ui, "In the ticks", &mut form.during, "10..20", 72.0);
            });
        });
        let width = ((ui.available_width() - 280.0) / 3.0).max(40.0);
        ui.horizontal(|ui| {
            field(ui, "Parameters", &mut self.form.params, "node.name=1,2,4", width);
            field(ui, "Scenarios", &mut self.form.scenarios, "a.map, b.json", width);
            field(ui, "Compare with", &mut self.form.graphs, "other.json", width);
        });
    }

    fn start_or_cancel(&mut self, ui: &mut Ui, editor: &Editor, out: &mut Outbox) {
        let (done, runs) = editor
            .sweep
            .progress
            .iter()
            .flatten()
            .map(|progress| (progress.report.runs as u64, progress.plan.sweep.runs()))
            .next()
            .unwrap_or_default();
        if editor.sweep.is_running {
            out.push_if(widgets::button(ui, icons::ICON_STOP, "Cancel").clicked(), Effect::CancelSweep);
            ui.add(
                ProgressBar::new(done as f32 / runs.max(1) as f32)
                    .text(format!("{done} of {runs} runs"))
                    .corner_radius(4),
            );
        } else if widgets::button(ui, icons::ICON_PLAY_ARROW, "Run sweep").clicked() {
            self.group = 0;
            self.tuning.forget();
            out.push(Effect::StartSweep(self.form.clone()));
        } else if runs > 0 {
            ui.weak(if done < runs {
                format!("Cancelled after {done} of {runs} runs")
            } else {
                format!("{} done", arbitree_graph::display::counted(runs as usize, "run"))
            });
        }
    }
}

fn results(
    ui: &mut Ui,
    progress: &SweepProgress,
    chosen: &mut usize,
    plotted: &mut Option<String>,
    out: &mut Outbox,
) {
    let (report, height) = (&progress.report, (ui.available_height() * 0.5).clamp(130.0, 320.0));
    if report.groups.len() > 1 {
        egui::ScrollArea::vertical()
            .id_salt("groups")
            .max_height(140.0)
            .auto_shrink([false, true])
            .show(ui, |ui| groups(ui, &report.groups, chosen));
    }
    let (group, rows) = (&report.groups[*chosen], progress.results.rows(*chosen));
    plotted.take_if(|name| !group.metrics.contains_key(name));
    ui.horizontal(|ui| {
        ui.label(
            RichText::new(format!("Success in {} of {} runs", group.success_in_words(), group.runs))
                .size(15.0),
        );
        widgets::from_right(ui, |ui| {
            ui.name_inputs("Plotted", |ui| {
                ComboBox::from_id_salt("plotted")
                    .selected_text(plotted.as_deref().unwrap_or("ticks"))
                    .show_ui(ui, |ui| {
                        for name in std::iter::once(None).chain(group.metrics.keys().map(Some)) {
                            ui.selectable_value(plotted, name.cloned(), name.map_or("ticks", |name| name));
                        }
                    });
            });
            ui.weak("Plot");
        });
    });
    let difficulty = report
        .difficulty
        .iter()
        .find(|found| found.graph == group.label.graph && group.label.fault.is_none());
    let is_sibling = |other: &&Group| other.label.graph == group.label.graph && other.label.fault.is_none();
    let earlier: usize = report.groups[..*chosen].iter().filter(is_sibling).map(|other| other.runs).sum();
    let mark = |(index, row): (usize, &'_ Row)| {
        let y = plotted.as_deref().map_or(Some(row.ticks as f64), |name| row.metrics.get(name).copied())?;
        Some([difficulty.map_or(row.seed as f64, |found| found.scores[earlier + index]), y])
    };
    let marks = rows.iter().enumerate().filter_map(|each| Some((mark(each)?, each.1))).collect();
    if let Some(row) = plot::ui(ui, height, if difficulty.is_some() { "difficulty" } else { "seed" }, marks)
        && let Some(variant) =
            progress.plan.sweep.variants.iter().find(|variant| variant.label == group.label)
    {
        let inputs = RunInputs::new(variant.setup.clone(), row.seed, variant.label.faults());
        out.push(FileAction::OpenRun(Box::new(inputs), row.trouble_at.unwrap_or(row.ticks)));
    }
    table(ui, "metrics", group.distributions(report.timing.decision_micros[*chosen]));
    for (heading, text) in group.findings() {
        ui.horizontal_top(|ui| {
            widgets::label_column(ui, |ui| drop(ui.weak(heading)));
            ui.add(Label::new(text).wrap().selectable(true));
        });
    }
    if let Some(difficulty) = difficulty {
        widgets::section(ui, "By difficulty");
        table(ui, "difficulty", difficulty.table());
    }
}

fn groups(ui: &mut Ui, groups: &[Group], chosen: &mut usize) {
    let mut order = Vec::from_iter(groups.iter().enumerate());
    order.sort_by_key(|(_, group)| (group.label.fault.is_some(), !group.weakness));
    ui.spacing_mut().item_spacing.y = 0.0;
    for (index, group) in order.into_iter().take(MOST_GROUPS) {
        let (icon, color) = match group.label.fault {
            _ if group.weakness => (icons::ICON_ERROR, palette(ui).rejected),
            Some(_) => (icons::ICON_BUG_REPORT, palette(ui).weak),
            None => (icons::ICON_ACCOUNT_TREE, palette(ui).text),
        };
        let mut remarks = group.harm();
        let silent = Some(group.ticks_without_command).filter(|ticks| group.weakness && *ticks > 0);
        remarks.extend(silent.map(|ticks| format!("{ticks} ticks without a command")));
        remarks.push(format!("success {}", group.success_in_words()));
        let aside = match group.weakness {
            true => format!("weakness: {}", remarks.join(", ")),
            false if group.not_exercised => "not exercised".into(),
            false => remarks.join(", "),
        };
        if widgets::list_item(
            ui,
            index == *chosen,
            icon.rich_text().color(color),
            &group.label.to_string(),
            &aside,
        )
        .clicked()
        {
            *chosen = index;
        }
    }
}

fn table(ui: &mut Ui, name: &str, rows: Vec<Vec<String>>) {
    Grid::new(name).min_col_width(64.0).min_row_height(17.0).striped(true).show(ui, |ui| {
        for (index, row) in rows.into_iter().take(40).enumerate() {
            for (column, cell) in row.into_iter().enumerate() {
                ui.label(if index == 0 || column == 0 {
                    RichText::new(cell).weak()
                } else {
                    RichText::new(cell)
                });
            }
            ui.end_row();
        }
    });
    ui.add_space(6.0);
}
