//! Runs one kernel in every way, and compares.

use crate::generate::{Argument, ElementKind, Kernel};
use crate::guarded::{Against, Guarded, restart_watchdog};
use anyhow::{Result, anyhow, bail, ensure};
use irjit_compiler::{OptLevel, Options};
use irjit_ir::Source;
use irjit_runtime::{Element, Module, Value, ViewMut};
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::sync::LazyLock;

const BASELINE_CPU: &str = if cfg!(target_arch = "x86_64") { "x86-64" } else { "generic" };
/// Fills the gaps of a strided argument, which no kernel may touch.
const GAP: i16 = 12345;

/// A checksum of each argument and of the result.
pub type Digest = Vec<i64>;

/// The error of a call, or all that it left in its arguments and its result.
type Outcome = Result<Vec<Vec<i64>>, String>;

trait Number: Element + From<i16> + PartialEq + Send {
    /// Kernels leave whole numbers in memory.
    fn whole(self) -> i64;
}

impl Number for i32 {
    fn whole(self) -> i64 {
        self.into()
    }
}

impl Number for f32 {
    fn whole(self) -> i64 {
        self as i64
    }
}

impl Number for f64 {
    fn whole(self) -> i64 {
        self as i64
    }
}

/// A description of each way to compile the kernel, and the kernel for it. The first is the reference.
fn ways(kernel: &Kernel, random_only: bool) -> Result<Vec<(String, irjit_runtime::Kernel)>> {
    let source = Source::new("generated.mlir", kernel.text.clone());
    let program =
        irjit_ir::load(&source).map_err(|errors| anyhow!(errors.render(&source, false)))?;
    // Each compile has its price, so the baseline CPU takes turns with the host.
    let cpu = |turn| (kernel.seed % 4 == turn).then_some(BASELINE_CPU);
    let mut ways = vec![(OptLevel::O0, None, None), (OptLevel::O3, cpu(1), Some(kernel.seed))];
    if !random_only {
        ways.push((OptLevel::O3, cpu(0), None));
    }
    let load = |(opt_level, cpu, plan_seed): (_, Option<&str>, _)| {
        let options =
            Options { opt_level, cpu: cpu.map(str::to_owned), plan_seed, ..Options::default() };
        // SAFETY: the program is as it was loaded, and the options promise nothing.
        let module = unsafe { Module::builder().load(program.clone(), options) }?;
        let way = format!("{opt_level:?} for {cpu:?} with the plans of seed {plan_seed:?}");
        Ok((way, module.kernel(&kernel.name)?))
    };
    ways.into_iter().map(load).collect()
}

/// Leaves the code of every way in the disk cache, for a machine that has no LLVM.
pub fn fill_cache(kernel: &Kernel, random_only: bool) -> Result<()> {
    for (_, compiled) in ways(kernel, random_only)? {
        // Code for another CPU is cached and then refused. Any other error shows as a miss there.
        let _ = compiled.compile();
    }
    Ok(())
}

/// The digest on which all ways agree, or `None` if they all catch the same planted fault.
pub fn all_ways(kernel: &Kernel, random_only: bool) -> Result<Option<Digest>> {
    static POOLS: LazyLock<[ThreadPool; 2]> = LazyLock::new(|| {
        [1, 3]
            .map(|threads| ThreadPoolBuilder::new().num_threads(threads).build().expect("threads"))
    });
    restart_watchdog();
    let mut reference = None;
    for (way, compiled) in ways(kernel, random_only)? {
        compiled.compile()?;
        for (pool, against) in POOLS.iter().zip([Against::End, Against::Start]) {
            let outcome = pool.install(|| match kernel.element {
                ElementKind::I32 => call::<i32>(&compiled, kernel, against),
                ElementKind::F32 => call::<f32>(&compiled, kernel, against),
                ElementKind::F64 => call::<f64>(&compiled, kernel, against),
            })?;
            let reference = reference.get_or_insert_with(|| outcome.clone());
            if let Some(difference) = difference(reference, &outcome) {
                let threads = pool.current_num_threads();
                bail!("{way} on {threads} threads differs from -O0: {difference}");
            }
        }
    }
    match reference {
        Some(Err(error)) if kernel.is_legal => bail!("a legal kernel failed: {error}"),
        reference => Ok(reference
            .and_then(Result::ok)
            .map(|all| all.iter().map(|it| checksum(it)).collect())),
    }
}

/// As the driver for MLIR's runner computes it.
fn checksum(elements: &[i64]) -> i64 {
    elements.iter().fold(0, |sum: i64, &element| sum.wrapping_mul(31).wrapping_add(element))
}

fn difference(expected: &Outcome, actual: &Outcome) -> Option<String> {
    let (Ok(expected), Ok(actual)) = (expected, actual) else {
        return (expected != actual).then(|| {
            format!("error {:?}, not {:?}", actual.as_ref().err(), expected.as_ref().err())
        });
    };
    let (memref, (expected, actual)) =
        expected.iter().zip(actual).enumerate().find(|(_, (a, b))| a != b)?;
    let at = expected.iter().zip(actual).take_while(|(a, b)| a == b).count();
    Some(format!(
        "element {at} of memref {memref} is {:?}, not {:?}",
        actual.get(at),
        expected.get(at)
    ))
}

/// Where each element of an argument lies, in row-major order of its indices.
fn places(argument: &Argument) -> Vec<usize> {
    let dims = argument.shape.iter().zip(&argument.strides);
    dims.fold(vec![argument.offset()], |places, (&size, &stride)| {
        let row = |start: usize| {
            (0..size as isize).map(move |index| start.wrapping_add_signed(index * stride))
        };
        places.into_iter().flat_map(row).collect()
    })
}

fn call<T: Number>(
    compiled: &irjit_runtime::Kernel,
    kernel: &Kernel,
    against: Against,
) -> Result<Outcome> {
    let places: Vec<_> = kernel.arguments.iter().map(places).collect();
    let mut memory = Vec::new();
    for (argument, places) in kernel.arguments.iter().zip(&places) {
        let mut contents = vec![T::from(GAP); places.iter().max().map_or(0, |last| last + 1)];
        for (position, &place) in places.iter().enumerate() {
            contents[place] = argument.initial(position).into();
        }
        memory.push(Guarded::new(&contents, against)?);
    }

    let mut values: Vec<Value> = kernel.sizes.iter().map(|&size| size.into()).collect();
    for (argument, memory) in kernel.arguments.iter().zip(&mut memory) {
        let (data, offset) = (memory.elements(), argument.offset());
        values.push(match (&argument.shape[..], &argument.strides[..]) {
            (&[size], &[stride]) => ViewMut::strided(data, offset, [size], [stride])?.into(),
            (sizes, strides) => {
                ViewMut::<T, 2>::strided(data, offset, sizes.try_into()?, strides.try_into()?)?
                    .into()
            }
        });
    }
    let results = compiled.call(&mut values);
    drop(values);

    let mut contents = Vec::new();
    for (memory, places) in memory.iter_mut().zip(places) {
        let data = memory.elements();
        contents.push(
            places
                .into_iter()
                .map(|place| std::mem::replace(&mut data[place], GAP.into()).whole())
                .collect(),
        );
        ensure!(
            data.iter().all(|&it| it == GAP.into()),
            "a gap between the elements of an argument was written"
        );
    }
    let results = match results {
        Ok(results) => results,
        Err(error) => return Ok(Err(format!("{:?}: {error}", error.kind()))),
    };
    for result in results {
        contents.push(result.into_buffer::<T>()?.as_slice().iter().map(|it| it.whole()).collect());
    }
    Ok(Ok(contents))
}
