//! Pre-lowered artifacts: how their files are named, and whether one is right for a kernel.

use super::{Arch, Artifact, Digest, DigestBuilder, Header, Key};
use crate::platform::{Os, Platform};
use std::fmt;
use std::path::Path;

/// The folder that holds them, in a crate and in its build script's output.
pub const FOLDER: &str = "irjit-lowered";

/// The extension of an artifact's file.
pub const EXTENSION: &str = "irjit";

const ID_DIGITS: usize = 16;
const MAX_LABEL_CHARACTERS: usize = 64;

/// One kernel of one module.
#[derive(Clone, Copy, Debug)]
pub struct KernelId<'k> {
    /// The module's text and interface.
    pub module: Digest,
    /// The kernel's name in the IR.
    pub symbol: &'k str,
}

impl KernelId<'_> {
    /// What the names of the kernel's files begin with: a label for people, then a hash.
    pub fn stem(&self) -> String {
        let plain = |it: char| if it.is_ascii_alphanumeric() { it } else { '_' };
        let label: String = self.symbol.chars().take(MAX_LABEL_CHARACTERS).map(plain).collect();
        let id =
            DigestBuilder::new("irjit kernel").field(self.module.0).field(self.symbol).finish();
        format!("{label}-{id:.ID_DIGITS$}")
    }

    /// The key of the kernel's artifact for a CPU.
    pub fn key(&self, arch: Arch, cpu: &str, features: &[String]) -> Digest {
        let Self { module, symbol } = *self;
        Key { module, symbol, arch, cpu, features, options: "", compiler: "" }.digest()
    }

    /// The header of the file `name` in `folder`, if that is a whole artifact of this kernel.
    /// Otherwise, why not.
    pub fn verify(&self, folder: &Path, name: &FileName) -> Result<Header, String> {
        let bytes =
            std::fs::read(folder.join(name.to_string())).map_err(|error| match error.kind() {
                std::io::ErrorKind::NotFound => "it is missing".to_owned(),
                _ => format!("it cannot be read: {error}"),
            })?;
        // The key covers the text, and so its blobs.
        let (header, _) =
            Artifact::decode_finding(&bytes, &|_| Some(&[])).map_err(|error| error.to_string())?;
        let key = self.key(name.platform.arch, &name.cpu, &header.features);
        if header.key != key || header.os.unwrap_or(Os::Linux) != name.platform.os {
            return Err("it holds other code than its name says".to_owned());
        }
        Ok(header)
    }
}

/// The name of a pre-lowered file, such as `saxpy-5f0c61d2a9b3e847.x86_64.x86-64-v3.irjit`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FileName {
    /// See [`KernelId::stem`].
    pub stem: String,
    /// The platform. Code that runs on every system has the name that it would have for Linux.
    pub platform: Platform,
    /// The CPU, by LLVM's name.
    pub cpu: String,
}

impl FileName {
    /// The parts of `name`, if irjit could have given it.
    pub fn parse(name: &str) -> Option<Self> {
        let (stem, rest) = name.strip_suffix(EXTENSION)?.strip_suffix('.')?.split_once('.')?;
        let (platform, cpu) = rest.split_once('.')?;
        let platform = Platform::ALL.into_iter().find(|it| it.to_string() == platform)?;
        let id = stem.rsplit_once('-')?.1;
        let is_id = id.len() == ID_DIGITS && id.bytes().all(|it| it.is_ascii_hexdigit());
        is_id.then(|| Self { stem: stem.to_owned(), platform, cpu: cpu.to_owned() })
    }

    /// The pre-lowered files in `folder`, sorted. A folder that cannot be read has none.
    pub fn all_in(folder: &Path) -> Vec<Self> {
        let entries = folder.read_dir().into_iter().flatten().flatten();
        let mut names: Vec<_> =
            entries.filter_map(|it| it.file_name().into_string().ok()).collect();
        names.sort();
        names.iter().filter_map(|name| Self::parse(name)).collect()
    }
}

impl fmt::Display for FileName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}.{}.{EXTENSION}", self.stem, self.platform, self.cpu)
    }
}
