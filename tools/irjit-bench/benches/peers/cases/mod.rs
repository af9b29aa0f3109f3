//! The cases: a kernel, its data, and its call through the safe wrapper.

/// A case whose wrapper takes the inputs at these positions, and then writes the output or, after
/// `->`, returns it as a buffer. The last form takes any call.
macro_rules! case {
    ($name:literal, $kernel:ident($($at:literal),*), $data:expr) => {
        case!($name, $kernel, $data, |it, _| {
            $kernel($(super::view(&it.inputs[$at])?,)* &mut super::view_mut(&mut it.output)?)
        })
    };
    ($name:literal, $kernel:ident($($at:literal),*) -> Buffer, $data:expr) => {
        case!($name, $kernel, $data, |it, keeps| {
            let result = $kernel($(super::view(&it.inputs[$at])?),*)?;
            if keeps {
                it.output.get_mut().copy_from_slice(result.as_slice());
            }
            Ok(())
        })
    };
    ($name:literal, $kernel:ident, $data:expr, $call:expr) => {
        Case { name: $name, kernel: stringify!($kernel), data: $data, call: $call }
    };
}

mod convolutions;
pub mod elementwise;
mod indexing;
pub mod products;
mod reductions;
mod stencils;

use crate::data::{Array, Data, Kind, Number};
use crate::measure::Slack;
use fastrand::Rng;
use irjit::half::{bf16, f16};
use irjit::{Element, Error, View, ViewMut};

pub fn all() -> impl Iterator<Item = &'static Case> {
    [
        products::CASES,
        convolutions::CASES,
        stencils::CASES,
        elementwise::CASES,
        reductions::CASES,
        indexing::CASES,
    ]
    .into_iter()
    .flatten()
}

/// A call through a wrapper. The flag asks it to copy a buffer that it returns to the data's output.
pub type Call = fn(&mut Data, bool) -> Result<(), Error>;

#[derive(Clone, Copy)]
pub struct Case {
    pub name: &'static str,
    /// The function's name, and that of its file in `kernels/`.
    pub kernel: &'static str,
    pub data: fn(&mut Rng) -> Data,
    pub call: Call,
}

impl Case {
    pub fn data(&self) -> Data {
        (self.data)(&mut Rng::with_seed(1))
    }

    pub fn text(&self) -> anyhow::Result<String> {
        crate::tools::kernel_text(self.kernel)
    }

    /// Whether the kernel returns the data's output, instead of taking it.
    pub fn returns_output(&self) -> bool {
        matches!(self.kernel, "attention" | "dot" | "fused_chain" | "harris" | "sum_squares")
    }

    /// Whether it loads the indices that it uses, so that their checks must stay in its loops.
    pub fn has_indices_in_data(&self) -> bool {
        matches!(self.kernel, "embedding" | "histogram" | "spmv")
    }

    /// How much further from the answer a peer may be than irjit.
    pub fn slack_for_peers(&self) -> Slack {
        match self.kernel {
            // With fused arithmetic, a few points near the set's edge escape at another step.
            "mandelbrot" => Slack { wrong_share: 0.01, ..Slack::NONE },
            // SimSIMD gives one minus the cosine, which costs a few bits.
            "cosine_f16" => Slack { error_factor: 5.0, ..Slack::NONE },
            _ => Slack::NONE,
        }
    }
}

impl Number for f16 {
    const KIND: Kind = Kind::F16;
}

impl Number for bf16 {
    const KIND: Kind = Kind::Bf16;
}

#[inline(always)]
pub fn view<T: Number + Element, const N: usize>(array: &Array) -> Result<View<'_, T, N>, Error> {
    View::new(array.get(), array.sizes())
}

#[inline(always)]
pub fn view_mut<T: Number + Element, const N: usize>(
    array: &mut Array,
) -> Result<ViewMut<'_, T, N>, Error> {
    let shape = array.sizes();
    ViewMut::new(array.get_mut(), shape)
}

fn scalar<T: Number>(value: T) -> Array {
    Array::from_fn(&[], |_| value)
}

/// Numbers from -1 to 1, as `convert` makes them.
fn converted<T: Number>(random: &mut Rng, shape: &[usize], convert: impl Fn(f32) -> T) -> Array {
    Array::from_fn(shape, |_| convert(2.0 * random.f32() - 1.0))
}

fn uniform(random: &mut Rng, shape: &[usize], bound: f32) -> Array {
    converted(random, shape, |it| bound * it)
}

fn signed_bytes(random: &mut Rng, shape: &[usize]) -> Array {
    Array::from_fn(shape, |_| random.i8(..))
}

fn bytes(random: &mut Rng, shape: &[usize]) -> Array {
    Array::from_fn(shape, |_| random.u8(..))
}

fn floats<const N: usize>(random: &mut Rng, inputs: [&[usize]; N], output: &[usize]) -> Data {
    Data::new(inputs.map(|shape| uniform(random, shape, 1.0)), Array::zeros(Kind::F32, output))
}

fn activations(random: &mut Rng, shape: &[usize]) -> Data {
    Data::new([uniform(random, shape, 4.0)], Array::zeros(Kind::F32, shape))
}
