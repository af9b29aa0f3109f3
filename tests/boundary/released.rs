//! The API of release 0.1.0, which must keep compiling. Add to this file; never edit it to fit a change.

// Spelling each signature out is the point.
#![allow(clippy::type_complexity)]

use irjit::half::{bf16, f16};
use irjit::num_complex::Complex;
use irjit::*;
use std::fmt::{Debug, Display};
use std::ops::{Index, IndexMut, Range};

type Outcome<T> = Result<T, Error>;
type Matrix = View<'static, f32, 2>;
type MatrixMut = ViewMut<'static, f32, 2>;
type Owned = Buffer<f32, 2>;
type Unary = Func<'static, (f32,), f32>;

/// Each path is a function of this type.
macro_rules! functions {
    ($($path:expr => $ty:ty;)*) => { $(let _: $ty = $path;)* };
}

/// Each type has these traits.
macro_rules! traits {
    ($($ty:ty: [$($bound:tt)*];)*) => {$({
        fn has<T: $($bound)*>() {}
        has::<$ty>();
    })*};
}

kernels!("func.func @same(%x: f32) -> f32 { return %x : f32 }", pub static INLINE);
include_kernels!("examples/saxpy.mlir", static INCLUDED,);

#[test]
fn the_released_api_compiles() {
    functions! {
        same => fn(f32) -> Outcome<f32>;
        saxpy => fn(f32, &'static [f32], &mut Vec<f32>) -> Outcome<()>;
        Kernels::compile => fn(&Kernels, &str) -> Outcome<()>;
        Kernels::compile_all => fn(&Kernels) -> Outcome<()>;
        Error::kind => fn(&Error) -> ErrorKind;
        ElementType::of::<f32> => fn() -> ElementType;
        ElementType::size => fn(&ElementType) -> usize;
        Signature::params => fn(&Signature) -> &[Type];
        Signature::results => fn(&Signature) -> &[Type];

        Matrix::new => fn(&'static [f32], [usize; 2]) -> Outcome<Matrix>;
        Matrix::strided => fn(&'static [f32], usize, [usize; 2], [isize; 2]) -> Outcome<Matrix>;
        Matrix::view => fn(&Matrix) -> Matrix;
        Matrix::t => fn(&Matrix) -> Matrix;
        Matrix::ndim => fn(&Matrix) -> usize;
        Matrix::shape => fn(&Matrix) -> [usize; 2];
        Matrix::strides => fn(&Matrix) -> [isize; 2];
        Matrix::len => fn(&Matrix) -> usize;
        Matrix::is_empty => fn(&Matrix) -> bool;
        Matrix::get => fn(&Matrix, [usize; 2]) -> Option<&'static f32>;
        Matrix::iter => fn(&Matrix) -> Iter<'static, f32, 2>;
        Matrix::as_slice => fn(&Matrix) -> Option<&'static [f32]>;
        Matrix::to_vec => fn(&Matrix) -> Vec<f32>;
        Matrix::to_buffer => fn(&Matrix) -> Owned;
        Matrix::slice_axis => fn(Matrix, usize, Range<usize>) -> Matrix;
        Matrix::slice => fn(Matrix, [Range<usize>; 2]) -> Matrix;
        Matrix::step_axis => fn(Matrix, usize, isize) -> Matrix;
        Matrix::index_axis => fn(Matrix, usize, usize) -> View<'static, f32, 1>;
        Matrix::reversed_axes => fn(Matrix) -> Matrix;
        Matrix::permuted_axes => fn(Matrix, [usize; 2]) -> Matrix;
        Matrix::split_at => fn(Matrix, usize, usize) -> (Matrix, Matrix);

        MatrixMut::new => fn(&'static mut [f32], [usize; 2]) -> Outcome<MatrixMut>;
        MatrixMut::strided => fn(&'static mut [f32], usize, [usize; 2], [isize; 2]) -> Outcome<MatrixMut>;
        MatrixMut::view => for<'v> fn(&'v MatrixMut) -> View<'v, f32, 2>;
        MatrixMut::view_mut => for<'v> fn(&'v mut MatrixMut) -> ViewMut<'v, f32, 2>;
        MatrixMut::get_mut => fn(&mut MatrixMut, [usize; 2]) -> Option<&mut f32>;
        MatrixMut::iter_mut => for<'v> fn(&'v mut MatrixMut) -> IterMut<'v, f32, 2>;
        MatrixMut::as_mut_slice => fn(&mut MatrixMut) -> Option<&mut [f32]>;
        MatrixMut::fill => fn(&mut MatrixMut, f32);
        MatrixMut::split_at => fn(MatrixMut, usize, usize) -> (MatrixMut, MatrixMut);
        DynView::into_ranked => fn(DynView<'static, f32>) -> Outcome<Matrix>;
        DynViewMut::into_ranked => fn(DynViewMut<'static, f32>) -> Outcome<MatrixMut>;

        Owned::from_vec => fn(Vec<f32>, [usize; 2]) -> Outcome<Owned>;
        Owned::shape => fn(&Owned) -> [usize; 2];
        Owned::view => fn(&Owned) -> View<'_, f32, 2>;
        Owned::view_mut => fn(&mut Owned) -> ViewMut<'_, f32, 2>;
        Owned::as_slice => fn(&Owned) -> &[f32];
        Owned::as_mut_slice => fn(&mut Owned) -> &mut [f32];
        Owned::to_vec => fn(&Owned) -> Vec<f32>;
        Owned::into_vec => fn(Owned) -> Vec<f32>;
        DynBuffer::from_vec => fn(Vec<f32>, &[usize]) -> Outcome<DynBuffer<f32>>;
        DynBuffer::rank => fn(&DynBuffer<f32>) -> usize;
        DynBuffer::shape => fn(&DynBuffer<f32>) -> &[usize];
        DynBuffer::into_ranked => fn(DynBuffer<f32>) -> Outcome<Owned>;
        Unary::new => fn(fn(f32) -> f32) -> Unary;
        Unary::call => fn(&Unary, (f32,)) -> Outcome<f32>;

        Module::compile => fn(&str) -> Outcome<Module>;
        Module::builder => fn() -> ModuleBuilder;
        Module::kernel => fn(&Module, &str) -> Outcome<Kernel>;
        |module| module.kernels().collect() => fn(&Module) -> Vec<Kernel>;
        ModuleBuilder::file_name => fn(ModuleBuilder, &str) -> ModuleBuilder;
        ModuleBuilder::memory_limit => fn(ModuleBuilder, usize) -> ModuleBuilder;
        ModuleBuilder::library => unsafe fn(ModuleBuilder, &'static str) -> ModuleBuilder;
        ModuleBuilder::compile => fn(&ModuleBuilder, &str) -> Outcome<Module>;
        |builder| builder.host("f", |x: f32| x) => fn(ModuleBuilder) -> ModuleBuilder;
        Kernel::name => fn(&Kernel) -> &str;
        Kernel::docs => fn(&Kernel) -> &str;
        Kernel::signature => fn(&Kernel) -> &Signature;
        |kernel| kernel.param_names().collect() => fn(&Kernel) -> Vec<&str>;
        Kernel::param_shape => fn(&Kernel, usize) -> Option<&[Option<usize>]>;
        Kernel::result_shape => fn(&Kernel, usize) -> Option<&[Option<usize>]>;
        Kernel::unsafety => fn(&Kernel) -> Option<&str>;
        Kernel::assume_safe => unsafe fn(Kernel) -> Kernel;
        Kernel::cancelled_by => fn(Kernel, &CancelToken) -> Kernel;
        Kernel::compile => fn(&Kernel) -> Outcome<()>;
        Kernel::call => fn(&Kernel, &mut [Value<'_>]) -> Outcome<Vec<Value<'static>>>;
        Kernel::typed => fn(&Kernel) -> Outcome<TypedKernel<(f32,), f32>>;
        |kernel, args| kernel.call(args) => fn(&TypedKernel<(f32,), f32>, (f32,)) -> Outcome<f32>;
        CancelToken::new => fn() -> CancelToken;
        CancelToken::cancel => fn(&CancelToken);
        Value::ty => fn(&Value<'static>) -> Type;
        Value::get => fn(&Value<'static>) -> Outcome<f32>;
        Value::scalar_from_bytes => fn(ElementType, &[u8]) -> Outcome<Value<'static>>;
        Value::into_buffer => fn(Value<'static>) -> Outcome<DynBuffer<f32>>;
        Value::into_func => fn(Value<'static>) -> Outcome<Unary>;
    }
    traits! {
        Error: [std::error::Error + Clone + PartialEq + Send + Sync];
        ErrorKind: [Copy + Debug + Eq];
        Type: [Clone + Display + PartialEq];
        Matrix: [Copy + Debug + PartialEq + Send + Sync + IntoIterator + Index<[usize; 2]> + AsView<f32, 2> + Param];
        MatrixMut: [Debug + Send + IndexMut<[usize; 2]> + AsView<f32, 2> + AsViewMut<f32, 2> + Param];
        Owned: [Clone + Debug + PartialEq + Send + Sync + IntoIterator + AsViewMut<f32, 2> + Output];
        Buffer<f32, 1>: [From<Vec<f32>> + FromIterator<f32>];
        DynBuffer<f32>: [Clone + From<Owned> + Output];
        DeviceBuffer<f32, 2>: [AsView<f32, 2> + AsViewMut<f32, 2> + Send];
        Value<'static>: [From<f32> + From<Matrix> + From<MatrixMut> + From<Owned> + From<Unary>];
        Module: [Clone + Debug + Send + Sync];
        Kernel: [Clone + Debug + Send + Sync];
        Kernels: [Debug + Sync];
        (bool, i8, u128, usize, f16, bf16, Complex<f64>, [i32; 4], Unary): [Params + Output];
        Vec<[f32; 3]>: [AsView<f32, 2> + AsViewMut<f32, 2>];
        std::sync::Arc<[f32]>: [AsView<f32, 1>];
        usize: [Element + ViewIndex<1>];
        fn(f32) -> f32: [Callback<(f32,), f32>];
    }
    {
        use ErrorKind::*;
        let _ = [OutOfBounds, ShapeMismatch, Arithmetic, Assertion, Allocation, StackOverflow];
        let _ = [Aliasing, Reentrant, Cancelled, Signature, Compile, Unavailable];
    }
    assert_eq!(format!("{INLINE:?} {INCLUDED:?}"), r#"Kernels ["same"] Kernels ["saxpy"]"#);
}
