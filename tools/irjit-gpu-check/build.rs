//! Pre-lowers the kernels for the device, and for the one CPU that every machine can stand in for.

fn main() -> Result<(), irjit_build::Error> {
    let is_x86 = std::env::var("CARGO_CFG_TARGET_ARCH").is_ok_and(|arch| arch == "x86_64");
    irjit_build::Build::new().cpu(if is_x86 { "x86-64" } else { "generic" }).run()
}
