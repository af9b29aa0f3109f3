//! Function values and host functions.

use crate::{Outcome, kind};
use irjit::{ErrorKind, Func, View, ViewMut};
use std::cell::{Cell, RefCell};
use std::panic::catch_unwind;
use std::rc::Rc;

irjit::include_kernels!("tests/boundary/functions.mlir");

type Unary<'a> = Func<'a, (i32,), i32>;

fn divide(a: i32, b: i32) -> (i32, i32) {
    (a / b, a % b)
}

fn count_up(y: ViewMut<i32, 1>) {
    y.into_iter().zip(1..).for_each(|(element, n)| *element = n);
}

fn compose_with_self(f: Unary) -> Unary {
    Func::new(move |x: i32| f.call((f.call((x,)).unwrap(),)).unwrap())
}

/// Not libm's, as `irjit.host` asks.
fn sqrtf(x: f32) -> f32 {
    -x
}

#[test]
fn closures_borrow_and_stay_on_the_calling_thread() -> Outcome {
    let (calls, caller) = (Cell::new(0), std::thread::current().id());
    let mut y = vec![1.0; 100_000];
    let triple = |v: f32| {
        assert_eq!(std::thread::current().id(), caller);
        calls.set(calls.get() + 1);
        v * 3.0
    };
    map_in_place(triple, &mut y)?;
    assert_eq!((calls.get(), y), (100_000, vec![3.0; 100_000]));
    assert_eq!(apply_twice(i32::wrapping_neg, 5)?, 5);
    Ok(())
}

#[test]
fn a_closure_may_call_kernels() -> Outcome {
    assert_eq!(apply_twice(|x| apply_twice(|y| y + x, 0).unwrap(), 1)?, 4);
    Ok(())
}

#[test]
fn a_returned_function_keeps_its_closure_alive() -> Outcome {
    let offset = Rc::new(10);
    let captured = offset.clone();
    let add = either(true, move |x| x + *captured)?;
    let copy = add.clone();
    drop(add);
    assert_eq!((copy.call((1,))?, Rc::strong_count(&offset)), (11, 2));
    drop(copy);
    assert_eq!(Rc::strong_count(&offset), 1);
    Ok(())
}

#[test]
fn a_returned_compiled_function_has_its_checks() -> Outcome {
    let reciprocal = either(false, |x| x)?;
    assert_eq!(reciprocal.call((4,))?, 25);
    assert_eq!(kind(reciprocal.call((0,))), ErrorKind::Arithmetic);
    Ok(())
}

#[test]
fn functions_of_higher_order() -> Outcome {
    assert_eq!(with_increment(|f| f, 1)?, 2);
    assert_eq!(with_increment(compose_with_self, 1)?, 3);
    let apply_twice = get_apply_twice()?;
    assert_eq!(apply_twice.call((Func::new(|x: i32| x * 3), 1))?, 9);
    Ok(())
}

#[test]
fn a_callback_may_keep_a_function() -> Outcome {
    let kept = Rc::new(RefCell::new(None));
    let keeper = kept.clone();
    with_increment(move |f| keeper.borrow_mut().insert(f).clone(), 0)?;
    assert_eq!(kept.take().unwrap().call((41,))?, 42);
    Ok(())
}

#[test]
fn one_kernel_calls_a_function_from_another() -> Outcome {
    let reciprocal = either(false, |x| x)?;
    assert_eq!(get_apply_twice()?.call((reciprocal.clone(), 50))?, 50);
    assert_eq!(kind(with_increment(|_| reciprocal.clone(), 0)), ErrorKind::Arithmetic);
    let (copy, six) = use_copy_of(|| get_copy_of().unwrap(), [1, 2])?;
    assert_eq!((copy.as_slice(), six), (&[1, 2][..], 6));
    Ok(())
}

#[test]
fn a_returned_function_takes_a_new_view_each_time() -> Outcome {
    let copy_of = get_copy_of()?;
    for len in 0..3 {
        let x = vec![7; len];
        assert_eq!(copy_of.call((View::new(&x, [len])?,))?.0.as_slice(), x);
    }
    Ok(())
}

#[test]
fn callbacks_get_views() -> Outcome {
    let copy = |from: View<i32, 1>, to: ViewMut<i32, 1>| {
        to.into_iter().zip(from).for_each(|(to, from)| *to = *from);
    };
    let mut y = [0, 1, 2, 3, 4, 5, 6, 7];
    lend(copy, &mut y, 0, 1, 4, 2)?;
    assert_eq!(y, [0, 0, 2, 2, 4, 4, 6, 6]);
    let sum = show(
        |column| column.iter().sum::<i32>() as usize + 100 * column.rank(),
        [[1, 2, 3], [4, 5, 6]],
    )?;
    assert_eq!(sum, 207);
    Ok(())
}

#[test]
fn a_callback_never_gets_a_mutable_view_that_overlaps() {
    let lend = |read, written, count, step| {
        let called = Cell::new(false);
        let result = lend(|_, _| called.set(true), &mut [0; 8], read, written, count, step);
        assert_eq!(called.get(), result.is_ok());
        result
    };
    assert_eq!(kind(lend(0, 3, 4, 1)), ErrorKind::Aliasing);
    assert_eq!(kind(lend(0, 2, 3, 2)), ErrorKind::Aliasing);
    assert_eq!(kind(lend(0, 1, 2, 0)), ErrorKind::Aliasing);
    let message = lend(0, 3, 4, 1).unwrap_err().to_string();
    let line: usize = message.split(':').nth(1).unwrap().parse().unwrap();
    let op = include_str!("functions.mlir").lines().nth(line - 1).unwrap();
    assert!(message.contains("functions.mlir:") && op.contains("call_indirect"), "{message}");
    assert_eq!([lend(0, 4, 4, 1), lend(0, 1, 1, 0), lend(2, 2, 0, 1)], [Ok(()), Ok(()), Ok(())]);
}

#[test]
fn declarations_call_the_functions_in_scope() -> Outcome {
    let (mut y, factor) = ([0; 3], 3);
    assert_eq!(use_hosts(&mut y, |x| x * factor)?, (31, 1, -4.0));
    assert_eq!(y, [1, 2, 3]);
    assert_eq!(get_divide()?.call((7, 2))?, (3, 1));
    Ok(())
}

#[test]
fn a_panic_resumes_in_the_caller() -> Outcome {
    let throw = |_| std::panic::resume_unwind(Box::new(17u8));
    let direct = catch_unwind(|| apply_twice(throw, 0));
    let nested = catch_unwind(|| get_apply_twice()?.call((either(true, throw)?, 0)));
    for outcome in [direct, nested] {
        assert_eq!(outcome.unwrap_err().downcast_ref(), Some(&17u8));
    }
    assert_eq!(apply_twice(|x| x + 1, 0)?, 2);
    Ok(())
}
