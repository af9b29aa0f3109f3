//! Wrappers allocate nothing, and neither calls nor modules leave anything behind.
//!
//! `IRJIT_FULL_COUNTS=1` runs 10,000 modules and a million calls instead of the quick counts.

#![cfg(feature = "jit")]

use irjit::{Error, Module, View, Weights};
use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

irjit::include_kernels!("examples/saxpy.mlir");
irjit::include_kernels!("tests/boundary/network.mlir");

irjit::kernels!(
    r#"
    memref.global "private" @count : memref<i32> = dense<0>

    func.func @visit(%f: (memref<*xf32>) -> i32, %x: memref<*xf32>, %n: i32 {irjit.specialize}) {
      %v = func.call_indirect %f(%x) : (memref<*xf32>) -> i32
      %sum = arith.addi %v, %n : i32
      %cell = memref.get_global @count : memref<i32>
      memref.store %sum, %cell[] : memref<i32>
      return
    }

    func.func @allocate(%make: (index) -> memref<?xf32>, %len: index, %at: index)
        -> (memref<?xf32>, memref<?xf32>, (index) -> memref<?xf32>) {
      %kept = memref.alloc(%len) : memref<?xf32>
      %forgotten = memref.alloc(%len) : memref<?xf32>
      %made = func.call_indirect %make(%len) : (index) -> memref<?xf32>
      memref.copy %made, %forgotten : memref<?xf32> to memref<?xf32>
      %v = memref.load %forgotten[%at] : memref<?xf32>
      memref.store %v, %kept[%at] : memref<?xf32>
      return %kept, %kept, %make : memref<?xf32>, memref<?xf32>, (index) -> memref<?xf32>
    }

    func.func @churn(%look: (memref<?xi8>) -> (), %len: index) {
      affine.for %i = 0 to 100 {
        %scratch = memref.alloc(%len) : memref<?xi8>
        func.call_indirect %look(%scratch) : (memref<?xi8>) -> ()
      }
      return
    }
"#
);

struct Counting;

static LIVE_BYTES: AtomicUsize = AtomicUsize::new(0);
static ALL_BYTES: AtomicUsize = AtomicUsize::new(0);

thread_local!(static ALLOCATIONS: Cell<usize> = const { Cell::new(0) });

// SAFETY: the system's allocator does the work.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        LIVE_BYTES.fetch_add(layout.size(), Relaxed);
        ALL_BYTES.fetch_add(layout.size(), Relaxed);
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promises are passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        LIVE_BYTES.fetch_sub(layout.size(), Relaxed);
        // SAFETY: the caller's promises are passed on.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// The tests measure the whole process, so they take turns.
fn alone() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    let turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    // Thousands of modules would crowd the user's own kernels out of the cache.
    if std::env::var_os("IRJIT_CACHE").is_none() {
        // SAFETY: every test waits for its turn, so no C code reads the environment now.
        unsafe { std::env::set_var("IRJIT_CACHE", "off") };
    }
    turn
}

/// The process's resident bytes, and its bytes of executable memory that no file backs. Only Linux
/// tells them, so elsewhere just the heap is watched.
fn process_memory() -> [usize; 2] {
    if std::env::consts::OS != "linux" {
        return [0; 2];
    }
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let resident = status.lines().find_map(|line| line.strip_prefix("RssAnon:")).unwrap();
    let resident: usize = resident.trim_end_matches("kB").trim().parse().unwrap();
    let maps = std::fs::read_to_string("/proc/self/maps").unwrap();
    let code = maps.lines().filter(|line| line.contains(" r-xp ") && !line.contains(['/', '[']));
    let lens = code.map(|line| {
        let mut ends = line.split(['-', ' ']).map(|end| usize::from_str_radix(end, 16).unwrap());
        let start = ends.next().unwrap();
        ends.next().unwrap() - start
    });
    [resident << 10, lens.sum()]
}

/// Runs `step` until caches are warm, and then many more times without growth.
fn assert_flat(quick: usize, full: usize, step: impl Fn(usize)) {
    let _alone = alone();
    let count =
        if std::env::var("IRJIT_FULL_COUNTS").is_ok_and(|v| v == "1") { full } else { quick };
    let measure = || (LIVE_BYTES.load(Relaxed), process_memory());
    (0..count / 10).for_each(&step);
    let (heap, [resident, code]) = measure();
    (0..count).for_each(&step);
    let (heap_after, [resident_after, code_after]) = measure();
    println!("{count} steps: heap {heap} to {heap_after}, resident {resident} to {resident_after}");
    // The test harness allocates a little meanwhile.
    assert!(heap_after < heap + (16 << 10), "the heap grew from {heap} to {heap_after}");
    assert!(resident_after < resident + (8 << 20), "{resident} grew to {resident_after}");
    assert_eq!(code_after, code);
}

#[test]
fn wrappers_allocate_nothing() -> Result<(), Error> {
    let _alone = alone();
    let module = Module::compile(include_str!("../examples/saxpy.mlir"))?;
    let typed =
        module.kernel("saxpy")?.typed::<(f32, View<f32, 1>, irjit::ViewMut<f32, 1>), ()>()?;
    let (x, mut y) = (vec![1.0; 64], vec![0.0; 64]);
    let mut calls = || {
        let before = ALLOCATIONS.get();
        saxpy(2.0, &x, &mut y)?;
        typed.call((2.0, View::new(&x, [64])?, irjit::ViewMut::new(&mut y, [64])?))?;
        visit(|view| (view.len() + x.len()) as i32, View::strided(&x, 1, [2, 2], [8, 2])?, 5)?;
        Ok::<_, Error>(ALLOCATIONS.get() - before)
    };
    assert_ne!(calls()?, 0, "the first calls compile");
    assert_eq!(calls()?, 0);
    Ok(())
}

#[test]
fn calls_leave_memory_flat_even_if_half_fail() {
    assert_flat(20_000, 1_000_000, |n| {
        let owned = Box::new(1.0);
        let result = allocate(move |len| vec![*owned; len].into(), 50, 49 + n % 2);
        assert_eq!(result.is_ok(), n % 2 == 0);
    });
}

#[test]
fn panics_leave_memory_flat() {
    assert_flat(2_000, 100_000, |_| {
        let throw = |_| std::panic::resume_unwind(Box::new(()));
        assert!(std::panic::catch_unwind(|| allocate(throw, 50, 0).is_ok()).is_err());
    });
}

#[test]
fn a_loop_that_allocates_uses_flat_memory() -> Result<(), Error> {
    let _alone = alone();
    let (least, most) = (Cell::new(usize::MAX), Cell::new(0));
    let look = |_: View<i8, 1>| {
        least.set(least.get().min(LIVE_BYTES.load(Relaxed)));
        most.set(most.get().max(LIVE_BYTES.load(Relaxed)));
    };
    churn(look, 1 << 20)?;
    assert!(most.get() - least.get() < 2 << 20);
    Ok(())
}

#[test]
fn modules_leave_memory_flat() {
    assert_flat(50, 10_000, |n| {
        let module = Module::compile(&format!(
            "memref.global @cells : memref<1024xindex> = dense<{n}>
             func.func @read(%i: index) -> index {{
               %cells = memref.get_global @cells : memref<1024xindex>
               %v = memref.load %cells[%i] : memref<1024xindex>
               return %v : index
             }}"
        ));
        let read = module.unwrap().kernel("read").unwrap().typed::<(usize,), usize>();
        assert_eq!(read.unwrap().call((5,)), Ok(n));
    });
}

/// `@dirty` fills a temporary with ones, and fails if `%at` is out of bounds. It gives the sum of
/// what the temporary held at first, and a result of `%kept` ones.
const TEMPORARIES: &str = "
    func.func @dirty(%len: index, %at: index, %kept: index) -> (i32, memref<?xi32>) {
      %zero = arith.constant 0 : i32
      %one = arith.constant 1 : i32
      %temporary = memref.alloc(%len) : memref<?xi32>
      %sum = affine.for %i = 0 to %len iter_args(%sum = %zero) -> i32 {
        %old = memref.load %temporary[%i] : memref<?xi32>
        memref.store %one, %temporary[%i] : memref<?xi32>
        %next = arith.addi %sum, %old : i32
        affine.yield %next : i32
      }
      %v = memref.load %temporary[%at] : memref<?xi32>
      %result = memref.alloc(%kept) : memref<?xi32>
      linalg.fill ins(%v : i32) outs(%result : memref<?xi32>)
      return %sum, %result : i32, memref<?xi32>
    }";

type Dirty = irjit::TypedKernel<(usize, usize, usize), (i32, irjit::Buffer<i32, 1>)>;

/// The compiled kernel, and how many bytes have been allocated since.
fn dirty(module: &Module) -> Result<(Dirty, impl Fn() -> usize + use<>), Error> {
    let kernel: Dirty = module.kernel("dirty")?.typed()?;
    kernel.call((1, 0, 1))?;
    let before = LIVE_BYTES.load(Relaxed);
    Ok((kernel, move || LIVE_BYTES.load(Relaxed).saturating_sub(before)))
}

#[test]
fn scratch_memory_is_reused_reads_as_zero_and_is_given_back() -> Result<(), Error> {
    const LEN: usize = 1 << 20;
    let _alone = alone();
    let (dirty, grown) = dirty(&Module::compile(TEMPORARIES)?)?;
    assert!(dirty.call((LEN, LEN, 1)).is_err());
    let before = ALL_BYTES.load(Relaxed);
    let (sum, result) = dirty.call((LEN, 0, 2000))?;
    assert!(ALL_BYTES.load(Relaxed) - before < 1 << 20, "the temporary is allocated again");
    assert_eq!((sum, dirty.call((LEN / 2, 0, 1))?.0), (0, 0));
    assert_eq!(result.as_slice(), [1; 2000]);
    let is_given_back = |_| {
        std::thread::sleep(std::time::Duration::from_millis(100));
        grown() < LEN
    };
    assert!((0..1200).any(is_given_back));
    Ok(())
}

#[test]
fn scratch_memory_makes_way_under_a_limit_and_goes_with_its_module() -> Result<(), Error> {
    const LIMIT: usize = 4 << 20;
    let _alone = alone();
    let (dirty, grown) = dirty(&Module::builder().memory_limit(LIMIT).compile(TEMPORARIES)?)?;
    for (len, kept) in [(900_000, 1), (800_000, 1), (1, 1_000_000), (500_000, 1), (900_000, 1)] {
        let (sum, _result) = dirty.call((len, 0, kept))?;
        assert!(sum == 0 && grown() <= LIMIT, "{} bytes for {len} and {kept}", grown());
    }
    let before = ALL_BYTES.load(Relaxed);
    dirty.call((900_000, 0, 1))?;
    assert!(ALL_BYTES.load(Relaxed) - before < 1 << 20, "the temporary is allocated again");
    drop(dirty);
    assert!(grown() < LIMIT / 8);
    Ok(())
}

#[test]
fn a_search_that_allocates_nothing_runs_under_any_limit() -> Result<(), Error> {
    let _alone = alone();
    let text = "func.func @farthest(%p: memref<?x16xi32>) -> i32 {
      %c0 = arith.constant 0 : index
      %zero = arith.constant 0 : i32
      %n = memref.dim %p, %c0 : memref<?x16xi32>
      %most = affine.for %i = 0 to %n iter_args(%so_far = %zero) -> i32 {
        %in_row = affine.for %j = 0 to %n iter_args(%best = %so_far) -> i32 {
          %dot = affine.for %k = 0 to 16 iter_args(%sum = %zero) -> i32 {
            %x = affine.load %p[%i, %k] : memref<?x16xi32>
            %y = affine.load %p[%j, %k] : memref<?x16xi32>
            %term = arith.muli %x, %y : i32
            %next = arith.addi %sum, %term : i32
            affine.yield %next : i32
          }
          %next = arith.maxsi %best, %dot : i32
          affine.yield %next : i32
        }
        affine.yield %in_row : i32
      }
      return %most : i32
    }";
    let points = vec![3; 2000 * 16];
    let module = Module::builder().memory_limit(1 << 10).compile(text)?;
    let farthest = module.kernel("farthest")?.typed::<(View<i32, 2>,), i32>()?;
    assert_eq!(farthest.call((View::new(&points, [2000, 16])?,))?, 16 * 9);
    Ok(())
}

#[test]
fn models_share_what_they_prepare_and_keep_only_what_they_read() -> Result<(), Error> {
    const BYTES: usize = 4 << 20;
    let _alone = alone();
    let kernel = |name: &str| {
        let ty = "tensor<1048576xf32>";
        let text = format!(
            "func.func @{name}(%w: {ty} {{irjit.weight}}, %i: index, %tied: {ty} {{irjit.weight = \"w\"}})
                 -> (f32, f32) {{
               %first = math.sqrt %w : {ty}
               %second = math.sqrt %tied : {ty}
               %a = tensor.extract %first[%i] : {ty}
               %b = tensor.extract %second[%i] : {ty}
               return %a, %b : f32, f32
             }}"
        );
        Module::compile(&text)?.kernel(name)
    };
    let (prefill, decode) = (kernel("prefill")?, kernel("decode")?);
    let before = LIVE_BYTES.load(Relaxed);
    let copies = || (LIVE_BYTES.load(Relaxed) + BYTES / 2 - before) / BYTES;
    let mut weights = Weights::new();
    weights.insert("w", vec![9f32; BYTES / 4]);
    let models = [prefill.with_weights(&weights)?, decode.with_weights(&weights)?];
    assert_eq!(copies(), 2);
    drop(weights);
    assert_eq!(copies(), 1);
    for model in models {
        assert_eq!(model.typed::<(usize,), (f32, f32)>()?.call((77,))?, (3.0, 3.0));
    }
    assert_eq!(copies(), 0);
    Ok(())
}

fn network() -> Result<Network, Error> {
    let _alone = alone();
    let mut weights = Weights::new();
    weights.insert("first", View::new(&[0.5f32; 4096], [16, 256])?);
    weights.insert("second", View::new(&[0.25f32; 1024], [256, 4])?);
    Network::new(&weights)
}

#[test]
fn a_models_calls_leave_memory_flat() -> Result<(), Error> {
    let (model, x) = (network()?, [4.0; 12 * 16]);
    assert_flat(10_000, 1_000_000, |n| {
        let rows = 1 + n % 12;
        let y = model.call(View::new(&x[..rows * 16], [rows, 16]).unwrap()).unwrap();
        assert_eq!(y.as_slice(), &[64.0; 12 * 4][..rows * 4]);
    });
    Ok(())
}

/// This thread's page faults so far, where the system tells them.
fn page_faults() -> usize {
    let facts = std::fs::read_to_string("/proc/thread-self/stat").ok();
    let minor = |facts: String| facts.rsplit_once(") ")?.1.split(' ').nth(7)?.parse().ok();
    facts.and_then(minor).unwrap_or(0)
}

#[test]
fn a_models_warm_call_takes_new_memory_only_for_its_result() -> Result<(), Error> {
    // So many that the allocator would give the temporary back to the system.
    const ROWS: usize = 40_000;
    const ALLOWED_BYTES: usize = ROWS * 4 * size_of::<f32>() + (64 << 10);
    let (model, x) = (network()?, vec![4.0; ROWS * 16]);
    let _alone = alone();
    let cost = || {
        let (bytes, faults) = (ALL_BYTES.load(Relaxed), page_faults());
        model.call(View::new(&x, [ROWS, 16])?)?;
        Ok::<_, Error>((ALL_BYTES.load(Relaxed) - bytes, page_faults() - faults))
    };
    let one_thread = rayon_core::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let (cold, (bytes, faults)) = one_thread.install(|| Ok::<_, Error>((cost()?, cost()?)))?;
    assert!(cold.0 > 10 * ALLOWED_BYTES, "the model has no large temporary");
    assert!(bytes < ALLOWED_BYTES && faults < ALLOWED_BYTES / 4096, "{bytes}, {faults}");
    Ok(())
}
