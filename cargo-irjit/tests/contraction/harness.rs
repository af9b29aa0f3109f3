//! Compiles a kernel at both levels, and compares what it leaves in its arguments.

use irjit_abi::platform::{Arch, Os, Platform};
use irjit_compiler::{Emit, OptLevel, Options, Unit};
use irjit_ir::{Program, Source};
use irjit_runtime::{ElementType, Kernel, Module, Value};

/// An argument.
#[derive(Clone, Debug)]
pub enum Arg {
    Index(usize),
    /// Random elements of this type and shape.
    Array(&'static str, Vec<usize>),
}

/// What floats are drawn from.
#[derive(Clone, Copy)]
pub enum Data {
    /// Small integers, whose sums are the same in any order.
    Exact,
    /// Fractions, whose sums show any change of order or rounding.
    Rounding,
    /// Small multiples of 2⁻⁷⁰, whose products are subnormal in `f32`.
    Tiny,
}

pub struct Subject {
    text: String,
    program: Program,
    plain: Kernel,
    scheduled: Vec<Kernel>,
}

impl Subject {
    /// The function `@f` of `text`.
    pub fn new(text: &str) -> Self {
        let source = Source::new("test.mlir", text);
        let program =
            irjit_ir::load(&source).unwrap_or_else(|it| panic!("{}", it.render(&source, false)));
        let load = |options| {
            // SAFETY: the interface is the program's own, and the options specialise nothing.
            let module = unsafe { Module::builder().load(program.clone(), options) };
            module.and_then(|it| it.kernel("f")).unwrap()
        };
        let plain = load(Options { opt_level: OptLevel::O0, ..Options::default() });
        let baseline = cfg!(target_arch = "x86_64").then(|| Some("x86-64".to_owned()));
        let scheduled = [None]
            .into_iter()
            .chain(baseline)
            .map(|cpu| load(Options { cpu, ..Options::default() }))
            .chain([load(Options { plan_seed: Some(text.len() as u64), ..Options::default() })]);
        Self { text: text.into(), plain, scheduled: scheduled.collect(), program }
    }

    /// Asserts how many remarks of the compiler contain `words`.
    #[track_caller]
    pub fn remarks(self, count: usize, words: &str) -> Self {
        let options = Options::default();
        let remarks = irjit_compiler::explain(&self.program, Unit::Entry("f"), &options).unwrap();
        let found = remarks.iter().filter(|(_, text)| text.contains(words)).count();
        assert_eq!(found, count, "`{words}` in {remarks:#?} of\n{}", self.text);
        self
    }

    pub fn compiles_for_other_cpus(self) -> Self {
        for (arch, cpu) in [
            (Arch::X86_64, "x86-64-v4"),
            (Arch::X86_64, "alderlake"),
            (Arch::Aarch64, "neoverse-v2"),
        ] {
            let platform = Some(Platform { arch, os: Os::Linux });
            let options = Options { platform, cpu: Some(cpu.into()), ..Options::default() };
            irjit_compiler::lower(&self.program, Unit::Library, Emit::Object, &options).unwrap();
        }
        self
    }

    #[track_caller]
    pub fn agrees(&self, data: Data, args: &[Arg]) {
        let run = |kernel: &Kernel| {
            let mut random = fastrand::Rng::with_seed(7);
            let mut values: Vec<_> = args.iter().map(|arg| value(arg, data, &mut random)).collect();
            let results =
                kernel.call(&mut values).unwrap_or_else(|error| panic!("{error}: {args:?}"));
            values
                .iter()
                .chain(&results)
                .map(|it| it.as_bytes().unwrap().to_vec())
                .collect::<Vec<_>>()
        };
        let expected = run(&self.plain);
        for (variant, kernel) in self.scheduled.iter().enumerate() {
            assert!(
                run(kernel) == expected,
                "variant {variant} differs on {args:?}:\n{}",
                self.text
            );
        }
    }
}

fn value(arg: &Arg, data: Data, random: &mut fastrand::Rng) -> Value<'static> {
    let (ty, shape) = match arg {
        Arg::Index(value) => return (*value).into(),
        Arg::Array(ty, shape) => (*ty, shape),
    };
    let element = match ty {
        "f16" => ElementType::F16,
        "bf16" => ElementType::BF16,
        "f32" => ElementType::F32,
        "f64" => ElementType::F64,
        "i8" => ElementType::I8,
        "i16" => ElementType::I16,
        "i32" => ElementType::I32,
        _ => ElementType::I64,
    };
    let mut bytes = Vec::new();
    for _ in 0..shape.iter().product() {
        let float = match data {
            Data::Exact => f64::from(random.i8(-4..=4)),
            Data::Tiny => f64::from(random.i8(-4..=4)) * 2f64.powi(-70),
            Data::Rounding => random.f64() - 0.5,
        };
        match ty {
            "f16" => bytes.extend(irjit_runtime::half::f16::from_f64(float).to_ne_bytes()),
            "bf16" => bytes.extend(irjit_runtime::half::bf16::from_f64(float).to_ne_bytes()),
            "f32" => bytes.extend((float as f32).to_ne_bytes()),
            "f64" => bytes.extend(float.to_ne_bytes()),
            _ => bytes.extend(&random.u64(..).to_ne_bytes()[..element.size()]),
        }
    }
    Value::buffer_from_bytes(element, shape, &bytes).unwrap()
}
