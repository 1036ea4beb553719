import { runJest } from './run-jest.js';

process.exitCode = await runJest(process.argv.slice(2));
