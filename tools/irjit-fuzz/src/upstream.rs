//! Confirms legal kernels with MLIR 22's own tools.

use crate::compare::Digest;
use crate::generate::Kernel;
use crate::guarded::restart_watchdog;
use anyhow::{Result, ensure};
use std::fmt::Write;
use std::process::Command;

/// Left to infer layouts, the bufferizer changes a function's result type, but not its callers.
const LOWERING: &str = "--lower-affine --empty-tensor-to-alloc-tensor \
    --one-shot-bufferize=bufferize-function-boundaries|allow-return-allocs-from-loops|\
    function-boundary-type-conversion=identity-layout-map \
    --convert-bufferization-to-memref --convert-linalg-to-loops --convert-vector-to-scf \
    --expand-strided-metadata --lower-affine --convert-scf-to-cf --arith-expand \
    --convert-vector-to-llvm --convert-to-llvm --reconcile-unrealized-casts";

/// Whether the tools are there. Under `IRJIT_REQUIRE_TOOLS=1` they must be.
pub fn is_installed() -> Result<bool> {
    let tools = ["mlir-opt-22", "mlir-runner-22", "llvm-config-22"];
    let found = tools.iter().all(|tool| Command::new(tool).arg("--version").output().is_ok());
    if !found {
        ensure!(
            std::env::var("IRJIT_REQUIRE_TOOLS").as_deref() != Ok("1"),
            "{tools:?} are required"
        );
        eprintln!("skipped the comparison with MLIR's runner: it needs {tools:?}");
    }
    Ok(found)
}

/// How many kernels gave their digest under MLIR's runner. One that it cannot run is passed over.
pub fn confirm(kernels: &[(Kernel, Digest)]) -> Result<usize> {
    if kernels.is_empty() {
        return Ok(0);
    }
    restart_watchdog();
    let Some(printed) = run(&driver(kernels))? else {
        let (first, second) = kernels.split_at(kernels.len() / 2);
        return if first.is_empty() { Ok(0) } else { Ok(confirm(first)? + confirm(second)?) };
    };
    let theirs: Digest = printed.lines().map(str::parse).collect::<Result<_, _>>()?;
    let ours: Digest = kernels.iter().flat_map(|(_, digest)| digest.iter().copied()).collect();
    ensure!(ours == theirs, "MLIR's runner gives the checksums {theirs:?}, not {ours:?}");
    Ok(kernels.len())
}

fn run(text: &str) -> Result<Option<String>> {
    let folder = tempfile::tempdir()?;
    let (source, lowered) = (folder.path().join("source.mlir"), folder.path().join("lowered.mlir"));
    std::fs::write(&source, text)?;
    let flags = LOWERING.split_whitespace().map(|flag| flag.replace('|', " "));
    if !Command::new("mlir-opt-22")
        .args(flags)
        .arg(source)
        .arg("-o")
        .arg(&lowered)
        .output()?
        .status
        .success()
    {
        return Ok(None);
    }
    let libraries =
        String::from_utf8(Command::new("llvm-config-22").arg("--libdir").output()?.stdout)?;
    let output = Command::new("mlir-runner-22")
        .args(["-O0", "--entry-point-result=void"])
        .arg(format!("--shared-libs={}/libmlir_c_runner_utils.so.22.1", libraries.trim()))
        .arg(lowered)
        // Has `malloc` give zeros, which is what irjit promises of a fresh allocation.
        .env("GLIBC_TUNABLES", "glibc.malloc.perturb=255:glibc.malloc.tcache_count=0")
        .output()?;
    Ok(output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into_owned()))
}

/// The kernels, with a `main` that calls each on its arguments and prints its digest.
fn driver(kernels: &[(Kernel, Digest)]) -> String {
    let mut text: String = ["i32", "f32", "f64"].map(helpers).concat();
    let mut main = String::new();
    for (kernel, _) in kernels {
        text += &kernel.text;
        let (name, element) = (&kernel.name, kernel.element);
        let flat = format!("memref<?x{element}>");
        let (mut operands, mut types, mut checksums) = (Vec::new(), Vec::new(), String::new());
        for (at, size) in kernel.sizes.iter().enumerate() {
            _ = writeln!(main, "%{name}_n{at} = arith.constant {size} : index");
            operands.push(format!("%{name}_n{at}"));
            types.push("index");
        }
        for (at, argument) in kernel.arguments.iter().enumerate() {
            let (id, shape, count) = (
                format!("%{name}_{at}"),
                &argument.shape,
                argument.shape.iter().product::<usize>(),
            );
            let strides: Vec<usize> =
                (1..=shape.len()).map(|dim| shape[dim..].iter().product()).collect();
            let constant = |role: &str, value: usize| {
                format!("{id}_{role} = arith.constant {value} : index\n")
            };
            let mut listed = |role: &str, values: &[usize]| {
                let entry = |(dim, &value): (usize, &usize)| {
                    main += &constant(&format!("{role}{dim}"), value);
                    format!("{id}_{role}{dim}")
                };
                values.iter().enumerate().map(entry).collect::<Vec<_>>().join(", ")
            };
            let (sizes, strides) = (listed("size", shape), listed("stride", &strides));
            let loose = format!(
                "memref<{}{element}, strided<[{}]>>",
                "?x".repeat(shape.len()),
                vec!["?"; shape.len()].join(", ")
            );
            main += &(constant("count", count) + &constant("salt", argument.salt));
            _ = writeln!(
                main,
                "{id}_flat = func.call @filled_{element}({id}_count, {id}_salt) : (index, index) -> {flat}
                 {id}_loose = memref.reinterpret_cast {id}_flat to offset: [0], sizes: [{sizes}], strides: [{strides}] : {flat} to {loose}
                 {id} = memref.cast {id}_loose : {loose} to {}",
                argument.ty
            );
            _ = writeln!(checksums, "func.call @checksum_{element}({id}_flat) : ({flat}) -> ()");
            operands.push(id);
            types.push(&argument.ty);
        }
        let (operands, types) = (operands.join(", "), types.join(", "));
        _ = writeln!(
            main,
            "%{name} = func.call @{name}({operands}) : ({types}) -> {flat}\n{checksums}"
        );
        _ = writeln!(main, "func.call @checksum_{element}(%{name}) : ({flat}) -> ()");
    }
    format!("{text}\nfunc.func @main() {{\n{main}return\n}}")
}

/// Fills memory as [`Argument::initial`](crate::generate::Argument::initial) does, and prints a checksum.
fn helpers(element: &str) -> String {
    let (from_index, to_i64) =
        if element == "i32" { ("trunci", "extsi") } else { ("sitofp", "fptosi") };
    format!(
        "func.func private @filled_{element}(%count: index, %salt: index) -> memref<?x{element}> {{
           %memory = memref.alloc(%count) : memref<?x{element}>
           affine.for %i = 0 to %count {{
             %index = affine.apply affine_map<(i)[salt] -> ((i * 7 + i floordiv 5 + salt) mod 11 - 5)>(%i)[%salt]
             %wide = arith.index_cast %index : index to i64
             %value = arith.{from_index} %wide : i64 to {element}
             affine.store %value, %memory[%i] : memref<?x{element}>
           }}
           return %memory : memref<?x{element}>
         }}
         func.func private @checksum_{element}(%memory: memref<?x{element}>) {{
           %first = arith.constant 0 : index
           %zero = arith.constant 0 : i64
           %base = arith.constant 31 : i64
           %count = memref.dim %memory, %first : memref<?x{element}>
           %sum = affine.for %i = 0 to %count iter_args(%sum = %zero) -> i64 {{
             %value = affine.load %memory[%i] : memref<?x{element}>
             %wide = arith.{to_i64} %value : {element} to i64
             %scaled = arith.muli %sum, %base : i64
             %next = arith.addi %scaled, %wide : i64
             affine.yield %next : i64
           }}
           vector.print %sum : i64
           return
         }}\n"
    )
}
