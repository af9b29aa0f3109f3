//! irjit itself.

use crate::cases::{Call, Case, view, view_mut};
use crate::data::{Array, Data, Kind, Number};
use crate::measure::{Contender, cpu_seconds, seconds};
use crate::tools;
use anyhow::Result;
use irjit::half::{bf16, f16};
use irjit::{Element, Kernel, Module, OptLevel, Value};

/// The least CPU time of some runs, from a kernel's text to its machine code, with no cache.
pub fn compile_time(kernel: &str, level: OptLevel, runs: usize) -> Result<f64> {
    let (text, builder) =
        (tools::kernel_text(kernel)?, Module::builder().opt_level(level).cache(false));
    let compile = || Ok(builder.compile(&text)?.kernel(kernel)?.compile()?);
    (0..runs).try_fold(f64::INFINITY, |best, _| Ok(best.min(cpu_seconds(compile)?)))
}

/// A kernel behind the safe wrapper that the macro makes.
pub struct Wrapped(pub Call);

impl Contender for Wrapped {
    fn time(&mut self, data: &mut Data, calls: usize) -> Result<f64> {
        seconds(calls, || Ok(self.0(data, false)?))
    }

    fn solve(&mut self, data: &mut Data) -> Result<()> {
        Ok(self.0(data, true)?)
    }
}

/// A kernel that is called with its arguments packed once, with or without its checks.
pub struct Bare {
    kernel: Kernel,
    returns_output: bool,
}

impl Bare {
    pub fn checked(case: &Case) -> Result<Self> {
        let kernel = Module::compile(&case.text()?)?.kernel(case.kernel)?;
        Ok(Self { kernel, returns_output: case.returns_output() })
    }

    pub fn unchecked(case: &Case) -> Result<Self> {
        const FUNCTION: &str = "func.func";
        let text = case.text()?;
        let mut parts: Vec<_> = text.split(FUNCTION).map(String::from).collect();
        for function in &mut parts[1..] {
            *function = function.replacen(" {\n", " attributes {irjit.unchecked} {\n", 1);
        }
        let text = parts.join(FUNCTION);
        // SAFETY: it runs only on the case's data, for which every check has passed.
        let kernel = unsafe { Module::compile(&text)?.kernel(case.kernel)?.assume_safe() };
        Ok(Self { kernel, returns_output: case.returns_output() })
    }

    fn args<'d>(&self, data: &'d mut Data) -> Result<Vec<Value<'d>>> {
        let mut args: Vec<_> =
            data.inputs[..data.count].iter().map(input).collect::<Result<_>>()?;
        if !self.returns_output {
            args.push(output(&mut data.output)?);
        }
        Ok(args)
    }
}

impl Contender for Bare {
    fn time(&mut self, data: &mut Data, calls: usize) -> Result<f64> {
        let mut args = self.args(data)?;
        let mut prepared = self.kernel.prepare(&mut args)?;
        seconds(calls, || Ok(prepared.call()?))
    }

    fn solve(&mut self, data: &mut Data) -> Result<()> {
        let results = self.kernel.call(&mut self.args(data)?)?;
        if let Some(bytes) = results.first().and_then(Value::as_bytes) {
            data.output.bytes_mut().copy_from_slice(bytes);
        }
        Ok(())
    }
}

/// Calls a function for the type of an array's elements.
macro_rules! by_kind {
    ($function:ident($array:ident)) => {
        match $array.kind() {
            Kind::F16 => $function::<f16>($array),
            Kind::Bf16 => $function::<bf16>($array),
            Kind::F32 => $function::<f32>($array),
            Kind::F64 => $function::<f64>($array),
            Kind::I8 => $function::<i8>($array),
            Kind::U8 => $function::<u8>($array),
            Kind::I32 => $function::<i32>($array),
            Kind::I64 => $function::<i64>($array),
        }
    };
}

fn input(array: &Array) -> Result<Value<'_>> {
    fn typed<T: Number + Element>(array: &Array) -> Result<Value<'_>> {
        Ok(match array.shape().len() {
            0 => array.get::<T>()[0].into(),
            1 => view::<T, 1>(array)?.into(),
            2 => view::<T, 2>(array)?.into(),
            3 => view::<T, 3>(array)?.into(),
            _ => view::<T, 4>(array)?.into(),
        })
    }
    by_kind!(typed(array))
}

fn output(array: &mut Array) -> Result<Value<'_>> {
    fn typed<T: Number + Element>(array: &mut Array) -> Result<Value<'_>> {
        Ok(match array.shape().len() {
            1 => view_mut::<T, 1>(array)?.into(),
            2 => view_mut::<T, 2>(array)?.into(),
            _ => view_mut::<T, 4>(array)?.into(),
        })
    }
    by_kind!(typed(array))
}
