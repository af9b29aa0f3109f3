//! Ops that slide a window over a tensor.

use super::arrays::{self, Padding};
use super::reduction::{self, Reduction};
use super::{Site, hlo, indexing, scalar};
use crate::prelude::*;
use crate::structured::Operand;

/// How a window moves along one dimension.
#[derive(Clone, Copy)]
pub(super) struct Slide {
    size: Value,
    stride: Value,
    dilation: Value,
    padding: Padding,
}

impl Slide {
    /// One for each dimension, from the lists of `reduce_window` in the order of its attributes.
    pub fn all(
        b: &mut Builder,
        [sizes, strides, base, dilations, edges]: [Vec<Value>; 5],
    ) -> Vec<Self> {
        for &number in [&sizes, &strides, &base, &dilations].into_iter().flatten() {
            arrays::check_positive(b, number, "a window's size, stride or dilation");
        }
        let slide = |dim: usize| Self {
            size: sizes[dim],
            stride: strides[dim],
            dilation: dilations[dim],
            padding: Padding { low: edges[2 * dim], high: edges[2 * dim + 1], step: base[dim] },
        };
        (0..sizes.len()).map(slide).collect()
    }

    fn stated(b: &mut Builder, site: &Site) -> Vec<Self> {
        let (view, rank) = (site.view::<hlo::Window>(b), site.inputs[0].rank());
        let [sizes, strides, base, dilations] =
            [view.sizes, view.strides, view.base_dilations, view.dilations]
                .map(|it| or_default(b, &it, rank, 1));
        let edges = or_default(b, &view.padding, 2 * rank, 0);
        Self::all(b, [sizes, strides, base, dilations, edges])
    }

    fn has_unit_steps(&self, b: &Builder) -> bool {
        [self.stride, self.dilation, self.padding.step]
            .iter()
            .all(|&it| b.constant_int(it) == Some(1))
    }

    fn is_single(&self, b: &Builder) -> bool {
        b.constant_int(self.size) == Some(1)
    }

    /// Whether each window holds all of `len` elements up to its own, or from its own on.
    fn is_cumulative(&self, b: &mut Builder, len: Value, backwards: bool) -> Value {
        let Padding { low, high, .. } = self.padding;
        let (behind, ahead) = if backwards { (high, low) } else { (low, high) };
        let reach = b.add_imm(behind, 1);
        let tests = [
            b.cmp(IntPredicate::Eq, reach, self.size),
            b.cmp(IntPredicate::Sge, self.size, len),
            b.cmp_imm(IntPredicate::Eq, ahead, 0),
        ];
        b.all(&tests)
    }
}

/// The numbers of `list`, or `len` times `default` if it has none.
pub(super) fn or_default(b: &mut Builder, list: &[i64], len: usize, default: i64) -> Vec<Value> {
    (0..len).map(|at| b.index(*list.get(at).unwrap_or(&default))).collect()
}

/// As [`arrays::pad`], but a dimension that loses more than it has is left empty.
pub(super) fn padded(b: &mut Builder, array: Value, filler: Value, paddings: &[Padding]) -> Value {
    let mut paddings = paddings.to_vec();
    for (padding, size) in paddings.iter_mut().zip(b.sizes_of(array)) {
        if ![padding.low, padding.high].iter().all(|&it| b.constant_int(it) >= Some(0)) {
            let total = padding.padded_size(b, size);
            let deficit = b.min_imm(total, 0);
            padding.high = b.sub(padding.high, deficit);
        }
    }
    arrays::pad(b, array, filler, &paddings)
}

/// How many places a window of `size` has within `length`.
pub(super) fn places(
    b: &mut Builder,
    length: Value,
    size: Value,
    [stride, dilation]: [Value; 2],
) -> Value {
    let span = arrays::dilated(b, size, dilation);
    let room = b.sub(length, span);
    let (starts, zero) = (b.add_imm(room, 1), b.index(0));
    let (count, is_empty) =
        (arrays::steps_in(b, starts, stride), b.cmp(IntPredicate::Eq, length, zero));
    b.select(is_empty, zero, count)
}

pub(super) fn reduce_window(b: &mut Builder, site: &Site) -> Values {
    let (slides, body) = (Slide::stated(b, site), site.body(b));
    reduce_windows(b, site, body, &slides)
}

pub(super) fn reduce_windows(
    b: &mut Builder,
    site: &Site,
    body: Block,
    slides: &[Slide],
) -> Values {
    let reduction = Reduction::of(b, site, body);
    let is_still = |it: &Slide| it.is_single(b) && it.has_unit_steps(b) && it.padding.is_none(b);
    let moving = Vec::from_iter((0..slides.len()).filter(|&dim| !is_still(&slides[dim])));
    let results = match moving[..] {
        [dim] if slides[dim].has_unit_steps(b) => {
            // JAX writes a cumulative sum as windows that are as long as the tensor.
            let (len, backwards) = (
                b.size_of(reduction.inputs[0], dim),
                b.constant_int(slides[dim].padding.low) == Some(0),
            );
            let is_scan = slides[dim].is_cumulative(b, len, backwards);
            let typed = |b: &mut Builder, results: Values| {
                let shape = site.outputs[0].shape();
                results
                    .into_iter()
                    .map(|it| b.cast_tensor(it, &b.ty(it).with_shape(shape)))
                    .collect()
            };
            let as_scan = |b: &mut Builder| {
                let results = cumulate(b, &reduction, dim, backwards);
                typed(b, results)
            };
            b.if_else(is_scan, as_scan, |b| {
                let results = slide(b, &reduction, slides);
                typed(b, results)
            })
        }
        _ => slide(b, &reduction, slides),
    };
    reduction.finish(b, results)
}

fn cumulate(b: &mut Builder, reduction: &Reduction, dim: usize, backwards: bool) -> Values {
    let mirrored = &[dim][..usize::from(backwards)];
    let inputs =
        Values::from_iter(reduction.inputs.iter().map(|&it| arrays::reverse(b, it, mirrored)));
    let results = reduction::scan(b, &inputs, &reduction.inits, dim, &|b, args| {
        let totals = reduction.combine(b, args);
        totals.iter().chain(&totals).copied().collect()
    });
    results[..inputs.len()].iter().map(|&it| arrays::reverse(b, it, mirrored)).collect()
}

fn slide(b: &mut Builder, reduction: &Reduction, slides: &[Slide]) -> Values {
    let (rank, paddings) = (slides.len(), Vec::from_iter(slides.iter().map(|it| it.padding)));
    let pairs = reduction.inputs.iter().zip(&reduction.inits);
    let inputs = Values::from_iter(pairs.map(|(&input, &init)| padded(b, input, init, &paddings)));
    let lengths = arrays::common_sizes(b, &inputs);
    let count = |(slide, length): (&Slide, Value)| {
        places(b, length, slide.size, [slide.stride, slide.dilation])
    };
    let sizes = Vec::from_iter(slides.iter().zip(lengths).map(count));

    let wide = Vec::from_iter((0..rank).filter(|&dim| !slides[dim].is_single(b)));
    let index = |dim: usize| {
        let mut terms = vec![(dim, b.constant_int(slides[dim].stride)?)];
        if let Some(at) = wide.iter().position(|&it| it == dim) {
            terms.push((rank + at, b.constant_int(slides[dim].dilation)?));
        }
        Some(arrays::linear(&terms, 0))
    };
    let Some(indices) = (0..rank).map(index).collect::<Option<Vec<_>>>() else {
        return slide_by_values(b, reduction, &inputs, slides, &sizes);
    };
    let loops = rank + wide.len();
    let read = AffineMap::new(loops, indices);
    let mut operands = Vec::from_iter(inputs.iter().map(|&it| Operand::new(it, read.clone())));
    let window = b.empty(&Vec::from_iter(wide.iter().map(|&dim| slides[dim].size)), &Type::I1);
    operands.push(Operand::new(window, AffineMap::projection(loops, rank..loops)));
    reduction.run(b, operands, &sizes, &AffineMap::projection(loops, 0..rank))
}

/// For strides and dilations that no indexing map can state.
fn slide_by_values(
    b: &mut Builder,
    reduction: &Reduction,
    inputs: &[Value],
    slides: &[Slide],
    sizes: &[Value],
) -> Values {
    let results = Values::from_iter(reduction.inits.iter().map(|&it| arrays::fill(b, sizes, it)));
    let window = Vec::from_iter(slides.iter().map(|it| it.size));
    let (places, window) = (arrays::below(b, sizes), arrays::below(b, &window));
    arrays::nest(b, &places, &[], &results, &|b, place, results| {
        let totals = arrays::nest(b, &window, &[], &reduction.inits, &|b, within, totals| {
            let index = |(dim, slide): (usize, &Slide)| {
                b.dot(&[place[dim], within[dim]], &[slide.stride, slide.dilation])
            };
            let position = Vec::from_iter(slides.iter().enumerate().map(index));
            let elements = Vec::from_iter(inputs.iter().map(|&it| b.extract(it, &position)));
            reduction.combine(b, &[totals, &elements].concat())
        });
        results.iter().zip(totals).map(|(&it, total)| arrays::insert(b, it, place, total)).collect()
    })
}

pub(super) fn select_and_scatter(b: &mut Builder, site: &Site) -> Value {
    let hlo::SelectAndScatter { operand, source, init, select, scatter } = site.view(b);
    let (slides, wholes, sizes) = (Slide::stated(b, site), b.sizes_of(operand), b.sizes_of(source));
    for ((slide, &whole), &found) in slides.iter().zip(&wholes).zip(&sizes) {
        let length = slide.padding.padded_size(b, whole);
        let wanted = places(b, length, slide.size, [slide.stride, slide.dilation]);
        b.check_same_size(found, wanted, "the source has size {}, but there are {} windows");
    }
    let promoted = reduction::promote(b, site, init, 0);
    let (result, all) = (arrays::fill(b, &wholes, promoted), arrays::below(b, &sizes));
    let scatter_one = |b: &mut Builder, place: &[Value], result: &[Value]| {
        let (mut origin, mut window) = (Vec::new(), Vec::new());
        for (dim, slide) in slides.iter().enumerate() {
            let start = b.mul(place[dim], slide.stride);
            origin.push(b.sub(start, slide.padding.low));
            window.push(match slide.padding.is_none(b) {
                true => [b.index(0), slide.size],
                false => indexing::overlap(b, origin[dim], slide.size, wholes[dim]),
            });
        }
        // Whether an element has been seen, the one that is selected, and its position.
        let none = [&[b.bool(false), init][..], &origin].concat();
        let best = arrays::nest(b, &window, &[], &none, &|b, within, best| {
            let position = Vec::from_iter(
                origin.iter().zip(within).map(|(&start, &index)| b.add(start, index)),
            );
            let element = arrays::element(b, operand, &position);
            let wins = b.copy_body(select, &[best[1], element])[0];
            let (stays, next) = (b.and(best[0], wins), [&[element][..], &position].concat());
            let mut best = Values::from_iter(
                best[1..].iter().zip(next).map(|(&old, new)| b.select(stays, old, new)),
            );
            best.insert(0, b.bool(true));
            best
        });
        let add = |b: &mut Builder| {
            let (old, new) =
                (arrays::element(b, result[0], &best[2..]), arrays::element(b, source, place));
            let new = scalar::convert(b, new, site.inputs[0].element(), site.outputs[0].element());
            let combined = b.copy_body(scatter, &[old, new])[0];
            smallvec![arrays::insert(b, result[0], &best[2..], combined)]
        };
        b.if_else(best[0], add, |_| result.into())
    };
    arrays::nest(b, &all, &[], &[result], &scatter_one)[0]
}
