import { findOnPath, run, ScriptError } from '../shell.js';

const CHROMIUM = [
  { debian: 'chromium', commands: ['chromium', 'chromium-browser', 'google-chrome'] },
  { debian: 'chromium-driver', commands: ['chromedriver'] },
];

/** Installs Chromium and its driver where this user may, and otherwise says how. */
export function setUpBrowsers() {
  const missing = CHROMIUM.filter(({ commands }) => !commands.some(findOnPath)).map(({ debian }) => debian);
  if (missing.length === 0) return;
  if (!findOnPath('apt-get')) {
    throw new ScriptError('This needs Chromium or Chrome, and the matching chromedriver, on PATH.');
  }
  const install = ['install', '-y', '--no-install-recommends', ...missing];
  if (process.getuid() !== 0) {
    throw new ScriptError(
      `A browser is missing. Run this, then try again:\n\n  sudo sh -c 'apt-get update && apt-get ${install.join(' ')}'`,
    );
  }
  run('apt-get', ['update']);
  run('apt-get', install, { env: { DEBIAN_FRONTEND: 'noninteractive' } });
}
