//! Carries out an artifact's [preparation](irjit_abi::artifact::preparation).

use super::param::Fitting;
use super::shared;
use crate::array::held::{Array, Held};
use crate::call::context::{Code, Context};
use crate::error::{Error, ErrorKind, Result};
use irjit_abi::MAX_RANK;
use irjit_abi::artifact::preparation::{Constant, Source, Step};
use irjit_abi::artifact::{Digest, DigestBuilder};
use irjit_abi::memory::BufferDescriptor;
use std::ptr;
use std::sync::Arc;

/// Runs the steps of `code`, and gives what its calls read.
///
/// # Safety
/// `weights` must fit the weights that the code was compiled for, in order.
pub(crate) unsafe fn prepare(code: &Code, weights: &[Fitting<'_>]) -> Result<Arc<Held>> {
    let (image, mut arrays) = (&code.image, Arrays { code, weights, results: Vec::new() });
    let (limit, mut bytes) = (image.environment().memory_limit, 0usize);
    for step in &image.preparation.steps {
        // SAFETY: the step is this code's, and the caller vouches for the weights.
        let results = unsafe { arrays.results_of(step) }?;
        bytes = results.iter().map(|array| array.len()).fold(bytes, usize::saturating_add);
        if limit.is_some_and(|limit| bytes > limit) {
            let message = "what is prepared from weights and constants exceeds the memory limit";
            return Err(Error::new(ErrorKind::Allocation, message));
        }
        arrays.results.extend(results);
    }
    let held = image.preparation.held.iter().map(|&source| arrays.get(source));
    Ok(Arc::new(Held::new(image.layout, held.collect::<Result<_>>()?)))
}

/// The arrays that a [`Source`] can name.
struct Arrays<'a> {
    code: &'a Code,
    weights: &'a [Fitting<'a>],
    results: Vec<Arc<Array>>,
}

impl Arrays<'_> {
    fn identity(&self, source: Source) -> Digest {
        match source {
            Source::Weight(number) => self.weights[number].identity(),
            Source::Constant(number) => self.code.image.preparation.constants[number].digest,
            Source::Result(number) => self.results[number].identity,
        }
    }

    /// A constant or a widened weight is made now, and goes when its user is done.
    fn get(&self, source: Source) -> Result<Arc<Array>> {
        match source {
            Source::Weight(number) => self.weights[number].array(),
            Source::Constant(number) => {
                let Constant { digest, shape, bytes } =
                    &self.code.image.preparation.constants[number];
                let copy = |out: &mut [u8]| {
                    out.copy_from_slice(bytes);
                    Ok(())
                };
                Array::new(*digest, shape, bytes.len(), copy).map(Arc::new)
            }
            Source::Result(number) => Ok(self.results[number].clone()),
        }
    }

    /// Runs `step`, unless some kernel holds its results already.
    ///
    /// # Safety
    /// As [`prepare`], and the step must be the code's next.
    unsafe fn results_of(&self, step: &Step) -> Result<Vec<Arc<Array>>> {
        let mut recipe = DigestBuilder::new("irjit prepared");
        recipe.field(step.digest.0);
        step.inputs.iter().for_each(|&input| _ = recipe.field(self.identity(input).0));
        let next = |number: usize| recipe.field(number.to_le_bytes()).finish();
        let identities: Vec<_> = (0..step.ranks.len()).map(next).collect();
        if let Some(known) = identities.iter().copied().map(shared::find).collect() {
            return Ok(known);
        }

        let inputs = step.inputs.iter().map(|&input| self.get(input));
        let inputs = inputs.collect::<Result<Vec<_>>>()?;
        // A descriptor of a lower rank is the start of one of these.
        let room = BufferDescriptor { block: ptr::null_mut(), sizes: [0; MAX_RANK] };
        let mut places = vec![room; step.ranks.len()];
        let places = places.as_mut_ptr();
        let outputs = (0..step.ranks.len()).map(|at| places.wrapping_add(at).cast());
        let slots: Vec<_> = inputs.iter().map(|array| array.slot()).chain(outputs).collect();
        let take = |context: &Context<'_>| {
            // SAFETY: the call has succeeded, so each place describes a block of its own.
            let result = |(at, (&rank, identity)): (usize, (&usize, Digest))| unsafe {
                let BufferDescriptor { block, sizes } = places.add(at).read();
                let len = (*block).len;
                let storage = context.take_storage(block);
                shared::offer(Array::from_storage(identity, &sizes[..rank], len, storage))
            };
            step.ranks.iter().zip(identities).enumerate().map(result).collect()
        };
        let function = self.code.image.steps[step.function];
        // SAFETY: the function is this code's, and the slots are the ones that its step lists.
        unsafe { Context::invoke(Some(self.code), function, ptr::null(), slots.as_ptr(), take) }
    }
}
