// The filters, and the start of the page.

const grid = new Grid();
const searchTexts = report.rows.map((row) => searchable(`${row.name}\n${row.id ?? ""}`));
const notAccepted = "not accepted";

// offer fills a filter, which is hidden if all rows are alike. A row may have no value.
function offer(id, values) {
  for (const value of values.filter(Boolean)) byId(id).append(new Option(value, value));
  byId(id).hidden = values.length < 2;
}

function applyFilters() {
  const name = searchable(byId("name").value.trim());
  const [verdict, language, problem] = ["verdict", "language", "problem"].map((id) => byId(id).value);
  const matching = report.rows.filter((row, i) => searchTexts[i].includes(name) &&
    (!verdict || (verdict === notAccepted ? row.verdict !== "AC" : row.verdict === verdict)) &&
    (!language || row.language === language) && (!problem || problemOf(row).name === problem));
  const all = plural(report.rows.length, "submission");
  byId("count").textContent = matching.length === report.rows.length ? all : `${number(matching.length)} of ${all}`;
  byId("empty").hidden = matching.length > 0;
  grid.show(matching);
}

function toggleVerdict(verdict) {
  byId("verdict").value = byId("verdict").value === verdict ? "" : verdict;
  applyFilters();
}

// showFailuresOf brings the submissions that failed a test to the top.
function showFailuresOf(problem, test) {
  byId("name").value = byId("verdict").value = byId("language").value = "";
  byId("problem").value = report.problems.some(({ name }) => name === problem) ? problem : "";
  applyFilters();
  const column = grid.columns.findIndex((each) => each.test !== undefined && each.title === test);
  if (column < 0) return;
  grid.sortBy(grid.columns[column], true);
  grid.choose(0, column);
  grid.node.focus();
}

drawHeading();
drawVerdicts(toggleVerdict);
drawHardest(showFailuresOf);
drawTimes();
drawTotals();

offer("verdict", [notAccepted, ...(report.summary.verdicts ?? []).map(({ verdict }) => verdict)]);
offer("language", [...new Set(report.rows.map((row) => row.language))].sort());
offer("problem", report.problems.map(({ name }) => name));
document.querySelector(".filters").addEventListener("input", applyFilters);
addEventListener("keydown", (event) => {
  if (event.key === "Escape" && byId("detail").contains(event.target)) grid.node.focus();
  if (event.key === "/" && event.target !== byId("name")) {
    event.preventDefault();
    byId("name").focus();
  }
});
applyFilters();

// Open on a wrong answer among the first rows, so that the panel shows what it is for.
const firstWrong = grid.rows.slice(0, 10).findIndex((row) => row.verdict === "WA");
if (firstWrong >= 0) grid.choose(firstWrong, 0);
