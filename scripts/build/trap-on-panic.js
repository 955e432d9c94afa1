// A panic ends in a trap, and nothing reads its message. To trap at once lets wasm-opt drop the 1 to 2 KB that format
// it, which Rust itself does only on nightly. The file loses its names too.
//
// It is a program of its own, since the build starts before binaryen is installed.
import { readFileSync, writeFileSync } from 'node:fs';
import binaryen from 'binaryen';

const [file] = process.argv.slice(2);
const module = binaryen.readBinary(readFileSync(file));
const functions = Array.from({ length: module.getNumFunctions() }, (_, index) => module.getFunctionByIndex(index));
const panic = functions.find((candidate) => /panicking::panic_fmt\b/.test(binaryen.Function.getName(candidate)));
if (!panic) throw new Error("This Rust's panics do not pass through core::panicking::panic_fmt");
binaryen.Function.setBody(panic, module.unreachable());
writeFileSync(file, module.emitBinary());
