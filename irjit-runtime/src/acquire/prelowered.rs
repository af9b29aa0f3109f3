//! The artifacts that a macro embedded, and the choice among them.

use super::{Acquired, Route, observe};
use crate::instance::Blob;
use irjit_abi::artifact::{Artifact, Digest, Header};
use irjit_abi::cpu;
use irjit_abi::platform::Platform;
use irjit_abi::settings::Settings;

/// What a macro knows of one kernel, so that its first call need not parse the IR.
#[derive(Debug)]
pub struct Prelowered {
    /// The hash of the module's text and interface.
    pub(super) module: Option<Digest>,
    artifacts: &'static [&'static [u8]],
}

impl Prelowered {
    /// For a kernel that no macro made.
    pub const NONE: Self = Self { module: None, artifacts: &[] };

    /// Stops the build with `complaint` if nothing could ever provide the kernel's code.
    ///
    /// # Safety
    /// `module` must be the digest of the kernel's module, and `artifacts` what irjit made of that
    /// kernel for this platform.
    pub const unsafe fn new(
        module: &[u8; 32],
        artifacts: &'static [&'static [u8]],
        complaint: &str,
    ) -> Self {
        if artifacts.is_empty() && Platform::HOST.is_some() && !cfg!(feature = "jit") {
            panic!("{}", complaint);
        }
        // SAFETY: the caller vouches for both.
        unsafe { Self::optional(module, artifacts) }
    }

    /// For a variant, without which the kernel still runs.
    ///
    /// # Safety
    /// As [`Self::new`].
    pub const unsafe fn optional(module: &[u8; 32], artifacts: &'static [&'static [u8]]) -> Self {
        Self { module: Some(Digest(*module)), artifacts }
    }

    /// The artifacts that this CPU can run.
    pub(super) fn runnable(&self) -> impl Iterator<Item = (Header, &'static [u8])> {
        (self.artifacts.iter())
            .filter_map(|&bytes| Some((Header::peek(bytes).ok()?, bytes)))
            .filter(|(header, _)| header.features.iter().all(|feature| cpu::has(feature)))
    }

    /// Of the artifacts that this CPU can run: the one for `IRJIT_CPU`, else the one that uses the
    /// most features.
    pub(super) fn best(&self, kernel: &str, blobs: &[Blob]) -> Option<Acquired> {
        let named = Settings::get().cpu.as_deref().unwrap_or_default();
        let (_, bytes) = self
            .runnable()
            .max_by_key(|(header, _)| (header.cpu == named, header.features.len()))?;
        let blob = |number| blobs.get(number).map(|blob: &Blob| blob.bytes);
        let decoded = Artifact::decode_finding(bytes, &blob).inspect_err(|error| {
            observe::log(kernel, format_args!("passing over pre-lowered code: {error}"));
        });
        let (header, artifact) = decoded.ok()?;
        Some(Acquired { artifact, route: Route::Prelowered, cpu: header.cpu })
    }
}
