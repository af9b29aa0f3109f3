//! The disk cache: one file for each key, in a folder that only the user can change.
//!
//! It takes no locks. A file gets its name only when it is whole, and a reader trusts nothing but
//! the checksum and the key inside it, so a crash or a race costs at most another compile.

use crate::error::{Error, Result, unavailable};
use crate::os::files;
use irjit_abi::artifact::lowered::EXTENSION;
use irjit_abi::artifact::{Artifact, Digest};
use irjit_abi::settings::{CacheFolder, Settings};
use std::fs::{self, File, OpenOptions};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, BufWriter, Read, Write};
use std::path::PathBuf;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, SystemTime};

const DEFAULT_MIB: u64 = 256;

/// A smaller file counts as this many bytes, which keeps the folder quick to list.
const MIN_CHARGE: u64 = 32 << 10;

/// The extension of a file that is being written.
const PARTIAL: &str = "partial";

/// A partial file this old has lost its writer, and an entry this old is marked as used again.
const A_WHILE: Duration = Duration::from_secs(3600);

/// The bytes that this process may add before it must look at the folder's size again.
static ALLOWANCE: AtomicU64 = AtomicU64::new(0);

pub(super) struct Cache {
    pub(super) folder: PathBuf,
    limit: u64,
}

struct Stored {
    path: PathBuf,
    len: u64,
    last_used: SystemTime,
}

impl Cache {
    /// The cache that the settings describe, unless it is off.
    pub(super) fn chosen() -> Result<Option<&'static Self>> {
        static CHOSEN: LazyLock<Result<Option<Cache>>> = LazyLock::new(|| {
            let Settings { cache, cache_mib, .. } = Settings::get();
            let mib = cache_mib.clone().map_err(unavailable)?.unwrap_or(DEFAULT_MIB);
            let folder = match cache {
                CacheFolder::Usual => files::cache_home().map(|home| home.join("irjit")),
                CacheFolder::At(folder) => Some(folder.clone()),
                CacheFolder::Off => None,
            };
            Ok(folder.map(|folder| Cache { folder, limit: mib.saturating_mul(1 << 20) }))
        });
        CHOSEN.as_ref().map(Option::as_ref).map_err(Error::clone)
    }

    fn path(&self, key: Digest) -> PathBuf {
        self.folder.join(format!("{key}.{EXTENSION}"))
    }

    pub(super) fn load(&self, key: Digest) -> io::Result<Artifact> {
        files::check_folder(&self.folder)?;
        let mut file = files::open(&self.path(key), OpenOptions::new().read(true))?;
        let metadata = file.metadata()?;
        if metadata.len() > self.limit {
            return Err(io::Error::other("it is larger than the cache may be"));
        }
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes)?;
        let (header, artifact) = Artifact::decode(&bytes).map_err(io::Error::other)?;
        if header.key != key {
            return Err(io::Error::other("it holds other code than its name says"));
        }
        if metadata.modified().is_ok_and(is_old) {
            // Windows sets the time only through a file that is open for writing. A read-only
            // cache still serves.
            let writable = files::open(&self.path(key), OpenOptions::new().write(true));
            _ = writable.and_then(|file| file.set_modified(SystemTime::now()));
        }
        Ok(artifact)
    }

    pub(super) fn store(&self, key: Digest, cpu: &str, artifact: &Artifact) -> io::Result<()> {
        let constants = artifact.preparation.constants.iter().map(|it| &it.bytes);
        let data = artifact.globals.iter().map(|global| &global.pattern).chain(constants);
        let data: usize = data.map(|data| data.len()).sum();
        let code: usize = artifact.objects.iter().map(Vec::len).sum();
        if (code + data) as u64 > self.limit / 2 {
            return Err(io::Error::other("it would fill over half of the cache"));
        }
        let (partial, file) = self.create_partial(key)?;
        let write = || {
            let mut out = BufWriter::new(files::Appender::new(&file)?);
            artifact.encode(key, cpu, &mut out)?;
            out.flush()?;
            fs::rename(&partial, self.path(key))
        };
        write().inspect_err(|_| _ = fs::remove_file(&partial))?;
        let charge = file.metadata()?.len().max(MIN_CHARGE);
        let spend = |left: u64| left.checked_sub(charge);
        if ALLOWANCE.fetch_update(Ordering::Relaxed, Ordering::Relaxed, spend).is_err() {
            ALLOWANCE.store(self.trim()?, Ordering::Relaxed);
        }
        Ok(())
    }

    fn create_partial(&self, key: Digest) -> io::Result<(PathBuf, File)> {
        files::create_folder(&self.folder)?;
        files::check_folder(&self.folder)?;
        let unique = RandomState::new().hash_one(std::process::id());
        let path = self.folder.join(format!("{key}.{unique:x}.{PARTIAL}"));
        files::open(&path, OpenOptions::new().write(true).create_new(true)).map(|file| (path, file))
    }

    /// Removes the entries that were used longest ago until some room is free, and gives its size.
    fn trim(&self) -> io::Result<u64> {
        for abandoned in self.files(PARTIAL)?.iter().filter(|file| is_old(file.last_used)) {
            _ = fs::remove_file(&abandoned.path);
        }
        let mut entries = self.files(EXTENSION)?;
        entries.sort_by_key(|entry| std::cmp::Reverse(entry.last_used));
        let (room, mut total) = (self.limit / 16, 0u64);
        for entry in entries {
            total = total.saturating_add(entry.len.max(MIN_CHARGE));
            if total > self.limit - room {
                // Another process may have been quicker.
                _ = fs::remove_file(entry.path);
            }
        }
        Ok(room)
    }

    /// The cache's own files of one kind. The folder may hold others.
    fn files(&self, extension: &str) -> io::Result<Vec<Stored>> {
        let stored = |entry: fs::DirEntry| {
            let name = entry.file_name().into_string().ok()?;
            let (key, kind) = (name.split_once('.')?.0, name.rsplit_once('.')?.1);
            let is_key = key.len() == 64 && key.bytes().all(|it| it.is_ascii_hexdigit());
            let metadata = (is_key && kind == extension).then(|| entry.metadata())?.ok()?;
            let last_used = metadata.modified().ok()?;
            Some(Stored { path: entry.path(), len: metadata.len(), last_used })
        };
        Ok(self.folder.read_dir()?.flatten().filter_map(stored).collect())
    }

    /// Tries a write, and counts the entries and their bytes.
    fn probe(&self) -> io::Result<(usize, u64)> {
        fs::remove_file(self.create_partial(Digest([0; 32]))?.0)?;
        let entries = self.files(EXTENSION)?;
        Ok((entries.len(), entries.iter().map(|entry| entry.len).sum()))
    }
}

fn is_old(time: SystemTime) -> bool {
    time.elapsed().is_ok_and(|age| age > A_WHILE)
}

/// The state of the disk cache.
#[derive(Debug)]
pub struct CacheStatus {
    /// Where it is.
    pub folder: PathBuf,
    /// The most bytes that it keeps.
    pub limit: u64,
    /// How many entries and bytes it holds, or why it cannot be written.
    pub contents: io::Result<(usize, u64)>,
}

/// Examines the disk cache, unless it is off. This makes its folder.
///
/// # Errors
/// If a setting of the cache is malformed.
pub fn cache_status() -> Result<Option<CacheStatus>, Error> {
    Ok(Cache::chosen()?.map(|cache| CacheStatus {
        folder: cache.folder.clone(),
        limit: cache.limit,
        contents: cache.probe(),
    }))
}
