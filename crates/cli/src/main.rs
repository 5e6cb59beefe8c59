//! The `relsep` command.

fn main() -> std::process::ExitCode {
    relsep_cli::run(std::env::args_os()).into()
}
