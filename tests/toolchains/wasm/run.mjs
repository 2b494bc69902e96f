// Usage: node run.mjs PROGRAM.wasm
import { readFileSync } from 'node:fs';
import { WASI } from 'node:wasi';

const system = new WASI({ version: 'preview1', returnOnExit: true });
const imports = { wasi_snapshot_preview1: system.wasiImport };
const { instance } = await WebAssembly.instantiate(readFileSync(process.argv[2]), imports);
process.exitCode = system.start(instance);
