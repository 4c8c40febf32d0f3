//! The `noisyn` command.

fn main() -> std::process::ExitCode {
    noisyn::cli::run(std::env::args_os()).into()
}
