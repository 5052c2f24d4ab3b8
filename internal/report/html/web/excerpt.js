// Input, answer and output, with line numbers, a mark and visible white space.

const cutSign = "…";
const spaceNames = { " ": "blank", "\t": "tab", "\r": "return", "\u00a0": "no-break" };

// linesOf keeps each line's end.
const linesOf = (text) => text.match(/[^\n]*\n|[^\n]+/g) ?? [];

// drawSpace wraps white space for the style sheet to draw. Plain blanks are drawn only from blanksFrom on.
function drawSpace(text, blanksFrom) {
  const nodes = [];
  let drawn = 0;
  for (const { 0: space, index } of text.matchAll(/[ \t\r\u00a0]/g)) {
    if (space === " " && index < blanksFrom) continue;
    nodes.push(text.slice(drawn, index), element("span", "space " + spaceNames[space], space));
    drawn = index + 1;
  }
  return [...nodes, text.slice(drawn)];
}

// lineParts draws a line. If it has the mark, start and end count from the line's start.
function lineParts(line, start, end) {
  const text = line.replace(/\n$/, "");
  const trailing = text.trimEnd().length;
  if (start === undefined) return drawSpace(text, trailing);
  const mark = element("mark", "", ...drawSpace(text.slice(start, end), 0));
  if (end > text.length && line !== text) mark.append(element("span", "space line-end"));
  return [...drawSpace(text.slice(0, start), trailing), mark, ...drawSpace(text.slice(end), trailing - end)];
}

function numberedLine(lineNumber, parts) {
  const node = element("span", "line", element("span", "", ...parts));
  if (lineNumber) node.dataset.line = lineNumber;
  return node;
}

// firstLineOf is undefined for an excerpt from the middle of a text whose place was not stored.
function firstLineOf(text, mark) {
  if (mark?.line) return mark.line - (text.slice(0, mark.start).split("\n").length - 1);
  return text.startsWith(cutSign) ? undefined : 1;
}

function excerptLines(text, mark, numbered) {
  const lines = linesOf(text);
  // What is missing after the last line end is marked on a line of its own.
  const marksEnd = mark?.start === text.length;
  if (marksEnd && (text === "" || text.endsWith("\n"))) lines.push("");
  const first = numbered ? firstLineOf(text, mark) : undefined;
  let offset = 0;
  return lines.map((line, i) => {
    const start = mark?.start - offset;
    const isMarked = start >= 0 && (start < line.length || marksEnd && i === lines.length - 1);
    const parts = isMarked ? lineParts(line, start, mark.end - offset) : lineParts(line);
    offset += line.length;
    if (line === "") parts.push(element("span", "tag text-end"));
    else if (line.endsWith("\n")) parts.push("\n");
    else if (!line.endsWith(cutSign)) parts.push(element("span", "tag no-line-end"));
    const isCut = i === 0 && line === cutSign + "\n";
    const node = numberedLine(first !== undefined && !isCut && first + i, parts);
    node.classList.toggle("marked", isMarked);
    return node;
  });
}

// excerpt takes a mark with start and end, and with its line in the whole text if that is known.
function excerpt(label, text, mark, numbered) {
  if (text === undefined) return undefined;
  const body = text === "" ? element("pre", "muted", "(nothing)") : element("pre", "lines", ...excerptLines(text, mark, numbered));
  return element("div", "excerpt", element("h4", "", label), body);
}

// guessPlace is for a result that has no place. It marks the first line that differs, if possible in more than blanks at its end.
function guessPlace(expected, got) {
  const [wanted, given] = [linesOf(expected), linesOf(got)];
  const longer = wanted.length > given.length ? wanted : given;
  const firstDiffering = (tidy) => longer.findIndex((_, i) => tidy(wanted[i] ?? "") !== tidy(given[i] ?? ""));
  const visible = firstDiffering((line) => line.trimEnd());
  const index = visible >= 0 ? visible : firstDiffering((line) => line);
  if (index < 0) return undefined;
  const markIn = (lines) => {
    const start = lines.slice(0, index).join("").length;
    return { start, end: start + (lines[index] ?? "").replace(/\n$/, "").length };
  };
  return { expected: markIn(wanted), got: markIn(given), guessed: true };
}

function placeCaption(place) {
  if (place?.guessed) return "This result does not say where the checker stopped. Marked is the first line that differs in text.";
  if (place?.textOnly) return `Marked on line ${place.got.line} is only the first difference in text. The problem's own validator may have rejected something else.`;
  return undefined;
}

// comparison shows the answer and the output. An answer that is only sought in the output has no place to mark.
function comparison({ expected, got, place }, isSought, isWholeFile) {
  if (expected === undefined && got === undefined) return [];
  const shown = place ?? (isSought ? undefined : guessPlace(expected ?? "", got ?? ""));
  const numbered = Boolean(place) || isWholeFile;
  const caption = placeCaption(shown);
  const isNarrow = [expected, got].every((text) => linesOf(text ?? "").every((line) => line.length <= 14));
  return [
    element("div", isNarrow ? "pair" : "pair stacked",
      excerpt(isSought ? "Sought in the output" : "Expected", expected, shown?.expected, numbered),
      excerpt("Got", got, shown?.got, numbered)),
    caption && element("p", "caption muted", caption),
  ];
}

