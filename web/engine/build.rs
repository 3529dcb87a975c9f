//! Gives the module a stack that holds the deepest nesting that the language allows.

/// As much as the command's threads have. A browser commits only the pages that are used.
const STACK_BYTES: usize = 64 << 20;

fn main() {
    if std::env::var("CARGO_CFG_TARGET_FAMILY").is_ok_and(|family| family == "wasm") {
        println!("cargo::rustc-link-arg=-zstack-size={STACK_BYTES}");
    }
}
