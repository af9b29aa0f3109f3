//! IR that is made at run time.

use crate::{Outcome, kind};
use irjit::{
    Buffer, CancelToken, ElementType, ErrorKind, Func, Module, Type, Value, View, ViewMut,
};
use std::sync::{Arc, OnceLock, mpsc};

const ARRAYS: &str = include_str!("arrays.mlir");
const FUNCTIONS: &str = include_str!("functions.mlir");

type Unary = Func<'static, (i32,), i32>;

#[test]
fn invalid_text_is_a_compile_error_with_its_place() {
    let text = "func.func @f(%x: i32) -> f32 {\n  return %x : i32\n}";
    let error = Module::builder().file_name("user.mlir").compile(text).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Compile);
    assert!(error.to_string().contains("user.mlir:2:3"), "{error}");
}

#[test]
fn deep_text_is_safe_on_a_small_stack() {
    let nest = |depth: usize| {
        let (open, close) = ("scf.if %c {\n".repeat(depth), "}\n".repeat(depth));
        format!("func.func @f(%c: i1) {{ {open} cf.assert %c, \"\" {close} return }}")
    };
    let check = move || {
        let deep = Module::compile(&nest(100))?;
        assert_eq!(kind(Module::compile(&nest(100_000))), ErrorKind::Compile);
        deep.kernel("f")?.typed::<(bool,), ()>()?.call((true,))
    };
    let thread = std::thread::Builder::new().stack_size(256 << 10).spawn(check);
    thread.unwrap().join().unwrap().unwrap();
}

#[test]
fn reflection_describes_public_kernels() -> Outcome {
    let module = Module::compile(
        "/// Does nothing.
         func.func @f(%x: memref<2x?xf32>, %y: memref<*xi1> {irjit.access = \"write\"})
             -> memref<2x?xf32> attributes {irjit.name = \"g\"} {
           return %x : memref<2x?xf32>
         }
         func.func private @hidden() { return }
         func.func @odd(%x: i4) { return }",
    )?;
    assert_eq!(
        format!("{module:?}"),
        "Module [g: fn(View<f32, 2>, DynViewMut<bool>) -> Buffer<f32, 2>]"
    );
    let kernel = module.kernel("g")?;
    assert_eq!(
        kernel.signature().params()[0],
        Type::View { element: ElementType::F32, rank: Some(2) }
    );
    assert!(kernel.param_names().eq(["x", "y"]));
    assert_eq!((kernel.docs(), kernel.unsafety()), ("Does nothing.", None));
    assert_eq!([kernel.param_shape(0), kernel.result_shape(0)], [Some(&[Some(2), None][..]); 2]);
    assert_eq!([kernel.param_shape(1), kernel.param_shape(2), kernel.result_shape(1)], [None; 3]);
    for name in ["f", "hidden", "odd"] {
        assert_eq!(kind(module.kernel(name)), ErrorKind::Signature);
    }
    Ok(())
}

#[test]
fn a_typed_call_needs_exactly_the_kernels_types() -> Outcome {
    let kernel = Module::compile(ARRAYS)?.kernel("set_first")?;
    assert_eq!(kind(kernel.typed::<(f32, View<f32, 1>), ()>()), ErrorKind::Signature);
    assert_eq!(kind(kernel.typed::<(f32, ViewMut<f32, 2>), ()>()), ErrorKind::Signature);
    assert_eq!(kind(kernel.typed::<(f64, ViewMut<f32, 1>), ()>()), ErrorKind::Signature);
    assert_eq!(kind(kernel.typed::<(f32, ViewMut<f32, 1>), f32>()), ErrorKind::Signature);
    let set_first = kernel.typed::<(f32, ViewMut<f32, 1>), ()>()?;
    for value in [1.0, 2.0] {
        let mut y = [0.0];
        set_first.call((value, ViewMut::new(&mut y, [1])?))?;
        assert_eq!(y, [value]);
    }
    Ok(())
}

#[test]
fn a_dynamic_call_checks_each_argument() -> Outcome {
    let module = Module::compile(ARRAYS)?;
    let (set_first, mut y) = (module.kernel("set_first")?, [0.0f32; 2]);
    set_first.call(&mut [3.0f32.into(), ViewMut::new(&mut y, [2])?.into()])?;
    assert_eq!(y, [3.0, 0.0]);
    let wrong: [Vec<Value>; 5] = [
        vec![3.0f32.into()],
        vec![3.0f64.into(), Buffer::from(vec![0.0f32]).into()],
        vec![3.0f32.into(), Buffer::from(vec![0i32]).into()],
        vec![3.0f32.into(), Buffer::from_vec(vec![0.0f32], [1, 1])?.into()],
        vec![3.0f32.into(), View::new(&y, [2])?.into()],
    ];
    for mut args in wrong {
        assert_eq!(kind(set_first.call(&mut args)), ErrorKind::Signature);
    }
    Ok(())
}

#[test]
fn dynamic_results_are_arguments_again() -> Outcome {
    let module = Module::compile(ARRAYS)?;
    let matrix = Value::buffer_from_bytes(ElementType::F32, &[1, 2], &[0; 8])?;
    let mut results = module.kernel("same_unranked")?.call(&mut [matrix])?;
    module.kernel("mark_corner")?.call(&mut results)?;
    assert_eq!(results[0].shape(), Some(&[1, 2][..]));
    assert_eq!(results[0].as_bytes().unwrap()[..4], 1f32.to_ne_bytes());
    assert_eq!(kind(results[0].get::<f32>()), ErrorKind::Signature);
    assert_eq!(kind(results.remove(0).into_buffer::<i32>()), ErrorKind::Signature);
    Ok(())
}

#[test]
fn bytes_must_be_a_value_of_their_type() {
    assert_eq!(kind(Value::scalar_from_bytes(ElementType::Bool, &[2])), ErrorKind::Signature);
    assert_eq!(kind(Value::scalar_from_bytes(ElementType::I16, &[2])), ErrorKind::ShapeMismatch);
    let huge = Value::buffer_from_bytes(ElementType::I64, &[1 << 61], &[]);
    assert_eq!(kind(huge), ErrorKind::ShapeMismatch);
}

#[test]
fn function_values_cross_dynamic_calls() -> Outcome {
    let module = Module::compile(FUNCTIONS)?;
    let apply_twice = module.kernel("get_apply_twice")?.call(&mut [])?.remove(0);
    let double = Func::new(|x: i32| x * 2);
    let reciprocal = module.kernel("either")?.call(&mut [false.into(), double.clone().into()])?;
    drop(module);
    assert_eq!(apply_twice.call(&mut [double.into(), 1.into()])?[0].get::<i32>()?, 4);
    assert_eq!(kind(apply_twice.call(&mut [1.into(), 1.into()])), ErrorKind::Signature);
    let reciprocal: Unary = reciprocal.into_iter().next().unwrap().into_func()?;
    assert_eq!(reciprocal.call((5,))?, 20);
    Ok(())
}

#[test]
fn host_functions_are_checked_against_their_declarations() -> Outcome {
    let wrong = Module::builder().host("divide", |a: i32| a).compile(FUNCTIONS);
    assert_eq!(kind(wrong), ErrorKind::Signature);
    let missing = Module::compile(FUNCTIONS)?.kernel("get_divide")?.compile();
    assert_eq!(kind(missing), ErrorKind::Signature);

    let module = Module::builder()
        .host("divide", |a: i32, b: i32| (a / b, a % b))
        .host("count_up", |mut y: ViewMut<i32, 1>| y.fill(1))
        .host("compose_with_self", |f: Unary| f)
        .host("sqrtf", f32::sqrt)
        .host("not_declared", || ())
        .compile(FUNCTIONS)?;
    let use_hosts =
        module.kernel("use_hosts")?.typed::<(ViewMut<i32, 1>, Unary), (i32, i32, f32)>()?;
    let mut y = [0; 2];
    let results = use_hosts.call((ViewMut::new(&mut y, [2])?, Func::new(|x: i32| x + 2)))?;
    assert_eq!((results, y), ((4, 1, 2.0), [1, 1]));
    Ok(())
}

#[test]
fn a_module_is_unloaded_with_its_last_user() -> Outcome {
    let witness = Arc::new(());
    let captured = witness.clone();
    let host = move |a: i32, b: i32| (a + b, Arc::strong_count(&captured) as i32);
    let module = Module::builder().host("divide", host).compile(FUNCTIONS)?;
    let either = module.kernel("either")?.typed::<(bool, Unary), Unary>()?;
    let compiled = either.call((false, Func::new(|x: i32| x)))?;
    drop((module, either));
    assert_eq!((compiled.call((2,))?, Arc::strong_count(&witness)), (50, 2));
    drop(compiled);
    assert_eq!(Arc::strong_count(&witness), 1);
    Ok(())
}

#[test]
fn unsafe_ir_needs_an_unsafe_method() -> Outcome {
    let module = Module::compile(
        "func.func private @labs(i64) -> i64 attributes {irjit.extern_c}
         func.func private @no_such_c_function() attributes {irjit.extern_c}
         func.func @f(%x: i64) -> i64 {
           %y = call @labs(%x) : (i64) -> i64
           return %y : i64
         }
         func.func @g() {
           call @no_such_c_function() : () -> ()
           return
         }",
    )?;
    let kernel = module.kernel("f")?;
    assert!(kernel.unsafety().unwrap().contains("labs"));
    assert_eq!(kind(kernel.call(&mut [1i64.into()])), ErrorKind::Signature);
    assert_eq!(kind(kernel.typed::<(i64,), i64>()), ErrorKind::Signature);
    // SAFETY: C's `labs` has this type, and the magnitude fits.
    assert_eq!(unsafe { kernel.assume_safe() }.typed::<(i64,), i64>()?.call((-4,))?, 4);
    assert_eq!(kind(module.kernel("g")?.compile()), ErrorKind::Unavailable);
    // SAFETY: there is no such library to run.
    let builder = unsafe { Module::builder().library("./no-such-library.so") };
    assert_eq!(kind(builder.compile("")), ErrorKind::Unavailable);
    Ok(())
}

#[test]
fn a_variadic_declaration_is_c_even_with_a_built_ins_name() -> Outcome {
    let module = Module::compile(
        "llvm.func @printI64(i64, ...)
         func.func @f(%x: i64) {
           llvm.call @printI64(%x) vararg(!llvm.func<void (i64, ...)>) : (i64) -> ()
           return
         }",
    )?;
    assert!(module.kernel("f")?.unsafety().unwrap().contains("printI64"));
    Ok(())
}

#[test]
fn printing_through_a_pointer_is_unsafe() -> Outcome {
    let module = Module::compile(
        "func.func private @printString(!llvm.ptr)
         func.func @f() {
           %null = llvm.mlir.zero : !llvm.ptr
           call @printString(%null) : (!llvm.ptr) -> ()
           return
         }",
    )?;
    assert!(module.kernel("f")?.unsafety().unwrap().contains("printString"));
    Ok(())
}

#[test]
fn a_memory_limit_counts_what_a_call_holds_at_once() -> Outcome {
    let module =
        Module::builder().memory_limit(1 << 20).host("look", |_: View<i8, 1>| ()).compile(
            "func.func private @look(memref<?xi8>)
         memref.global @large : memref<2000000xi8> = uninitialized
         func.func @churn(%kept_len: index, %len: index) -> memref<?xi8> {
           %kept = memref.alloc(%kept_len) : memref<?xi8>
           affine.for %i = 0 to 10 {
             %scratch = memref.alloc(%len) : memref<?xi8>
             func.call @look(%scratch) : (memref<?xi8>) -> ()
           }
           return %kept : memref<?xi8>
         }
         func.func @global() -> memref<2000000xi8> {
           %large = memref.get_global @large : memref<2000000xi8>
           return %large : memref<2000000xi8>
         }",
        )?;
    let churn = module.kernel("churn")?.typed::<(usize, usize), Buffer<i8, 1>>()?;
    assert_eq!(kind(churn.call((600_000, 600_000))), ErrorKind::Allocation);
    let kept = [churn.call((600_000, 400_000))?, churn.call((600_000, 400_000))?];
    assert_eq!(kept.map(|buffer| buffer.len()), [600_000; 2]);
    assert_eq!(kind(module.kernel("global")?.call(&mut [])), ErrorKind::Allocation);
    Ok(())
}

#[test]
fn a_memory_limit_counts_each_global_once() -> Outcome {
    let table = "memref<400000xi8>";
    let mut text = String::new();
    for (name, constant, value) in [("a", "constant", 1), ("b", "", 2), ("c", "constant", 3)] {
        text += &format!(
            "memref.global {constant} @{name} : {table} = dense<{value}>
             func.func @read_{name}(%variant: index {{irjit.specialize}}, %at: index) -> i8 {{
               %table = memref.get_global @{name} : {table}
               %value = memref.load %table[%at] : {table}
               return %value : i8
             }}"
        );
    }
    let module = Module::builder().memory_limit(1 << 20).compile(&text)?;
    let read =
        |name, variant| module.kernel(name)?.typed::<(usize, usize), i8>()?.call((variant, 9));
    for variant in 0..3 {
        assert_eq!((read("read_a", variant)?, read("read_b", variant)?), (1, 2));
    }
    assert_eq!(kind(read("read_c", 0)), ErrorKind::Allocation);
    Ok(())
}

#[test]
fn a_memory_limit_counts_the_functions_that_callbacks_return() -> Outcome {
    let adder = |n: i32| Unary::new(move |x: i32| x + n);
    let module = Module::builder().memory_limit(1 << 12).host("adder", adder).compile(
        "func.func private @adder(i32) -> ((i32) -> i32)
         func.func @count(%times: index) -> i32 {
           %one = arith.constant 1 : i32
           %last = affine.for %i = 0 to %times iter_args(%x = %one) -> i32 {
             %f = func.call @adder(%x) : (i32) -> ((i32) -> i32)
             %y = func.call_indirect %f(%one) : (i32) -> i32
             affine.yield %y : i32
           }
           return %last : i32
         }",
    )?;
    let count = module.kernel("count")?.typed::<(usize,), i32>()?;
    assert_eq!(kind(count.call((1000,))), ErrorKind::Allocation);
    assert_eq!(count.call((10,))?, 11);
    Ok(())
}

/// `@hold` keeps `%len` bytes on each of `%depth` levels, and goes down through `@same`'s result.
fn holding_module(alignment: usize) -> Result<Module, irjit::Error> {
    type Hold = Func<'static, (usize, usize), ()>;
    let builder = Module::builder().memory_limit(1 << 20);
    builder.host("same", |f: Hold| f).host("look", |_: View<i8, 1>| ()).compile(&format!(
        "func.func private @same((index, index) -> ()) -> ((index, index) -> ())
         func.func private @look(memref<?xi8>)
         func.func @hold(%depth: index, %len: index) {{
           affine.if affine_set<()[n] : (n >= 1)>()[%depth] {{
             %kept = memref.alloc(%len) {{alignment = {alignment}}} : memref<?xi8>
             %rest = affine.apply affine_map<()[n] -> (n - 1)>()[%depth]
             %hold = func.constant @hold : (index, index) -> ()
             %again = func.call @same(%hold) : ((index, index) -> ()) -> ((index, index) -> ())
             func.call_indirect %again(%rest, %len) : (index, index) -> ()
             func.call @look(%kept) : (memref<?xi8>) -> ()
           }}
           return
         }}"
    ))
}

#[test]
fn a_memory_limit_counts_padding_and_calls_that_pass_through_rust() -> Outcome {
    for (alignment, len) in [(1, 100_000), (65536, 1)] {
        let hold = holding_module(alignment)?.kernel("hold")?.typed::<(usize, usize), ()>()?;
        assert_eq!(kind(hold.call((20, len))), ErrorKind::Allocation);
        hold.call((5, len))?;
    }
    Ok(())
}

#[test]
fn braces_in_a_quoted_type_are_text() -> Outcome {
    let module = Module::builder().host("make", || Buffer::from(vec![0f32; 3])).compile(
        r#"func.func private @make() -> memref<4xf32, "{} {}">
           func.func @f() {
             %m = call @make() : () -> memref<4xf32, "{} {}">
             return
           }"#,
    )?;
    let message = module.kernel("f")?.call(&mut []).unwrap_err().to_string();
    assert!(message.contains(r#"size 3 in dimension 0, but its type `memref<4xf32, "{} {}">`"#));
    Ok(())
}

#[test]
fn recursion_through_a_host_function_is_an_error_on_a_small_stack() -> Outcome {
    static AGAIN: OnceLock<irjit::Kernel> = OnceLock::new();
    let overflows = || match AGAIN.get().unwrap().call(&mut []) {
        Ok(results) => results[0].get::<bool>().unwrap(),
        Err(error) => error.kind() == ErrorKind::StackOverflow,
    };
    let module = Module::builder().host("overflows", overflows).compile(
        "func.func private @overflows() -> i1
         func.func @f() -> i1 {
           %r = call @overflows() : () -> i1
           return %r : i1
         }",
    )?;
    let kernel = module.kernel("f")?;
    AGAIN.get_or_init(|| kernel).compile()?;
    for stack_size in [64 << 10, 2 << 20] {
        let thread = std::thread::Builder::new().stack_size(stack_size).spawn(overflows);
        assert!(thread.unwrap().join().unwrap());
    }
    Ok(())
}

#[test]
fn a_long_built_in_can_be_cancelled() -> Outcome {
    let token = CancelToken::new();
    let canceller = token.clone();
    let module = Module::builder().host("cancel", move || canceller.cancel()).compile(
        "func.func private @cancel()
         func.func private @verifyMemRefF32(memref<*xf32>, memref<*xf32>) -> i64
         func.func @compare(%x: memref<*xf32>) -> i64 {
           call @cancel() : () -> ()
           %r = call @verifyMemRefF32(%x, %x) : (memref<*xf32>, memref<*xf32>) -> i64
           return %r : i64
         }",
    )?;
    let endless = View::strided(&[0f32], 0, [1 << 60], [0])?;
    let outcome = module.kernel("compare")?.cancelled_by(&token).call(&mut [endless.into()]);
    assert_eq!(kind(outcome), ErrorKind::Cancelled);
    Ok(())
}

#[test]
fn a_running_call_can_be_cancelled() -> Outcome {
    let (started, has_started) = mpsc::channel();
    let module = Module::builder().host("started", move || _ = started.send(())).compile(
        "func.func private @started()
         func.func @spin(%forever: i1) {
           call @started() : () -> ()
           cf.br ^again
         ^again:
           cf.cond_br %forever, ^again, ^end
         ^end:
           return
         }",
    )?;
    let token = CancelToken::new();
    let spin = module.kernel("spin")?.cancelled_by(&token).typed::<(bool,), ()>()?;
    spin.call((false,))?;
    has_started.recv().unwrap();
    std::thread::scope(|scope| {
        let call = scope.spawn(|| spin.call((true,)));
        has_started.recv().unwrap();
        token.cancel();
        assert_eq!(kind(call.join().unwrap()), ErrorKind::Cancelled);
    });
    assert_eq!(kind(spin.call((false,))), ErrorKind::Cancelled);
    module.kernel("spin")?.typed::<(bool,), ()>()?.call((false,))
}

/// The cache's folder is read once in a process, so the test runs itself again.
#[test]
fn a_builder_sets_the_level_and_can_skip_the_cache() -> Outcome {
    const MARKER: &str = "IRJIT_TEST_OWN_CACHE";
    let Some(folder) = std::env::var_os(MARKER) else {
        let folder = tempfile::tempdir().unwrap();
        let mut again = std::process::Command::new(std::env::current_exe().unwrap());
        again.arg("a_builder_sets_the_level").env(MARKER, folder.path());
        let output = again.env("IRJIT_CACHE", folder.path()).output().unwrap();
        let printed = String::from_utf8_lossy(&output.stdout);
        assert!(printed.contains("1 passed"), "{printed}");
        return Ok(());
    };
    let text = "func.func @twice(%x: i32) -> i32 {
        %sum = arith.addi %x, %x : i32
        return %sum : i32
    }";
    let files_after = |builder: irjit::ModuleBuilder| -> Result<usize, irjit::Error> {
        assert_eq!(builder.compile(text)?.kernel("twice")?.typed::<(i32,), i32>()?.call((4,))?, 8);
        Ok(std::fs::read_dir(&folder).unwrap().count())
    };
    assert_eq!(files_after(Module::builder().cache(false))?, 0);
    let with_one = files_after(Module::builder())?;
    assert_eq!(files_after(Module::builder().opt_level(irjit::OptLevel::O1))?, with_one + 1);
    Ok(())
}
