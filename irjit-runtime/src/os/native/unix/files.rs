//! Files that only this user can change, by their owner and mode.

#[cfg(target_arch = "aarch64")]
pub(crate) use super::flavour::cpu_model;

use crate::os::files::{Foreign, absolute_path_in};
use std::fs::{DirBuilder, File, Metadata, OpenOptions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

/// The folder for this user's caches.
pub(crate) fn cache_home() -> Option<PathBuf> {
    let in_home = || Some(absolute_path_in("HOME")?.join(super::flavour::CACHES_IN_HOME));
    absolute_path_in("XDG_CACHE_HOME").or_else(in_home)
}

/// Makes a folder that only this user can enter, unless it exists.
pub(crate) fn create_folder(path: &Path) -> io::Result<()> {
    DirBuilder::new().mode(0o700).recursive(true).create(path)
}

/// Fails unless only this user can change the folder.
pub(crate) fn check_folder_owner(path: &Path) -> io::Result<()> {
    check(&path.metadata()?)
}

/// Follows no link, and waits for no pipe.
pub(crate) fn open_directly(path: &Path, options: &mut OpenOptions) -> io::Result<File> {
    options.mode(0o600).custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK).open(path)
}

/// Fails unless only this user can change the file.
pub(crate) fn check_owner(file: &File) -> io::Result<()> {
    check(&file.metadata()?)
}

fn check(metadata: &Metadata) -> io::Result<()> {
    // SAFETY: the call takes nothing and cannot fail.
    if metadata.uid() != unsafe { libc::geteuid() } {
        Err(Foreign::Owner.into())
    } else if metadata.mode() & 0o022 != 0 {
        Err(Foreign::Writer.into())
    } else {
        Ok(())
    }
}

/// The most bytes that this process may write to a file.
pub(crate) fn largest_file() -> u64 {
    let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: 0 };
    // SAFETY: it only reads a setting.
    unsafe { libc::getrlimit(libc::RLIMIT_FSIZE, &mut limit) };
    limit.rlim_cur
}
