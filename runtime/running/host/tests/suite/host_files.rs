//! A host's recording, and its graph's files as they are deployed.

use arbitree_host::HostOptions;
use arbitree_host::recording::HostRecording;
use arbitree_testkit::hosts::{folder, host, tick, try_host};
use arbitree_testkit::support::{TestFolder, eventually};

#[test]
fn a_host_keeps_the_recording_of_its_last_run_and_shares_it_with_no_other() {
    let folder = folder();
    let open = || try_host(&folder.path("g.json"), HostOptions::default().record(folder.path("r.rec")));
    for ticks in [3, 0, 5] {
        let mut opened = open().unwrap();
        (0..ticks).for_each(|n| drop(tick(&mut opened, n)));
        assert!(open().err().unwrap().contains("another program is recording to it"));
    }
    let registry = arbitree_testkit::support::usual_registry().native(
        "rest",
        arbitree_graph::Kind::Behavior,
        "",
        arbitree_agent::leaf::behavior(|_| Ok((-2).into())),
    );
    let replayed = |name| HostRecording::at(&folder.path(name)).unwrap().replay(&registry, None).unwrap();
    assert_eq!(["r.1.rec", "r.rec"].map(replayed), [(3, None, false), (5, None, false)]);
    assert!(!folder.path("r.2.rec").exists());
}

#[cfg(unix)]
#[test]
fn a_recording_that_has_stopped_is_not_forgotten_at_a_reload() {
    let folder = folder();
    arbitree_testkit::export::succeed(&folder, "mkfifo r.rec");
    let path = folder.path("r.rec");
    let reader = std::thread::spawn(move || std::fs::File::open(path).unwrap());
    let mut host = host(&folder, HostOptions::default().record(folder.path("r.rec")));
    drop(reader.join().unwrap());
    eventually("it stops", || (tick(&mut host, 0), host.trouble().is_some()).1);
    host.reload();
    assert!(host.trouble().unwrap().starts_with("the recording has stopped"));
}

/// A folder `name/graph` whose graph commands `command`.
fn release(root: &TestFolder, name: &str, command: i64) {
    root.write(&format!("{name}/graph/g.json"), folder().read("g.json"));
    root.write(&format!("{name}/graph/echo.rhai"), format!("fn command(ctx) {{ {command} }}"));
}

#[cfg(unix)]
#[test]
fn reloading_follows_a_swapped_link_and_a_folder_that_was_away() {
    let root = TestFolder::empty();
    let rename = |from: &str, to: &str| std::fs::rename(root.path(from), root.path(to)).unwrap();
    let link_to = |name: &str| {
        std::os::unix::fs::symlink(name, root.path("next")).unwrap();
        rename("next", "current");
    };
    [("one", 2), ("two", 4), ("three", 8)]
        .into_iter()
        .for_each(|(name, command)| release(&root, name, command));
    link_to("one");
    let mut host = try_host(&root.path("current/graph/g.json"), HostOptions::default().reloading()).unwrap();
    link_to("two");
    eventually("the link is followed", || tick(&mut host, 0) == [4]);
    rename("two", "away");
    eventually("the folder is missed", || tick(&mut host, 0) == [4] && host.trouble().is_some());
    rename("three", "two");
    eventually("the new one is read", || tick(&mut host, 0) == [8] && host.trouble().is_none());
    release(&root, "two", 10);
    eventually("the new one is watched", || tick(&mut host, 0) == [10]);
}

#[test]
fn files_are_reloaded_only_on_request_and_then_whole_or_not_at_all() {
    let folder = folder();
    let mut host = host(&folder, HostOptions::default());
    folder.write("echo.rhai", "fn command(ctx) { 100 }");
    std::thread::sleep(std::time::Duration::from_millis(500));
    assert_eq!(tick(&mut host, 2), [2]);
    std::thread::sleep(std::time::Duration::from_millis(300));
    assert_eq!(tick(&mut host, 2), [2]);
    let good = folder.read("g.json");
    for (from, to, cause) in [
        ("command % 2", "command %", "g.json"),
        ("\"native\":\"rest\"", "\"native\":\"rest\",\"colour\":1", "colour"),
        ("command % 2", "ctx.time % 2.0", "`dt`"),
    ] {
        folder.write("g.json", good.replace(from, to));
        host.reload();
        assert!(tick(&mut host, 2) == [2] && host.trouble().unwrap().contains(cause), "{:?}", host.trouble());
    }
    folder.write("g.json", good);
    host.reload();
    assert_eq!((tick(&mut host, 2), host.trouble()), (vec![100], None));
}
