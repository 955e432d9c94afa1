const READERS = {
  text: (response) => response.text(),
  json: (response) => response.json(),
  arrayBuffer: async (response) => `${new Uint8Array(await response.arrayBuffer())}`,
  async blob(response) {
    // Until `body` is looked at, WebKit keeps or drops the type's parameters by how the bytes happened to arrive.
    void response.body;
    const { type, size } = await response.blob();
    return { type, size };
  },
  formData: async (response) => [...(await response.formData())],
  stream: async ({ body }) => body && `${await new Response(body).bytes()}`,
};

const nameOf = (error) => ({ threw: error.name });

/** Everything that a caller can see of one call. */
export async function observe(send, args) {
  const call = send(...args);
  try {
    const response = await call;
    const seen = { response: describe(response), clone: describe(response.clone()) };
    for (const [name, read] of Object.entries(READERS)) seen[name] = await read(response.clone()).catch(nameOf);
    seen.ownText = await response.text();
    seen.bodyUsed = response.bodyUsed;
    seen.secondRead = await response.text().catch(nameOf);
    seen.requestUsed = args[0].bodyUsed;
    return seen;
  } catch (error) {
    // A ResilienceError has a name of its own, and holds what `fetch` threw as its cause.
    return { ...nameOf(error.cause ?? error), isTypeError: error instanceof TypeError, code: error.code };
  }
}

function describe(response) {
  const { status, statusText, ok, type, url, redirected, bodyUsed } = response;
  const headers = [...response.headers].filter(([name]) => name !== 'date');
  return { isResponse: response instanceof Response, status, statusText, ok, type, url, redirected, bodyUsed, headers };
}
