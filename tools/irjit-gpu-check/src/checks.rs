//! The tests. Each has one right answer, on a card and on the CPU alike.

use crate::Outcome;
use crate::kernels::*;
use irjit::{DeviceBuffer, ErrorKind, View, ViewMut};
use std::process::Command;

/// The argument with which the binary only prints, for a test to read.
pub const PRINT: &str = "print";

macro_rules! named {
    ($($check:ident)*) => { [$((stringify!($check), $check as fn() -> Outcome)),*] };
}

pub fn run_all() -> Outcome {
    let checks = named! {
        slices_are_copied_in_and_out
        device_buffers_keep_their_data
        views_may_have_any_strides
        gaps_are_not_touched
        overlapping_views_alias
        blocks_reduce
        workgroup_memory_is_shared
        workgroup_memory_may_exceed_48_kib
        subgroups_shuffle_and_reduce
        a_failed_check_names_its_line_and_the_next_launch_works
        launch_sizes_have_limits
        globals_reach_the_device
        allocations_serve_several_launches
        the_cpu_stands_in_only_if_it_may
        any_thread_may_launch
        printing_keeps_its_order
    };
    let mut failures = 0;
    for (name, check) in checks {
        let outcome = std::panic::catch_unwind(check).unwrap_or_else(|_| Err("see above".into()));
        let verdict = outcome.as_ref().map_or_else(|it| format!("FAILED: {it}"), |()| "ok".into());
        println!("{}: {verdict}", name.replace('_', " "));
        failures += usize::from(outcome.is_err());
    }
    println!("{} of {} tests passed", checks.len() - failures, checks.len());
    if failures == 0 { Ok(()) } else { Err("some tests failed".into()) }
}

fn ramp(len: usize, slope: f32) -> Vec<f32> {
    (0..len).map(|at| at as f32 * slope).collect()
}

fn slices_are_copied_in_and_out() -> Outcome {
    for len in [0, 1, 256, 1000] {
        let mut y = ramp(len, 1.0);
        saxpy(2.0, ramp(len, 3.0), &mut y)?;
        assert_eq!(y, ramp(len, 7.0));
    }
    Ok(())
}

fn device_buffers_keep_their_data() -> Outcome {
    let (x, mut y) = (DeviceBuffer::new(&ramp(300, 1.0))?, DeviceBuffer::zeros([300])?);
    saxpy(2.0, &x, &mut y)?;
    saxpy(3.0, &x, &mut y)?;
    assert_eq!(y.as_slice(), ramp(300, 5.0));
    y.as_mut_slice().copy_from_slice(&ramp(300, 10.0));
    saxpy(1.0, ramp(300, 1.0), &mut y)?;
    assert_eq!(y.as_slice(), ramp(300, 11.0));
    let too_large = DeviceBuffer::<u8, 1>::zeros([1 << 60]).map(drop);
    assert_eq!(too_large.map_err(|error| error.kind()), Err(ErrorKind::Allocation));
    Ok(saxpy(1.0, DeviceBuffer::zeros([0])?, &mut DeviceBuffer::zeros([0])?)?)
}

fn views_may_have_any_strides() -> Outcome {
    // Each is an offset and the strides of a 5 x 6 view.
    let written = [(0, [6, 1]), (0, [1, 5]), (29, [-6, -1]), (3, [20, 2]), (90, [-20, 3])];
    let only_read = [(7, [0, 0]), (2, [0, 1]), (0, [1, 1]), (0, [2, 3])];
    let x: Vec<i32> = (0..120).map(|at| at * at).collect();
    for (from, x_strides) in written.into_iter().chain(only_read) {
        for (to, y_strides) in written {
            let x = View::strided(&x, from, [5, 6], x_strides)?;
            let [mut y, mut expected] = [(); 2].map(|()| Vec::from_iter(0..120));
            add_to(x, &mut ViewMut::strided(&mut y, to, [5, 6], y_strides)?)?;
            let mut view = ViewMut::strided(&mut expected, to, [5, 6], y_strides)?;
            view.iter_mut().zip(x.iter()).for_each(|(y, x)| *y += x);
            assert_eq!(y, expected, "strides {x_strides:?} and {y_strides:?}");
        }
    }
    Ok(add_to(View::new(&[], [3, 0])?, &mut ViewMut::new(&mut [], [3, 0])?)?)
}

/// A page between two rows is taken away, so touching it ends the process.
fn gaps_are_not_touched() -> Outcome {
    const LARGEST_PAGE: usize = 64 << 10;
    #[repr(align(65536))]
    #[derive(Clone)]
    struct Page([i32; LARGEST_PAGE / 4]);

    let mut pages = vec![Page([1; _]); 3];
    let start = pages.as_mut_ptr().cast::<i32>();
    let row = pages[0].0.len();
    // SAFETY: the middle page is ours, and no reference to it is used while it is away.
    let protect = |access| unsafe { region::protect(start.add(row), LARGEST_PAGE, access) };
    // Few long runs and many short ones are copied in different ways.
    for step in [1, 2] {
        // SAFETY: the pages hold these numbers, with no padding.
        let numbers = unsafe { std::slice::from_raw_parts_mut(start, 3 * row) };
        let mut y = ViewMut::strided(numbers, 0, [2, 50], [2 * row as isize, step])?;
        let expected: Vec<_> = y.iter().map(|number| number + 5).collect();
        protect(region::Protection::NONE)?;
        let outcome = add_to([[5; 50]; 2], &mut y);
        protect(region::Protection::READ_WRITE)?;
        assert_eq!(outcome.map(|()| y.to_vec())?, expected);
    }
    Ok(())
}

fn overlapping_views_alias() -> Outcome {
    let (mut x, mut seen) = ([-1; 41], [0; 40]);
    shifted(&mut x, &mut seen)?;
    assert_eq!(x[..], Vec::from_iter((0..40).chain([-1])));
    assert_eq!(seen, x[1..]);
    Ok(())
}

fn blocks_reduce() -> Outcome {
    let mut total = 0.5;
    sum(3, ramp(2000, 1.0), &mut total)?;
    assert_eq!(total, 1_999_000.5);
    Ok(())
}

fn workgroup_memory_is_shared() -> Outcome {
    let (x, mut y) = (Vec::from_iter(0..16 * 24), [[0; 16]; 24]);
    let x = View::new(&x, [16, 24])?;
    transpose(x, &mut y)?;
    assert_eq!(y.as_flattened(), x.t().to_vec());
    Ok(())
}

fn workgroup_memory_may_exceed_48_kib() -> Outcome {
    let mut x = Vec::from_iter(0..13_000);
    reverse(&mut x)?;
    assert!(x.into_iter().eq((0..13_000).rev()));
    Ok(())
}

fn subgroups_shuffle_and_reduce() -> Outcome {
    let x: [i32; 64] = std::array::from_fn(|at| at as i32 * 37 % 101);
    let (mut next, mut largest) = ([0; 64], [0; 64]);
    in_subgroups(x, &mut next, &mut largest)?;
    for at in 0..64 {
        assert_eq!(next[at], if at % 32 == 31 { -1 } else { x[at + 1] });
        assert_eq!(Some(&largest[at]), x[at / 32 * 32..][..32].iter().max());
    }
    Ok(())
}

fn a_failed_check_names_its_line_and_the_next_launch_works() -> Outcome {
    let line = include_str!("kernels.mlir").lines().position(|line| line.contains("%bins[%bin]"));
    let place = format!("kernels.mlir:{}:", line.ok_or("the op has gone")? + 1);
    for wrong in [4, 1 << 40] {
        let mut x: Vec<usize> = (0..256).map(|at| at % 4).collect();
        x[100] = wrong;
        let error = histogram(&x, &mut [0; 4]).err().ok_or("a wrong bin was counted")?;
        let message = error.to_string();
        assert_eq!(error.kind(), ErrorKind::OutOfBounds, "{message}");
        assert!(
            message.contains(&place) && message.contains(&format!("index {wrong} ")),
            "{message}"
        );

        x[100] = 3;
        let mut bins = [0; 4];
        histogram(&x, &mut bins)?;
        assert_eq!(bins, [63, 64, 64, 65]);
    }
    Ok(())
}

fn launch_sizes_have_limits() -> Outcome {
    let threads = |blocks, threads| {
        let mut total = 0;
        count_threads(blocks, threads, &mut total).map(|()| total)
    };
    for (blocks, threads_in_block) in [(1, 1025), (1, 1 << 32), (usize::MAX, 1)] {
        assert!(threads(blocks, threads_in_block).is_err(), "{blocks} x {threads_in_block} ran");
    }
    assert_eq!([threads(2, 1024)?, threads(0, 1)?], [2048, 0]);
    Ok(())
}

fn the_cpu_stands_in_only_if_it_may() -> Outcome {
    let is_required = std::env::var_os("IRJIT_DEVICE").is_some_and(|it| it == "cuda");
    for (calls, stride) in [(false, 1), (true, 1), (false, 2)] {
        let mut x = [0; 4];
        let outcome = unsuited(calls, &mut ViewMut::strided(&mut x, 0, [2], [stride])?);
        let is_refused = is_required && (calls || stride != 1);
        let expected = if is_refused { Err(ErrorKind::Unavailable) } else { Ok(1) };
        assert_eq!(outcome.map(|()| x[0]).map_err(|error| error.kind()), expected);
    }
    Ok(())
}

fn globals_reach_the_device() -> Outcome {
    assert_eq!(count()?.as_slice(), [1, 10, 100, 1000]);
    assert_eq!(count()?.as_slice(), [2, 20, 200, 2000]);
    Ok(())
}

fn allocations_serve_several_launches() -> Outcome {
    let x = ramp(100, -0.05);
    for (found, x) in exp_twice(&x)?.into_vec().into_iter().zip(&x) {
        assert!((found / x.exp().exp() - 1.0).abs() < 1e-5, "exp(exp({x})) is not {found}");
    }
    Ok(())
}

fn any_thread_may_launch() -> Outcome {
    let x = DeviceBuffer::new(&ramp(100, 1.0))?;
    let work = |a: f32| {
        let (mut on_host, mut on_device) = (vec![0.0; 100], DeviceBuffer::zeros([100]).unwrap());
        for _ in 0..4 {
            saxpy(a, &x, &mut on_host).and_then(|()| saxpy(a, &x, &mut on_device)).unwrap();
        }
        assert_eq!([&on_host[..], on_device.as_slice()], [&ramp(100, 4.0 * a); 2]);
    };
    std::thread::scope(|scope| (1..=4).for_each(|a| _ = scope.spawn(move || work(a as f32))));
    Ok(())
}

pub fn print() -> Outcome {
    print!("before, ");
    greet(7, 0.25)?;
    println!("after");
    Ok(())
}

fn printing_keeps_its_order() -> Outcome {
    let output = Command::new(std::env::current_exe()?).arg(PRINT).output()?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    assert_eq!(
        String::from_utf8_lossy(&output.stdout),
        "before, 7 and 0.25\nafter\n",
        "{complaint}"
    );
    Ok(())
}
