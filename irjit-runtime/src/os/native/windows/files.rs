//! Files that only this user can change, by their owner and access list.

use super::security::{self, Descriptor};
use crate::os::files::{Foreign, absolute_path_in};
use std::fs::{self, File, OpenOptions};
use std::io;
use std::os::windows::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use windows_sys::Win32::Storage::FileSystem::{
    FILE_FLAG_BACKUP_SEMANTICS, FILE_FLAG_OPEN_REPARSE_POINT, READ_CONTROL,
};

/// The system, its administrators, and whoever owns the file. As root can on Unix, they can change
/// any file. What an elevated process makes belongs to the administrators.
const PRIVILEGED: [&str; 3] = ["S-1-5-18", "S-1-5-32-544", "S-1-3-4"];

/// The folder for this user's caches.
pub(crate) fn cache_home() -> Option<PathBuf> {
    absolute_path_in("LOCALAPPDATA")
}

/// Makes a folder that only this user can enter, unless it exists.
pub(crate) fn create_folder(path: &Path) -> io::Result<()> {
    let path = std::path::absolute(path)?;
    let (Some(parent), Some(name)) = (path.parent(), path.file_name()) else { return Ok(()) };
    fs::create_dir_all(parent)?;
    // It inherits nothing, and passes its own entries on to its files.
    let rules = format!("D:P(A;OICI;FA;;;{})(A;OICI;FA;;;SY)(A;OICI;FA;;;BA)", security::user()?);
    // A canonical path may be of any length.
    match Descriptor::parse(&rules)?.create_folder(&parent.canonicalize()?.join(name)) {
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(()),
        outcome => outcome,
    }
}

/// Fails unless only this user can change the folder.
pub(crate) fn check_folder_owner(path: &Path) -> io::Result<()> {
    let mut options = OpenOptions::new();
    check_owner(
        &options.access_mode(READ_CONTROL).custom_flags(FILE_FLAG_BACKUP_SEMANTICS).open(path)?,
    )
}

/// Follows no link.
pub(crate) fn open_directly(path: &Path, options: &mut OpenOptions) -> io::Result<File> {
    options.custom_flags(FILE_FLAG_OPEN_REPARSE_POINT).open(path)
}

/// Fails unless only this user can change the file.
pub(crate) fn check_owner(file: &File) -> io::Result<()> {
    check(&Descriptor::of(file)?)
}

fn check(descriptor: &Descriptor) -> io::Result<()> {
    let user = security::user()?;
    let is_trusted = |who: &String| *who == user || PRIVILEGED.contains(&who.as_str());
    if !is_trusted(&descriptor.owner()?) {
        Err(Foreign::Owner.into())
    } else if !descriptor.writers()?.iter().all(is_trusted) {
        Err(Foreign::Writer.into())
    } else {
        Ok(())
    }
}

/// The most bytes that this process may write to a file.
pub(crate) fn largest_file() -> u64 {
    u64::MAX
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_others_cannot_change_is_trusted() {
        let user = security::user().unwrap();
        let verdict = |rules: &str| {
            let descriptor = Descriptor::parse(&rules.replace("USER", &user)).unwrap();
            check(&descriptor).map_err(|error| error.to_string())
        };
        for rules in [
            "O:USERD:(A;;FA;;;USER)(A;;FA;;;SY)(A;;FA;;;BA)",
            "O:BAD:(A;;FA;;;USER)(A;;FR;;;WD)(D;;FW;;;BG)(A;OICIIO;FA;;;CO)",
        ] {
            assert_eq!(verdict(rules), Ok(()), "{rules}");
        }
        for rules in
            ["O:USER", "O:USERD:(A;;FW;;;WD)", "O:USERD:(A;;WD;;;AU)", "O:USERD:(A;;GA;;;BU)"]
        {
            assert_eq!(verdict(rules), Err("other users can write to it".into()), "{rules}");
        }
        assert_eq!(verdict("O:BGD:(A;;FA;;;USER)"), Err("it belongs to another user".into()));
    }
}
