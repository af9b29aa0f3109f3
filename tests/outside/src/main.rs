//! Prints through Rust and through a kernel, then ends without the usual flush.

use std::io::Write;

fn main() -> Result<(), jit::Error> {
    let times = std::env::args().nth(1).map_or(1, |times| times.parse().unwrap());
    _ = writeln!(std::io::stdout(), "{}", outside::triple(outside::factor()?)?);
    eprintln!("{}", outside::shout(times).unwrap_err());
    if times == 1 {
        std::process::abort();
    }
    Ok(())
}
