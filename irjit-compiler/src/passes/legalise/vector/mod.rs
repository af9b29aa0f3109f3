//! Vector ops become the few that LLVM has, with their checks.
//!
//! Lowerings work on *flat* vectors, of rank 1, and need not mind their length: a vector of more
//! than [`most_lanes`](flat::most_lanes) is moved to memory afterwards, by [`big`].

mod access;
mod big;
mod bounds;
mod chunks;
mod combine;
mod flat;
mod print;
mod rearrange;
mod reduce;
mod repack;
mod rows;
mod transfer;
mod unmask;
mod window;

pub(crate) use big::private_functions;

pub(crate) use flat::is_big;

use crate::prelude::*;

/// Removes `vector.mask`, before any pass can move an op out of one.
pub(crate) const UNMASK: Pass =
    Pass::required("unmask", unmask::run).on(|op| op == Vector::Mask.into());

pub(crate) const PASSES: &[Pass] = &[Pass::required("vector", run)];

fn run(module: &mut Module, context: &Context) {
    let has_fma = context.machine.has_fma;
    rewrite_inner_first(module, module.root, |b, id| match b[id].kind {
        OpKind::Vector(kind) => lower(b, kind, &b[id].clone(), has_fma),
        OpKind::MemRef(MemRef::Load | MemRef::Store) => access::big_element(b, &b[id].clone()),
        _ => None,
    });
    big::move_to_memory(module, context);
}

fn lower(b: &mut Builder, kind: Vector, op: &Operation, has_fma: bool) -> Option<Values> {
    let results = match kind {
        Vector::Step | Vector::ShapeCast | Vector::Held => return None,
        Vector::Mask | Vector::Yield => return None,
        Vector::Print => return print::lower(b, op),
        Vector::ToElements => return Some(rearrange::to_elements(b, op)),
        Vector::TypeCast => return Some(smallvec![access::type_cast(b, op)]),
        Vector::BitCast => {
            let (source, ty) = (vector::Unary::of(b, op).source, b.ty(op.result()).clone());
            if repack::is_wide(b.ty(source).element(), ty.element()) {
                smallvec![repack::in_loops(b, source, &ty)]
            } else if flat::is_big(b.ty(source)) || flat::is_big(&ty) {
                return None;
            } else {
                smallvec![repack::bitcast(b, source, ty.element())]
            }
        }
        Vector::Broadcast => smallvec![rearrange::broadcast(b, op)],
        Vector::ConstantMask | Vector::CreateMask => smallvec![rearrange::mask(b, op)],
        Vector::FromElements => smallvec![rearrange::from_elements(b, op)],
        Vector::Extract => smallvec![rearrange::extract(b, op)],
        Vector::Insert => smallvec![rearrange::insert(b, op)],
        Vector::ExtractStridedSlice => smallvec![rearrange::extract_slice(b, op)],
        Vector::InsertStridedSlice => smallvec![rearrange::insert_slice(b, op)],
        Vector::Shuffle => smallvec![rearrange::shuffle(b, op)],
        Vector::Interleave => smallvec![rearrange::interleave(b, op)],
        Vector::Deinterleave => rearrange::deinterleave(b, op),
        Vector::Transpose => smallvec![rearrange::transpose(b, op)],
        Vector::Fma => {
            let vector::Fma { lhs, rhs, acc } = vector::Fma::of(b, op);
            smallvec![combine::fma(b, [lhs, rhs, acc])]
        }
        Vector::Reduction => smallvec![reduce::reduction(b, op)],
        Vector::MultiReduction => smallvec![reduce::multi_reduction(b, op)],
        Vector::Contract => smallvec![reduce::contract(b, op, has_fma)],
        Vector::OuterProduct => smallvec![reduce::outer_product(b, op)],
        Vector::Scan => reduce::scan(b, op),
        Vector::Load | Vector::Store => access::plain(b, op),
        Vector::MaskedLoad | Vector::MaskedStore => access::masked(b, op),
        Vector::ExpandLoad | Vector::CompressStore => access::packed(b, op),
        Vector::Gather | Vector::Scatter => access::indexed(b, op),
        Vector::TransferRead | Vector::TransferWrite => transfer::lower(b, op),
    };
    let pairs = results.into_iter().zip(b.types(&op.results));
    Some(pairs.map(|(value, ty)| flat::reshape(b, value, &ty)).collect())
}
