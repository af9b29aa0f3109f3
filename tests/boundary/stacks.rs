//! Calls on stacks that are not a thread's own, or that have little room.

use crate::kind;
use corosensei::stack::DefaultStack;
use corosensei::{Coroutine, CoroutineResult, on_stack};
use irjit::{Error, ErrorKind};
use std::cell::Cell;
use std::panic;

irjit::kernels!(
    r#"
    /// Recurses `n` deep, or for ever if `n` is negative, and then calls `bottom`.
    func.func @descend(%n: i64, %bottom: () -> i64) -> i64 {
      %zero = arith.constant 0 : i64
      %one = arith.constant 1 : i64
      %done = arith.cmpi eq, %n, %zero : i64
      %depth = scf.if %done -> i64 {
        %last = func.call_indirect %bottom() : () -> i64
        scf.yield %last : i64
      } else {
        %m = arith.subi %n, %one : i64
        %below = func.call @descend(%m, %bottom) : (i64, () -> i64) -> i64
        // Taking the larger keeps the recursion from becoming a loop.
        %next = arith.addi %below, %one : i64
        %larger = arith.maxsi %next, %m : i64
        scf.yield %larger : i64
      }
      return %depth : i64
    }

    /// Its frame is too small to be checked, but larger than the stacks below.
    func.func @wide(%i: index, %j: index) -> i8 {
      %one = arith.constant 1 : i8
      %a = memref.alloca() : memref<14000xi8>
      %b = memref.alloca() : memref<14000xi8>
      memref.store %one, %a[%i] : memref<14000xi8>
      %x = memref.load %a[%j] : memref<14000xi8>
      memref.store %x, %b[%i] : memref<14000xi8>
      %y = memref.load %b[%j] : memref<14000xi8>
      return %y : i8
    }
"#
);

fn on_coroutine<T>(bytes: usize, work: impl FnOnce() -> T) -> T {
    on_stack(DefaultStack::new(bytes).unwrap(), work)
}

/// As `descend`, with Rust between each two levels.
fn through_rust(n: i64, before_each: &dyn Fn()) -> Result<i64, Error> {
    let failure = Cell::new(None);
    let deeper = || {
        before_each();
        let below = if n == 0 { Ok(-1) } else { through_rust(n - 1, before_each) };
        below.unwrap_or_else(|error| (failure.set(Some(error)), 0).1)
    };
    let depth = descend(1, deeper)?;
    failure.take().map_or(Ok(depth), Err)
}

#[test]
fn legal_recursion_succeeds_on_a_coroutine() {
    on_coroutine(8 << 20, || {
        assert_eq!(descend(10_000, || 0), Ok(10_000));
        assert_eq!(through_rust(1000, &|| ()), Ok(1000));
    });
}

#[test]
fn endless_recursion_is_an_error_on_a_small_coroutine() {
    on_coroutine(32 << 10, || {
        assert_eq!(kind(descend(-1, || 0)), ErrorKind::StackOverflow);
        assert_eq!(kind(through_rust(-1, &|| ())), ErrorKind::StackOverflow);
        assert_eq!(descend(3, || 0), Ok(3));
    });
}

#[test]
fn a_frame_may_be_larger_than_the_callers_stack() {
    assert_eq!(on_coroutine(16 << 10, || wide(5, 5)), Ok(1));
    let thread = std::thread::Builder::new().stack_size(24 << 10).spawn(|| wide(5, 5));
    assert_eq!(thread.unwrap().join().unwrap(), Ok(1));
}

#[test]
fn callbacks_may_suspend_their_coroutines_in_any_order() {
    let start =
        |depth| Coroutine::new(move |yielder, ()| through_rust(depth, &|| yielder.suspend(())));
    let mut running = vec![start(3), start(-1), start(40)];
    let mut outcomes = Vec::new();
    while !running.is_empty() {
        running.retain_mut(|coroutine| match coroutine.resume(()) {
            CoroutineResult::Yield(()) => true,
            CoroutineResult::Return(outcome) => {
                outcomes.push(outcome.map_err(|error| error.kind()));
                false
            }
        });
    }
    assert_eq!(outcomes, [Ok(3), Ok(40), Err(ErrorKind::StackOverflow)]);
}

#[test]
fn a_panic_comes_back_to_the_coroutine() {
    let throw = || descend(2, || panic::resume_unwind(Box::new(7)));
    let payload = on_coroutine(256 << 10, || panic::catch_unwind(throw)).unwrap_err();
    assert_eq!(payload.downcast_ref(), Some(&7));
}
