//! Calls from many threads: no deadlock and no lost update.

use crate::Outcome;
use irjit::{ErrorKind, Func, Module, TypedKernel, View, ViewMut};
use std::panic::catch_unwind;
use std::sync::{Arc, Barrier};
use std::thread;

const THREADS: usize = 8;

irjit::kernels!(
    r#"
    func.func @raced(%x: index) -> index {
      %y = arith.addi %x, %x : index
      return %y : index
    }

    func.func @specialised(%x: index {irjit.specialize}) -> index {
      %y = arith.muli %x, %x : index
      return %y : index
    }

    func.func @gather(%table: memref<?xf32>, %at: memref<?xindex>, %y: memref<?xf32>) {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %n = memref.dim %y, %c0 : memref<?xf32>
      scf.parallel (%i) = (%c0) to (%n) step (%c1) {
        %j = memref.load %at[%i] : memref<?xindex>
        %v = memref.load %table[%j] : memref<?xf32>
        memref.store %v, %y[%i] : memref<?xf32>
      }
      return
    }
"#
);

/// Each kernel adds one to a global, with something between its load and its store.
const COUNTER: &str = r#"
    memref.global "private" @count : memref<i64> = dense<0>

    func.func @around(%f: () -> ()) -> i64 {
      %cell = memref.get_global @count : memref<i64>
      %old = memref.load %cell[] : memref<i64>
      func.call_indirect %f() : () -> ()
      %one = arith.constant 1 : i64
      %new = arith.addi %old, %one : i64
      memref.store %new, %cell[] : memref<i64>
      return %new : i64
    }

    func.func @fill(%y: memref<?xi64>) -> i64 {
      %cell = memref.get_global @count : memref<i64>
      %old = memref.load %cell[] : memref<i64>
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %n = memref.dim %y, %c0 : memref<?xi64>
      scf.parallel (%i) = (%c0) to (%n) step (%c1) {
        memref.store %old, %y[%i] : memref<?xi64>
      }
      %one = arith.constant 1 : i64
      %new = arith.addi %old, %one : i64
      memref.store %new, %cell[] : memref<i64>
      return %new : i64
    }

    func.func @unrelated() { return }
"#;

#[derive(Clone)]
struct Counter {
    module: Module,
    around: TypedKernel<(Func<'static, (), ()>,), i64>,
}

impl Counter {
    fn new() -> Self {
        let module = Module::compile(COUNTER).unwrap();
        Self { around: module.kernel("around").unwrap().typed().unwrap(), module }
    }

    fn around(&self, inside: impl Fn() + 'static) -> Result<i64, irjit::Error> {
        self.around.call((Func::new(inside),))
    }
}

/// Runs `work` on several threads that start together.
fn together<T: Send>(threads: usize, work: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let (start, work) = (&Barrier::new(threads), &work);
    thread::scope(|scope| {
        let run = |n| scope.spawn(move || (start.wait(), work(n)).1);
        let threads: Vec<_> = (0..threads).map(run).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}

fn pool(threads: usize) -> rayon_core::ThreadPool {
    rayon_core::ThreadPoolBuilder::new().num_threads(threads).build().unwrap()
}

#[test]
fn first_calls_race() {
    together(THREADS, |n| assert_eq!(raced(n), Ok(2 * n)));
}

#[test]
fn specialised_variants_race() {
    together(THREADS, |n| {
        for x in (0..20).map(|x| (x + 3 * n) % 20) {
            assert_eq!(specialised(x), Ok(x * x));
        }
    });
}

#[test]
fn calls_take_turns_on_a_global() -> Outcome {
    let counter = Counter::new();
    let counts = together(THREADS, |_| [(); 100].map(|()| counter.around(thread::yield_now)));
    let mut counts = counts.into_iter().flatten().collect::<Result<Vec<_>, _>>()?;
    counts.sort_unstable();
    assert!(counts.into_iter().eq(1..=100 * THREADS as i64));
    assert_eq!(Counter::new().around(|| ())?, 1, "each module has its own global");
    Ok(())
}

#[test]
fn a_callback_that_needs_the_same_globals_is_refused() -> Outcome {
    let counter = Counter::new();
    let inner = counter.clone();
    counter.around(move || {
        let error = inner.around(|| ()).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Reentrant);
        assert!(error.to_string().starts_with("<module>:4:"), "{error}");
        inner.module.kernel("unrelated").unwrap().call(&mut []).unwrap();
    })?;
    assert_eq!(counter.around(|| ())?, 2);
    Ok(())
}

#[test]
fn a_panic_gives_the_turn_up() -> Outcome {
    let counter = Counter::new();
    let throw = || counter.around(|| std::panic::resume_unwind(Box::new(())));
    assert!(catch_unwind(std::panic::AssertUnwindSafe(throw)).is_err());
    assert_eq!(counter.around(|| ())?, 1);
    Ok(())
}

#[test]
fn two_modules_that_call_each_other_do_not_deadlock() {
    let counters = [Counter::new(), Counter::new()];
    let both_hold = Arc::new(Barrier::new(2));
    let inner_calls = together(2, |n| {
        let (other, both_hold) = (counters[1 - n].clone(), both_hold.clone());
        let (report, outcome) = std::sync::mpsc::channel();
        let inside = move || {
            both_hold.wait();
            report.send(other.around(|| ()).map_err(|error| error.kind())).unwrap();
        };
        counters[n].around(inside).unwrap();
        outcome.recv().unwrap()
    });
    assert!(inner_calls.contains(&Err(ErrorKind::Reentrant)) && inner_calls.contains(&Ok(2)));
}

#[test]
fn a_call_waits_for_a_slow_callback() -> Outcome {
    let counter = Counter::new();
    let (report, has_turn) = std::sync::mpsc::channel();
    let dawdle = move || {
        report.send(()).unwrap();
        thread::sleep(std::time::Duration::from_secs(4));
    };
    thread::scope(|scope| {
        let slow = scope.spawn(|| counter.around(dawdle));
        has_turn.recv().unwrap();
        assert_eq!((counter.around(|| ())?, slow.join().unwrap()?), (2, 1));
        Ok(())
    })
}

#[test]
fn parallel_kernels_with_globals_run_inside_rayon() -> Outcome {
    let counter = Counter::new();
    let fill = counter.module.kernel("fill")?.typed::<(ViewMut<i64, 1>,), i64>()?;
    let call = || {
        let mut y = vec![-1; 1 << 18];
        let count = fill.call((ViewMut::new(&mut y, [1 << 18]).unwrap(),)).unwrap();
        assert!(y.iter().step_by(999).all(|&old| old == count - 1));
    };
    pool(4).scope(|scope| (0..24).for_each(|_| scope.spawn(|_| call())));
    assert_eq!(counter.around(|| ())?, 25);
    Ok(())
}

#[test]
fn results_and_errors_do_not_depend_on_the_number_of_threads() -> Outcome {
    let len = 1 << 19;
    let (table, mut at): (_, Vec<_>) = ([1.0, 2.0, 3.0], (0..len).map(|i| i % 3).collect());
    for threads in [1, 4] {
        let mut y = vec![0.0; len];
        pool(threads).install(|| gather(table, &at, &mut y))?;
        assert!(y.iter().zip(&at).all(|(&found, &at)| found == table[at]));
    }
    (at[len / 2 - 1], at[len / 2], at[len - 1]) = (7, 8, 9);
    for threads in [1, 4] {
        let error = pool(threads).install(|| gather(table, &at, &mut vec![0.0; len])).unwrap_err();
        assert!(error.to_string().contains("index 7 "), "{error}");
    }
    Ok(())
}

/// Under fast-math flags, a vector and the scalar code around it may round differently. irjit
/// vectorises the dense loop, and LLVM the one with gaps.
#[test]
fn the_same_iterations_are_scalar_on_any_number_of_threads() -> Outcome {
    const LEN: usize = 1 << 19;
    let numbers: Vec<_> = (0..2 * LEN).map(|i| 1.0 + (i % 1009) as f32 / 7.0).collect();
    for stride in [1, 2] {
        let module = Module::compile(&format!(
            "func.func @scale(%x: memref<?xf32>, %out: memref<?xf32>, %n: index) {{
              affine.for %i = 1 to %n {{
                %v = affine.load %x[%i * {stride}] : memref<?xf32>
                %by = affine.load %x[%i floordiv 8] : memref<?xf32>
                %q = arith.divf %v, %by fastmath<fast> : f32
                affine.store %q, %out[%i * {stride}] : memref<?xf32>
              }}
              return
            }}"
        ))?;
        let scale =
            module.kernel("scale")?.typed::<(View<f32, 1>, ViewMut<f32, 1>, usize), ()>()?;
        let scaled = |threads| {
            let mut out = vec![0.0; 2 * LEN];
            let arguments =
                (View::new(&numbers, [2 * LEN])?, ViewMut::new(&mut out, [2 * LEN])?, LEN);
            pool(threads).install(|| scale.call(arguments)).map(|()| out)
        };
        assert!(scaled(1)? == scaled(3)?, "with a stride of {stride}");
    }
    Ok(())
}
