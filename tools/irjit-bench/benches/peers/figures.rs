//! The measurements besides the cases.

use crate::cases::{Case, elementwise, products};
use crate::contenders::ours::{Wrapped, compile_time};
use crate::contenders::{gemm, native::Native, upstream};
use crate::data::Data;
use crate::measure::{Answer, Contender, Slack, race, seconds};
use crate::report::duration;
use crate::{plain, tools};
use anyhow::{Context, Result, ensure};
use irjit::OptLevel;
use std::hint::black_box;
use std::path::PathBuf;
use std::process::{Command, Stdio};

/// What was measured, and the result.
pub type Figure = (String, String);

type Measurement = fn() -> Result<Vec<Figure>>;

pub const FIGURES: &[(&str, Measurement)] = &[
    ("wrapper", wrapper),
    ("peak", peak),
    ("threads", threads),
    ("specialised", specialised),
    ("launch", launch),
    ("expression", expression),
    ("cold", cold),
];

/// A case's data, once irjit has given the right answer for it.
fn checked_data(case: &Case) -> Result<Data> {
    let mut data = case.data();
    let answer = Answer::new(&mut data, plain::find(case.kernel).context("no reference")?);
    answer.check(&mut data, &mut Wrapped(case.call), Slack::NONE)?;
    Ok(data)
}

fn wrapper() -> Result<Vec<Figure>> {
    #[inline(never)]
    fn saxpy(a: f32, x: &[f32], y: &mut [f32]) {
        y.iter_mut().zip(x).for_each(|(y, x)| *y += a * x);
    }
    let mut data = checked_data(&elementwise::SAXPY_4K)?;
    let slices = || black_box((&[][..], &mut [][..]));
    let mut ours = |_: &mut Data| {
        let (x, y) = slices();
        assert!(elementwise::saxpy(0.5, x, y).is_ok());
    };
    let mut rust = |_: &mut Data| {
        let (x, y) = slices();
        saxpy(0.5, x, y);
    };
    let times = race(&mut data, &mut [&mut ours, &mut rust])?;
    let result = format!("{}, against {} in Rust", duration(times[0]), duration(times[1]));
    Ok(vec![("A call of `saxpy` on empty slices".into(), result)])
}

fn peak() -> Result<Vec<Figure>> {
    let fma_loop = Native::build()?.fma_loop().context("this CPU has no FMA units")?;
    let case = products::MATMUL_1024;
    let times = race(
        &mut checked_data(&case)?,
        &mut [&mut Wrapped(case.call), &mut |_: &mut Data| _ = fma_loop()],
    )?;
    let (ours, peak) = (2.0 * 1024f64.powi(3) / times[0] / 1e9, fma_loop() as f64 / times[1] / 1e9);
    let result = format!("{ours:.1} of {peak:.1} GFLOP/s: {:.0}%", 100.0 * ours / peak);
    Ok(vec![(format!("{} against the core's FMA peak", case.name), result)])
}

/// A kernel that is called from within a pool.
struct Pooled(rayon_core::ThreadPool, Wrapped);

impl Contender for Pooled {
    fn time(&mut self, data: &mut Data, calls: usize) -> Result<f64> {
        self.0.install(|| self.1.time(data, calls))
    }
}

fn threads() -> Result<Vec<Figure>> {
    let measure = |case: Case| {
        let pooled = |threads| {
            rayon_core::ThreadPoolBuilder::new()
                .num_threads(threads)
                .build()
                .map(|it| Pooled(it, Wrapped(case.call)))
        };
        let (mut data, mut one, mut two) = (case.data(), pooled(1)?, pooled(2)?);
        Answer::new(&mut data, plain::find(case.kernel).context("no reference")?).check(
            &mut data,
            &mut two,
            Slack::NONE,
        )?;
        let times = race(&mut data, &mut [&mut one, &mut two])?;
        let result =
            format!("{}: {:.2} times the speed of one", duration(times[1]), times[0] / times[1]);
        Ok((format!("{} on two threads", case.name), result))
    };
    [products::MATMUL_1024, products::MATMUL_64, elementwise::SAXPY_4K]
        .into_iter()
        .map(measure)
        .collect()
}

fn specialised() -> Result<Vec<Figure>> {
    let case = products::SPECIALISED_8;
    let times = race(
        &mut checked_data(&case)?,
        &mut [&mut Wrapped(case.call), &mut gemm::multiply::<f32>],
    )?;
    let result =
        format!("{}: {:.1} times the speed of `gemm`", duration(times[0]), times[1] / times[0]);
    Ok(vec![("An 8x8x8 matmul under `irjit.specialize`".into(), result)])
}

fn launch() -> Result<Vec<Figure>> {
    let measure = |plain: Case| {
        let mut data = checked_data(&Case { call: elementwise::launch_saxpy, ..plain })?;
        let times = race(
            &mut data,
            &mut [&mut Wrapped(elementwise::launch_saxpy), &mut Wrapped(plain.call)],
        )?;
        let result = format!(
            "{}: {:.2} times the speed of the loop",
            duration(times[0]),
            times[1] / times[0]
        );
        Ok((format!("{} as a `gpu.launch`, on the CPU", plain.name), result))
    };
    [elementwise::SAXPY_4K, elementwise::SAXPY_16M].into_iter().map(measure).collect()
}

/// What a query engine pays to compile one expression, once LLVM is loaded.
fn expression() -> Result<Vec<Figure>> {
    const RUNS: usize = 20;
    let time = |level| compile_time("expression", level, RUNS).map(duration);
    let result =
        format!("{} of CPU time, and {} at `O1`", time(OptLevel::O3)?, time(OptLevel::O1)?);
    Ok(vec![("Compiling `a * k + b` over a column, in a warm process".into(), result)])
}

/// The time from the text of a program to its result, with no cache.
fn cold() -> Result<Vec<Figure>> {
    const RUNS: usize = 10;
    let command = build_command()?;
    let measure = |name: &str| {
        let file = tools::scratch_file(&format!("{name}.mlir"));
        let main = tools::kernel_text(&format!("main/{name}"))?;
        std::fs::write(&file, tools::kernel_text(name)? + &main)?;
        let ours = || {
            tools::output(
                Command::new(&command).arg("run").arg(&file).env("IRJIT_CACHE", "off"),
                "",
            )
        };
        let theirs = || {
            let opt = Command::new("mlir-opt-22")
                .args(upstream::PASSES)
                .arg(&file)
                .stdout(Stdio::piped())
                .spawn();
            let mut opt = opt.context("cannot run mlir-opt-22")?;
            let ran = Command::new("mlir-runner-22")
                .arg("-O3")
                .stdin(opt.stdout.take().context("no pipe")?)
                .output();
            opt.wait()?;
            anyhow::Ok(String::from_utf8(ran.context("cannot run mlir-runner-22")?.stdout)?)
        };
        ensure!(ours()? == theirs()?, "the two runs of {name} print different results");
        let mut best = [f64::INFINITY; 2];
        for _ in 0..RUNS {
            best[0] = best[0].min(seconds(1, || ours().map(drop))?);
            best[1] = best[1].min(seconds(1, || theirs().map(drop))?);
        }
        let result = format!(
            "{}: {:.2} of the time of `mlir-opt \\| mlir-runner -O3`",
            duration(best[0]),
            best[0] / best[1]
        );
        Ok((format!("A cold `cargo irjit run` of a {name}"), result))
    };
    ["saxpy", "matmul"].into_iter().map(measure).collect()
}

/// The path of an optimised `cargo-irjit`.
fn build_command() -> Result<PathBuf> {
    let mut cargo = Command::new(env!("CARGO"));
    tools::output(
        cargo
            .args(["build", "--release", "--package", "cargo-irjit"])
            .current_dir(tools::own_file("")),
        "",
    )?;
    Ok(tools::scratch_file("../release/cargo-irjit"))
}
