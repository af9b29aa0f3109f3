//! The bandwidth of saxpy and of a sum on device buffers, beside that of a copy on the device.

use crate::kernels::{saxpy, sum};
use crate::{Outcome, driver};
use irjit::DeviceBuffer;
use std::time::Instant;

const ROUNDS: usize = 15;

/// Enough to fill any card, and few enough that their atomic additions cost nothing.
const MOST_SUM_BLOCKS: usize = 4096;

/// The median time of `work` in seconds, after a first run that compiles and fetches.
fn time(mut work: impl FnMut() -> Outcome) -> Outcome<f64> {
    work()?;
    let timed = |_| {
        let start = Instant::now();
        work().map(|()| start.elapsed().as_secs_f64())
    };
    let mut times = (0..ROUNDS).map(timed).collect::<Outcome<Vec<_>>>()?;
    times.sort_by(f64::total_cmp);
    Ok(times[ROUNDS / 2])
}

pub fn report(elements: Option<usize>) -> Outcome {
    let is_on_card = DeviceBuffer::<u8, 1>::zeros([1])?.is_on_device();
    let len = elements.unwrap_or(if is_on_card { 1 << 27 } else { 1 << 24 });
    let [mut x, mut y] = [DeviceBuffer::<f32, 1>::zeros([len])?, DeviceBuffer::zeros([len])?];
    x.as_mut_slice().fill(1.0);
    let bytes = size_of::<f32>() * len;

    let (copy_name, copy) = if is_on_card {
        ("copy on the device", driver::with_copy(bytes, |copy| time(copy))?)
    } else {
        let copy = || {
            std::hint::black_box(y.as_mut_slice()).copy_from_slice(x.as_slice());
            Ok(())
        };
        ("copy on one core", time(copy)?)
    };
    y.as_mut_slice().fill(0.0);
    let saxpy = time(|| Ok(saxpy(2.0, &x, &mut y)?))?;
    let (blocks, mut total) = (len.div_ceil(4096).min(MOST_SUM_BLOCKS), 0.0);
    let sum = time(|| {
        total = 0.0;
        Ok(sum(blocks, &x, &mut total)?)
    })?;
    let is_sum_right = (f64::from(total) / len as f64 - 1.0).abs() < 1e-3;
    if !is_sum_right || y.as_slice().iter().any(|&it| it != 2.0 * (ROUNDS + 1) as f32) {
        return Err("a kernel that was timed gave a wrong answer".into());
    }

    println!("\n{len} f32s, the median of {ROUNDS} calls, counting bytes read and written:");
    let rate = |passes: f64, seconds: f64| passes * bytes as f64 / seconds / 1e9;
    for (name, passes, seconds) in
        [(copy_name, 2.0, copy), ("saxpy", 3.0, saxpy), ("sum", 1.0, sum)]
    {
        let (own, share) = (rate(passes, seconds), 100.0 * rate(passes, seconds) / rate(2.0, copy));
        println!("{name:<18} {:9.3} ms {own:8.1} GB/s {share:4.0}% of the copy", seconds * 1e3);
    }
    Ok(())
}
