//! What LLVM says while it makes code. Unheard, it prints a warning, and ends the process on an error.

#![allow(unsafe_code)]

use super::Code;
use super::inspect::LLVMGetDiagInfoSeverity;
use inkwell::context::Context;
use llvm_sys::LLVMDiagnosticSeverity;
use llvm_sys::core::*;
use llvm_sys::prelude::LLVMDiagnosticInfoRef;
use std::cell::RefCell;
use std::ffi::{CStr, c_uint, c_void};

pub(in crate::llvm) enum Report {
    Error(String),
    /// A frame beyond what [`Code::limit_frame`] allowed.
    LargeFrame {
        function: String,
        bytes: u64,
    },
}

impl Report {
    fn large_frame(text: &str) -> Option<Self> {
        let (bytes, rest) = text.split_once("stack frame size (")?.1.split_once(')')?;
        let function = rest.split_once(" in function '")?.1.strip_suffix('\'')?;
        Some(Self::LargeFrame { function: function.into(), bytes: bytes.parse().ok()? })
    }
}

type Reports = RefCell<Vec<Report>>;

extern "C" fn hear(info: LLVMDiagnosticInfoRef, reports: *mut c_void) {
    // SAFETY: LLVM passes a live diagnostic, and the list that `listening` lends for as long as
    // this is its handler. The description is a C string that is ours to free.
    let (text, severity, reports) = unsafe {
        let description = LLVMGetDiagInfoDescription(info);
        let text = CStr::from_ptr(description).to_string_lossy().into_owned();
        LLVMDisposeMessage(description);
        (text, LLVMGetDiagInfoSeverity(info), &*reports.cast::<Reports>())
    };
    reports.borrow_mut().extend(if severity == LLVMDiagnosticSeverity::LLVMDSError as c_uint {
        Some(Report::Error(text))
    } else {
        Report::large_frame(&text)
    });
}

impl Code<'_> {
    /// Runs `work`, and also gives what LLVM reported meanwhile.
    pub fn listening<T>(&self, work: impl FnOnce() -> T) -> (T, Vec<Report>) {
        /// Takes the handler away again, also when `work` panics.
        struct Listener<'a>(&'a Context);

        impl Drop for Listener<'_> {
            fn drop(&mut self) {
                // SAFETY: the context is alive.
                unsafe {
                    LLVMContextSetDiagnosticHandler(self.0.raw(), None, std::ptr::null_mut())
                };
            }
        }

        let reports = Reports::default();
        let lent = (&raw const reports).cast_mut().cast();
        // SAFETY: the context is alive, and `listener` is dropped before `reports` is moved.
        unsafe { LLVMContextSetDiagnosticHandler(self.context.raw(), Some(hear), lent) };
        let listener = Listener(self.context);
        let result = work();
        drop(listener);
        (result, reports.into_inner())
    }
}
