/// Unlike glibc's allocator, it gives the memory of password hashes back, and does not grow with the threads.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    perene::run()
}
