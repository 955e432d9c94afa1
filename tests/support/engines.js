import { findOnPath } from '../../scripts/shell.js';

const asRoot = process.getuid?.() === 0;

export const engineName = process.env.BROWSER ?? 'chromium';

/**
 * A name that the browser takes to loopback by itself, and does not trust. WebKitGTK maps no names, but its resolver
 * knows `localhost.`, and its check for a secure context does not.
 */
export const INSECURE_HOST = engineName === 'webkit' ? 'localhost.' : 'shop.test';

/** Firefox's work on its own window, history and session, which would cost more than the tests themselves. */
const LEAN_FIREFOX = {
  'browser.chrome.site_icons': false,
  'browser.pagethumbnails.capturing_disabled': true,
  'browser.sessionhistory.max_entries': 3,
  'browser.sessionstore.interval': 3_600_000,
  'browser.translations.enable': false,
  'dom.ipc.processPrelaunch.enabled': false,
  'layout.frame_rate': 4,
  'places.history.enabled': false,
  'reader.parse-on-load.enabled': false,
  'ui.prefersReducedMotion': 1,
};

/** How to start each engine's WebDriver server, and what to ask of it. */
const ENGINES = {
  chromium: ({ profile, lean }) => ({
    command: (port) => [onPath('chromedriver'), `--port=${port}`],
    capabilities: {
      'goog:chromeOptions': {
        binary: lean
          ? onPath('chromium-headless-shell', 'chrome-headless-shell')
          : onPath('chromium', 'chromium-browser', 'google-chrome'),
        args: [
          '--headless',
          '--disable-background-networking',
          '--disable-component-update',
          '--disable-dev-shm-usage',
          '--disable-gpu',
          `--host-resolver-rules=MAP ${INSECURE_HOST} 127.0.0.1`,
          '--js-flags=--expose-gc',
          // The headless shell has no back/forward cache unless asked.
          ...(lean ? ['--enable-bfcache'] : []),
          ...(profile ? [`--user-data-dir=${profile}`] : []),
          ...(asRoot ? ['--no-sandbox'] : []),
        ],
        // A connection opened ahead of need counts as reused, so a request that is reset on it would be resent.
        prefs: { 'net.network_prediction_options': 2 },
      },
    },
  }),
  firefox: ({ profile, lean }) => ({
    command: (port) => [onPath('geckodriver'), `--port=${port}`, '--websocket-port=0'],
    capabilities: {
      'moz:firefoxOptions': {
        binary: onPath('firefox', 'firefox-esr'),
        args: [
          '-headless',
          ...(lean ? ['--width=800', '--height=600'] : []),
          ...(profile ? ['-profile', profile] : []),
        ],
        prefs: { 'network.dns.localDomains': INSECURE_HOST, ...(lean && LEAN_FIREFOX) },
      },
    },
  }),
  webkit: () => ({
    command: (port) => [onPath('xvfb-run'), '-a', onPath('WebKitWebDriver'), `--port=${port}`],
    // With no options the driver starts the MiniBrowser that was built with it, which is not on PATH.
    capabilities: {},
  }),
};

/**
 * `profile` is a folder that outlasts the browser. WebKit's driver takes none.
 * `lean` is the same engine with less of a browser around it, for about half the processor time.
 */
export function findEngine(settings) {
  if (!Object.hasOwn(ENGINES, engineName)) {
    throw new Error(`BROWSER is "${engineName}". It accepts: ${Object.keys(ENGINES).join(', ')}`);
  }
  return ENGINES[engineName](settings);
}

function onPath(...names) {
  const path = names.map(findOnPath).find(Boolean);
  if (!path) throw new Error(`The browser tests need ${names.join(' or ')} on PATH`);
  return path;
}
