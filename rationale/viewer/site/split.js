// The split that a site holds: its scenes, and the searches, filters and orders over them.

import { Scored, flags, folded } from "../evidence/model.js";

// The orders of evaluation/finding.py that follow the decision rule, from each run's outcome.
const RULED_ORDERS = {
  "false-alarms": ([{ metrics }]) => metrics && metrics.marked - metrics.hits,
  misses: ([{ metrics }]) => metrics && metrics.relevant - metrics.hits,
  disagreement: ([first, second]) =>
    first.scores && second.scores && first.states.filter((_, word) => first.isMarked(word) !== second.isMarked(word)).length,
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
    const anyRun = (each, passes) => each.segments[0].columns.some(passes);
    this.hasClassScores = this.documents.some((each) => anyRun(each, (column) => column.class_rows));
    this.filters = {
      all: ["All documents", () => true],
      ...Object.fromEntries(this.classes.map((name, label) => [`label-${label}`, [`True label: ${name}`, (each) => each.label === label]])),
      wrong: ["A run predicts the wrong label", (each) => each.label !== null && anyRun(each, ({ predicted }) => ![null, each.label].includes(predicted))],
      remarks: ["A run has remarks", (each) => anyRun(each, (column) => column.remarks.length)],
      noted: ["It has a note", ({ id }) => this.notes.some((note) => note.doc === id)],
    };
  }

  /** Return a document's scene, with the scores for `label` from the runs that have them. */
  scene(own, label = null) {
    const segments = own.segments.map((segment, number) => {
      const shared = this.shared.segments[number];
      const columns = segment.columns.map((column, run) => {
        const chosen = label !== null && column.class_rows;
        const row = chosen ? column.class_rows[label] : column.row;
        const scores = row && this.scores.subarray(row.start, row.start + segment.words.length);
        // The split's metrics are of each document's own row, and not of one class's.
        return { ...shared.columns[run], ...column, ...row, scores, ...(chosen && { scores_for: this.classes[label], curves: null }) };
      });
      return { ...shared, ...segment, columns };
    });
    return { ...this.shared, ...own, segments };
  }

  /** Count the whole split under a rule that lies between the sliders' steps. */
  countOffGrid(rule) {
    this.shared.segments.forEach(({ columns }, number) => {
      for (const [run, column] of columns.entries()) {
        const used = rule ?? column.rule;
        if (!column.curves || new Scored(column).splitMetrics(used)) continue;
        const segments = this.documents.flatMap((each) => this.scene(each).segments[number] ?? []);
        const outcomes = segments.map((segment) => outcome(segment, run, used).metrics);
        const total = (name) => outcomes.reduce((sum, metrics) => sum + (metrics?.[name] ?? 0), 0);
        Object.assign(column, { off_grid: [total("hits"), total("marked")], off_grid_rule: used });
      }
    });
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
      const [text] = this.scene(each).segments;
      return [each.id, RULED_ORDERS[name](runs.map((run) => outcome(text, run, rule)))];
    });
    const kept = counted.filter(([, count]) => count !== null).sort((a, b) => b[1] - a[1]);
    return kept.map(([id, count]) => [id, `${measure} ${count}`]);
  }
}

/** Return what a rule, or else the run's own, makes of one run's scores for a segment. */
function outcome(segment, run, rule) {
  const { words, evidence, columns } = segment;
  const scored = new Scored(columns[run], segment);
  scored.metrics = scored.decide(rule ?? columns[run].rule, evidence && flags(evidence, words.length));
  return scored;
}

function searched(own) {
  const texts = own.segments.map(({ words, gaps }) => words.map((word, n) => word + gaps[n]).join(""));
  return folded([own.id, ...texts.reverse()].join(" "));
}
