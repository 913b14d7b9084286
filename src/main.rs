//! The `puffadder` command.
#![cfg_attr(all(target_os = "linux", target_env = "gnu", not(test)), no_main)]

mod cli;

#[global_allocator]
static ALLOCATOR: puffadder::ReserveAllocator = puffadder::ReserveAllocator;

#[cfg(not(all(target_os = "linux", target_env = "gnu", not(test))))]
fn main() {
    cli::main()
}

/// Rust's own entry point has glibc parse `/proc/self/maps`, for a message about stack overflows, and that is a
/// tenth of our start-up. This one does the rest of its work.
#[cfg(all(target_os = "linux", target_env = "gnu", not(test)))]
#[allow(unsafe_code)]
#[unsafe(no_mangle)]
extern "C" fn main() -> std::ffi::c_int {
    use nix::libc;
    // SAFETY: the calls take no memory of ours but a string, and no other thread exists.
    unsafe {
        // A closed standard stream must not lend its number to the next file that is opened.
        for _closed in (0..3).filter(|&stream| libc::fcntl(stream, libc::F_GETFD) < 0) {
            libc::open(c"/dev/null".as_ptr(), libc::O_RDWR);
        }
        libc::signal(libc::SIGPIPE, libc::SIG_IGN);
    }
    cli::main()
}
