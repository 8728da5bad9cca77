// The arithmetic of the evidence view. It mirrors rationale/evaluation and viewer/segment.py, and
// tests hold them equal.

export const STATES = ["plain", "evidence", "marked", "hit", "false", "miss", "unread", "target"];
export const [PLAIN, EVIDENCE, MARKED, HIT, FALSE_ALARM, MISS, UNREAD, TARGET] = STATES.keys();

export function flags(positions, length) {
  const result = new Uint8Array(length);
  for (const position of positions ?? []) result[position] = 1;
  return result;
}

function metricsOf(hits, marked, relevant) {
  return {
    precision: hits / Math.max(marked, 1),
    recall: hits / Math.max(relevant, 1),
    f1: (2 * hits) / Math.max(marked + relevant, 1),
    hits,
    marked,
    relevant,
  };
}

function stateOf(marked, isEvidence, annotated) {
  if (marked) return isEvidence ? HIT : annotated ? FALSE_ALARM : MARKED;
  return isEvidence ? MISS : PLAIN;
}

/** Return the value at a slider's step. */
export function gridValue(step, [low, high]) {
  return +((100 * low + step * (high - low)) / 100).toPrecision(12);
}

/** Return the slider's step that is nearest to a value. */
export function gridStep(value, [low, high]) {
  return Math.round((100 * (value - low)) / (high - low));
}

export function describeRule({ kind, value }) {
  if (kind === "given") return "own spans";
  return kind === "top-k" ? `top ${+(value * 100).toFixed(2)}%` : `score ≥ ${value}`;
}

export function scoreText(score, fine) {
  const size = Math.abs(score);
  if (size >= 100) return score.toFixed(0);
  if (size >= 0.1 || !size || !fine) return score.toFixed(2);
  return size >= 1e-4 ? score.toPrecision(2) : score.toExponential(1);
}

/** One run's scores for a segment, and what a rule makes of them. */
export class Scored {
  constructor(column, { words, excerpt_of: wholeLength } = { words: [] }) {
    this.column = column;
    this.wholeLength = wholeLength ?? words.length;
    this.unread = flags(column.unread, words.length);
    this.given = flags(column.given, words.length);
    this.states = new Uint8Array(words.length);
    this.scores = column.scores && Float32Array.from(column.scores);
    this.ranks = column.ranks;
  }

  rank() {
    // The sort is stable, so of equal scores the earlier word ranks higher.
    const { scores, unread } = this;
    const order = [...scores.keys()].filter((word) => !unread[word]);
    order.sort((a, b) => scores[b] - scores[a]);
    this.ranks = new Int32Array(scores.length);
    order.forEach((word, rank) => (this.ranks[word] = rank));
  }

  /** Fill `states`, and return the text's metrics if it has evidence to measure them by. */
  decide({ kind, value }, evidence) {
    if (kind === "top-k" && this.scores && !this.ranks) this.rank();
    const { scores, ranks, unread, given, states } = this;
    const count = Math.max(1, Math.floor(value * this.wholeLength + 1e-9));
    const threshold = Math.fround(value); // the scores are 32-bit, so 0.7 must be too
    let [hits, marked, relevant] = [0, 0, 0];
    for (let word = 0; word < states.length; word++) {
      const isEvidence = evidence ? evidence[word] : 0;
      relevant += isEvidence;
      if (unread[word] || !scores) {
        states[word] = unread[word] ? UNREAD : PLAIN;
        continue;
      }
      const mark = kind === "given" ? given[word] : kind === "top-k" ? ranks[word] < count : scores[word] >= threshold;
      states[word] = stateOf(mark, isEvidence, evidence !== null);
      marked += mark;
      hits += mark && isEvidence;
    }
    return evidence && scores ? metricsOf(hits, marked, relevant) : null;
  }

  /** Return the split's metrics, from counts that were made for each step of the sliders.
      Without a rule, the run's own holds. */
  splitMetrics(rule) {
    const { curves, off_grid: counts, off_grid_rule: counted, held_out: heldOut } = this.column;
    if (!curves) return null;
    if (!rule && this.column.tuned_on_split) return heldOut && metricsOf(...heldOut, curves.evidence);
    const { kind, value } = rule ?? this.column.rule;
    if (counts && kind === counted.kind && value === counted.value) return metricsOf(...counts, curves.evidence);
    const span = kind === "threshold" ? curves.span : [0, 1];
    const step = gridStep(value, span);
    if (kind === "given" || gridValue(step, span) !== value || !(step in curves.hits[kind])) return null;
    return metricsOf(curves.hits[kind][step], curves.marked[kind][step], curves.evidence);
  }

  isMarked(word) {
    return [MARKED, HIT, FALSE_ALARM].includes(this.states[word]);
  }

  /** Return a word's score as text. A marked word never reads as 0.00 unless it is. */
  text(word) {
    if (this.unread[word] || !this.scores) return this.unread[word] ? "unread" : "–";
    const score = this.scores[word];
    return scoreText(score, this.column.shading.fine || (this.isMarked(word) && score < 0.005));
  }
}

/** Return text as a search compares it: in one letter case, and with single spaces. */
export function folded(text) {
  return text.toUpperCase().toLowerCase().replaceAll("ς", "σ").replace(/\s+/g, " ");
}

/** Return the positions of the words that a search finds. */
export function found({ words, gaps }, search) {
  const wanted = folded(search ?? "").trim();
  if (!wanted) return [];
  const parts = words.map((word, n) => folded(word + gaps[n]));
  const owners = parts.flatMap((part, word) => Array(part.length).fill(word));
  const [text, positions] = [parts.join(""), new Set()];
  for (let at = text.indexOf(wanted); at >= 0; at = text.indexOf(wanted, at + wanted.length)) {
    for (const word of owners.slice(at, at + wanted.length)) positions.add(word);
  }
  return [...positions];
}
