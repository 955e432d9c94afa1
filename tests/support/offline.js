/** Chromium only. */
export async function setOffline(tab, offline) {
  await tab.devtools('Network.enable');
  await tab.devtools('Network.emulateNetworkConditions', {
    offline,
    latency: 0,
    downloadThroughput: -1,
    uploadThroughput: -1,
  });
  await tab.run((offline) => until(() => navigator.onLine !== offline), offline);
}
