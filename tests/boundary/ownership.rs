//! Whatever a result is a view of, the caller gets a buffer of its own.

use crate::{Outcome, kind};
use irjit::{Buffer, ErrorKind, View};

irjit::kernels!(
    r#"
    memref.global "private" constant @primes : memref<3xi32> = dense<[2, 3, 5]>
    memref.global "private" @state : memref<3xi32> = dense<7>

    func.func @fresh(%n: index) -> memref<?xi32> {
      %m = memref.alloc(%n) : memref<?xi32>
      return %m : memref<?xi32>
    }

    func.func @argument(%x: memref<?xi32>) -> memref<?xi32> {
      return %x : memref<?xi32>
    }

    func.func @odd_of_argument(%x: memref<4xi32>) -> memref<2xi32, strided<[2], offset: 1>> {
      %odd = memref.subview %x[1] [2] [2] : memref<4xi32> to memref<2xi32, strided<[2], offset: 1>>
      return %odd : memref<2xi32, strided<[2], offset: 1>>
    }

    func.func @tail_of_fresh(%x: memref<4xi32>) -> memref<2xi32, strided<[1], offset: 2>> {
      %m = memref.alloc() : memref<4xi32>
      memref.copy %x, %m : memref<4xi32> to memref<4xi32>
      %tail = memref.subview %m[2] [2] [1] : memref<4xi32> to memref<2xi32, strided<[1], offset: 2>>
      return %tail : memref<2xi32, strided<[1], offset: 2>>
    }

    func.func @globals() -> (memref<3xi32>, memref<3xi32>) {
      %primes = memref.get_global @primes : memref<3xi32>
      %state = memref.get_global @state : memref<3xi32>
      return %primes, %state : memref<3xi32>, memref<3xi32>
    }

    func.func @twice() -> (memref<2xi32>, memref<2xi32>) {
      %m = memref.alloc() : memref<2xi32>
      return %m, %m : memref<2xi32>, memref<2xi32>
    }

    func.func @chosen(%choice: index, %x: memref<3xi32>) -> (memref<3xi32>, memref<3xi32>) {
      %fresh = memref.alloc() : memref<3xi32>
      %picked = scf.index_switch %choice -> memref<3xi32>
      case 0 { scf.yield %fresh : memref<3xi32> }
      case 1 { scf.yield %x : memref<3xi32> }
      case 2 {
        %primes = memref.get_global @primes : memref<3xi32>
        scf.yield %primes : memref<3xi32>
      }
      default {
        %other = memref.alloc() : memref<3xi32>
        scf.yield %other : memref<3xi32>
      }
      return %picked, %fresh : memref<3xi32>, memref<3xi32>
    }

    func.func @fails_late(%at: index) -> (memref<8xi32>, i32) {
      %kept = memref.alloc() : memref<8xi32>
      %four = arith.constant 4 : index
      %scratch = call @fresh(%four) : (index) -> memref<?xi32>
      %v = memref.load %scratch[%at] : memref<?xi32>
      return %kept, %v : memref<8xi32>, i32
    }

    func.func @through(%make: (index) -> memref<?xi32>, %n: index) -> memref<?xi32> {
      %dropped = func.call_indirect %make(%n) : (index) -> memref<?xi32>
      %kept = func.call_indirect %make(%n) : (index) -> memref<?xi32>
      return %kept : memref<?xi32>
    }
"#
);

#[test]
fn a_fresh_allocation_is_zeroed_and_outlives_the_call() -> Outcome {
    let (small, empty) = (fresh(3)?, fresh(0)?);
    assert_eq!((small.shape(), empty.shape()), ([3], [0]));
    assert_eq!(std::thread::spawn(|| small.into_vec()).join().unwrap(), [0, 0, 0]);
    assert_eq!(kind(fresh(usize::MAX)), ErrorKind::Allocation);
    assert_eq!(kind(fresh(1 << 60)), ErrorKind::Allocation);
    Ok(())
}

#[test]
fn only_a_vectors_own_memory_becomes_a_vector_again() -> Outcome {
    let made = fresh(100)?;
    let start = made.as_slice().as_ptr();
    assert!(start.addr().is_multiple_of(64));
    let copy = made.into_vec();
    let address = copy.as_ptr();
    assert_ne!(address, start);
    let again = irjit::Buffer::from(copy).into_vec();
    assert_eq!(again.as_ptr(), address);
    Ok(())
}

#[test]
fn an_argument_or_a_view_of_one_is_copied() -> Outcome {
    let x = vec![1, 2, 3, 4];
    let (whole, odd, tail) = (argument(&x)?, odd_of_argument(&x)?, tail_of_fresh(&x)?);
    assert_ne!(whole.as_slice().as_ptr(), x.as_ptr());
    drop(x);
    assert_eq!(whole.as_slice(), [1, 2, 3, 4]);
    assert_eq!((odd.as_slice(), tail.as_slice()), (&[2, 4][..], &[3, 4][..]));
    assert_eq!(argument(argument(whole)?)?.into_vec(), [1, 2, 3, 4]);
    assert!(argument(View::new(&[], [0])?)?.is_empty());
    Ok(())
}

#[test]
fn a_global_is_copied() -> Outcome {
    for _ in 0..2 {
        let (mut primes, mut state) = globals()?;
        assert_eq!((primes.as_slice(), state.as_slice()), (&[2, 3, 5][..], &[7; 3][..]));
        (primes[0], state[0]) = (0, 0);
    }
    Ok(())
}

#[test]
fn one_buffer_returned_twice_becomes_two() -> Outcome {
    let (mut first, second) = twice()?;
    first[0] = 1;
    drop(first);
    assert_eq!(second.as_slice(), [0, 0]);
    Ok(())
}

#[test]
fn the_choice_may_be_made_at_run_time() -> Outcome {
    for (choice, expected) in [[0, 0, 0], [4, 5, 6], [2, 3, 5], [0, 0, 0]].iter().enumerate() {
        let (mut picked, fresh) = chosen(choice, [4, 5, 6])?;
        assert_eq!(picked.as_slice(), expected);
        picked.as_mut_slice().fill(9);
        assert_eq!(fresh.as_slice(), [0, 0, 0]);
    }
    Ok(())
}

#[test]
fn a_failed_call_can_be_made_again() -> Outcome {
    assert_eq!(kind(fails_late(4)), ErrorKind::OutOfBounds);
    assert_eq!(fails_late(3)?, (Buffer::from(vec![0; 8]), 0));
    Ok(())
}

#[test]
fn a_callback_gives_its_buffers_away() -> Outcome {
    assert_eq!(through(|n| (0..n as i32).collect(), 3)?.as_slice(), [0, 1, 2]);
    assert_eq!(through(|n| fresh(n).unwrap(), 2)?.as_slice(), [0, 0]);
    assert!(through(|_| Vec::new().into(), 0)?.is_empty());
    Ok(())
}
