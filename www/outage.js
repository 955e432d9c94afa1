/** Makes a checkbox take the fault server's stats down. Its position survives a reload. */
export function connectOutageSwitch(checkbox) {
  function apply() {
    sessionStorage.setItem('outage', checkbox.checked);
    const steps = checkbox.checked ? { status: 503 } : {};
    return fetch('/control/routes', { method: 'PUT', body: JSON.stringify({ route: '/api/stats', steps }) });
  }

  checkbox.checked = sessionStorage.getItem('outage') === 'true';
  checkbox.addEventListener('change', apply);
  return apply();
}
