//! Systems on which kernels do not run. The loader refuses before it gets here.

use super::Protection;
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

/// Nothing is known, so nothing is refused.
pub(crate) fn stack_limit() -> usize {
    0
}

pub(crate) fn stack_leeway() -> usize {
    0
}

pub(crate) fn write_error(bytes: &[u8]) {
    _ = std::io::Write::write_all(&mut std::io::stderr(), bytes);
}

pub(crate) fn write_c_output(_bytes: &[u8]) -> usize {
    0
}

pub(crate) fn flush_c_output() {}

pub(crate) fn support_routine(_name: &str) -> Option<usize> {
    None
}
