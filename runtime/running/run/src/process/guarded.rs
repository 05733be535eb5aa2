//! A process that ends, with all that it has started, when it is dropped or when Arbitree is killed.

use std::io;
use std::process::{Child, Command, ExitStatus};

/// How a process is doing.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum State {
    Running,
    /// The system has stopped it, as it does to a process in the background that reads the terminal.
    #[cfg_attr(not(unix), allow(dead_code))]
    Stopped,
    Succeeded,
    Failed,
}

pub struct Guarded {
    pub process: Child,
    /// A shell that does the killing once its input closes, which it also does if Arbitree is killed.
    guard: Option<Child>,
}

impl Guarded {
    /// Ends it, and returns how it has ended. `None` if it runs on, as a process of another user does.
    pub fn kill(&mut self) -> Option<ExitStatus> {
        // The guard goes first: it finds the other processes through this one. Waiting closes its input.
        if let Some(mut guard) = self.guard.take() {
            let _ = guard.wait();
        }
        match self.process.kill() {
            Ok(()) => self.process.wait().ok(),
            Err(_) => self.process.try_wait().ok().flatten(),
        }
    }
}

impl Drop for Guarded {
    fn drop(&mut self) {
        self.kill();
    }
}

/// The guard reads the id of the process, which is also that of its group. If `$2` is set, it also looks in /proc
/// for processes that have left the group: descendants, and those whose environment has the mark `$1`. It stops
/// them all before it kills any, so that none can start another unseen.
///
/// Arbitree may be killed before it has sent the id. The guard then lets the process finish starting, and finds
/// it by the mark.
#[cfg(unix)]
const GUARD: &str = r#"
trap '' HUP INT QUIT TERM TSTP TTIN TTOU
search=$2
read -r root || { search=yes; sleep 1; }
read -r _
all=' '
hold() {
    case $all in *" $1 "*) return ;; esac
    all="$all$1 "
    kill -STOP "$1"
    for list in /proc/"$1"/task/*/children; do
        children=
        read -r children <"$list"
        for child in $children; do hold "$child"; done
    done
}
before=
while [ -n "$search" ] && [ "$before" != "$all" ]; do
    [ -z "$root" ] || hold "$root"
    before=$all
    for file in $(grep -lsF "$1" /proc/[0-9]*/environ); do
        file=${file#/proc/}
        hold "${file%/environ}"
    done
done
kill -s KILL -- ${root:+"-$root"} $all
"#;

#[cfg(unix)]
impl Guarded {
    /// For a program that starts no others.
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        Self::spawn_guarded(command, false)
    }

    /// For a program that may start others, also in sessions of their own.
    pub fn spawn_with_descendants(command: &mut Command) -> io::Result<Self> {
        Self::spawn_guarded(command, true)
    }

    /// Starts a guard for `command`, and marks the command's environment for it.
    fn start_guard(command: &mut Command, has_descendants: bool) -> io::Result<Child> {
        use std::hash::BuildHasher;
        use std::os::unix::process::CommandExt;
        use std::process::Stdio;
        // The mark is in the name, so that a process under two guards has both.
        let mark =
            format!("ARBITREE_CHILD_{:016x}", std::hash::RandomState::new().hash_one(std::process::id()));
        command.env(&mark, "1").process_group(0);
        let mut guard = Command::new("/bin/sh");
        guard.args(["-c", GUARD, "arbitree-guard", &mark, if has_descendants { "yes" } else { "" }]);
        guard.process_group(0).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()
    }

    fn spawn_guarded(command: &mut Command, has_descendants: bool) -> io::Result<Self> {
        use std::io::Write;
        let mut guard = Self::start_guard(command, has_descendants)?;
        let process = command.spawn().inspect_err(|_| drop(guard.kill().and_then(|()| guard.wait())))?;
        let told = guard.stdin.as_mut().map_or(Ok(()), |input| writeln!(input, "{}", process.id()));
        let guarded = Self { process, guard: Some(guard) };
        told.map(|()| guarded)
    }

    /// A process that has ended is not reaped here, so that no other gets the id which the guard holds.
    pub(super) fn state(&mut self) -> State {
        use rustix::process::{Pid, WaitId, WaitIdOptions as Options, waitid};
        let options = Options::EXITED | Options::STOPPED | Options::NOHANG | Options::NOWAIT;
        match waitid(WaitId::Pid(Pid::from_child(&self.process)), options) {
            Ok(None) => State::Running,
            Ok(Some(status)) if status.stopped() => State::Stopped,
            Ok(Some(status)) if status.exit_status() == Some(0) => State::Succeeded,
            _ => State::Failed,
        }
    }
}

#[cfg(not(unix))]
impl Guarded {
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        Ok(Self { process: command.spawn()?, guard: None })
    }

    pub fn spawn_with_descendants(command: &mut Command) -> io::Result<Self> {
        Self::spawn(command)
    }

    pub(super) fn state(&mut self) -> State {
        match self.process.try_wait() {
            Ok(None) => State::Running,
            Ok(Some(status)) if status.success() => State::Succeeded,
            _ => State::Failed,
        }
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::os::unix::process::ExitStatusExt;

    use super::*;

    #[test]
    fn a_guard_that_never_got_the_id_still_ends_the_process() {
        let mut command = Command::new("sleep");
        let mut guard = Guarded::start_guard(command.arg("60"), false).unwrap();
        let mut process = command.spawn().unwrap();
        guard.wait().unwrap();
        assert_eq!(process.wait().unwrap().signal(), Some(9));
    }
}
