//! Files that hold or describe code, and so must be the user's own.

use std::fs::{DirBuilder, File, Metadata, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// The folder for this user's caches.
pub(crate) fn cache_home() -> Option<PathBuf> {
    let absolute = |name| std::env::var_os(name).map(PathBuf::from).filter(|it| it.is_absolute());
    absolute("XDG_CACHE_HOME").or_else(|| Some(absolute("HOME")?.join(".cache")))
}

/// Makes a folder that only this user can enter, unless it exists.
pub(crate) fn create_folder(path: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(target_os = "linux")]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// Fails unless `path` is a folder that only this user can change.
pub(crate) fn check_folder(path: &Path) -> io::Result<()> {
    let metadata = path.metadata()?;
    if metadata.is_dir() {
        check_owner(&metadata)
    } else {
        Err(io::ErrorKind::NotADirectory.into())
    }
}

/// Opens a plain file that only this user can change. It follows no link and waits for no pipe.
pub(crate) fn open(path: &Path, options: &mut OpenOptions) -> io::Result<File> {
    #[cfg(target_os = "linux")]
    {
        use std::os::unix::fs::OpenOptionsExt;
        options.mode(0o600).custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK);
    }
    let file = options.open(path)?;
    let metadata = file.metadata()?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a plain file"));
    }
    check_owner(&metadata).map(|()| file)
}

/// Writes at the end of a file. Past the process's limit on a file's size it gives an error, where
/// the system would end the process.
pub(crate) struct Appender<'f> {
    file: &'f File,
    room: u64,
}

impl<'f> Appender<'f> {
    pub(crate) fn new(file: &'f File) -> io::Result<Self> {
        Ok(Self { file, room: super::largest_file().saturating_sub(file.metadata()?.len()) })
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

#[cfg(target_os = "linux")]
fn check_owner(metadata: &Metadata) -> io::Result<()> {
    use std::os::unix::fs::MetadataExt;
    // SAFETY: the call takes nothing and cannot fail.
    if metadata.uid() != unsafe { libc::geteuid() } {
        Err(io::Error::other("it belongs to another user"))
    } else if metadata.mode() & 0o022 != 0 {
        Err(io::Error::other("other users can write to it"))
    } else {
        Ok(())
    }
}

#[cfg(not(target_os = "linux"))]
fn check_owner(_: &Metadata) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

/// The maker and model of this machine's CPU, in no fixed form.
pub(crate) fn cpu_model() -> String {
    #[cfg(target_arch = "x86_64")]
    return format!("{:?} {}", std::arch::x86_64::__cpuid(0), std::arch::x86_64::__cpuid(1).eax);
    #[cfg(not(target_arch = "x86_64"))]
    std::fs::read_to_string("/sys/devices/system/cpu/cpu0/regs/identification/midr_el1")
        .unwrap_or_default()
}
