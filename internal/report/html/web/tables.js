// The tables of problems and of people.

// More exercises than this get no column each in the table of people.
const maxExerciseColumns = 12;

function drawProblems() {
  const any = (field) => report.byProblem.some((problem) => problem[field] > 0);
  const count = (field, title) => any(field) && { title, cell: (problem) => number(problem[field]) };
  const nameCell = ({ name }) => report.problems.length > 1 ? button("link", () => toggleFilter("problem", name), name) : name;
  const acceptedCell = ({ accepted, judged }) => judged === 0 ? "-"
    : element("span", "share", `${number(accepted)} of ${number(judged)}`, meter(accepted / judged, "tone-AC"));
  const meanCell = (problem) => problem.marked === 0 ? "-"
    : meanOf(problem) + (problem.marked < problem.judged ? `, over ${number(problem.marked)} with a mark` : "");
  const columns = [
    { title: "Problem", cell: nameCell },
    { title: "Accepted, of those judged", cell: acceptedCell },
    { title: meanTitle, cell: meanCell },
    count("unjudged", "Not judged"), count("missing", "Not handed in"), count("ungraded", "Nothing to grade"),
  ].filter(Boolean);
  // The heading sums up a single problem.
  byId("problems-card").hidden = report.byProblem.length === 0 || report.summary.problems === 1;
  byId("problems").append(table(columns.map(({ title }) => title), report.byProblem.map((problem) => columns.map(({ cell }) => cell(problem)))));
}

function drawTotals() {
  if (report.totals.length === 0) return;
  const exercises = report.problems.length <= maxExerciseColumns ? report.problems : [];
  const rowsOf = Map.groupBy(report.rows, (row) => row.name);
  const exerciseCell = (name, exercise) => {
    const row = rowsOf.get(name)?.find((each) => problemOf(each) === exercise);
    return row && button("link " + toneOf(row.verdict), () => showSubmission(row), row.points);
  };
  byId("totals").append(table(
    ["Person", ...exercises.map(({ name }) => name), "Total", "Score", "Note"],
    report.totals.map(([name, points, score, note]) =>
      [name, ...exercises.map((exercise) => exerciseCell(name, exercise)), element("strong", "", points), score, note])));
  byId("totals-card").hidden = false;
}

// filterTotals keeps the people who have a row among those that match. Their totals stay over all exercises.
function filterTotals(matching) {
  if (report.totals.length === 0) return;
  const names = new Set(matching.map((row) => row.name));
  const isFiltered = matching.length < report.rows.length;
  byId("totals").querySelectorAll("tbody tr").forEach((line, i) => {
    line.hidden = isFiltered && !names.has(report.totals[i][0]);
  });
}

