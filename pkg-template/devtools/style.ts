/** A constructed sheet is allowed under any `style-src`, unlike a `<style>` element. */
export function createStyleSheet(): CSSStyleSheet {
  const sheet: CSSStyleSheet = new CSSStyleSheet();
  sheet.replaceSync(RULES);
  return sheet;
}

const RULES: string = `
:host { display: block; color-scheme: light dark; container-type: inline-size; }
:host([hidden]) { display: none; }
* { box-sizing: border-box; margin: 0; padding: 0; }
:focus-visible { outline: 2px solid light-dark(#2f5bea, #8fa9ff); outline-offset: -1px; }

.panel {
  --line: light-dark(#e1e5ec, #2a303c);
  --muted: light-dark(#5b6576, #9aa4b5);
  --well: light-dark(#f4f6f9, #1e232d);
  overflow: hidden;
  border: 1px solid var(--line);
  border-radius: 12px;
  background: light-dark(#fff, #161a22);
  color: light-dark(#171c26, #e8ebf1);
  font: 13px/1.4 -apple-system, "Segoe UI", Roboto, Arial, sans-serif;
  font-variant-numeric: tabular-nums;
  text-align: start;
}
.good { --ink: light-dark(#11703f, #62d796); --mark: #2fae6b; }
.warn { --ink: light-dark(#855400, #f2c05c); --mark: #e5a21a; }
.bad { --ink: light-dark(#b3261e, #ff948c); --mark: #e5534b; }
.idle { --ink: var(--muted); --mark: #8f99aa; }

ul { list-style: none; }
h2 { font-size: 15px; }
h3 { font-size: 13px; }
code { font: 12px/1.5 ui-monospace, Menlo, Consolas, "Liberation Mono", monospace; }
small, dt, .legend, .remark { color: var(--muted); font-size: 12px; }
header { display: flex; align-items: center; justify-content: space-between; gap: 6px 20px; }
label { display: flex; align-items: center; gap: 6px; cursor: pointer; }
button {
  min-height: 26px;
  padding: 0 10px;
  border: 1px solid light-dark(#c9d0db, #3d4555);
  border-radius: 6px;
  background: none;
  color: inherit;
  font: inherit;
  cursor: pointer;
}
button:hover { background: var(--well); }
.pill {
  padding: 1px 8px;
  border-radius: 10px;
  background: color-mix(in srgb, var(--mark) 15%, transparent);
  color: var(--ink);
  font-size: 12px;
  font-weight: 600;
  white-space: nowrap;
}
.remark { padding: 8px 16px 12px; }
.remark:empty { display: none; }

.panel > header { flex-wrap: wrap; padding: 12px 16px; }
.legend { display: flex; flex-wrap: wrap; gap: 0 12px; margin-inline-start: auto; }
.legend span::before {
  content: "";
  display: inline-block;
  width: 8px;
  height: 8px;
  margin-inline-end: 5px;
  border-radius: 2px;
  background: var(--mark);
}

.dependency {
  display: grid;
  grid-template: "name breaker timeline figures controls" / minmax(0, 1fr) 120px minmax(0, 2fr) 290px auto;
  align-items: center;
  gap: 8px 16px;
  min-height: 54px;
  padding: 8px 16px;
  border-top: 1px solid var(--line);
}
.name { grid-area: name; display: grid; overflow-wrap: anywhere; }
.name code { font-weight: 600; }
.breaker { grid-area: breaker; display: grid; justify-items: start; }
.timeline { grid-area: timeline; width: 100%; height: 28px; border-radius: 5px; background: var(--well); }
rect { fill: var(--mark); }
.guard { grid-area: figures; }
.origin dl, :not(.origin) > .guard { display: none; }
dl { grid-area: figures; display: grid; grid-template-columns: repeat(3, 5fr) repeat(2, 6fr); white-space: nowrap; }
.controls { grid-area: controls; display: flex; gap: 6px; }

.listings { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(300px, 100%), 1fr)); }
section { box-shadow: -1px -1px var(--line), 0 -1px var(--line); }
section header { height: 44px; padding: 0 16px; }
.scroller { height: 156px; overflow-y: auto; scrollbar-width: thin; }
.scroller li { display: flex; align-items: center; gap: 8px; height: 26px; padding: 0 16px; white-space: nowrap; }
.scroller code { flex: 1; overflow: hidden; text-overflow: ellipsis; }

@container (width < 900px) {
  .dependency {
    grid-template: "name breaker controls" "timeline timeline timeline" "figures figures figures" / minmax(0, 1fr) auto auto;
    gap: 6px 10px;
    padding-block: 12px;
  }
  .breaker { justify-items: end; max-width: 120px; text-align: end; }
  .legend { order: 1; width: 100%; }
  .scroller { height: auto; max-height: 156px; }
}
`;
