fn main() -> std::process::ExitCode {
    pursuit::main(std::env::args_os())
}
