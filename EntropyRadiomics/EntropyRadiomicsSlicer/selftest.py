"""The checks behind "Reload and Test". They use the sample case, and run in the application or in the test host."""

from __future__ import annotations

import csv
import tempfile
import unittest
from pathlib import Path

import numpy as np
import slicer

from EntropyRadiomicsSlicer import sample
from EntropyRadiomicsSlicer.logic import Logic

QUICK_PROTOCOL = {"analysis": {"validation": {"repeats": 1}, "classifiers": [{"method": "logistic"}]}}


def checkMeasuring(test: unittest.TestCase, logic: Logic) -> None:
    """The mean equals that of the voxels which Slicer itself puts in the segment, in the table and in an export."""
    volumeNode, segmentationNode = sample.load()
    segmentId = segmentationNode.GetSegmentation().GetNthSegmentID(0)
    inside = slicer.util.arrayFromSegmentBinaryLabelmap(segmentationNode, segmentId, volumeNode) > 0
    tableNode = logic.extract(volumeNode, segmentationNode)
    mean = slicer.util.arrayFromTableColumn(tableNode, "original_firstorder_Mean")[0]
    test.assertAlmostEqual(mean, slicer.util.arrayFromVolume(volumeNode)[inside].mean(), places=9)
    test.assertTrue(logic.resultOf(tableNode).charts)
    with tempfile.TemporaryDirectory() as folder:
        logic.exportTable(tableNode, Path(folder, "features.csv"))
        rows = csv.DictReader(Path(folder, "features.csv").read_text("utf-8-sig").splitlines())
        test.assertEqual(float(next(rows)["original_firstorder_Mean"]), mean)

    mapNode = logic.featureMap(volumeNode, segmentationNode, "firstorder_Mean")
    test.assertTrue(np.array_equal(np.isfinite(slicer.util.arrayFromVolume(mapNode)), inside))


def checkStudying(test: unittest.TestCase, logic: Logic) -> None:
    """A study of phantoms, which starts child processes, gives a model that recognises the sample's class."""
    with tempfile.TemporaryDirectory(suffix=" é") as folder:  # on Windows, ITK needs help with such a path
        result = logic.runDemo(folder, protocol=QUICK_PROTOCOL)
        test.assertIn("ROC curves", result.charts)
        test.assertTrue(Path(folder, "report.html").is_file())
        tableNode = logic.predict(Path(folder, "model.ermodel"), *sample.load())
    test.assertGreater(slicer.util.arrayFromTableColumn(tableNode, "p_coarse")[0], 0.5)
