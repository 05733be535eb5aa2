//! The file of a recording: knowing one, opening it, and making one without harm to another file.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Take};
use std::path::Path;

use arbitree_graph::live_file::{self, Earlier, LiveFile};
use arbitree_graph::saving::{Replaces, SaveError};
use flate2::read::GzDecoder;

use super::error::RecordingError;
use super::format::{Header, VERSION};

const LONGEST_HEADER: u64 = 4_096;
/// A whole gzip file ends with its unpacked size, of which this many bytes may be zero.
const MOST_ZEROS_IN_SIZE: u64 = 3;

/// Whether a file is packed as a recording is. It may be damaged, or hold something else.
pub fn is_gzip(path: &Path) -> bool {
    let mut start = [0; 2];
    path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == [0x1f, 0x8b]
}

/// The header of a recording of any version.
fn header_of(path: &Path) -> Option<Header> {
    serde_json::from_str(&first_line(path).ok()?.0).ok()
}

fn only_a_recording() -> Replaces {
    Replaces::output("would be replaced, and is no recording", |path| header_of(path).is_some())
}

/// Unless told to `force` it, this replaces only the recording of another run: a slip of the shell's completion must
/// not cost a graph or a backup.
pub fn create(path: &Path, force: bool) -> Result<LiveFile, SaveError> {
    let replaces = if header_of(path).is_some_and(|header| header.traces) {
        Replaces::output("is a host's recording, which cannot be made again", |_| false)
    } else {
        only_a_recording()
    };
    live_file::create(path, &replaces.or_anything(force), Earlier::Replaced).map(|(file, _)| file)
}

/// A host that starts anew keeps the recording of its last run, which may be that of a crash.
pub(super) fn create_for_host(path: &Path) -> Result<LiveFile, SaveError> {
    let is_empty = first_line(path).is_ok_and(|(_, mut rest)| {
        // The message that ends a host's recording is shorter than this.
        rest.read_exact(&mut [0; 16]).is_err()
    });
    let earlier = if is_empty { Earlier::Replaced } else { Earlier::Kept };
    live_file::create(path, &only_a_recording(), earlier).map(|(file, _)| file)
}

/// The file without the zeros that a power cut leaves where data had not reached the disk.
pub(super) fn written_part(path: &Path) -> io::Result<Take<File>> {
    let mut file = File::open(path)?;
    let length = file.metadata()?.len();
    let (mut end, mut block) = (length, vec![0; 1 << 16]);
    while end > 0 {
        let block = &mut block[..end.min(1 << 16) as usize];
        end -= block.len() as u64;
        file.seek(SeekFrom::Start(end))?;
        file.read_exact(block)?;
        if let Some(last) = block.iter().rposition(|&byte| byte != 0) {
            end += last as u64 + 1;
            break;
        }
    }
    file.rewind()?;
    let is_whole =
        length - end <= MOST_ZEROS_IN_SIZE || io::copy(&mut GzDecoder::new(&file), &mut io::sink()).is_ok();
    file.rewind()?;
    Ok(file.take(if is_whole { length } else { end }))
}

fn first_line(path: &Path) -> Result<(String, impl Read + Send + use<>), RecordingError> {
    let file =
        is_gzip(path).then(|| written_part(path).ok()).flatten().ok_or(RecordingError::NotARecording)?;
    let (mut source, mut line) = (BufReader::new(GzDecoder::new(file)), String::new());
    source.by_ref().take(LONGEST_HEADER).read_line(&mut line)?;
    Ok((line, source))
}

pub(super) fn open_behind_header(path: &Path) -> Result<(Header, impl Read + Send + use<>), RecordingError> {
    let (line, source) = first_line(path)?;
    Ok((parse_header(&line)?, source))
}

pub(super) fn parse_header(line: &str) -> Result<Header, RecordingError> {
    let header: Header = serde_json::from_str(line).map_err(|_| RecordingError::NotARecording)?;
    if header.arbitree_recording > VERSION {
        Err(RecordingError::TooNew(header.arbitree_recording))
    } else {
        Ok(header)
    }
}
