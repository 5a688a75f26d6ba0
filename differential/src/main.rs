//! The `wavecheck` program.

mod cli;

/// A check makes many small objects and frees them soon, which takes the system's allocator a good part of its time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    cli::main()
}
