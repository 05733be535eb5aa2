//! Databases that a logger is writing, or was when it was killed.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use arbitree_monitor::Log;
use arbitree_testkit::publisher::capture;
use arbitree_testkit::support::TestFolder;
use rusqlite::Connection;

const TREE: &str = r#"<root BTCPP_format="4"><BehaviorTree ID="Main" _fullpath=""><Go name="Go" _uid="1"/></BehaviorTree></root>"#;

/// As the library's logger, it does not wait for a lock.
fn logger(folder: &TestFolder, journal_mode: &str) -> Connection {
    let database = Connection::open(folder.path("a b#%20.db3")).unwrap();
    database.busy_timeout(std::time::Duration::ZERO).unwrap();
    database
        .execute_batch(&format!(
            "PRAGMA journal_mode = {journal_mode}; PRAGMA synchronous = OFF;
            CREATE TABLE Transitions (timestamp INTEGER PRIMARY KEY NOT NULL, session_id, node_uid, state);
            CREATE TABLE Definitions (session_id INTEGER PRIMARY KEY, date, xml_tree);
            INSERT INTO Definitions VALUES (1, 'today', '{TREE}');
            WITH RECURSIVE times(time) AS (SELECT 0 UNION ALL SELECT time + 1 FROM times LIMIT 50000)
            INSERT INTO Transitions SELECT time, 1, 1, 1 FROM times;"
        ))
        .unwrap();
    database
}

#[test]
fn a_busy_logger_never_meets_a_lock_and_each_reading_is_without_gaps() {
    for journal_mode in ["DELETE", "WAL"] {
        let (folder, is_done) = (TestFolder::empty(), &AtomicBool::new(false));
        let database = logger(&folder, journal_mode);
        let logs = std::thread::scope(|scope| {
            scope.spawn(move || {
                for time in (50_000..).take_while(|_| !is_done.load(Relaxed)) {
                    database.execute("INSERT INTO Transitions VALUES (?, 1, 1, 1)", [time]).unwrap();
                }
            });
            let logs = [(); 6].map(|()| Log::read(&folder.path("a b#%20.db3"), None));
            is_done.store(true, Relaxed);
            logs
        });
        for log in logs.map(Result::unwrap) {
            let times = Vec::from_iter(log.sessions[0].transitions().map(|each| each.micros));
            assert!(
                times.len() >= 50_000 && times.iter().copied().eq(0..times.len() as u64),
                "{journal_mode}"
            );
        }
    }
}

#[test]
fn the_log_of_a_killed_logger_opens_up_to_its_last_whole_transaction_and_stays_as_it_is() {
    let (folder, names) = (TestFolder::empty(), ["hot.db3", "hot.db3-journal"]);
    let bytes = names.map(|name| std::fs::read(capture(name)).unwrap());
    names.iter().zip(&bytes).for_each(|(name, bytes)| folder.write(name, bytes));
    let log = Log::read(&folder.path("hot.db3"), None).unwrap();
    assert_eq!(names.map(|name| std::fs::read(folder.path(name)).unwrap()), bytes);
    let recovered = Connection::open(folder.path("hot.db3")).unwrap();
    let rows: i64 = recovered.query_one("SELECT count(*) FROM Transitions", [], |row| row.get(0)).unwrap();
    assert!(rows > 0 && log.is_cut && log.sessions[0].transitions().count() as i64 == rows);
}
