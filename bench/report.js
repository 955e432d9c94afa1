/** A Markdown table whose first column is text and whose others are aligned as figures. */
export function table(header, rows) {
  const cells = [header, ...rows].map((row) => row.map(formatCell));
  const widths = header.map((_, column) => Math.max(3, ...cells.map((row) => row[column].length)));
  const rule = widths.map((width, column) => (column === 0 ? '-' : ':').padStart(width, '-'));
  const pad = (cell, column) => (column === 0 ? cell.padEnd(widths[0]) : cell.padStart(widths[column]));
  return [cells[0], rule, ...cells.slice(1)].map((row) => `| ${row.map(pad).join(' | ')} |`).join('\n');
}

/** A target is `{ text, value }` with `atMost` or `atLeast`. Its limit is NaN if the peer that sets it was left out. */
export function targetTable(targets) {
  const rows = targets.map(({ text, value, atMost, atLeast }) => {
    const limit = atMost ?? atLeast;
    if (Number.isNaN(limit)) return [text, value, limit, 'not compared'];
    const met = atMost === undefined ? value >= limit : value <= limit;
    return [text, value, `${atMost === undefined ? '≥' : '≤'} ${formatCell(limit)}`, met ? 'met' : '**missed**'];
  });
  return table(['Target', 'Measured', 'Limit', 'Result'], rows);
}

function formatCell(cell) {
  if (typeof cell === 'string') return cell;
  if (cell === Infinity) return 'never';
  if (!Number.isFinite(cell)) return '–';
  return String(Math.abs(cell) >= 100 ? Math.round(cell) : Number(cell.toPrecision(3)));
}
