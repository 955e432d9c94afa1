//! Prints the TypeScript types of the options, which the build puts in the package.

fn main() {
    #[cfg(not(target_arch = "wasm32"))]
    print!("{}", resilient_fetch::model::options::typescript());
}
