//! The C library, which stands in for irjit's runtime in code that C calls.

use super::prelude::*;
use irjit_abi::platform::Os;

/// Where text goes, by its file descriptor.
#[derive(Clone, Copy)]
pub(super) enum Stream {
    Output = 1,
    Error = 2,
}

impl<'c> Emitter<'c> {
    fn is_for_windows(&self) -> bool {
        self.job.target.os == Os::Windows
    }

    fn libc_function(&self, name: &str, ty: inkwell::types::FunctionType<'c>) -> Function<'c> {
        self.for_c(self.declare(&self.c_name(name), ty))
    }

    /// Calls a function whose type follows from `args` and `result`.
    fn libc(&self, name: &str, args: &[Val<'c>], result: Option<Ty<'c>>) -> Option<Val<'c>> {
        let ty = self.type_of_call(args, result);
        self.call_c_function(ty, self.pointer_to(self.libc_function(name, ty)), args)
    }

    fn libc_pointer(&self, name: &str, args: &[Val<'c>]) -> Val<'c> {
        self.libc(name, args, Some(self.ptr())).expect("the call has a result")
    }

    pub(super) fn malloc(&mut self, bytes: Val<'c>) -> Val<'c> {
        let memory = self.libc_pointer("malloc", &[bytes]);
        self.require_memory(memory, bytes);
        memory
    }

    pub(super) fn free(&self, memory: Val<'c>) {
        self.libc("free", &[memory], None);
    }

    /// Memory for [`Self::free_aligned`], or null. `bytes` is a multiple of `alignment`.
    pub(super) fn allocate_aligned(&self, bytes: Val<'c>, alignment: Val<'c>) -> Val<'c> {
        match self.is_for_windows() {
            true => self.libc_pointer("_aligned_malloc", &[bytes, alignment]),
            false => self.libc_pointer("aligned_alloc", &[alignment, bytes]),
        }
    }

    pub(super) fn free_aligned(&self, memory: Val<'c>) {
        self.libc(if self.is_for_windows() { "_aligned_free" } else { "free" }, &[memory], None);
    }

    /// Whether `free` takes what [`Self::allocate_aligned`] gives.
    pub(super) fn can_free_aligned(&self) -> bool {
        !self.is_for_windows()
    }

    /// As `fprintf`. `values` are promoted already, as C promotes variadic arguments.
    pub(super) fn print_with_libc(&self, stream: Stream, format: Val<'c>, values: &[Val<'c>]) {
        let descriptor = self.int(self.i32(), stream as i64);
        if self.is_for_windows() {
            // The `printf` family is inline in Microsoft's headers. A `va_list` points to words.
            let (stream, list) =
                (self.libc_pointer("__acrt_iob_func", &[descriptor]), self.stack_words(values));
            let args = [self.word(0), stream, format, self.null(), list];
            self.libc("__stdio_common_vfprintf", &args, Some(self.i32()));
            return;
        }
        let (name, fixed) = match stream {
            Stream::Output => ("printf", vec![format]),
            Stream::Error => ("dprintf", vec![descriptor, format]),
        };
        let params: Vec<_> = fixed.iter().map(Val::get_type).collect();
        let ty = self.function_type(&params, Some(self.i32()), true);
        let function = self.pointer_to(self.libc_function(name, ty));
        self.call_c_function(ty, function, &[&fixed, values].concat());
    }

    /// Ends the block, and the process, with a message.
    pub(super) fn abort_with(&self, format: &str, values: &[Val<'c>]) {
        let flush = || self.libc("fflush", &[self.null()], Some(self.i32()));
        flush();
        self.print_with_libc(Stream::Error, self.text(format.as_bytes()), values);
        if self.is_for_windows() {
            // There, standard error has a buffer unless it is a console.
            flush();
        }
        self.mark(self.libc_function("abort", self.type_of_call(&[], None)), "cold");
        self.libc("abort", &[], None);
        self.unreachable();
    }
}
