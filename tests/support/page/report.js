/** Runs a function's source and tells how it went in JSON text, because drivers differ in how they carry values and errors. */
export async function report(source, args) {
  try {
    const action = new Function(`return (${source})`)();
    return JSON.stringify({ value: await action(...JSON.parse(args)) });
  } catch (error) {
    return JSON.stringify({ thrown: `${error}\n${error?.stack ?? ''}` });
  }
}

export function readReport(text) {
  const { value, thrown } = JSON.parse(text);
  if (thrown) throw new Error(`In the browser: ${thrown}`);
  return value;
}
