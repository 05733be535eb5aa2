//! A program with its scripts as bytecode, in one file.
//!
//! The file is `ARBT`, the format's version and the CRC-32 of the rest, both as little-endian `u32`,
//! and then the body in CBOR.

mod leaves;
mod program;
mod root_keys;
mod soundness;
mod types;

use alloc::format;
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::fmt;

use arbitree_agent::script::Bytecode;
use arbitree_agent::stub::Stub;
use arbitree_agent::{Compiled, Leaf, Text};
use serde::{Deserialize, Serialize};

use crate::counterpart::converted;

/// The newest version of the format. Version 2 has extensions, and bytecode that calls Arbitree's own
/// comparisons; a reader of version 1 would skip the first and fail on the second. Version 3 has the types of
/// commands and keys, which a reader of version 2 would not enforce.
pub const VERSION: u32 = 3;
const MAGIC: [u8; 4] = *b"ARBT";
/// Parameters are nested as deeply as JSON allows, and each level may take three here.
const DEEPEST: usize = 400;

pub struct Bundle {
    /// The version of the format.
    pub version: u32,
    /// Its own leaves do not count.
    pub program: Compiled,
    /// One for each node.
    pub leaves: Vec<LeafSource>,
    pub scripts: Vec<Bytecode>,
    /// The world's queries, with their numbers of arguments.
    pub queries: Vec<(Text, usize)>,
    /// The seconds from one tick to the next in the editor.
    pub dt: f64,
}

#[derive(Clone)]
pub enum LeafSource {
    Stub(Stub),
    Native(Text),
    /// By its index in [`Bundle::scripts`].
    Script(usize),
}

/// The stored form of a [`Bundle`].
#[derive(Serialize, Deserialize)]
struct Body {
    program: program::Program,
    leaves: Vec<leaves::Leaf>,
    scripts: Vec<leaves::Script>,
    queries: Vec<(Text, usize)>,
    dt: f64,
}

/// Why a bundle cannot be loaded.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum BundleError {
    NotABundle,
    /// With the bundle's version.
    Newer(u32),
    Damaged(String),
    /// The host has no native leaf with this name.
    MissingNative(Text),
    Script(String),
}

impl fmt::Display for BundleError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotABundle => f.write_str("this is not an Arbitree bundle"),
            Self::Newer(version) => write!(
                f,
                "the bundle has version {version}, which is newer than this Arbitree reads ({VERSION})"
            ),
            Self::Damaged(cause) => write!(f, "the bundle is damaged: {cause}"),
            Self::MissingNative(name) => write!(f, "the bundle needs the native leaf `{name}`"),
            Self::Script(cause) => write!(f, "a script of the bundle cannot be loaded: {cause}"),
        }
    }
}

impl core::error::Error for BundleError {}

impl Bundle {
    pub fn to_bytes(&self) -> Vec<u8> {
        let stored = Body {
            program: self.program.clone().into(),
            leaves: converted(self.leaves.clone()),
            scripts: converted(self.scripts.clone()),
            queries: self.queries.clone(),
            dt: self.dt,
        };
        let mut body = Vec::new();
        // Writing to memory cannot fail.
        let _ = ciborium::into_writer(&stored, &mut body);
        [&MAGIC, &self.version.to_le_bytes(), &crc32fast::hash(&body).to_le_bytes(), &body[..]].concat()
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self, BundleError> {
        let damaged = |cause: &str| BundleError::Damaged(cause.into());
        let rest = bytes.strip_prefix(&MAGIC).ok_or(BundleError::NotABundle)?;
        let (version, rest) = rest.split_first_chunk().ok_or_else(|| damaged("it is cut short"))?;
        let (checksum, body) = rest.split_first_chunk().ok_or_else(|| damaged("it is cut short"))?;
        let version = u32::from_le_bytes(*version);
        match version {
            0 => return Err(damaged("it has no version")),
            version if version > VERSION => return Err(BundleError::Newer(version)),
            _ if u32::from_le_bytes(*checksum) != crc32fast::hash(body) => {
                return Err(damaged("its checksum is wrong"));
            }
            _ => {}
        }
        let Body { program, leaves, scripts, queries, dt } =
            ciborium::de::from_reader_with_recursion_limit(body, DEEPEST)
                .map_err(|error| BundleError::Damaged(format!("{error}")))?;
        let mut program = Compiled::from(program);
        if !soundness::is_sound(&program) || leaves.len() != program.nodes.len() {
            return Err(damaged("its program is not well formed"));
        }
        if version < 3 {
            root_keys::join(&mut program);
        }
        Ok(Self { version, program, leaves: converted(leaves), scripts: converted(scripts), queries, dt })
    }

    /// The program with its leaves. `script` loads one by its index in [`Self::scripts`].
    pub fn link(
        self,
        mut native: impl FnMut(&str) -> Option<Arc<dyn Leaf>>,
        mut script: impl FnMut(usize) -> Option<Arc<dyn Leaf>>,
    ) -> Result<Compiled, BundleError> {
        let leaves = self.leaves.into_iter().map(|leaf| match leaf {
            LeafSource::Stub(stub) => Ok(Arc::new(stub) as Arc<dyn Leaf>),
            LeafSource::Native(name) => native(&name).ok_or(BundleError::MissingNative(name)),
            LeafSource::Script(index) => {
                script(index).ok_or_else(|| BundleError::Damaged("it lacks a script".into()))
            }
        });
        let mut compiled = Compiled { leaves: leaves.collect::<Result<_, _>>()?, ..self.program };
        compiled.index_nodes();
        Ok(compiled)
    }
}
