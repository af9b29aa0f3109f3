//! Loads one library and, if it will do, points the stubs at it.

use super::search::OLDEST_VERSION;
use super::symbols::{NAMES, SLOTS};
use std::ffi::{CStr, CString, c_uint, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

/// Binds the stubs to the library at `path`, or says why not. The caller excludes other threads.
pub(super) fn load(path: &Path) -> Result<(), String> {
    let name = CString::new(path.as_os_str().as_bytes()).map_err(|error| error.to_string())?;
    // SAFETY: `name` is a C string. The library's initialisers are trusted, as the user's setting,
    // toolchain or system chose it. It is never closed, since LLVM cannot be unloaded.
    let library = unsafe { libc::dlopen(name.as_ptr(), libc::RTLD_LAZY | libc::RTLD_LOCAL) };
    if library.is_null() {
        // SAFETY: after a failed `dlopen`, `dlerror` gives this thread a C string.
        let reason = unsafe { CStr::from_ptr(libc::dlerror()) }.to_string_lossy();
        let prefix = format!("{}: ", path.display());
        return Err(reason.strip_prefix(&prefix).unwrap_or(&reason).to_owned());
    }
    // SAFETY: `library` is open, and `name` is a C string.
    let find = |name: &CStr| unsafe { libc::dlsym(library, name.as_ptr()) };
    check_version(find(c"LLVMGetVersion"))?;
    for target in [c"LLVMInitializeX86Target", c"LLVMInitializeAArch64Target"] {
        if find(target).is_null() {
            return Err("it was built without the x86 or the AArch64 target".into());
        }
    }
    let names = NAMES.as_bytes().split_inclusive(|&byte| byte == 0);
    for (slot, name) in names.flat_map(CStr::from_bytes_with_nul).enumerate() {
        // SAFETY: there is a slot for each name, and no stub runs before a library is bound. The
        // functions that older versions lack stay null; irjit calls none of them.
        unsafe { SLOTS[slot] = find(name) };
    }
    Ok(())
}

/// Whether the library that is bound has the NVPTX target. The caller excludes other threads.
pub(super) fn has_nvptx() -> bool {
    let slot = NAMES.split('\0').position(|name| name == "LLVMInitializeNVPTXTarget");
    // SAFETY: there is a slot for each name, and nothing writes them now.
    slot.is_some_and(|slot| !unsafe { SLOTS[slot] }.is_null())
}

fn check_version(get_version: *mut c_void) -> Result<(), String> {
    type GetVersion = unsafe extern "C" fn(*mut c_uint, *mut c_uint, *mut c_uint);
    if get_version.is_null() {
        return Err(format!("it is not LLVM {OLDEST_VERSION} or later"));
    }
    let [mut major, mut minor, mut patch] = [0; 3];
    // SAFETY: this is `LLVMGetVersion`, which has had this type in every version.
    unsafe {
        std::mem::transmute::<*mut c_void, GetVersion>(get_version)(
            &mut major, &mut minor, &mut patch,
        );
    }
    if major < OLDEST_VERSION {
        return Err(format!("it is LLVM {major}, and irjit needs {OLDEST_VERSION} or later"));
    }
    Ok(())
}
