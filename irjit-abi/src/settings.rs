//! What the user has chosen through `IRJIT_*` variables. `docs/deployment.md` lists them.
//!
//! The environment is read once, at the first use, so that one process never acts on two choices.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::LazyLock;

/// Every setting. One that is malformed holds its complaint, for whoever first needs it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Settings {
    /// `IRJIT_LLVM`: the only LLVM to try.
    pub llvm: Option<PathBuf>,
    /// `IRJIT_CPU`: the CPU to take this machine for.
    pub cpu: Option<String>,
    /// `IRJIT_DEVICE`
    pub device: Result<Option<Device>, String>,
    /// `IRJIT_CACHE`
    pub cache: CacheFolder,
    /// `IRJIT_CACHE_MIB`
    pub cache_mib: Result<Option<u64>, String>,
    /// `IRJIT_SCRATCH`: whether the memory of temporaries is kept between calls.
    pub keeps_scratch: bool,
    /// `IRJIT_LOG`: whether to say on standard error where code came from.
    pub log: bool,
    /// `IRJIT_DEBUG`: whether kernels get line tables, if that is not to follow the build.
    pub debug: Option<bool>,
    /// `IRJIT_JITDUMP`: whether to record kernels' code for `perf annotate`.
    pub jitdump: bool,
    /// `IRJIT_PERF_MAP`: whether to name kernels for `perf`.
    pub perf_map: bool,
    /// `IRJIT_VERIFY_PASSES`: whether to verify the IR after each pass.
    pub verify_passes: bool,
}

/// Where the user wants launches to run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Device {
    /// On the CPU, even if there is a card.
    Cpu,
    /// On a card, or not at all.
    Cuda,
}

/// Where the disk cache is.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum CacheFolder {
    /// Among the user's other caches.
    Usual,
    /// In this folder.
    At(PathBuf),
    /// Nowhere.
    Off,
}

impl Settings {
    /// This process's.
    pub fn get() -> &'static Self {
        static SETTINGS: LazyLock<Settings> =
            LazyLock::new(|| Settings::read(&|name| std::env::var_os(name)));
        &SETTINGS
    }

    /// Those of an empty environment.
    pub fn unset() -> &'static Self {
        static UNSET: LazyLock<Settings> = LazyLock::new(|| Settings::read(&|_| None));
        &UNSET
    }

    fn read(variable: &dyn Fn(&str) -> Option<OsString>) -> Self {
        let value = |name| variable(name).filter(|value| !value.is_empty());
        let text = |name| value(name).map(|value| value.to_string_lossy().into_owned());
        let is_on = |name| value(name).is_some_and(|value| value != "0" && value != "off");
        let device = |name: String| match name.as_str() {
            "cpu" => Ok(Device::Cpu),
            "cuda" => Ok(Device::Cuda),
            _ => Err(format!("IRJIT_DEVICE is `{name}`, but must be `cpu` or `cuda`")),
        };
        let mib = |size: String| {
            size.parse()
                .map_err(|_| format!("IRJIT_CACHE_MIB is `{size}`, but must be a whole number"))
        };
        Self {
            llvm: value("IRJIT_LLVM").map(PathBuf::from),
            cpu: text("IRJIT_CPU"),
            device: text("IRJIT_DEVICE").map(device).transpose(),
            cache: match value("IRJIT_CACHE") {
                None => CacheFolder::Usual,
                Some(value) if value == "off" => CacheFolder::Off,
                Some(folder) => CacheFolder::At(folder.into()),
            },
            cache_mib: text("IRJIT_CACHE_MIB").map(mib).transpose(),
            keeps_scratch: value("IRJIT_SCRATCH").is_none() || is_on("IRJIT_SCRATCH"),
            log: is_on("IRJIT_LOG"),
            debug: value("IRJIT_DEBUG").map(|_| is_on("IRJIT_DEBUG")),
            jitdump: is_on("IRJIT_JITDUMP"),
            perf_map: is_on("IRJIT_PERF_MAP"),
            verify_passes: is_on("IRJIT_VERIFY_PASSES"),
        }
    }
}

/// This process's.
impl Default for &'static Settings {
    fn default() -> Self {
        Settings::get()
    }
}
