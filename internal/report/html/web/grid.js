// The grid draws only the rows and tests in view, so its speed does not depend on their number.

const rowHeight = 30;
const spareRows = 3;
// Tests are drawn in blocks, so that not every sideways scroll draws the rows anew.
const testBlock = 8;
const headRow = -1;
const collator = new Intl.Collator("en", { numeric: true });

class Grid {
  node = byId("grid");
  head = byId("head");
  body = byId("rows");
  fixed = summaryColumns();
  columns = [];
  matching = [];
  rows = [];
  drawn = new Map();
  tests = { first: 0, end: 0, width: 0 };
  order = { id: undefined, descending: false };
  at = { row: 0, column: 0 };
  // chosen is what the panel shows. It stays while a heading has the cursor.
  chosen = {};

  constructor() {
    const longest = (items, size) => items.reduce((most, item) => Math.max(most, size(item)), 0);
    const style = this.node.style;
    style.setProperty("--row", rowHeight + "px");
    style.setProperty("--name-length", longest(report.rows, (row) => row.name.length));
    style.setProperty("--passed-length", longest(report.problems, (problem) => 2 * String(problem.total).length + 1));
    style.setProperty("--points-length", longest(report.rows, (row) => row.points?.length ?? 0));
    style.setProperty("--count-length", longest(report.problems, (problem) => longest(problem.cases ?? [], (cases) => number(cases).length)));
    this.node.classList.toggle("many-cases", report.problems.some((problem) => problem.cases));
    this.node.addEventListener("scroll", () => this.draw());
    this.node.addEventListener("click", (event) => this.click(event));
    this.node.addEventListener("keydown", (event) => this.press(event));
    new ResizeObserver(() => this.draw()).observe(this.node);
  }

  show(matching) {
    this.matching = matching;
    this.columns = [...this.fixed, ...testColumns(matching)];
    this.at = { row: 0, column: Math.min(this.at.column, this.columns.length - 1) };
    this.arrange();
  }

  sortBy(column, descending = this.order.id === column.id ? !this.order.descending : Boolean(column.descending)) {
    this.order = { id: column.id, descending };
    this.arrange();
  }

  arrange() {
    const column = this.columns.find(({ id }) => id === this.order.id);
    const sign = this.order.descending ? -1 : 1;
    const compare = ([a], [b]) => a === undefined || b === undefined
      ? (a === undefined) - (b === undefined)
      : sign * (typeof a === "string" ? collator.compare(a, b) : a - b);
    this.rows = column ? this.matching.map((row) => [column.key(row), row]).sort(compare).map(([, row]) => row) : this.matching;
    this.drawn.clear();
    this.body.replaceChildren();
    this.body.style.height = this.rows.length * rowHeight + "px";
    this.node.ariaRowCount = this.rows.length + 1;
    this.node.scrollTop = 0;
    this.head.replaceChildren(...this.columns.map((each, index) => this.heading(each, index)));
    this.node.ariaColCount = this.columns.length;
    this.choose(this.at.row, this.at.column);
  }

  heading(column, index) {
    const cell = element("div", "cell " + (column.test === undefined ? column.id : "test"), element("span", "", column.title));
    cell.role = "columnheader";
    cell.ariaColIndex = index + 1;
    cell.title = "Sort by " + column.title;
    if (column.id === this.order.id) cell.ariaSort = this.order.descending ? "descending" : "ascending";
    return cell;
  }

  line(index) {
    const row = this.rows[index];
    const { fixed, tests } = this;
    const columns = [...fixed, ...this.columns.slice(fixed.length + tests.first, fixed.length + tests.end)];
    const line = element("div", isBroken(row) ? "row broken" : "row", ...columns.map((column, place) => {
      const cell = column.test === undefined ? element("div", "cell " + column.id, ...column.content(row)) : testCell(row, column.test);
      cell.role = column.id === "name" ? "rowheader" : "gridcell";
      cell.ariaColIndex = 1 + place + (column.test === undefined ? 0 : tests.first);
      if (column.test === tests.first) cell.style.setProperty("--skipped", tests.first * tests.width + "px");
      if (column.hint) cell.title = column.hint(row) ?? "";
      return cell;
    }));
    line.role = "row";
    line.ariaRowIndex = index + 2;
    line.style.top = index * rowHeight + "px";
    return line;
  }

  testsInView() {
    const heading = this.head.children[this.fixed.length];
    if (!heading) return { first: 0, end: 0, width: 0 };
    const width = heading.offsetWidth;
    const blocksTo = (x) => Math.max(this.node.scrollLeft + x - heading.offsetLeft, 0) / width / testBlock;
    return { first: Math.floor(blocksTo(0)) * testBlock, end: Math.ceil(blocksTo(this.node.clientWidth)) * testBlock, width };
  }

  draw() {
    const tests = this.testsInView();
    const moved = tests.first !== this.tests.first || tests.end !== this.tests.end;
    this.tests = tests;
    const first = Math.max(Math.floor(this.node.scrollTop / rowHeight) - spareRows, 0);
    const end = Math.min(Math.ceil((this.node.scrollTop + this.node.clientHeight) / rowHeight) + spareRows, this.rows.length);
    for (const [index, line] of this.drawn) {
      if (moved || index < first || index >= end) {
        line.remove();
        this.drawn.delete(index);
      }
    }
    for (let index = end - 1; index >= first; index--) {
      if (this.drawn.has(index)) continue;
      this.drawn.set(index, this.body.insertBefore(this.line(index), this.drawn.get(index + 1) ?? null));
    }
    byId("chosen")?.removeAttribute("id");
    const line = this.at.row === headRow ? this.head : this.drawn.get(this.at.row);
    for (const [index, each] of this.drawn) each.classList.toggle("current", this.rows[index] === this.chosen.row);
    const chosen = line?.querySelector(`[aria-colindex="${this.at.column + 1}"]`);
    if (chosen) chosen.id = "chosen";
    this.node.ariaActiveDescendantElement = chosen ?? null;
  }

  // choose moves to a cell, scrolls it clear of the headings and names, and shows its details.
  choose(row, column) {
    const clamp = (value, least, most) => Math.max(Math.min(value, most), least);
    const { node } = this;
    this.at = { row: clamp(row, headRow, this.rows.length - 1), column: clamp(column, 0, this.columns.length - 1) };
    if (this.at.row !== headRow) {
      const top = this.at.row * rowHeight;
      node.scrollTop = clamp(node.scrollTop, top + rowHeight + this.head.offsetHeight - node.clientHeight, top);
    }
    const { offsetLeft, offsetWidth } = this.head.children[this.at.column];
    node.scrollLeft = this.at.column === 0 ? 0
      : clamp(node.scrollLeft, offsetLeft + offsetWidth + 2 - node.clientWidth, offsetLeft - this.head.firstChild.offsetWidth);
    if (this.at.row !== headRow || this.rows.length === 0) {
      this.chosen = { row: this.rows[this.at.row], test: this.columns[this.at.column].test };
      showDetail(this.chosen.row, this.chosen.test);
    }
    this.draw();
  }

  // chooseRow goes to a submission, and to one of its tests if given, unless the filters hide it.
  chooseRow(row, test) {
    const index = this.rows.indexOf(row);
    if (index >= 0) this.choose(index, test >= 0 ? this.fixed.length + test : 0);
  }

  click({ target }) {
    const cell = target.closest(".cell");
    if (!cell) return;
    this.choose(cell.parentNode.ariaRowIndex - 2, cell.ariaColIndex - 1);
    if (this.at.row === headRow) this.sortBy(this.columns[this.at.column]);
    else byId("detail").scrollIntoView({ block: "nearest" });
  }

  press(event) {
    if (event.altKey || event.metaKey) return;
    const { row, column } = this.at;
    const page = Math.max(Math.floor((this.node.clientHeight - this.head.offsetHeight) / rowHeight), 1);
    const target = {
      ArrowUp: [row - 1, column], ArrowDown: [row + 1, column], ArrowLeft: [row, column - 1], ArrowRight: [row, column + 1],
      PageUp: [Math.max(row - page, 0), column], PageDown: [row + page, column],
      Home: [event.ctrlKey ? headRow : row, 0], End: [event.ctrlKey ? Infinity : row, Infinity],
    }[event.key];
    if (target) this.choose(...target);
    else if (event.key !== "Enter" && event.key !== " ") return;
    else if (row === headRow) this.sortBy(this.columns[column]);
    else byId("detail").focus();
    event.preventDefault();
    if (target) byId("chosen")?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }
}

