//! Files that hold or describe code, and so must be the user's own.

#[cfg(feature = "jit")]
pub(crate) use super::host::files::{cache_home, create_folder};

use super::host::files as host;
use std::fs::{File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// How a file is not the user's own.
pub(super) enum Foreign {
    Owner,
    Writer,
}

impl From<Foreign> for io::Error {
    fn from(how: Foreign) -> Self {
        Self::other(match how {
            Foreign::Owner => "it belongs to another user",
            Foreign::Writer => "other users can write to it",
        })
    }
}

/// The path in an environment variable, unless it depends on the working folder.
pub(super) fn absolute_path_in(variable: &str) -> Option<PathBuf> {
    std::env::var_os(variable).map(PathBuf::from).filter(|path| path.is_absolute())
}

/// Fails unless `path` is a folder that only this user can change.
pub(crate) fn check_folder(path: &Path) -> io::Result<()> {
    if path.metadata()?.is_dir() {
        host::check_folder_owner(path)
    } else {
        Err(io::ErrorKind::NotADirectory.into())
    }
}

/// Opens a plain file that only this user can change. It follows no link and waits for no pipe.
pub(crate) fn open(path: &Path, options: &mut OpenOptions) -> io::Result<File> {
    let file = host::open_directly(path, options)?;
    if !file.metadata()?.is_file() {
        return Err(io::Error::other("it is not a plain file"));
    }
    host::check_owner(&file).map(|()| file)
}

/// Writes at the end of a file. Past the process's limit on a file's size it gives an error, where
/// the system would end the process.
pub(crate) struct Appender<'f> {
    file: &'f File,
    room: u64,
}

impl<'f> Appender<'f> {
    pub(crate) fn new(file: &'f File) -> io::Result<Self> {
        Ok(Self { file, room: host::largest_file().saturating_sub(file.metadata()?.len()) })
    }
}

impl Write for Appender<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if bytes.len() as u64 > self.room {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        self.file.write(bytes).inspect(|&written| self.room -= written as u64)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

/// The maker and model of this machine's CPU, in no fixed form.
pub(crate) fn cpu_model() -> String {
    #[cfg(target_arch = "x86_64")]
    return format!("{:?} {}", std::arch::x86_64::__cpuid(0), std::arch::x86_64::__cpuid(1).eax);
    #[cfg(not(target_arch = "x86_64"))]
    host::cpu_model()
}
