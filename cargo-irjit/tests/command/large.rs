//! Modules so large that the compiler rolls, cuts and shares them out.

use crate::sandbox::Sandbox;
use std::fmt::Write;

const WIDTH: usize = 16;
const LAYERS: usize = 20;
const ROW: &str = "tensor<1x16xi32>";
const SQUARE: &str = "tensor<16x16xi32>";

fn weight(layer: usize, at: usize) -> i32 {
    ((layer * 31 + at * 7 + at / 5) % 9) as i32 - 4
}

/// Each layer gives `x · w + x + first`, and the function the first element of the layer `shown`
/// plus that of the last. `in_each` is more text for a layer.
fn deep_model(shown: usize, in_each: impl Fn(usize) -> String) -> String {
    let mut text = format!(
        "func.func @f(%x0: {ROW}, %n: index) -> i32 {{
           %c0 = arith.constant 0 : index
           %zeros = arith.constant dense<0> : {ROW}\n"
    );
    for (layer, next) in (0..LAYERS).zip(1..) {
        let weights = (0..WIDTH * WIDTH).flat_map(|at| weight(layer, at).to_le_bytes());
        let hex: String = weights.map(|it| format!("{it:02X}")).collect();
        _ = writeln!(
            text,
            "%w{layer} = arith.constant dense<\"0x{hex}\"> : {SQUARE}
             %p{layer} = linalg.matmul ins(%x{layer}, %w{layer} : {ROW}, {SQUARE}) outs(%zeros : {ROW}) -> {ROW}
             %s{layer} = arith.addi %p{layer}, %x{layer} : {ROW}
             %x{next} = arith.addi %s{layer}, %x0 : {ROW} {}",
            in_each(layer)
        );
    }
    text + &format!(
        "%a = tensor.extract %x{shown}[%c0, %c0] : {ROW}
         %b = tensor.extract %x{LAYERS}[%c0, %c0] : {ROW}
         %sum = arith.addi %a, %b : i32
         return %sum : i32 }}"
    )
}

fn first_of_layer(count: usize) -> i32 {
    let last = (0..count).fold([3; WIDTH], |x, layer| {
        std::array::from_fn(|column| {
            let terms =
                (0..WIDTH).map(|row| weight(layer, row * WIDTH + column).wrapping_mul(x[row]));
            terms.fold(x[column].wrapping_add(3), i32::wrapping_add)
        })
    });
    last[0]
}

fn is_rolled(sandbox: &Sandbox) -> bool {
    sandbox
        .irjit("lower f.mlir -e f --emit mlir --after graph")
        .exits(0)
        .stdout
        .contains("irjit.held %")
}

#[test]
fn layers_that_are_alike_are_rolled_unless_one_inside_is_used() {
    for (shown, rolls) in [(0, true), (1, true), (10, false)] {
        let sandbox = Sandbox::with(&[("f.mlir", &deep_model(shown, |_| String::new()))]);
        assert_eq!(is_rolled(&sandbox), rolls, "layer {shown}");
        let sum = first_of_layer(shown).wrapping_add(first_of_layer(LAYERS));
        sandbox.irjit("run f.mlir --input 1x16xi32=3 --input 0").prints(&format!("{sum}\n"));
    }
}

#[test]
fn a_layer_that_fails_names_its_own_line() {
    let check = |layer| {
        format!(
            "%k{layer} = arith.constant {layer} : index
             %fine{layer} = arith.cmpi ne, %n, %k{layer} : index
             cf.assert %fine{layer}, \"not this one\""
        )
    };
    let text = deep_model(0, check);
    let line = 1 + text.lines().position(|it| it.contains("cf.assert %fine7,")).unwrap();
    let sandbox = Sandbox::with(&[("f.mlir", &text)]);
    let failed = sandbox.irjit("run f.mlir --input 1x16xi32=3 --input 7");
    failed.exits(1).says(&format!("f.mlir:{line}:"));
}

#[test]
fn a_huge_block_passes_its_values_through_memory() {
    const OPS: usize = 2500;
    let (mut text, mut values) = ("func.func @f(%v0: i32) -> i32 {\n".to_owned(), vec![7i32]);
    for at in 0..OPS {
        let (last, old) = (values[at], values[at / 2]);
        let (name, value) = match at % 3 {
            0 => ("muli", last.wrapping_mul(old)),
            1 => ("addi", last.wrapping_add(old)),
            _ => ("xori", last ^ values[0]),
        };
        let other = if at % 3 == 2 { 0 } else { at / 2 };
        _ = writeln!(text, "%v{} = arith.{name} %v{at}, %v{other} : i32", at + 1);
        values.push(value);
    }
    let sandbox = Sandbox::with(&[("f.mlir", &format!("{text}return %v{OPS} : i32 }}"))]);
    sandbox.irjit("lower f.mlir -e f --emit mlir --after outline").shows("memref.alloca");
    sandbox.irjit("run f.mlir --input 7").prints(&format!("{}\n", values[OPS]));
}

/// A chain of functions, each of which adds an element and has a check of its own.
fn chain_of_functions(count: usize) -> String {
    let mut text = "func.func private @f0(%m: memref<?xi32>) -> i32 {
          %zero = arith.constant 0 : i32
          return %zero : i32 }\n"
        .to_owned();
    for (before, number) in (0..count).zip(1..) {
        let visibility = if number < count { "private" } else { "" };
        _ = writeln!(
            text,
            "func.func {visibility} @f{number}(%m: memref<?xi32>) -> i32 attributes {{no_inline}} {{
               %rest = call @f{before}(%m) : (memref<?xi32>) -> i32
               %at = arith.constant {before} : index
               %own{number} = memref.load %m[%at] : memref<?xi32>
               %sum = arith.addi %rest, %own{number} : i32
               return %sum : i32 }}"
        );
    }
    text
}

#[test]
fn codegen_units_call_each_other_and_keep_their_errors() {
    let text = chain_of_functions(60);
    let sandbox = Sandbox::with(&[("f.mlir", &text)]);
    let first = sandbox.irjit_with(&[("IRJIT_LOG", "1")], "run f.mlir --input 60xi32=2");
    assert!(first.prints("120\n").stderr.matches("stage llvm").count() > 1);
    for size in [0, 29, 59] {
        let own = format!("%own{} =", size + 1);
        let line = 1 + text.lines().position(|it| it.contains(&own)).unwrap();
        let failed = sandbox.irjit(&format!("run f.mlir --input {size}xi32=2"));
        failed.exits(1).says(&format!("f.mlir:{line}:"));
    }
}

#[test]
fn codegen_units_are_the_same_in_every_compile() {
    let sandbox = Sandbox::with(&[("f.mlir", &chain_of_functions(100))]);
    let compiled = |folder: &str| {
        let cache = sandbox.path(folder);
        let settings = [("IRJIT_CACHE", cache.to_str().unwrap())];
        sandbox.irjit_with(&settings, "run f.mlir --input 100xi32=1").prints("100\n");
        Vec::from_iter(sandbox.files(folder).into_iter().filter(|it| it.0.ends_with(".irjit")))
    };
    let first = compiled("first");
    assert_eq!(first.len(), 1);
    assert!(["second", "third"].into_iter().all(|it| compiled(it) == first));
}
