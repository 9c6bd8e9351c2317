fn main() {
    // These folders are embedded, and the compiler does not notice a file being added to one.
    println!("cargo::rerun-if-changed=../../programs");
    println!("cargo::rerun-if-changed=blanks");
}
