//! Shared libraries.

use libloading::os::unix::{self, RTLD_LOCAL, RTLD_NOW};
use std::error::Error;
use std::ffi::c_void;
use std::mem::ManuallyDrop;
use std::path::Path;

/// A shared library. It is never closed, because it may have left threads or handlers behind.
pub(crate) struct Library(ManuallyDrop<unix::Library>);

impl Library {
    /// NVIDIA's driver.
    #[cfg(feature = "cuda")]
    pub(crate) const CUDA_DRIVER: &str = super::flavour::CUDA_DRIVER;

    /// # Safety
    /// Opening a library runs its initialisers.
    pub(crate) unsafe fn open(path: &Path) -> Result<Self, String> {
        // SAFETY: the caller vouches for the library.
        match unsafe { unix::Library::open(Some(path), RTLD_NOW | RTLD_LOCAL) } {
            Ok(library) => Ok(Self(ManuallyDrop::new(library))),
            Err(error) => Err(error.source().unwrap_or(&error).to_string()),
        }
    }

    pub(crate) fn find(&self, name: &str) -> Option<usize> {
        // SAFETY: only the address is taken.
        let address = unsafe { self.0.get::<*mut c_void>(name) }.ok()?.into_raw();
        (!address.is_null()).then(|| address.expose_provenance())
    }

    /// Looks where the dynamic linker would for a symbol of this code's own.
    pub(crate) fn find_in_process(name: &str) -> Option<usize> {
        // SAFETY: `dlsym` takes this handle, and it is never closed.
        Self(ManuallyDrop::new(unsafe { unix::Library::from_raw(libc::RTLD_DEFAULT) })).find(name)
    }
}
