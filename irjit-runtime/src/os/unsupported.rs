//! Systems on which kernels do not run. The loader refuses before it gets here.

use super::{Protection, Routine};
use std::ffi::CStr;
use std::io;
use std::ops::Range;
use std::path::Path;

pub(crate) enum Mapping {}

impl Mapping {
    pub(crate) fn new(_len: usize) -> io::Result<Self> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub(crate) fn start(&self) -> *mut u8 {
        match *self {}
    }

    pub(crate) fn protect(&self, _pages: Range<usize>, _protection: Protection) -> io::Result<()> {
        match *self {}
    }
}

pub(crate) enum Library {}

impl Library {
    #[cfg(feature = "cuda")]
    pub(crate) const CUDA_DRIVER: &str = "libcuda";

    pub(crate) unsafe fn open(_path: &Path) -> Result<Self, String> {
        Err("shared libraries are not supported on this system".to_owned())
    }

    pub(crate) fn find(&self, _name: &str) -> Option<usize> {
        match *self {}
    }

    pub(crate) fn find_in_process(_name: &str) -> Option<usize> {
        None
    }
}

pub(crate) fn page_size() -> usize {
    4096
}

pub(crate) enum Stack {}

impl Stack {
    pub(crate) fn new(_len: usize) -> io::Result<Self> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub(crate) fn bounds(&self) -> Range<usize> {
        match *self {}
    }

    pub(crate) fn run(&mut self, _work: &mut dyn FnMut()) {
        match *self {}
    }
}

/// Only Rust closures run here, on whatever stack Rust gives them.
pub(crate) fn thread_stack() -> Option<Range<usize>> {
    let here = 0u8;
    let here = std::ptr::from_ref(&here).addr();
    Some(here.saturating_sub(1 << 29)..here.saturating_add(1 << 29))
}

pub(crate) fn write_error(bytes: &[u8]) {
    _ = std::io::Write::write_all(&mut std::io::stderr(), bytes);
}

pub(crate) fn write_c_output(_bytes: &[u8]) -> usize {
    0
}

pub(crate) fn flush_c_output() {}

pub(crate) fn support_routine(_name: &str) -> Option<Routine> {
    None
}

pub(crate) unsafe fn format_number<'r>(_: &CStr, _bits: u64, _: &'r mut [u8]) -> Option<&'r [u8]> {
    None
}

pub(crate) mod files {
    use std::fs::{File, OpenOptions};
    use std::io::{ErrorKind::Unsupported, Result};
    use std::path::{Path, PathBuf};

    pub(crate) fn cache_home() -> Option<PathBuf> {
        None
    }

    pub(crate) fn create_folder(_path: &Path) -> Result<()> {
        Err(Unsupported.into())
    }

    pub(crate) fn check_folder_owner(_path: &Path) -> Result<()> {
        Err(Unsupported.into())
    }

    pub(crate) fn open_directly(_path: &Path, _options: &mut OpenOptions) -> Result<File> {
        Err(Unsupported.into())
    }

    pub(crate) fn check_owner(_file: &File) -> Result<()> {
        Err(Unsupported.into())
    }

    pub(crate) fn largest_file() -> u64 {
        u64::MAX
    }

    #[cfg(not(target_arch = "x86_64"))]
    pub(crate) fn cpu_model() -> String {
        String::new()
    }
}
