//! Turns `grammar/python.lalrpop` into the parser's tables, and sets up dispatch and linking for the target.

fn main() -> Result<(), Box<dyn std::error::Error>> {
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
