//! Sweeps the `complex` ops over the whole range, against C's `long double` functions.

use super::irjit;
use std::process::Command;

const SWEEP: &str = include_str!("complex.c");

/// Each op, with the bound that `docs/math.md` states.
const OPS: &[(&str, f64)] = &[
    ("abs", 2.0),
    ("angle", 2.0),
    ("mul", 3.0),
    ("div", 4.0),
    ("sign", 3.0),
    ("sqrt", 3.0),
    ("rsqrt", 8.0),
    ("exp", 6.0),
    ("expm1", 6.0),
    ("log", 4.0),
    ("log1p", 4.0),
    ("sin", 6.0),
    ("cos", 6.0),
    ("tan", 8.0),
    ("tanh", 8.0),
    ("atan2", 8.0),
    ("pow", 8.0),
    ("powi", 8.0),
];

/// A function that stores what the op makes of `a + bi` and `c + di`.
fn kernel(op: &str, part: &str) -> String {
    let (narrow, widen) = if part == "f64" { ("bitcast", "bitcast") } else { ("truncf", "extf") };
    let result = match op {
        "abs" | "angle" => format!(
            "%size = complex.{op} %z : !z
            %none = arith.constant 0.0 : {part}
            %r = complex.create %size, %none : !z"
        ),
        "mul" | "div" | "atan2" | "pow" => format!("%r = complex.{op} %z, %w : !z"),
        "powi" => "%n = arith.fptosi %c : f64 to i32\n%r = complex.powi %z, %n : !z, i32".into(),
        _ => format!("%r = complex.{op} %z : !z"),
    };
    let text = format!(
        "func.func @ours_{op}(%a: f64, %b: f64, %c: f64, %d: f64, %out: memref<2xf64>) {{
          %za = arith.{narrow} %a : f64 to {part}
          %zb = arith.{narrow} %b : f64 to {part}
          %wc = arith.{narrow} %c : f64 to {part}
          %wd = arith.{narrow} %d : f64 to {part}
          %z = complex.create %za, %zb : !z
          %w = complex.create %wc, %wd : !z
          {result}
          %re = complex.re %r : !z
          %im = complex.im %r : !z
          %wide_re = arith.{widen} %re : {part} to f64
          %wide_im = arith.{widen} %im : {part} to f64
          affine.store %wide_re, %out[0] : memref<2xf64>
          affine.store %wide_im, %out[1] : memref<2xf64>
          return
        }}\n"
    );
    text.replace("!z", &format!("complex<{part}>"))
}

/// Sweeps a type that has `digits` bits of precision, and whose numbers are below `2^limit`.
fn sweep(part: &str, digits: u32, limit: u32) {
    let folder = tempfile::tempdir().unwrap();
    let [source, object, program] = ["sweep.c", "ours.o", "sweep"].map(|it| folder.path().join(it));
    std::fs::write(&source, SWEEP).unwrap();
    let kernels: String = OPS.iter().map(|(op, _)| kernel(op, part)).collect();
    let lower = ["lower", "-", "--emit", "obj", "--convention", "bare-ptr", "-o"];
    irjit(&[&lower[..], &[object.to_str().unwrap()]].concat(), None, &kernels);
    let mut cc = Command::new("cc");
    cc.args([format!("-DDIGITS={digits}"), format!("-DLIMIT={limit}")]).args([source, object]);
    assert!(cc.args(["-lm", "-o"]).arg(&program).status().unwrap().success());

    let output = String::from_utf8(Command::new(program).output().unwrap().stdout).unwrap();
    println!("complex<{part}>:\n{output}");
    for (op, bound) in OPS {
        let line = output.lines().find_map(|it| it.strip_prefix(&format!("{op} "))).unwrap();
        let worst: f64 = line.split(' ').next().unwrap().parse().unwrap();
        assert!(worst <= *bound, "complex.{op} of {part} is off by {line}");
    }
}

#[test]
fn every_type_is_within_bounds() {
    for (part, digits, limit) in
        [("f64", 53, 1024), ("f32", 24, 128), ("bf16", 8, 128), ("f16", 11, 16)]
    {
        sweep(part, digits, limit);
    }
}
