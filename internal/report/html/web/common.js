// The scripts of this folder are joined into one module. Text reaches the page only as text nodes.

const byId = (id) => document.getElementById(id);

const report = { caveats: [], notices: [], totals: [], byProblem: [], problems: [], rows: [], verdicts: [], ...JSON.parse(byId("data").textContent) };

const meanings = new Map(Object.entries({
  AC: "Accepted", PE: "Presentation error", WA: "Wrong answer", TLE: "Time limit exceeded", MLE: "Memory limit exceeded",
  OLE: "Output limit exceeded", RTE: "Run-time error", CE: "Compile error", SKIPPED: "Not run after a failure",
  INVALID: "Invalid case", UNGRADED: "Nothing to grade", JE: "Judging error", PENDING: "Not judged yet",
}));
const meaningOf = (verdict) => meanings.get(verdict) ?? verdict;
const toneOf = (verdict) => "tone-" + (meanings.has(verdict) ? verdict : "other");

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children.filter((child) => child || child === 0));
  return node;
}

function badge(verdict) {
  const node = element("span", "badge " + toneOf(verdict), verdict);
  node.title = meaningOf(verdict);
  return node;
}

function meter(share, tone = "") {
  const node = element("span", "meter " + tone);
  node.style.setProperty("--share", Math.min(share, 1) || 0);
  return node;
}

const numbers = new Intl.NumberFormat("en");
const number = (value) => numbers.format(value);
const plural = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const joinFilled = (separator, ...parts) => parts.filter(Boolean).join(separator);
const duration = (millis) => millis === 0 ? "<1 ms" : millis < 1000 ? `${millis} ms` : `${millis / 1000} s`;
const mebibytes = (kib) => `${Math.round(kib / 102.4) / 10} MiB`;

// percent never rounds to none or all.
function percent(part, whole) {
  if (part === 0 || part === whole) return part === 0 ? "0%" : "100%";
  const share = 100 * part / whole;
  if (share < 1) return "<1%";
  return share > 99 ? `${Math.floor(10 * share) / 10}%` : `${Math.floor(share)}%`;
}

function button(className, action, ...children) {
  const node = element("button", className, ...children);
  node.addEventListener("click", action);
  return node;
}

// table takes a list of cells for each row. A cell is text or a node.
function table(titles, rows) {
  const line = (tag, cells) => element("tr", "", ...cells.map((cell) => element(tag, "", cell)));
  const body = element("tbody");
  for (const cells of rows) body.append(line("td", cells));
  return element("table", "", element("thead", "", line("th", titles)), body);
}

const problemOf = (row) => report.problems[row.problem ?? 0];

// verdictAt is undefined where the row has no such test.
function verdictAt(row, test) {
  if (test < row.cells.length) return report.verdicts[row.cells.charCodeAt(test) - "a".charCodeAt(0)];
  return row.verdict === "PENDING" && test < problemOf(row).tests.length ? "PENDING" : undefined;
}

const isBroken = (row) => row.promise?.standing === "broken";
const remarksOf = (row) => (row.remarks ?? []).map((index) => report.texts[index]);

// failedCases words how much of a dataset failed, as "1 wrong". It is empty where that would say nothing.
function failedCases(row, test) {
  const verdict = verdictAt(row, test);
  const cases = problemOf(row).cases?.[test];
  const passed = row.casesPassed?.[test];
  if (!(cases > 1) || passed === undefined || ["AC", "CE", "SKIPPED", "PENDING", "JE"].includes(verdict)) return "";
  const isWrong = verdict === "WA" || verdict === "PE";
  if (passed === 0) return isWrong ? "all wrong" : "";
  return `${number(cases - passed)} ${isWrong ? "wrong" : "failed"}`;
}

// firstFailure is the test that gave the row its verdict, or -1.
const firstFailure = (row) => row.verdict === "AC" ? -1 : problemOf(row).tests.findIndex((_, test) => verdictAt(row, test) === row.verdict);

