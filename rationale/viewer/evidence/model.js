// The arithmetic of the evidence view. It mirrors rationale/evaluation and viewer/column.py, and
// tests hold them equal.

export const STATES = ["plain", "evidence", "marked", "hit", "false", "miss", "unread", "target"];
export const [PLAIN, EVIDENCE, MARKED, HIT, FALSE_ALARM, MISS, UNREAD, TARGET] = STATES.keys();

export function flags(positions, length) {
  const result = new Uint8Array(length);
  for (const position of positions ?? []) result[position] = 1;
  return result;
}

export function metricsOf(hits, marked, relevant) {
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

/** Return how to print and shade a document's scores. See `Scale` in column.py. */
function scaleOf(scores, [, high]) {
  let [total, largest, signed] = [0, 0, false];
  for (const score of scores) {
    total += Math.abs(score);
    largest = Math.max(largest, Math.abs(score));
    signed ||= score < 0;
  }
  const shares = !signed && scores.length > 1 && Math.abs(total - 1) < 0.002;
  return { fine: signed || shares || largest < 0.1, darkest: ((shares || signed) && largest) || high };
}

function scoreText(score, fine) {
  const size = Math.abs(score);
  if (size >= 100) return score.toFixed(0);
  if (size >= 0.1 || !size || !fine) return score.toFixed(2);
  return size >= 1e-4 ? score.toPrecision(2) : score.toExponential(1);
}

/** One run's scores for a text, and what a rule makes of them. */
export class Scored {
  constructor(column, words, wholeLength) {
    this.column = column;
    this.wholeLength = wholeLength ?? words;
    this.unread = flags(column.unread, words);
    this.given = flags(column.given, words);
    this.states = new Uint8Array(words);
    this.setScores(column.scores);
  }

  setScores(scores) {
    this.scores = scores && Float32Array.from(scores);
    this.ranks = this.column.ranks;
    this.scale = this.column.scale ?? scaleOf(this.scores ?? [], this.column.score_range ?? [0, 1]);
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

  /** Return the split's metrics, from counts that were made for each step of the sliders. */
  splitMetrics({ kind, value }) {
    const { curves, off_grid: counts } = this.column;
    if (!curves) return null;
    const counted = this.column.off_grid_rule ?? this.column.rule;
    if (counts && kind === counted.kind && value === counted.value) return metricsOf(...counts, curves.evidence);
    const span = (kind === "threshold" && curves.span) || [0, 1];
    const step = gridStep(value, span);
    if (kind === "given" || gridValue(step, span) !== value || !(step in curves.hits[kind])) return null;
    return metricsOf(curves.hits[kind][step], curves.marked[kind][step], curves.evidence);
  }

  /** Return a word's score as text. A marked word never reads as 0.00 unless it is. */
  text(word) {
    if (this.unread[word] || !this.scores) return this.unread[word] ? "unread" : "–";
    const [score, marked] = [this.scores[word], [MARKED, HIT, FALSE_ALARM].includes(this.states[word])];
    return scoreText(score, this.scale.fine || (marked && score < 0.005));
  }

  get darkestText() {
    return scoreText(this.scale.darkest, true);
  }
}

/** Return the most probable label. Of two classes, an even chance goes to label 1. */
export function predictedClass(probabilities) {
  const highest = Math.max(...probabilities);
  return probabilities.length === 2 ? probabilities.lastIndexOf(highest) : probabilities.indexOf(highest);
}

export function verdictOf(probabilities, classes, label) {
  if (!probabilities) return "No prediction";
  const predicted = predictedClass(probabilities);
  const mark = label === null ? "" : predicted === label ? " ✓" : " ✗";
  return `Predicts ${classes[predicted]} ${probabilities[predicted].toFixed(2)}${mark}`;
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
