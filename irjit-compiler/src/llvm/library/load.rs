//! Loads one library and, if it will do, points the stubs at it.

use super::search::OLDEST_VERSION;
use super::symbols::{CALLED, NAMES, SLOTS};
use libloading::Library;
use std::error::Error;
use std::ffi::{c_uint, c_void};
use std::mem::ManuallyDrop;
use std::path::Path;

/// Binds the stubs to the library at `path`, or says why not. The caller excludes other threads.
pub(super) fn load(path: &Path) -> Result<(), String> {
    // SAFETY: the library's initialisers are trusted, as the user's setting, toolchain or system
    // chose it.
    let library = unsafe { open(path) }.map_err(|error| {
        let reason = error.source().map_or_else(|| error.to_string(), ToString::to_string);
        reason.trim_start_matches(&format!("{}: ", path.display())).to_owned()
    })?;
    // LLVM cannot be unloaded.
    let library = ManuallyDrop::new(library);
    let find = |name: &str| {
        // SAFETY: the symbol is only taken as an address.
        unsafe { library.get::<*mut c_void>(name) }.map_or(std::ptr::null_mut(), |it| *it)
    };
    check_version(find("LLVMGetVersion"))?;
    for target in ["LLVMInitializeX86Target", "LLVMInitializeAArch64Target"] {
        if find(target).is_null() {
            return Err("it was built without the x86 or the AArch64 target".into());
        }
    }
    let functions: Vec<_> = NAMES.split_terminator('\0').map(|name| (name, find(name))).collect();
    if let Some((name, _)) = functions[..CALLED].iter().find(|(_, address)| address.is_null()) {
        return Err(format!("it has no `{name}`"));
    }
    for (slot, (_, address)) in functions.into_iter().enumerate() {
        // SAFETY: there is a slot for each name, and no stub runs before a library is bound. Only
        // functions that irjit does not call stay null.
        unsafe { SLOTS[slot] = address };
    }
    Ok(())
}

/// # Safety
/// Opening a library runs its initialisers.
unsafe fn open(path: &Path) -> Result<Library, libloading::Error> {
    #[cfg(windows)]
    if let Ok(path) = std::path::absolute(path) {
        use libloading::os::windows::{self, LOAD_WITH_ALTERED_SEARCH_PATH as BESIDE_IT};
        // SAFETY: the caller vouches for the library, and so for the DLLs that lie beside it.
        return unsafe { windows::Library::load_with_flags(&path, BESIDE_IT) }.map(Library::from);
    }
    // SAFETY: the caller vouches for the library.
    unsafe { Library::new(path) }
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
