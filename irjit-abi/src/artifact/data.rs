//! The bytes of a global or a constant.

use std::ops::Deref;
use std::sync::Arc;

/// Bytes that are cheap to clone, and never move.
#[derive(Clone, Debug, Eq)]
pub enum Data {
    /// They came with the artifact or the IR.
    Shared(Arc<Vec<u8>>),
    /// They are one of the module's blobs, which the binary holds once for all its artifacts.
    Blob(&'static [u8]),
}

impl Deref for Data {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Self::Shared(bytes) => bytes,
            Self::Blob(bytes) => bytes,
        }
    }
}

impl PartialEq for Data {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl From<Vec<u8>> for Data {
    fn from(bytes: Vec<u8>) -> Self {
        Self::Shared(bytes.into())
    }
}
