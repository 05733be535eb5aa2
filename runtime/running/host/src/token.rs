//! The token of a host that was given none. It lies in a file that only the host's user can read, where that user's
//! editor finds it.

use std::io::{self, Write};
use std::net::SocketAddr;
use std::path::PathBuf;

/// It is in the home folder, as a service and a desktop session agree on no other.
fn path_for(address: SocketAddr) -> Option<PathBuf> {
    let name = format!("{}-{}", address.ip(), address.port()).replace(':', "_");
    Some(std::env::home_dir()?.join(".arbitree").join("tokens").join(name))
}

pub(crate) fn random() -> io::Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|error| io::Error::other(error.to_string()))?;
    Ok(format!("{:032x}", u128::from_le_bytes(bytes)))
}

/// The token of this user's host at `address`.
pub(crate) fn find(address: SocketAddr) -> Option<String> {
    std::fs::read_to_string(path_for(address).filter(|_| address.ip().is_loopback())?).ok()
}

/// The file goes with its host, so that no later listener at that address is told a token that holds.
pub(crate) struct TokenFile {
    address: SocketAddr,
    token: String,
}

impl TokenFile {
    pub(crate) fn write(address: SocketAddr, token: &str) -> Result<Self, String> {
        let path = path_for(address).ok_or("there is no home folder")?;
        let write = || {
            let folder = path.with_file_name("");
            std::fs::create_dir_all(&folder)?;
            // A temporary file is its owner's alone from the start.
            let mut file = tempfile::NamedTempFile::new_in(folder)?;
            file.write_all(token.as_bytes())?;
            file.persist(&path).map_err(io::Error::from)
        };
        write().map_err(|error| format!("cannot write {}: {error}", path.display()))?;
        Ok(Self { address, token: token.into() })
    }
}

impl Drop for TokenFile {
    fn drop(&mut self) {
        if let Some(path) =
            path_for(self.address).filter(|_| find(self.address).as_ref() == Some(&self.token))
        {
            // A file that stays holds a token that no host takes.
            let _ = std::fs::remove_file(path);
        }
    }
}
