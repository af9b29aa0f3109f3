//! Users' crates, built by cargo and run where there is no LLVM.

use crate::sandbox::{CUDA, NO_LLVM, SAXPY, Sandbox};
use crate::support::{Finished, finish};
use crate::weights::counting;
use std::path::{Path, PathBuf};
use std::process::Command;

const MAIN: &str = r#"
irjit::include_kernels!("saxpy.mlir");

fn main() {
    let mut y = [1.0; 2];
    saxpy(2.0, &[3.0, 4.0], &mut y).unwrap();
    println!("{y:?}");
    println!("{}", saxpy(2.0, &[0.0; 3], &mut y).unwrap_err());
}
"#;

fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// One folder for all these crates, so that each dependency is built once.
fn target_folder() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("outside")
}

struct Crate {
    name: &'static str,
    sandbox: Sandbox,
}

impl Crate {
    fn new(name: &'static str, has_jit: bool, more_manifest: &str) -> Self {
        let manifest = format!(
            "[package]\nname = '{name}'\nedition = '2024'\n[workspace]\n\
             [dependencies]\nirjit = {{ path = {:?}, default-features = {has_jit} }}\n{more_manifest}",
            checkout()
        );
        let sandbox = Sandbox::with(&[
            ("Cargo.toml", &manifest),
            ("src/main.rs", MAIN),
            ("saxpy.mlir", SAXPY),
        ]);
        std::fs::copy(checkout().join("Cargo.lock"), sandbox.path("Cargo.lock")).unwrap();
        Self { name, sandbox }
    }

    fn with_build_script(name: &'static str) -> Self {
        let plugin = format!(
            "[build-dependencies]\nirjit-build.path = {:?}",
            checkout().join("irjit-build")
        );
        let user = Self::new(name, false, &plugin);
        let script =
            "fn main() -> Result<(), irjit_build::Error> { irjit_build::Build::new().run() }";
        user.sandbox.write("build.rs", script);
        user
    }

    /// Has the example's `gpu.launch` in place of its loop.
    fn launching(self) -> Self {
        self.sandbox
            .write("saxpy.mlir", std::fs::read(checkout().join("examples/gpu.mlir")).unwrap());
        self.sandbox.write("src/main.rs", MAIN.replace("[0.0; 3]", "[0.0]"));
        self
    }

    fn cargo(&self, args: &str) -> Finished {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(args.split(' ')).current_dir(self.sandbox.path(""));
        cargo.env("CARGO_TARGET_DIR", target_folder()).env("CARGO_TERM_QUIET", "false");
        finish(cargo.env("CARGO_TERM_COLOR", "never"), "")
    }

    /// Runs the last build with the mock driver, and no LLVM and no cache unless `settings` say otherwise.
    fn execute(&self, settings: &[(&str, &str)]) -> Finished {
        let mut binary = Command::new(target_folder().join("debug").join(self.name));
        // Windows loads none of its own libraries without this variable.
        binary.env_clear().envs(std::env::var_os("SystemRoot").map(|it| ("SystemRoot", it)));
        binary.envs([NO_LLVM, ("IRJIT_CACHE", "off"), ("IRJIT_LOG", "1")]);
        irjit_mock_cuda::install(&mut binary, &self.sandbox.path(""));
        finish(binary.envs(settings.iter().copied()).current_dir(self.sandbox.path("")), "")
    }

    fn has_no_llvm_in_its_graph(&self) {
        let tree = self.cargo("tree --edges normal");
        let graph = &tree.exits(0).shows("irjit-runtime").stdout;
        assert!(!graph.contains("inkwell") && !graph.contains("llvm-sys"), "{graph}");
    }
}

fn best_cpu() -> &'static str {
    #[cfg(target_arch = "x86_64")]
    return match (is_x86_feature_detected!("avx512vl"), is_x86_feature_detected!("avx2")) {
        (true, _) => "x86-64-v4",
        (_, true) => "x86-64-v3",
        _ => "x86-64",
    };
    #[cfg(not(target_arch = "x86_64"))]
    "generic"
}

#[test]
fn without_the_jit_a_build_needs_current_artifacts() {
    let user = Crate::new("committed", false, "");
    user.has_no_llvm_in_its_graph();
    user.cargo("check")
        .exits(101)
        .says("`saxpy` is missing or stale")
        .says("run `cargo irjit lower`");
    user.sandbox.irjit("lower").exits(0);
    user.cargo("build").exits(0);
    let best = format!("pre-lowered code for {} in", best_cpu());
    user.execute(&[]).exits(0).shows("[7.0, 9.0]\nsaxpy.mlir:6:").says(&best);
    if cfg!(target_arch = "x86_64") {
        user.execute(&[("IRJIT_CPU", "x86-64")]).shows("[7.0, 9.0]").says("code for x86-64 in");
    }

    user.sandbox.write("saxpy.mlir", SAXPY.replace("addf", "subf"));
    user.cargo("build").exits(101).says("run `cargo irjit lower`");
    user.sandbox.irjit("lower").exits(0);
    user.cargo("build").exits(0);
    user.execute(&[]).exits(0).shows("[5.0, 7.0]");
}

#[test]
fn the_jit_the_cache_and_new_artifacts_agree() {
    let user = Crate::new("both", true, "");
    user.cargo("build").exits(0);
    user.execute(&[]).exits(101).says("Unavailable");
    let compiled = user.execute(&[("IRJIT_LLVM", ""), ("IRJIT_CACHE", "cache")]);
    let answer = &compiled.exits(0).says("compiled").shows("[7.0, 9.0]").stdout;

    user.sandbox.write("src/main.rs", format!("{MAIN}\n// The cache outlives a rebuild."));
    user.cargo("build").exits(0);
    user.execute(&[("IRJIT_CACHE", "cache")]).prints(answer).says("cache hit");

    user.sandbox.irjit("lower").exits(0);
    user.cargo("build").exits(0);
    user.execute(&[("IRJIT_CACHE", "cache")]).prints(answer).says("pre-lowered");
}

#[test]
fn a_build_script_lowers_again_exactly_when_it_must() {
    let user = Crate::with_build_script("scripted");
    user.has_no_llvm_in_its_graph();
    user.cargo("build").exits(0);
    user.execute(&[]).exits(0).shows("[7.0, 9.0]").says("pre-lowered");
    assert!(!user.sandbox.path("irjit-lowered").exists());

    user.sandbox.write("README.md", "Nothing depends on this.");
    user.cargo("build --verbose").exits(0).says("Fresh scripted");

    user.sandbox.write("saxpy.mlir", SAXPY.replace("addf", "subf"));
    user.cargo("build").exits(0);
    user.execute(&[]).exits(0).shows("[5.0, 7.0]");

    user.sandbox.write("saxpy.mlir", SAXPY.replace("addf", "addi"));
    user.cargo("build").exits(101).says("saxpy.mlir:8:");
}

#[test]
fn artifacts_with_ptx_run_with_and_without_the_cuda_feature() {
    let user = Crate::new("launching", false, "").launching();
    user.sandbox.irjit("lower").exits(0);
    user.cargo("build").exits(0);
    let on_cpu = user.execute(&[("MOCK_CUDA_TRACE", "1")]);
    on_cpu.exits(0).shows("[7.0, 9.0]\nsaxpy.mlir:13:");
    user.execute(&[CUDA]).exits(101).says("Unavailable").says("without its `cuda` feature");

    if !irjit_mock_cuda::can_install() {
        return;
    }
    user.cargo("build --features irjit/cuda").exits(0);
    user.execute(&[("MOCK_CUDA_TRACE", "1")]).prints(&on_cpu.stdout).says("cuLaunchKernel");
}

#[test]
fn code_without_ptx_is_no_answer_to_a_request_for_the_card() {
    if !irjit_mock_cuda::can_install() {
        return;
    }
    let user = Crate::with_build_script("no-ptx").launching();
    user.cargo("build --features irjit/cuda").exits(0);
    user.execute(&[]).exits(0).shows("[7.0, 9.0]").says("for the CPU alone");
    user.execute(&[CUDA]).exits(101).says("Unavailable").says("for the CPU alone");
}

#[test]
fn weights_need_no_jit_and_a_large_constant_is_in_the_binary_once() {
    let (digits, ty) = (counting(4096), "tensor<4096xf32>");
    let model = format!(
        "func.func @look_up(%w: {ty} {{irjit.weight}}, %i: index) -> (f32, f32) {{
           %table = arith.constant dense<\"0x{digits}\"> : {ty}
           %scaled = arith.mulf %table, %w : {ty}
           %a = tensor.extract %scaled[%i] : {ty}
           %b = tensor.extract %table[%i] : {ty}
           return %a, %b : f32, f32
         }}"
    );
    let main = r#"
        irjit::include_kernels!("model.mlir");
        fn main() {
            let mut weights = irjit::Weights::new();
            weights.insert("w", [0.5f32; 4096]);
            println!("{:?}", LookUp::new(&weights).unwrap().call(4095).unwrap());
        }"#;
    let bytes: Vec<_> = (4000..4016u16).flat_map(|it| f32::from(it).to_le_bytes()).collect();
    for (name, has_jit) in [("model-lowered", false), ("model-compiled", true)] {
        let user = Crate::new(name, has_jit, "");
        user.sandbox.write("model.mlir", &model);
        user.sandbox.write("src/main.rs", main);
        if !has_jit {
            user.sandbox.irjit("lower").exits(0);
        }
        user.cargo("build").exits(0);
        user.execute(if has_jit { &[("IRJIT_LLVM", "")] } else { &[] })
            .prints("(2047.5, 4095.0)\n");
        let binary = std::fs::read(target_folder().join("debug").join(name)).unwrap();
        let copies = |part: &[u8]| binary.windows(part.len()).filter(|it| *it == part).count();
        assert_eq!((copies(&bytes), copies(&digits.as_bytes()[32000..32128])), (1, 0));
    }
}

/// A copy of a crate whose artifacts a release made. `docs/artifact-format.md` says how.
fn fixture(name: &'static str) -> Crate {
    let (user, fixture) =
        (Crate::new(name, false, ""), checkout().join("cargo-irjit/tests").join(name));
    let artifacts = fixture.join("irjit-lowered").read_dir().unwrap().map(|it| it.unwrap().path());
    for path in artifacts.chain(["kernels.mlir", "src/main.rs"].map(|name| fixture.join(name))) {
        let name = path.strip_prefix(&fixture).unwrap().to_str().unwrap();
        user.sandbox.write(name, std::fs::read(&path).unwrap());
    }
    user
}

#[test]
fn artifacts_of_version_1_still_run_on_linux_alone() {
    let user = fixture("version-1");
    let check = "lower --check --target";
    user.sandbox.irjit(&format!("{check} x86_64-unknown-linux-gnu")).exits(0);
    user.sandbox.irjit(&format!("{check} x86_64-pc-windows-msvc")).exits(1).says("for linux alone");
    if std::env::consts::OS != "linux" {
        user.cargo("build").exits(101).says("is missing or stale");
        return;
    }
    user.cargo("build").exits(0);
    user.execute(&[]).prints(&format!("right on {}\n", std::env::consts::ARCH));
}

#[test]
fn artifacts_of_version_2_still_run() {
    let user = fixture("version-2");
    user.cargo("build").exits(0);
    user.execute(&[]).prints(&format!("+007 0.13\nright on {}\n", std::env::consts::ARCH));
}

const BLUR: &str = "\
!T = i8
func.func @blur(%x: memref<?x!T>, %i: index, %reach: index {irjit.specialize = [1, 2]}) -> !T {
  %one = arith.constant 1 : i32
  %before = arith.subi %i, %reach : index
  %after = arith.addi %i, %reach : index
  %left = memref.load %x[%before] : memref<?x!T>
  %right = memref.load %x[%after] : memref<?x!T>
  %wide_left = arith.extui %left : !T to i32
  %wide_right = arith.extui %right : !T to i32
  %sum = arith.addi %wide_left, %wide_right : i32
  %mean = arith.shrui %sum, %one : i32
  %sample = arith.trunci %mean : i32 to !T
  return %sample : !T
}
";

const GENERIC_MAIN: &str = r#"
irjit::include_kernels!(for T in [u8, u16]; "blur.mlir");
irjit::include_kernels!(for T in [f32, f64]; concat!(env!("OUT_DIR"), "/made.mlir"));

fn main() -> Result<(), irjit::Error> {
    let (bytes, words) = ([250u8, 0, 200], [60_000u16, 0, 0, 0, 50_000]);
    println!("{} {} {}", blur(&bytes, 1, 1)?, blur(&words, 2, 2)?, blur(&bytes, 0, 0)?);
    println!("{:?} {:?} {}", double(0.1f32)?, double(1e300f64)?, plain(7)?);
    Ok(())
}
"#;

const GENERIC_ANSWER: &str = "225 55000 250\n0.2 2e300 7\n";

impl Crate {
    /// Has generic kernels, some of which its build script writes to `path` before it does `then`.
    fn generating(self, then: &str) -> Self {
        let made = "func.func @double(%x: !T) -> !T { %y = arith.addf %x, %x : !T return %y : !T }\n\
                    func.func @plain(%x: i32) -> i32 { return %x : i32 }";
        let script = format!(
            "fn main() {{ let path = std::env::var(\"OUT_DIR\").unwrap() + \"/made.mlir\";\n\
             std::fs::write(&path, {made:?}).unwrap(); {then} }}"
        );
        self.sandbox.write("build.rs", script);
        self.sandbox.write("src/main.rs", GENERIC_MAIN);
        self.sandbox.write("blur.mlir", BLUR);
        self
    }

    /// `cargo irjit`, which may have to run the build script.
    fn irjit(&self, args: &str) -> Finished {
        self.sandbox.irjit_with(&[("CARGO_TARGET_DIR", target_folder().to_str().unwrap())], args)
    }
}

#[test]
fn generic_and_generated_kernels_run_with_the_jit() {
    let user = Crate::new("generic-jit", true, "").generating("");
    user.cargo("build").exits(0);
    user.execute(&[("IRJIT_LLVM", "")]).prints(GENERIC_ANSWER).says("`blur::<u16>`: compiled");
}

#[test]
fn generic_and_generated_kernels_run_from_committed_artifacts() {
    let user = Crate::new("generic-committed", false, "").generating("");
    user.cargo("check").exits(101).says("`double` (for T = f32) is missing or stale");
    user.irjit("check").exits(0).says("5 kernels");
    user.irjit("list").exits(0).shows("fn blur::<u16>(x: impl AsView<u16, 1>").shows("fn plain(");
    user.irjit("run double::<f64> --input 4").exits(0).shows("8");
    user.irjit("lower").exits(0);
    user.cargo("build").exits(0);
    let run = user.execute(&[]);
    // One for the listed variant, and one for the code that takes any reach.
    let loads = run.prints(GENERIC_ANSWER).stderr.matches("`blur::<u8>`: loaded pre-lowered");
    assert_eq!(loads.count(), 2, "{run}");

    user.sandbox.write("src/main.rs", GENERIC_MAIN.replace("[u8, u16]", "[u8, f32]"));
    user.cargo("check").exits(101).says("(for T = f32)").says("blur.mlir:8:");
    user.irjit("check").exits(1).says("(for T = f32)").says("blur.mlir:8:");
}

#[test]
fn a_build_script_lowers_what_it_generates() {
    let hidden = r##"
        let hidden = path.replace("made", "hidden");
        std::fs::write(&hidden, "func.func @hidden() { return }").unwrap();
        irjit_build::Build::new().file(&path).file(&hidden).run().unwrap();
    "##;
    let user = Crate::with_build_script("generic-scripted").generating(hidden);
    let by_macro = r#"
        macro_rules! generated { ($name:literal) => { irjit::include_kernels!(concat!(env!("OUT_DIR"), $name)); } }
        generated!("/hidden.mlir");
    "#;
    user.sandbox.write("src/main.rs", GENERIC_MAIN.replace("Ok(())", "hidden()") + by_macro);
    user.cargo("build").exits(0);
    user.execute(&[]).prints(GENERIC_ANSWER).says("`hidden`: loaded pre-lowered");
    user.cargo("build --verbose").exits(0).says("Fresh generic-scripted");
}
