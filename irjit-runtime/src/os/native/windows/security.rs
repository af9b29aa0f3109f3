//! Who owns a file and who may write it. Users and groups are named by the text of their SIDs.

use super::succeeded;
use std::ffi::{CStr, OsStr, c_void};
use std::fs::File;
use std::os::windows::ffi::OsStrExt;
use std::os::windows::io::AsRawHandle;
use std::path::Path;
use std::{io, ptr};
use windows_sys::Win32::Foundation::{GENERIC_ALL, GENERIC_WRITE, HANDLE, LocalFree};
use windows_sys::Win32::Security::Authorization::{
    ConvertSidToStringSidA, ConvertStringSecurityDescriptorToSecurityDescriptorW, GetSecurityInfo,
    SDDL_REVISION_1, SE_FILE_OBJECT,
};
use windows_sys::Win32::Security::{
    ACCESS_ALLOWED_ACE, DACL_SECURITY_INFORMATION, GetAce, GetSecurityDescriptorDacl,
    GetSecurityDescriptorOwner, GetTokenInformation, INHERIT_ONLY_ACE, OWNER_SECURITY_INFORMATION,
    PSID, SECURITY_ATTRIBUTES, TOKEN_USER, TokenUser,
};
use windows_sys::Win32::Storage::FileSystem::{
    CreateDirectoryW, DELETE, FILE_APPEND_DATA, FILE_DELETE_CHILD, FILE_WRITE_DATA, WRITE_DAC,
    WRITE_OWNER,
};

const EVERYONE: &str = "S-1-1-0";

/// The rights by which contents can be changed, directly or not.
const CHANGING: u32 = FILE_WRITE_DATA
    | FILE_APPEND_DATA
    | FILE_DELETE_CHILD
    | DELETE
    | WRITE_DAC
    | WRITE_OWNER
    | GENERIC_WRITE
    | GENERIC_ALL;

/// The kinds of entry in an access list that are understood.
const ALLOWS: u8 = 0;
const DENIES: u8 = 1;

/// The user that this process runs as.
pub(super) fn user() -> io::Result<String> {
    /// What `GetCurrentProcessToken` gives, which is inline in Microsoft's headers.
    const PROCESS_TOKEN: HANDLE = ptr::without_provenance_mut(-4isize as usize);
    // A `TOKEN_USER`, and then its SID of at most 68 bytes.
    let mut room = [0usize; 16];
    let (len, start) = (size_of_val(&room) as u32, room.as_mut_ptr());
    // SAFETY: it writes at most `len` bytes, which then begin with a `TOKEN_USER`.
    unsafe {
        succeeded(GetTokenInformation(PROCESS_TOKEN, TokenUser, start.cast(), len, &mut 0))?;
        spell((*start.cast::<TOKEN_USER>()).User.Sid)
    }
}

/// # Safety
/// `sid` must be a SID.
unsafe fn spell(sid: PSID) -> io::Result<String> {
    let mut text = ptr::null_mut();
    // SAFETY: the call makes a C string, which is freed once it is copied.
    unsafe {
        succeeded(ConvertSidToStringSidA(sid, &mut text))?;
        let copy = CStr::from_ptr(text.cast()).to_string_lossy().into_owned();
        LocalFree(text.cast());
        Ok(copy)
    }
}

fn wide(text: impl AsRef<OsStr>) -> Vec<u16> {
    text.as_ref().encode_wide().chain([0]).collect()
}

/// A security descriptor that the system allocated.
pub(super) struct Descriptor(*mut c_void);

impl Descriptor {
    /// From Microsoft's language for them, SDDL.
    pub(super) fn parse(rules: &str) -> io::Result<Self> {
        let (rules, mut made) = (wide(rules), ptr::null_mut());
        let parse = ConvertStringSecurityDescriptorToSecurityDescriptorW;
        // SAFETY: the text ends in a zero, and the size need not be asked for.
        succeeded(unsafe { parse(rules.as_ptr(), SDDL_REVISION_1, &mut made, ptr::null_mut()) })?;
        Ok(Self(made))
    }

    pub(super) fn of(file: &File) -> io::Result<Self> {
        use ptr::null_mut as none;
        let (handle, mut made) = (file.as_raw_handle(), ptr::null_mut());
        let parts = OWNER_SECURITY_INFORMATION | DACL_SECURITY_INFORMATION;
        // SAFETY: the handle is open, and the parts need not be asked for one by one.
        let code = unsafe {
            GetSecurityInfo(
                handle,
                SE_FILE_OBJECT,
                parts,
                none(),
                none(),
                none(),
                none(),
                &mut made,
            )
        };
        if code == 0 { Ok(Self(made)) } else { Err(io::Error::from_raw_os_error(code as i32)) }
    }

    pub(super) fn owner(&self) -> io::Result<String> {
        let mut owner = ptr::null_mut();
        // SAFETY: the descriptor is whole, and the SID lies in it.
        unsafe {
            succeeded(GetSecurityDescriptorOwner(self.0, &mut owner, &mut 0))?;
            if owner.is_null() { Ok(EVERYONE.to_owned()) } else { spell(owner) }
        }
    }

    /// Those who may be able to change the file. What is not understood counts as everyone.
    pub(super) fn writers(&self) -> io::Result<Vec<String>> {
        let (mut list, mut writers) = (ptr::null_mut(), Vec::new());
        // SAFETY: the descriptor is whole. Every kind of entry has its rights after its header, and
        // one that simply allows has its SID after those.
        unsafe {
            succeeded(GetSecurityDescriptorDacl(self.0, &mut 0, &mut list, &mut 0))?;
            if list.is_null() {
                return Ok(vec![EVERYONE.to_owned()]);
            }
            for index in 0..(*list).AceCount {
                let mut entry = ptr::null_mut();
                succeeded(GetAce(list, index.into(), &mut entry))?;
                let entry = entry.cast::<ACCESS_ALLOWED_ACE>();
                let (header, rights) = ((*entry).Header, (*entry).Mask);
                let is_for_children = u32::from(header.AceFlags) & INHERIT_ONLY_ACE != 0;
                match header.AceType {
                    _ if is_for_children || rights & CHANGING == 0 => {}
                    DENIES => {}
                    ALLOWS => writers.push(spell((&raw mut (*entry).SidStart).cast())?),
                    _ => writers.push(EVERYONE.to_owned()),
                }
            }
        }
        Ok(writers)
    }

    pub(super) fn create_folder(&self, path: &Path) -> io::Result<()> {
        let attributes = SECURITY_ATTRIBUTES {
            nLength: size_of::<SECURITY_ATTRIBUTES>() as u32,
            lpSecurityDescriptor: self.0,
            bInheritHandle: 0,
        };
        // SAFETY: the path ends in a zero, and the descriptor is whole.
        succeeded(unsafe { CreateDirectoryW(wide(path).as_ptr(), &attributes) })
    }
}

impl Drop for Descriptor {
    fn drop(&mut self) {
        // SAFETY: the system allocated it so, and nothing points into it any longer.
        unsafe { LocalFree(self.0) };
    }
}
