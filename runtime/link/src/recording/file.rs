//! The file of a recording: knowing one, opening it, and making one without harm to another file.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Take};
use std::path::Path;

use flate2::read::GzDecoder;

use super::error::RecordingError;
use super::format::{Header, VERSION};

/// What a recording may unpack to.
pub(super) const MOST_BYTES: u64 = 1 << 30;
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

/// Whether a file has the header of a recording, of any version.
fn is_recording(path: &Path) -> bool {
    first_line(path).is_ok_and(|(line, _)| serde_json::from_str::<Header>(&line).is_ok())
}

/// Unless told to `force` it, this replaces only an older recording: a slip of the shell's completion must
/// not cost a graph or a backup.
pub fn create(path: &Path, force: bool) -> io::Result<File> {
    if !force && path.metadata().is_ok_and(|found| found.is_file() && found.len() > 0) && !is_recording(path)
    {
        return Err(io::Error::new(
            io::ErrorKind::AlreadyExists,
            "the file exists and is no recording; choose another name",
        ));
    }
    File::create(path)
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
    let is_whole = length - end <= MOST_ZEROS_IN_SIZE
        || io::copy(&mut GzDecoder::new(&file).take(MOST_BYTES), &mut io::sink()).is_ok();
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
