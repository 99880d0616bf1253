"""Stand-ins for `slicer.ScriptedLoadableModule` and `SampleData`, with only what the real ones offer."""

import importlib
import unittest
import urllib.request
from pathlib import Path

import slicer

from Testing.host import mrml


class ScriptedLoadableModule:
    def __init__(self, parent):
        self.parent = parent
        self.moduleName = type(self).__name__
        slicer.selfTests = {self.moduleName: self.runTest}

    def runTest(self, msec=100):
        getattr(importlib.import_module(self.__module__), f"{self.moduleName}Test")().runTest()


class ScriptedLoadableModuleWidget:
    def __init__(self, parent=None):
        self.parent = parent
        self.layout = parent.layout()

    def setup(self):
        pass

    def cleanup(self):
        pass


class ScriptedLoadableModuleLogic:
    def __init__(self, parent=None):
        super().__init__()
        self.moduleName = type(self).__name__.removesuffix("Logic")


class ScriptedLoadableModuleTest(unittest.TestCase):
    def delayDisplay(self, message):
        slicer.app.processEvents()

    def runTest(self):
        for name in dir(self):
            if "test" in name and callable(getattr(self, name)):
                self.setUp()
                getattr(self, name)()
                self.tearDown()


class SampleDataLogic:
    sources = {}  # noqa: RUF012

    @staticmethod
    def registerCustomSampleDataSource(
        *, category, sampleName, uris, fileNames, nodeNames, thumbnailFileName, loadFileTypes, checksums
    ):
        assert Path(thumbnailFileName).is_file()
        SampleDataLogic.sources[sampleName] = list(
            zip(uris, fileNames, nodeNames, loadFileTypes, checksums, strict=True)
        )

    def downloadSamples(self, sampleName):
        cache = Path(slicer.mrmlScene.GetCacheManager().GetRemoteCacheDirectory())
        cache.mkdir(exist_ok=True)
        nodes = []
        for uri, fileName, nodeName, fileType, checksum in self.sources[sampleName]:
            path = urllib.request.urlretrieve(uri, cache / fileName)[0]
            assert checksum == f"SHA256:{slicer.util.computeChecksum('SHA256', path)}"
            nodes.append({"VolumeFile": mrml.load_volume, "SegmentationFile": mrml.load_segmentation}[fileType](path))
            nodes[-1].SetName(nodeName)
        return nodes
