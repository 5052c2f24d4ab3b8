// The heading and the charts, which are about the whole batch whatever the filters say.

function bar(label, share, tone, value, action) {
  const node = element("button", "bar", label, meter(share, tone), element("span", "value", value));
  node.addEventListener("click", action);
  return node;
}

function drawHeading() {
  const { submissions, problems, verdicts = [], promises, broken } = report.summary;
  const [only] = report.problems;
  const about = problems === 1 && only ? [only.name, plural(only.total, only.cases ? "case" : "test"), only.limits] : [plural(problems, "problem")];
  byId("about").textContent = about.filter(Boolean).join(" · ");

  const accepted = verdicts.find(({ verdict }) => verdict === "AC")?.count ?? 0;
  const figure = (label, value) => element("div", "", element("dt", "muted", label), element("dd", "", value));
  byId("figures").append(figure("Submissions", number(submissions)), figure("Accepted", number(accepted)));
  if (promises) byId("figures").append(figure("Broken promises", number(broken)));
  else if (submissions) byId("figures").append(figure("Pass rate", Math.floor(100 * accepted / submissions) + "%"));

  byId("notices").append(...report.notices.map((notice) => element("li", "", notice)));
  byId("notices").hidden = report.notices.length === 0;
}

function drawVerdicts(choose) {
  const { submissions, verdicts = [] } = report.summary;
  byId("verdicts").append(...verdicts.map(({ verdict, count }) => {
    const label = element("span", "label", badge(verdict), meaningOf(verdict));
    return bar(label, count / submissions, toneOf(verdict), number(count), () => choose(verdict));
  }));
}

function drawHardest(choose) {
  const { problems, hardest = [] } = report.summary;
  byId("hardest").append(...hardest.map(({ problem, test, failed, tried }) => {
    const label = element("span", "label", problems > 1 ? `${problem}: ${test}` : test);
    label.title = label.textContent;
    return bar(label, failed / tried, "tone-WA", `${number(failed)} of ${number(tried)}`, () => choose(problem, test));
  }));
  if (hardest.length === 0) byId("hardest").append(element("p", "muted", "No test that was tried failed."));
}

function drawTotals() {
  byId("totals-card").hidden = !report.totals;
  for (const cells of report.totals ?? []) byId("totals").append(element("tr", "", ...cells.map((cell) => element("td", "", cell))));
}

function drawTimes() {
  const { times, timeSteps } = report.summary;
  byId("times-card").hidden = !times;
  times?.forEach((count, step) => {
    const over = step === timeSteps.length;
    const column = element("div", over ? "tone-TLE over" : "",
      element("span", "value", number(count)), element("span", "column"), element("span", "step muted", over ? "TLE" : "≤" + timeSteps[step]));
    column.role = "listitem";
    column.ariaLabel = `${over ? "Over" : `Up to ${timeSteps[step]}% of`} the limit: ${plural(count, "submission")}`;
    column.style.setProperty("--share", count / Math.max(...times));
    byId("times").append(column);
  });
}

