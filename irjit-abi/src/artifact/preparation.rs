//! What is computed once for an entry point, from its weights and constants.
//!
//! The runtime runs the steps in order, and keeps the arrays that are [held](Preparation::held).
//! Each call gets those through its `callee`, which points to a slot for each. All arrays are dense,
//! and no call writes one. The runtime knows nothing of what a step's results mean.

use super::{Data, Digest, DigestBuilder};

/// The steps that come before an entry point's first call, and what its calls need of them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Preparation {
    /// The constants that steps read, or that are held.
    pub constants: Vec<Constant>,
    /// Each reads only weights and constants.
    pub steps: Vec<Step>,
    /// What every call reads.
    pub held: Vec<Source>,
}

/// An array that the IR spells out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Constant {
    /// The hash of its bytes.
    pub digest: Digest,
    /// The length of each dimension.
    pub shape: Vec<usize>,
    /// Its elements in row-major order.
    pub bytes: Data,
}

/// One call of a function that takes arrays and returns arrays, in the packed convention.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    /// The number after [`STEP_PREFIX`](crate::symbol::STEP_PREFIX) in the function's symbol.
    pub function: usize,
    /// The hash of what the function computes, with its types. Steps of any artifacts that agree in
    /// this and in their inputs may share their results.
    pub digest: Digest,
    /// Its arguments.
    pub inputs: Vec<Source>,
    /// The rank of each result.
    pub ranks: Vec<usize>,
}

/// Where an array comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    /// One of the entry's weights, counted in the order of its arguments. It has its argument's
    /// element type and sizes.
    Weight(usize),
    /// One of [`Preparation::constants`].
    Constant(usize),
    /// A result of an earlier step, counted through the results of all steps.
    Result(usize),
}

impl Preparation {
    /// Whether it cannot be carried out before the weights are given.
    pub fn needs_weights(&self) -> bool {
        let inputs = self.steps.iter().flat_map(|step| &step.inputs);
        inputs.chain(&self.held).any(|source| matches!(source, Source::Weight(_)))
    }

    /// Equal for two artifacts of one kernel if what is held for one serves the other.
    pub fn digest(&self) -> Digest {
        let mut digest = DigestBuilder::new("irjit preparation");
        for constant in &self.constants {
            digest.field(constant.digest.0).field(format!("{:?}", constant.shape));
        }
        for step in &self.steps {
            digest.field(step.digest.0).field(format!("{:?}", step.inputs));
        }
        digest.field(format!("{:?}", self.held)).finish()
    }

    /// Whether each source is there when it is needed, and each rank is one that can be.
    pub(super) fn is_well_formed(&self) -> bool {
        let exists = |source: &Source, results: usize| match *source {
            Source::Weight(_) => true,
            Source::Constant(number) => number < self.constants.len(),
            Source::Result(number) => number < results,
        };
        let mut results = 0;
        for Step { inputs, ranks, .. } in &self.steps {
            if !inputs.iter().all(|input| exists(input, results))
                || ranks.iter().any(|&rank| rank > crate::MAX_RANK)
            {
                return false;
            }
            results += ranks.len();
        }
        self.held.iter().all(|source| exists(source, results))
    }
}
