// The filters, the order and the chosen submission live in the address's fragment, for Reload, Back and links.

function currentFragment() {
  const state = new URLSearchParams(filtersInUse());
  const { order, chosen: { row, test } } = grid;
  if (order.id) state.set(order.descending ? "descending" : "ascending", order.id);
  if (row) state.set("student", row.name);
  if (row && report.problems.length > 1) state.set("in", problemOf(row).name);
  if (row && test !== undefined) state.set("test", test + 1);
  return state.toString();
}

// remembered is the state that the current entry of the history stands for, and wasTyping whether a search made it.
let remembered = "";
let wasTyping = false;

function restore() {
  const state = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  grid.order = { id: state.descending ?? state.ascending, descending: "descending" in state };
  grid.at = { row: 0, column: 0 };
  setFilters(state);
  const named = grid.rows.find((row) => row.name === state.student && (!state.in || problemOf(row).name === state.in));
  // Without one, open on a failure among the first rows, so that the panel shows what it is for.
  const telling = grid.rows.slice(0, 10).find((row) => row.promise ? isBroken(row) : row.verdict === "WA");
  grid.chooseRow(named ?? telling, named && Math.trunc(state.test) - 1);
  remembered = currentFragment();
  wasTyping = false;
}

// remember makes a step for Back of each choice, but not of each letter or arrow key.
function remember(event) {
  const fragment = currentFragment();
  if (fragment === remembered) return;
  const isTyping = event.type === "input" && event.target === byId("name");
  const isSmallStep = isTyping ? wasTyping : event.type === "keyup" && event.key !== "Enter" && event.key !== " ";
  if (isSmallStep) history.replaceState(null, "", "#" + fragment);
  else history.pushState(null, "", "#" + fragment);
  remembered = fragment;
  wasTyping = isTyping;
}

function followAddress() {
  restore();
  addEventListener("popstate", restore);
  // These reach the window after the page has acted on them. Browsers limit changes of address, so a held key counts once.
  for (const type of ["input", "click", "keyup"]) addEventListener(type, remember);
}

