/** The left-hand side: `fetch`, with the usual check of the status. */
export function connectPlain(baseUrl) {
  async function json(path, { method, json } = {}) {
    const content = json && { body: JSON.stringify(json), headers: { 'content-type': 'application/json' } };
    const response = await fetch(baseUrl + path, { method, ...content });
    if (!response.ok) throw new Error(`HTTP ${response.status}`);
    return { data: await response.json(), source: 'network' };
  }

  return { json, send: json };
}
