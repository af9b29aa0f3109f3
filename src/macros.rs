//! The two macros. They pass this crate's path on, so that it may be renamed or re-exported.

/// Turns each public function of some MLIR text into a Rust function.
///
/// ```
/// irjit::kernels!(r#"
///     /// The larger of two numbers.
///     func.func @larger(%a: i32, %b: i32) -> i32 {
///       %max = arith.maxsi %a, %b : i32
///       return %max : i32
///     }
/// "#);
///
/// assert_eq!(larger(3, 8)?, 8);
/// # Ok::<(), irjit::Error>(())
/// ```
///
/// The text is parsed and verified with your crate, and an error in it is a compile error that
/// shows its line. A kernel's machine code is made by its first call.
///
/// - Each `func.func` that is public and has a body becomes a `pub fn` that returns
///   `Result<_, irjit::Error>`. [The guide](crate#types) lists the types. Characters that an
///   identifier cannot have become `_`, and `irjit.name` picks another name.
/// - One with [weights](crate#weights) becomes a type instead, named in upper camel case.
/// - The `///` lines above it become its documentation, and their examples its doctests.
/// - A declaration is one of MLIR's runner utilities or a libm function if it has that name and
///   type. Any other calls the safe Rust function of its name that is in scope here.
/// - A kernel that irjit cannot make safe becomes an `unsafe fn`, whose documentation says why.
///
/// The text may also be put together with `concat!`, `include_str!` and `env!`.
///
/// # Type parameters
///
/// `for T in […];` before the text defines the alias `!T`, and gives functions that are generic
/// over those types. Their bound is a sealed trait, named after the function and the parameter.
/// Several parameters, with commas between them, give every combination.
///
/// ```
/// irjit::kernels!(for T in [u8, u16]; r#"
///     func.func @halve(%x: !T) -> !T {
///       %one = arith.constant 1 : !T
///       %half = arith.shrui %x, %one : !T
///       return %half : !T
///     }
/// "#);
///
/// fn quarter<T: HalveT>(x: T) -> Result<T, irjit::Error> {
///     halve(halve(x)?)
/// }
///
/// assert_eq!((halve(200u8)?, quarter(60_000u16)?), (100, 15_000));
/// # Ok::<(), irjit::Error>(())
/// ```
///
/// # Compiling ahead of the first call
///
/// Name a static after the text to get the module's [`Kernels`](crate::Kernels). It may have
/// documentation, and a `#[cfg]` on it leaves the wrappers alone.
///
/// ```
/// irjit::kernels!("func.func @nothing() { return }", pub static KERNELS);
///
/// KERNELS.compile_all()?;
/// nothing()?; // Does not wait for the compiler.
/// # Ok::<(), irjit::Error>(())
/// ```
#[macro_export]
macro_rules! kernels {
    ($($input:tt)*) => {
        $crate::__private::kernels! { $crate $($input)* }
    };
}

/// As [`kernels!`], for the text of a file. The path is relative to the crate's `Cargo.toml`.
///
/// The text is embedded in your program, and the crate is rebuilt when the file changes. For a
/// file that a build script has made, write `concat!(env!("OUT_DIR"), "/made.mlir")`.
///
/// ```
/// irjit::include_kernels!("examples/saxpy.mlir");
///
/// let mut y = [1.0, 1.0];
/// saxpy(2.0, &[3.0, 4.0], &mut y)?;
/// assert_eq!(y, [7.0, 9.0]);
/// # Ok::<(), irjit::Error>(())
/// ```
#[macro_export]
macro_rules! include_kernels {
    ($($input:tt)*) => {
        $crate::__private::include_kernels! { $crate $($input)* }
    };
}
