//! A run that the reader can step through.

use std::sync::Arc;

use arbitree_agent::path_of_control;
use arbitree_debugger::{Frame, History, Ticks};
use arbitree_graph::display::{counted, glance};
use arbitree_picture::Film;
use arbitree_run::{RunInputs, Setup};
use maud::{Markup, PreEscaped, html};
use serde_json::{Value as Json, json};

use super::visible;

const MOST_TICKS: usize = 1_000;

#[derive(Clone, Copy, clap::Args)]
#[command(next_help_heading = "The run to step through")]
pub(crate) struct ShownRun {
    /// Its seed [default: the first of --seeds]
    #[arg(long, value_name = "N")]
    pub(crate) show_seed: Option<u64>,
    /// The first of the 1,000 ticks that are shown
    #[arg(long, value_name = "TICK", default_value_t = 0)]
    show_from: u64,
    /// The agent whose decisions are shown
    #[arg(long, value_name = "N", default_value_t = 0)]
    show_agent: usize,
}

fn in_words(frame: &Frame, changes: &[[usize; 2]]) -> Json {
    let path = path_of_control(&frame.compiled, &frame.reports).into_iter().zip(&frame.compiled.instances);
    let control = Vec::from_iter(path.filter(|it| it.0).map(|it| &*it.1.id)).join(" › ");
    let commands =
        Vec::from_iter(frame.commands.iter().take(8).map(|command| glance(command, 200))).join(", ");
    let keys = Vec::from_iter(
        frame.board.iter().take(24).map(|it| format!("{} = {}", it.key, glance(&it.value, 60))),
    );
    json!({
        "tick": frame.tick,
        "control": visible(&control),
        "commands": visible(&commands),
        "observation": visible(&glance(&frame.observation, 600)),
        "keys": visible(&keys.join(", ")),
        "changes": changes,
    })
}

impl ShownRun {
    /// `last` is the tick at which the report's runs stop.
    pub(crate) fn to_html(self, setup: &Arc<Setup>, first_seed: u64, last: u64) -> Result<Markup, String> {
        let (seed, project) = (self.show_seed.unwrap_or(first_seed), setup.shared_project());
        let mut history = History::new(RunInputs::new(setup.clone(), seed, Vec::new()), self.show_agent)
            .map_err(|error| format!("the run to step through cannot start: {error}"))?;
        while history.tick() < self.show_from && history.forward() {}
        let (mut film, mut ticks) = (Film::new(&project.document), Vec::new());
        while ticks.len() < MOST_TICKS
            && !history.has_ended()
            && history.tick() < last.max(self.show_from + 1)
        {
            let frame = history.frame();
            if frame.agent != self.show_agent {
                return Err(format!("--show-agent: the run has no agent {}", self.show_agent));
            }
            let Some(changes) = film.add(&frame.compiled, &frame.reports) else { break };
            ticks.push(in_words(&frame, &changes));
            if !history.forward() {
                break;
            }
        }
        let length = counted(history.tick() as usize, "tick");
        match ticks.len() {
            0 if self.show_from > 0 => return Err(format!("--show-from: the run ends after {length}")),
            0 => return Ok(html! { p { "The run has no tick to show." } }),
            _ => {}
        }
        let (from, count) = (self.show_from, ticks.len());
        let fields = [
            ("control", "in control"),
            ("commands", "commands"),
            ("observation", "observation"),
            ("keys", "blackboard"),
        ];
        Ok(html! {
            p { (format!("Agent {} on seed {seed}, without a fault, from tick {from} to {}. Point at a card for its words in full.", self.show_agent, from + count as u64 - 1)) }
            div.run data-ticks=(Json::from(ticks)) {
                div.transport {
                    button data-step="-1" data-handover { "Previous handover" }
                    button data-step="-1" { "Previous tick" }
                    button data-step="1" { "Next tick" }
                    button data-step="1" data-handover { "Next handover" }
                    input type="range" aria-label="Tick" min="0" max=(count - 1) value="0";
                    span { "Tick " span data-field="tick" { (from) } }
                }
                // The picture has escaped its own texts.
                (PreEscaped(film.into_svg()))
                table { @for (field, name) in fields { tr { th { (name) } td data-field=(field) {} } } }
            }
            script { (PreEscaped(include_str!("stepping.js"))) }
        })
    }
}
