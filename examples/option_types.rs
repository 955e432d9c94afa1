//! Prints the TypeScript types of the options, which the build puts in the package. It takes the name of the file.

fn main() {
    #[cfg(not(target_arch = "wasm32"))]
    {
        use resilient_fetch::model::options::{chaos_typescript, review_typescript, typescript};
        let declarations = match std::env::args().nth(1).as_deref() {
            Some("chaos-options.ts") => chaos_typescript(),
            Some("review-options.ts") => review_typescript(),
            _ => typescript(),
        };
        print!("{declarations}");
    }
}
