// Builds the text, the list and the detail. Users' text only ever goes into text nodes.

const byId = (id) => document.getElementById(id);

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter((child) => child));
  return element;
}

function fill(element, children) {
  const fragment = document.createDocumentFragment();
  for (const child of children) fragment.append(child);
  element.replaceChildren(fragment);
  return element;
}

function typed(element, type) {
  element.style.setProperty("--type", colourOf(type));
  return element;
}

const counted = (count, word) => `${count.toLocaleString("en")} ${word}${count === 1 ? "" : "s"}`;
const sureness = (confidence) => confidence?.toFixed(2) ?? "";
const withoutSpace = (text) => text.replace(/[\s\x1c-\x1f\x85]+/g, "");
const note = (...parts) => make("span", { className: "sure" }, parts.filter((part) => part).join(" · "));

function statement({ source, label, target }) {
  return make("span", {}, make("b", {}, source.name), " ", make("i", {}, label), " ", make("b", {}, target.name));
}

function factRow(fact, chosen, select) {
  const properties = { className: chosen ? "fact lit" : "fact", onclick: () => select(chosen ? null : fact) };
  return make("button", properties, statement(fact), note(fact.known && "known", sureness(fact.confidence)));
}

function conceptLine(node) {
  const concepts = node.concepts.map(([name, weight]) =>
    make("span", { className: "concept" }, `${name} ${Math.round(100 * weight)}%`),
  );
  const name = typed(make("span", { className: "dot" }, node.name, " "), node.type);
  return make("p", {}, name, note(node.type, concepts.length ? "" : "no concepts known"), ...concepts);
}

function factDetail(fact) {
  const sure = fact.confidence !== null && `confidence ${sureness(fact.confidence)}`;
  const known = fact.known !== null && (fact.known ? "already known" : "new");
  const quotes = fact.witnesses.map(({ document: name, confidence, sentences }) =>
    make("blockquote", {}, sentences.join(" … "), make("cite", {}, note(name, sureness(confidence)))),
  );
  return [
    make("h3", {}, statement(fact)),
    note(fact.relation, sure, known, counted(new Set(fact.witnesses.map((one) => one.document)).size, "document")),
    make("h2", {}, "Concepts"),
    conceptLine(fact.source),
    conceptLine(fact.target),
    make("h2", {}, "Evidence"),
    ...quotes,
  ];
}

function nodeDetail(node) {
  const aliases = node.aliases.length ? [make("h2", {}, "Also called"), node.aliases.join(", ")] : [];
  return [make("h3", {}, make("b", {}, node.name)), make("h2", {}, "Concepts"), conceptLine(node), ...aliases];
}

function markedText({ title, sentences }) {
  const piece = (part) => {
    if (typeof part === "string") return part;
    const [text, type, node] = part;
    const mark = typed(make("mark", { title: type }, text), type);
    if (node) mark.dataset.node = node;
    return mark;
  };
  const spans = sentences.map((pieces) => fill(make("span"), pieces.map(piece)));
  return make("div", {}, title && make("h3", {}, String(title)), fill(make("p"), spans));
}

function lightText(nodes, evidence) {
  const said = new Set(evidence.map(withoutSpace));
  const ids = new Set(nodes.map((node) => node.id));
  const text = byId("text");
  for (const span of text.querySelectorAll("span")) {
    span.classList.toggle("lit", said.size > 0 && said.has(withoutSpace(span.textContent)));
  }
  for (const mark of text.querySelectorAll("mark")) mark.classList.toggle("lit", ids.has(mark.dataset.node));
  const sentences = text.querySelectorAll("span.lit");
  (sentences[sentences.length - 1] ?? text.querySelector("mark.lit"))?.scrollIntoView({ block: "nearest" });
}
