//! Turns `grammar/python.lalrpop` into the parser's tables, packs the library, and sets up dispatch and linking.

use std::collections::BTreeMap;
use std::error::Error;
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use xxhash_rust::xxh3::{Xxh3, xxh3_128};

const OWN_MODULES: &str = "src/stdlib/python";
const ABSENT_MODULES: &str = "src/vm/import/absent_modules.txt";

/// The modules under a folder by name, each with its file and whether it is a package.
fn modules_in(folder: &Path) -> Result<BTreeMap<String, (PathBuf, bool)>, Box<dyn Error>> {
    let mut modules = BTreeMap::new();
    for entry in walkdir::WalkDir::new(folder) {
        let file = entry?.into_path();
        let Some(path) = file.strip_prefix(folder)?.to_str().and_then(|path| path.strip_suffix(".py")) else {
            continue;
        };
        let package = path.strip_suffix("/__init__");
        modules.insert(package.unwrap_or(path).replace('/', "."), (file.clone(), package.is_some()));
    }
    Ok(modules)
}

/// Write the table of the modules that are written in Python: ours, and those of CPython's library that are neither
/// absent nor replaced by ours. Those are deflated one by one, so that an import inflates only its own.
fn pack_library(out: &Path) -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={OWN_MODULES}\ncargo::rerun-if-changed={ABSENT_MODULES}");
    let standard = Path::new(rustpython_pylib::LIB_PATH);
    let own = modules_in(Path::new(OWN_MODULES))?;
    let absent = fs::read_to_string(ABSENT_MODULES)?;
    let left_out: Vec<&str> = absent.split_whitespace().collect();
    let mut modules = modules_in(standard)?;
    modules.retain(|name, _| !left_out.iter().any(|out| format!("{name}.").starts_with(&format!("{out}."))));
    modules.extend(own.clone());
    let mut table = String::new();
    let mut packed = Vec::new();
    for (name, (file, is_package)) in modules {
        let bytes = fs::read(&file)?;
        let fingerprint = xxh3_128(&bytes);
        let text = if own.contains_key(&name) {
            // Cargo keeps this table when the sources move, so it holds no absolute path.
            format!(r#"Own(include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/", {file:?})))"#)
        } else {
            let start = packed.len();
            packed.extend(miniz_oxide::deflate::compress_to_vec(&bytes, 6));
            format!("Standard(PACKED.split_at({}).0.split_at({start}).1)", packed.len())
        };
        let facts = format!("name: {name:?}, is_package: {is_package}, fingerprint: {fingerprint}");
        writeln!(table, "PythonModule {{ {facts}, text: ModuleText::{text} }},")?;
    }
    fs::write(out.join("library.deflated"), packed)?;
    fs::write(out.join("library.rs"), format!("&[{table}]"))?;
    Ok(fs::write(out.join("PSF-LICENSE"), fs::read(standard.join("PSF-LICENSE"))?)?)
}

/// Write a hash of all that decides what the compiler makes of a text. Builds share bytecode only if they agree on it.
fn fingerprint_compiler(out: &Path) -> Result<(), Box<dyn Error>> {
    let mut hash = Xxh3::new();
    hash.update(&Command::new(std::env::var("RUSTC")?).arg("--version").output()?.stdout);
    hash.update(std::env::var("TARGET")?.as_bytes());
    for part in ["Cargo.lock", "grammar", "src/compile", "src/syntax"] {
        println!("cargo::rerun-if-changed={part}");
        for entry in walkdir::WalkDir::new(part).sort_by_file_name() {
            let file = entry?.into_path();
            hash.update(&if file.is_file() { fs::read(file)? } else { Vec::new() });
        }
    }
    Ok(fs::write(out.join("compiler_fingerprint.rs"), hash.digest128().to_string())?)
}

fn main() -> Result<(), Box<dyn Error>> {
    let out = PathBuf::from(std::env::var("OUT_DIR")?);
    pack_library(&out)?;
    fingerprint_compiler(&out)?;
    println!("cargo::rustc-check-cfg=cfg(tail_calls)");
    let is_optimised = std::env::var("OPT_LEVEL")? != "0";
    if is_optimised && matches!(&*std::env::var("CARGO_CFG_TARGET_ARCH")?, "x86_64" | "aarch64") {
        println!("cargo::rustc-cfg=tail_calls");
    }
    // Built-in types, methods and Unicode data are static tables full of addresses. At a fixed
    // address they are used as they lie in the file; otherwise relocating them doubles start-up.
    if std::env::var("TARGET")?.ends_with("-linux-gnu")
        && !std::env::var("CARGO_CFG_TARGET_FEATURE")?.contains("crt-static")
    {
        println!("cargo::rustc-link-arg-bins=-no-pie");
        // With its own copy of the unwinder, the command has one library less to load. A linker that a user has
        // chosen may not know where that lies.
        let flags = std::env::var("CARGO_ENCODED_RUSTFLAGS")?;
        let is_release = std::env::var("PROFILE")? == "release";
        if is_release && std::env::var_os("RUSTC_LINKER").is_none() && !flags.contains("link") {
            println!("cargo::rustc-link-arg-bins=-Wl,--whole-archive,-l:libgcc_eh.a,--no-whole-archive");
        }
    }
    lalrpop::Configuration::new().emit_rerun_directives(true).set_in_dir("grammar").process()
}
