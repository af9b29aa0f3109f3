//! `--weights`, `split-weights`, and the files that they read.

use crate::sandbox::Sandbox;
use irjit_runtime::{ErrorKind, Weights};

const SCALE: &str = "\
func.func @main(%arg0: tensor<2xf32>, %arg1: tensor<2xf32>) -> tensor<2xf32> {
  %minus = arith.negf %arg0 : tensor<2xf32>
  %y = arith.mulf %minus, %arg1 : tensor<2xf32>
  return %y : tensor<2xf32>
}
";

/// A safetensors file with these entries in its header.
pub fn file(entries: &str, data: &[u8]) -> Vec<u8> {
    let header = format!("{{{entries}}}");
    [&(header.len() as u64).to_le_bytes(), header.as_bytes(), data].concat()
}

/// The header's entry for a vector of `count` elements, at the start of the data.
fn entry(key: &str, dtype: &str, count: u64, len: u64) -> String {
    format!(r#""{key}":{{"dtype":"{dtype}","shape":[{count}],"data_offsets":[0,{len}]}}"#)
}

/// A file of one vector of `f32`.
pub fn floats(key: &str, numbers: &[f32]) -> Vec<u8> {
    let data: Vec<_> = numbers.iter().flat_map(|it| it.to_le_bytes()).collect();
    file(&entry(key, "F32", numbers.len() as u64, data.len() as u64), &data)
}

/// The hex digits of the floats 0, 1, 2 and so on.
pub fn counting(count: u16) -> String {
    (0..count).flat_map(|it| f32::from(it).to_le_bytes()).map(|it| format!("{it:02X}")).collect()
}

#[test]
fn arguments_that_a_file_names_are_given_once() {
    let sandbox = Sandbox::with(&[("m.mlir", SCALE)]);
    sandbox.write("w", floats("arg0", &[2.0, 3.0]));
    for level in ["-O0", "-O3"] {
        let run =
            format!("run m.mlir {level} --weights w --input 2xf32=10,100 --expect 2xf32=-20,-300");
        sandbox.irjit(&run).exits(0);
    }
    sandbox.irjit("bench m.mlir --weights w --time 0").exits(0).shows("min");
    sandbox.irjit("explain m.mlir --weights w").exits(0).shows("runs once");
    let too_many = sandbox.irjit("run m.mlir --weights w --input 2xf32=1 --input 2xf32=1");
    too_many.exits(2).says("takes 1 input").says("@main(%arg1: tensor<2xf32>)");
    sandbox.write("w", floats("arg0", &[2.0]));
    sandbox.irjit("run m.mlir --weights w").exits(1).says("has shape [1], but must have [2]");
}

#[test]
fn narrow_floats_and_tied_names_are_read() {
    let sandbox = Sandbox::with(&[("m.mlir", SCALE)]);
    let tied = r#""__metadata__":{"arg1":"arg0","format":"pt"},"#;
    let cases: [(_, &[u8], _); 4] = [
        ("F16", &[0x00, 0x3e, 0x00, 0xc0], "-2.25,-4"),
        ("BF16", &[0xc0, 0x3f, 0x00, 0xc0], "-2.25,-4"),
        ("F8_E5M2", &[0x3e, 0xc0], "-2.25,-4"),
        ("F8_E4M3", &[0x7e, 0x81], "-200704,-3.814697265625e-6"),
    ];
    for (dtype, data, squares) in cases {
        sandbox.write(
            "w",
            file(&(tied.to_owned() + &entry("arg0", dtype, 2, data.len() as u64)), data),
        );
        sandbox
            .irjit(&format!("run m.mlir --weights w --tolerance 0 --expect 2xf32={squares}"))
            .exits(0);
    }
}

#[test]
fn a_damaged_file_is_refused_with_the_reason() {
    let good = floats("w", &[1.0, 2.0]);
    assert!(Weights::from_bytes(&good).unwrap().keys().eq(["w"]));
    let refusal = |bytes: &[u8]| {
        let error = Weights::from_bytes(bytes).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Weights, "{error}");
        error.to_string()
    };
    (0..good.len()).for_each(|len| _ = refusal(&good[..len]));
    let overlapping = format!("{},{}", entry("a", "U8", 2, 2), entry("b", "U8", 2, 2));
    for (bytes, reason) in [
        (
            good[..good.len() - 1].to_vec(),
            "cut short: its header describes 8 bytes of arrays, but 7",
        ),
        ([&good[..], &[0]].concat(), "too long"),
        ([&u64::MAX.to_le_bytes(), &good[8..]].concat(), "its header claims"),
        (file(&entry("w", "F32", 1 << 50, 1 << 52), &[0; 8]), "cut short"),
        (file(&entry("w", "F32", 3, 8), &[0; 8]), "header is damaged"),
        (file(&entry("w", "F32", 1 << 62, 0), &[]), "header is damaged"),
        (file(&overlapping, &[0; 2]), "header is damaged"),
        (file(&entry("w", "BOOL", 2, 2), &[1, 2]), "`w` has a boolean"),
        (b"version https://git-lfs.github.com/spec/v1\n".to_vec(), "Git LFS pointer"),
    ] {
        assert!(refusal(&bytes).contains(reason), "{}", refusal(&bytes));
    }
    let missing = Weights::open("no/such.safetensors").unwrap_err();
    assert!(missing.kind() == ErrorKind::Weights && missing.to_string().contains("no/such"));
}

#[test]
fn mutated_files_are_refused_or_read() {
    let (mut random, mut accepted) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..5000 {
        let mut bytes = floats("w", &[1.0, 2.0]);
        let at = random.usize(..bytes.len());
        bytes[at] = if random.bool() { random.u8(..) } else { random.u8(b'0'..=b'9') };
        match Weights::from_bytes(&bytes) {
            Ok(_) => accepted += 1,
            Err(error) => assert_eq!(error.kind(), ErrorKind::Weights),
        }
    }
    assert!(0 < accepted && accepted < 2500, "{accepted}");
}

/// It adds `%arg0`, and twice a large constant: once in a function that it calls.
fn export() -> String {
    let (digits, ty) = (counting(300), "tensor<300xf32>");
    format!(
        "func.func private @get() -> {ty} {{
           %c = arith.constant dense_resource<blob> : {ty}
           return %c : {ty}
         }}
         func.func @main(%arg0: tensor<2xf32>, %i: index) -> f32 {{
           %c1 = arith.constant 1 : index
           %own = arith.constant dense<\"0x{digits}\"> : {ty}
           %other = call @get() : () -> {ty}
           %both = arith.addf %own, %other : {ty}
           %a = tensor.extract %both[%i] : {ty}
           %b = tensor.extract %arg0[%c1] : tensor<2xf32>
           %y = arith.addf %a, %b : f32
           return %y : f32
         }}
         {{-# dialect_resources: {{ builtin: {{ blob: \"0x04000000{digits}\" }} }} #-}}"
    )
}

#[test]
fn what_a_jax_function_closes_over_is_split_off() {
    let (digits, ty) = (counting(300), "tensor<300xf32>");
    let text = format!(
        "func.func @main() -> tensor<1xf32> {{
           %all = stablehlo.constant dense<\"0x{digits}\"> : {ty}
           %last = stablehlo.slice %all [299:300] : ({ty}) -> tensor<1xf32>
           return %last : tensor<1xf32>
         }}"
    );
    let sandbox = Sandbox::with(&[("in.mlir", &text)]);
    sandbox.irjit("split-weights in.mlir -o m.mlir").exits(0).says("takes 1 weight");
    sandbox.irjit("run m.mlir --weights m.safetensors --expect 1xf32=299").exits(0);
}

#[test]
fn an_export_is_split_into_small_ir_and_one_file() {
    let sandbox = Sandbox::with(&[("in.mlir", &export())]);
    sandbox.write("given", floats("arg0", &[0.0, 0.5]));
    let keys = || {
        Vec::from_iter(
            Weights::open(sandbox.path("m.safetensors")).unwrap().keys().map(String::from),
        )
    };
    for _ in 0..2 {
        sandbox.irjit("split-weights in.mlir -o m.mlir").exits(0).says("takes 1 weight");
        assert_eq!(keys(), ["constant.0"]);
    }
    assert!(std::fs::read(sandbox.path("m.mlir")).unwrap().len() < 1500);
    sandbox
        .irjit("run m.mlir --weights m.safetensors --input 2xf32=0,1 --input 299 --expect 599")
        .exits(0);

    for given in ["given", "m.safetensors"] {
        sandbox.irjit(&format!("split-weights in.mlir -o m.mlir --weights {given}")).exits(0);
        assert_eq!(keys(), ["arg0", "constant.0"]);
        sandbox.irjit("run m.mlir --weights m.safetensors --input 7 --expect 14.5").exits(0);
    }
    sandbox
        .irjit("list m.mlir")
        .exits(0)
        .shows("fn Main::call(&self, i: usize) -> Result<f32, Error>");
    sandbox.irjit("run m.mlir --weights given --input 7").exits(1).says("no weight `constant.0`");

    sandbox.irjit("split-weights in.mlir -o m.mlir").exits(2).says("would lose `arg0`");
    assert_eq!(keys(), ["arg0", "constant.0"]);
}

#[test]
fn splitting_keeps_the_doc_comments() {
    let docs = "/// The table.\n///\n///     in  two places\n";
    let text = format!(
        "// A remark.\n{docs}func.func @table() -> tensor<300xf32> {{
           %all = arith.constant dense<\"0x{}\"> : tensor<300xf32>
           return %all : tensor<300xf32>
         }}
         func.func @plain() {{ return }}",
        counting(300)
    );
    let sandbox = Sandbox::with(&[("m.mlir", &text)]);
    for _ in 0..2 {
        sandbox.irjit("split-weights m.mlir -o m.mlir").exits(0).says("takes 1 weight");
        let split = std::fs::read_to_string(sandbox.path("m.mlir")).unwrap().replace("\n  ", "\n");
        assert!(split.contains(&format!("{docs}func.func @table(")), "{split}");
        assert_eq!(split.matches("//").count(), 3, "{split}");
    }
}

#[test]
fn an_empty_export_does_not_replace_a_model() {
    let sandbox = Sandbox::with(&[("in.mlir", ""), ("m.mlir", SCALE)]);
    sandbox
        .irjit("split-weights in.mlir -o m.mlir")
        .exits(2)
        .says("in.mlir has no public function");
    assert_eq!(std::fs::read_to_string(sandbox.path("m.mlir")).unwrap(), SCALE);
}
