//! `extern "C"` functions, as compiled code can call them.

/// The address of a function [in the artifacts' convention](irjit_abi::in_artifact_convention).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Routine(usize);

impl Routine {
    /// The function at `address` must have that convention. [`routine!`] sees to it.
    pub(crate) fn at(address: *const ()) -> Self {
        Self(address.expose_provenance())
    }

    pub(crate) fn address(self) -> usize {
        self.0
    }

    /// The same address, if C can call it too.
    pub(crate) fn for_c(self) -> Option<usize> {
        (!cfg!(windows)).then_some(self.0)
    }
}

/// `routine!(sin(x))` is the [`Routine`] of an `extern "C"` function. The names in brackets only
/// count its parameters.
#[cfg(not(windows))]
macro_rules! routine {
    ($($function:ident)::+ ($($param:ident),*)) => {{
        let function: unsafe extern "C" fn($($param: _),*) -> _ = $($function)::+;
        $crate::os::Routine::at(function as *const ())
    }};
}

/// `routine!(sin(x))` is the [`Routine`] of an `extern "C"` function: a thunk that changes the
/// convention. The names in brackets only count its parameters.
#[cfg(windows)]
macro_rules! routine {
    ($($function:ident)::+ ($($param:ident),*)) => {{
        // A closure lets the compiler infer the types. Each parameter's type is named after it.
        #[allow(non_camel_case_types)]
        fn thunk_of<F: Copy + Fn($($param),*) -> R, R, $($param),*>(_: F) -> *const () {
            irjit_abi::in_artifact_convention! {
                unsafe fn thunk<F: Copy + Fn($($param),*) -> R, R, $($param),*>(
                    $($param: $param),*
                ) -> R {
                    const { assert!(size_of::<F>() == 0) };
                    // SAFETY: `thunk_of` was given an `F`, and a copy of it has no bytes.
                    let closure: F = unsafe { std::mem::zeroed() };
                    closure($($param),*)
                }
            }
            thunk::<F, R, $($param),*> as *const ()
        }
        $crate::os::Routine::at(thunk_of(|$($param),*| {
            let function: unsafe extern "C" fn($($param: _),*) -> _ = $($function)::+;
            // SAFETY: compiled code passes what the function expects.
            unsafe { function($($param),*) }
        }))
    }};
}

pub(crate) use routine;
