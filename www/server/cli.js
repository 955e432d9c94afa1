import { addDemo } from './demo/index.js';
import { startServer } from './index.js';

const port = process.env.PORT ?? '8080';

try {
  const server = await startServer({ port: Number(port), keepLog: false });
  await addDemo(server);
  console.log(`The demo is at ${server.origin}/ (Ctrl+C stops it)`);
} catch (error) {
  console.error(`Cannot listen on port ${port}: ${error.message}\nSet PORT to a free port, or to 0 for any.`);
  process.exitCode = 1;
}
