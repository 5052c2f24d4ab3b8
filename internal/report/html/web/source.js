// The files of a hand-in.

function sourceFile({ path, text, absent }, isOpen) {
  if (absent) return element("p", "file muted", `${path}: ${absent}`);
  const lines = linesOf(report.texts[text].replaceAll("\r\n", "\n"));
  const node = element("details", "file", element("summary", "", path, element("span", "muted", " · " + plural(lines.length, "line"))));
  // A file is drawn when it is first opened, since a hand-in may have many.
  const draw = () => {
    if (!node.open || node.querySelector("pre")) return;
    const code = element("pre", "lines source");
    lines.forEach((line, i) => code.append(numberedLine(i + 1, [line])));
    node.append(code);
  };
  node.addEventListener("toggle", draw);
  node.open = isOpen;
  draw();
  return node;
}

function scrollToSource() {
  const panel = byId("detail");
  panel.scrollTop += panel.querySelector(".sources").getBoundingClientRect().top - panel.getBoundingClientRect().top;
}

function sourceBlocks(row) {
  if (!row.files) return [];
  return [
    element("h3", "part sources", "Source"),
    ...row.files.map((file, i) => sourceFile(file, i === 0)),
    row.filesLeftOut && element("p", "left-out", `The page leaves out ${plural(row.filesLeftOut, "more file")}.`),
  ];
}

