// Finding a name as it is typed on any keyboard.

// Unicode does not take these letters apart into a plain one and an accent.
const plainLetters = {
  ł: "l", ø: "o", đ: "d", ð: "d", ß: "ss", ı: "i", æ: "ae", œ: "oe", þ: "th", ħ: "h", ŧ: "t", ŋ: "n", ə: "e", ɛ: "e", ɔ: "o",
  ɓ: "b", ɗ: "d", ƙ: "k", ς: "σ",
};
// Course systems often spell these out, as in Mueller.
const spelledLetters = { ä: "ae", ö: "oe", ü: "ue", ø: "oe", å: "aa", đ: "dj" };

const replaceLetters = (text, letters) => text.replace(/\P{ASCII}/gu, (letter) => letters[letter] ?? letter);

// spellingsOf gives a text without case, accents and apostrophes: once with plain letters, and once with them spelled out.
function spellingsOf(text) {
  const lower = text.normalize("NFC").toLowerCase().replace(/['‘’‛ʼʻʹ′´`＇]/gu, "");
  const plain = (each) => replaceLetters(each.normalize("NFKD").replace(/[\p{M}\p{Cf}]/gu, ""), plainLetters);
  return [...new Set([plain(lower), plain(replaceLetters(lower, spelledLetters))])];
}

const searchable = (text) => spellingsOf(text).join("\n");

// searchFor returns a test for searchable texts, which must hold all words of the query in any order.
function searchFor(query) {
  const words = query.split(/[\s,;_\p{Pd}]+/u).filter(Boolean).map(spellingsOf);
  return (text) => words.every((spellings) => spellings.some((word) => text.includes(word)));
}

