// The panel about the chosen submission and test.

const textLeftOut = -1;

function notesOf(row) {
  const text = (index) => index > 0 ? report.texts[index] : undefined;
  return (row.notes ?? []).map(([test, first, cases, verdict, message, input, expected, got]) => ({
    test, first, cases, verdict: report.verdicts[verdict], cut: got === textLeftOut,
    message: text(message), input: text(input), expected: text(expected), got: text(got),
  }));
}

const linesOf = (text) => text.replace(/\n$/, "").split("\n");

// excerpt marks the first line that differs from the other text's.
function excerpt(label, text, other) {
  if (text === undefined) return undefined;
  const lines = linesOf(text);
  const others = other === undefined ? lines : linesOf(other);
  const differs = lines.findIndex((line, i) => line.trimEnd() !== others[i]?.trimEnd());
  const body = text === ""
    ? element("pre", "muted", "(nothing)")
    : element("pre", "", ...lines.map((line, i) => element(i === differs ? "mark" : "span", "line", line + "\n")));
  return element("div", "excerpt", element("h4", "", label), body);
}

function noteBlock(note, numbered) {
  const place = note.cases === 1 ? `Case ${note.first}` : `Cases ${note.first}–${note.first + note.cases - 1}`;
  const message = note.message?.trimEnd();
  return element("div", "note",
    numbered && element("h3", "", place, badge(note.verdict)),
    message && element(message.includes("\n") || note.verdict === "CE" ? "pre" : "p", "message", message),
    excerpt("Input", note.input),
    (note.expected ?? note.got) !== undefined &&
      element("div", "pair", excerpt("Expected", note.expected, note.got), excerpt("Got", note.got, note.expected)));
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
    cases > 1 && element("p", "muted", `${number(row.casesPassed[test])} of ${plural(cases, "case")} passed`),
    usageBlock("", row, row.millis?.[test], row.kib?.[test]),
    ...notes.map((note) => noteBlock(note, cases > 1)),
    !explained && element("p", "left-out", "The page leaves out some details here. This command prints them:"),
  ];
}

// showDetail shows one test or, given none, the submission with its first failure.
function showDetail(row, test) {
  const panel = byId("detail");
  if (!row) return panel.replaceChildren(element("p", "muted", "Choose a cell to see its input and output."));
  const problem = problemOf(row);
  const whole = test === undefined || !verdictAt(row, test);
  const facts = [row.points && row.points + " points", row.id && "id " + row.id, report.summary.problems > 1 && problem.name, report.texts[row.toolchain ?? 0] || row.language];
  panel.replaceChildren(...[
    element("h2", "", row.name),
    element("p", "muted", [`${number(row.passed)} of ${number(problem.total)} passed`, ...facts].filter(Boolean).join(" · ")),
    row.promise && element("p", "", `Promises ${row.promise.label}: ${row.promise.broken ? "broken, " + row.promise.broken : "kept"}`),
    ...(row.remarks ?? []).map((index) => element("p", "message", report.texts[index])),
    whole && row.worst && usageBlock("worst ", row, row.worst[0], row.worst[2]),
    ...testBlocks(row, whole ? firstFailure(row) : test),
    element("code", "command", `${report.replay} --submission ${row.word ?? row.name}`),
  ].filter(Boolean));
  panel.scrollTop = 0;
}

