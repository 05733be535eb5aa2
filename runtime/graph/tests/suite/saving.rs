//! The one way in which files are written.

use arbitree_graph::live_file::{self, Earlier};
use arbitree_graph::saving::{Replaces, Save, SaveError, digest, save};
use arbitree_graph::seal::Seal;
use arbitree_testkit::support::TestFolder;

#[test]
fn a_file_is_replaced_only_if_it_holds_what_is_known() {
    let folder = TestFolder::empty();
    for (old, replaces, is_replaced) in [
        ("", Replaces::Nothing, true),
        ("old", Replaces::Nothing, false),
        ("old\r\n", Replaces::Text("old\n".into()), true),
        ("edited", Replaces::Text("old".into()), false),
        ("old", Replaces::Digest(digest(b"old")), true),
        ("edited", Replaces::Digest(digest(b"old")), false),
        ("edited", Replaces::Nothing.or_anything(true), true),
    ] {
        folder.write("file", old);
        assert_eq!(save(&folder.path("file"), "new", replaces).is_ok(), is_replaced, "{old}");
        assert_eq!(folder.read("file"), if is_replaced { "new" } else { old });
    }
}

#[test]
fn files_are_written_together_or_not_at_all() {
    let folder = TestFolder::empty();
    ["gone", "theirs", "folder/inside"].into_iter().for_each(|name| folder.write(name, "old"));
    let with = |last: &str| {
        let mut files = Save::default();
        files.write(&folder.path("first"), "new", Replaces::Nothing);
        files.remove(&folder.path("gone"), Replaces::Text("old".into()));
        files.write(&folder.path(last), "new", Replaces::Nothing);
        files
    };
    assert!(matches!(with("theirs").commit(), Err(SaveError::Conflicts(all)) if all.len() == 1));
    assert!(
        matches!(with("folder").commit(), Err(SaveError::Unwritable { written, .. }) if written.is_empty())
    );
    assert_eq!(folder.path("").read_dir().unwrap().count(), 3);
    with("theirs").agreed(|path| path.ends_with("theirs")).commit().unwrap();
    assert!(folder.read("first") == "new" && folder.read("theirs") == "new" && !folder.path("gone").exists());
}

#[cfg(unix)]
#[test]
fn a_link_stays_a_link() {
    let folder = TestFolder::empty();
    std::os::unix::fs::symlink("real/file", folder.path("link")).unwrap();
    for text in ["first", "second"] {
        save(&folder.path("link"), text, Replaces::Anything).unwrap();
        assert!(folder.path("link").is_symlink() && folder.read("real/file") == text);
    }
}

#[test]
fn a_seal_breaks_with_any_edit_and_is_renewed_in_place() {
    let seal = Seal::of_markup("SVG");
    let sealed = seal.on("<a b=\"c d\"/>");
    assert!(seal.is_intact(&sealed) && !Seal::of_markup("XML").is_intact(&sealed));
    for edited in [sealed.replace("c d", "cd"), sealed.clone() + "<more/>\n"] {
        assert!(!seal.is_intact(&edited));
    }
    assert_eq!(seal.on(&sealed.replace("c d", "e")), seal.on("<a b=\"e\"/>"));
}

#[test]
fn a_live_file_has_one_writer_and_may_keep_the_earlier_ones() {
    let folder = TestFolder::empty();
    let create = |earlier| live_file::create(&folder.path("a.rec"), &Replaces::Anything, earlier);
    for text in ["first", "second", "third"] {
        let (mut file, _) = create(Earlier::Kept).unwrap();
        std::io::Write::write_all(&mut file, text.as_bytes()).unwrap();
        assert!(create(Earlier::Replaced).unwrap_err().to_string().contains("another program is recording"));
    }
    assert_eq!(["a.1.rec", "a.2.rec", "a.rec"].map(|name| folder.read(name)), ["first", "second", "third"]);
}
