import { buildPackage } from './build/package.js';
import { main } from './shell.js';

await main(buildPackage);
