// Printing. The grid holds only what is in view, so paper gets plain tables of all that the filters keep.

// What an upright A4 or Letter page has left for tests, in pixels: beside the name, and beside all the other columns.
const roomBesideName = 480;
const roomBesideSummary = 160;

// headingWidth has room for the lines of a test's turned name.
function headingWidth(name) {
  const lettersPerLine = 30, lineHeight = 13;
  return lineHeight * Math.max(Math.ceil(name.length / lettersPerLine), 2);
}

function testsFitting(problem, room) {
  const countsWidth = problem.cases ? 100 : 0;
  return Math.max(Math.floor(room / Math.max(countsWidth, ...problem.tests.map(headingWidth))), 1);
}

function printedScope() {
  const filters = filtersInUse().map(([id, value]) => `${filterNames[id]} “${value}”`);
  const sorted = grid.columns.find(({ id }) => id === grid.order.id);
  return joinFilled(" ",
    byId("count").textContent + ".",
    filters.length > 0 && `Filtered by ${filters.join(", ")}; the figures above are not.`,
    sorted && `Sorted by ${sorted.title}, ${grid.order.descending ? "descending" : "ascending"}.`);
}

function printedHeading({ title, test }) {
  if (test === undefined) return title;
  const node = element("span", "upright", title);
  // Left to itself, a turned heading makes its column as wide as the text is long.
  node.style.width = headingWidth(title) + "px";
  return node;
}

function printedTable(rows, columns) {
  const cell = (row, column) => column.test === undefined ? element("span", column.id, ...column.content(row)) : testCell(row, column.test);
  return table(columns.map(printedHeading), rows.map((row) => columns.map((column) => cell(row, column))));
}

// testBlocksOf cuts a problem's tests into tables that each fit a page's width, and repeat the names.
function testBlocksOf(problem, rows) {
  const tests = testColumns(rows);
  const size = testsFitting(problem, roomBesideName);
  const blocks = [];
  for (let first = 0; first < tests.length; first += size) {
    const block = tests.slice(first, first + size);
    blocks.push(
      element("h2", "", `${problem.name}: tests ${first + 1}–${first + block.length} of ${tests.length}`),
      printedTable(rows, [grid.fixed[0], ...block]));
  }
  return blocks;
}

function printedGrid() {
  const groups = [...Map.groupBy(grid.rows, problemOf)];
  const fitsOneTable = groups.length === 1 && groups.every(([problem]) => problem.tests.length <= testsFitting(problem, roomBesideSummary));
  if (fitsOneTable) return [printedTable(grid.rows, grid.columns)];
  return [printedTable(grid.rows, grid.fixed), ...groups.flatMap(([problem, rows]) => testBlocksOf(problem, rows))];
}

function printedNotes() {
  const notes = grid.rows.flatMap((row) => {
    const name = report.problems.length > 1 ? `${row.name} (${problemOf(row).name})` : row.name;
    const broken = isBroken(row) ? [`Broken promise of ${row.promise.label}: ${row.promise.why}`] : [];
    return [...broken, ...remarksOf(row)].map((note) => [name, note]);
  });
  return notes.length === 0 ? [] : [element("h2", "", "Notes"), table(["Submission", "Note"], notes)];
}

function prepareForPrint() {
  addEventListener("beforeprint", () => {
    byId("paper").replaceChildren(element("h2", "", printedScope()), ...printedGrid(), ...printedNotes());
  });
  addEventListener("afterprint", () => byId("paper").replaceChildren());
}

