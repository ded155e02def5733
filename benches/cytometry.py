"""The `cytometry` preset on gated cells, and its compensation and asinh against FlowKit's.

Run it as `benches/run cytometry FOLDER [FILE.fcs ...]`. FOLDER/files holds flowsom.fcs and
flowsom-gates.csv, and FOLDER/groups holds samusik.npz. Further files are compared with FlowKit.
"""

import sys
import tempfile
from pathlib import Path

import flowio
import flowkit
import numpy as np
import pandas as pd
from labelled_run import SUBSAMPLE_SEEDS, SUBSAMPLE_SHARE, search
from numpy.typing import NDArray
from program import line

PRESET = "--preset=cytometry"
VARIANTS = {
    "The preset": [PRESET],
    "Without `auto.split_nested`": [PRESET, "--set=auto.split_nested=false"],
    "With each marker scaled": [PRESET, "--set=prepare.scale=columns"],
    "With 10 findings": [PRESET, "--set=findings.count=10"],
    "No preset, 20 findings": ["--set=findings.count=20"],
}


def write_fcs(path: Path, events: NDArray[np.float64], names: list[str], **keywords: str) -> Path:
    with path.open("wb") as file:
        flowio.create_fcs(file, events.ravel().tolist(), names, metadata_dict=keywords)
    return path


def subsamples(events: int) -> list[NDArray[np.bool_]]:
    return [
        np.random.default_rng(seed).random(events) < SUBSAMPLE_SHARE for seed in SUBSAMPLE_SEEDS
    ]


def flowsom(files: Path, scratch: Path) -> None:
    gates = pd.read_csv(files / "flowsom-gates.csv", header=None)[0]
    classes = ["NK cells", "NK T cells", "gd T cells", "CD8 T cells", "B cells"]
    line("flowsom.fcs: F1", *classes, header=True)
    run = search(files / "flowsom.fcs", PRESET)
    line(
        "The preset, on the whole file (finding)", *(run.in_words(gates == own) for own in classes)
    )

    data = flowio.FlowData(files / "flowsom.fcs")
    events = data.as_array(preprocess=False)
    for title, options in VARIANTS.items():
        figures = []
        for kept in subsamples(len(events)):
            part = write_fcs(
                scratch / "part.fcs", events[kept], data.pnn_labels, spill=data.text["spill"]
            )
            run = search(part, *options)
            figures.append([run.best(gates[kept] == own)[0] for own in classes])
        line(title, *(f"{own:.2f}" for own in np.mean(figures, axis=0)))


def samusik(groups: Path, scratch: Path) -> None:
    """Its values are asinh(x / 5), so the file gets the counts x, with no name of an instrument."""
    table = np.load(groups / "samusik.npz")
    counts, gates = 5 * np.sinh(table["X"].astype(float)), table["y"]
    sizes = pd.Series(gates).value_counts()
    rare = sizes.index[sizes.between(8, 0.065 * len(gates))]
    names = [f"m{j}" for j in range(counts.shape[1])]
    line("samusik", f"Mean F1 of {len(rare)} rare gates", "Gates with F1 ≥ 0.7", header=True)
    for title, options in VARIANTS.items():
        figures = []
        for kept in subsamples(len(counts)):
            run = search(write_fcs(scratch / "mass.fcs", counts[kept], names), *options)
            figures.append([run.best(gates[kept] == own)[0] for own in rare])
        f1 = np.array(figures)
        line(title, f"{f1.mean():.2f}", f"{(f1 >= 0.7).sum(axis=1).mean():.1f}")


def agreement(path: Path) -> None:
    sample = flowkit.Sample(str(path), ignore_offset_error=True)
    matrix = sample.metadata.get("spillover", sample.metadata.get("spill"))
    if matrix:
        sample.apply_compensation(matrix)
    theirs = sample.get_events(source="comp" if matrix else "raw")
    names = [
        marker.strip() or own
        for marker, own in zip(sample.pns_labels, sample.pnn_labels, strict=True)
    ]

    # The markers that are not searched are written to scores.csv as they were read.
    run = search(path, PRESET, "--method=pca")
    columns = run.result["columns"]
    halves = [columns[::2], columns[1::2]]
    ours = pd.concat(
        [
            search(path, PRESET, "--method=pca", f"--exclude={','.join(own)}").scores[own]
            for own in halves
        ],
        axis=1,
    )[columns]
    theirs = theirs[:, [names.index(own) for own in columns]]
    compensated = np.abs(ours.to_numpy() - theirs).max() / np.abs(theirs).max()

    # FlowKit's asinh with these parameters is asinh(x / cofactor) / ln 10.
    cofactor = run.result["transforms"][0]["cofactor"]
    asinh = flowkit.transforms.AsinhTransform(cofactor * np.sinh(np.log(10)), 1, 0)
    finding = run.result["methods"][0]["findings"][0]
    scores = np.log(10) * asinh.apply(theirs) @ finding["weights"] + finding["offset"]
    scored = np.abs(run.scores["pca_1_score"] - scores).max() / scores.std()
    form = run.result["reading"]["form"]
    line(path.name, form, f"{cofactor:g}", f"{compensated:.0e}", f"{scored:.0e}")


def main() -> None:
    if len(sys.argv) < 2:
        raise SystemExit(__doc__)
    folder = Path(sys.argv[1])
    with tempfile.TemporaryDirectory() as scratch:
        flowsom(folder / "files", Path(scratch))
        samusik(folder / "groups", Path(scratch))
    differences = ("Values, of the largest", "Scores, in SD")
    line("Largest difference from FlowKit", "Read as", "Cofactor", *differences, header=True)
    for path in [folder / "files" / "flowsom.fcs", *map(Path, sys.argv[2:])]:
        agreement(path)


if __name__ == "__main__":
    main()
