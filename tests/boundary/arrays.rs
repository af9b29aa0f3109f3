//! Memrefs and tensors as arguments.

use crate::{Outcome, kind};
use irjit::{AsView, Buffer, ErrorKind, View, ViewMut};
use std::borrow::Cow;
use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;

irjit::include_kernels!("tests/boundary/arrays.mlir");

#[test]
fn every_standard_container_is_read() -> Outcome {
    let data = [1.0, 2.0, 4.0];
    let sums = [
        sum(data)?,
        sum(&data[..])?,
        sum(data.to_vec())?,
        sum(data.to_vec().as_mut_slice())?,
        sum(Box::new(data))?,
        sum(Box::<[f32]>::from(data))?,
        sum(Arc::<[f32]>::from(data))?,
        sum(Rc::new(data.to_vec()))?,
        sum(Cow::Borrowed(&data[..]))?,
        sum(Buffer::from(data.to_vec()))?,
        sum(View::new(&data, [3])?)?,
        sum(ViewMut::new(&mut { data }, [3])?)?,
    ];
    assert_eq!(sums, [7.0; 12]);
    assert_eq!(corner([[[0, 1], [2, 3]], [[4, 5], [6, 7]]])?, 7);
    Ok(())
}

#[test]
fn every_standard_container_is_written() -> Outcome {
    let (mut array, mut vec, mut boxed) = ([0.0; 3], vec![0.0], Box::<[f32]>::from([0.0]));
    let mut buffer = Buffer::from(vec![0.0]);
    set_first(1.0, &mut array)?;
    set_first(2.0, &mut array[1..])?;
    set_first(3.0, &mut ViewMut::new(&mut array, [3])?.slice_axis(0, 2..))?;
    set_first(4.0, &mut vec)?;
    set_first(5.0, &mut boxed)?;
    set_first(6.0, &mut buffer)?;
    reserved(&mut vec)?;
    assert_eq!((array, vec[0], boxed[0], buffer[0]), ([1.0, 2.0, 3.0], 4.0, 5.0, 6.0));
    Ok(())
}

#[test]
fn rank_zero_is_a_number() -> Outcome {
    let mut total = 1;
    accumulate(2, &mut total)?;
    accumulate(View::new(&[4], [])?, &mut total)?;
    assert_eq!(total, 7);
    Ok(())
}

#[test]
fn empty_views_have_any_strides() -> Outcome {
    assert_eq!(sum([])?, 0.0);
    assert_eq!(sum(View::strided(&[1.0], 1, [0], [-7])?)?, 0.0);
    assert_eq!(sum(View::strided(&[2.0], 0, [1], [isize::MIN])?)?, 2.0);
    assert_eq!(kind(set_first(1.0, &mut [])), ErrorKind::OutOfBounds);
    Ok(())
}

#[test]
fn strided_reversed_and_repeated_views() -> Outcome {
    let data = [1.0, 2.0, 4.0, 8.0];
    assert_eq!(sum_strided(View::strided(&data, 3, [2], [-2])?)?, 10.0);
    assert_eq!(sum_strided(View::strided(&data, 2, [5], [0])?)?, 20.0);
    let mut to = [[0; 4]; 3];
    let columns = ViewMut::new(to.as_flattened_mut(), [3, 4])?.step_axis(1, -2);
    copy([[1, 2, 3], [4, 5, 6]], &mut columns.reversed_axes())?;
    assert_eq!(to, [[0, 4, 0, 1], [0, 5, 0, 2], [0, 6, 0, 3]]);
    Ok(())
}

#[test]
fn strides_that_the_type_cannot_express_are_refused() -> Outcome {
    let error = sum(View::strided(&[1.0; 4], 0, [2], [2])?).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::ShapeMismatch);
    assert!(error.to_string().contains("strided<"), "{error}");
    assert_eq!(kind(corner(vec![[[0; 2]; 2]; 3])), ErrorKind::ShapeMismatch);
    Ok(())
}

#[test]
fn a_view_is_rebased_and_lends_no_gaps() -> Outcome {
    assert_eq!(second(View::strided(&[1u8, 2, 3, 200], 1, [2], [2])?)?, 200u8);
    assert_eq!(kind(between(View::strided(&[1, 2, 3], 0, [2], [2])?)), ErrorKind::OutOfBounds);
    Ok(())
}

#[test]
fn unranked_arguments_take_any_rank() -> Outcome {
    assert_eq!([rank_of(1.0f32)?, rank_of([1.0f32])?, rank_of([[[1.0f32]]])?], [0, 1, 3]);
    let mut matrix = [[0.0f32, 2.0], [3.0, 4.0]];
    mark_corner(&mut matrix)?;
    assert_eq!(kind(mark_corner(&mut [0.0f32])), ErrorKind::ShapeMismatch);
    let transposed = same_unranked(View::new(matrix.as_flattened(), [2, 2])?.t())?;
    assert_eq!(
        (transposed.shape(), transposed.as_slice()),
        (&[2, 2][..], &[1.0, 3.0, 2.0, 4.0][..])
    );
    assert_eq!(same_unranked(5.0f32)?.into_ranked::<0>()?[[]], 5.0);
    Ok(())
}

#[test]
fn a_tensor_argument_is_never_written() -> Outcome {
    let x = vec![1.0, 2.0, 3.0];
    assert_eq!(with_first(&x, 9.0)?.as_slice(), [9.0, 2.0, 3.0]);
    assert_eq!(same_tensor(&x)?.as_slice(), [1.0, 2.0, 3.0]);
    Ok(())
}

#[test]
fn a_view_is_asked_for_once() -> Outcome {
    struct Shrinking(Vec<f32>, Cell<usize>);
    impl AsView<f32, 1> for Shrinking {
        fn as_view(&self) -> View<'_, f32, 1> {
            self.0[self.1.replace(self.1.get() + 1)..].as_view()
        }
    }
    let shrinking = Shrinking(vec![1.0, 2.0], Cell::new(0));
    assert_eq!([sum(&shrinking)?, sum(&shrinking)?, sum(&shrinking)?], [3.0, 2.0, 0.0]);
    Ok(())
}

#[test]
fn specialised_variants_and_the_generic_code_agree() -> Outcome {
    let data: Vec<i32> = (0..6).collect();
    // More pairs of a shape and a value than there may be variants, and each of them twice.
    for _ in 0..2 {
        for len in 1..=6 {
            for at in 0..len {
                assert_eq!(pick(&data[..len], at)?, at as i32);
            }
            assert_eq!(kind(pick(&data[..len], len)), ErrorKind::OutOfBounds);
        }
    }
    assert_eq!([widen(255, true)?, widen(1, false)?], [(255, true), (1, false)]);
    Ok(())
}
