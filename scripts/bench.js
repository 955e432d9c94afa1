import { buildPackage } from './build/package.js';
import { setUpBrowsers } from './setup/browsers.js';
import { setUpRecentNode } from './setup/node.js';
import { main, run } from './shell.js';

await main((args) => {
  setUpBrowsers();
  buildPackage();
  setUpRecentNode();
  run('node', ['bench/main.js', ...args], { stdout: 'inherit' });
});
