// The arithmetic of the evidence view. It mirrors rationale/evaluation, and a test holds them equal.

const STATES = ["plain", "evidence", "marked", "hit", "false", "miss", "unread", "target"];
const [PLAIN, EVIDENCE, MARKED, HIT, FALSE_ALARM, MISS, UNREAD, TARGET] = STATES.keys();

function flags(positions, length) {
  const result = new Uint8Array(length);
  for (const position of positions ?? []) result[position] = 1;
  return result;
}

function topCount(share, words) {
  return Math.max(1, Math.floor(share * words + 1e-9));
}

function figures(hits, marked, relevant) {
  return {
    precision: hits / Math.max(marked, 1),
    recall: hits / Math.max(relevant, 1),
    f1: (2 * hits) / Math.max(marked + relevant, 1),
  };
}

function stateOf(marked, isEvidence, annotated) {
  if (marked) return isEvidence ? HIT : annotated ? FALSE_ALARM : MARKED;
  return isEvidence ? MISS : PLAIN;
}

/** The value at a slider's step, and the nearest step to a value. */
function gridValue(step, [low, high]) {
  return +((100 * low + step * (high - low)) / 100).toPrecision(12);
}

function gridStep(value, [low, high]) {
  return Math.round((100 * (value - low)) / (high - low));
}

function describeRule({ kind, value }) {
  if (kind === "given") return "own spans";
  return kind === "top-k" ? `top ${+(value * 100).toFixed(2)}%` : `score ≥ ${value}`;
}

/** One run's scores for the document, and what a rule makes of them. */
class Scored {
  constructor(column, words, wholeLength) {
    this.column = column;
    this.wholeLength = wholeLength ?? words;
    this.unread = flags(column.unread, words);
    this.given = flags(column.given, words);
    this.range = column.score_range ?? [0, 1];
    this.states = new Uint8Array(words);
    this.setScores(column.scores);
  }

  setScores(scores) {
    this.scores = scores;
    this.ranks = this.column.ranks;
    if (!scores || this.ranks) return;
    // The sort is stable, so of equal scores the earlier word ranks higher.
    const order = [...scores.keys()].filter((word) => !this.unread[word]);
    order.sort((a, b) => scores[b] - scores[a]);
    this.ranks = new Int32Array(scores.length);
    order.forEach((word, rank) => (this.ranks[word] = rank));
  }

  /** Fill `states`, and return the document's figures if it has evidence to judge by. */
  decide(rule, evidence) {
    const { scores, ranks, unread, states } = this;
    const count = rule.kind === "top-k" ? topCount(rule.value, this.wholeLength) : null;
    let [hits, marked, relevant] = [0, 0, 0];
    for (let word = 0; word < states.length; word++) {
      const isEvidence = evidence ? evidence[word] : 0;
      relevant += isEvidence;
      if (unread[word] || !scores) {
        states[word] = unread[word] ? UNREAD : PLAIN;
        continue;
      }
      const mark =
        rule.kind === "given" ? this.given[word] : count === null ? scores[word] >= rule.value : ranks[word] < count;
      states[word] = stateOf(mark, isEvidence, evidence !== null);
      marked += mark;
      hits += mark && isEvidence;
    }
    return evidence && scores ? { ...figures(hits, marked, relevant), marked, relevant } : null;
  }

  /** The split's figures, from counts that were made for each hundredth. */
  splitFigures({ kind, value }) {
    const { curves, rule, off_grid: own } = this.column;
    if (!curves || kind === "given") return null;
    if (own && kind === rule.kind && value === rule.value) return figures(...own, curves.evidence);
    const span = (kind === "threshold" && curves.span) || [0, 1];
    const step = gridStep(value, span);
    if (gridValue(step, span) !== value || !(step in curves.hits[kind])) return null;
    return figures(curves.hits[kind][step], curves.marked[kind][step], curves.evidence);
  }
}

function verdictOf(probability, classes, label) {
  if (probability === null) return "no prediction";
  const positive = probability >= 0.5;
  const chance = (positive ? probability : 1 - probability).toFixed(2);
  const mark = label === null ? "" : +positive === label ? " ✓" : " ✗";
  return `${classes[+positive]} ${chance}${mark}`;
}
