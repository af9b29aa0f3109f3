//! What cargo knows of a workspace's packages.

use crate::Error;
use cargo_metadata::{Message, MetadataCommand};
use irjit_ir::Source;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::Command;

/// A package, as far as a scan needs to know it.
#[derive(Clone, Debug, Default)]
pub struct Package {
    /// Its name.
    pub name: String,
    /// Cargo's name for it, if it has a build script.
    pub scripted: Option<String>,
    /// The folder of its `Cargo.toml`.
    pub root: PathBuf,
    /// The folder to which messages are relative, as cargo's are.
    pub workspace_root: PathBuf,
    /// The first source file of each target.
    pub targets: Vec<PathBuf>,
    /// The names under which it depends on `irjit`.
    pub irjit_names: Vec<String>,
    /// The names of its own crates.
    pub crate_names: Vec<String>,
    /// Its `[package.metadata.irjit]`, or null.
    pub settings: serde_json::Value,
}

impl Package {
    /// The members of the workspace of `manifest`, or of the one around the working folder.
    pub fn all(manifest: Option<&Path>) -> Result<Vec<Self>, Error> {
        let mut command = MetadataCommand::new();
        if let Some(manifest) = manifest {
            command.manifest_path(manifest);
        }
        let metadata = command.no_deps().exec().map_err(|error| match error {
            cargo_metadata::Error::CargoMetadata { stderr } => {
                Error::new(stderr.trim().trim_start_matches("error: "))
            }
            error => Error::new(error),
        })?;
        let identifier = |name: &str| name.replace('-', "_");
        let describe = |package: &cargo_metadata::Package| Self {
            name: package.name.to_string(),
            scripted: (package.targets.iter().any(|target| target.is_custom_build()))
                .then(|| package.id.repr.clone()),
            root: package.manifest_path.parent().unwrap_or(&metadata.workspace_root).into(),
            workspace_root: metadata.workspace_root.clone().into(),
            targets: (package.targets.iter())
                // A build script's kernels run on the host, before any could be lowered.
                .filter(|target| !target.is_custom_build())
                .map(|target| target.src_path.clone().into())
                .collect(),
            irjit_names: (package.dependencies.iter())
                .filter(|dependency| dependency.name == "irjit")
                .map(|dependency| identifier(dependency.rename.as_deref().unwrap_or("irjit")))
                .collect(),
            crate_names: package.targets.iter().map(|target| identifier(&target.name)).collect(),
            settings: package.metadata["irjit"].clone(),
        };
        Ok(metadata.workspace_packages().into_iter().map(describe).collect())
    }

    /// The package in `root`. Cargo cannot describe one that is vendored inside another workspace:
    /// then it is taken to have the usual layout.
    pub fn at(root: &Path) -> Self {
        let members = Self::all(Some(&root.join("Cargo.toml"))).unwrap_or_default();
        members.into_iter().find(|member| member.root == root).unwrap_or_else(|| Self {
            root: root.to_owned(),
            workspace_root: root.to_owned(),
            targets: ["src/lib.rs", "src/main.rs"].map(|file| root.join(file)).into(),
            ..Self::default()
        })
    }

    /// The variables that its build script sets for its crates, `OUT_DIR` among them. This runs
    /// `cargo check`, which may fail later on, as for want of pre-lowered code.
    pub fn run_build_script(&self) -> Result<HashMap<String, String>, String> {
        let Some(id) = &self.scripted else { return Ok(HashMap::new()) };
        let output = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()))
            .args(["check", "--quiet", "--keep-going", "--message-format=json", "--package", id])
            .current_dir(&self.root)
            .output()
            .map_err(|error| format!("cannot run cargo: {error}"))?;
        let own = Message::parse_stream(&output.stdout[..]).find_map(|message| match message {
            Ok(Message::BuildScriptExecuted(script)) if script.package_id.repr == *id => {
                Some(script)
            }
            _ => None,
        });
        let script = own.ok_or_else(|| {
            format!(
                "the build script did not run:\n{}",
                String::from_utf8_lossy(&output.stderr).trim()
            )
        })?;
        Ok(script.env.into_iter().chain([("OUT_DIR".into(), script.out_dir.into())]).collect())
    }

    /// The text of the file at `path`.
    pub fn read(&self, path: &Path) -> Result<Source, String> {
        let bytes = Source::read_file(path).map_err(|error| error.to_string())?;
        Source::from_bytes(&self.show(path), bytes)
    }

    /// `path` as messages show it.
    pub fn show(&self, path: &Path) -> String {
        path.strip_prefix(&self.workspace_root).unwrap_or(path).display().to_string()
    }
}
