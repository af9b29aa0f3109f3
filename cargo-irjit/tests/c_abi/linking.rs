//! Objects link with C and with those of MLIR's own tools, give right answers, and leak nothing.

use super::*;
use tempfile::TempDir;

const CONVENTIONS: [&str; 2] = ["descriptor", "bare-ptr"];
const PRINT_ANSWER: &str =
    "#include <stdio.h>\nfloat answer(void);\nint main(void) { printf(\"%g\", answer()); }";

/// A folder of objects to link.
struct Project {
    folder: TempDir,
    objects: Vec<PathBuf>,
}

impl Project {
    fn new() -> Self {
        Self { folder: TempDir::new().unwrap(), objects: Vec::new() }
    }

    fn next_object(&mut self) -> PathBuf {
        let object = self.folder.path().join(format!("{}.o", self.objects.len()));
        self.objects.push(object.clone());
        object
    }

    /// Adds irjit's object for `module`, whose header becomes `kernels.h`.
    fn ours(mut self, module: &str, convention: &str, flags: &[&str]) -> Self {
        output(lower(convention, "obj").args(flags).arg("-o").arg(self.next_object()), module);
        output(
            lower(convention, "header").arg("-o").arg(self.folder.path().join("kernels.h")),
            module,
        );
        self
    }

    fn theirs(mut self, module: &str, convention: &str) -> Self {
        let mut llc = Command::new("llc-22");
        llc.args(["--filetype=obj", "--relocation-model=pic", "-o"]).arg(self.next_object());
        output(&mut llc, &upstream_llvm(module, convention));
        self
    }

    fn link(&self, source: &str, flags: &[&str]) -> PathBuf {
        let (folder, mut cc) = (self.folder.path(), Command::new("cc"));
        cc.args(["-Wall", "-Werror", "-I"]).arg(folder).args(&self.objects).args(["-xc", "-"]);
        output(cc.args(flags).arg("-o").arg(folder.join("linked")), source);
        folder.join("linked")
    }

    /// What the C program prints, under valgrind if that is installed.
    fn run(&self, source: &str) -> String {
        let program = self.link(source, &["-nodefaultlibs", "-lm", "-lc"]);
        if !has_tool("valgrind", "looking for leaks") {
            return output(&mut Command::new(program), "");
        }
        let checks =
            ["-q", "--leak-check=full", "--errors-for-leak-kinds=all", "--error-exitcode=9"];
        output(Command::new("valgrind").args(checks).arg(program), "")
    }

    /// Fails if the objects need anything but libc and libm.
    fn shared_library(&self) -> PathBuf {
        let is_apple = cfg!(target_vendor = "apple");
        let strict = if is_apple { "-Wl,-undefined,error" } else { "-Wl,--no-undefined" };
        self.link("", &["-shared", "-nodefaultlibs", strict, "-lm", "-lc"])
    }
}

/// A CPU that valgrind can run.
fn plain_cpu() -> [&'static str; 2] {
    ["--cpu", if cfg!(target_arch = "x86_64") { "x86-64" } else { "generic" }]
}

#[test]
fn we_call_upstream_and_upstream_calls_us() {
    if has_upstream("linking with MLIR's objects") && has_tool("cc", "linking") {
        let (provider, consumer) = (read("provider.mlir"), read("consumer.mlir"));
        for convention in CONVENTIONS {
            for (ours, theirs) in [(&provider, &consumer), (&consumer, &provider)] {
                let project =
                    Project::new().ours(ours, convention, &plain_cpu()).theirs(theirs, convention);
                assert_eq!(project.run(PRINT_ANSWER), "385", "{convention}");
            }
        }
    }
}

#[test]
fn the_runner_calls_upstream() {
    if has_upstream("calling MLIR's objects") && has_tool("cc", "linking") {
        for convention in CONVENTIONS {
            let project = Project::new().theirs(&read("provider.mlir"), convention);
            let mut run = irjit();
            run.args(["run", "-", "--convention", convention, "--shared-libs"]);
            let printed = output(run.arg(project.shared_library()), &read("consumer.mlir"));
            assert_eq!(printed.trim(), "3.850000e+02", "{convention}");
        }
    }
}

#[test]
fn the_caller_frees_every_result() {
    if has_tool("cc", "linking") {
        for level in ["-O0", "-O3"] {
            let flags = [&plain_cpu()[..], &[level]].concat();
            let project = Project::new().ours(&read("results.mlir"), "descriptor", &flags);
            assert_eq!(project.run(&read("results.c")), "1 2 3 | 7 8 | 9 | 9 | 2 4 | 1 2 3 4 | 1");
        }
    }
}

#[test]
fn calls_within_an_object_keep_their_meaning() {
    if has_tool("cc", "linking") {
        for (convention, level) in
            [("descriptor", "-O0"), ("descriptor", "-O3"), ("bare-ptr", "-O3")]
        {
            let flags = [&plain_cpu()[..], &[level]].concat();
            let project = Project::new().ours(&read("inner_calls.mlir"), convention, &flags);
            assert_eq!(project.run(PRINT_ANSWER), "735", "{convention} {level}");
        }
    }
}

#[test]
fn a_frame_aligned_to_a_page_survives_an_early_return() {
    let module = "func.func @pick(%n: i64) -> f32 {
      %c0 = arith.constant 0 : i64
      %c1 = arith.constant 1 : index
      %c63 = arith.constant 63 : index
      %seven = arith.constant 7.0 : f32
      %is_zero = arith.cmpi eq, %n, %c0 : i64
      cf.cond_br %is_zero, ^early, ^late
    ^early:
      return %seven : f32
    ^late:
      %a = memref.alloca() {alignment = 4096} : memref<64xf32>
      %i = arith.index_cast %n : i64 to index
      %at = arith.andi %i, %c63 : index
      memref.store %seven, %a[%at] : memref<64xf32>
      %x = memref.load %a[%c1] : memref<64xf32>
      return %x : f32
    }";
    let main = "#include <stdio.h>\n#include \"kernels.h\"
        int main(void) { printf(\"%g %g %g\", pick(0), pick(1), pick(2)); }";
    if has_tool("cc", "linking") {
        assert_eq!(Project::new().ours(module, "descriptor", &plain_cpu()).run(main), "7 7 0");
    }
}

#[test]
fn c_reads_two_results() {
    if has_tool("cc", "linking") {
        let project = Project::new().ours(&read("pairs.mlir"), "descriptor", &plain_cpu());
        assert_eq!(project.run(&read("pairs.c")), "3 -4 1.5 2.5");
    }
}

#[test]
fn a_failed_check_prints_and_aborts() {
    if has_tool("cc", "linking") {
        let project = Project::new().ours(&read("results.mlir"), "descriptor", &[]);
        let finished = finish(Command::new(project.link(&read("results.c"), &[])).arg("4"), "");
        assert_eq!(finished.status, None, "{finished}");
        assert!(finished.stdout.ends_with("1 2 3 4 | "), "{finished}");
        let message = ":24:8: index 4 is out of bounds for dimension 0 of size 4\n";
        assert!(finished.stderr.ends_with(message), "{finished}");
    }
}

#[test]
fn odd_numbers_need_only_libc_and_agree_with_c() {
    if has_tool("cc", "linking") {
        for flags in [&plain_cpu()[..], &["-O0"], &[]] {
            let project = Project::new().ours(&read("numbers.mlir"), "descriptor", flags);
            project.shared_library();
            assert_eq!(
                output(&mut Command::new(project.link(&read("numbers.c"), &[])), ""),
                "all equal"
            );
        }
    }
}

#[test]
fn the_manuals_example_runs() {
    let manual = Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs/calling-c.md");
    let manual = std::fs::read_to_string(manual).unwrap();
    let block = |language: &str| {
        let (_, rest) = manual.split_once(&format!("```{language}\n")).unwrap();
        rest.split_once("```").unwrap().0
    };
    if has_tool("cc", "the manual's C example") {
        let project = Project::new().ours(block("mlir"), "descriptor", &plain_cpu());
        assert_eq!(project.run(block("c")), block("text"));
    }
}

#[test]
fn narrow_integers_are_extended_towards_c_and_not_trusted_from_it() {
    if has_tool("cc", "linking") {
        let project = Project::new().ours(&read("narrow.mlir"), "descriptor", &plain_cpu());
        assert_eq!(project.run(&read("narrow.c")), "-2 65534 -2 | -2 254 -2 | -2 254");
    }
}
