export function create() {
  const response = (url) => fetch(url);
  return { response, json: (url) => response(url).then(readJson) };
}

export function readJson(response) {
  if (!response.ok) throw new Error(`Status ${response.status}`);
  return response.json();
}
