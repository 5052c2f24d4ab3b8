// The start of the page.

drawHeading();
drawScopes();
drawVerdicts((verdict) => toggleFilter("verdict", verdict));
drawHardest(showFailuresOf);
drawTimes();
drawProblems();
drawTotals();

offerFilters();
document.querySelector(".filters").addEventListener("input", applyFilters);
addEventListener("keydown", (event) => {
  if (event.key === "Escape" && byId("detail").contains(event.target)) grid.node.focus();
  if (event.key === "/" && event.target !== byId("name")) {
    event.preventDefault();
    byId("name").focus();
  }
});
followAddress();
prepareForPrint();
