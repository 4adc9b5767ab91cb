// Draws the graph, on force-graph.

const PALETTE = ["#5b6cf0", "#f0883e", "#23a877", "#c160d8", "#d4a514", "#e5567a", "#1fa7c9", "#8a9a3b"];
const colours = new Map(["PER", "ORG", "LOC", "TIME", "NUM", "MISC"].map((type, index) => [type, PALETTE[index]]));

function colourOf(type) {
  if (!colours.has(type)) colours.set(type, PALETTE[colours.size % PALETTE.length]);
  return colours.get(type);
}

class GraphCanvas {
  static CROWD = 300;
  static MOST_LABELS = 120;

  constructor(element, select) {
    Object.assign(this, { element, nodes: [], links: [], lit: new Set(), moved: false });
    const dim = (item) => this.lit.size > 0 && !this.lit.has(item);
    this.graph = new ForceGraph(element)
      .minZoom(0.02)
      .maxZoom(12)
      .nodeLabel(() => "") // its tooltips are HTML
      .linkLabel(() => "")
      .nodeRelSize(1)
      .nodeVal((node) => this.radius(node) ** 2)
      .nodeColor((node) => colourOf(node.type) + (dim(node) ? (this.crowded ? "22" : "55") : ""))
      .linkColor((link) => (this.lit.has(link) ? this.theme.borderColor : dim(link) ? "#8890a433" : "#8890a477"))
      .linkWidth((link) => (this.lit.has(link) && this.lit.size < GraphCanvas.CROWD ? 2.5 : this.crowded ? 0.4 : 1))
      // In a crowd, links cost most of a frame, and hide what is lit.
      .linkVisibility((link) => !this.crowded || this.lit.has(link) || !(this.lit.size || this.settling))
      .linkCurvature("bend")
      .linkDirectionalArrowRelPos(1)
      .onNodeClick(select)
      .onLinkClick((link) => select(link.fact))
      .onBackgroundClick(() => select(null))
      .onRenderFramePre(() => (this.theme = getComputedStyle(element)))
      .onRenderFramePost((context, scale) => this.drawLabels(context, scale))
      .onEngineTick(() => this.moved || this.fit())
      .onEngineStop(() => {
        this.settling = false;
        this.redraw();
      });
    this.graph.d3Force("charge").theta(1.2);
    // Without this, parts that no fact joins drift apart.
    this.graph.d3Force("gravity", (alpha) => {
      for (const node of this.nodes) {
        node.vx -= node.x * 0.06 * alpha;
        node.vy -= node.y * 0.05 * alpha;
      }
    });
    for (const event of ["wheel", "pointerdown"]) element.addEventListener(event, () => (this.moved = true), true);
    new ResizeObserver(() => this.graph.width(element.clientWidth).height(element.clientHeight)).observe(element);
  }

  radius(node) {
    return 3.5 + 1.5 * Math.log2(node.degree);
  }

  show(facts) {
    const ends = new Set(facts.flatMap((fact) => [fact.source, fact.target]));
    const between = new Map();
    for (const node of ends) node.degree = 0;
    this.links = facts.map((fact) => {
      const pair = [fact.head, fact.tail].sort().join();
      const rank = between.get(pair) ?? 0;
      between.set(pair, rank + 1);
      fact.source.degree++;
      fact.target.degree++;
      const bend = 0.3 * Math.ceil(rank / 2) * (rank % 2 ? 1 : -1) * (fact.head < fact.tail ? 1 : -1);
      return { source: fact.source, target: fact.target, fact, bend };
    });
    this.nodes = [...ends].sort((one, other) => other.degree - one.degree);
    this.crowded = this.nodes.length > GraphCanvas.CROWD;
    this.moved = false;
    this.settling = true;
    this.graph.d3Force("charge").strength(this.crowded ? -60 : -260);
    this.graph.d3Force("link").distance(this.crowded ? 30 : 80);
    this.graph
      .linkDirectionalArrowLength((link) => (this.crowded && !this.lit.has(link) ? 0 : 5))
      .d3AlphaDecay(this.crowded ? 0.07 : 0.03)
      .d3AlphaMin(0.01)
      .warmupTicks(this.crowded ? 0 : 100)
      .graphData({ nodes: this.nodes, links: this.links });
  }

  light(facts) {
    const chosen = new Set(facts);
    const links = this.links.filter((link) => chosen.has(link.fact));
    this.lit = new Set(links.flatMap((link) => [link, link.source, link.target]));
    this.redraw();
    if (this.crowded && links.length) {
      this.moved = true;
      this.fit(400, (node) => this.lit.has(node));
    }
  }

  redraw() {
    this.graph.nodeColor(this.graph.nodeColor()); // setting any look does it
  }

  fit(milliseconds = 0, wanted = () => true) {
    const box = this.graph.getGraphBbox(wanted);
    if (!box) return;
    const [width, height] = [box.x[1] - box.x[0], box.y[1] - box.y[0]];
    const zoom = Math.min((this.graph.width() - 150) / width, (this.graph.height() - 130) / height, 2.5);
    this.graph.centerAt(box.x[0] + width / 2, box.y[0] + height / 2, milliseconds).zoom(zoom, milliseconds);
  }

  // The lit and the best connected first, and none over another.
  drawLabels(context, scale) {
    const [corner, far] = [[0, 0], [this.graph.width(), this.graph.height()]].map((p) => this.graph.screen2GraphCoords(...p));
    const taken = [];
    let tried = 0;
    const write = (text, x, y, size, colour, faint) => {
      if (x < corner.x || x > far.x || y < corner.y || y > far.y) return;
      if (taken.length >= GraphCanvas.MOST_LABELS || tried++ > 5 * GraphCanvas.MOST_LABELS) return;
      const shown = text.length > 40 ? `${text.slice(0, 39)}…` : text;
      context.font = `${size > 11 ? 600 : 400} ${size / scale}px ${this.theme.fontFamily}`;
      const half = context.measureText(shown).width / 2 + 2 / scale;
      if (taken.some((other) => Math.abs(other.x - x) < other.half + half && Math.abs(other.y - y) < 14 / scale)) return;
      taken.push({ x, y, half });
      Object.assign(context, { fillStyle: colour, globalAlpha: faint ? 0.55 : 1 });
      context.strokeText(shown, x, y);
      context.fillText(shown, x, y);
    };
    context.save();
    Object.assign(context, { textAlign: "center", textBaseline: "middle", lineJoin: "round", lineWidth: 4 / scale });
    context.strokeStyle = this.theme.backgroundColor;
    for (const lit of [true, false]) {
      const faint = !lit && this.lit.size > 0;
      if (faint && this.crowded) break;
      for (const node of this.nodes.filter((one) => this.lit.has(one) === lit)) {
        write(node.name, node.x, node.y + this.radius(node) + 10 / scale, 12.5, this.theme.color, faint);
      }
      for (const { source, target, fact, bend } of this.links.filter((one) => this.lit.has(one) === lit)) {
        const [across, down] = [target.x - source.x, target.y - source.y];
        if (Math.hypot(across, down) * scale < 70) continue;
        const [x, y] = [source.x + (across + bend * down) / 2, source.y + (down - bend * across) / 2];
        write(fact.label, x, y, 11, lit ? this.theme.borderColor : this.theme.outlineColor, faint);
      }
    }
    context.restore();
  }
}
