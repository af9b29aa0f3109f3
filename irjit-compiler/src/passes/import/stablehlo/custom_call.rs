//! The built-in targets of `custom_call`. The front end has made calls of the others.

use super::routines::sort;
use super::window::{self, Slide};
use super::{Site, arrays, expect, hlo, routines, values};
use crate::prelude::*;

pub(super) fn lower(b: &mut Builder, site: &Site) -> Values {
    let hlo::CustomCall { target, computation } = site.view(b);
    match hlo::Target::called(&target).expect("any other has become a call") {
        hlo::Target::Expect(kind) => expect::lower(b, site, kind),
        hlo::Target::Annotation => site.operands.clone(),
        hlo::Target::ShapeAssertion => assert_shape(b, site),
        hlo::Target::Lapack(routine) => routines::matrix::lapack(b, site, routine),
        hlo::Target::DynamicTopK => {
            let k = arrays::to_index(b, site.operands[1], &site.inputs[1]);
            sort::top_k(b, site, k)
        }
        hlo::Target::ApproxTopK => {
            let callee = computation.expect("the verifier has seen the attribute");
            approx_top_k(b, site, callee)
        }
        hlo::Target::DynamicReduceWindow => {
            let (first, rank) = (2 * site.results.len(), site.inputs[0].rank() as i64);
            let lists = [0, 1, 2, 3, 4]
                .map(|at| arrays::listed(b, site, first + at, &[rank, 2][..1 + at / 4]));
            let callee = computation.expect("the verifier has seen the attribute");
            let results = Vec::from_iter(site.outputs.iter().map(|it| it.with_shape(&[])));
            let body = calling(b, callee, &[&results[..], &results].concat(), results);
            let slides = Slide::all(b, lists);
            window::reduce_windows(b, site, body, &slides)
        }
    }
}

/// The answer is exact, as XLA's is on the CPU.
fn approx_top_k(b: &mut Builder, site: &Site, comparator: Attr) -> Values {
    let count = site.results.len();
    let dim = hlo::configured(site, "reduction_dim").expect("the verifier has seen it") as usize;
    let k = match site.operands.get(2 * count) {
        Some(&k) => arrays::to_index(b, k, &site.inputs[2 * count]),
        None => b.index(site.outputs.iter().find_map(|it| it.shape()[dim].known()).unwrap_or(0)),
    };
    let pairs = site.outputs.iter().flat_map(|it| [it.with_shape(&[]), it.with_shape(&[])]);
    let body = calling(b, comparator, &Vec::from_iter(pairs), vec![Type::tensor(&[], Type::I1)]);
    sort::first_along(b, &site.operands[..count], dim, k, &|b, first, second| {
        b.copy_body(body, &sort::interleaved(first, second))[0]
    })
}

/// A block on plain values that calls `callee`.
fn calling(b: &mut Builder, callee: Attr, params: &[Type], results: Vec<Type>) -> Block {
    let region =
        b.yielding_region(&Vec::from_iter(params.iter().map(values::plain_type)), |b, args| {
            let args = Values::from_iter(
                args.iter().zip(params).map(|(&it, ty)| values::restore(b, it, ty)),
            );
            let results = b.values(
                NewOp::new(Func::Call).group(&args).attr("callee", callee).results(results),
            );
            results.into_iter().map(|it| values::plain(b, it)).collect()
        });
    b.entry(region)
}

/// Each `{0}` in the message shows one of the operands after the condition.
fn assert_shape(b: &mut Builder, site: &Site) -> Values {
    let message = site.attrs.str("error_message").unwrap_or("a shape assertion failed");
    let (mut fragments, mut shown, mut start) = (Vec::new(), Vec::new(), 0);
    for (open, _) in message.match_indices('{') {
        let digits = message[open + 1..].bytes().take_while(u8::is_ascii_digit).count();
        let number = message[open + 1..][..digits].parse::<usize>().ok();
        let is_closed = message[open + 1 + digits..].starts_with('}');
        if let Some(at) = number.filter(|&it| is_closed && it < site.operands.len() - 1) {
            fragments.push(&message[start..open]);
            shown.push(arrays::to_index(b, site.operands[at + 1], &site.inputs[at + 1]));
            start = open + digits + 2;
        }
    }
    fragments.push(&message[start..]);
    b.check_fragments(site.operands[0], Hazard::ShapeMismatch, fragments, &shown);
    Values::new()
}
