import { startServer } from './index.js';

const port = process.env.PORT ?? '8080';

try {
  const { origin } = await startServer({ port: Number(port) });
  console.log(`The demo is at ${origin}/ (Ctrl+C stops it)`);
} catch (error) {
  console.error(`Cannot listen on port ${port}: ${error.message}\nSet PORT to a free port, or to 0 for any.`);
  process.exitCode = 1;
}
