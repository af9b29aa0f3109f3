//! Views and buffers on their own.

use crate::{Outcome, kind};
use irjit::num_complex::Complex;
use irjit::{AsView, AsViewMut, Buffer, DynBuffer, DynView, Error, ErrorKind, View, ViewMut};
use std::panic::catch_unwind;

const DATA: [i32; 12] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11];

#[test]
fn a_shape_must_have_as_many_elements_as_the_data() {
    assert!(View::new(&DATA, [3, 4]).is_ok());
    assert_eq!(kind(View::new(&DATA, [3, 3])), ErrorKind::ShapeMismatch);
    assert_eq!(kind(View::new(&DATA, [usize::MAX / 2 + 7, 2])), ErrorKind::ShapeMismatch);
    assert_eq!(kind(View::<i32, 2>::new(&[], [0, usize::MAX])), ErrorKind::ShapeMismatch);
    assert_eq!(kind(Buffer::from_vec(DATA.to_vec(), [13])), ErrorKind::ShapeMismatch);
    assert_eq!(kind(DynBuffer::from_vec(vec![0], &[1; 17])), ErrorKind::ShapeMismatch);
}

#[test]
fn strided_views_stay_inside_their_data() -> Outcome {
    assert_eq!(View::strided(&DATA, 11, [4], [-3])?.to_vec(), [11, 8, 5, 2]);
    assert_eq!(View::strided(&DATA, 5, [2, 2], [0, 6])?.to_vec(), [5, 11, 5, 11]);
    assert!(View::strided(&DATA, 12, [0, 5], [isize::MAX, isize::MIN])?.is_empty());
    assert_eq!(View::strided(&DATA, 3, [1], [isize::MIN])?.to_vec(), [3]);
    for (offset, size, stride) in
        [(11, 5, -3), (0, 13, 1), (12, 1, 1), (13, 0, 1), (usize::MAX, 2, 1), (0, 3, isize::MIN)]
    {
        assert_eq!(kind(View::strided(&DATA, offset, [size], [stride])), ErrorKind::OutOfBounds);
    }
    assert_eq!(kind(View::strided(&DATA, 0, [1 << 32, 1 << 32], [0, 0])), ErrorKind::ShapeMismatch);
    Ok(())
}

#[test]
fn a_mutable_view_is_refused_exactly_when_it_overlaps_itself() {
    let mut data = DATA;
    assert_eq!(kind(ViewMut::strided(&mut data, 0, [2], [0])), ErrorKind::Aliasing);
    assert_eq!(kind(ViewMut::strided(&mut data, 0, [2, 3], [2, 1])), ErrorKind::Aliasing);
    assert_eq!(kind(ViewMut::strided(&mut data, 2, [3, 3], [-1, 2])), ErrorKind::Aliasing);
    assert!(ViewMut::strided(&mut data, 0, [1, 3], [0, 1]).is_ok());
    assert!(ViewMut::strided(&mut data, 0, [5, 0], [0, 0]).is_ok());
    // The rows interleave, but share no element.
    assert!(ViewMut::strided(&mut data, 0, [2, 3], [3, 2]).is_ok());
}

#[test]
fn views_slice_transpose_and_split() -> Outcome {
    let matrix = View::new(&DATA, [3, 4])?;
    assert_eq!(matrix.slice([1..3, 1..3]).to_vec(), [5, 6, 9, 10]);
    assert_eq!(matrix.step_axis(1, -3).to_vec(), [3, 0, 7, 4, 11, 8]);
    assert_eq!(matrix.index_axis::<1>(1, 2).to_vec(), [2, 6, 10]);
    assert_eq!((matrix.t().shape(), matrix.t()[[3, 1]]), ([4, 3], 7));
    assert_eq!(matrix.slice_axis(0, 1..=1).as_slice(), Some(&DATA[4..8]));
    assert_eq!(matrix.t().as_slice(), None);
    assert_eq!(matrix.get([3, 0]), None);
    assert_eq!(matrix.split_at(0, 3).1.as_slice(), Some(&[][..]));
    assert_eq!(matrix.t().t(), matrix);
    let cube = View::new(&DATA, [2, 3, 2])?.permuted_axes([2, 0, 1]);
    assert_eq!((cube.shape(), cube[[1, 1, 0]], cube.iter().len()), ([2, 2, 3], 7, 12));
    Ok(())
}

#[test]
fn views_have_the_habits_of_ndarray() -> Outcome {
    let matrix = View::new(&DATA, [3, 4])?;
    assert_eq!((matrix[(1, 2)], matrix.get((2, 3)), matrix.get((3, 0))), (6, Some(&11), None));
    assert_eq!((matrix.ndim(), matrix.view()), (2, matrix));
    assert_eq!(matrix.index_axis(0, 1).iter().sum::<i32>(), 22);
    assert_eq!(matrix.index_axis(1, 1).index_axis(0, 2)[()], 9);
    assert_eq!(matrix.index_axis(1, 1)[2], 9);

    let mut data = DATA;
    let mut matrix = ViewMut::new(&mut data, [3, 4])?;
    assert_eq!((matrix.t()[(3, 1)], matrix.ndim()), (7, 2));
    matrix[(0, 1)] = -1;
    *matrix.get_mut((0, 2)).unwrap() = -2;
    *matrix.iter_mut().next_back().unwrap() = -3;
    assert_eq!((data[1], data[2], data[11]), (-1, -2, -3));
    Ok(())
}

#[test]
fn iterators_run_from_both_ends() -> Outcome {
    let view = View::new(&DATA, [2, 3, 2])?.step_axis(1, -2).t();
    for from_front in 0..=view.len() {
        let mut elements = view.iter();
        let mut seen: Vec<_> = elements.by_ref().take(from_front).copied().collect();
        assert!(elements.clone().rev().eq(view.to_vec()[from_front..].iter().rev()));
        let last = elements.next_back();
        seen.extend(elements.chain(last));
        assert_eq!(seen, [4, 10, 0, 6, 5, 11, 1, 7]);
    }
    assert_eq!(view.slice_axis(1, ..0).iter().next_back(), None);
    Ok(())
}

#[test]
fn a_buffer_gives_its_elements() -> Outcome {
    let mut buffer = Buffer::from_vec(DATA.to_vec(), [3, 4])?;
    assert_eq!((buffer.get((1, 1)), buffer.get([0, 4]), buffer.ndim()), (Some(&5), None, 2));
    assert_eq!(buffer.get_mut((2, 0)), Some(&mut 8));
    assert_eq!(buffer.to_vec(), DATA);
    assert!(DynBuffer::from(buffer.clone()).into_iter().eq(DATA));
    assert!(buffer.into_iter().eq(DATA));
    Ok(())
}

#[test]
fn any_complex_number_is_a_view_of_rank_zero() {
    let mut number = Complex::new(1i16, 2);
    number.as_view_mut()[[]].im = 3;
    assert_eq!(number.as_view()[[]], Complex::new(1, 3));
}

#[test]
fn slicing_out_of_bounds_panics() -> Outcome {
    let matrix = View::new(&DATA, [3, 4])?;
    assert!(catch_unwind(|| matrix.slice_axis(0, 2..4)).is_err());
    assert!(catch_unwind(|| matrix.slice_axis(0, ..=usize::MAX)).is_err());
    assert!(catch_unwind(|| matrix.slice_axis(2, ..)).is_err());
    assert!(catch_unwind(|| matrix.step_axis(0, 0)).is_err());
    assert!(catch_unwind(|| matrix.index_axis::<1>(1, 4)).is_err());
    assert!(catch_unwind(|| matrix.permuted_axes([0, 0])).is_err());
    assert!(catch_unwind(|| matrix.split_at(1, 5)).is_err());
    assert!(catch_unwind(|| matrix[[0, 4]]).is_err());
    Ok(())
}

#[test]
fn the_parts_of_a_mutable_view_go_to_different_threads() -> Outcome {
    let mut data = [0; 6];
    let (mut left, right) = ViewMut::new(&mut data, [2, 3])?.split_at(1, 1);
    std::thread::scope(|scope| {
        scope.spawn(move || left.fill(9));
        right.reversed_axes().into_iter().zip(1..).for_each(|(element, n)| *element = n);
    });
    assert_eq!(data, [9, 1, 3, 9, 2, 4]);
    Ok(())
}

#[test]
fn a_buffer_keeps_the_vector_that_it_was_made_from() -> Outcome {
    let mut data = Vec::with_capacity(20);
    data.extend(DATA);
    let address = data.as_ptr();
    let unranked = DynBuffer::from(Buffer::from_vec(data, [3, 4])?);
    assert_eq!(kind(unranked.clone().into_ranked::<1>()), ErrorKind::ShapeMismatch);
    let data = unranked.into_ranked::<2>()?.into_vec();
    assert_eq!((data.as_ptr(), data.as_slice()), (address, &DATA[..]));
    assert!(Buffer::<u8, 1>::from(Vec::new()).into_vec().is_empty());
    assert_eq!(Buffer::from(vec![[0u8; 0]; 3]).into_vec().len(), 3);
    Ok(())
}

#[test]
fn an_unranked_view_has_the_same_elements() -> Outcome {
    let transposed = View::new(&DATA, [3, 4])?.t();
    let unranked = DynView::from(transposed);
    assert_eq!((unranked.shape(), unranked.strides()), (&[4, 3][..], &[1, 4][..]));
    assert!(unranked.iter().eq(transposed));
    assert_eq!(unranked.into_ranked()?, transposed);
    Ok(())
}

#[test]
fn values_can_cross_threads() {
    fn is_shared<T: Send + Sync>() {}
    is_shared::<(Error, Buffer<f32, 2>, DynBuffer<u8>, View<f32, 1>, ViewMut<f32, 1>)>();
    is_shared::<(irjit::Module, irjit::Kernel, irjit::ModuleBuilder, irjit::CancelToken)>();
    is_shared::<irjit::TypedKernel<(irjit::Func<(), ()>,), ()>>();
}
