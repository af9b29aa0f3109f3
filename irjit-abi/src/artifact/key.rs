//! What identifies a module, and what identifies an artifact.

use super::Arch;
use std::fmt;

/// A BLAKE3 hash.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Digest(pub [u8; 32]);

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&blake3::Hash::from_bytes(self.0).to_hex())
    }
}

impl fmt::Debug for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Hashes a list of fields. Each goes in after its length, so no two lists give the same bytes.
pub struct DigestBuilder(blake3::Hasher);

impl DigestBuilder {
    /// Starts a list whose first field says what it describes.
    pub fn new(subject: &str) -> Self {
        let mut builder = Self(blake3::Hasher::new());
        builder.field(subject);
        builder
    }

    /// Adds a field.
    pub fn field(&mut self, bytes: impl AsRef<[u8]>) -> &mut Self {
        let bytes = bytes.as_ref();
        self.0.update(&(bytes.len() as u64).to_le_bytes()).update(bytes);
        self
    }

    /// The hash of the fields so far.
    pub fn finish(&self) -> Digest {
        Digest(self.0.finalize().into())
    }
}

/// Everything that an artifact's code depends on.
#[derive(Clone, Copy, Debug)]
pub struct Key<'k> {
    /// The module's text and interface.
    pub module: Digest,
    /// The entry point's name in the IR.
    pub symbol: &'k str,
    /// The architecture.
    pub arch: Arch,
    /// The CPU that the code is tuned for.
    pub cpu: &'k str,
    /// The features that the code may use, sorted.
    pub features: &'k [String],
    /// The compiler's options. Empty stands for the defaults.
    pub options: &'k str,
    /// The exact build of the compiler. Empty in pre-lowered code, which outlives its compiler.
    pub compiler: &'k str,
}

impl Key<'_> {
    /// The hash of the key, as an artifact's header holds it.
    pub fn digest(&self) -> Digest {
        DigestBuilder::new("irjit artifact")
            .field(self.module.0)
            .field(self.symbol)
            .field(self.arch.name())
            .field(self.cpu)
            .field(self.features.join(","))
            .field(self.options)
            .field(self.compiler)
            .finish()
    }
}
