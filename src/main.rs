fn main() -> std::process::ExitCode {
    workgate::cli::main()
}
