//! What is known of the files of XML that is open as a document.

use std::collections::BTreeSet;

use arbitree_formats::xml::{Contents, Digests, Lookup};
use arbitree_graph::Problem;
use arbitree_graph::saving::{Replaces, digest};
use serde::{Deserialize, Serialize};

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct XmlFiles {
    pub lookup: Lookup,
    /// Of each file as it was last read or written.
    pub digests: Digests,
    /// Of what a save would have written then. A file has been edited here if that is now something else.
    pub unedited: Digests,
    /// Of files that have changed on disk and have no edits here. They are loaded once the edits are saved.
    pub postponed: Digests,
    /// Versions that a change on disk has replaced, and that Undo can bring back.
    pub outdated: BTreeSet<(String, Option<u64>)>,
    /// Those of reading the files.
    #[serde(skip)]
    pub warnings: Vec<Problem>,
}

pub fn digests_of(contents: &Contents) -> Digests {
    contents.iter().map(|(file, content)| (file.clone(), content.as_deref().map(digest))).collect()
}

impl XmlFiles {
    pub fn is_edited(&self, file: &str, content: Option<&[u8]>) -> bool {
        self.unedited.get(file) != Some(&content.map(digest))
    }

    /// What the file must hold for `content` to replace it unasked.
    pub fn replaced_by(&self, file: &str, content: Option<&[u8]>) -> Replaces {
        if self.outdated.contains(&(file.into(), content.map(digest))) {
            return Replaces::output(
                "has changed on disk, and Undo has brought its older version back",
                |_| false,
            );
        }
        self.digests.get(file).copied().flatten().map_or(Replaces::Nothing, Replaces::Digest)
    }

    /// The files now hold these contents.
    pub fn note_written(&mut self, written: Digests) {
        self.outdated.retain(|(file, old)| written.get(file) != Some(old));
        self.unedited.extend(written.clone());
        self.digests.extend(written);
    }

    /// The user has seen that these files have `changed` on disk, and prefers the versions that are `edited` here.
    pub fn keep_edits(&mut self, changed: Digests, edited: &[String]) {
        // The question did not name the files that were postponed before, so its answer does not cover them.
        let (replaced, postponed): (Digests, _) = changed
            .into_iter()
            .partition(|(file, now)| edited.contains(file) && self.postponed.get(file) != Some(now));
        // Undoing the edits gives a version that nobody has chosen over the one on disk.
        self.outdated
            .extend(replaced.keys().filter_map(|file| Some((file.clone(), *self.unedited.get(file)?))));
        self.postponed = postponed;
        self.note_written(replaced);
    }

    /// The files have been read again, and were as in `before` until then.
    pub fn note_reloaded(&mut self, before: Self) {
        self.outdated.extend(before.outdated.into_iter().chain(before.unedited));
        self.outdated.retain(|(file, old)| self.unedited.get(file) != Some(old));
    }
}
