// SANA's arithmetic. It mirrors sana/targets.py and sana/counterfactuals.py; a test holds them equal.

const sigmoid = (logit) => 1 / (1 + Math.exp(-logit));
const total = (values) => values.reduce((sum, value) => sum + value, 0);

function normalised(values) {
  const sum = total(values) || 1;
  return values.map((value) => value / sum);
}

/** Return the attention, the probability and each word's effect, once these words have lost their attention. */
export function without(trace, removed) {
  const attention = normalised(trace.attention.map((share, word) => (removed.has(word) ? 0 : share)));
  if (!trace.vote || !removed.size) {
    const [word] = removed;
    const probability = trace.probability + (trace.shift[word] ?? 0);
    return { attention, probability, effects: trace.shift.map((shift, other) => (other === word ? 0 : Math.abs(shift))) };
  }
  if (!total(attention)) return { attention, probability: null, effects: attention };
  const parts = attention.map((share, word) => share * trace.vote[word]);
  const logit = total(parts);
  const effects = attention.map((share, word) => {
    const others = (values) => total(values.filter((_, other) => other !== word));
    const [rest, left] = share > 0.5 ? [others(parts), others(attention)] : [logit - parts[word], 1 - share];
    return left ? Math.abs(sigmoid(rest / left) - sigmoid(logit)) : 0;
  });
  return { attention, probability: sigmoid(logit), effects };
}

export function markedWords(target) {
  const read = target?.filter(Boolean).length;
  return target?.map((share) => share * read >= 0.999) ?? [];
}

/** Return the effect below which a marked word is decayed. */
export function cutOff(effects, marked, epsilon, asQuantile) {
  const sorted = effects.filter((_, word) => marked[word]).sort((a, b) => a - b);
  if (!asQuantile || !sorted.length) return epsilon;
  const place = epsilon * (sorted.length - 1);
  const [below, above] = [sorted[Math.floor(place)], sorted[Math.ceil(place)]];
  return below + (above - below) * (place % 1);
}

/** Return the target after so many rounds: as they were recorded, or else if each decayed `doomed`. */
export function targetAfter(trace, rounds, doomed) {
  const times = (word) =>
    trace.decays ? (trace.decays[word] % 2 ** rounds).toString(2).replaceAll("0", "").length : rounds * doomed[word];
  return normalised(trace.target.map((share, word) => share * trace.decay ** times(word)));
}
