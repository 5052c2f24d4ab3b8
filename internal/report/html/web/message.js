// What a compiler or a failed run said, with its cause marked.

const compilerError = /\berror\b[^:]*:|Error:|undefined reference|multiple definition/;

// causeAmong is the index of the line that explains a failure, or -1.
function causeAmong(lines, headline) {
  if (headline === undefined) return lines.findIndex((line) => compilerError.test(line));
  // The headline quotes the cause, with its blanks tidied and perhaps cut short.
  const quoted = lines.map((line) => line.trim().replace(/\s+/g, " ").slice(0, 100));
  const cause = quoted.findLastIndex((line) => line.length > 5 && headline.includes(line));
  // Java names the exception and then lists the calls. Most others end with the cause.
  return cause >= 0 || quoted.at(-1).startsWith("at ") ? cause : lines.length - 1;
}

function messageBlocks(message, verdict) {
  if (!message) return [];
  const lines = message.trimEnd().replace(/\r\n/g, "\n").replace(/\r/g, "\\r").split("\n");
  const headline = verdict === "CE" ? undefined : lines.shift();
  if (lines.length === 0) return [element("p", "message", headline)];
  const cause = verdict === "CE" || verdict === "RTE" ? causeAmong(lines, headline) : -1;
  return [
    headline && element("p", "message", headline),
    element("pre", "message", ...lines.map((line, i) => element("span", i === cause ? "cause marked" : "", line + "\n"))),
  ];
}

// revealMarks scrolls each box, and nothing around it, so that its mark is in the middle.
function revealMarks(panel) {
  for (const box of panel.querySelectorAll("pre")) {
    const mark = box.querySelector("mark, .cause");
    if (!mark) continue;
    const { top, height } = mark.getBoundingClientRect();
    const below = top - box.getBoundingClientRect().top;
    if (below + height > box.clientHeight) box.scrollTop = below - Math.max(box.clientHeight - height, 0) / 2;
  }
}

