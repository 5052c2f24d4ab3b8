// The filters above the grid.

const grid = new Grid();
const filterNames = { name: "name or id", verdict: "verdict", promise: "promise", language: "language", problem: "problem" };
const filterIds = Object.keys(filterNames);
const searchTexts = report.rows.map((row) => searchable(`${row.name}\n${row.id ?? ""}`));
const notAccepted = "not accepted";

// offer fills a filter, which is hidden if all rows are alike. A row may have no value.
function offer(id, values) {
  for (const value of values.filter(Boolean)) byId(id).append(new Option(value, value));
  byId(id).hidden = values.length < 2;
}

function offerFilters() {
  offer("verdict", [notAccepted, ...(report.summary.verdicts ?? []).map(({ verdict }) => verdict)]);
  offer("promise", report.summary.promises ? standings : []);
  offer("language", [...new Set(report.rows.map((row) => row.language))].sort());
  offer("problem", report.problems.map(({ name }) => name));
}

// filtersInUse lists the id and value of each.
const filtersInUse = () => filterIds.map((id) => [id, byId(id).value]).filter(([, value]) => value.trim());

function hasVerdict(row, verdict) {
  return verdict === notAccepted ? row.verdict !== "AC" : row.verdict === verdict;
}

function applyFilters() {
  const { name = "", verdict, promise, language, problem } = Object.fromEntries(filtersInUse());
  const isFound = searchFor(name);
  const matching = report.rows.filter((row, i) => isFound(searchTexts[i]) &&
    (!verdict || hasVerdict(row, verdict)) && (!promise || row.promise.standing === promise) &&
    (!language || row.language === language) && (!problem || problemOf(row).name === problem));
  const all = plural(report.rows.length, "submission");
  byId("count").textContent = matching.length === report.rows.length ? all : `${number(matching.length)} of ${all}`;
  byId("empty").hidden = matching.length > 0;
  grid.show(matching);
  filterTotals(matching);
}

// setFilters clears the filters that are not given, or whose value is not on offer.
function setFilters(values) {
  for (const id of filterIds) {
    byId(id).value = values[id] ?? "";
    if (byId(id).selectedIndex < 0) byId(id).value = "";
  }
  applyFilters();
}

function toggleFilter(id, value) {
  setFilters({ ...Object.fromEntries(filtersInUse()), [id]: byId(id).value === value ? "" : value });
}

// showFailuresOf brings the submissions that failed a test to the top.
function showFailuresOf(problem, test) {
  setFilters({ problem });
  const column = grid.columns.findIndex((each) => each.test !== undefined && each.title === test);
  if (column < 0) return;
  grid.sortBy(grid.columns[column], true);
  grid.choose(0, column);
  grid.node.focus();
}

function showSubmission(row) {
  if (!grid.rows.includes(row)) setFilters({});
  grid.chooseRow(row);
  byId("detail").scrollIntoView({ block: "nearest" });
}

