// The split that a site holds: its scenes, and the searches, filters and orders over them.

import { FALSE_ALARM, HIT, MARKED, Scored, flags, folded, predictedClass } from "../evidence/model.js";

const isMarked = (state) => state === HIT || state === FALSE_ALARM || state === MARKED;

// The orders of evaluation/finding.py that follow the decision rule, from each run's outcome.
const RULED_ORDERS = {
  "false-alarms": ([{ metrics }]) => metrics && metrics.marked - metrics.hits,
  misses: ([{ metrics }]) => metrics && metrics.relevant - metrics.hits,
  disagreement: ([first, second]) =>
    first.scores && second.scores && first.states.filter((state, word) => isMarked(state) !== isMarked(second.states[word])).length,
};

async function unpacked(id) {
  const binary = atob(document.getElementById(id).textContent);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")));
}

export class Split {
  static async read() {
    const [scenes, scores] = await Promise.all(["scenes", "scores"].map(unpacked));
    const [content, buffer] = await Promise.all([scenes.json(), scores.arrayBuffer()]);
    return new Split(content, new Float32Array(buffer));
  }

  constructor(content, scores) {
    Object.assign(this, content, { scores });
    this.byId = new Map(this.documents.map((each) => [each.id, each]));
    this.hasClassScores = this.documents.some(({ columns }) => columns.some((column) => column.class_starts));
    this.filters = {
      all: ["All documents", () => true],
      ...Object.fromEntries(this.classes.map((name, label) => [`label-${label}`, [`True label: ${name}`, (each) => each.label === label]])),
      wrong: [
        "A run predicts the wrong label",
        ({ label, columns }) => label !== null && columns.some(({ probabilities }) => probabilities && predictedClass(probabilities) !== label),
      ],
      remarks: ["A run has remarks", ({ columns }) => columns.some((column) => column.remarks.length)],
      noted: ["It has a note", ({ id }) => this.notes.some((note) => note.doc === id)],
    };
  }

  /** Return a document's scene, with the scores for `label` from the runs that have them. */
  scene(own, label = null, shared = this.shared) {
    const columns = own.columns.map((column, run) => {
      const chosen = label !== null && column.class_starts;
      const start = chosen ? column.class_starts[label] : column.start;
      const scores = start === null ? null : this.scores.subarray(start, start + own.words.length);
      // The split's metrics are of each document's own row, and not of one class's.
      return { ...shared.columns[run], ...column, scores, ...(chosen && { scores_for: this.classes[label], curves: null }) };
    });
    return { ...shared, ...own, columns, query: own.query && this.scene(own.query, label, shared.query) };
  }

  /** Return what a rule, or else the run's own, makes of one run's scores for a text. */
  outcome({ words, evidence, columns }, run, rule) {
    const scored = new Scored(columns[run], words.length);
    scored.metrics = scored.decide(rule ?? columns[run].rule, evidence && flags(evidence, words.length));
    return scored;
  }

  /** Count the whole split under a rule that lies between the sliders' steps. */
  countOffGrid(rule) {
    for (const part of [(scene) => scene, (scene) => scene.query]) {
      part(this.shared)?.columns.forEach((column, run) => {
        const used = rule ?? column.rule;
        if (!column.curves || new Scored(column, 0).splitMetrics(used)) return;
        const texts = this.documents.map((each) => part(this.scene(each))).filter(Boolean);
        const outcomes = texts.map((text) => this.outcome(text, run, used).metrics);
        const total = (name) => outcomes.reduce((sum, metrics) => sum + (metrics?.[name] ?? 0), 0);
        Object.assign(column, { off_grid: [total("hits"), total("marked")], off_grid_rule: used });
      });
    }
  }

  /** Return the ids that pass a search and a filter, in an order, each with its value there. */
  list({ search, filter, order, rule }) {
    const [wanted, [, passes]] = [folded(search).trim(), this.filters[filter]];
    const matches = (each) => !wanted || (each.searched ??= searched(each)).includes(wanted);
    const ranked = order in this.orders ? this.ranked(order, rule) : this.documents.map(({ id }) => [id, ""]);
    return new Map(ranked.filter(([id]) => passes(this.byId.get(id)) && matches(this.byId.get(id))));
  }

  ranked(name, rule) {
    const { ranked, runs, measure } = this.orders[name];
    if (!(name in RULED_ORDERS)) return ranked.map(([id, value]) => [id, `${measure} ${(100 * value).toFixed(1)}`]);
    const counted = this.documents.map((each) => {
      const scene = this.scene(each);
      return [each.id, RULED_ORDERS[name](runs.map((run) => this.outcome(scene, run, rule)))];
    });
    const kept = counted.filter(([, count]) => count !== null).sort((a, b) => b[1] - a[1]);
    return kept.map(([id, count]) => [id, `${measure} ${count}`]);
  }
}

function searched(own) {
  const text = (part) => part?.words.map((word, n) => word + part.gaps[n]).join("") ?? "";
  return folded(`${own.id} ${text(own.query)} ${text(own)}`);
}
