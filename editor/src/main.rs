fn main() -> std::process::ExitCode {
    arbitree::main(arbitree::registry())
}
