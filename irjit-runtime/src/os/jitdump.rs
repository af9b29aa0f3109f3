//! The jitdump file, from which `perf inject --jit` gets the machine code that `perf annotate` shows.

use super::files;
use crate::sync::lock;
use std::fs::{File, OpenOptions};
use std::io::{self, Write};
use std::os::fd::AsRawFd;
use std::path::Path;
use std::sync::Mutex;

const MAGIC: u32 = u32::from_be_bytes(*b"JiTD");
const VERSION: u32 = 1;
const HEADER_LEN: u32 = 40;
const CODE_LOAD: u32 = 0;
/// The bytes of such a record before its name.
const CODE_LOAD_LEN: usize = 56;

/// The file once it is open, and how many functions it has.
static DUMP: Mutex<Option<(File, u64)>> = Mutex::new(None);

/// Adds a function where it lies. The first one creates the file at `path`.
pub(crate) fn add(path: &Path, name: &str, code: &[u8]) -> io::Result<()> {
    let mut dump = lock(&DUMP);
    let (file, count) = match &mut *dump {
        Some(dump) => dump,
        closed => closed.insert((create(path)?, 0)),
    };
    let len = CODE_LOAD_LEN + name.len() + 1 + code.len();
    let (address, process) = (code.as_ptr().addr() as u64, std::process::id());
    let mut record = [CODE_LOAD, len as u32].map(u32::to_ne_bytes).concat();
    record.extend(now().to_ne_bytes());
    record.extend([process, process].map(u32::to_ne_bytes).concat());
    record.extend([address, address, code.len() as u64, *count].map(u64::to_ne_bytes).concat());
    record.extend([name.as_bytes(), &[0], code].concat());
    *count += 1;
    files::Appender::new(file)?.write_all(&record)
}

fn create(path: &Path) -> io::Result<File> {
    let file = files::open(path, OpenOptions::new().read(true).append(true).create(true))?;
    // An earlier process may have had this number.
    file.set_len(0)?;
    let machine = if cfg!(target_arch = "x86_64") { libc::EM_X86_64 } else { libc::EM_AARCH64 };
    let words = [MAGIC, VERSION, HEADER_LEN, machine.into(), 0, std::process::id()];
    let header = [words.map(u32::to_ne_bytes).concat(), [now(), 0].map(u64::to_ne_bytes).concat()];
    files::Appender::new(&file)?.write_all(&header.concat())?;
    // `perf record` learns of the file by seeing it mapped as code.
    let (len, protection) = (HEADER_LEN as usize, libc::PROT_READ | libc::PROT_EXEC);
    // SAFETY: the mapping is fresh, and nothing ever reads it.
    let mapping = unsafe {
        libc::mmap(std::ptr::null_mut(), len, protection, libc::MAP_PRIVATE, file.as_raw_fd(), 0)
    };
    if mapping == libc::MAP_FAILED { Err(io::Error::last_os_error()) } else { Ok(file) }
}

/// The nanoseconds of the clock that `perf record -k mono` uses.
fn now() -> u64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the pointer is to a `timespec`.
    unsafe { libc::clock_gettime(libc::CLOCK_MONOTONIC, &mut time) };
    time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64
}
