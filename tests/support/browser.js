import { findEngine } from './engines.js';
import { readReport, report } from './page/report.js';
import { until } from './page/until.js';
import { startSession } from './webdriver.js';

/**
 * Starts the browser named by `BROWSER`: chromium (default), firefox or webkit. For `settings`, see `findEngine`.
 *
 * A session runs one command at a time. For tabs to work at once, start the work in each without awaiting it,
 * keep its promise in a global, and collect it with a second `run`.
 */
export async function launchBrowser({ scriptTimeout = 120_000, ...settings } = {}) {
  const { send, version, end, kill } = await startSession(findEngine(settings), scriptTimeout);
  // The first tab stays blank: closing the last one would end the session.
  const blank = await send('GET', '/window');
  let current = blank;
  let queue = Promise.resolve();

  function sendTo(handle, method, path, body) {
    const result = queue.then(async () => {
      if (current !== handle) await send('POST', '/window', { handle });
      current = handle;
      return send(method, path, body);
    });
    queue = result.catch(() => {});
    return result;
  }

  return {
    version,
    close: end,
    /** Ends its processes with no warning, as a crash would. */
    kill,
    async openTab(url) {
      const { handle } = await sendTo(blank, 'POST', '/window/new', { type: 'tab' });
      const tab = createTab((...command) => sendTo(handle, ...command));
      await tab.goto(url);
      return tab;
    },
  };
}

function createTab(send) {
  async function navigate(path, body = {}) {
    await send('POST', path, body);
    // WebKitGTK's driver may return before the page's modules have run.
    const script = "return document.readyState === 'complete'";
    await until(() => send('POST', '/execute/sync', { script, args: [] }));
  }

  return {
    goto: (url) => navigate('/url', { url }),
    reload: () => navigate('/refresh'),
    back: () => navigate('/back'),
    close: () => send('DELETE', '/window'),
    /** A DevTools protocol command, for what WebDriver cannot do. Chromium only. */
    devtools: (cmd, params = {}) => send('POST', '/goog/cdp/execute', { cmd, params }),
    async click(selector) {
      const element = await send('POST', '/element', { using: 'css selector', value: selector });
      await send('POST', `/element/${Object.values(element)[0]}/click`, {});
    },
    /** Presses and releases a key: a character, or one of WebDriver's codes. */
    press(value) {
      const actions = ['keyDown', 'keyUp'].map((type) => ({ type, value }));
      return send('POST', '/actions', { actions: [{ type: 'key', id: 'keyboard', actions }] });
    },
    /** Runs a function in the page. It sees none of the caller's variables; arguments and result travel as JSON. */
    async run(action, ...args) {
      // Chromium hides the unhandled rejections of a driver's code, so the page's own `report` is used if it has one.
      const script = `(globalThis.report ?? ${report})(arguments[0], arguments[1]).then(arguments[2])`;
      return readReport(await send('POST', '/execute/async', { script, args: [`${action}`, JSON.stringify(args)] }));
    },
  };
}
