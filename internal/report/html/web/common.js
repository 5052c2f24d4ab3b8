// The scripts of this folder are joined into one module. Text reaches the page only as text nodes.

const byId = (id) => document.getElementById(id);

const report = { notices: [], problems: [], rows: [], verdicts: [], ...JSON.parse(byId("data").textContent) };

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
const duration = (millis) => millis === 0 ? "<1 ms" : millis < 1000 ? `${millis} ms` : `${millis / 1000} s`;
const mebibytes = (kib) => `${Math.round(kib / 102.4) / 10} MiB`;

// searchable lets "jose" find "José".
const searchable = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

const problemOf = (row) => report.problems[row.problem ?? 0];

// verdictAt is undefined where the row has no such test.
function verdictAt(row, test) {
  if (test < row.cells.length) return report.verdicts[row.cells.charCodeAt(test) - "a".charCodeAt(0)];
  return row.verdict === "PENDING" && test < problemOf(row).tests.length ? "PENDING" : undefined;
}

// firstFailure is the test that gave the row its verdict, or -1.
const firstFailure = (row) => row.verdict === "AC" ? -1 : problemOf(row).tests.findIndex((_, test) => verdictAt(row, test) === row.verdict);

