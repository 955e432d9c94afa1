// The page's line to the demo's own server, which no switch breaks.

/** The fault in force, and for each side its server's origin, count of requests, charges and notes. */
export async function readServers() {
  return (await fetch('/demo/state')).json();
}

/** Makes the switches break both servers. The form gets a `switched` event once they have. */
export function connectSwitches(current) {
  const form = document.forms.switches;
  function explain() {
    document.getElementById('explanation').textContent = form.querySelector(':checked').dataset.explanation;
  }

  form.elements.fault.value = current;
  explain();
  form.addEventListener('change', async ({ target }) => {
    await fetch(`/demo/fault/${target.value}`, { method: 'PUT' });
    explain();
    form.dispatchEvent(new Event('switched'));
  });
}
