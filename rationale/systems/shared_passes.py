"""Score a few texts with several systems, so that no encoder reads anything twice."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from rationale.data.document import Document
from rationale.data.prediction import Prediction
from rationale.models.encoders.reading import Reading
from rationale.progress import Progress
from rationale.systems.adapting import Adapted
from rationale.systems.trained import TrainedSystem
from rationale.training.encoder_runner import EncoderRunner
from rationale.training.features import encode


def predict_in_turn(
    systems: Sequence[Adapted], documents: Sequence[Document], progress: Progress
) -> Iterator[dict[int, list[Prediction]]]:
    """Yield the predictions of one pass after another, by the systems' positions.

    Systems that read alike with one frozen encoder share a pass. Those that read by sentence come
    first, since after an edit they read only the sentences that changed.
    """
    passes, alone = defaultdict(list), []
    for index, adapted in enumerate(systems):
        system = adapted.system
        if (
            isinstance(system, TrainedSystem)
            and isinstance(runner := system.runner, EncoderRunner)
            and runner.needs_features
        ):
            cut = list(map(runner.cut, adapted.as_read(documents)))
            reading = runner.recipe.definition.reading.frozen_pass
            key = reading, runner.pretrained, tuple((each.text, each.query) for each in cut)
            passes[key].append((index, system, runner, cut))
        else:
            alone.append(index)
    for key in sorted(passes, key=lambda key: key[0] != Reading.SENTENCES):
        (reading, encoder, *_), sharing = key, passes[key]
        layers = sorted({layer for _, _, runner, _ in sharing for layer in runner.frozen_layers})
        *_, first, cut = sharing[0]
        features = encode(encoder, cut, reading, layers, first.device, remember=True)
        yield {
            index: [
                systems[index].reordered(each)
                for each in system.finish(documents, list(map(runner.example, cut, features)))
            ]
            for index, system, runner, cut in sharing
        }
    for index in alone:
        yield {index: systems[index].predict(documents, progress)}
