//! Runs the demo. `--help` lists the scenes and the options.

fn main() -> std::process::ExitCode {
    hecs_desk_demo::run()
}
