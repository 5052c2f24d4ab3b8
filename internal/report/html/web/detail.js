// The panel about the chosen submission and test.

const textLeftOut = -1;

function placeFrom([expectedLine, expectedStart, expectedEnd, line, start, end, textOnly]) {
  if (line === undefined) return undefined;
  return { expected: { line: expectedLine, start: expectedStart, end: expectedEnd }, got: { line, start, end }, textOnly };
}

function notesOf(row) {
  const text = (index) => index > 0 ? report.texts[index] : undefined;
  return (row.notes ?? []).map(([test, first, cases, verdict, message, input, expected, got, ...place]) => ({
    test, first, cases, verdict: report.verdicts[verdict], cut: got === textLeftOut,
    message: text(message), input: text(input), expected: text(expected), got: text(got), place: placeFrom(place),
  }));
}

function noteBlock(note, problem, numbered) {
  const cases = note.cases === 1 ? `Case ${note.first}` : `Cases ${note.first}–${note.first + note.cases - 1}`;
  return element("div", "note",
    numbered && element("h3", "", cases, badge(note.verdict)),
    ...messageBlocks(note.message, note.verdict),
    ...comparison(note, problem.sought?.includes(note.test), !problem.cases),
    excerpt("Input", note.input));
}

function usageBlock(label, row, millis, kib) {
  if (!(millis >= 0)) return undefined;
  const [, timeLimit, , memoryLimit] = row.worst;
  const gauge = (name, value, limit, words) =>
    element("div", "", element("span", "muted", name), ` ${words(value)} of ${words(limit)}`, meter(value / limit));
  return element("div", "usage", gauge(label + "time", millis, timeLimit, duration), gauge(label + "memory", kib, memoryLimit, mebibytes));
}

function testBlocks(row, test) {
  const problem = problemOf(row);
  const verdict = verdictAt(row, test) ?? row.verdict;
  const cases = row.casesPassed?.[test] === undefined || verdict === "CE" ? 0 : problem.cases[test];
  const notes = notesOf(row).filter((note) => note.test === test || note.verdict === "CE");
  const listed = notes.reduce((sum, note) => sum + note.cases, 0);
  const explained = ["AC", "SKIPPED", "PENDING"].includes(verdict) ||
    notes.length > 0 && !notes.some((note) => note.cut) && listed >= (cases && cases - row.casesPassed[test]);
  return [
    element("h3", "test", badge(verdict), meaningOf(verdict) + (test < 0 || verdict === "CE" ? "" : " on " + problem.tests[test])),
    cases > 1 && element("p", "muted", joinFilled(", ", `${number(row.casesPassed[test])} of ${plural(cases, "case")} passed`, failedCases(row, test))),
    usageBlock("", row, row.millis?.[test], row.kib?.[test]),
    ...notes.map((note) => noteBlock(note, problem, cases > 1)),
    !explained && element("p", "left-out", "The page leaves out some details here. The command at the end prints them."),
  ];
}

function promiseBlock(row) {
  if (!row.promise) return undefined;
  const { label, standing, why } = row.promise;
  return element("p", isBroken(row) ? "promised broken" : "promised", joinFilled(", ", `Promises ${label}: ${standing}`, why));
}

function totalBlock(row) {
  const total = report.totals.find(([name]) => name === row.name);
  if (!total) return undefined;
  const [, points, score, note] = total;
  return element("p", "total", joinFilled(" · ", `Total over the exercises: ${points}`, score, note));
}

function subtaskBlocks(row) {
  if (!row.subtasks) return [];
  const cells = row.subtasks.map((indexes) => indexes.map((index) => report.texts[index]));
  return [element("div", "subtasks", table(["Group", "Verdict", "Points"], cells.map(([name, verdict, points]) => [name, badge(verdict), points])))];
}

function remarkBlocks(row) {
  if (!row.remarks) return [];
  return [element("h3", "part", "Notes"), element("ul", "remarks", ...remarksOf(row).map((remark) => element("li", "", remark)))];
}

// widenButton gives long lines of code and output more room.
function widenButton() {
  const results = byId("detail").parentNode;
  const label = () => results.classList.contains("wide") ? "Narrow" : "Widen";
  const node = button("widen", () => {
    results.classList.toggle("wide");
    node.textContent = label();
    revealMarks(byId("detail"));
  }, label());
  return node;
}

// showDetail shows one test or, given none, the submission with its first failure.
function showDetail(row, test) {
  const panel = byId("detail");
  if (!row) return panel.replaceChildren(element("p", "muted", "Choose a cell to see its input and output."));
  const problem = problemOf(row);
  const whole = test === undefined || !verdictAt(row, test);
  const facts = [
    hasCount(row) && `${number(row.passed)} of ${number(problem.total)} passed`, row.points && row.points + " points",
    row.id && "id " + row.id, report.summary.problems > 1 && problem.name, report.texts[row.toolchain ?? 0] || row.language,
  ];
  panel.replaceChildren(...[
    element("div", "title", element("h2", "", row.name), row.files && button("", scrollToSource, "Source"), widenButton()),
    element("p", "muted", joinFilled(" · ", ...facts)),
    totalBlock(row),
    promiseBlock(row),
    ...subtaskBlocks(row),
    whole && row.worst && usageBlock("worst ", row, row.worst[0], row.worst[2]),
    ...testBlocks(row, whole ? firstFailure(row) : test),
    ...remarkBlocks(row),
    ...sourceBlocks(row),
    element("code", "command", `${report.replay} --submission ${row.word ?? row.name}`),
  ].filter(Boolean));
  panel.scrollTop = 0;
  revealMarks(panel);
}

