// The columns of the grid, on the screen and on paper.

const verdictOrder = [...meanings.keys()];
const marks = new Map([["AC", "✓"], ["SKIPPED", "–"], ["PENDING", "…"]]);

const standings = ["broken", "not checked", "not judged", "kept"];

function promiseCell(row) {
  return [isBroken(row) ? element("strong", "badge broken", "✗ BROKEN") : element("span", "muted", row.promise.standing)];
}

// hasCount is false where "0/5" would pass for a result.
const hasCount = (row) => row.passed > 0 || !["PENDING", "UNGRADED", "JE"].includes(row.verdict);
const passedCell = (row) => [`${hasCount(row) ? row.passed : "-"}/${problemOf(row).total}`];

// A column's key is what it sorts by. Rows without one come last.
function summaryColumns() {
  const any = (field) => report.rows.some((row) => row[field]);
  const text = (id, title, key) => ({ id, title, key, content: (row) => [key(row)], hint: key });
  return [
    text("name", "Submission", (row) => row.name),
    report.problems.length > 1 && text("problem", "Problem", (row) => problemOf(row).name),
    any("language") && text("language", "Language", (row) => row.language),
    any("promise") && { id: "promise", title: "Promise", key: (row) => standings.indexOf(row.promise.standing), content: promiseCell },
    { id: "verdict", title: "Verdict", key: (row) => verdictOrder.indexOf(row.verdict), content: (row) => [badge(row.verdict)] },
    { id: "passed", title: "Passed", key: (row) => hasCount(row) ? row.passed / problemOf(row).total : undefined, content: passedCell },
    any("points") && { id: "points", title: "Points", key: (row) => row.score, content: (row) => [row.points] },
    any("remarks") && {
      id: "notes", title: "Notes", descending: true, key: (row) => row.remarks?.length,
      content: (row) => [row.remarks?.length], hint: (row) => remarksOf(row).join("\n"),
    },
    any("worst") && {
      id: "time", title: "Time", descending: true, key: (row) => row.worst?.[0],
      content: (row) => row.worst ? [duration(row.worst[0]), meter(row.worst[0] / row.worst[1])] : [],
    },
    any("worst") && {
      id: "memory", title: "Memory", descending: true, key: (row) => row.worst?.[2],
      content: (row) => row.worst ? [mebibytes(row.worst[2]), meter(row.worst[2] / row.worst[3])] : [],
    },
  ].filter(Boolean);
}

// Tests have names while the rows share a problem, and otherwise numbers.
function testColumns(rows) {
  const problems = [...new Set(rows.map(problemOf))];
  const count = problems.reduce((most, problem) => Math.max(most, problem.tests.length), 0);
  return Array.from({ length: count }, (_, test) => ({
    id: "test-" + test, test, descending: true, title: problems.length === 1 ? problems[0].tests[test] : String(test + 1),
    key(row) {
      const verdict = verdictAt(row, test);
      if (verdict === undefined) return undefined;
      return verdict === "AC" ? 0 : marks.has(verdict) ? 1 : verdict === "CE" ? 2 : 4 + verdictOrder.length - verdictOrder.indexOf(verdict);
    },
  }));
}

function testCell(row, test) {
  const verdict = verdictAt(row, test);
  if (!verdict) return element("div", "cell test");
  const cell = element("div", "cell test " + toneOf(verdict), marks.get(verdict) ?? verdict.slice(0, 3));
  const problem = problemOf(row);
  let label = `${problem.tests[test]}: ${meaningOf(verdict)}`;
  const failed = failedCases(row, test);
  if (failed) {
    cell.append(element("small", "", " " + failed));
    label += `, ${failed} of ${plural(problem.cases[test], "case")}`;
  }
  cell.title = cell.ariaLabel = label;
  return cell;
}

