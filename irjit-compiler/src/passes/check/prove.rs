pub(super) fn run(_: &mut irjit_ir::ir::Module, _: &crate::pipeline::Context) {}
