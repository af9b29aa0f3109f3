//! Gives each `gpu.launch` a second form, which runs on a CUDA device.
//!
//! A copy of the launch becomes a [`Kernel`]: one function, with all that it calls inlined, in a
//! `builtin.module` of its own. That lies in the same arena as the program, but outside its root, so
//! no pass for the CPU sees it. It goes through the device's passes at once, and what is left shows
//! whether the device can run it. If so, the host chooses between the two forms at run time.
//!
//! | Module | Job |
//! |---|---|
//! | `outline` | Copies a launch into a function |
//! | `block` | A thread's coordinates, and the memory that its block shares |
//! | `collectives` | Shuffles and reductions |
//! | `support` | What a device can run. LLVM would end the process on the rest |
//! | `host` | The arguments of a kernel, and the choice between the forms |

mod block;
mod collectives;

mod host;
mod outline;

mod support;

use crate::cuda::Kernel;
use crate::passes::check::{self, HOIST, PROVE};
use crate::passes::lower::{math, memory};
use crate::passes::simplify::SIMPLIFY;
use crate::passes::{import, legalise, schedule};
use crate::prelude::*;
use crate::stage::Runner;
use crate::{DeviceCode, Error};
use irjit_ir::{Diagnostic, Span};

pub(crate) const OUTLINE: Pass =
    Pass::fallible("outline-kernels", run).on(|op| op == Gpu::Launch.into());

/// What each kernel goes through: the same checks as on the CPU, and no scheduling.
pub(crate) const STAGE: Stage = Stage {
    name: "device",
    passes: &[
        import::linalg::NORMALISE,
        &[SIMPLIFY],
        legalise::vector::PASSES,
        legalise::complex::PASSES,
        check::INSERT,
        &[SIMPLIFY, memory::SKIP_ZEROING],
        schedule::TO_LOOPS,
        &[SIMPLIFY, PROVE, HOIST, SIMPLIFY],
        math::PASSES,
        &[math::FOR_DEVICE, memory::LOWER_COPIES, SIMPLIFY],
    ],
    // `support` decides: an op that a device cannot run keeps the launch on the CPU.
    is_legal: |_| true,
};

/// Why a launch cannot run on a device.
struct Obstacle {
    span: Span,
    /// A noun phrase.
    what: String,
}

impl Obstacle {
    fn at(op: &Operation, what: impl Into<String>) -> Self {
        Self { span: op.span, what: what.into() }
    }
}

fn run(module: &mut Module, context: &Context) -> Result<(), Error> {
    if context.options.device_code == DeviceCode::None {
        return Ok(());
    }
    let launches: Vec<_> =
        module.walk(module.root).filter(|&op| module[op].is(Gpu::Launch)).collect();
    if launches.is_empty() {
        return Ok(());
    }
    let (symbols, mut calls) = (module.symbols(module.root), FxHashMap::default());
    for launch in launches {
        let span = module[launch].span;
        match prepare(module, context, &symbols, launch)? {
            Ok(call) => {
                context.remark(span, "runs on a CUDA device where one is in use");
                calls.insert(launch, Ok(call));
            }
            Err(obstacle) if context.options.device_code == DeviceCode::Required => {
                let message = format!("{} on a CUDA device", obstacle.what);
                let refusal = Diagnostic::unsupported(obstacle.span, message)
                    .with_note(span, "this launch can run only on the CPU");
                return Err(refusal.into());
            }
            Err(Obstacle { span: place, what }) => {
                let line = context.program.source.position(place).line;
                let text =
                    format!("always runs on the CPU: a device cannot run {what} (line {line})");
                context.remark(span, text);
                calls.insert(launch, Err(what));
            }
        }
    }
    rewrite_inner_first(module, module.root, |b, launch| {
        match calls.remove(&launch)? {
            Ok(call) => call.double(b, launch),
            Err(what) => {
                host::stay_on_cpu(b, what.trim_end_matches(','));
                b.append(launch);
            }
        }
        Some(Values::new())
    });
    Ok(())
}

/// Makes the kernel for `launch`, and says how to call it. The launch itself stays as it is.
fn prepare(
    module: &mut Module,
    context: &Context,
    symbols: &FxHashMap<Name, Op>,
    launch: Op,
) -> Result<Result<host::Call, Obstacle>, Error> {
    if context.options.cancellable {
        return Ok(Err(Obstacle::at(&module[launch], "a call that can be cancelled")));
    }
    let number = context.kernels.borrow().len();
    let outlined = match outline::outline(module, symbols, launch, number) {
        Ok(outlined) => outlined,
        Err(obstacle) => return Ok(Err(obstacle)),
    };
    let Kernel { root, function, .. } = outlined.kernel;

    let host_root = std::mem::replace(&mut module.root, root);
    let lowered = Runner::new(module, &context.for_device()).stage(&STAGE);
    module.root = host_root;
    lowered?;

    let call = support::admit_core(module, function)
        .and_then(|()| host::Call::of(module, &outlined, number));
    context.kernels.borrow_mut().extend(call.is_ok().then_some(outlined.kernel));
    Ok(call)
}
