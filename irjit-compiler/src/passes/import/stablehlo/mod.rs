//! StableHLO, CHLO and `tm_tensor` become `linalg.generic`, tensor ops and loops.
//!
//! Each op is lowered alone, on [plain values](values). What works on elements is in `scalar`, and
//! the algorithms that are no structured op, such as sorting, are in `routines`.

mod arrays;
mod calls;
mod contraction;
mod control;
mod custom_call;
mod expect;
mod indexing;
mod layout;
mod normalisation;
mod reduction;
mod routines;
mod scalar;
mod torch;
mod values;
mod window;
mod writer;

use crate::ops::stablehlo as hlo;
use crate::passes::simplify::PRUNE;
use crate::prelude::*;

pub(crate) const PASSES: &[Pass] = &[
    Pass::required("inline-stablehlo", calls::inline).on(is_imported),
    PRUNE.on(is_imported),
    Pass::required("stablehlo", run).on(is_imported),
];

fn is_imported(kind: OpKind) -> bool {
    matches!(kind, OpKind::StableHlo(_) | OpKind::Chlo(_) | OpKind::Expect(_) | OpKind::TmTensor(_))
}

/// An op whose operands are plain values. It dereferences to the op.
struct Site {
    op: Operation,
    /// The types of the operands as they were written, which tell their signedness.
    inputs: Vec<Type>,
    /// Likewise for the results.
    outputs: Vec<Type>,
}

impl std::ops::Deref for Site {
    type Target = Operation;

    fn deref(&self) -> &Operation {
        &self.op
    }
}

impl Site {
    fn view<V: OpView>(&self, module: &Module) -> V {
        V::of(module, &self.op)
    }

    /// The array that the op works on, which comes before its sizes, indices and other operands.
    fn operand(&self) -> Value {
        self.operands[0]
    }

    /// The plain type of the elements of the first result.
    fn element(&self) -> Type {
        values::signless(self.outputs[0].element())
    }

    /// The block of the first region.
    fn body(&self, module: &Module) -> Block {
        module.entry(self.regions[0])
    }
}

fn run(module: &mut Module, _: &Context) {
    values::retype_regions(module);
    rewrite_inner_first(module, module.root, |b, id| {
        if !is_imported(b[id].kind) {
            return None;
        }
        let mut op = b[id].clone();
        let (inputs, outputs) = (b.types(&op.operands), b.types(&op.results));
        op.operands.iter_mut().for_each(|operand| *operand = values::plain(b, *operand));
        if op.def().has(Traits::TERMINATOR) {
            // The op around it reads what it passes on.
            b[id].operands = op.operands;
            return None;
        }
        let site = Site { op, inputs, outputs };
        let results = lower(b, &site);
        Some(
            results
                .into_iter()
                .zip(&site.outputs)
                .map(|(it, ty)| values::restore(b, it, ty))
                .collect(),
        )
    });
    values::drop_unused_conversions(module);
}

fn lower(b: &mut Builder, site: &Site) -> Values {
    use StableHlo::*;
    let kind = match site.kind {
        OpKind::StableHlo(kind) => kind,
        OpKind::Expect(kind) => return expect::lower(b, site, kind),
        OpKind::TmTensor(kind) => return torch::lower(b, site, kind),
        OpKind::Chlo(Chlo::Constant) => Constant,
        OpKind::Chlo(Chlo::TopK) => {
            let k = site.view::<hlo::TopK>(b).k;
            let k = b.index(k);
            return routines::sort::top_k(b, site, k);
        }
        _ => return smallvec![scalar::elementwise(b, site)],
    };
    let result = match kind {
        If | Case => return control::branch(b, site),
        While => return control::while_loop(b, site),
        CustomCall => return custom_call::lower(b, site),
        Reduce => return reduction::reduce(b, site),
        ReduceWindow => return window::reduce_window(b, site),
        Scatter => return indexing::scatter(b, site),
        Sort => return routines::sort::sort(b, site),
        RngBitGenerator => return routines::random::bits(b, site),
        BatchNormInference | BatchNormTraining | BatchNormGrad => {
            return normalisation::lower(b, site);
        }
        Constant => layout::constant(b, site),
        ReplicaId | PartitionId => b.int(0, &Type::I32),
        Iota | DynamicIota => layout::iota(b, site),
        GetDimensionSize => layout::dimension_size(b, site),
        Broadcast | BroadcastInDim | DynamicBroadcastInDim => layout::broadcast(b, site),
        Reshape | DynamicReshape => layout::reshape(b, site),
        Transpose => layout::transpose(b, site),
        Reverse => {
            let hlo::Reverse { operand, dims } = site.view(b);
            arrays::reverse(b, operand, &dims)
        }
        Concatenate => layout::concatenate(b, site),
        Pad | DynamicPad => layout::pad(b, site),
        BitcastConvert => layout::bitcast(b, site),
        Slice | RealDynamicSlice => indexing::slice(b, site),
        DynamicSlice => indexing::dynamic_slice(b, site),
        DynamicUpdateSlice => indexing::dynamic_update_slice(b, site),
        Gather | DynamicGather => indexing::gather(b, site),
        Dot | DotGeneral => contraction::dot(b, site),
        Convolution | DynamicConv => contraction::convolution(b, site),
        SelectAndScatter => window::select_and_scatter(b, site),
        Fft => routines::fft::lower(b, site),
        Cholesky => routines::matrix::cholesky(b, site),
        TriangularSolve => routines::matrix::triangular_solve(b, site),
        Map => {
            let body = site.body(b);
            arrays::map(b, &site.operands, &site.element(), &|b, args| b.copy_body(body, args)[0])
        }
        _ => scalar::elementwise(b, site),
    };
    smallvec![result]
}
