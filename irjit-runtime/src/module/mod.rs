//! [`Module`]: IR that is made at run time.

mod builder;
mod kernel;
mod reflect;

pub use builder::ModuleBuilder;
pub use kernel::{Kernel, Prepared, TypedKernel};

use crate::embedded::no_such_kernel;
use crate::error::Error;
use crate::instance::Instance;
use reflect::Function;
use std::fmt;
use std::sync::Arc;

/// MLIR that is compiled while the program runs.
///
/// Clones share one module, with its code and its mutable globals. It is unloaded when the last
/// clone, [`Kernel`] and [`Func`](crate::Func) that came from it is dropped.
///
/// ```
/// # use irjit_runtime::Module;
/// let module = Module::compile(
///     "func.func @square(%x: f64) -> f64 {
///        %y = arith.mulf %x, %x : f64
///        return %y : f64
///      }",
/// )?;
/// let square = module.kernel("square")?;
/// assert_eq!(square.signature().to_string(), "fn(f64) -> f64");
///
/// // With the types checked once,
/// assert_eq!(square.typed::<(f64,), f64>()?.call((3.0,))?, 9.0);
/// // or at each call.
/// assert_eq!(square.call(&mut [4.0.into()])?[0].get::<f64>()?, 16.0);
/// # Ok::<(), irjit_runtime::Error>(())
/// ```
#[derive(Clone)]
pub struct Module(Arc<Shared>);

struct Shared {
    instance: Instance,
    /// The functions that have a Rust signature, private ones too.
    functions: Vec<Arc<Function>>,
}

impl Module {
    /// Parses and verifies `text`. A kernel's machine code is made by its first call, or by
    /// [`Kernel::compile`].
    ///
    /// # Errors
    /// [`Compile`](crate::ErrorKind::Compile) if the IR is invalid or not supported, with the line,
    /// column and snippet of each fault.
    pub fn compile(text: &str) -> Result<Self, Error> {
        Self::builder().compile(text)
    }

    /// Starts a module that has host functions, a file name or a memory limit.
    pub fn builder() -> ModuleBuilder {
        ModuleBuilder::default()
    }

    /// The public function called `name`: its `irjit.name`, or else its symbol.
    ///
    /// # Errors
    /// [`Signature`](crate::ErrorKind::Signature) if there is none, or if a type in its signature
    /// has no Rust form.
    pub fn kernel(&self, name: &str) -> Result<Kernel, Error> {
        self.find(name, |kernel| kernel.public && kernel.name == name)
    }

    /// The function with this symbol, even if it is private.
    #[doc(hidden)]
    pub fn function(&self, symbol: &str) -> Result<Kernel, Error> {
        self.find(symbol, |kernel| kernel.symbol == symbol)
    }

    /// The public functions that Rust can call, in the order written.
    pub fn kernels(&self) -> impl Iterator<Item = Kernel> {
        self.public().map(|function| Kernel::new(self, function))
    }

    fn public(&self) -> impl Iterator<Item = &Arc<Function>> {
        self.0.functions.iter().filter(|function| function.is_public)
    }

    fn find(
        &self,
        name: &str,
        wanted: impl Fn(&irjit_ir::interface::Kernel) -> bool,
    ) -> Result<Kernel, Error> {
        let program = self.0.instance.program()?;
        let missing = || no_such_kernel(name, self.public().map(|function| function.name()));
        let kernel = program.interface.kernels.iter().find(|k| wanted(k)).ok_or_else(missing)?;
        reflect::signature(&kernel.signature, &program.source)?;
        let function = self.0.functions.iter().find(|each| each.plain.symbol == *kernel.symbol);
        Ok(Kernel::new(self, function.ok_or_else(missing)?))
    }
}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Module ")?;
        f.debug_list().entries(self.kernels()).finish()
    }
}
