//! The code for CUDA devices, tested without one: `ptxas` must accept it, and the mock driver must
//! get from it what the CPU gets.

#[path = "../support/case.rs"]
#[allow(dead_code)]
mod case;
mod cases;
mod every_op;
#[path = "../support/mod.rs"]
mod support;

use std::process::Command;
use std::sync::LazyLock;
use support::{Finished, finish, has_tool, irjit};

const LEVELS: [&str; 2] = ["-O0", "-O3"];

/// What a launch that can run only on the CPU is refused with.
const REFUSAL: &str = "on a CUDA device";

static HAS_PTXAS: LazyLock<bool> =
    LazyLock::new(|| has_tool("ptxas", "whether NVIDIA's assembler accepts irjit's PTX"));

fn lower(source: &str, args: &[&str]) -> Finished {
    finish(irjit().args(["lower", "-"]).args(args), source)
}

/// The output of a command that must succeed.
#[track_caller]
fn output(finished: Finished, subject: &str) -> String {
    assert_eq!(finished.status, Some(0), "{subject}: {finished}");
    finished.stdout
}

/// Has `ptxas` compile `ptx` for each of `devices`.
fn assemble(ptx: &str, devices: &[&str], subject: &str) {
    for device in devices.iter().filter(|_| *HAS_PTXAS) {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("in.ptx"), ptx).unwrap();
        let mut ptxas = Command::new("ptxas");
        ptxas.current_dir(&folder).args(["--warning-as-error", "-arch", device, "in.ptx"]);
        output(finish(&mut ptxas, ""), &format!("ptxas for {device}, on {subject}"));
    }
}

/// Runs `source` on `device`, where `cuda` is the mock.
fn run(source: &str, device: &str, args: &[&str]) -> Finished {
    let (mut command, folder) = (irjit(), tempfile::tempdir().unwrap());
    irjit_mock_cuda::install(&mut command, folder.path());
    finish(command.args(["run", "-", "--device", device]).args(args), source)
}

#[test]
fn shuffles_and_reductions_give_the_cpus_bits() {
    let source = include_str!("collectives.mlir");
    let ptx = output(lower(source, &["--emit", "ptx"]), "the kernel");
    assemble(&ptx, &["sm_80", "sm_90"], "the kernel");
    for ([wide, high], level) in
        [[1, 1], [13, 1], [11, 7], [32, 32]].into_iter().zip(LEVELS.iter().cycle())
    {
        let inputs = [wide, high].map(|size| format!("--input={size}"));
        let args = [&inputs[0], &inputs[1], *level];
        let [cpu, cuda] = ["cpu", "cuda"].map(|device| output(run(source, device, &args), device));
        assert_eq!(cpu.lines().count(), wide * high);
        assert_eq!(cpu, cuda, "in a block of {wide} x {high}");
    }
}
