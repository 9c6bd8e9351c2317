fn main() {
    // `bundled.rs` embeds this folder, and the compiler does not notice a file being added to it.
    println!("cargo::rerun-if-changed=../../programs");
}
