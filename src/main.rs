//! The `puffadder` command.

mod cli;

#[global_allocator]
static ALLOCATOR: puffadder::ReserveAllocator = puffadder::ReserveAllocator;

fn main() {
    cli::main()
}
