//! `arbitree attach`

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Instant;

use arbitree_agent::path_of_control;
use arbitree_debugger::{Background, Source, SourceEvent};
use arbitree_device::{DEFAULT_BAUD, Port};
use arbitree_monitor::{Recorder, Robot, RobotAddress, SCHEME};
use arbitree_run::Registry;
use serde_json::json;

use super::{Answer, CommandResult, Failure, load, say, write_json_line};
use crate::attachment::Attachment;

/// Watch a graph that runs in another program or on a device, or a tree in BehaviorTree.CPP
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  arbitree attach 127.0.0.1:7878\n  arbitree attach /dev/ttyUSB0 --graph robot.json\n  arbitree attach btcpp://robot:1667 --record today.btlog"
)]
pub(super) struct Arguments {
    /// HOST:PORT or btcpp://HOST:PORT; with --graph also a serial port, or a file with a device's stream
    pub(super) address: String,
    /// The program's token, if it has one
    #[arg(long, env = "ARBITREE_TOKEN", hide_env_values = true)]
    pub(super) token: Option<String>,
    /// The graph that the device's firmware was exported from, with --scripts; or XML whose layout to use
    #[arg(long, value_name = "FILE")]
    pub(super) graph: Option<PathBuf>,
    /// The speed of a serial port
    #[arg(long, value_name = "N", default_value_t = DEFAULT_BAUD, requires = "graph")]
    baud: u32,
    /// Print a line of JSON for each tick of the device, or for each transition of BehaviorTree.CPP
    #[arg(long)]
    pub(super) no_window: bool,
    /// Write BehaviorTree.CPP's transitions to this .btlog as they come
    #[arg(long, value_name = "OUT")]
    record: Option<PathBuf>,
    /// Let --record replace a file that is no log
    #[arg(long, requires = "record")]
    force: bool,
}

impl Arguments {
    /// `None` for a program that serves its trace.
    pub(super) fn attachment(&self) -> Result<Option<Attachment>, String> {
        if self.address.starts_with(SCHEME) {
            let record = self.record.clone().map(|path| (path, self.force));
            return Ok(Some(Attachment::Robot(self.address.parse()?, record)));
        }
        match (Port::parse(&self.address, self.baud), &self.graph) {
            _ if self.record.is_some() => Err(format!("--record needs an address that starts with {SCHEME}")),
            (port, Some(_)) => port.map(Attachment::Device).map(Some),
            (Ok(Port::Tcp(_)), None) => Ok(None),
            (Ok(_), None) => Err("a device's stream needs its graph: add --graph FILE".into()),
            (Err(_), None) => Err(format!(
                "`{}` is no address: write it as HOST:PORT, such as 127.0.0.1:7878",
                self.address
            )),
        }
    }
}

/// Goes on until it is interrupted, as a publisher may come back at any time.
pub(super) fn print_transitions(
    address: RobotAddress,
    record: Option<(PathBuf, bool)>,
    out: &mut impl Write,
) -> CommandResult {
    let recorder = record.map(|(path, force)| Recorder::new(path, force)).transpose()?;
    let mut robot = Robot::attach(address.clone(), None, recorder).map_err(Failure::of)?;
    let (mut next, mut trouble, mut overflows) = (0, robot.trouble().map(String::from), 0);
    loop {
        if let Background::PollAt(time) = robot.work() {
            out.flush()?;
            std::thread::sleep(time.saturating_duration_since(Instant::now()));
        }
        if robot.trouble() != trouble.as_deref() {
            trouble = robot.trouble().map(String::from);
            say(trouble
                .as_ref()
                .map_or(format!("attached to {address}"), |trouble| format!("waiting: {trouble}")));
        }
        if std::mem::replace(&mut overflows, robot.overflows()) != robot.overflows() {
            say(format_args!("warning: gap {overflows}: the publisher may have dropped transitions"));
        }
        for event in robot.take_events() {
            match event {
                SourceEvent::Failed(cause) => return Err(cause.into()),
                SourceEvent::Notice(text) => say(text),
                _ => {}
            }
        }
        robot.transitions(&mut next).try_for_each(|transition| write_json_line(out, &transition))?;
    }
}

pub(super) fn print_ticks(
    port: Port,
    graph: &Path,
    registry: &Registry,
    out: &mut impl Write,
) -> CommandResult {
    let mut device = crate::device::attach(port, &load::project(graph)?, registry)?;
    let (mut printed, mut trouble) = (0, device.trouble().map(String::from));
    while !device.has_ended() {
        if let Background::PollAt(time) = device.work() {
            out.flush()?;
            std::thread::sleep(time.saturating_duration_since(Instant::now()));
        }
        if let Some(refusal) = &device.findings().refusal {
            return Err(refusal.clone().into());
        }
        if device.trouble() != trouble.as_deref() && !device.has_ended() {
            trouble = device.trouble().map(String::from);
            trouble.iter().for_each(|trouble| say(format_args!("waiting: {trouble}")));
        }
        if let Some(frame) = device.latest().filter(|_| device.findings().ticks > printed) {
            let on_path =
                (0..).zip(path_of_control(&frame.compiled, &frame.reports)).filter(|(_, is_on)| *is_on);
            let active = Vec::from_iter(on_path.map(|(node, _)| &**frame.compiled.key(node)));
            write_json_line(
                out,
                &json!({ "tick": frame.tick, "active": active, "commands": frame.commands }),
            )?;
            printed = device.findings().ticks;
        }
    }
    let sentences = device.findings().sentences();
    if printed == 0 {
        return Err(sentences
            .into_iter()
            .next()
            .unwrap_or("the stream holds no frame of a device".into())
            .into());
    }
    sentences.iter().for_each(|sentence| say(format_args!("warning: {sentence}")));
    Ok(Answer::fine_if(sentences.is_empty()))
}
