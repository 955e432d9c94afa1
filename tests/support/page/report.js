/** Runs a function's source and tells how it went in JSON text, because drivers differ in how they carry values and errors. */
export async function report(source, args) {
  try {
    const action = new Function(`return (${source})`)();
    return JSON.stringify({ value: await action(...JSON.parse(args)) });
  } catch (error) {
    const causes = [error, error?.cause].filter((cause, depth) => depth === 0 || cause instanceof Error);
    return JSON.stringify({ thrown: causes.map((cause) => `${cause}\n${cause?.stack ?? ''}`).join('\nCaused by ') });
  }
}

export function readReport(text) {
  const { value, thrown } = JSON.parse(text);
  if (thrown) throw new Error(`In the browser: ${thrown}`);
  return value;
}
