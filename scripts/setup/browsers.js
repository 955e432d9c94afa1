import { findOnPath, run, ScriptError } from '../shell.js';
import { installFromCondaForge, useCached } from './cache.js';

/** Each engine's Debian packages, with the commands that show one to be there. */
const PACKAGES = {
  chromium: {
    chromium: ['chromium', 'chromium-browser', 'google-chrome'],
    'chromium-headless-shell': ['chromium-headless-shell', 'chrome-headless-shell'],
    'chromium-driver': ['chromedriver'],
  },
  firefox: { 'firefox-esr': ['firefox', 'firefox-esr'] },
  webkit: { 'webkit2gtk-driver': ['WebKitWebDriver'], xvfb: ['xvfb-run'], xauth: ['xauth'] },
};

/** For the certificate of the HTTP/2 tests. */
const FOR_ALL = { openssl: ['openssl'] };

/** Installs these engines and their drivers where this user may, and otherwise says how. */
export function setUpBrowsers(engines = ['chromium']) {
  const packages = engines.flatMap((engine) => Object.entries(PACKAGES[engine]));
  if (engines.length > 0) packages.push(...Object.entries(FOR_ALL));
  const missing = packages.filter(([, commands]) => !commands.some(findOnPath));
  if (missing.length > 0) installFromDebian(missing);
  if (engines.includes('firefox') && !findOnPath('geckodriver')) useCached('geckodriver', installGeckodriver);
}

function installFromDebian(missing) {
  if (!findOnPath('apt-get')) {
    throw new ScriptError(`This needs on PATH: ${missing.map(([, commands]) => commands.join(' or ')).join('; ')}.`);
  }
  const install = ['install', '-y', '--no-install-recommends', ...missing.map(([name]) => name)];
  if (process.getuid() !== 0) {
    throw new ScriptError(
      `A browser or a tool is missing. Run this, then try again:\n\n  sudo sh -c 'apt-get update && apt-get ${install.join(' ')}'`,
    );
  }
  run('apt-get', ['update']);
  run('apt-get', install, { env: { DEBIAN_FRONTEND: 'noninteractive' } });
}

// Debian has no geckodriver.
function installGeckodriver(folder) {
  if (findOnPath('micromamba')) installFromCondaForge(folder, ['geckodriver']);
  else run('cargo', ['install', 'geckodriver', '--locked', '--root', folder]);
}
