// What is shown and chosen, and the controls that change it.

const PAGE = 100;
const LOWEST_EXTRACTED = 0.1;
const EXAMPLE = `Ingrid Solheim (born 12 March 1961) is a Norwegian engineer. She was born in Bergen and studied at the \
University of Oslo. She is married to the painter Tomas Lindqvist.

Corvia Systems is a software company based in Trondheim, Norway. It was founded in 1994 by Solheim, and has been a \
subsidiary of Siemens since 2008.`;

const embedded = JSON.parse(byId("content").textContent);
const state = { nodes: new Map(), facts: [], shown: [], chosen: null, listed: PAGE, content: null, file: null };
const canvas = new GraphCanvas(byId("canvas"), select);
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

function say(message, isError = false) {
  Object.assign(byId("message"), { textContent: message, className: isError ? "error" : "" });
}

function load(content) {
  state.content = content;
  state.nodes = new Map(content.nodes.map((node) => [node.id, { ...node }]));
  state.facts = content.edges
    .map((edge) => {
      const [source, target] = [state.nodes.get(edge.head), state.nodes.get(edge.tail)];
      const names = [source, target].flatMap((node) => [node.name, ...node.aliases]);
      return { ...edge, source, target, words: folded([...names, edge.label, edge.relation].join("\n")) };
    })
    .sort((one, other) => (other.confidence ?? 1) - (one.confidence ?? 1));
  state.chosen = null;
  fill(byId("text"), content.documents.map(markedText));
  const types = [...new Set(content.nodes.map((node) => node.type))].filter((type) => type).sort();
  fill(byId("legend"), types.map((type) => typed(make("span", { className: "dot" }, type), type)));
  filter();
}

function filter() {
  const lowest = byId("confidence").valueAsNumber;
  byId("lowest").value = `≥ ${lowest.toFixed(2)}`;
  state.shown = state.facts.filter((fact) => (fact.confidence ?? 1) >= lowest);
  canvas.show(state.shown);
  select(state.chosen?.witnesses && !state.shown.includes(state.chosen) ? null : state.chosen);
}

function select(chosen) {
  const fact = chosen?.witnesses ? chosen : null;
  const node = fact ? null : chosen;
  const words = folded(byId("search").value).split(/\s+/).filter((word) => word);
  const matching = state.shown.filter(
    (one) => (!node || one.source === node || one.target === node) && words.every((word) => one.words.includes(word)),
  );
  state.chosen = chosen;
  canvas.light(fact ? [fact] : node || words.length ? matching : []);
  byId("detail").hidden = !chosen;
  fill(byId("detail"), fact ? factDetail(fact) : node ? nodeDetail(node) : []);
  lightText(fact ? [fact.source, fact.target] : node ? [node] : [], fact?.witnesses.flatMap((one) => one.sentences) ?? []);
  const hadFocus = byId("facts").contains(document.activeElement);
  fill(byId("facts"), matching.slice(0, state.listed).map((one) => factRow(one, one === fact, select)));
  if (hadFocus) byId("facts").querySelector(".lit")?.focus();
  byId("more").hidden = matching.length <= state.listed;
  byId("count").textContent = `${matching.length.toLocaleString("en")} of ${counted(state.facts.length, "fact")}`;
}

async function ask(file, options) {
  const query = new URLSearchParams({ name: file.name, threshold: LOWEST_EXTRACTED, ...options });
  const response = await fetch(`graph?${query}`, { method: "POST", body: file });
  if (!response.ok) throw new Error((await response.json()).detail);
  return response;
}

async function read(file) {
  say("Reading…");
  state.newest = file;
  try {
    const content = await (await ask(file, { format: "view" })).json();
    if (state.newest !== file) return;
    state.file = file;
    load(content);
    edit(false);
    say(content.errors.join("\n") || (content.edges.length ? "" : "No facts found."), content.errors.length > 0);
  } catch (error) {
    say(error.message, true);
  }
}

function edit(editing) {
  byId("form").hidden = !editing;
  byId("text").hidden = byId("edit").hidden = editing;
}

async function download(format) {
  byId("download").open = false;
  if (!state.content) return say("There is no graph to download yet.", true);
  const lowest = byId("confidence").valueAsNumber;
  let blob;
  if (format === "png") {
    blob = await new Promise((done) => byId("canvas").querySelector("canvas").toBlob(done));
  } else if (format === "json") {
    const edges = state.content.edges.filter((edge) => (edge.confidence ?? 1) >= lowest);
    const ends = new Set(edges.flatMap((edge) => [edge.head, edge.tail]));
    blob = new Blob([JSON.stringify({ nodes: state.content.nodes.filter((node) => ends.has(node.id)), edges })]);
  } else {
    blob = await (await ask(state.file, { format, confidence: lowest, skip_bad: true })).blob();
  }
  const link = make("a", { href: URL.createObjectURL(blob), download: `graph.${format}` });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

function acceptInput() {
  document.body.classList.add("live");
  Object.assign(byId("confidence"), { min: LOWEST_EXTRACTED, value: 0.5 });
  byId("form").onsubmit = (event) => {
    event.preventDefault();
    read(new File([byId("input").value], "Pasted text.txt"));
  };
  byId("example").onclick = () => {
    byId("input").value = EXAMPLE;
    byId("form").requestSubmit();
  };
  byId("edit").onclick = () => edit(true);
  byId("open").onclick = () => byId("file").click();
  byId("file").onchange = ({ target }) => read(target.files[0]).then(() => (target.value = ""));
  byId("text").onclick = ({ target }) => target.dataset.node && select(state.nodes.get(target.dataset.node));
  document.ondragover = document.ondragleave = document.ondrop = (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dropping", event.type === "dragover");
    if (event.type !== "drop") return;
    if (event.dataTransfer.files.length > 1) say("Drop one file at a time.", true);
    else read(event.dataTransfer.files[0]);
  };
  filter();
}

byId("confidence").oninput = filter;
byId("search").oninput = () => select(null);
byId("fit").onclick = () => canvas.fit(400);
byId("more").onclick = () => {
  state.listed += PAGE;
  select(state.chosen);
};
byId("download").onclick = ({ target }) => {
  if (target.value) download(target.value).catch((error) => say(error.message, true));
};
document.onkeydown = ({ key }) => key === "Escape" && select(null);
if (embedded) load(embedded);
else acceptInput();
