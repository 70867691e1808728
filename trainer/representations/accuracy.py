"""Table 3 of the Flexible Grids paper: how often a classifier names the drummer and the genre."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.figure import Figure

from livegroove.rhythm.hits import Flags
from livegroove.trainer.representations.naming import PERCEPTRON, TASKS, School
from livegroove.trainer.representations.tables import interval
from livegroove.trainer.scores.metrics import Estimate, Share, pooled
from livegroove.trainer.scores.results import table

PAPER = {
    "Fixed 16": {"drummer": 0.634, "genre": 0.547},
    "Fixed 32": {"drummer": 0.650, "genre": 0.544},
    "Fixed 64": {"drummer": 0.615, "genre": 0.519},
    "Flexible 16": {"drummer": 0.683, "genre": 0.540},
}


@dataclass(frozen=True)
class Accuracy:
    classifier: str
    sees: str
    size: str
    validation: float
    test: Estimate  # redrawing whole files
    by_window: Estimate  # redrawing windows, which overlap, as though they did not
    paper: float | None


def accuracies(school: School) -> dict[str, list[Accuracy]]:
    """For each task, starting with a baseline that always gives the commonest answer."""
    opinions = list(school.opinions())
    corpus = school.corpus
    files = [window.file for window in corpus.test.windows]

    def scored(right: Sequence[Flags]) -> tuple[float, Estimate, Estimate]:
        validation, test = right
        shares = [Share(float(each)) for each in test]
        alone = [str(number) for number in range(len(files))]
        return float(validation.mean()), pooled(files, shares), pooled(alone, shares)

    found = {}
    for task in TASKS:
        answers = [school.answers(split, task) for split in (corpus.validation, corpus.test)]
        [(commonest, _)] = Counter(school.answers(corpus.train, task).tolist()).most_common(1)
        always = scored([each == commonest for each in answers])
        found[task] = [Accuracy("Always the commonest", "", "", *always, None)]
        for each in opinions:
            right = [
                c.argmax(axis=1) == a for c, a in zip(each.chances[task], answers, strict=True)
            ]
            paper = PAPER[each.sees][task] if each.classifier == PERCEPTRON else None
            about = each.classifier, each.sees, each.sizes[task]
            found[task].append(Accuracy(*about, *scored(right), paper))
    return found


def chosen(rows: Sequence[Accuracy]) -> Accuracy:
    return max(rows, key=lambda row: row.validation)


def markdown(found: dict[str, list[Accuracy]]) -> str:
    header = ("Classifier", "Sees", "Size", "Validation", "Test", "By window", "Paper")
    parts = []
    for task, rows in found.items():
        cells = [
            (
                row.classifier,
                row.sees,
                row.size,
                f"{row.validation:.3f}",
                f"**{interval(row.test)}**" if row is chosen(rows) else interval(row.test),
                f"±{(row.by_window.high - row.by_window.low) / 2:.3f}",
                f"{row.paper:.3f}" if row.paper else "",
            )
            for row in rows
        ]
        title = f"Table 3, {task}: accuracy (95% interval by file). The best on validation is bold."
        parts += [title, table(header, cells)]
    return "\n\n".join(parts)


def draw(found: dict[str, list[Accuracy]]) -> Figure:
    figure = Figure(figsize=(10, 4), layout="constrained")
    for axes, (task, rows) in zip(figure.subplots(1, 2, sharey=True), found.items(), strict=True):
        names = [", ".join(filter(None, (row.classifier, row.sees))) for row in rows]
        axes.hlines(names, [row.test.low for row in rows], [row.test.high for row in rows])
        axes.plot([row.test.value for row in rows], names, "o", label="Here, 95% interval by file")
        axes.plot([row.paper or np.nan for row in rows], names, "kx", label="Paper")
        axes.set(title=task.capitalize(), xlabel="Test accuracy", xlim=(0, 1))
        axes.grid(alpha=0.25)
    axes.invert_yaxis()
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return figure
