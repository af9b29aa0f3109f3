//! [`ModuleBuilder`]: what a module is given before it is compiled.

use super::reflect::{self, Function};
use super::{Module, Shared};
use crate::call::boundary::{Callback, Output, Params};
use crate::call::record::Host;
use crate::error::{Error, ErrorKind, Result};
use crate::instance::{Instance, Text, parse};
use crate::load::Environment;
use crate::os::Library;
use irjit_compiler::{OptLevel, Options};
use irjit_ir::interface::Provider;
use irjit_ir::{Program, Source};
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The settings of a [`Module`]. One builder can compile any number of them.
///
/// ```
/// # use irjit_runtime::Module;
/// let module = Module::builder().host("next", |x: i32| x + 1).memory_limit(1 << 20).compile(
///     "func.func private @next(i32) -> i32
///      func.func @two() -> i32 {
///        %one = arith.constant 1 : i32
///        %two = call @next(%one) : (i32) -> i32
///        return %two : i32
///      }",
/// )?;
/// assert_eq!(module.kernel("two")?.typed::<(), i32>()?.call(())?, 2);
/// # Ok::<(), irjit_runtime::Error>(())
/// ```
#[derive(Clone, Default)]
#[must_use]
pub struct ModuleBuilder {
    file_name: Option<String>,
    hosts: Vec<Host>,
    libraries: Vec<PathBuf>,
    memory_limit: Option<usize>,
    opt_level: OptLevel,
    skips_cache: bool,
}

impl ModuleBuilder {
    /// Names the text in error messages. The default is `<module>`.
    pub fn file_name(mut self, name: &str) -> Self {
        self.file_name = Some(name.to_owned());
        self
    }

    /// Offers `function` for the declaration called `name`, if the IR has one.
    ///
    /// Write out a closure's parameter types. A kernel that reaches a declaration for which no
    /// function was offered fails with [`ErrorKind::Signature`].
    pub fn host<A: Params + 'static, R: Output + 'static>(
        mut self,
        name: &str,
        function: impl Callback<A, R> + Send + Sync + 'static,
    ) -> Self {
        self.hosts.retain(|host| host.name != name);
        // SAFETY: a `Module` is given only function values that borrow nothing.
        self.hosts.push(unsafe { Host::new(name, function) });
        self
    }

    /// Limits the bytes that one call holds on the heap at a time: its memrefs and tensors, each with
    /// its alignment and a header of about 200 bytes, and the functions that its callbacks have
    /// returned. The module's globals, constant and mutable, may together take as many again. Beyond
    /// that, calls fail with [`ErrorKind::Allocation`]. A call that a callback makes counts apart.
    ///
    /// The memory that the module keeps for the temporaries of later calls counts too, but is given
    /// back before it could make a call fail. So do the cache tiles that a contraction packs.
    pub fn memory_limit(mut self, bytes: usize) -> Self {
        self.memory_limit = Some(bytes);
        self
    }

    /// Sets how hard the compiler works. The default is [`OptLevel::O3`]. For an expression that
    /// runs once over little data, a lower level saves more in compiling than it costs in running.
    pub fn opt_level(mut self, level: OptLevel) -> Self {
        self.opt_level = level;
        self
    }

    /// With `false`, the disk cache is neither read nor written, which suits text that will not be
    /// seen again. `true`, the default, leaves the choice to `IRJIT_CACHE`.
    pub fn cache(mut self, is_used: bool) -> Self {
        self.skips_cache = !is_used;
        self
    }

    /// Looks for `irjit.extern_c` symbols in this shared library, before those of the process.
    ///
    /// # Safety
    /// Compiling opens the library, which runs its initialisers. They must be sound.
    pub unsafe fn library(mut self, path: impl AsRef<Path>) -> Self {
        self.libraries.push(path.as_ref().to_owned());
        self
    }

    /// As [`Module::compile`].
    ///
    /// # Errors
    /// Also [`ErrorKind::Signature`] if a host function has other types than its declaration, and
    /// [`ErrorKind::Unavailable`] if a library cannot be opened.
    pub fn compile(&self, text: &str) -> Result<Module, Error> {
        let program = parse(&Source::new(self.file_name.as_deref().unwrap_or("<module>"), text))?;
        let usual = crate::instance::usual_options(&program.source.origin());
        let options = Options {
            opt_level: self.opt_level,
            is_memory_limited: self.memory_limit.is_some(),
            ..usual
        };
        // SAFETY: the program is as it was loaded, and the options promise nothing.
        unsafe { self.load(program, options) }
    }

    /// A module of a program that is loaded already.
    ///
    /// # Safety
    /// The program's interface, and any specialisations in `options`, must be true.
    #[doc(hidden)]
    pub unsafe fn load(&self, program: Program, mut options: Options) -> Result<Module, Error> {
        self.hosts.iter().try_for_each(|host| check_host(host, &program))?;
        let source = &program.source;
        if irjit_abi::settings::Settings::get().debug == Some(true) {
            options.line_tables = Some(source.origin());
        }
        let environment = Arc::new(Environment {
            origin: source.origin(),
            hosts: self.hosts.iter().cloned().map(Host::boxed).collect(),
            libraries: self.libraries.iter().map(|path| open(path)).collect::<Result<_>>()?,
            memory_limit: self.memory_limit,
            ..Environment::default()
        });
        let kernels = program.interface.kernels.iter();
        let functions = kernels.filter_map(|k| Function::of(k, source)).map(Arc::new).collect();
        let instance = Instance {
            text: Text::Parsed(program),
            options,
            is_cached: !self.skips_cache,
            blobs: &[],
            environment,
        };
        Ok(Module(Arc::new(Shared { instance, functions })))
    }
}

fn open(path: &Path) -> Result<Library> {
    // SAFETY: the caller of `library` vouched for it.
    unsafe { Library::open(path) }.map_err(|reason| {
        let message = format!("cannot open the shared library {}: {reason}", path.display());
        Error::new(ErrorKind::Unavailable, message)
    })
}

fn check_host(Host { name, signature, .. }: &Host, program: &Program) -> Result<()> {
    let import = program.interface.import(name);
    let Some(Provider::Host(declared)) = import.map(|import| &import.provider) else {
        return Ok(());
    };
    let declared = reflect::signature(declared, &program.source)?;
    if declared == *signature {
        return Ok(());
    }
    let message = format!("the host function `{name}` must be `{declared}`, but is `{signature}`");
    Err(Error::new(ErrorKind::Signature, message))
}

impl fmt::Debug for ModuleBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ModuleBuilder")
            .field("file_name", &self.file_name)
            .field("hosts", &self.hosts.iter().map(|host| &host.name).collect::<Vec<_>>())
            .field("libraries", &self.libraries)
            .field("memory_limit", &self.memory_limit)
            .field("opt_level", &self.opt_level)
            .field("cache", &!self.skips_cache)
            .finish()
    }
}
