//! DLLs.

use libloading::os::windows::{
    self, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS, LOAD_WITH_ALTERED_SEARCH_PATH,
};
use std::error::Error;
use std::ffi::c_void;
use std::mem::ManuallyDrop;
use std::path::Path;
use std::sync::LazyLock;
use windows_sys::Win32::System::ProcessStatus::K32EnumProcessModules;
use windows_sys::Win32::System::Threading::GetCurrentProcess;

/// A DLL. It is never closed, because it may have left threads or handlers behind.
pub(crate) struct Library(ManuallyDrop<windows::Library>);

impl Library {
    /// NVIDIA's driver.
    #[cfg(feature = "cuda")]
    pub(crate) const CUDA_DRIVER: &str = "nvcuda.dll";

    /// A bare name is looked for beside the program and in the system's folder, but not in the
    /// working folder.
    ///
    /// # Safety
    /// Opening a library runs its initialisers.
    pub(crate) unsafe fn open(path: &Path) -> Result<Self, String> {
        let (place, flags) = if path.file_name() == Some(path.as_os_str()) {
            (path.to_owned(), LOAD_LIBRARY_SEARCH_DEFAULT_DIRS)
        } else {
            let place = std::path::absolute(path).map_err(|error| error.to_string())?;
            (place, LOAD_WITH_ALTERED_SEARCH_PATH)
        };
        // SAFETY: the caller vouches for the library.
        match unsafe { windows::Library::load_with_flags(&place, flags) } {
            Ok(library) => Ok(Self(ManuallyDrop::new(library))),
            Err(error) => Err(format!("{}: {}", path.display(), error.source().unwrap_or(&error))),
        }
    }

    pub(crate) fn find(&self, name: &str) -> Option<usize> {
        // SAFETY: only the address is taken.
        let address = unsafe { self.0.get::<*mut c_void>(name) }.ok()?.as_raw_ptr();
        (!address.is_null()).then(|| address.expose_provenance())
    }

    /// Looks in the program, then in the C library, then in every DLL that is loaded. Some of those
    /// have a `malloc` or a `puts` of their own, which would not work with the program's.
    pub(crate) fn find_in_process(name: &str) -> Option<usize> {
        static C_LIBRARY: LazyLock<Option<Library>> =
            // SAFETY: it is the system's own.
            LazyLock::new(|| unsafe { Library::open("ucrtbase.dll".as_ref()) }.ok());
        let loaded = Self::all_loaded();
        let (program, others) = loaded.split_first()?;
        (program.find(name))
            .or_else(|| C_LIBRARY.as_ref()?.find(name))
            .or_else(|| inline_in_headers(name))
            .or_else(|| others.iter().find_map(|library| library.find(name)))
    }

    /// The program comes first.
    fn all_loaded() -> Vec<Self> {
        const MOST: usize = 2048;
        let (mut handles, mut bytes) = (vec![std::ptr::null_mut(); MOST], 0);
        let room = size_of_val(&handles[..]) as u32;
        // SAFETY: it writes at most `room` bytes of handles.
        unsafe {
            K32EnumProcessModules(GetCurrentProcess(), handles.as_mut_ptr(), room, &mut bytes)
        };
        handles.truncate(bytes as usize / size_of::<*mut c_void>());
        // SAFETY: each is the handle of a module, and is never closed.
        let borrow = |it: *mut c_void| unsafe { windows::Library::from_raw(it as isize) };
        handles.into_iter().map(|handle| Self(ManuallyDrop::new(borrow(handle)))).collect()
    }
}

/// Functions that the C library's DLL lacks, and that the program was linked with instead.
fn inline_in_headers(name: &str) -> Option<usize> {
    let function: *const () = match name {
        "printf" => libc::printf as _,
        "fprintf" => libc::fprintf as _,
        "sprintf" => libc::sprintf as _,
        "snprintf" => libc::snprintf as _,
        _ => return None,
    };
    Some(function.expose_provenance())
}
